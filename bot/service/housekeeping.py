"""What an admin does to the stored data, while the bot runs or not."""

import asyncio
from contextlib import suppress

from sqlalchemy import URL, Engine, make_url

from agentcoder.bot.core.settings import Settings, parse_settings
from agentcoder.bot.store import copies, erase, transfer
from agentcoder.bot.store.database import open_store

_DELIVERY_SECONDS = 5


async def copy_database(settings: Settings, target: str) -> dict[str, int]:
    if "://" not in target:
        target = URL.create("sqlite", database=target).render_as_string()
    url = parse_settings({}, database_url=target).database
    return await asyncio.to_thread(transfer.copy, make_url(settings.database), make_url(url))


async def erase_person(settings: Settings, platform: str, user: str) -> int:
    async with open_store(settings.database) as store:
        # Their threads are told first, or a progress message would stay at "running".
        await store.write(erase.stop_tasks_of, platform, user)
        with suppress(TimeoutError):
            async with asyncio.timeout(_DELIVERY_SECONDS):
                async for _ in store.changes(0.1):
                    if await store.read(erase.all_delivered, platform, user):
                        break
        erased = await store.write(erase.erase_person, platform, user)
        await store.write(copies.clear_offers)
        for task_id in await store.read(copies.tasks_with_stray_copies):
            await store.write(copies.clear_task, task_id)
        await asyncio.to_thread(_drop_traces, store.engine)
        return erased


def _drop_traces(engine: Engine) -> None:
    """SQLite's write-ahead log keeps older copies of rows, and PostgreSQL's statistics keep samples."""
    statement = "PRAGMA wal_checkpoint(TRUNCATE)" if engine.dialect.name == "sqlite" else "ANALYZE"
    with engine.connect() as connection:
        connection.connection.cursor().execute(statement)
        connection.connection.commit()
