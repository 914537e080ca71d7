"""A request costs the same however many tasks are stored. SQLite counts its steps, so no clock is needed."""

from datetime import timedelta

import pytest

from agentcoder.bot.core.place import Place
from agentcoder.bot.jobs import metrics
from agentcoder.bot.store import deliveries, erase, tasks, threads
from agentcoder.bot.store.columns import now
from tests.bot.store.samples import add_history

CHANNEL = Place(platform="slack", workspace="team", channel="general")
THREAD = CHANNEL.model_copy(update={"thread": "new"})


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        (threads.thread_at, (THREAD, "ada")),
        (threads.task_with_key, (CHANNEL, "new")),
        (threads.tasks_of_message, (CHANNEL, "new")),
        (threads.spent, (CHANNEL, "ada", now())),
        (threads.spent, (CHANNEL, None, now())),
        (threads.unfinished, (CHANNEL,)),
        (threads.recent, (CHANNEL, "ada", 3)),
        (deliveries.task_of_message, ("slack", "general", "new")),
        (threads.just_asked, (CHANNEL, "ada", timedelta(seconds=20))),
        (tasks.ready, ()),
        (tasks.terminals, ()),
        (tasks.undelivered, ("slack",)),
        (metrics.refresh, ()),
        (erase.expire, (90,)),
    ],
)
async def test_no_frequent_query_walks_the_history(sqlite_store, query, arguments):
    def steps(session):
        taken, database = [], session.connection().connection.driver_connection
        database.set_progress_handler(lambda: taken.append(1), 1)
        query(session, *arguments)
        database.set_progress_handler(None, 1)
        return len(taken)

    await sqlite_store.write(add_history, 1000, CHANNEL, "ada")
    assert await sqlite_store.write(steps) < 1000
