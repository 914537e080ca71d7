import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from agentcoder.bot.core.place import Place
from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.platforms.discord.client import DiscordChat
from tests.servers.discord import DiscordServer


class Recorder:
    """A listener that keeps what it is told, and responds as a test sets it to."""

    def __init__(self, server):
        self.server = server
        self.heard = asyncio.Queue()
        self.response = None
        self.wanted = True
        self.served = None  # every workspace
        self.before = None  # awaited in each call

    async def next(self):
        return await asyncio.wait_for(self.heard.get(), 60)

    async def _hear(self, event):
        if self.before:
            await self.before()
        self.heard.put_nowait(event)
        return self.response

    on_message = on_command = on_click = _hear

    def follows(self, place):
        return self.served is None or place.workspace in self.served

    async def wants(self, place, *, opens_topic):
        return self.wanted

    async def on_edit(self, message):
        await self._hear(("edit", message))

    async def on_delete(self, place, message_id):
        await self._hear(("delete", place, message_id))

    async def suggest(self, place, person, text):
        return [f"{text}_{number}" for number in range(30)]


@asynccontextmanager
async def connected(server, listener):
    chat = DiscordChat(parse_settings(server.env))
    running = asyncio.create_task(chat.run(listener))
    try:
        await asyncio.wait_for(chat.ready.wait(), 60)
        yield chat
    finally:
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running


def place(server, channel="general", thread=None):
    return Place(platform="discord", workspace=server.workspace, channel=server.id_of(channel), thread=thread)


@pytest.fixture
async def server():
    async with DiscordServer() as server:
        yield server
    assert server.refused == []
    assert server.notified == []


@pytest.fixture
def listener(server):
    return Recorder(server)


@pytest.fixture
async def chat(server, listener):
    async with connected(server, listener) as chat:
        yield chat
