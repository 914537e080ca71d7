"""What every goal needs of the tests: that they pass, that there are enough, and that they can tell."""

from agentcoder.agents import feedback
from agentcoder.agents.evidence.agreement import compare
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Status
from agentcoder.agents.evidence.mutants import Mutant, is_caught, mutants_of
from agentcoder.agents.evidence.remarks import hints_for_repair
from agentcoder.agents.goals import questions
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.languages import suites
from agentcoder.agents.languages.calls import function_of
from agentcoder.agents.roles.executor import Outcomes, is_stuck, passed, time_outs
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import Claim
from agentcoder.agents.task import Findings

MORE_SUITES = 2  # after the first
LEAST_CAUGHT = 0.6  # of the mutants that behave otherwise than the code
MANY_INPUTS = 20
MOST_STUCK = 3  # programs
STUCK = "Every program that I wrote ran out of time on several tests, so I stopped trying."
MOSTLY_SET_ASIDE = "More than half of the tests were set aside, so the rest prove too little."
WEAK = "The tests are too weak to rely on: they notice only {} of {} deliberate faults."
MAY_BE_THE_TESTS = (
    "No program that I wrote passes the tests below, so the tests may be wrong. "
    "If one is, reply with its call and the right result."
)


async def passes_tests(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    task, ledger, leader = inquiry.task, inquiry.ledger, standing.leader
    if task.executor.cannot_run(leader.files):
        return Gap()  # no round can mend that
    failed = ledger.failed(leader)
    if not failed:
        return None
    if leader.origin == "original" and not task.programmer.edits:
        findings.cause = _charge(inquiry, leader)
        return Gap()
    written = [one for one in ledger.programs if one.origin != "original"]
    stuck = (is_stuck(ledger.outcomes(one)) and time_outs(ledger.standing(one)) for one in written)
    if len(written) >= MOST_STUCK and all(stuck):
        return Gap(STUCK)
    if question := await questions.about_examples(inquiry):
        return Gap(question=question)
    hopeless = not any(
        ledger.passes(program, case) or case.kind == "example"
        for program in ledger.programs
        for case in failed
    )
    doubt = MAY_BE_THE_TESTS if hopeless and len(ledger.programs) > 1 else None
    report = feedback.report(ledger.standing(leader)) + await hints_for_repair(task, leader.files)
    if task.spec.goal != "write":
        return Gap(doubt, repair=report)
    # Where a repair was tried in vain, start afresh. Else the fresh program will be the repair's witness.
    inquiry.asked[leader.code] += 1
    afresh = "Earlier programs failed tests that were written from the request: read it with care."
    return Gap(doubt, repair=report if inquiry.asked[leader.code] == 1 else None, witness=afresh)


def _charge(inquiry: Inquiry, program: Program) -> str:
    """The failure that is shown first, and why it counts against the user's code."""
    outcomes = inquiry.ledger.standing(program)
    case = feedback.failing(outcomes)[0]
    opening = f"It fails on {feedback.in_a_line(case.claim.call if case.claim else case.shown)}."
    if case.kind == "example":
        return f"{opening} That is your own example."
    if grounds := next(check.reason for check in inquiry.ledger.checks if check.case == case):
        return f"{opening} {grounds}"
    if outcomes[case].limit or inquiry.is_crash(program, outcomes[case].raised):
        return f"{opening} Nothing that you wrote rules that input out, and the code gives no result for it."
    return opening


async def enough_tests(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    ledger = inquiry.ledger
    if not ledger.mostly_set_aside and any(case.kind != "example" for case in ledger.live):
        return None
    doubt = MOSTLY_SET_ASIDE if ledger.mostly_set_aside else None
    if inquiry.may_ask("tests", MORE_SUITES):
        return Gap(doubt, tests=())
    return Gap(doubt) if doubt else None


async def strong_tests(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Mutants that survive first bring more tests, then a lower verdict."""
    task, leader = inquiry.task, standing.leader
    outcomes, mutants = _delivered(inquiry, leader), mutants_of(task, leader.files)
    caught, survivors = 0, []
    for mutant in mutants if outcomes else ():
        found = await is_caught(task, mutant, outcomes)
        caught += bool(found)
        survivors += [mutant] * (found is False)
        if caught >= LEAST_CAUGHT * len(mutants):
            return None
    if not survivors:
        return None
    telling = [await _telling_input(inquiry, leader, mutant) for mutant in survivors]
    if len(inquiry.probes.calls) < MANY_INPUTS:
        # Nothing tells which survivors are the same program, so half are taken to be.
        missed = (len(survivors) + 1) // 2
    else:
        # One on a line that ran, which no input tells from the code, is most likely the same program.
        reach = (await task.executor.measure(leader.files, list(outcomes), coverage=True)).reach
        unreached = [one.path in reach and one.line in reach[one.path].missed for one in survivors]
        # Where no line is known to have run, tests that catch nothing get no benefit of the doubt.
        missed = sum(map(any, zip(telling, unreached, strict=True))) if reach or caught else len(survivors)
    if caught >= LEAST_CAUGHT * (caught + missed):
        return None
    doubt = WEAK.format(caught, caught + len(survivors))
    hints = list(dict.fromkeys(filter(None, telling)))
    return Gap(doubt, tests=hints if inquiry.may_ask("tests", MORE_SUITES) else None)


async def records_behaviour(inquiry: Inquiry, standing: Standing, findings: Findings) -> None:
    """Where nothing says what is right, tests record what the code does: one for each mutant left."""
    task, ledger, leader = inquiry.task, inquiry.ledger, standing.leader
    for mutant in mutants_of(task, leader.files):
        outcomes = _delivered(inquiry, leader)
        if outcomes and await is_caught(task, mutant, outcomes) is not False:
            continue
        if (call := await _telling_input(inquiry, leader, mutant)) is None:
            continue
        seen = (await task.executor.observe(leader.files, [call]))[call]
        function = function_of(call.rpartition("\n")[2], task.spec.brief.interface, task.language)
        result = (
            {"raises": seen.raised} if seen.raised else {"expected": task.language.spelled(seen, function)}
        )
        claim = Claim(call=call, **result)
        case = suites.case_of(claim, "recorded", task.spec.brief.interface, task.language)
        if len(seen.shown) < 400 and passed((await task.executor.test(leader.files, [case]))[case]):
            ledger.add([case], Status.CONFIRMED)
            for program in ledger.programs if case in ledger.running else ():
                ledger.record(program, await task.executor.test(program.files, [case]))


def _delivered(inquiry: Inquiry, leader: Program) -> Outcomes:
    outcomes = inquiry.ledger.outcomes(leader)
    return {case: outcomes[case] for case in inquiry.ledger.delivered(leader)}


async def _telling_input(inquiry: Inquiry, leader: Program, mutant: Mutant) -> str | None:
    """The plainest input on which the mutant differs, among those that the code is meant for."""
    executor, probes = inquiry.task.executor, inquiry.probes
    own = await executor.observe(leader.files, probes.calls)
    meant = {
        call: one
        for call, one in own.items()
        if one.status == "returned" or (one.raised and not inquiry.is_crash(leader, one.raised))
    }
    found = compare(probes, meant, await executor.observe(mutant.files, list(meant)))
    return next((call for call in found.differences if not inquiry.ledger.is_excused(call)), None)
