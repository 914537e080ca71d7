"""The adapter alone: the real SDK, the local Slack, and a listener that takes notes."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from agentcoder.bot.core.card import Card
from agentcoder.bot.core.place import Place
from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.platforms.slack.client import SlackChat
from tests.servers.slack import SlackServer


class Notes:
    def __init__(self):
        self.messages, self.edits, self.deleted, self.commands, self.clicks = [], [], [], [], []
        self.response = None
        self.home_card = Card(headline="Your tasks")
        self.listens = True
        self.before = None  # awaited before each response

    async def wants(self, place, *, opens_topic):
        return self.listens

    async def on_message(self, message):
        self.messages.append(message)

    async def on_edit(self, message):
        self.edits.append(message)

    async def on_delete(self, place, message_id):
        self.deleted.append((place.thread, message_id))

    async def on_command(self, command):
        self.commands.append(command)
        return await self._respond()

    async def on_click(self, click):
        self.clicks.append(click)
        return await self._respond()

    async def _respond(self):
        if self.before:
            await self.before()
        return self.response

    async def home(self, place, person):
        return self.home_card


@asynccontextmanager
async def adapter(slack, listener, **env):
    chat = SlackChat(parse_settings(slack.env | env))
    running = asyncio.create_task(chat.run(listener))
    ready = asyncio.create_task(chat.ready.wait())
    try:
        await asyncio.wait([running, ready], return_when=asyncio.FIRST_COMPLETED)
        yield chat
    finally:
        ready.cancel()
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running


def thread_of(slack, message):
    return Place(platform="slack", workspace=slack.workspace, channel=message.channel, thread=message.id)


@pytest.fixture
async def slack():
    async with SlackServer() as server:
        yield server
    assert server.refused == []
    assert server.notified == []


@pytest.fixture
def heard():
    return Notes()


@pytest.fixture
async def chat(slack, heard):
    async with adapter(slack, heard) as chat:
        yield chat
