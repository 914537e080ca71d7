"""The programs, the blind tests and the inputs are written at once, none with sight of another."""

import asyncio
from collections.abc import Awaitable

from agentcoder.agents.concurrency import both, together
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Ledger
from agentcoder.agents.goals.goal import Goal
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.task import Task


async def first_wave(task: Task, goal: Goal) -> Inquiry:
    """The sandbox starts on the replies that have come. It makes the same runs in whatever order they do."""
    inquiry = Inquiry(task, Ledger(task.language, has_original=goal.runs_original))
    prepared, in_turn = asyncio.Event(), asyncio.Lock()

    async def inputs() -> None:
        await inquiry.take_inputs(await task.input_writer.generator())

    async def prepare() -> None:
        suite, _ = await both(task.designer.suite(beside=task.inherited), inputs())
        inquiry.ledger.add((*task.examples, *suite, *task.inherited))
        prepared.set()  # not before, since the generator needs the task's one container in Python
        await test(task.original if goal.runs_original else None)

    async def test(program: Program | None) -> None:
        await prepared.wait()
        if program:
            async with in_turn:  # or the same files would be run twice
                await task.executor.test(program.files, inquiry.ledger.running)

    async def tested(writing: Awaitable[Program | None]) -> Program | None:
        await test(program := await writing)
        return program

    writers = [task.programmer.write] * (goal.programmer != "rests")
    writers += [task.programmer.witness] * (goal.reference == "witness")
    programs, _ = await both(together(tested(write()) for write in writers), prepare())
    for program in filter(None, [task.original] * goal.runs_original + programs):
        inquiry.ledger.enter(program)
    return inquiry
