"""AgentCoder's loop: one program, one blind suite, and repairs until the suite passes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from agentcoder.agents import feedback
from agentcoder.agents.concurrency import both
from agentcoder.agents.events import Reproduced
from agentcoder.agents.goals import GOALS
from agentcoder.agents.roles.executor import Outcomes
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import Case
from agentcoder.agents.task import Findings, Proposal, Task

Revise = Callable[[Task, Program, Outcomes], Awaitable[Program | None]]


@dataclass(frozen=True)
class _Attempt:
    round: int
    program: Program
    failing: list[Case]

    @property
    def badness(self) -> tuple[int, int]:
        return sum(case.kind == "example" for case in self.failing), len(self.failing)


async def paper(task: Task) -> Proposal:
    program, suite = await both(first_program(task), task.designer.suite())
    return await until_it_passes(task, program, suite, repair)


async def first_program(task: Task) -> Program | None:
    if task.spec.goal == "fix" or GOALS[task.spec.goal].only_checks:
        return task.original
    return await task.programmer.write()


async def repair(task: Task, program: Program, outcomes: Outcomes) -> Program | None:
    return await task.programmer.repair(program, feedback.report(outcomes))


async def until_it_passes(
    task: Task, program: Program | None, suite: Sequence[Case], revise: Revise
) -> Proposal:
    """The first program that passes everything, or else the one that came closest."""
    cases = [*task.examples, *suite]
    best: _Attempt | None = None
    reproduced = None
    for round in task.budget.rounds():
        if program is None:
            break
        outcomes = await task.executor.test(program.files, cases)
        if program is task.original:
            failures = feedback.failures(outcomes)
            reproduced = next(iter(failures), None)
            await task.emit(Reproduced(total=len(outcomes), failures=failures))
        attempt = _Attempt(round, program, feedback.failing(outcomes))
        if best is None or attempt.badness < best.badness:
            best = attempt
        await task.end_round(program, outcomes, best_round=best.round)
        if not attempt.failing or task.budget.last_round or GOALS[task.spec.goal].only_checks:
            break
        program = await revise(task, program, outcomes)
    if best is None:
        return Proposal(None)
    return Proposal(best.program, cases, findings=Findings(reproduced=None if best.failing else reproduced))
