"""Creating the application and inviting its bot."""

import discord

from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.discord import permissions
from agentcoder.bot.platforms.discord.session import logged_in

STEPS = """\
1. Open https://discord.com/developers/applications and press New Application.
2. On its Bot page, switch on Message Content Intent. Without it, the bot reads only mentions, direct messages
   and commands.
3. On the same page, press Reset Token and copy the token."""


async def invite_link(settings: Settings) -> str:
    """Raises UsageError for a refused token, and ChatError where Discord cannot be reached."""
    async with logged_in(settings) as client:
        return link_for(client)


def link_for(client: discord.Client) -> str:
    assert client.application_id is not None
    least = discord.Permissions(**dict.fromkeys(permissions.INVITED, True))
    return discord.utils.oauth_url(
        client.application_id, permissions=least, scopes=("bot", "applications.commands")
    )
