"""Watches the store, and gives each task that is not yet delivered a courier."""

import asyncio
import logging

from agentcoder.bot.core.chat import Chat
from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.core.prices import FREE, Prices
from agentcoder.bot.delivery.courier import Courier
from agentcoder.bot.delivery.pace import Pace
from agentcoder.bot.store import deliveries, tasks
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.tasks import TaskRow

log = logging.getLogger(__name__)

POLL = 0.25  # for what workers in other processes write
IDLE_POLL = 1.0  # with nothing under way, only a request that a second `serve` took is waited for
REST = 0.02  # between two looks, however busy the store is


class Deliverer:
    """One for each platform. The tasks of a workspace share a `Pace`, and none waits for another's calls."""

    def __init__(self, store: Store, chat: Chat, prices: Prices = FREE) -> None:
        self._store, self._chat, self._prices = store, chat, prices
        self._paces: dict[str, Pace] = {}

    async def run(self) -> None:
        """Until cancelled. What is left undone then is taken up by the next run."""
        couriers: dict[str, Courier] = {}
        seen: dict[str, int] = {}
        async with asyncio.TaskGroup() as group:
            async for _ in self._store.changes(lambda: POLL if couriers else IDLE_POLL):
                try:
                    revisions = await self._store.read(tasks.undelivered, self._chat.platform)
                except StoreError as error:
                    log.warning("Delivery waits for the database: %s", error)
                    for courier in couriers.values():
                        courier.changed.set()
                    seen = dict.fromkeys(seen, -1)  # so that each is woken again once it is back
                    await asyncio.sleep(1)
                    continue
                for task_id in seen.keys() - revisions.keys():
                    couriers.pop(task_id).changed.set()
                for task_id, revision in revisions.items():
                    if task_id not in seen:
                        couriers[task_id] = Courier(
                            self._store, self._chat, self._prices, self._paces, task_id
                        )
                        group.create_task(couriers[task_id].run())
                    elif revision != seen[task_id]:
                        couriers[task_id].changed.set()
                seen = revisions
                await asyncio.sleep(REST)


async def withdraw(store: Store, chat: Chat, task: TaskRow) -> None:
    """Delete what was posted for a task, and post no more."""
    await store.write(tasks.mark_delivered, task.id)
    place = task.place.model_copy(update={"thread": task.reply_thread or task.thread})
    for message_id in (await store.read(deliveries.messages, task.id)).values():
        if message_id is not None:
            await chat.delete(place, message_id)
