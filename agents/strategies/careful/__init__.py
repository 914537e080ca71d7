"""The default strategy: tests that can be challenged, and whatever else the goal needs, round by round."""

from agentcoder.agents import feedback
from agentcoder.agents.concurrency import both, together
from agentcoder.agents.events import Compared, Reproduced
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Ledger, Status
from agentcoder.agents.goals import GOALS
from agentcoder.agents.goals.goal import Gap, Goal
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.strategies.careful.first_wave import first_wave
from agentcoder.agents.strategies.careful.guards import is_steady, run_checks
from agentcoder.agents.strategies.careful.review import review
from agentcoder.agents.task import Findings, Proposal, Task


async def careful(task: Task) -> Proposal:
    goal = GOALS[task.spec.goal]
    inquiry = await first_wave(task, goal)
    ledger = inquiry.ledger
    if not any(program.origin != "original" or goal.only_checks for program in ledger.programs):
        return Proposal(None)
    for _ in task.budget.rounds():
        standing = await _weigh(inquiry, goal)
        # A need that counts on another round gives no doubt, so it must get one even if time runs out now.
        findings, is_last = Findings(), task.budget.last_round
        gap = await _first_gap(inquiry, goal, standing, findings)
        await _report(inquiry, standing, findings)
        if gap is None or gap.final or is_last:
            break
        await _pursue(inquiry, gap, standing)
    return _proposal(ledger, standing.leader, gap, findings)


async def held_to_goal(task: Task, proposal: Proposal) -> Proposal:
    """The other strategies are ways to write. Where there is an original, its goal's needs bind them too."""
    goal, program = GOALS[task.spec.goal], proposal.program
    if not goal.needs_code or program is None or proposal.doubt:
        return proposal
    inquiry = Inquiry(task, Ledger(task.language, has_original=goal.runs_original), final=True)
    inquiry.ledger.add(proposal.cases)
    for one in [task.original] * goal.runs_original + [program]:
        inquiry.ledger.enter(one)
    await inquiry.take_inputs(await task.input_writer.generator())
    await run_checks(inquiry, goal)
    findings = Findings()
    gap = await _first_gap(inquiry, goal, Standing(program), findings)
    return _proposal(inquiry.ledger, program, gap, findings)


def _proposal(ledger: Ledger, program: Program, gap: Gap | None, findings: Findings) -> Proposal:
    gap, cases, outcomes = gap or Gap(), ledger.delivered(program), ledger.standing(program)
    failed = {case: outcomes[case] for case in ledger.failed(program) if case in cases}
    return Proposal(program, cases, gap.doubt, gap.question, ledger.set_aside, findings, failed)


async def _weigh(inquiry: Inquiry, goal: Goal) -> Standing:
    """Test every program, put all that is doubtful to the designer, and see which program then leads."""
    await run_checks(inquiry, goal)
    standing = await goal.leader(inquiry)
    if await review(inquiry, goal, standing):
        await run_checks(inquiry, goal)
        standing = await goal.leader(inquiry)
    while not inquiry.ledger.failed(standing.leader) and not await is_steady(inquiry, standing.leader):
        standing = await goal.leader(inquiry)
    return standing


async def _first_gap(inquiry: Inquiry, goal: Goal, standing: Standing, findings: Findings) -> Gap | None:
    for need in goal.needs:
        if gap := await need(inquiry, standing, findings):
            return gap
    return None


async def _pursue(inquiry: Inquiry, gap: Gap, standing: Standing) -> None:
    """One wave of calls, for every remedy that the gap names."""
    task, ledger = inquiry.task, inquiry.ledger
    inquiry.asked.update(
        name for name in ("repair", "witness", "tests", "inputs") if getattr(gap, name) is not None
    )

    async def more_tests() -> None:
        if gap.tests is not None:
            errors = [check.reason for check in ledger.checks if check.status is Status.BROKEN]
            index = inquiry.asked["tests"]
            ledger.add(
                await task.designer.suite(index, beside=ledger.live, inputs=gap.tests, errors=errors),
                first=True,
            )

    async def more_inputs() -> str:
        earlier = inquiry.generated.source
        return await task.input_writer.generator(earlier=earlier, problem=gap.inputs) if gap.inputs else ""

    work = [task.programmer.repair(gap.of or standing.leader, gap.repair)] if gap.repair else []
    work += [task.programmer.witness(gap.witness)] if gap.witness else []
    programs, (_, generator) = await both(together(work), both(more_tests(), more_inputs()))
    for program in filter(None, programs):
        ledger.enter(program)
    await inquiry.take_inputs(generator)


async def _report(inquiry: Inquiry, standing: Standing, findings: Findings) -> None:
    task, ledger = inquiry.task, inquiry.ledger
    if task.budget.round == 1 and inquiry.has_original and not task.executor.cannot_run(task.spec.given):
        outcomes = {c: one for c, one in ledger.standing(task.original).items() if one.status != "not_run"}
        await task.emit(Reproduced(total=len(outcomes), failures=feedback.failures(outcomes)))
    await task.end_round(standing.leader, ledger.standing(standing.leader), set_aside=len(ledger.set_aside))
    if agreement := findings.agreement:
        await task.emit(Compared(agreed=agreement.inputs, differs_on=None, independent=agreement.independent))
