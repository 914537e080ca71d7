import asyncio
import sys

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from agentcoder.bot.store import transfer
from agentcoder.bot.store.database import open_store


def is_declared(name, kind, parents):
    """The full-text index differs between the databases, so only its migration describes it."""
    return not (name or "").startswith("snippet_search")


async def test_migrations_give_exactly_the_tables(database_url):
    metadata = transfer.tables()

    def differences(session):
        context = MigrationContext.configure(session.connection(), opts={"include_name": is_declared})
        return compare_metadata(context, metadata)

    async with open_store(database_url) as store:
        assert await store.read(differences) == []


async def test_sqlite_is_private_and_keeps_a_write_ahead_log(tmp_path):
    async with open_store(f"sqlite:///{tmp_path / 'agentcoder.db'}") as store:
        assert not (tmp_path / "agentcoder.db").stat().st_mode & 0o077
        assert await store.read(lambda session: session.scalar(text("PRAGMA journal_mode"))) == "wal"


async def test_two_processes_can_create_the_tables_at_once(database_url):
    script = f"from agentcoder.bot.store import database as d; d.migrate(d.connect({database_url!r}))"
    both = [await asyncio.create_subprocess_exec(sys.executable, "-c", script) for _ in range(2)]
    assert [await process.wait() for process in both] == [0, 0]
