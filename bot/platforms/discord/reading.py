"""Discord's messages, channels and members, as the conversation's Posts, Places and Persons."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress

import aiohttp
import discord

from agentcoder.bot.core.incoming import Post, Upload, UploadProblem, upload_limit
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.platforms.discord.markup import as_typed
from agentcoder.bot.platforms.discord.refusals import UNREACHABLE

PLATFORM = "discord"
SPOKEN = (discord.MessageType.default, discord.MessageType.reply)  # the rest are notices, such as of a pin
DOWNLOAD_SECONDS = 10
MEMBERSHIP_SECONDS = 60

Channel = discord.abc.GuildChannel | discord.Thread
User = discord.User | discord.Member
Part = discord.Message | discord.MessageSnapshot
File = discord.Attachment | discord.FileComponent


def place_of(channel: Channel) -> Place:
    holder = channel.parent if isinstance(channel, discord.Thread) else channel
    everyone = channel.guild.default_role
    public = holder is not None and everyone is not None and holder.permissions_for(everyone).view_channel
    private = not public or channel.type is discord.ChannelType.private_thread
    return Place(
        platform=PLATFORM,
        workspace=str(channel.guild.id),
        channel=str(channel.parent_id if isinstance(channel, discord.Thread) else channel.id),
        thread=str(channel.id) if isinstance(channel, discord.Thread) else None,
        visibility=Visibility.PRIVATE if private else Visibility.PUBLIC,
    )


def direct_place(workspace: str, channel_id: int) -> Place:
    return Place(
        platform=PLATFORM, workspace=workspace, channel=str(channel_id), visibility=Visibility.DIRECT
    )


def person_of(user: User, rights: discord.Permissions | None = None) -> Person:
    return Person(
        id=str(user.id),
        name=user.display_name,
        roles=frozenset(str(role.id) for role in getattr(user, "roles", ())),
        moderator=rights is not None and (rights.manage_messages or rights.manage_guild),
    )


class Visitors:
    """A direct message belongs to the oldest served server that its author is in."""

    def __init__(self, client: discord.Client, follows: Callable[[Place], bool]) -> None:
        self._client = client
        self._follows = follows
        self._recent: dict[int, tuple[float, Place, Person]] = {}

    async def identify(self, channel_id: int, user: User) -> tuple[Place, Person]:
        now = time.monotonic()
        self._recent = {key: seen for key, seen in self._recent.items() if now - seen[0] < MEMBERSHIP_SECONDS}
        if channel_id not in self._recent:
            self._recent[channel_id] = (now, *await self._search(channel_id, user))
        return self._recent[channel_id][1:]

    def places(self, channel_id: int) -> Iterator[Place]:
        """Each place that this channel can be, for an event that names no author."""
        places = (direct_place(str(guild.id), channel_id) for guild in self._client.guilds)
        return filter(self._follows, places)

    async def _search(self, channel_id: int, user: User) -> tuple[Place, Person]:
        for guild in sorted(self._client.guilds, key=lambda guild: guild.id):
            place = direct_place(str(guild.id), channel_id)
            if self._follows(place):
                with suppress(discord.NotFound):
                    return place, person_of(await guild.fetch_member(user.id))
        return direct_place("", channel_id), Person(id=str(user.id), name=user.display_name, outsider=True)


def addresses(message: discord.Message, bot_id: int) -> bool:
    if message.guild is None or any(user.id == bot_id for user in message.mentions):
        return True
    role = message.guild.self_role  # the mention picker offers it beside the bot, under the same name
    if role is not None and (role in message.role_mentions or role.id in message.raw_role_mentions):
        return True
    quoted = replied_to(message)
    return quoted is not None and quoted.author.id == bot_id


def replied_to(message: discord.Message) -> discord.Message | None:
    quoted = message.reference.resolved if message.reference else None
    return quoted if isinstance(quoted, discord.Message) else None


def is_empty(message: discord.Message) -> bool:
    """True of a sticker, and of whatever Discord withholds from a bot without the message-content intent."""
    return not any(part.content or part.attachments or part.embeds for part in _parts(message))


async def post_of(message: discord.Message, bot_id: int) -> Post:
    parts = _parts(message)
    texts = [text for part in parts for text in _texts(part)]
    if isinstance(message.channel, discord.Thread) and message.channel.id == message.id:
        texts.insert(0, message.channel.name)  # a forum post's title is often the request itself
    names = _names(message, bot_id)
    return Post(
        id=str(message.id),
        author_id=str(message.author.id),
        text="\n\n".join(filter(None, (as_typed(text, names) for text in texts))),
        uploads=tuple(await asyncio.gather(*(download(file) for part in parts for file in _files(part)))),
        from_bot=message.author.bot,
    )


async def download(file: File) -> Upload:
    if isinstance(file, discord.FileComponent):
        return await _fetch(file.name or "the file", "", file.size or 0, lambda: _get(file.media.url))
    is_media = bool(file.width or file.duration)  # a picture, a video or a voice message
    return await _fetch(file.filename, file.content_type or "", file.size, file.read, is_media=is_media)


async def _fetch(
    name: str, kind: str, size: int, read: Callable[[], Awaitable[bytes]], *, is_media: bool = False
) -> Upload:
    limit, too_large = upload_limit(name, kind)
    if is_media and too_large is not UploadProblem.IMAGE_TOO_LARGE:
        return Upload(name=name, problem=UploadProblem.BINARY)
    if size > limit:
        return Upload(name=name, problem=too_large)
    try:
        async with asyncio.timeout(DOWNLOAD_SECONDS):
            return Upload(name=name, data=await read())
    except (discord.HTTPException, *UNREACHABLE):
        return Upload(name=name, problem=UploadProblem.UNREACHABLE)


async def _get(url: str) -> bytes:
    """discord.py gives the files of components no connection to read themselves with."""
    async with aiohttp.request("GET", url, raise_for_status=True) as response:
        return await response.read()


def _parts(message: discord.Message) -> list[Part]:
    """What was forwarded counts as typed."""
    return [message, *message.message_snapshots]


def _names(message: discord.Message, bot_id: int) -> dict[str, str]:
    names = {f"@{user.id}": f"@{user.name}" for user in message.mentions} | {f"@{bot_id}": ""}
    if message.guild is not None:
        names |= {f"#{channel.id}": f"#{channel.name}" for channel in message.channel_mentions}
        own = message.guild.self_role
        names |= {f"@&{role.id}": "" if role == own else f"@{role.name}" for role in message.guild.roles}
    return names


def _texts(part: Part) -> list[str]:
    shown = (c.content for c in _walk(part.components) if isinstance(c, discord.TextDisplay))
    # The other embeds are previews of the message's links.
    alerts = (e for e in part.embeds if e.type == "rich" and not (e.url and e.url in part.content))
    return [part.content, *shown, *map(_alert, alerts)]


def _alert(embed: discord.Embed) -> str:
    fields = (f"{field.name}: {field.value}" for field in embed.fields)
    return "\n".join(
        filter(None, (embed.author.name, embed.title, embed.description, *fields, embed.footer.text))
    )


def _files(part: Part) -> list[File]:
    """A file that a component shows is left out of the attachments. Only Discord's own copies are read."""
    shown = (c for c in _walk(part.components) if isinstance(c, discord.FileComponent))
    return [*part.attachments, *(file for file in shown if file.media.attachment_id)]


def _walk(components: Iterable[object]) -> Iterator[object]:
    for component in components:
        yield component
        yield from _walk(getattr(component, "children", ()))
