"""The whole bot in this process: real SDKs, store, queue and sandbox, with a model of the test's choosing.

    async with SlackServer() as chat, running_bot(first_wrong(), sandbox, chat, home=tmp_path) as bot:
        request = await chat.mention(REQUEST)
        await chat.card("Verified", under=request, files=True)

Further keywords are settings, named like their fields. Only one bot can run in a process at a time.
"""

import asyncio
from contextlib import asynccontextmanager

from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.jobs.run import Engine
from agentcoder.bot.jobs.wiring import repositories_of
from agentcoder.bot.platforms import connections
from agentcoder.bot.projects.loading import Projects
from agentcoder.bot.service.server import open_bot
from tests.bot.store.blank import blank_database

_QUICK = {"worker_slots": 50, "drain_seconds": 0, "health_listen": "127.0.0.1:0"}


class RunningBot:
    """Has `store`, `jobs`, `settings`, `chats` and `health`. Assign to `model` to change the script."""

    def __init__(self, model, sandbox, servers, fields):
        self.model = model
        self._sandbox = sandbox
        self._servers = servers
        self._fields = _QUICK | fields

    def __getattr__(self, name):
        return getattr(self.__dict__.get("_bot"), name)

    async def complete(self, prompt):
        return await self.model.complete(prompt)

    async def start(self):
        variables = {name: value for server in self._servers for name, value in server.env.items()}
        settings = parse_settings(variables, **self._fields)
        started, self._stopping = asyncio.Event(), asyncio.Event()

        async def live():
            projects = Projects(settings.secrets, repositories=repositories_of(settings))
            engine = Engine(self, self._sandbox, projects=projects)
            async with open_bot(settings, connections(settings), engine) as self._bot:
                for chat in self._bot.chats:
                    await chat.ready.wait()
                for server in self._servers:
                    await server.connected()
                started.set()
                await self._stopping.wait()

        self._life = asyncio.create_task(live())
        self._life.add_done_callback(lambda _: started.set())
        await started.wait()
        if self._life.done():
            await self._life

    async def stop(self):
        """Running tasks are cut off, as by a crash, unless `drain_seconds` is set."""
        self._stopping.set()
        await self._life

    async def restart(self, **fields):
        await self.stop()
        self._fields |= fields
        await self.start()


@asynccontextmanager
async def running_bot(model, sandbox, *servers, home, **fields):
    blank_database(home)
    bot = RunningBot(model, sandbox, servers, {"home": home, **fields})
    await bot.start()
    try:
        yield bot
    finally:
        await bot.stop()
