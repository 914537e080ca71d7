"""Telling a wrong test from wrong code: one call a round, for every doubtful test and input."""

from agentcoder.agents import feedback
from agentcoder.agents.events import Compared, Reviewed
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
_LONGEST = 600  # characters of an input that can be worked out by hand
_ASIDE = {
    "invalid": "On a second look, the test designer found its input outside the request.",
    "free": "On a second look, the test designer found that the request allows other results.",
    "open": "On a second look, the test designer found that the request leaves this open.",
}
_UNSURE = "Every program fails it, and the test designer could not confirm it."
_UNFOUNDED = "Your code does otherwise, and nothing that you wrote says that it should not."
_OUTDATED = "It describes the code as it was before your change."
_TWO_ANSWERS = "Every program fails it, and the test designer gave two different answers."
_TOO_HEAVY = "Its input is too large for every program, within the sandbox's limits."


async def review(inquiry: Inquiry, goal: Goal, standing: Standing) -> bool:
    """False where there was nothing to ask."""
    task, ledger = inquiry.task, inquiry.ledger
    if standing.leader.files in task.executor.missing_packages or not await task.executor.loads(
        standing.leader.files
    ):
        return False
    checks = sorted(
        (check for check in ledger.checks if _is_doubtful(inquiry, goal, check)),
        key=lambda c: len(c.case.source),
    )
    asked = [check for check in checks if not _is_too_heavy(inquiry, check.case)][:MOST_TESTS]
    for check in checks:
        if check not in asked and check.status is not Status.BROKEN:
            heavy = _is_too_heavy(inquiry, check.case)
            ledger.mark(check.case, Status.DOUBTED, _TOO_HEAVY if heavy else _UNSURE, reviewed=True)
    kinds = await _kinds_of_difference(inquiry, standing)
    calls = [call for turn in range(3) for same in kinds for call in _spread(same)[turn : turn + 1]][
        :MOST_INPUTS
    ]
    if not asked and not calls:
        return bool(checks)
    if calls:
        await task.emit(
            Compared(agreed=len(next(iter(standing.rivals.values())).agreed), differs_on=calls[0])
        )
    rulings = await task.designer.review([*map(_doubt, asked), *(Doubt(call) for call in calls)], ledger.live)
    for check, ruling in zip(asked, rulings, strict=False):
        await _rule_on_test(inquiry, check, ruling)
    for call, ruling in zip(calls, rulings[len(asked) :], strict=True):
        await _rule_on_input(inquiry, call, ruling)
    for same in kinds:
        await _excuse(inquiry, standing, same)
    return True


def _is_doubtful(inquiry: Inquiry, goal: Goal, check: Check) -> bool:
    """A test that a program which could be delivered passes is taken as right, unless the programmer objects."""
    ledger, case = inquiry.ledger, check.case
    if case.kind == "example" or check.status is Status.APPEALED:
        return case.kind != "example"
    if check.reviews or check.status not in (Status.UNCHALLENGED, Status.BROKEN):
        return False
    if (
        goal.reference == "original"
        and inquiry.task.original in ledger.programs
        and ledger.passes(inquiry.task.original, case)
    ):
        return False
    deliverable = [one for one in ledger.credible if one.origin != "original" or goal.programmer == "rests"]
    return not any(ledger.passes(program, case) for program in deliverable)


def _is_too_heavy(inquiry: Inquiry, case: Case) -> bool:
    ledger = inquiry.ledger
    return case.kind == "large" and all(ledger.outcomes(program)[case].limit for program in ledger.credible)


def _doubt(check: Check) -> Doubt:
    claim = check.case.claim
    if check.status is Status.BROKEN:
        return Doubt(case=check.case, error=check.reason)
    return Doubt(claim.call if claim and len(claim.call) < _LONGEST else "", check.case)


async def _kinds_of_difference(inquiry: Inquiry, standing: Standing) -> list[list[str]]:
    """The inputs on which a rival differs, grouped by which error either raises and where the input is odd."""
    executor, probes, ruled = inquiry.task.executor, inquiry.probes, inquiry.ledger.rulings
    kinds: dict[object, list[str]] = {}
    for rival, comparison in standing.rivals.items():
        own, theirs = [
            await executor.observe(one.files, comparison.differences) for one in (standing.leader, rival)
        ]
        for call in comparison.differences:
            kinds.setdefault((own[call].raised, theirs[call].raised, probes.oddities(call)), []).append(call)
    return [
        [call for call in dict.fromkeys(same) if call not in ruled]
        for same in kinds.values()
        if not set(same) <= set(ruled)
    ]


def _spread(calls: list[str]) -> list[str]:
    short = [call for call in calls if len(call) < _LONGEST] or calls[:1]
    return list(dict.fromkeys([short[0], short[len(short) // 4], short[len(short) // 2]]))


async def _rule_on_test(inquiry: Inquiry, check: Check, ruling: Ruling) -> None:
    task, ledger, case = inquiry.task, inquiry.ledger, check.case

    async def mark(status: Status, reason: str) -> None:
        ledger.mark(case, status, reason, reviewed=True)
        outcome = (
            "confirmed"
            if status is Status.CONFIRMED
            else "corrected"
            if ruling.case and reason != _UNFOUNDED
            else "set_aside"
        )
        await task.emit(Reviewed.model_validate({"test": case.shown, "ruling": outcome, "reason": reason}))

    if ruling.case and check.status is not Status.BROKEN and _same_test(inquiry, case, ruling.case):
        if await _has_grounds(inquiry, case, ruling):
            await mark(Status.CONFIRMED, _grounds(ruling))
        else:
            await mark(Status.MOOT, _UNFOUNDED)
    elif check.status is Status.BROKEN:
        await mark(Status.BROKEN, check.reason)
        ledger.add([ruling.case] if ruling.case else [])
    elif ruling.case:
        await mark(Status.MOOT, f"The test designer corrected it to: {feedback.shortened(ruling.case.shown)}")
        await _admit(inquiry, ruling)
    elif case in task.inherited and task.spec.goal == "change":
        await mark(Status.MOOT, _OUTDATED)
    elif ruling.finding in _ASIDE:
        await mark(
            Status.MOOT if task.original in ledger.programs else Status.WITHDRAWN, _ASIDE[ruling.finding]
        )
        if case.claim:
            ledger.rule(case.claim.call, ruling)
            ledger.excuse([case.claim.call])
    else:
        await mark(Status.DOUBTED, _UNSURE)


async def _rule_on_input(inquiry: Inquiry, call: str, ruling: Ruling) -> None:
    if ruling.case and not await _has_grounds(inquiry, ruling.case, ruling):
        ruling = Ruling("free")
    inquiry.ledger.rule(call, ruling)
    if ruling.case:
        await _admit(inquiry, ruling)


async def _admit(inquiry: Inquiry, ruling: Ruling) -> None:
    """The designer's new answer counts once a program passes it. Against the user's code, a witness must."""
    task, ledger, case = inquiry.task, inquiry.ledger, ruling.case
    assert case
    witnesses = [
        one for one in ledger.programs if one.origin == "witness" and task.original in ledger.programs
    ]
    borne_out = any([passed((await task.executor.test(one.files, [case]))[case]) for one in witnesses])
    if borne_out and await _has_grounds(inquiry, case, ruling):
        ledger.add([case], Status.CONFIRMED, _grounds(ruling))
    elif borne_out:
        ledger.add([case], Status.MOOT, _UNFOUNDED)
    else:
        ledger.add([case], Status.CORRECTION, _TWO_ANSWERS)


async def _has_grounds(inquiry: Inquiry, case: Case, ruling: Ruling) -> bool:
    """The user's code is accused only by a test that the request, its documentation or a crash bears out."""
    task = inquiry.task
    if ruling.grounded or task.original not in inquiry.ledger.programs:
        return True
    outcome = (await task.executor.test(task.spec.given, [case]))[case]
    # An error in the test's own lines shows only that it guessed the shape of the result.
    in_code = any(
        f"{path}:" in outcome.detail.replace(f"_{path}", "")
        for path in task.language.sources(task.spec.given)
    )
    return (
        passed(outcome)
        or bool(outcome.limit)
        or (in_code and inquiry.is_crash(task.original, outcome.raised))
    )


def _grounds(ruling: Ruling) -> str:
    return f'The test follows from "{feedback.shortened(ruling.words)}".' if ruling.grounded else ""


async def _excuse(inquiry: Inquiry, standing: Standing, same: list[str]) -> None:
    """What holds for each input of a kind that was asked about is taken to hold for the kind."""
    ledger, original = inquiry.ledger, inquiry.task.original in inquiry.ledger.programs
    findings = {ledger.rulings[call].finding for call in same if call in ledger.rulings}
    harmless = {"invalid", "free", *["open"] * original}
    ledger.excuse(
        call for call in same if call in ledger.rulings and ledger.rulings[call].finding in harmless
    )
    if findings and findings <= harmless:
        ledger.excuse(same)
    elif findings <= {"unsure"} and not original:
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
        arguments(f"f({case.expected})", inquiry.task.language) for case in (one.claim, other.claim)
    )
    return one.claim.expected == other.claim.expected or (first is not None and first == second)
