"""The durable queue, on DBOS. It holds task ids alone, and can be rebuilt from our own tables."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import ClassVar

from dbos import DBOS, DBOSClient, DBOSConfig, DBOSPortableJSONSerializer, EnqueueOptions, error
from sqlmodel import Session

from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.tasks import Ready

Run = Callable[[str], Awaitable[None]]

_APPLICATION = "agentcoder"
_QUEUE = "tasks"
_WORKFLOW = "run_task"
# By default DBOS strands the tasks of any other release. A workflow of one step never changes.
_VERSION = "1"
_POLL_SECONDS = 10.0  # the dispatcher wakes the queue, and its own polls cost far less

# DBOS adds a handler with a format of its own, unless it finds one.
logging.getLogger("dbos").addHandler(logging.NullHandler())


class DurableQueue:
    """Each person has one task running at a time, and people take turns for a free slot.

    Before SQLite 3.42, DBOS orders by whole seconds. A follow-up waits for its parent outside this queue.
    DBOS is one per process, and so is this. Methods other than `wake` block, and belong in a thread.
    """

    run: ClassVar[Run]

    def __init__(self, store: Store) -> None:
        self._url = store.engine.url.render_as_string(hide_password=False)
        self._client = DBOSClient(
            system_database_engine=store.engine,
            application_name=_APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
            lazy=True,
        )

    def launch(self, worker_id: str, slots: int, run: Run) -> None:
        """Start taking tasks. `run` is called on DBOS's own event loop."""
        DurableQueue.run = run
        config: DBOSConfig = {
            "name": _APPLICATION,
            "system_database_url": self._url,
            "sys_db_pool_size": 4,
            "sys_db_idle_transaction_timeout_sec": 10,
            "application_version": _VERSION,
            "executor_id": worker_id,
            "serializer": DBOSPortableJSONSerializer(),
            "use_listen_notify": False,
            "run_migrations": False,
            "max_executor_threads": 16,
            "log_level": "WARNING",
        }
        DBOS(config=config)
        try:
            DBOS.migrate(self._url)
        except error.DBOSInitializationError as locked:
            raise StoreError(
                "Another process is still setting up the queue's tables: start this one when it has finished."
            ) from locked
        # Registered before the launch, which would otherwise find the queue only a second later.
        self._client.register_queue(
            _QUEUE,
            worker_concurrency=slots or 1,
            partition_concurrency=1,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update" if slots else "never_update",
        )
        DBOS.listen_queues([_QUEUE] if slots else [])
        DBOS.launch()

    def close(self, drain_seconds: int) -> None:
        """Take no more tasks, and give those that run some time to end. The rest stay ours to recover."""
        DBOS.destroy(workflow_completion_timeout_sec=drain_seconds)

    def enqueue(self, session: Session, task: Ready) -> None:
        """Safe to repeat."""
        options: EnqueueOptions = {
            "workflow_name": _WORKFLOW,
            "queue_name": _QUEUE,
            "workflow_id": task.id,
            "queue_partition_key": f"{task.platform}/{task.author}",
            "app_version": _VERSION,
        }
        self._client.enqueue_in_transaction(session, options, task.id)

    @staticmethod
    def wake() -> None:
        with suppress(error.DBOSException):  # this process is draining, or has no slots
            DBOS.wake_queue(_QUEUE)

    def prune(self) -> dict[str, str | None]:
        """Drop what is over, and give the tasks that remain, each with the worker that runs it."""
        workflows = self._client.list_workflows(name=_WORKFLOW, load_input=False, load_output=False)
        remaining = {
            workflow.workflow_id: workflow.executor_id if workflow.status == "PENDING" else None
            for workflow in workflows
            if workflow.status in ("ENQUEUED", "PENDING")
        }
        if over := [workflow.workflow_id for workflow in workflows if workflow.workflow_id not in remaining]:
            self.drop(over)
        return remaining

    def drop(self, task_ids: Collection[str]) -> None:
        self._client.delete_workflows(list(task_ids))

    def recover(self, worker_ids: Collection[str]) -> None:
        """Queue these workers' tasks again."""
        DBOS.recover_workflows(list(worker_ids))


@DBOS.step()
async def _run_step(task_id: str) -> None:
    await DurableQueue.run(task_id)


# The task's own count of runs is what limits the recoveries, since it can tell the thread.
@DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)
async def _run_task(task_id: str) -> None:
    if workflow := asyncio.current_task():
        workflow.add_done_callback(lambda _: DurableQueue.wake())  # only then is the slot free
    await _run_step(task_id)
