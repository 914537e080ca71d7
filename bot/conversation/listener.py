"""The conversation that Slack, Discord and the terminal share."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager

from agentcoder.bot.conversation import cards, gathering, snippets
from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.conversation.clicks import Clicks
from agentcoder.bot.conversation.commands import Commands
from agentcoder.bot.conversation.desk import Desk
from agentcoder.bot.conversation.messages import Messages
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.core.card import Card
from agentcoder.bot.core.channels import Pickup
from agentcoder.bot.core.chat import Chat
from agentcoder.bot.core.errors import ChatError, StoreError
from agentcoder.bot.core.incoming import Click, Command, Message, Response
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.core.text import clean
from agentcoder.bot.core.turns import Turns
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.library.patron import LibraryError
from agentcoder.bot.store import threads
from agentcoder.bot.store.conversation import channel_at
from agentcoder.bot.store.database import Store

_log = logging.getLogger(__name__)


class Reception:
    """A `Listener`. `chats` are by platform.

    Where a message cannot be stored, its `StoreError` gets through, so that the event is not acknowledged.
    """

    def __init__(
        self, store: Store, jobs: Jobs, chats: Mapping[str, Chat], policy: Policy | None = None
    ) -> None:
        self._store = store
        self._policy = policy or Policy()
        self._desk = Desk(store, jobs, chats, self._policy)
        self._snippets = snippets.Snippets(self._desk)
        self._commands = Commands(self._desk, self._snippets)
        self._clicks = Clicks(self._desk)
        self._messages = Messages(self._desk, self._commands)
        self._turns = Turns()
        self._arriving: list[tuple[str, str]] = []  # the channel of each message that is not yet stored

    def follows(self, place: Place) -> bool:
        return self._policy.serves(place)

    async def wants(self, place: Place, *, opens_topic: bool) -> bool:
        if not self._policy.serves(place) or not self._policy.serves_channel(place):
            return False
        if opens_topic:
            channel = await self._store.read(channel_at, place)
            if channel.paused or channel.pickup is not Pickup.OFF:
                return not channel.paused
        else:
            async with self._turn(place, ""):  # the thread's first message may be on its way into the store
                if (await self._store.read(threads.thread_at, place, "")).opener is not None:
                    return True
        seconds = self._policy.gather_seconds
        return bool(seconds) and (
            (place.platform, place.channel) in self._arriving
            or await self._store.read(gathering.is_open, place, seconds)
        )

    async def on_message(self, message: Message) -> None:
        if message.post.from_bot:
            return
        place = message.place
        self._arriving.append(channel := (place.platform, place.channel))
        try:
            # A person's messages are taken in order too, since one may complete the other.
            async with self._turn(place, message.post.id), self._turns.of(channel, message.author.id):
                await self._messages.receive(message)
        finally:
            self._arriving.remove(channel)

    async def on_edit(self, message: Message) -> None:
        if not message.post.from_bot:
            async with self._turn(message.place, message.post.id):
                await self._messages.edited(message)

    async def on_delete(self, place: Place, message_id: str) -> None:
        async with self._turn(place, message_id):
            await self._messages.deleted(place, message_id)

    async def on_command(self, command: Command) -> Response:
        return await self._respond(
            command.place, command.author, lambda visit: self._commands.run(visit, command)
        )

    async def on_click(self, click: Click) -> Response:
        click = click.model_copy(update={"target": clean(click.target)})
        owner = self._snippets if click.action in snippets.ACTIONS else self._clicks
        return await self._respond(click.place, click.author, lambda visit: owner.run(visit, click))

    async def home(self, place: Place, person: Person) -> Card:
        try:
            visit = await self._desk.enter(place, person)
        except Refusal as refusal:
            return refusal.card
        tasks = await self._store.read(threads.recent, place, person.id, cards.HOME_TASKS)
        return cards.home_card(tasks, await self._snippets.home_blocks(visit))

    async def suggest(self, place: Place, person: Person, text: str) -> list[str]:
        try:
            return await self._snippets.suggest(await self._desk.enter(place, person), text)
        except Refusal:
            return []

    def _turn(self, place: Place, message_id: str) -> AbstractAsyncContextManager[None]:
        """The messages of a thread are taken in order, so that each finds the task of the one before."""
        return self._turns.of(place.platform, place.channel, place.thread or message_id)

    async def _respond(
        self, place: Place, person: Person, act: Callable[[Visit], Awaitable[Response]]
    ) -> Response:
        try:
            return await act(await self._desk.enter(place, person))
        except Refusal as refusal:
            return refusal.card
        except (ChatError, LibraryError) as error:
            return Refusal("That did not work", str(error)).card
        except StoreError as error:
            _log.error("%s", error)
            return Refusal("That did not work", "My database is not answering. Try again in a minute.").card
