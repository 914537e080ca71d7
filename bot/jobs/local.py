"""Tasks that run in the process that asked for them, which leaves everybody else's tasks alone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.jobs.run import Engine, TaskRunner
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store import lifecycle, locks, tasks
from agentcoder.bot.store.columns import new_id
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.tasks import State


class _Here:
    limit: int | None = None

    def __init__(self, store: Store, engine: Engine, name: str, group: asyncio.TaskGroup) -> None:
        self.jobs = Jobs(store, self, name)
        self.runner = TaskRunner(store, engine, holder=name)
        self.running: dict[str, asyncio.Task[None]] = {}
        self._group = group

    def wake(self, task_id: str) -> None:
        if task_id not in self.running:
            self.running[task_id] = self._group.create_task(self._run(task_id))

    async def _run(self, task_id: str) -> None:
        async for progress in self.jobs.follow(task_id):
            if progress.task.state is not State.WAITING:
                break
        await self.runner.run(task_id)
        del self.running[task_id]


@asynccontextmanager
async def local_jobs(store: Store, engine: Engine) -> AsyncIterator[Jobs]:
    """Leaving stops the tasks that have not ended."""
    await end_abandoned(store)
    try:
        async with locks.present(store, name := new_id()), asyncio.TaskGroup() as group:
            here = _Here(store, engine, name, group)
            watch = group.create_task(here.runner.watch())
            try:
                yield here.jobs
            finally:
                for work in (watch, *here.running.values()):
                    work.cancel()
                with suppress(StoreError):
                    for task_id in reversed(list(here.running)):
                        await here.jobs.stop(task_id)
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def end_abandoned(store: Store) -> None:
    """Stop the tasks of terminals that were killed, since no worker takes those up."""
    for task_id, holder in await store.read(tasks.terminals):
        if not holder or await asyncio.to_thread(locks.is_gone, store, holder):
            await store.write(lifecycle.end, task_id, Result(verdict=Verdict.STOPPED))
