"""A database whose disk is full, or that has a damaged page."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import text

from agentcoder.bot.cli.terminal import checks
from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.jobs import worker
from agentcoder.bot.store import soundness
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.soundness import Examiner
from tests.bot.cli.conftest import agentcoder, endpoint
from tests.bot.jobs.models import Answering, NoSandbox
from tests.bot.processes import until
from tests.bot.running import running_bot
from tests.bot.store.blank import blank_database
from tests.bot.store.damage import damage
from tests.bot.store.samples import Tables
from tests.bot.test_server import get
from tests.servers.discord import DiscordServer
from tests.servers.postgres import Postgres
from tests.servers.slack import SlackServer

__all__ = ["agentcoder", "endpoint"]


@contextmanager
def unwritable(disk):
    """SQLite would go on for a while in the room that its log has already taken."""
    with closing(sqlite3.connect(disk.folder / "agentcoder.db")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    with disk.full():
        yield


async def health(bot):
    return (await get(bot, "/healthz"))[0]


async def diagnosis(**settings):
    finding, *_ = await checks.attempt("Database", checks._database(Settings(**settings)))
    return f"{finding.status}: {finding.detail}"


@pytest.mark.parametrize("server", [SlackServer, DiscordServer])
async def test_a_full_disk_is_told_and_loses_no_request(disk, server):
    async with server() as chat, running_bot(Answering(), NoSandbox(), chat, home=disk.folder) as bot:
        earlier = await chat.mention("why?", user="bob")
        await chat.card("Answer", under=earlier)
        with unwritable(disk):
            assert await health(bot) == 503
            assert "disk is full" in await diagnosis(home=disk.folder)
            sending = asyncio.create_task(chat.mention("and why? " * 200))
            notice = await chat.card("I could not store that")
        request = await sending
        await chat.card("Answer", under=request)
        assert [post.id for post in chat.posts(request) if "could not store" in post.text] == [notice.id]
        assert await health(bot) == 200


async def test_a_slot_whose_end_the_queue_could_not_note_is_freed(disk, monkeypatch):
    monkeypatch.setattr(worker, "BEAT_SECONDS", 0.1)
    run, filled = worker.Worker._run, []

    async def run_and_fill_the_disk(self, task_id):
        await run(self, task_id)
        if not filled:
            filled.append(unwritable(disk))
            filled[0].__enter__()

    monkeypatch.setattr(worker.Worker, "_run", run_and_fill_the_disk)
    async with running_bot(Answering(), NoSandbox(), home=disk.folder) as bot:
        tables = Tables(bot.store)
        await tables.submit("why?")
        await until(lambda: bot.store.failed >= 5)
        filled[0].__exit__(None, None, None)
        second = await tables.submit("and why?")
        assert (await asyncio.wait_for(bot.jobs.result(second.id), 60)).message == "Yes"


async def test_a_damaged_page_is_found_before_any_request_meets_it(home, monkeypatch):
    monkeypatch.setattr(soundness, "SCAN_SECONDS", 0.05)
    monkeypatch.setattr(soundness, "_REST", 0)
    async with running_bot(Answering(), NoSandbox(), home=home) as bot:
        assert (await health(bot), (await diagnosis(home=home))[:2]) == (200, "ok")
        damage(home / "agentcoder.db", "snippet_version")
        assert "it is damaged" in await diagnosis(home=home)
        await until(lambda: bot.store.damage)
        assert await health(bot) == 503


async def test_a_request_that_meets_a_damaged_page_is_told(home):
    async with SlackServer() as chat, running_bot(Answering(), NoSandbox(), chat, home=home) as bot:
        damage(home / "agentcoder.db", "blocked_user")
        sending = asyncio.create_task(chat.mention("why?"))
        await chat.card("I could not store that")
        sending.cancel()
        assert await health(bot) == 503


@pytest.mark.parametrize("fault", ["it is damaged", "disk is full"])
def test_ask_names_the_fault_in_one_sentence(fault, disk, agentcoder, endpoint, monkeypatch):
    endpoint(Answering())
    blank_database(disk.folder)
    monkeypatch.setenv("AGENTCODER_HOME", str(disk.folder))
    if "damaged" in fault:
        damage(disk.folder / "agentcoder.db", "task")
    with disk.full(but=2**22 if "damaged" in fault else 0):
        ran = agentcoder("ask", "why?")
    assert ran.code == 3 and fault in ran.err.splitlines()[-1] and "SQL" not in ran.out + ran.err


@pytest.mark.usefixtures("postgres")
async def test_postgresql_s_full_disk_and_damaged_page(disk):
    with Postgres(within=disk.folder) as server:
        async with open_store(server.url) as store:
            examiner, tables = Examiner(store), Tables(store)
            with disk.full():
                with pytest.raises(StoreError, match="disk is full"):
                    await tables.submit()
                with pytest.raises(StoreError, match="disk is full"):
                    await examiner.glance()
                assert "disk is full" in await diagnosis(database_url=server.url)
            await examiner.glance()
            await tables.submit()
            await store.write(lambda session: session.execute(text("CHECKPOINT")))
            file = await store.read(
                lambda session: session.scalar(text("SELECT pg_relation_filepath('task')"))
            )
        server.stop()
        (server.folder / "data" / file).write_bytes(b"\xff" * 8192)
        server.start()
        assert "it is damaged" in await diagnosis(database_url=server.url)
