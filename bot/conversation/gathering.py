"""A request that comes in several quick messages stays one task, or one offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import Session

from agentcoder.agents.request import MAX_REQUEST_BYTES, Request
from agentcoder.bot.conversation.talk import makeup
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.incoming import Message
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.store import threads
from agentcoder.bot.store.columns import is_recent
from agentcoder.bot.store.conversation import Offer, has_offered, latest_offers
from agentcoder.bot.store.pieces import GatheredMessage, around
from agentcoder.bot.store.tasks import TaskRow
from agentcoder.bot.store.threads import Thread

MOST_PIECES = 6  # each starts the task again


@dataclass(frozen=True)
class Begun:
    """A request that its author's next message may belong to."""

    draft: Draft
    task: TaskRow | None  # None while it waits behind a button
    pieces: Sequence[GatheredMessage]

    def is_completed_by(self, more: Request) -> bool:
        """Whether one has the words and the other only what they are about, so that they are not two."""
        first, second, task = makeup(self.draft.request), makeup(more), self.task
        continues = task and task.thread is None and task.reply_thread not in (None, task.message_id)
        return not second.words if first.words or continues else second.words and not second.material

    def may_get_code_from(self, more: Request) -> bool:
        return makeup(more).material and not makeup(self.draft.request).material

    def extended(self, message_id: str, more: Request) -> "Begun | None":
        """None where it would grow too large."""
        first = self.draft.request
        request = first.model_copy(
            update={
                "text": "\n\n".join(filter(None, (first.text, more.text))),
                "attachments": tuple({f.name: f for f in (*first.attachments, *more.attachments)}.values()),
                "screenshots": (*first.screenshots, *more.screenshots),
                "origin": more.origin or first.origin,
                "overheard": first.overheard and more.overheard,
            }
        )
        texts = (request.text, *request.context, *(file.text for file in request.attachments))
        if len(self.pieces) >= MOST_PIECES or sum(len(text.encode()) for text in texts) > MAX_REQUEST_BYTES:
            return None
        pieces = self.pieces or [self._piece(0, _first_id(self.draft), first.text)]
        pieces = [*pieces, self._piece(len(pieces), message_id, more.text)]
        return Begun(self.draft.model_copy(update={"request": request}), self.task, pieces)

    def _piece(self, number: int, message_id: str, text: str) -> GatheredMessage:
        return GatheredMessage(
            platform=self.draft.place.platform,
            channel=self.draft.place.channel,
            message_id=message_id,
            first_id=_first_id(self.draft),
            number=number,
            author=self.draft.author.id,
            text=text,
        )


def is_open(session: Session, place: Place, seconds: float) -> bool:
    """Whether anybody's request here may yet get more."""
    span = timedelta(seconds=seconds)
    asked = place.thread is None and threads.just_asked(session, place, None, span) is not None
    return asked or has_offered(session, place, span)


def begun_before(session: Session, message: Message, thread: Thread, seconds: float) -> Begun | None:
    """The author's latest request where the message stands, if that is still open for more."""
    place, author, span = message.place, message.author.id, timedelta(seconds=seconds)
    if place.thread is None:
        task = threads.just_asked(session, place, author, span)
    else:
        task = thread.latest if thread.latest and thread.latest.author == author else None

    def waits_here(offer: Offer) -> bool:
        under_it = place.thread is not None and offer.message_id == place.thread
        beside_it = offer.draft.place.thread == place.thread and is_recent(offer.created_at, span)
        return (under_it or beside_it) and not (task and task.created_at > offer.created_at)

    for offer in filter(waits_here, latest_offers(session, place, author)):
        draft = offer.draft
        if draft.key == draft.message_id != message.post.id and not threads.task_with_key(
            session, place, draft.key
        ):
            return Begun(draft, None, around(session, place, draft.key))
    if task is None or not _was_typed(task):
        return None
    if place.thread and (task.result or not is_recent(task.created_at, span)):
        return None
    draft = draft_of(task)
    return Begun(draft, task, around(session, place, _first_id(draft)))


def draft_of(task: TaskRow) -> Draft:
    return Draft(
        key=task.key,
        place=task.place,
        author=Person(id=task.author, name=task.author_name),
        request=task.request,
        message_id=task.message_id,
        parent_id=task.parent_id,
    )


def _first_id(draft: Draft) -> str:
    return draft.message_id or draft.key


def _was_typed(task: TaskRow) -> bool:
    """As against started by a button or a message's menu."""
    return not (task.request.goal or task.request.recheck or (task.parent_id and not task.message_id))
