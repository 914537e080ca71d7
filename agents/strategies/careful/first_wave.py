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
    """A program is tested while the other is still being written. The runs are the same in either order.

    None starts sooner, since a busy sandbox takes back a container that waits for the model.
    """
    inquiry = Inquiry(task, Ledger(task.language, has_original=goal.runs_original))
    original = [task.original] * goal.runs_original
    written, prepared = asyncio.Event(), asyncio.Event()
    in_turn = asyncio.Lock()  # or the same files would be run twice

    async def prepare() -> None:
        suite, generator = await both(
            task.designer.suite(beside=task.inherited), task.input_writer.generator()
        )
        inquiry.ledger.add((*task.examples, *suite, *task.inherited))
        if writers:
            await written.wait()
        await inquiry.take_inputs(generator)  # first, since it needs the task's one container in Python
        prepared.set()
        await together(map(test, original))

    async def test(program: Program) -> None:
        await prepared.wait()
        async with in_turn:
            await task.executor.test(program.files, inquiry.ledger.running)

    async def tested(writing: Awaitable[Program | None]) -> Program | None:
        program = await writing
        written.set()
        if program:
            await test(program)
        return program

    writers = [task.programmer.write] * (not goal.only_checks)
    writers += [task.programmer.witness] * (goal.reference == "witness")
    programs, _ = await both(together(tested(write()) for write in writers), prepare())
    for program in filter(None, original + programs):
        inquiry.ledger.enter(program)
    return inquiry
