"""Replies that belong to no task, such as help, offers and refusals. Each is posted once."""

import asyncio
import hashlib
import itertools
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from agentcoder.agents.retrying import retried
from agentcoder.bot.core.card import Card
from agentcoder.bot.core.chat import Chat
from agentcoder.bot.core.errors import ChatError, StoreError, is_passing
from agentcoder.bot.core.incoming import Message
from agentcoder.bot.core.place import Place
from agentcoder.bot.core.text import clean
from agentcoder.bot.store.conversation import mark_sent, was_sent
from agentcoder.bot.store.database import Store

T = TypeVar("T")

_log = logging.getLogger(__name__)
_PATIENCE = 1.0  # seconds; a slower post goes on in the background, so that its event is still acknowledged
_TRIES = 6
_TITLE_LENGTH = 80


def digest(place: Place, *parts: str) -> str:
    """A short name for something in this channel, fit for a button."""
    whole = "\n".join((place.platform, place.workspace, place.channel, *parts))
    return hashlib.sha256(whole.encode()).hexdigest()[:20]


async def patiently(call: Callable[[bool], Awaitable[T]]) -> T:
    """Wait out a rate limit or a short outage. `call` is told whether it has been tried before."""
    earlier = itertools.count()
    return await retried(lambda: call(next(earlier) > 0), is_passing, first=0.5, tries=_TRIES)


async def post(chat: Chat, place: Place, card: Card, key: str) -> None:
    await patiently(lambda again: chat.post(place, card, key=key, again=again))


class Notes:
    def __init__(self, store: Store, chats: Mapping[str, Chat]) -> None:
        self._store = store
        self._chats = chats
        self._posting: dict[str, asyncio.Task[None]] = {}

    async def reply(self, message: Message, card: Card, *, once: str = "", title: str = "") -> None:
        """Post in the message's thread, once for each message and headline, or for each `once`."""
        key = digest(message.place, once or f"{message.post.id} {card.headline}")
        title = " ".join(title.split())[:_TITLE_LENGTH] or card.headline
        await self._begin(key, lambda: self._post_once(message, card, key, title))

    async def reply_unrecorded(self, message: Message, card: Card) -> None:
        """For when the store does not work. The thread itself then shows whether the card was posted."""
        key = digest(message.place, f"{message.post.id} {card.headline}")

        async def work() -> None:
            chat, place = await self._thread(message, card.headline)
            await patiently(lambda _: chat.post(place, card, key=key, again=True))

        await self._begin(key, work)

    async def is_new(self, message: Message) -> bool:
        """True only the first time that it is asked about a message with this text."""
        key = digest(message.place, message.post.id, clean(message.post.text))
        return await self._store.write(mark_sent, key)

    async def _begin(self, key: str, work: Callable[[], Awaitable[None]]) -> None:
        async def attempt() -> None:
            try:
                await work()
            except (ChatError, StoreError) as error:
                _log.warning("A reply could not be posted: %s", error)

        if key not in self._posting:
            posting = self._posting[key] = asyncio.create_task(attempt())
            posting.add_done_callback(lambda _: self._posting.pop(key))
            await asyncio.wait([posting], timeout=_PATIENCE)

    async def _post_once(self, message: Message, card: Card, key: str, title: str) -> None:
        if not await self._store.read(was_sent, key):
            await post(*await self._thread(message, title), card, key)
            await self._store.write(mark_sent, key)

    async def _thread(self, message: Message, title: str) -> tuple[Chat, Place]:
        chat = self._chats[message.place.platform]
        return chat, await patiently(lambda _: chat.open_thread(message.place, message.post.id, title))
