"""What the bot needs in a channel, under the names that Discord's settings show."""

from collections.abc import Iterable

import discord

NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "create_public_threads": "Create Public Threads",
    "attach_files": "Attach Files",
    "add_reactions": "Add Reactions",
    "read_message_history": "Read Message History",
    "manage_threads": "Manage Threads",
}
# Manage Threads also allows deleting them, so it is left for an admin to grant on one forum.
INVITED = tuple(name for name in NAMES if name != "manage_threads")
TO_OPEN_A_THREAD = (
    "view_channel",
    "create_public_threads",
    "send_messages_in_threads",
    "read_message_history",
)
LOCKED = "This thread is locked, so I cannot write in it. Ask a moderator to unlock it, or ask me elsewhere."
_HIDDEN = "___hidden___"  # the name that Discord gives for a channel that the bot cannot see


def lacking(channel: object, needed: Iterable[str]) -> list[str]:
    """Empty where nothing is known, as in a direct message: Discord then has the last word."""
    if isinstance(channel, discord.Thread) and channel.parent is None:
        return []
    if not isinstance(channel, discord.abc.GuildChannel | discord.Thread) or not channel.guild.default_role:
        return []
    granted = channel.permissions_for(channel.guild.me)
    return [NAMES[name] for name in needed if not getattr(granted, name)]


def to_write(channel: object) -> tuple[str, ...]:
    in_thread = isinstance(channel, discord.Thread | discord.ForumChannel)
    return ("view_channel", "send_messages_in_threads" if in_thread else "send_messages")


def explain(channel: object, names: list[str]) -> str:
    holder = channel.parent if isinstance(channel, discord.Thread) else channel
    where = "that channel" if str(holder) == _HIDDEN else f"#{holder}"
    return (
        f"I lack the permission{'s' * (len(names) > 1)} {', '.join(names)} in {where}. "
        "An admin can grant that under Edit Channel > Permissions."
    )


def may_post(channel: object, member: discord.Member) -> bool:
    """Private threads never count: a role's permissions do not say who is in one."""
    if isinstance(channel, discord.Thread):
        if channel.is_private() or channel.locked:
            return False
    elif not isinstance(channel, discord.TextChannel):
        return False
    granted = channel.permissions_for(member)
    return all(getattr(granted, name) for name in to_write(channel))


def why_mute(channel: object) -> str | None:
    """Why the bot cannot write here."""
    if isinstance(channel, discord.Thread) and channel.locked and lacking(channel, ["manage_threads"]):
        return LOCKED
    names = lacking(channel, to_write(channel))
    return explain(channel, names) if names else None


async def why_shut_out(client: discord.Client, channel: object) -> str | None:
    """Commands also come from private threads and servers that the bot is not in, which no role shows."""
    if not isinstance(channel, discord.abc.GuildChannel | discord.Thread) or client.get_channel(channel.id):
        return None
    try:
        await client.fetch_channel(channel.id)
    except discord.Forbidden:
        if channel.type is discord.ChannelType.private_thread:
            return "I am not in this private thread. Mention me here, which adds me, and ask again."
        return (
            "I cannot see this channel. An admin can invite me with the link from `agentcoder setup discord`."
        )
    return None
