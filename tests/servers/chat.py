"""What the local Slack and Discord servers have in common, so that a scenario is written once.

A test acts as the people in one workspace, and sees what they would see.
"""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

PATIENCE = 120  # seconds; generous, since only a failing test waits it out


@dataclass(frozen=True)
class Seen:
    """A message as it stands at one moment."""

    id: str
    channel: str
    thread: str | None = None
    text: str = ""  # all that a reader sees, code included, with the platform's escapes undone
    code: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()  # labels
    files: dict[str, bytes] = field(default_factory=dict)
    reactions: tuple[str, ...] = ()  # the bot's, as characters
    earlier: tuple[str, ...] = ()  # its text before each edit


@dataclass(frozen=True)
class SeenForm:
    id: str
    user: str
    title: str
    fields: dict[str, str]  # name -> initial value


class ChatServer(ABC):
    """An async context manager.

    People are "ada", "bob", "mod" (a moderator) and "guest" (from outside the workspace).
    Channels are "general", "help" and "secret" (private). `id_of` gives the platform's id for a name.
    """

    platform: str
    workspace: str

    def __init__(self):
        self.notified = []  # everybody whom a post or an edit of the bot would have pinged
        self.refused = []  # each call that broke one of the platform's limits, rates aside
        self._change = asyncio.Event()

    @property
    @abstractmethod
    def env(self) -> dict[str, str]:
        """The settings that point the bot at this server."""

    @abstractmethod
    def id_of(self, name) -> str: ...

    @abstractmethod
    async def connected(self):
        """Wait until the bot can receive events."""

    @abstractmethod
    async def say(
        self, text, *, user="ada", channel="general", under=None, mention=False, files=None
    ) -> Seen:
        """Type a message: in `channel` ("dm" for the bot's direct messages), or in the thread of `under`."""

    @abstractmethod
    async def edit(self, message, text):
        """Change a message as its author. A mention of the bot stays."""

    @abstractmethod
    async def delete(self, message): ...

    @abstractmethod
    async def command(self, text, *, user="ada", channel="general") -> Seen | SeenForm | None:
        """Type `/agentcoder text`. Gives what only this user sees in return, as do the next three."""

    @abstractmethod
    async def act_on(self, message, action, *, user="ada") -> Seen | SeenForm | None:
        """Choose an action, such as "Write tests", from a message's menu."""

    @abstractmethod
    async def click(self, message, label, *, user="ada") -> Seen | SeenForm | None: ...

    @abstractmethod
    async def submit(self, form, **values) -> Seen | SeenForm | None:
        """Fill in a form. A picker takes an id."""

    @abstractmethod
    def posts(self, under=None) -> list[Seen]:
        """The bot's messages, oldest first: all of them, or those in the thread that `under` starts or is in.

        Files count as part of the card that they follow. Responses that one user sees are left out.
        """

    @abstractmethod
    def current(self, message) -> Seen | None:
        """Anybody's message as it stands now, or None once it is deleted."""

    @abstractmethod
    def enforce_rates(self, speed=1):
        """Answer 429 beyond the documented rates, on a clock that runs `speed` times as fast."""

    @abstractmethod
    def fail(self, status, times=1):
        """Answer the bot's next posts or edits with 429 or 500."""

    @abstractmethod
    async def drop_sockets(self): ...

    async def mention(self, text, **options) -> Seen:
        return await self.say(text, mention=True, **options)

    async def reply(self, message, text, **options) -> Seen:
        return await self.say(text, under=message, **options)

    async def card(self, text="", *, under=None, after=None, button=None, files=False) -> Seen:
        """Wait for a message of the bot that holds `text`, and is newer than the message `after`."""

        def find():
            for post in self.posts(under):
                if (
                    text in post.text
                    and (after is None or _order(post) > _order(after))
                    and (button is None or button in post.buttons)
                    and (post.files or not files)
                ):
                    return post
            return None

        return await self.until(find, f"a card with {text!r}")

    async def until(self, condition, what="the condition"):
        """Wait until `condition()` gives something true, and give that."""
        try:
            async with asyncio.timeout(PATIENCE):
                while not (value := condition()):
                    await self._change.wait()
        except TimeoutError:
            seen = "\n---\n".join(post.text for post in self.posts()[-10:])
            raise AssertionError(f"Gave up on {what}. Refused: {self.refused}. Posted:\n{seen}") from None
        return value

    def changed(self):
        """A server calls this after each change, to wake those who wait."""
        self._change.set()
        self._change = asyncio.Event()


def _order(message):
    return int(message.id.replace(".", ""))
