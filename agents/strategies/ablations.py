"""The paper's loop with an agent taken away."""

from agentcoder.agents.concurrency import both
from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.strategies.paper import first_program, repair, until_it_passes
from agentcoder.agents.task import Proposal, Task

NOTHING_RAN = "This strategy runs no tests."


async def programmer(task: Task) -> Proposal:
    return Proposal(await first_program(task), doubt=NOTHING_RAN)


async def with_tests(task: Task) -> Proposal:
    """No executor: the programmer reads the designer's tests, and revises once."""
    program, suite = await both(first_program(task), task.designer.suite())
    if program and suite:
        tests = fenced("\n".join(case.source for case in suite), task.language.name)
        advice = (
            f"These tests were not run. Trace them by hand, and change only what they show wrong:\n{tests}"
        )
        program = await task.programmer.repair(program, advice) or program
    return Proposal(program, doubt=NOTHING_RAN)


async def with_executor(task: Task) -> Proposal:
    """No test designer: only the request's own examples run."""
    return await until_it_passes(task, await first_program(task), (), repair)


async def single_agent(task: Task) -> Proposal:
    """One conversation writes the code and then its tests, so the tests are not blind."""
    program = await first_program(task)
    suite = await task.designer.suite(after=program.turns) if program else ()
    return await until_it_passes(task, program, suite, repair)
