"""What every edit to a project needs: the tests that the project had still pass."""

from dataclasses import replace

from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.task import Findings, Proposal, Task


async def keeps_own_tests(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    own = inquiry.task.own_tests
    kept = await own.after(standing.leader.files.texts) if own else None
    return Gap(kept.doubt, repair=kept.report) if kept and kept.broken else None


async def held_to_own_tests(task: Task, proposal: Proposal) -> Proposal:
    """For a strategy that knows nothing of them: what breaks one goes back, in the rounds that are left."""
    program = proposal.program
    while program and task.own_tests and task.programmer.edits and not task.budget.last_round:
        if not (kept := await task.own_tests.after(program.files.texts)).broken:
            break
        next(task.budget.rounds())
        program = await task.programmer.repair(program, kept.report) or program
    return replace(proposal, program=program)
