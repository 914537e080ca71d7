"""Logging in, at the endpoints that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.discord.refusals import BAD_TOKEN, explained


@asynccontextmanager
async def logged_in(settings: Settings, *, message_content: bool = False) -> AsyncIterator[discord.Client]:
    """A client that can call the API, and has not yet joined the gateway."""
    if settings.discord_token is None:
        raise UsageError("DISCORD_TOKEN is not set: run `agentcoder setup discord`.")
    # discord.py keeps its endpoints for the whole process, and has no option for them.
    if settings.discord_api_url:
        Route.BASE = str(settings.discord_api_url).rstrip("/")
    if settings.discord_gateway_url:
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(str(settings.discord_gateway_url))
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # the bot has no voice
    async with discord.Client(
        intents=discord.Intents(guilds=True, messages=True, message_content=message_content),
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        max_ratelimit_timeout=30,  # a longer wait goes back to the caller
        guild_ready_timeout=0.1,  # a server that arrives later is simply added then
    ) as client:
        try:
            with explained():
                await client.login(settings.discord_token.get_secret_value().removeprefix("Bot "))
        except discord.LoginFailure:
            raise UsageError(BAD_TOKEN) from None
        yield client


def may_read_messages(client: discord.Client) -> bool:
    """Whether the message-content intent is switched on. Asking for it otherwise closes the gateway."""
    flags = client.application_flags
    return flags.gateway_message_content or flags.gateway_message_content_limited
