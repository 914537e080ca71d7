"""What `agentcoder doctor` says about Discord. It joins no gateway, so it is safe beside a running bot."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import discord

from agentcoder.bot.core.errors import ChatError, UsageError
from agentcoder.bot.core.finding import Finding
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.discord import permissions, tags
from agentcoder.bot.platforms.discord.install import link_for
from agentcoder.bot.platforms.discord.refusals import explained
from agentcoder.bot.platforms.discord.session import logged_in, may_read_messages

MAX_SERVERS = 20
REVIEWED_FROM = 10_000  # users, over all of an application's servers


async def check(settings: Settings) -> list[Finding]:
    try:
        async with logged_in(settings) as client:
            with explained():
                servers = [server async for server in client.fetch_guilds(limit=None, with_counts=True)]
                return [*_application(client, settings, servers), *await _servers(client, servers)]
    except UsageError as error:
        detail, _, fix = str(error).partition(": ")
        return [
            Finding(part="Discord token", status="failed", detail=f"{detail}.", fix=fix[0].upper() + fix[1:])
        ]
    except ChatError as error:
        fix = "Check the network, and DISCORD_API_URL if it is set."
        return [Finding(part="Discord", status="failed", detail=str(error), fix=fix)]


def _application(
    client: discord.Client, settings: Settings, servers: Sequence[discord.Guild]
) -> Iterator[Finding]:
    assert client.application is not None
    yield Finding(part="Discord token", status="ok", detail=f"Logs in as {client.user}.")
    yield _intent(client, sum(server.approximate_member_count or 0 for server in servers))
    if client.application.bot_public and not (settings.allow_workspaces or settings.allow_users):
        yield Finding(
            part="Discord access",
            status="warning",
            detail="Anybody can invite the bot to their own server, and spend your model's tokens there.",
            fix=(
                "Set AGENTCODER_ALLOW_WORKSPACES to your server's id. Or, in the Developer Portal, "
                "set Installation > Install Link to None and then switch off Bot > Public Bot."
            ),
        )
    if client.application.interactions_endpoint_url:
        yield Finding(
            part="Discord commands",
            status="failed",
            detail="Discord sends commands and clicks to a URL, so they never reach the bot.",
            fix="In the Developer Portal, clear General Information > Interactions Endpoint URL.",
        )


def _intent(client: discord.Client, members: int) -> Finding:
    part, is_on = "Discord intents", may_read_messages(client)
    if client.application_flags.gateway_message_content or (is_on and members < REVIEWED_FROM):
        return Finding(part=part, status="ok", detail="Message Content Intent is on.")
    unread = "Help channels and replies without a mention go unread. Mentions, DMs and commands work."
    if members < REVIEWED_FROM:
        fix = "In the Developer Portal, switch on Bot > Message Content Intent, then restart the bot."
        return Finding(part=part, status="warning", detail=unread, fix=fix)
    review = (
        f"The bot's servers have about {members:,} members, and from {REVIEWED_FROM:,} users "
        "Discord grants Message Content Intent only after a review."
    )
    return Finding(
        part=part,
        status="warning",
        detail=review if is_on else f"{unread} {review}",
        fix="Apply for it in the Developer Portal, within 90 days of Discord's notice.",
    )


async def _servers(client: discord.Client, servers: Sequence[discord.Guild]) -> list[Finding]:
    assert client.user is not None
    findings = []
    for listed in servers[:MAX_SERVERS]:
        guild = await client.fetch_guild(listed.id)
        findings += _channels(await guild.fetch_member(client.user.id), await guild.fetch_channels())
    invite = f"Invite it: {link_for(client)}"
    return findings or [
        Finding(part="Discord servers", status="warning", detail="The bot is in no server.", fix=invite)
    ]


def _channels(bot: discord.Member, channels: Sequence[discord.abc.GuildChannel]) -> list[Finding]:
    part = f"Discord server {bot.guild.name}"
    usable = [c for c in channels if isinstance(c, discord.TextChannel | discord.ForumChannel)]
    visible = [channel for channel in usable if channel.permissions_for(bot).view_channel]
    if not visible:
        fix = "Give the bot's role View Channel where it should work."
        return [Finding(part=part, status="failed", detail="The bot sees no channel.", fix=fix)]
    gaps = defaultdict(list)
    for channel in visible:
        granted = channel.permissions_for(bot)
        if names := [permissions.NAMES[name] for name in _needed(channel) if not getattr(granted, name)]:
            gaps[", ".join(names)].append(f"#{channel.name}")
    fix = "If it should work there, grant that to its role under Edit Channel > Permissions."
    return [
        Finding(part=part, status="warning", detail=f"The bot lacks {names} in {', '.join(where)}.", fix=fix)
        for names, where in gaps.items()
    ] or [
        Finding(
            part=part, status="ok", detail=f"Has its permissions in every channel it sees ({len(visible)})."
        )
    ]


def _needed(channel: discord.abc.GuildChannel) -> list[str]:
    if not isinstance(channel, discord.ForumChannel):
        return list(permissions.INVITED)
    needed = [name for name in permissions.INVITED if name != "create_public_threads"]
    return [*needed, "manage_threads"] if tags.solved_tag(channel.available_tags) else needed
