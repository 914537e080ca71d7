"""What `review` needs: something other than the code to hold it to, and tests that reach all of that."""

from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.functions import Function, functions_in
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.languages.syntax import COMMENTS, is_docstring, text, walk, words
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
    task, leader = inquiry.task, standing.leader
    cases = inquiry.ledger.delivered(leader)
    reach = (await task.executor.measure(leader.files, cases, coverage=True)).reach if cases else {}
    for path, functions in _functions(task).items():
        for one in functions if path in reach else ():
            is_missed = one.body_lines.isdisjoint(reach[path].ran) and one.body_lines & {*reach[path].missed}
            if is_missed and _is_promised(task, one):
                findings.not_run.append(f"{one.name}, which no test reached")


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
    return function.top_name in interface.names and function.own_name in words(interface.declaration)


def _has_comments(task: Task) -> bool:
    nodes = walk(task.language.parse(task.spec.given.code))
    return any(is_docstring(one) or (one.type in COMMENTS and text(one)[:2] != "#!") for one in nodes)
