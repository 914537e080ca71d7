"""A little life in the database of this release, which every later one must open and resume."""

import gzip
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from agentcoder.bot.store import tasks
from agentcoder.sandbox.factory import SandboxConfig, open_sandbox
from tests.bot.jobs.models import Answering
from tests.bot.processes import until
from tests.bot.running import running_bot
from tests.scripted import REQUEST, first_wrong
from tests.servers.slack import SlackServer

RELEASES = Path(__file__).with_name("releases")


async def live_a_little(home):
    """A saved result, a channel's settings, a block, and a task that is cut off while it runs."""
    async with (
        open_sandbox(SandboxConfig()) as sandbox,
        SlackServer() as chat,
        running_bot(first_wrong(), sandbox, chat, home=home) as bot,
    ):
        result = await chat.card("Verified", under=await chat.mention(REQUEST), files=True)
        await chat.submit(await chat.click(result, "Save"), name="batches")
        await chat.command("config pickup offer", user="mod", channel="help")
        await chat.command(f"block <@{chat.id_of('eve')}>", user="mod")
        bot.model = Answering()
        await chat.card(under=await chat.mention("hold-on, what is a closure?", user="bob"), button="Stop")

        async def settled():
            return bot.model.asked and len(await bot.store.read(tasks.undelivered, "slack")) == 1

        await until(settled)


def packed(home):
    """The database in a data folder, compact and compressed."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(sqlite3.connect(home / "agentcoder.db")) as database,
    ):
        database.execute("VACUUM INTO ?", [f"{folder}/compact.db"])
        return gzip.compress(Path(folder, "compact.db").read_bytes(), mtime=0)
