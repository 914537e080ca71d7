"""What was said in a thread that the bot's tasks have not heard, and by whom."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import Session

from agentcoder.bot.conversation.desk import Desk
from agentcoder.bot.conversation.drafts import MAX_CONTEXT_MESSAGES
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.incoming import Message, Post
from agentcoder.bot.store import deliveries, lineage
from agentcoder.bot.store.conversation import mark_crowded
from agentcoder.bot.store.tasks import TaskRow
from agentcoder.bot.store.threads import Thread

_HISTORY_SECONDS = 2


async def discussion(desk: Desk, message: Message, thread: Thread) -> list[Post]:
    """The posts before the message, and since the request of the thread's latest task."""
    if message.place.thread is None or message.opens_topic or (thread.latest and not thread.has_talk):
        return []
    posts: list[Post] = []
    with suppress(ChatError, TimeoutError):
        async with asyncio.timeout(_HISTORY_SECONDS):
            posts = await desk.chats[message.place.platform].history(message.place, MAX_CONTEXT_MESSAGES + 1)
    said = await desk.store.read(_unheard, message, posts, thread.latest)
    if any(post.author_id != message.author.id and not post.from_bot for post in said):
        await desk.store.write(mark_crowded, message.place)
    return said


def attributed(posts: Sequence[Post], asker: str) -> list[Post]:
    """Each post of another person opens with a line that says so."""
    others = list(dict.fromkeys(p.author_id for p in posts if p.author_id != asker and not p.from_bot))

    def signed(post: Post) -> Post:
        if post.author_id not in others or not post.text.strip():
            return post
        number = f" ({others.index(post.author_id) + 1})" if others[1:] else ""
        return post.model_copy(update={"text": f"Somebody else{number} wrote:\n{post.text}"})

    return list(map(signed, posts))


def _unheard(session: Session, message: Message, posts: Sequence[Post], latest: TaskRow | None) -> list[Post]:
    place, replied = message.place, message.replied_to.id if message.replied_to else None
    said: list[Post] = []
    for post in posts:
        if post.id == message.post.id:
            break
        task = post.from_bot and deliveries.task_of_message(session, place.platform, place.channel, post.id)
        is_latest = task and latest and task.id == latest.id
        if latest and (post.id == latest.message_id or (is_latest and not latest.message_id)):
            said.clear()
        elif task and not is_latest and (reply := lineage.reply_of(task)):  # as to another person
            said.append(post.model_copy(update={"text": reply, "uploads": ()}))
        elif post.id != replied and (not post.from_bot or (post is posts[0] and not latest)):
            said.append(post)
    return said
