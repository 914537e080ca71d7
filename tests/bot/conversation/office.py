"""The conversation on a real store, with tasks that stay queued until a test ends them."""

import itertools

from sqlmodel import select

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.conversation.listener import Reception
from agentcoder.bot.core.card import Buttons, Code, Mention, Step, Text
from agentcoder.bot.core.incoming import Click, Command, Message, Post, Upload
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store import deliveries, lifecycle
from agentcoder.bot.store.tasks import TaskRow

ADA, BOB = Person(id="UADA", name="Ada"), Person(id="UBOB", name="Bob")
MOD = Person(id="UMOD", name="Mo", moderator=True)
GENERAL = Place(platform="slack", workspace="T1", channel="general")
HELP = GENERAL.model_copy(update={"channel": "help"})
SECRET = GENERAL.model_copy(update={"channel": "secret", "visibility": Visibility.PRIVATE})
DIRECT = GENERAL.model_copy(update={"channel": "dm", "visibility": Visibility.DIRECT})
ELSEWHERE = GENERAL.model_copy(update={"workspace": "T2"})
VERIFIED = Result(verdict=Verdict.VERIFIED, name="slug", language="python", code="def slug(text): ...\n")


class IdleQueue:
    limit = None

    def wake(self, task_id):
        pass


class Transcript:
    """A `Chat` that keeps what it is told."""

    def __init__(self):
        self.said = []  # (place, post) of people
        self.posts = []  # (place, card) of the bot
        self.deleted = []
        self.errors = []  # raised by the next posts
        self.closed = set()  # channels and people that nobody may post to

    async def open_thread(self, place, message_id, title):
        return place.model_copy(update={"thread": place.thread or message_id})

    async def post(self, place, card, *, key, again=False):
        if self.errors:
            raise self.errors.pop(0)
        self.posts.append((place, card))
        return key

    async def delete(self, place, message_id):
        self.deleted.append(message_id)

    async def history(self, place, limit):
        posts = [post for where, post in self.said if place.thread in (where.thread, post.id)]
        return posts[:1] + posts[1:][1 - limit :]

    async def reach(self, origin, person, *, channel="", user=""):
        if (channel or user) in self.closed:
            return None
        kind = Visibility.DIRECT if user else SECRET.visibility if channel == "secret" else Visibility.PUBLIC
        return origin.model_copy(
            update={"channel": channel or f"dm-{user}", "thread": None, "visibility": kind}
        )


class Office:
    def __init__(self, store):
        self.store = store
        self.chat = Transcript()
        self.queue = IdleQueue()
        self._ids = (str(number) for number in itertools.count(1))
        self.restart()

    def restart(self, **policy):
        chats = {"slack": self.chat, "discord": self.chat}
        self.listener = Reception(self.store, Jobs(self.store, self.queue), chats, Policy(**policy))

    def message(self, text, *, by=ADA, at=GENERAL, under=None, mention=False, files=None, replied_to=None):
        place = (
            under.place.model_copy(update={"thread": under.place.thread or under.post.id}) if under else at
        )
        uploads = tuple(
            data if isinstance(data, Upload) else Upload(name=name, data=data)
            for name, data in (files or {}).items()
        )
        return Message(
            place=place,
            author=by,
            post=Post(id=next(self._ids), author_id=by.id, text=text, uploads=uploads),
            addressed=mention or place.visibility is Visibility.DIRECT,
            replied_to=replied_to,
            opens_topic=under is None,
        )

    async def say(self, text, **options):
        """As an adapter does it."""
        message = self.message(text, **options)
        self.chat.said.append((message.place, message.post))
        if message.addressed or await self.listener.wants(message.place, opens_topic=message.opens_topic):
            await self.listener.on_message(message)
        return message

    async def mention(self, text="write slug", **options):
        return await self.say(text, mention=True, **options)

    async def edit(self, message, text, **changes):
        post = message.post.model_copy(update={"text": text})
        await self.listener.on_edit(message.model_copy(update={"post": post, **changes}))

    async def command(self, text, *, by=ADA, at=GENERAL, name="", **extra):
        command = Command(id=next(self._ids), place=at, author=by, name=name, text=text, **extra)
        return await self.listener.on_command(command)

    async def click(self, action, target, *, by=ADA, at=GENERAL, **values):
        click = Click(
            id=next(self._ids), place=at, author=by, action=action, target=target, values=values or None
        )
        return await self.listener.on_click(click)

    async def press(self, card, label, **options):
        button = buttons(card)[label]
        return await self.click(button.action, button.target, **options)

    async def submit(self, form, **options):
        return await self.click(form.action, form.target, **options)

    async def tasks(self):
        return await self.store.read(
            lambda session: list(session.exec(select(TaskRow).order_by(TaskRow.created_at)))
        )

    async def texts(self):
        return [task.request.text for task in await self.tasks()]

    async def last(self):
        return (await self.tasks())[-1]

    async def posted(self, task, message_id):
        await self.store.write(deliveries.begin, task.id, deliveries.Posting.RESULT, None)
        await self.store.write(deliveries.finish, task.id, deliveries.Posting.RESULT, message_id)

    async def finish(self, result=VERIFIED, *, tokens=0):
        """End the latest task, as a worker and the deliverer would."""
        task = await self.last()

        def end(session):
            lifecycle.end(session, task.id, result)
            stored = session.get(TaskRow, task.id)
            stored.tokens, stored.reply_thread = tokens, stored.reply_thread or stored.message_id
            return stored

        return await self.store.write(end)

    @property
    def notes(self):
        return [card for _, card in self.chat.posts]

    @property
    def headlines(self):
        return [card.headline for card in self.notes]


def buttons(card):
    return {
        button.label: button
        for block in card.blocks
        if isinstance(block, Buttons)
        for button in block.buttons
    }


def words(card):
    """All that a reader sees."""
    lines = [card.headline, card.footer]
    for block in card.blocks:
        match block:
            case Text():
                lines.append(block.text)
            case Step():
                lines.append(f"{block.label} {block.text}")
            case Mention():
                lines.append(f"{block.text} {block.id}")
            case Code():
                lines.append(block.code)
    return "\n".join(lines)
