"""Keeps the durable queue in step with the tables, which are the record."""

import asyncio
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from agentcoder.bot.jobs.queue import DurableQueue
from agentcoder.bot.store import tasks, workers
from agentcoder.bot.store.database import Store

_POLL_SECONDS = 0.5  # for what other processes store or set free
_PATIENCE_SECONDS = 0.5  # for a lull
_STRANDED_LOOKS = 5


class Dispatcher:
    """A task is safe once it is stored: whichever process next looks will put it in the queue."""

    def __init__(self, store: Store, queue: DurableQueue, worker_id: str, limit: int | None) -> None:
        self.limit = limit
        self._store = store
        self._queue = queue
        self._worker_id = worker_id
        self._due = asyncio.Event()
        self._queued: set[str] = set()
        self._idle = Counter[str]()
        self._tended = False

    def wake(self, task_id: str) -> None:
        self._due.set()

    async def dispatch(self) -> None:
        """Wait until there may be news, then queue each task that is ready."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                await self._due.wait()
        # Starting a task takes more work than answering its request, so a burst is answered first.
        await self._store.lull(_PATIENCE_SECONDS)
        self._due.clear()
        ready = await self._store.read(tasks.ready)
        for task in ready:
            if task.id not in self._queued:  # a transaction each, since DBOS takes the order from their times
                await self._store.write(self._queue.enqueue, task)
                self._queued.add(task.id)
        if ready:
            self._queue.wake()

    async def tend(self, running: Collection[str]) -> None:
        """Drop from the queue what is over, and take back what lost workers held."""
        if self._tended and not self._queued:
            return
        earlier = set(self._queued)  # more may be queued meanwhile
        queued = await asyncio.to_thread(self._queue.prune)
        alive = await self._store.read(workers.beats)  # second, since a worker beats before it takes a task
        if gone := {worker for worker in queued.values() if worker} - alive.keys() - {self._worker_id}:
            await asyncio.to_thread(self._queue.recover, gone)
        # Where DBOS could not note a start or an end, as on a full disk, it keeps the person's slot for ever.
        idle = (task for task, worker in queued.items() if worker == self._worker_id and task not in running)
        self._idle = Counter({task: self._idle[task] + 1 for task in idle})
        if stranded := {task for task, looks in self._idle.items() if looks >= _STRANDED_LOOKS}:
            await asyncio.to_thread(self._queue.drop, stranded)
        self._queued = ((self._queued - earlier) | queued.keys()) - stranded
        self._tended = True
