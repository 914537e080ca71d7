"""What the bot can do on a platform."""

import asyncio
from typing import Protocol

from agentcoder.bot.core.card import Card, Tone
from agentcoder.bot.core.incoming import Listener, Post
from agentcoder.bot.core.place import Person, Place


class Chat(Protocol):
    platform: str
    edits_per_minute: int  # for a whole workspace

    async def open_thread(self, place: Place, message_id: str | None, title: str, key: str = "") -> Place:
        """Where the replies to a message go. Safe to repeat.

        A command has no message, so the adapter posts `title` and starts the thread from that.
        `key` tells a repeat from another command with the same title.
        """

    async def post(self, place: Place, card: Card, *, key: str, again: bool = False) -> str:
        """Post the card and its files, and give the message's id.

        `again` means that an earlier try with this key may have got through: find it, and post no copy.
        """

    async def edit(self, place: Place, message_id: str, card: Card) -> None: ...

    async def delete(self, place: Place, message_id: str) -> None:
        """Delete one of the bot's messages, with its files."""

    async def react(self, place: Place, message_id: str, tone: Tone) -> None:
        """Replace the bot's status reaction. `place` is where the message itself stands."""

    async def mark_solved(self, place: Place) -> None: ...

    async def history(self, place: Place, limit: int) -> list[Post]:
        """A thread's first and latest messages, oldest first. Empty where the platform refuses."""

    async def reach(
        self, origin: Place, person: Person, *, channel: str = "", user: str = ""
    ) -> Place | None:
        """A channel or a person's direct messages in this workspace, if `person` may post there."""


class Connection(Chat, Protocol):
    """A `Chat` that also hears people."""

    ready: asyncio.Event  # set while events can arrive

    async def run(self, listener: Listener) -> None:
        """Pass on what happens, until cancelled."""
