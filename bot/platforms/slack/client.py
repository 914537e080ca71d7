"""What the bot does on Slack.

Slack has no way to refuse a repeated post. So each card's first block carries a tag, by which a
second try finds the card, and by which its files are found again.
"""

import asyncio
import hashlib
import time
from collections.abc import Iterable
from contextlib import aclosing

import aiohttp

from agentcoder.bot.core.card import Card, Tone
from agentcoder.bot.core.incoming import Listener, Post
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.delivery.archive import ARCHIVE, archived
from agentcoder.bot.delivery.fitting import fitted
from agentcoder.bot.platforms.slack import blocks, connection, files
from agentcoder.bot.platforms.slack.api import TIMEOUT, Refused, call, paged, web_client
from agentcoder.bot.platforms.slack.events import Events
from agentcoder.bot.platforms.slack.interactions import SlackInteractions
from agentcoder.bot.platforms.slack.responses import Responses
from agentcoder.bot.platforms.slack.text import Json
from agentcoder.bot.platforms.slack.workspace import Workspace

REPEAT_SECONDS = 3600  # how old an unanswered opening post may be and still be taken up
MAX_FILES = 10  # in one message

_NO_PICTURES = Card(headline="I cannot show what it drew, since this workspace does not let me upload files.")


class SlackChat:
    platform = "slack"
    edits_per_minute = 50

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._web = web_client(settings)
        self._workspace = Workspace(self._web)
        self.ready = asyncio.Event()

    async def run(self, listener: Listener) -> None:
        """Pass Slack's events to `listener`, until cancelled."""
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT)) as self._web.session:
            await connection.at_start(self._workspace.sign_in)
            async with aclosing(Responses(self._web, self._workspace, self)) as responses:
                app = connection.bolt_app(
                    self._settings,
                    self._workspace,
                    Events(self._workspace, listener),
                    SlackInteractions(self._web, self._workspace, listener, responses),
                )
                await connection.listen(self._settings, app, self.ready)

    async def open_thread(self, place: Place, message_id: str | None, title: str, key: str = "") -> Place:
        if place.thread:
            return place
        if message_id is None:
            key += title
            message_id = await self._unanswered(place, key) or await self.post(
                place, Card(headline=title), key=key
            )
        return place.model_copy(update={"thread": message_id})

    async def post(self, place: Place, card: Card, *, key: str, again: bool = False) -> str:
        earlier = await self._messages(place) if again else []
        posted = {_tag(message): message for message in earlier if self._is_ours(message)}
        card = _fitted(card)
        uploads = _uploads(card)
        tag = f"{_digest([key])}:{_digest(uploads)}"

        found = posted.get(tag)
        ts: str = found["ts"] if found else await self._send(place, card, tag)
        shared = bool(found and self._files_of(found, earlier)) or (
            bool(uploads) and await files.share(self._web, place, uploads)
        )
        left = {
            name: text for name, text in card.files.items() if not (shared and (text or ARCHIVE in uploads))
        }
        parts = [part for file in left.items() for part in files.inline(*file)]
        for n, part in enumerate([*parts, _NO_PICTURES] if card.pictures and not shared else parts):
            if f"{ts}/{n}" not in posted:
                await self._send(place, part, f"{ts}/{n}")
        return ts

    async def edit(self, place: Place, message_id: str, card: Card) -> None:
        card = _fitted(card)
        content = blocks.message(card, await self._workspace.names(card))
        if uploads := _uploads(card):
            content["blocks"][0]["block_id"] = ":" + _digest(uploads)
        await call(self._web.chat_update(channel=place.channel, ts=message_id, **content))

    async def delete(self, place: Place, message_id: str) -> None:
        messages = [message for message in await self._messages(place, message_id) if self._is_ours(message)]
        doomed = [message["ts"] for message in messages if _tag(message).startswith(f"{message_id}/")]
        card = next((message for message in messages if message["ts"] == message_id), None)
        if card and (shared := self._files_of(card, messages)):
            for file in shared["files"]:
                await call(self._web.files_delete(file=file["id"]), "file_not_found", "file_deleted")
            doomed.append(shared["ts"])
        for ts in (*doomed, message_id):  # the card goes last, so that a second try finds the rest
            await call(self._web.chat_delete(channel=place.channel, ts=ts), "message_not_found")

    async def react(self, place: Place, message_id: str, tone: Tone) -> None:
        await self._workspace.sign_in()
        channel = place.channel
        reply = await call(self._web.reactions_get(channel=channel, timestamp=message_id, full=True))
        reactions = reply["message"].get("reactions", ())
        ours = {reaction["name"] for reaction in reactions if self._workspace.bot in reaction["users"]}
        if (name := blocks.EMOJI[tone]) not in ours:
            await call(
                self._web.reactions_add(channel=channel, timestamp=message_id, name=name), "already_reacted"
            )
        for old in ours - {name}:
            await call(
                self._web.reactions_remove(channel=channel, timestamp=message_id, name=old), "no_reaction"
            )

    async def mark_solved(self, place: Place) -> None:
        """Slack's threads have no tags."""

    async def history(self, place: Place, limit: int) -> list[Post]:
        messages = await self._messages(place) if place.thread else []
        messages = [message for message in messages if message.get("subtype") != "tombstone"]
        if len(messages) > limit:
            messages = [messages[0], *messages[len(messages) - limit + 1 :]][:limit]
        return list(await asyncio.gather(*map(self._workspace.post, messages)))

    async def reach(
        self, origin: Place, person: Person, *, channel: str = "", user: str = ""
    ) -> Place | None:
        await self._workspace.sign_in()
        if origin.workspace != self._workspace.id or person.outsider:
            return None
        try:
            if channel and await self._workspace.may_post(person, channel):
                return await self._workspace.place(channel, {})
            if not channel and user and not (await self._workspace.person(user)).outsider:
                return await self._workspace.direct(user)
        except Refused:
            pass
        return None

    async def _send(self, place: Place, card: Card, tag: str) -> str:
        content = blocks.message(card, await self._workspace.names(card))
        content["blocks"][0]["block_id"] = tag
        reply = await call(
            self._web.chat_postMessage(
                channel=place.channel,
                thread_ts=place.thread,
                mrkdwn=False,
                unfurl_links=False,
                unfurl_media=False,
                **content,
            )
        )
        return str(reply["ts"])

    async def _messages(self, place: Place, since: str | None = None) -> list[Json]:
        """A thread, or the channel's latest messages, oldest first. Empty where Slack refuses."""
        await self._workspace.sign_in()
        try:
            if place.thread:
                pages = paged(
                    self._web.conversations_replies, "messages", channel=place.channel, ts=place.thread
                )
                messages = [message async for message in pages]
            else:
                latest = self._web.conversations_history(
                    channel=place.channel, oldest=since, inclusive=True, limit=200
                )
                messages = (await call(latest))["messages"]
        except Refused:
            return []
        return sorted({message["ts"]: message for message in messages}.values(), key=lambda m: m["ts"])

    async def _unanswered(self, place: Place, key: str) -> str | None:
        for message in await self._messages(place, f"{time.time() - REPEAT_SECONDS:.6f}"):
            opened = self._is_ours(message) and _tag(message).startswith(_digest([key]))
            if opened and not message.get("reply_count"):
                return str(message["ts"])
        return None

    def _files_of(self, card: Json, messages: list[Json]) -> Json | None:
        """Sharing gives no message id, so look for our next message with files of the same names."""
        for message in messages:
            if message["ts"] > card["ts"] and message.get("files") and self._is_ours(message):
                titles = (file.get("title", "") for file in message["files"])
                if _tag(card).endswith(":" + _digest(titles)):
                    return message
        return None

    def _is_ours(self, message: Json) -> bool:
        return bool(message.get("user") == self._workspace.bot)


def _fitted(card: Card) -> Card:
    return fitted(card, lambda shorter: blocks.fits(shorter, blocks.MESSAGE))


def _uploads(card: Card) -> dict[str, bytes]:
    """Slack shows a picture that is uploaded into a thread."""
    pictures, packed = {picture.name: picture.data for picture in card.pictures}, files.pack(card.files)
    apart = len(pictures) + len(packed) <= MAX_FILES and not pictures.keys() & packed.keys()
    return pictures | (packed if apart else archived(card.files))


def _tag(message: Json) -> str:
    return str((message.get("blocks") or [{}])[0].get("block_id", ""))


def _digest(words: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(sorted(words)).encode(errors="replace")).hexdigest()[:20]
