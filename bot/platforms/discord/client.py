"""The Chat for Discord, and its connection."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import discord

from agentcoder.agents.retrying import retried
from agentcoder.bot.core.card import Card, Tone
from agentcoder.bot.core.errors import ChatError, UsageError
from agentcoder.bot.core.incoming import Listener, Post
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.platforms.discord import cards, permissions, reading, tags
from agentcoder.bot.platforms.discord.commands import command_tree
from agentcoder.bot.platforms.discord.interactions import DiscordInteractions
from agentcoder.bot.platforms.discord.markup import escape, one_line
from agentcoder.bot.platforms.discord.messages import DiscordMessages
from agentcoder.bot.platforms.discord.refusals import THREAD_ARCHIVED, THREAD_EXISTS, explained
from agentcoder.bot.platforms.discord.session import logged_in, may_read_messages

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 120  # Discord resets the token of a bot that logs in 1,000 times a day
LOGIN_WAIT_SECONDS = 10


class DiscordChat:
    platform = reading.PLATFORM
    edits_per_minute = 600  # a fifth of what Discord allows a bot for all its requests

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: discord.Client
        self.ready = asyncio.Event()

    async def run(self, listener: Listener) -> None:
        """Serve until cancelled. Only a refused token ends it."""

        async def stay_connected() -> None:
            started = time.monotonic()
            try:
                await self._serve(listener)
            except UsageError:
                raise
            except Exception as error:  # discord.py reconnects only once it has been connected
                log.warning("No connection to Discord, trying again: %s", error)
            if time.monotonic() - started < LONGEST_PAUSE_SECONDS:
                raise ConnectionError

        while True:  # after a connection that lasted, the pauses start small again
            await retried(
                stay_connected,
                lambda error: isinstance(error, ConnectionError),
                first=1,
                longest=LONGEST_PAUSE_SECONDS,
            )

    async def _serve(self, listener: Listener) -> None:
        async with logged_in(self._settings) as probe:
            message_content = may_read_messages(probe)
        if not message_content:
            log.warning(
                "Discord's Message Content Intent is off: only mentions, DMs and commands reach the bot."
            )
        async with logged_in(self._settings, message_content=message_content) as client:
            visitors = reading.Visitors(client, listener.follows)
            interactions = DiscordInteractions(client, listener, visitors)
            DiscordMessages(client, listener, visitors).listen()
            client.event(interactions.on_interaction)
            self._follow_connection(client)
            try:
                await command_tree(client, interactions).sync()
            except (discord.HTTPException, discord.RateLimited) as error:
                log.warning("Discord did not take the commands, so it keeps the earlier ones: %s", error)
            try:
                await client.connect()
            finally:
                self.ready.clear()

    def _follow_connection(self, client: discord.Client) -> None:
        @client.event
        async def on_ready() -> None:
            self._client = client
            self.ready.set()

        @client.event
        async def on_resumed() -> None:
            await on_ready()

        @client.event
        async def on_disconnect() -> None:
            self.ready.clear()

    async def open_thread(self, place: Place, message_id: str | None, title: str, key: str = "") -> Place:
        target, channel = await self._find(place)
        lacking = permissions.lacking(channel, permissions.TO_OPEN_A_THREAD)
        with explained(channel, (*permissions.to_write(channel), *permissions.TO_OPEN_A_THREAD)):
            if message_id is None:
                text, nonce = escape(one_line(title, 500)), _digest(place, key + title)
                message_id = str((await target.send(text, nonce=nonce, suppress_embeds=True)).id)
            if not isinstance(channel, discord.TextChannel):
                return place
            if lacking:
                sentence = f"I answer here, not in a thread. {permissions.explain(channel, lacking)}"
                await target.send(escape(sentence), nonce=_digest(place, f"no thread for {message_id}"))
                return place
            try:
                await channel.get_partial_message(int(message_id)).create_thread(name=one_line(title, 100))
            except discord.HTTPException as error:
                if error.code != THREAD_EXISTS:
                    raise
        return place.model_copy(update={"thread": message_id})

    async def post(self, place: Place, card: Card, *, key: str, again: bool = False) -> str:
        target, channel = await self._find(place)
        nonce = _digest(place, key)
        tag = int(nonce[:7], 16) + 1000  # above the ids that Discord hands out, within 31 bits
        with explained(channel, permissions.to_write(channel)):
            if again:  # Discord remembers a nonce for a few minutes only
                with suppress(discord.Forbidden):
                    async for message in target.history(limit=100):
                        tagged = any(getattr(frame, "id", None) == tag for frame in message.components)
                        if tagged and message.author.id == self._bot_id:
                            return str(message.id)
            view, files = cards.render(
                card, tag=tag, attach=not permissions.lacking(channel, ["attach_files"])
            )
            return str((await target.send(view=view, files=files, nonce=nonce)).id)

    async def edit(self, place: Place, message_id: str, card: Card) -> None:
        target, channel = await self._find(place)

        async def change() -> None:
            view, files = cards.render(card, attach=not permissions.lacking(channel, ["attach_files"]))
            # Each edit is searched for mentions afresh.
            await target.get_partial_message(int(message_id)).edit(
                view=view, attachments=files, allowed_mentions=discord.AllowedMentions.none()
            )

        with explained(channel, permissions.to_write(channel)):
            await self._reopening(target.id, change)

    async def delete(self, place: Place, message_id: str) -> None:
        target, channel = await self._find(place)
        with explained(channel, ["view_channel"]), suppress(discord.NotFound):
            await self._reopening(target.id, target.get_partial_message(int(message_id)).delete)

    async def react(self, place: Place, message_id: str, tone: Tone) -> None:
        target, channel = await self._find(place)
        message = target.get_partial_message(int(message_id))

        async def replace() -> None:
            await message.add_reaction(cards.MARKS[tone])
            for reaction in (await message.fetch()).reactions:
                if reaction.me and reaction.emoji != cards.MARKS[tone]:
                    await message.remove_reaction(reaction.emoji, discord.Object(self._bot_id))

        with explained(channel, ["add_reactions", "read_message_history"]), suppress(discord.NotFound):
            await self._reopening(target.id, replace)

    async def mark_solved(self, place: Place) -> None:
        _, post = await self._find(place)
        if isinstance(post, discord.Thread) and (applied := tags.once_solved(post)):
            with explained(post, ["manage_threads"]):
                await post.edit(archived=False, applied_tags=applied)

    async def history(self, place: Place, limit: int) -> list[Post]:
        if place.thread is None:
            return []
        try:
            _, thread = await self._find(place)
            assert isinstance(thread, discord.Thread)
            with explained():
                found = [message async for message in thread.history(limit=limit + 1)]
                # A thread's first message stands in its channel, but a forum post's stands in the post.
                home = thread.parent if isinstance(thread.parent, discord.TextChannel) else thread
                with suppress(discord.NotFound):
                    found.insert(0, await home.fetch_message(thread.id))
        except ChatError as error:
            log.warning("Cannot read Discord thread %s: %s", place.thread, error)
            return []
        spoken = {message.id: message for message in found if message.type in reading.SPOKEN}
        chosen = sorted(list(spoken.values())[:limit], key=lambda message: message.id)
        posts = await asyncio.gather(*(reading.post_of(message, self._bot_id) for message in chosen))
        return [post for post in posts if post.text or post.uploads]

    async def reach(
        self, origin: Place, person: Person, *, channel: str = "", user: str = ""
    ) -> Place | None:
        await self._wait_until_ready()
        guild = discord.utils.find(lambda guild: str(guild.id) == origin.workspace, self._client.guilds)
        if guild is None or not (channel or user).isdecimal():
            return None
        with explained(), suppress(discord.NotFound):
            member = await guild.fetch_member(int(person.id))
            if not channel:
                other = await guild.fetch_member(int(user))
                if other.bot or member.is_timed_out():
                    return None
                return reading.direct_place(origin.workspace, (await other.create_dm()).id)
            found = guild.get_channel_or_thread(int(channel))
            if found is not None and permissions.may_post(found, member):
                return reading.place_of(found)
        return None

    @property
    def _bot_id(self) -> int:
        assert self._client.user is not None
        return self._client.user.id

    async def _wait_until_ready(self) -> None:
        try:
            async with asyncio.timeout(LOGIN_WAIT_SECONDS):
                await self.ready.wait()
        except TimeoutError:
            raise ChatError("The bot is not connected to Discord.", retry_after=1) from None

    async def _find(self, place: Place) -> tuple[discord.PartialMessageable, object]:
        """Where to write, and what is known of that channel's kind and permissions."""
        await self._wait_until_ready()
        channel_id = int(place.thread or place.channel)
        if place.visibility is Visibility.DIRECT:
            return self._client.get_partial_messageable(channel_id), None
        with explained(self._client.get_channel(int(place.channel)), ["view_channel"]):
            channel = self._client.get_channel(channel_id) or await self._client.fetch_channel(channel_id)
        return self._client.get_partial_messageable(channel_id, guild_id=int(place.workspace)), channel

    async def _reopening(self, thread_id: int, change: Callable[[], Awaitable[None]]) -> None:
        """A post reopens an archived thread, but an edit, a reaction or a deletion does not."""
        try:
            await change()
        except discord.HTTPException as error:
            if error.code != THREAD_ARCHIVED:
                raise
            thread = await self._client.fetch_channel(thread_id)
            if not isinstance(thread, discord.Thread) or thread.locked:
                raise
            await thread.edit(archived=False)
            await change()


def _digest(place: Place, key: str) -> str:
    """As long as a nonce may be."""
    return hashlib.sha256(f"{place.thread or place.channel}:{key}".encode()).hexdigest()[:25]
