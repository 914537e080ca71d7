"""New, edited and deleted messages reach the listener, in the order in which they happened."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

import discord

from agentcoder.agents.retrying import retried
from agentcoder.bot.core.incoming import Listener, Message
from agentcoder.bot.core.turns import Turns
from agentcoder.bot.platforms.discord import permissions, reading
from agentcoder.bot.platforms.discord.markup import escape

log = logging.getLogger(__name__)

TRIES = 5  # Discord sends an event once, so a short outage of the store is waited out here
FIRST_PAUSE = 1.0
MISSED = timedelta(minutes=15)
NOT_TAKEN = "Something went wrong on my side, and I did not take that request. Please send it again."
WITHHELD = (
    "Discord hid that message from me. Mention me (the app, not the role), or ask an admin to switch on my "
    "Message Content Intent."
)


class DiscordMessages:
    def __init__(self, client: discord.Client, listener: Listener, visitors: reading.Visitors) -> None:
        assert client.user is not None
        self._client = client
        self._bot_id = client.user.id
        self._listener = listener
        self._visitors = visitors
        self._turns = Turns()

    def listen(self) -> None:
        for handler in (
            self.on_message,
            self.on_raw_message_edit,
            self.on_raw_message_delete,
            self.on_raw_bulk_message_delete,
            self.on_raw_thread_delete,
            self.on_guild_available,
        ):
            self._client.event(handler)

    async def on_message(self, message: discord.Message) -> None:
        await self._pass_on(message, self._listener.on_message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        # A link preview, a pin or a new thread is an update too, but leaves the time of the last edit.
        edited = event.message.edited_at
        if edited is not None and discord.utils.utcnow() - edited < timedelta(minutes=1):
            await self._pass_on(event.message, self._listener.on_edit)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.guild_id, event.channel_id, event.message_id)

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in sorted(event.message_ids):
            await self._deleted(event.guild_id, event.channel_id, message_id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        """The thread's id is that of the request it was started from, or of a forum post's first message."""
        if parent := self._client.get_channel(event.parent_id):
            assert isinstance(parent, discord.abc.GuildChannel)
            place = reading.place_of(parent)
            if isinstance(parent, discord.ForumChannel):
                place = place.model_copy(update={"thread": str(event.thread_id)})
            await self._listener.on_delete(place, str(event.thread_id))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """Discord replays nothing to a new session, so look for what was asked during a restart."""
        since = discord.utils.time_snowflake(discord.utils.utcnow() - MISSED)
        channels: list[discord.TextChannel | discord.Thread] = [*guild.text_channels, *guild.threads]
        for channel, last in [(channel, channel.last_message_id or 0) for channel in channels]:
            if last < since or permissions.lacking(channel, ["read_message_history"]):
                continue
            if not self._listener.follows(reading.place_of(channel)):
                continue
            missed = []
            with suppress(discord.HTTPException):
                async for message in channel.history(limit=50, before=discord.Object(last + 1)):
                    handled = self._was_handled(message)
                    # A thread's messages are taken in order. In a channel, a later one can be done first.
                    if message.id < since or (handled and isinstance(channel, discord.Thread)):
                        break
                    if not handled:
                        missed.append(message)
            for message in reversed(missed):
                await self.on_message(message)

    def _was_handled(self, message: discord.Message) -> bool:
        own_thread = message.thread is not None and message.thread.owner_id == self._bot_id
        return message.author.id == self._bot_id or own_thread or any(r.me for r in message.reactions)

    def _turn(self, channel_id: int, message_id: int) -> asyncio.Lock:
        """One lock for each conversation. A thread has the id of the message that it starts from."""
        in_channel = isinstance(self._client.get_channel(channel_id), discord.abc.GuildChannel)
        return self._turns.of(message_id if in_channel else channel_id)

    async def _pass_on(self, message: discord.Message, tell: Callable[[Message], Awaitable[None]]) -> None:
        if message.author.bot or message.type not in reading.SPOKEN:
            return
        addressed = reading.addresses(message, self._bot_id)

        async def take() -> None:
            if incoming := await self._read(message, addressed):
                await tell(incoming)

        try:
            async with self._turn(message.channel.id, message.id):
                await retried(take, lambda _: True, first=FIRST_PAUSE, tries=TRIES)
        except Exception:
            log.exception("Could not take Discord message %s", message.id)
            if addressed:
                await _say(message.channel, NOT_TAKEN)

    async def _read(self, message: discord.Message, addressed: bool) -> Message | None:
        if not addressed and reading.is_empty(message):
            return None
        quoted = reading.replied_to(message)
        if message.guild is None:
            place, author = await self._visitors.identify(message.channel.id, message.author)
            opens_topic = quoted is None
        else:
            channel = message.channel = await self._channel(message.guild, message.channel.id)  # type: ignore[assignment]
            place = reading.place_of(channel)
            opens_topic = channel.id == message.id if place.thread else quoted is None
            if not addressed and not await self._listener.wants(place, opens_topic=opens_topic):
                return None
            if self._listener.follows(place) and not await self._can_answer(message, addressed):
                return None
            member = message.author
            if not isinstance(member, discord.Member):  # history comes without members
                member = await message.guild.fetch_member(member.id)
            author = reading.person_of(member, channel.permissions_for(member))
        return Message(
            place=place,
            author=author,
            post=await reading.post_of(message, self._bot_id),
            addressed=addressed,
            replied_to=await reading.post_of(quoted, self._bot_id) if quoted else None,
            opens_topic=opens_topic,
        )

    async def _can_answer(self, message: discord.Message, addressed: bool) -> bool:
        if reason := permissions.why_mute(message.channel):
            log.warning("Cannot answer Discord message %s: %s", message.id, reason)
            if addressed:
                await _say(message.author, reason)
            return False
        if reading.is_empty(message) and not self._client.intents.message_content:
            await _say(message.channel, WITHHELD)
            return False
        return True

    async def _channel(self, guild: discord.Guild, channel_id: int) -> reading.Channel:
        """Archived threads are not in the cache."""
        return guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)

    async def _deleted(self, guild_id: int | None, channel_id: int, message_id: int) -> None:
        async with self._turn(channel_id, message_id):
            if guild := self._client.get_guild(guild_id or 0):
                places = [reading.place_of(await self._channel(guild, channel_id))]
            else:
                places = list(self._visitors.places(channel_id))
            for place in places:
                await self._listener.on_delete(place, str(message_id))


async def _say(where: discord.abc.Messageable, sentence: str) -> None:
    with suppress(discord.HTTPException):  # the log has it, and there is nowhere else to say it
        await where.send(escape(sentence))
