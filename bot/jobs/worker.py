"""A worker: it runs queued tasks, shows that it is alive, and takes over from those that are not."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from sqlalchemy.exc import DBAPIError

from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.core.turns import Turns
from agentcoder.bot.jobs import metrics
from agentcoder.bot.jobs.dispatch import Dispatcher
from agentcoder.bot.jobs.heartbeat import Heartbeat
from agentcoder.bot.jobs.local import end_abandoned
from agentcoder.bot.jobs.queue import DurableQueue
from agentcoder.bot.jobs.run import Engine, TaskRunner
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store import erase, intake, tasks
from agentcoder.bot.store.columns import new_id
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.tasks import State

log = logging.getLogger(__name__)

BEAT_SECONDS = 2.0
_EXPIRY_SECONDS = 3600
_HOSTED_SLOTS = 100  # a task mostly waits for the model; the sandbox has a limit of its own
_EMBEDDED_SLOTS = 1


class Worker:
    """Without an engine it has no slots: it only queues tasks for others, and shares in the upkeep."""

    def __init__(self, settings: Settings, store: Store, engine: Engine | None) -> None:
        # On SQLite there is only ever one, so DBOS resumes its tasks as soon as it starts again.
        self.id = new_id() if store.shared else "only"
        self._settings = settings
        self._store = store
        self._queue = DurableQueue(store)
        self._dispatcher = Dispatcher(store, self._queue, self.id, settings.queue_limit)
        self.jobs = Jobs(store, self._dispatcher)
        self._runner = engine and TaskRunner(store, engine, settings.outage_seconds, self.id)
        usual = _EMBEDDED_SLOTS if settings.models.embedded else _HOSTED_SLOTS
        self.slots = (settings.worker_slots or usual) if engine else 0
        self._loop = asyncio.get_running_loop()
        self._running: dict[asyncio.Task[Any], str] = {}  # the id of each one's task
        self._chores: list[asyncio.Task[None]] = []
        self._drained = False
        self._heartbeat = Heartbeat(store, self.id, BEAT_SECONDS)
        self._turns = Turns()

    async def start(self) -> None:
        await asyncio.to_thread(self._heartbeat.start)
        await asyncio.to_thread(self._queue.launch, self.id, self.slots, self._hand_over)
        self._chores = [
            _every(BEAT_SECONDS, self._heartbeat.turn),
            _every(BEAT_SECONDS, self._tend),
            _every(0, self._dispatcher.dispatch),
            _every(_EXPIRY_SECONDS, self._expire),
        ]
        if self._runner:
            self._chores.append(_every(BEAT_SECONDS, self._runner.watch))
        log.info("worker started", extra={"worker": self.id, "slots": self.slots})

    async def drain(self) -> None:
        """Let running tasks end, for a time. Those that do not are resumed by the next worker."""
        if self._drained:
            return
        self._drained = True
        log.info("worker draining", extra={"worker": self.id, "tasks": len(self._running)})
        try:
            # Also when idle: with no wait, DBOS closes its loop under a task that it is just dequeuing.
            await asyncio.to_thread(self._queue.close, self._settings.drain_seconds)
        finally:
            # A task that is being cancelled is cleaning up. A chore may only be timing out of a wait.
            for task in (*(task for task in self._running if not task.cancelling()), *self._chores):
                task.cancel()
            await asyncio.gather(*self._running, *self._chores, return_exceptions=True)
            with suppress(StoreError):
                await asyncio.to_thread(self._heartbeat.stop)

    async def _hand_over(self, task_id: str) -> None:
        """From DBOS's event loop to ours, where the model and the sandbox live."""
        start = asyncio.run_coroutine_threadsafe
        await asyncio.wrap_future(contextvars.Context().run(start, self._run(task_id), self._loop))

    async def _run(self, task_id: str) -> None:
        this = asyncio.current_task()
        assert this and self._runner
        self._running[this] = task_id
        try:
            async with self._turns.of(task_id):  # after a freeze, the queue may hand us a task that we have
                await self._see_through(self._runner, task_id)
        finally:
            del self._running[this]
            self._dispatcher.wake(task_id)  # for its follow-ups

    async def _see_through(self, runner: TaskRunner, task_id: str) -> None:
        """A task keeps its slot when its request is amended, and while another worker is still at it."""
        while not (result := await runner.run(task_id)):
            state = await runner.read(tasks.state, task_id)
            if state is State.RUNNING:
                await asyncio.sleep(BEAT_SECONDS)
            elif state is not State.QUEUED:
                return
        metrics.count(result)

    async def _tend(self) -> None:
        if not self._drained:
            await self._dispatcher.tend(self._running.values())

    async def _expire(self) -> None:
        await end_abandoned(self._store)
        await self._store.write(intake.expire)
        if days := self._settings.retention_days:
            while removed := await self._store.write(erase.expire, days):
                log.info("old tasks removed", extra={"tasks": removed})


@asynccontextmanager
async def open_worker(settings: Settings, store: Store, engine: Engine | None) -> AsyncIterator[Worker]:
    worker = Worker(settings, store, engine)
    try:
        await worker.start()
        yield worker
    finally:
        await worker.drain()


def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
    async def repeat() -> None:
        while True:
            pause = max(seconds, BEAT_SECONDS)  # after a failure
            try:
                await chore()
                pause = seconds
            except StoreError as error:
                log.warning("%s", error)
            except DBAPIError as error:  # DBOS's calls do not go through the store
                log.warning("The queue cannot be reached: %s", error.orig)
            except Exception:
                log.exception("a worker's chore failed, and will be tried again")
            await asyncio.sleep(pause)

    return asyncio.create_task(repeat())
