"""The chat platforms. `mcp` is not one of them: an editor starts it, for that editor's user alone."""

from typing import TYPE_CHECKING

from agentcoder.bot.platforms import discord, slack
from agentcoder.bot.platforms.platform import Platform

if TYPE_CHECKING:
    from agentcoder.bot.core.chat import Connection
    from agentcoder.bot.core.settings import Settings

PLATFORMS: dict[str, Platform] = {"slack": slack, "discord": discord}


def connections(settings: "Settings") -> "list[Connection]":
    return [platform.connect(settings) for platform in PLATFORMS.values() if platform.has_tokens(settings)]
