"""Messages: which ones are for the bot, what they follow up, and what editing or deleting them does."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from sqlmodel import Session

from agentcoder.agents.request import Request
from agentcoder.agents.result import Verdict
from agentcoder.bot.conversation import talk
from agentcoder.bot.conversation.access import NotAllowed, Visit
from agentcoder.bot.conversation.commands import Commands, spoken_command
from agentcoder.bot.conversation.desk import MASKED, Desk, asked_for
from agentcoder.bot.conversation.discussion import attributed, discussion
from agentcoder.bot.conversation.drafts import compose, is_empty
from agentcoder.bot.conversation.gathering import Begun, begun_before, draft_of
from agentcoder.bot.conversation.notes import Notes, digest
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.core.card import Action, Card, Text
from agentcoder.bot.core.channels import Pickup
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.core.incoming import Command, Message, Post
from agentcoder.bot.core.place import Place, Visibility
from agentcoder.bot.core.text import clean
from agentcoder.bot.store import deliveries, pieces, threads
from agentcoder.bot.store.columns import is_recent, now
from agentcoder.bot.store.conversation import drop_offers, mark_crowded, offered
from agentcoder.bot.store.tasks import TaskRow
from agentcoder.bot.store.threads import Thread

_STILL_TALKING = timedelta(hours=12)  # after this, "it" in a direct message no longer means the last result
_OFFER = Card(
    headline="Shall I try?",
    blocks=(
        Text(text="I can write or fix the code, and test it. Nothing goes to the model until you say so."),
    ),
)
_NOT_STORED = Card(
    headline="I could not store that",
    tone="unsure",
    blocks=(Text(text="My database is not working. If I have not begun in five minutes, send it again."),),
)
_EDITED = Card(headline="You edited your request", blocks=(Text(text="I went by the earlier wording."),))


class Messages:
    def __init__(self, desk: Desk, commands: Commands) -> None:
        self._desk = desk
        self._store = desk.store
        self._commands = commands
        self._notes = Notes(desk.store, desk.chats)

    async def receive(self, message: Message) -> None:
        """A `StoreError` gets through, for the platform to try again. It may give up, so we say so too."""
        place, policy, thread = message.place, self._desk.policy, None
        try:
            thread = await self._store.read(threads.thread_at, place, message.author.id)
            await self._receive(message, thread)
        except StoreError:
            is_ours = message.addressed or (thread and _is_own(thread, message))
            if is_ours and policy.serves(place) and policy.serves_channel(place):
                await self._notes.reply_unrecorded(message, _NOT_STORED)
            raise

    async def _receive(self, message: Message, thread: Thread) -> None:
        aside = talk.is_aside(message)
        if thread.opener and (aside or thread.opener != message.author.id) and not thread.crowded:
            await self._store.write(mark_crowded, message.place)
        if aside or talk.is_emoji(message.post) or await self._store.read(_is_taken, message):
            return
        try:
            await self._take(await self._desk.enter(message.place, message.author), message, thread)
        except NotAllowed as refusal:
            if message.addressed:  # once a day in a channel, so that it is no way to make the bot spam
                once = f"{message.author.id} {refusal} {now().date()}"
                await self._notes.reply(message, refusal.card, once=once)
        except Refusal as refusal:
            if message.addressed or _is_own(thread, message):
                await self._notes.reply(message, refusal.card)

    async def edited(self, message: Message) -> None:
        place, post = message.place, message.post
        parts = await self._store.read(pieces.around, place, post.id)
        first_id = parts[0].message_id if parts else post.id
        tasks = await self._store.read(threads.tasks_of_message, place, first_id)
        own = [task for task in tasks if task.author == message.author.id]
        if not own and not parts:  # the edit may add a mention, or change what an offer would start
            if message.addressed or message.opens_topic:
                await self.receive(message)
            return
        with suppress(Refusal):
            visit = await self._desk.enter(place, message.author)
            visit.require_open()
            text = self._desk.masked(compose(post.text)[0]).text
            for part in parts:
                part.text = text if part.message_id == post.id else part.text
            await self._store.write(pieces.keep, parts)
            text = "\n\n".join(part.text for part in parts if part.text) or text
            if own:
                await self._reword(visit, message, own[-1], text)
            elif draft := await self._store.read(offered, digest(place, first_id)):
                await self._desk.hold(_reworded(draft, text))

    async def deleted(self, place: Place, message_id: str) -> None:
        if parts := await self._store.read(pieces.around, place, message_id):
            message_id = parts[0].message_id
        await self._store.write(drop_offers, place, message_id)
        if tasks := await self._store.read(threads.tasks_of_message, place, message_id):
            ids = {task.id for task in tasks}
            await self._desk.stop(tasks[0].place, lambda task: task.id in ids)

    async def _take(self, visit: Visit, message: Message, thread: Thread) -> None:
        begun = await self._store.read(begun_before, message, thread, self._desk.policy.gather_seconds)
        is_reply = message.addressed or _is_own(thread, message)
        is_topic = message.opens_topic and not message.replied_to and visit.channel.pickup is not Pickup.OFF
        if not (is_reply or is_topic or begun):
            return
        if (is_reply or not is_topic) and (spoken := _command_in(message, thread)):
            await self._obey(visit, message, spoken)
            return
        visit.require_open()
        request, problems = await asyncio.to_thread(_composed, message)
        # A message that could start a task of its own may well be a second request.
        stands_alone = message.addressed or is_topic
        if begun and not (is_empty(request) or problems or (message.addressed and message.replied_to)):
            belongs = not stands_alone or await asyncio.to_thread(begun.is_completed_by, request)
            if belongs and await self._add_to(begun, visit, message, request):
                return
        if is_reply:
            await self._answer(visit, message, thread, begun)
        elif is_topic and not is_empty(request):
            await self._pick_up(visit, message, request, begun)

    async def _add_to(self, begun: Begun, visit: Visit, message: Message, request: Request) -> bool:
        """False where the message is left to be taken by itself."""
        masked, task = self._desk.masked(request), begun.task
        whole = begun.extended(message.post.id, masked)
        if whole and await self._grow(whole, visit, message):
            if masked != request and not whole.draft.request.overheard:
                await self._tell(message, MASKED, masked)
            return True
        if task and message.place.thread is None:  # too late to be a part of it, so it follows it up
            thread = task.reply_thread or task.message_id
            await self._start(visit, message, _draft(message, request, task), thread)
            return True
        return False

    async def _grow(self, whole: Begun, visit: Visit, message: Message) -> bool:
        """False where its task has ended."""
        if whole.task:
            return await self._desk.amend(visit, whole.task, whole.draft, whole.pieces)
        if whole.draft.request.overheard:  # an offer to help, which still waits for its click
            await self._desk.hold(whole.draft)
        elif (card := await self._desk.start_or_offer(visit, whole.draft)) and message.addressed:
            await self._tell(message, card, whole.draft.request)
        await self._store.write(pieces.keep, whole.pieces)
        return True

    async def _answer(self, visit: Visit, message: Message, thread: Thread, begun: Begun | None) -> None:
        parent, replied = await self._store.read(_parent, message, thread)
        earlier = [*await discussion(self._desk, message, thread), *([replied] if replied else [])]
        if clean(message.post.text):  # or else the last of them is the request
            earlier = attributed(earlier, message.author.id)
        request, problems = await asyncio.to_thread(_composed, message, earlier)
        if parent is None and begun and await asyncio.to_thread(begun.may_get_code_from, request):
            parent = begun.task
        draft = _draft(message, request, parent)
        if problems:
            unread = Refusal("I cannot read that", problems).card
            if is_empty(request):
                await self._desk.hold(draft)  # for the text that may follow
            else:
                unread = await self._desk.offer(draft, unread, "Go on without it")
            await self._tell(message, unread, request)
        elif not is_empty(request):
            await self._start(visit, message, draft)
        elif message.addressed:
            await self._obey(visit, message, "help")

    async def _pick_up(self, visit: Visit, message: Message, request: Request, begun: Begun | None) -> None:
        if visit.channel.pickup is Pickup.AUTO:
            before = begun.task if begun else None
            settled = before and before.result and before.result.code  # so this is a new subject
            await self._start(visit, message, _draft(message, request, None if settled else before))
        elif talk.is_topic(request):
            card = await self._desk.offer(_draft(message, request, None), _OFFER, "Yes, help me")
            await self._tell(message, card, request)

    async def _start(self, visit: Visit, message: Message, draft: Draft, thread: str | None = None) -> None:
        await self._tell(message, await self._desk.start_or_offer(visit, draft, thread), draft.request)

    async def _tell(self, message: Message, card: Card | None, request: Request) -> None:
        if card:
            await self._notes.reply(message, card, title=self._desk.masked(request).text)

    async def _obey(self, visit: Visit, message: Message, text: str) -> None:
        visit.require_unblocked()  # the reply is for all to see
        command = Command(id=message.post.id, place=message.place, author=message.author, name="", text=text)
        # Unlike a task or a note, a command would act again if its event came twice.
        if await self._notes.is_new(message):
            response = await self._commands.run(visit, command)
            if response:
                card = response if isinstance(response, Card) else self._commands.help(visit)
                await self._notes.reply(message, card)

    async def _reword(self, visit: Visit, message: Message, task: TaskRow, text: str) -> None:
        draft = _reworded(draft_of(task), text or task.request.text)
        unseen = task.request.overheard and not await self._store.read(deliveries.messages, task.id)
        if message.addressed and (unseen or task.silent):
            draft = asked_for(draft)
        if draft.request == task.request or (unseen and await self._desk.amend(visit, task, draft, ())):
            return
        draft = draft.model_copy(update={"key": f"rerun:{task.id}", "replaces": task.id})
        if not task.silent:
            card = await self._desk.offer(draft, _EDITED, "Run it again", Action.RERUN)
            await self._notes.reply(message, card, once=draft.key)
        elif message.addressed or message.opens_topic:  # it may have become a request
            await self._start(visit, message, draft)


def _is_own(thread: Thread, message: Message) -> bool:
    return thread.latest is not None and thread.latest.author == message.author.id


def _is_taken(session: Session, message: Message) -> bool:
    """Whether its event comes a second time."""
    place, key = message.place, message.post.id
    return bool(threads.task_with_key(session, place, key) or pieces.around(session, place, key))


def _command_in(message: Message, thread: Thread) -> str | None:
    text = clean(message.post.text)
    heeded = message.addressed or not thread.crowded or text.lower() == "stop"
    return spoken_command(text, message.place) if heeded and not message.post.uploads else None


def _composed(message: Message, earlier: Sequence[Post] = ()) -> tuple[Request, str]:
    """An unreadable file in an overheard message is left for the model to mention, as it may be a joke."""
    request, problems = compose(message.post.text, message.post.uploads, earlier)
    if message.addressed:
        return request, problems
    text = f"{request.text}\n\n[{problems}]".strip() if problems else request.text
    return request.model_copy(update={"text": text, "overheard": True}), ""


def _draft(message: Message, request: Request, parent: TaskRow | None) -> Draft:
    return Draft(
        key=message.post.id,
        place=message.place,
        author=message.author,
        request=request,
        message_id=message.post.id,
        parent_id=parent.id if parent else None,
    )


def _reworded(draft: Draft, text: str) -> Draft:
    return draft.model_copy(update={"request": draft.request.model_copy(update={"text": text})})


def _parent(session: Session, message: Message, thread: Thread) -> tuple[TaskRow | None, Post | None]:
    """The task that a message follows up, and the post that it replies to, unless that is the task's."""
    place, replied = message.place, message.replied_to
    if replied and (
        answered := deliveries.task_of_message(session, place.platform, place.channel, replied.id)
    ):
        return answered, None
    if place.thread is None and place.visibility is Visibility.DIRECT and not replied:
        for task in threads.recent(session, place, message.author.id, 1, here=True):
            if is_recent(task.created_at, _STILL_TALKING) and task.verdict is not Verdict.DECLINED:
                return task, None
    return thread.latest, replied
