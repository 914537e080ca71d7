"""People use the whole bot through the real SDKs. Each scenario runs once on Slack and once on Discord."""

from contextlib import AsyncExitStack

import pytest

from agentcoder.bot.core.settings import Settings
from tests.bot.running import running_bot
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer


@pytest.fixture(params=["slack", "discord"])
async def chat(request):
    async with {"slack": SlackServer, "discord": DiscordServer}[request.param]() as server:
        yield server
    assert server.refused == []
    assert server.notified == []


@pytest.fixture
async def start(chat, sandbox, home, monkeypatch):
    """`await start(model, **settings)` gives a running bot.

    For speed, only `measure` adds the figures that no verdict needs.
    """
    options = Settings.options

    async def started(model, measure=False, sandbox=sandbox, **settings):
        monkeypatch.setattr(
            Settings, "options", lambda self: options(self).model_copy(update={"measure": measure})
        )
        bot = running_bot(model, sandbox, chat, home=home, **settings)
        return await stack.enter_async_context(bot)

    async with AsyncExitStack() as stack:
        yield started
