"""Other published ways to pick or improve a program, to measure ours against."""

from collections import Counter

from agentcoder.agents import feedback
from agentcoder.agents.concurrency import both, together
from agentcoder.agents.languages.suites import clash
from agentcoder.agents.roles.executor import Outcomes, passed
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.strategies.paper import first_program, until_it_passes
from agentcoder.agents.task import Proposal, Task


async def retry(task: Task) -> Proposal:
    """A new program after each failure, with no feedback."""
    program, suite = await both(first_program(task), task.designer.suite())
    return await until_it_passes(task, program, suite, lambda *_: task.programmer.write())


async def reflect(task: Task) -> Proposal:
    """Reflexion and Self-Debugging: the programmer explains its failure before it tries again."""
    lessons: list[str] = []

    async def revise(task: Task, program: Program, outcomes: Outcomes) -> Program | None:
        report = feedback.report(outcomes)
        lessons.append(await task.programmer.reflect(program, report))
        return await task.programmer.repair(program, "\n".join((report, "Your own notes:", *lessons)))

    program, suite = await both(first_program(task), task.designer.suite())
    return await until_it_passes(task, program, suite, revise)


async def codet(task: Task) -> Proposal:
    """CodeT: programs that pass the same tests form a group, scored by its size times those tests."""
    written, suites = await both(
        together(task.programmer.write() for _ in range(5)), together(map(task.designer.suite, range(2)))
    )
    programs = [program for program in written if program]
    if not programs:
        return Proposal(None)
    cases = [
        *task.examples,
        *suites[0],
        *(case for case in suites[1] if not clash(case, suites[0], task.language)),
    ]
    next(task.budget.rounds())
    runs = await together(task.executor.test(program.files, cases) for program in programs)
    passes = [frozenset(case for case in cases if passed(outcomes[case])) for outcomes in runs]
    groups = Counter(passes)
    best = max(range(len(programs)), key=lambda index: groups[passes[index]] * len(passes[index]))
    await task.end_round(programs[best], runs[best])
    return Proposal(programs[best], cases)
