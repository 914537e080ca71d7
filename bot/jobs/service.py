"""The way in to the engine: submit a task, follow it, stop it."""

from collections.abc import AsyncIterator
from typing import Protocol

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session

from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.store import lifecycle, tasks
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.tasks import TERMINAL, Progress, TaskRow

POLL_SECONDS = 0.25


class Queue(Protocol):
    """Decides where and when a stored task runs."""

    limit: int | None  # of tasks that wait

    def wake(self, task_id: str) -> None:
        """Called once a task is stored or stopped, when it or its follow-ups may be ready to run."""


class Jobs:
    """`holder` names this process, where its tasks are to run nowhere else."""

    def __init__(self, store: Store, queue: Queue, holder: str | None = None) -> None:
        self.store = store
        self._holder = holder
        self._queue = queue

    async def submit(
        self,
        *,
        key: str,
        place: Place,
        author: Person,
        request: Request,
        options: Options = Options(),  # noqa: B008 - frozen
        message_id: str | None = None,
        parent_id: str | None = None,
        reply_thread: str | None = None,
        hints: bool = False,
    ) -> TaskRow:
        """Store a task for good. A key that this channel has used before gives the earlier task.

        A task waits for its parent to end, and then follows up the parent's result.
        """

        def add(session: Session) -> TaskRow:
            task = TaskRow(
                key=key,
                parent_id=parent_id,
                **place.model_dump(),
                reply_thread=place.thread or reply_thread,
                message_id=message_id,
                author=author.id,
                author_name="".join(filter(str.isprintable, author.name)),
                request=request,
                options=options,
                hints=hints,
                holder=self._holder,
                delivered=place.platform == TERMINAL,
            )
            return lifecycle.add(session, task, self._queue.limit)

        try:
            task = await self.store.write(add)
        except IntegrityError:  # another process stored the same key a moment ago
            task = await self.store.write(add)
        self._queue.wake(task.id)
        return task

    async def stop(self, task_id: str) -> bool:
        """End the task now. Whichever worker runs it notices within a second. False if it had ended."""
        if stopped := await self.store.write(lifecycle.end, task_id, Result(verdict=Verdict.STOPPED)):
            self._queue.wake(task_id)
        return stopped

    async def follow(self, task_id: str) -> AsyncIterator[Progress]:
        """The task as it is and after each change. The last snapshot holds the result."""
        shown = None
        async for _ in self.store.changes(POLL_SECONDS):
            progress = await self.store.read(tasks.progress, task_id)
            if progress is None:
                raise UsageError(f"There is no task {task_id}: check the id, or ask afresh.")
            if shown != (shown := (progress.task.revision, progress.ahead)):
                yield progress
            if progress.task.result:
                return

    async def ended(self, task_id: str) -> TaskRow:
        """Wait for the task to end."""
        async for progress in self.follow(task_id):
            task = progress.task
        return task

    async def result(self, task_id: str) -> Result:
        result = (await self.ended(task_id)).result
        assert result is not None
        return result
