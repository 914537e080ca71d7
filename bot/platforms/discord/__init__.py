"""Discord, through discord.py: payloads in, cards out."""

from typing import TYPE_CHECKING

import typer

from agentcoder.bot.platforms.platform import Guide

if TYPE_CHECKING:
    from agentcoder.bot.core.chat import Connection
    from agentcoder.bot.core.finding import Finding
    from agentcoder.bot.core.settings import Settings


def has_tokens(settings: "Settings") -> bool:
    return bool(settings.discord_token)


def connect(settings: "Settings") -> "Connection":
    from agentcoder.bot.platforms.discord.client import DiscordChat

    return DiscordChat(settings)


async def check(settings: "Settings") -> "list[Finding]":
    from agentcoder.bot.platforms.discord import checks

    return await checks.check(settings)


def set_up(context: typer.Context) -> None:
    """Invite the Discord bot, and check its token and the model."""
    from agentcoder.bot.platforms.discord import install

    async def invite_and_check(settings: "Settings") -> "list[Finding]":
        link = await install.invite_link(settings)
        print(f"\nThis link invites the bot to a server, with the least permissions:\n{link}\n")
        return await check(settings)

    guide: Guide = context.obj
    print(f"{install.STEPS}\n")
    guide.settle("Discord", {"DISCORD_TOKEN": "Bot token"}, invite_and_check)
    guide.finish("mention the bot in a channel")
