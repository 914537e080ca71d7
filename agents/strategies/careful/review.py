"""Telling a wrong test from wrong code: one call a round, for every doubtful test and input."""

from agentcoder.agents import events, feedback
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Check, Status
from agentcoder.agents.goals.goal import Goal
from agentcoder.agents.languages.calls import arguments
from agentcoder.agents.roles.executor import passed
from agentcoder.agents.roles.test_designer import Doubt, Ruling
from agentcoder.agents.spec import Case

MOST_TESTS = 12
MOST_INPUTS = 6
_ASIDE = {
    "invalid": "On a second look, the test designer found its input outside the request.",
    "free": "On a second look, the test designer found that the request allows other results.",
    "open": "On a second look, the test designer found that the request leaves this open.",
}
_UNSURE = "Every program fails it, and the test designer could not confirm it."
_UNFOUNDED = "Your code does otherwise, and nothing that you wrote says that it should not."
_OUTDATED = "It describes the code as it was before your change."
_TWO_ANSWERS = "Every program fails it, and the test designer could not show that the request asks for it."
_TOO_HEAVY = "Its input is too large for every program, within the sandbox's limits."


async def review(inquiry: Inquiry, goal: Goal, standing: Standing) -> bool:
    """False where the ledger is as it was."""
    task, ledger, files = inquiry.task, inquiry.ledger, standing.leader.files
    doubtful = [check for check in ledger.checks if _is_doubtful(inquiry, goal, check)]
    kinds = await _kinds_of_difference(inquiry, standing)
    if not (doubtful or kinds) or task.executor.cannot_run(files) or not await task.executor.loads(files):
        return False
    checks = _worth_asking(inquiry, doubtful)
    calls = [call for turn in range(3) for same in kinds for call in _spread(same)[turn : turn + 1]][
        :MOST_INPUTS
    ]
    if calls:
        agreed = len(next(iter(standing.rivals.values())).agreed)
        await task.emit(events.Compared(agreed=agreed, differs_on=calls[0]))
    doubts = [*map(_doubt, checks), *(Doubt(call) for call in calls)]
    rulings = await task.designer.review(doubts, ledger.live) if doubts else []
    for check, ruling in zip(checks, rulings, strict=False):
        await _rule_on_test(inquiry, check, ruling)
    for call, ruling in zip(calls, rulings[len(checks) :], strict=True):
        await _rule_on_input(inquiry, standing, call, ruling)
    for same in kinds:
        await _excuse(inquiry, standing, same)
    return True


def _is_doubtful(inquiry: Inquiry, goal: Goal, check: Check) -> bool:
    """A test that some deliverable program passes is taken as right, unless the programmer objects."""
    ledger, case = inquiry.ledger, check.case
    if case.kind == "example" or check.status is Status.APPEALED:
        return case.kind != "example"
    if check.reviews or check.status not in (Status.UNCHALLENGED, Status.BROKEN):
        return False
    originals_count = goal.only_checks or goal.reference == "original"
    vouching = [one for one in ledger.credible if one.origin != "original" or originals_count]
    if vouching and all(ledger.outcomes(program)[case].status == "not_run" for program in vouching):
        return False
    return not any(ledger.passes(program, case) for program in vouching)


def _worth_asking(inquiry: Inquiry, doubtful: list[Check]) -> list[Check]:
    """The shortest, and none that is merely too heavy."""
    ledger, asked = inquiry.ledger, []
    for check in sorted(doubtful, key=lambda check: len(check.case.source)):
        case = check.case
        if case.kind == "large" and all(ledger.outcomes(one)[case].limit for one in ledger.credible):
            # Unless some witness got through it, it is not run again.
            hopeless = all(ledger.outcomes(one)[case].limit for one in ledger.programs)
            ledger.mark(case, Status.WITHDRAWN if hopeless else Status.DOUBTED, _TOO_HEAVY, reviewed=True)
        else:
            asked.append(check)
    for check in asked[MOST_TESTS:]:
        if check.status is not Status.BROKEN:
            ledger.mark(check.case, Status.DOUBTED, _UNSURE, reviewed=True)
    return asked[:MOST_TESTS]


def _doubt(check: Check) -> Doubt:
    return (
        Doubt(case=check.case, error=check.reason)
        if check.status is Status.BROKEN
        else Doubt.about(check.case)
    )


async def _kinds_of_difference(inquiry: Inquiry, standing: Standing) -> list[list[str]]:
    """The new inputs on which a rival differs, by which errors they raise and where they are odd."""
    executor, probes, ruled = inquiry.task.executor, inquiry.probes, inquiry.ledger.rulings
    kinds: dict[object, dict[str, None]] = {}
    for rival, comparison in standing.rivals.items():
        calls = [call for call in comparison.differences if call not in ruled]
        own, theirs = [await executor.observe(one.files, calls) for one in (standing.leader, rival)]
        for call in calls:
            kinds.setdefault((own[call].raised, theirs[call].raised, probes.oddities(call)), {})[call] = None
    return [list(same) for same in kinds.values()]


def _spread(calls: list[str]) -> list[str]:
    """A few of the shorter half."""
    return list(dict.fromkeys([calls[0], calls[len(calls) // 4], calls[len(calls) // 2]]))


async def _rule_on_test(inquiry: Inquiry, check: Check, ruling: Ruling) -> None:
    task, ledger, case = inquiry.task, inquiry.ledger, check.case
    outcome: events.Ruling = "set_aside"
    if check.status is Status.BROKEN:
        status, reason = Status.BROKEN, check.reason
    elif ruling.case and _same_test(inquiry, case, ruling.case):
        if await _has_grounds(inquiry, case, ruling):
            status, reason, outcome = Status.CONFIRMED, _grounds(ruling), "confirmed"
        else:
            status, reason = Status.INFERRED if ruling.inferred else Status.MOOT, _UNFOUNDED
    elif ruling.case:
        status, outcome = Status.MOOT, "corrected"
        reason = f"The test designer corrected it to: {feedback.shortened(ruling.case.shown)}"
    elif case in task.inherited and task.spec.goal == "change":
        status, reason = Status.MOOT, _OUTDATED
    elif ruling.finding in _ASIDE:
        status, reason = Status.MOOT if inquiry.has_original else Status.WITHDRAWN, _ASIDE[ruling.finding]
    else:
        status, reason = Status.DOUBTED, _UNSURE
    ledger.mark(case, status, reason, reviewed=True)
    if ruling.case and status is Status.BROKEN:
        ledger.add([ruling.case])
    elif ruling.case and outcome == "corrected":
        _admit(inquiry, ruling.case, ruling)
    elif case.claim and ruling.finding in _ASIDE:
        ledger.rule(case.claim.call, ruling)
        ledger.excuse([case.claim.call])
    await task.emit(events.Reviewed(test=case.shown, ruling=outcome, reason=reason))


async def _rule_on_input(inquiry: Inquiry, standing: Standing, call: str, ruling: Ruling) -> None:
    if ruling.case and not await _has_grounds(inquiry, ruling.case, ruling):
        if ruling.inferred and inquiry.task.spec.goal == "review":
            inquiry.ledger.add([ruling.case], Status.INFERRED, _UNFOUNDED)
        ruling = Ruling("free")
    if ruling.case:
        _admit(inquiry, ruling.case, ruling)
        if not ruling.case.claim and await _allows_all(inquiry, standing, ruling.case):
            ruling = Ruling("free")
    inquiry.ledger.rule(call, ruling)


async def _allows_all(inquiry: Inquiry, standing: Standing, case: Case) -> bool:
    """A test of a property, where no one result is right, may pass every program that differs."""
    programs = (standing.leader, *standing.rivals)
    return all([passed((await inquiry.task.executor.test(one.files, [case]))[case]) for one in programs])


def _admit(inquiry: Inquiry, case: Case, ruling: Ruling) -> None:
    """A new answer that cannot point to the request counts only once some program passes it."""
    if ruling.grounds:
        inquiry.ledger.add([case], Status.CONFIRMED, _grounds(ruling))
    else:
        inquiry.ledger.add([case], Status.CORRECTION, _TWO_ANSWERS)


async def _has_grounds(inquiry: Inquiry, case: Case, ruling: Ruling) -> bool:
    """The user's code is accused only by a test that the request, its documentation or a crash bears out."""
    task = inquiry.task
    if ruling.grounds or not inquiry.has_original:
        return True
    outcome = (await task.executor.test(task.spec.given, [case]))[case]
    # An error in the test's own lines shows only that it guessed the shape of the result.
    crashed = inquiry.arose_in(task.original, outcome) and inquiry.is_crash(task.original, outcome.raised)
    return passed(outcome) or bool(outcome.limit) or crashed


def _grounds(ruling: Ruling) -> str:
    quote, working = (
        feedback.shortened(ruling.grounds),
        feedback.shortened(" ".join(ruling.working.split()), 300),
    )
    return f'The test follows from "{quote}". {working}'.rstrip() if quote else ""


async def _excuse(inquiry: Inquiry, standing: Standing, same: list[str]) -> None:
    """What holds for each input of a kind that was asked about is taken to hold for the kind."""
    ledger = inquiry.ledger
    findings = {call: ruling.finding for call, ruling in ledger.rulings.items() if call in same}
    harmless = {"invalid", "free", "open"} if inquiry.has_original else {"invalid", "free"}
    ledger.excuse(call for call, finding in findings.items() if finding in harmless)
    if findings and harmless.issuperset(findings.values()):
        ledger.excuse(same)
    elif set(findings.values()) <= {"unsure"} and not inquiry.has_original:
        # No request asks for a crash. The program that answers is preferred, and the card shows its answer.
        for program in (standing.leader, *standing.rivals):
            seen = await inquiry.task.executor.observe(program.files, same)
            ledger.excuse(
                call for call, one in seen.items() if one.limit or inquiry.is_crash(program, one.raised)
            )


def _same_test(inquiry: Inquiry, one: Case, other: Case) -> bool:
    if not (one.claim and other.claim):
        return one.source.split() == other.source.split()
    if one.claim.raises or other.claim.raises:
        return one.claim.raises == other.claim.raises
    # As values, since 2 and 2.0, or two orders of a set, are one answer.
    first, second = (
        arguments(f"f({claim.expected})", inquiry.task.language) for claim in (one.claim, other.claim)
    )
    return one.claim.expected == other.claim.expected or (first is not None and first == second)
