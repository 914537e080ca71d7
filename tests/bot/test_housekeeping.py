from datetime import timedelta

from sqlalchemy import func, select, update

from agentcoder.agents.events import Delayed
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.service import housekeeping
from agentcoder.bot.service.housekeeping import erase_person
from agentcoder.bot.store import erase, lifecycle, tasks
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.tasks import State, TaskEvent, TaskRow
from tests.bot.store.samples import VERIFIED, Tables


async def finished(tables, text="sort", days_ago=0, **options):
    task = await tables.submit(text, **options)
    tenure, *_ = await tables.start(task.id)
    await tables.store.write(lifecycle.record, tenure, Delayed(message=text))
    await tables.end(task.id, VERIFIED)
    await tables.store.write(tasks.mark_delivered, task.id)
    await backdate(tables, task, ended_at=now() - timedelta(days=days_ago))
    return task


async def backdate(tables, task, **moments):
    await tables.store.write(
        lambda session: session.exec(update(TaskRow).filter_by(id=task.id).values(moments))
    )


async def test_retention_removes_old_tasks_with_their_events(store):
    tables, long_ago = Tables(store), now() - timedelta(days=31)
    old, recent = await finished(tables, days_ago=31), await finished(tables, days_ago=29)
    queued = await tables.submit()
    await backdate(tables, queued, created_at=long_ago)
    assert await store.write(erase.expire, 30) == 1
    assert [bool(await tables.get(task.id)) for task in (old, recent, queued)] == [0, 1, 1]
    assert await store.read(lambda session: session.scalar(select(func.count()).select_from(TaskEvent))) == 1


async def test_erasing_a_person_spares_the_others(store, database_url, monkeypatch):
    monkeypatch.setattr(housekeeping, "_DELIVERY_SECONDS", 0)
    tables = Tables(store)
    done, running = await finished(tables), await tables.submit()
    teammate = await tables.submit(user="bob", parent_id=running.id)
    namesake = await finished(tables, platform="discord")
    assert await erase_person(Settings(database_url=database_url), "slack", "ada") == 2
    assert [await tables.get(task.id) for task in (done, running)] == [None, None]
    assert (await tables.get(teammate.id)).state is State.QUEUED
    assert await tables.get(namesake.id)


async def test_erased_words_are_gone_from_the_files(sqlite_store, tmp_path):
    def on_disk():
        return any(b"a private matter" in path.read_bytes() for path in tmp_path.glob("agentcoder.db*"))

    await finished(Tables(sqlite_store), "a private matter")
    assert on_disk()
    await erase_person(Settings(home=tmp_path), "slack", "ada")
    assert not on_disk()
