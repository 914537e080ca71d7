"""Commands: slash commands, message actions, and the few words that also work in a message."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from sqlmodel import Session

from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.spec import GoalName
from agentcoder.bot.conversation import cards
from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.conversation.config import ALIASES, SETTINGS, change, check_binding, config_card
from agentcoder.bot.conversation.desk import Desk
from agentcoder.bot.conversation.drafts import compose, is_empty
from agentcoder.bot.conversation.limits import usage_card
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.conversation.snippets import Snippets
from agentcoder.bot.core.card import Card, Mention, Text
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.incoming import Command, Post, Response
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.place import Place, Visibility
from agentcoder.bot.core.text import clean
from agentcoder.bot.store.conversation import set_blocked, set_channel
from agentcoder.bot.store.deliveries import task_of_message
from agentcoder.bot.store.tasks import TaskRow

_PERSON = re.compile(r"<@!?(\w+)(?:\|[^>]*)?>|@?([UW][A-Z0-9]{2,}|\d+)", re.ASCII)
_ALONE = ("help", "usage", "stop", "pause", "resume")  # with more words, as in "help me sort", a request
_ACTIONS = {"fix": GoalName.FIX, "test": GoalName.TEST, "verify": GoalName.REVIEW}


def split_command(text: str) -> tuple[str, str]:
    """The name of a typed command and the rest. What names no command is a request."""
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    name = word.lower().strip("/`.!?")
    if (
        name in ("ask", "config", "search")
        or (name in _ALONE and not rest)
        or (name in ("block", "unblock") and len(rest.split()) <= 1)
    ):
        return name, rest
    return "ask", text


def spoken_command(text: str, place: Place) -> str | None:
    """The command in a message, if it can hardly be a request. Slack has no slash commands in threads."""
    text = clean(text)
    name, rest = split_command(text)
    if name == "config":
        plain = not rest or re.split(r"[\s=:]", rest)[0].lower() in (*SETTINGS, *ALIASES, "reset")
    else:
        plain = name in _ALONE or (name in ("block", "unblock") and bool(_PERSON.fullmatch(rest)))
    # The reply to a message is for all to see, and a search can find private snippets.
    slashed = text.startswith("/") and name != "ask" and place.visibility is Visibility.DIRECT
    return text if plain or slashed else None


class Commands:
    def __init__(self, desk: Desk, snippets: Snippets) -> None:
        self._snippets = snippets
        self._desk = desk
        self._store = desk.store

    async def run(self, visit: Visit, command: Command) -> Response:
        text = clean(command.text)
        name, text = (command.name, text) if command.name else split_command(text)
        if name == "ask" or name in _ACTIONS:
            return await self._ask(visit, command, text, _ACTIONS.get(name))
        handlers: dict[str, Callable[[], Awaitable[Response]]] = {
            "usage": lambda: self._store.read(usage_card, self._desk.policy, visit),
            "search": lambda: self._snippets.search(visit, text),
            "stop": lambda: self._stop(visit),
            "config": lambda: self._config(visit, text),
            "pause": lambda: self._pause(visit, paused=True),
            "resume": lambda: self._pause(visit, paused=False),
            "block": lambda: self._block(visit, text, blocked=True),
            "unblock": lambda: self._block(visit, text, blocked=False),
        }
        return await handlers[name]() if name in handlers else self.help(visit)

    def help(self, visit: Visit) -> Card:
        return cards.help_card(self._desk.policy, visit)

    async def _ask(self, visit: Visit, command: Command, text: str, goal: GoalName | None) -> Response:
        visit.require_open()
        about = command.about and await self._store.read(_in_full, visit, command.about)
        if about:
            text = f"{text}\n\n{about.text}"
        uploads = (*command.uploads, *(about.uploads if about else ()))
        request, problems = await asyncio.to_thread(compose, text, uploads)
        if is_empty(request):
            if problems or about:
                raise Refusal("I cannot read that", problems or "That message has no text or code in it.")
            return cards.ASK_FORM
        draft = Draft(
            key=command.id,
            place=command.place,
            author=command.author,
            request=request.model_copy(update={"goal": goal}),
            message_id=about.id if about else None,
        )
        if problems:
            return await self._desk.offer(
                draft, Refusal("I cannot read that", problems).card, "Go on without it"
            )
        return await self._desk.start_or_offer(visit, draft) or cards.STARTED

    async def _stop(self, visit: Visit) -> Card:
        """A person's own tasks in this thread or channel. In a thread, a moderator stops everybody's."""
        place, person = visit.place, visit.person

        def chosen(task: TaskRow) -> bool:
            if task.channel != place.channel:
                return False
            if place.thread is None:
                return task.author == person.id
            here = place.thread in (task.reply_thread, task.message_id)
            return here and (task.author == person.id or person.moderator)

        if stopped := await self._desk.stop(place, chosen):
            return Card(headline="Stopped 1 task" if stopped == 1 else f"Stopped {stopped} tasks")
        raise Refusal("Nothing to stop", "You have no task under way here.")

    async def _config(self, visit: Visit, text: str) -> Card:
        channel, policy = visit.channel, self._desk.policy
        if text:
            if not visit.alone:
                visit.require_moderator("change a channel's settings")
            channel = change(channel, mask(text, policy.secrets))
            if channel.repository != visit.channel.repository:
                check_binding(channel.repository, policy, visit)
            await self._store.write(set_channel, visit.place, channel)
            if channel.repository != visit.repository and (left := visit.repository):
                here = visit.place.channel
                await self._desk.stop(
                    visit.place, lambda task: (task.channel, task.request.repository) == (here, left)
                )
        return config_card(channel, policy, visit)

    async def _pause(self, visit: Visit, *, paused: bool) -> Card:
        visit.require_moderator("pause or resume me")
        await self._store.write(set_channel, visit.place, visit.channel.model_copy(update={"paused": paused}))
        if not paused:
            return Card(headline="Resumed", tone="good")
        await self._desk.stop(visit.place, lambda task: task.channel == visit.place.channel)
        return Card(headline="Paused", blocks=(Text(text="Nothing runs in this channel until `resume`."),))

    async def _block(self, visit: Visit, text: str, *, blocked: bool) -> Card:
        visit.require_moderator("block or unblock people")
        if not (named := _PERSON.fullmatch(text)):
            raise Refusal("Whom?", "Mention the person, as in `block @name`, or give their user id.")
        user_id = named[1] or named[2]
        await self._store.write(set_blocked, visit.place, user_id, blocked)
        if blocked:
            await self._desk.stop(visit.place, lambda task: task.author == user_id)
        line = "I take no more requests from" if blocked else "I take requests again from"
        return Card(
            headline="Blocked" if blocked else "Unblocked",
            blocks=(Mention(text=line, kind="person", id=user_id),),
        )


def _in_full(session: Session, visit: Visit, post: Post) -> Post:
    """One of our results stands for its code, of which the card may show only a part."""
    task = task_of_message(session, visit.place.platform, visit.place.channel, post.id)
    if task:
        visit.require_reading(task.request.repository)
    if not (task and task.result and task.result.code):
        return post
    code = fenced(task.result.code, task.result.language or "")
    return post.model_copy(update={"text": code, "uploads": ()})
