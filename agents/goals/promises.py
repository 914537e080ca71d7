"""What `review` needs: something other than the code to hold it to, and tests that reach all of that."""

from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.files import is_data
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.languages.functions import Function, functions_in
from agentcoder.agents.languages.syntax import COMMENTS, is_docstring, text, walk, words
from agentcoder.agents.projects.tree import is_test, subject_of
from agentcoder.agents.task import Findings, Task

UNSPECIFIED = (
    "Nothing says what this code should do, so I could only look for crashes. "
    "Say what it should do, or document it."
)


async def has_specification(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Otherwise the contract is only the reader's account of the code, bugs included."""
    task = inquiry.task
    if task.spec.specified:
        return None
    functions = [one for own in _functions(task).values() for one in own]
    if task.spec.brief.interface.shape == "script" or not functions:
        return None if task.examples or _has_comments(task) else Gap(UNSPECIFIED)
    shown = words("\n".join(case.text for case in task.examples))
    silent = [one for one in functions if not (one.is_documented or one.own_name in shown)]
    if silent == functions:
        return Gap(UNSPECIFIED)
    # A helper is checked through what calls it.
    called = {name for one in functions for name in words(one.text) - {one.own_name}}
    findings.not_run += [
        f"a check of {one.name}, which has no documentation"
        for one in silent
        if one.is_public and one.own_name not in called
    ]
    return None


async def reaches_promises(inquiry: Inquiry, standing: Standing, findings: Findings) -> None:
    """Where no line is known to have run or not, the names that lead from the tests decide."""
    task, leader = inquiry.task, standing.leader
    cases = inquiry.ledger.delivered(leader)
    if not cases:
        return
    reach = (await task.executor.measure(leader.files, cases, coverage=True)).reach
    functions, tests = _functions(task), "\n".join(case.text for case in cases)
    is_script = task.spec.brief.interface.shape == "script"
    called = _led_to(
        task.spec.given.code if is_script else tests,
        [({one.own_name}, one.text) for own in functions.values() for one in own],
    )

    def is_missed(path: str, one: Function) -> bool:
        if path not in reach:
            return one.own_name not in called and not is_test(path)
        return one.body_lines.isdisjoint(reach[path].ran) and bool(one.body_lines & {*reach[path].missed})

    apart = [path for path in _apart(task, functions, tests) if not (path in reach and reach[path].ran)]
    missed = [
        one.name
        for path, own in functions.items()
        for one in own
        if path not in apart and _is_promised(task, one) and is_missed(path, one)
    ]
    findings.not_run += [f"{name}, which no test reached" for name in (*missed, *apart)]


def _apart(task: Task, functions: dict[str, list[Function]], tests: str) -> list[str]:
    """The source files, in any language, that neither the main one nor the tests lead to."""
    given = task.spec.given
    others = [path for path, code in given.texts.items() if path != given.main and code.strip()]
    names = {
        path: {subject_of(path), *(one.top_name for one in own)} - {"main"} for path, own in functions.items()
    }
    used = _led_to(
        f"{given.code}\n{tests}", [(names[path], given.texts[path]) for path in others if path in names]
    )
    return [
        path
        for path in others
        if not (task.spec.target or is_data(path) or is_test(path)) and used.isdisjoint(names.get(path, ()))
    ]


def _led_to(start: str, pieces: list[tuple[set[str], str]]) -> set[str]:
    """The words of `start`, and of each piece of code that one of those names, and so on."""
    by_name: dict[str, list[str]] = {}
    for names, code in pieces:
        for name in names:
            by_name.setdefault(name, []).append(code)
    found = list(words(start))
    for name in found:
        found += [word for code in by_name.pop(name, ()) for word in words(code)]
    return set(found)


def _functions(task: Task) -> dict[str, list[Function]]:
    """By path. Where the review is of one function, that alone."""
    given, target = task.spec.given, task.spec.target
    sources = {given.main: given.code} if target else task.language.sources(given)
    return {
        path: [one for one in functions_in(code, task.language) if target in ("", one.name)]
        for path, code in sources.items()
    }


def _is_promised(task: Task, function: Function) -> bool:
    """The user's words may be about a part of the code. Without any, all that is documented counts."""
    spec, interface = task.spec, task.spec.brief.interface
    if spec.target or function.is_stub or not function.is_public:
        return bool(spec.target)
    if not spec.specified:
        return function.is_documented
    is_declared = function.top_name in interface.names and function.own_name in words(interface.declaration)
    return is_declared or function.own_name in words("\n".join(spec.said))


def _has_comments(task: Task) -> bool:
    nodes = walk(task.language.parse(task.spec.given.code))
    return any(is_docstring(one) or (one.type in COMMENTS and text(one)[:2] != "#!") for one in nodes)
