"""What `fix` and `change` need: the edit does what was asked, and nothing else."""

from collections.abc import Iterator

from agentcoder.agents import feedback
from agentcoder.agents.evidence.agreement import compare
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.original import against_original, original_results
from agentcoder.agents.files import Change, Files, changes, lines_of
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.goals.remarks import reproduced_by_checker
from agentcoder.agents.goals.tests import MORE_SUITES
from agentcoder.agents.result import Failure
from agentcoder.agents.roles.executor import Outcomes, passed
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import Case, Claim, Spec
from agentcoder.agents.task import Findings
from agentcoder.sandbox.protocol import Outcome

MOST_PARTS = 8
NOT_REPRODUCED = (
    "I could not make your code fail, so I cannot show that {}. "
    "Reply with an input, and the result that you expected."
)
UNASKED = "Your edit also changes these results. No test asks for that: undo it, unless the request needs it."
UNCHANGED = (
    "I changed nothing, and no test shows what is missing. Reply with an example of what should differ."
)
UNTESTED_CHANGE = "The tests pass, but none of them checks the change."


async def latest_edit(inquiry: Inquiry) -> Standing:
    """Of the edits that do best on the tests. Until a test tells a fix from the original, they are rivals."""
    ledger, task = inquiry.ledger, inquiry.task
    edits = [program for program in reversed(ledger.programs) if program.origin != "original"]
    leader = min(edits or ledger.programs, key=ledger.faults)
    if task.spec.goal != "fix" or ledger.failed(task.original):
        return Standing(leader)
    comparison = await inquiry.compare(leader, task.original)
    return Standing(leader, rivals={task.original: comparison} if comparison.differences else {})


async def reproduced(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """The reported failure is seen on the original. It is gone after, since the leader passes every test."""
    task, error = inquiry.task, inquiry.task.spec.error
    if task.spec.given in task.executor.obstacles:
        findings.not_run.append("your code as it was")
        return None
    failed = {case: one for case, one in inquiry.ledger.standing(task.original).items() if not passed(one)}
    if task.spec.given in task.executor.missing_packages and not (error and "NotFound" in error):
        failed = {}  # that is the sandbox's lack, and no fault of the code
    if shown := await reproduced_by_checker(task, failing=bool(failed)):
        findings.reproduced = shown
        return None
    matching = {case: one for case, one in failed.items() if _shows(one, error)}
    if failed:
        findings.reproduced = _most_telling(matching or failed, error)
        findings.not_run += [] if matching else ["the error that you reported"]
        return None
    unchanged = standing.leader.files == task.spec.given
    doubt = NOT_REPRODUCED.format("anything is wrong with it" if unchanged else "this edit mends it")
    differences = [call for found in standing.rivals.values() for call in found.differences[:5]]
    return Gap(doubt, tests=differences if differences and not inquiry.asked["tests"] else None)


def _most_telling(failed: Outcomes, error: str | None) -> Failure:
    """The user's example, else a crash, else a plain call. A script may only print their error."""

    def remoteness(case: Case) -> tuple[bool, ...]:
        # A crash on an odd input, where they reported none, may not be what they came about.
        is_their_crash = failed[case].raised and (error or case.kind == "basic")
        return case.kind != "example", not is_their_crash, not case.claim, case.kind != "basic"

    case = min(feedback.failing(failed), key=remoteness)
    outcome = failed[case]
    printed = [line for line in outcome.detail.splitlines() if error and line.startswith(f"{error}:")]
    if printed and not outcome.raised:
        outcome = Outcome(name=outcome.name, status="failed", message=printed[-1], raised=error)
    return feedback.failures({case: outcome})[0]


def _shows(outcome: Outcome, error: str | None) -> bool:
    return (
        not error
        or "Assert" in error
        or bool(outcome.limit)
        or error in f"{outcome.raised} {outcome.message} {outcome.detail}"
    )


async def counts_ways_to_run(inquiry: Inquiry, standing: Standing, findings: Findings) -> None:
    """Statements before the call may set up a file or a variable, and that is input too."""
    calls = inquiry.generated.calls
    findings.runs_one_way = len(calls) == 1 and "\n" not in calls[0]


async def change_is_tested(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Some test must fail on the code as it was, unless the user only gave an example that it meets."""
    task, files = inquiry.task, standing.leader.files
    if inquiry.ledger.failed(task.original):
        return None
    differences = (await against_original(inquiry, files)).differences
    if not differences and _brings_an_example(task.spec):
        return None
    if files == task.spec.given:
        return Gap(UNCHANGED)
    if inquiry.may_ask("tests", MORE_SUITES if differences else 1):
        return Gap(UNTESTED_CHANGE, tests=differences[:5])
    if differences:
        return Gap(UNTESTED_CHANGE)
    findings.not_run.append("the change itself, which no test tells from the old code")
    return None


def _brings_an_example(spec: Spec) -> bool:
    message = "".join(spec.said[-1].split()).replace("'", '"')
    quotes = (one.call if isinstance(one, Claim) else one.quote for one in spec.brief.examples)
    return any("".join(quote.split()).replace("'", '"') in message for quote in quotes)


async def only_asked_changes(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """A difference from the original that no test asks for is sent back once, and shown if it stays."""
    leader = standing.leader
    unasked = await _unasked(inquiry, leader)
    before = await original_results(inquiry)
    after = await inquiry.task.executor.observe(leader.files, unasked)
    was = {call: feedback.shortened(feedback.result_of(before[call])) for call in unasked}
    lines = [f"{feedback.statement(call, after[call])}; before the edit: {was[call]}" for call in unasked]
    if lines and inquiry.may_ask("unasked", 1):
        inquiry.asked["unasked"] += 1
        return Gap(repair="\n".join([UNASKED, *lines]))
    findings.shown += [f"Also changed: {line}" for line in lines]
    return None


async def _unasked(inquiry: Inquiry, leader: Program) -> list[str]:
    """An input for each part of the edit that changes results, though every test passes without it."""
    executor, probes, given = inquiry.task.executor, inquiry.probes, inquiry.task.spec.given
    changed = (await against_original(inquiry, leader.files)).differences
    own = await executor.observe(leader.files, changed)
    found = [call for call in changed if own[call].limit or inquiry.is_crash(leader, own[call].raised)][:1]
    for without in _without_each_part(given, leader.files) if changed else ():
        report = await executor.measure(without, inquiry.ledger.live, first_failure=True)
        if all(map(passed, report.outcomes)):
            seen = await executor.observe(without, changed)
            whole = {call: one for call, one in seen.items() if not inquiry.is_crash(leader, one.raised)}
            found += compare(probes, whole, own, strict=True).differences[:1]
    return list(dict.fromkeys(found))[:3]


def _without_each_part(before: Files, after: Files) -> Iterator[Files]:
    for path in after.changed_since(before):
        old, new = lines_of(before.texts.get(path, "")), lines_of(after.texts[path])
        for part in [part for change in changes(old, new) for part in _parts(change)][:MOST_PARTS]:
            lines = [*new[: part.new.start], *old[part.old.start : part.old.stop], *new[part.new.stop :]]
            yield after.having(path, "".join(lines))


def _parts(change: Change) -> list[Change]:
    """Neighbouring lines that were each changed are separate changes."""
    if len(change.old) != len(change.new):
        return [change]
    return [Change(range(a, a + 1), range(b, b + 1)) for a, b in zip(change.old, change.new, strict=True)]
