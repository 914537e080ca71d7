"""Messages: which ones are for the bot, what they follow up, and what editing or deleting them does."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from sqlmodel import Session

from agentcoder.agents.result import Verdict
from agentcoder.bot.conversation import talk
from agentcoder.bot.conversation.access import NotAllowed, Visit
from agentcoder.bot.conversation.channels import Pickup
from agentcoder.bot.conversation.commands import Commands, spoken_command
from agentcoder.bot.conversation.desk import Desk
from agentcoder.bot.conversation.drafts import MAX_CONTEXT_MESSAGES, Draft, clean, compose, is_empty
from agentcoder.bot.conversation.incoming import Command, Message, Post
from agentcoder.bot.conversation.notes import Notes
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.delivery.card import Action, Card, Text
from agentcoder.bot.delivery.chat import ChatError
from agentcoder.bot.place import Place, Visibility
from agentcoder.bot.store import threads
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.conversation import drop_offers, mark_crowded
from agentcoder.bot.store.deliveries import task_of_message
from agentcoder.bot.store.tasks import Task
from agentcoder.bot.store.threads import Thread

_HISTORY_SECONDS = 2
_STILL_TALKING = timedelta(hours=12)  # after this, "it" in a direct message no longer means the last result
_OFFER = Card(
    headline="Shall I try?",
    blocks=(
        Text(text="I can write or fix the code, and test it. Nothing goes to the model until you say so."),
    ),
)
_EDITED = Card(headline="You edited your request", blocks=(Text(text="I went by the earlier wording."),))


class Messages:
    def __init__(self, desk: Desk, commands: Commands) -> None:
        self._desk = desk
        self._store = desk.store
        self._commands = commands
        self._notes = Notes(desk.store, desk.chats)

    async def receive(self, message: Message) -> None:
        thread = await self._store.read(threads.thread_at, message.place, message.author.id)
        if thread.opener not in (None, message.author.id) and not thread.crowded:
            await self._store.write(mark_crowded, message.place)
        try:
            visit = await self._desk.enter(message.place, message.author)
            if message.addressed or _continues(message, thread, visit):
                await self._answer(visit, message, thread)
            elif visit.channel.pickup is not Pickup.OFF and _opens_help_topic(message):
                await self._pick_up(visit, message)
        except NotAllowed as refusal:
            if message.addressed:  # once a day in a channel, so that it is no way to make the bot spam
                once = f"{message.author.id} {refusal} {now().date()}"
                await self._notes.reply(message, refusal.card, once=once)
        except Refusal as refusal:
            await self._notes.reply(message, refusal.card)

    async def edited(self, message: Message) -> None:
        tasks = await self._store.read(threads.tasks_of_message, message.place, message.post.id)
        own = [task for task in tasks if task.author == message.author.id]
        if not own:  # the edit may add a mention, or change what an offer would start
            if message.addressed or message.opens_topic:
                await self.receive(message)
            return
        with suppress(Refusal):
            visit = await self._desk.enter(message.place, message.author)
            visit.require_open()
            await self._offer_rerun(visit, message, own[-1])

    async def deleted(self, place: Place, message_id: str) -> None:
        await self._store.write(drop_offers, place, message_id)
        if tasks := await self._store.read(threads.tasks_of_message, place, message_id):
            ids = {task.id for task in tasks}
            await self._desk.stop(tasks[0].place, lambda task: task.id in ids)

    async def _answer(self, visit: Visit, message: Message, thread: Thread) -> None:
        post = message.post
        if not post.uploads and talk.is_thanks(post.text):
            return
        if not post.uploads and (spoken := spoken_command(post.text, message.place)):
            await self._obey(visit, message, spoken)
            return
        visit.require_open()
        parent, replied = await self._store.read(_parent, visit, message, thread)
        earlier = [*await self._discussion(message, thread), *([replied] if replied else [])]
        request, problems = compose(post.text, post.uploads, earlier)
        if is_empty(request):
            if problems:
                raise Refusal("I cannot read that", problems)
            await self._obey(visit, message, "help")
            return
        draft = Draft(
            key=post.id,
            place=message.place,
            author=message.author,
            request=request,
            message_id=post.id,
            parent_id=parent.id if parent else None,
        )
        await self._start(visit, message, draft, problems)

    async def _pick_up(self, visit: Visit, message: Message) -> None:
        visit.require_open()
        try:
            request, problems = compose(message.post.text, message.post.uploads)
        except Refusal:
            return  # nobody asked the bot
        if is_empty(request):
            return
        draft = Draft(
            key=message.post.id,
            place=message.place,
            author=message.author,
            request=request,
            message_id=message.post.id,
        )
        if visit.channel.pickup is Pickup.AUTO:
            await self._start(visit, message, draft, problems)
            return
        unread = (Text(text=problems),) if problems else ()
        offer = _OFFER.model_copy(update={"blocks": (*_OFFER.blocks, *unread)})
        card = await self._desk.offer(draft, offer, "Yes, help me")
        await self._notes.reply(message, card, title=self._desk.masked(request).text)

    async def _start(self, visit: Visit, message: Message, draft: Draft, problems: str) -> None:
        card: Card | None
        if problems:
            unread = Refusal("I cannot read that", problems).card
            card = await self._desk.offer(draft, unread, "Go on without it")
        else:
            card = await self._desk.start_or_offer(visit, draft)
        if card:
            await self._notes.reply(message, card, title=self._desk.masked(draft.request).text)

    async def _obey(self, visit: Visit, message: Message, text: str) -> None:
        visit.require_unblocked()  # the reply is for all to see
        command = Command(id=message.post.id, place=message.place, author=message.author, name="", text=text)
        # Unlike a task or a note, a command would act again if its event came twice.
        if await self._notes.is_new(message):
            response = await self._commands.run(visit, command)
            if response:
                card = response if isinstance(response, Card) else self._commands.help(visit)
                await self._notes.reply(message, card)

    async def _offer_rerun(self, visit: Visit, message: Message, task: Task) -> None:
        typed, _ = compose(message.post.text)
        if not typed.text or self._desk.masked(typed).text == task.request.text:
            return
        draft = Draft(
            key=f"rerun:{task.id}",
            place=task.place,
            author=visit.person,
            request=task.request.model_copy(update={"text": typed.text}),
            message_id=task.message_id,
            parent_id=task.parent_id,
            replaces=task.id,
        )
        card = await self._desk.offer(draft, _EDITED, "Run it again", Action.RERUN)
        await self._notes.reply(message, card, once=draft.key)

    async def _discussion(self, message: Message, thread: Thread) -> list[Post]:
        """What people said in this thread before the message, and since the bot last had its say."""
        if message.place.thread is None or message.opens_topic or (thread.latest and not thread.crowded):
            return []
        posts: list[Post] = []
        with suppress(ChatError, TimeoutError):
            async with asyncio.timeout(_HISTORY_SECONDS):
                posts = await self._desk.chats[message.place.platform].history(
                    message.place, MAX_CONTEXT_MESSAGES + 1
                )
        replied = message.replied_to.id if message.replied_to else None
        said: list[Post] = []
        for post in posts:
            if post.id == message.post.id:
                break
            if thread.latest and (post.from_bot or post.id == thread.latest.message_id):
                said.clear()
            elif post.id != replied and (not post.from_bot or post is posts[0]):
                said.append(post)
        if any(post.author_id != message.author.id and not post.from_bot for post in said):
            await self._store.write(mark_crowded, message.place)
        return said


def _continues(message: Message, thread: Thread, visit: Visit) -> bool:
    """Whether a reply that does not address the bot is meant for it all the same."""
    task, text = thread.latest, clean(message.post.text)
    if task is None or task.author != message.author.id or talk.is_aside(text):
        return False
    if not thread.crowded:
        return True
    if visit.channel.pickup is not Pickup.OFF:  # another person is helping
        return False
    return talk.asks_for_work(text) or _answers(text, task) or text.lower() == "stop"


def _opens_help_topic(message: Message) -> bool:
    text = clean(message.post.text)
    if not message.opens_topic or message.replied_to:
        return False
    return bool(message.post.uploads) or talk.is_topic(text)


def _parent(
    session: Session, visit: Visit, message: Message, thread: Thread
) -> tuple[Task | None, Post | None]:
    """The task that a message follows up, and the post that it replies to, unless that is the task's."""
    place, replied = message.place, message.replied_to
    if replied and (answered := task_of_message(session, place.platform, place.channel, replied.id)):
        return answered, None
    if place.thread is None and place.visibility is Visibility.DIRECT and not replied:
        text = clean(message.post.text)
        for task in threads.recent(session, place, visit.person.id, 1, here=True):
            name = task.result.name if task.result else None
            fresh = now() - task.created_at < _STILL_TALKING and task.verdict is not Verdict.DECLINED
            if fresh and (talk.refers_back(text, name) or _answers(text, task)):
                return task, None
    return thread.latest, replied


def _answers(text: str, task: Task) -> bool:
    options = task.result.question.options if task.result and task.result.question else ()
    return text.strip("`.") in (*options, *(str(number + 1) for number in range(len(options))))
