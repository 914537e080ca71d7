"""Stored requests whose screenshots and links wait to be read, and what takes their place."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import takewhile

from sqlalchemy import Text, delete, type_coerce
from sqlmodel import Session, col, select

from agentcoder.agents.request import Attachment, Request
from agentcoder.agents.result import Verdict
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.conversation import Offer
from agentcoder.bot.store.lineage import ancestors
from agentcoder.bot.store.tasks import TaskRow

KEPT = timedelta(days=1)  # an image that nobody has read, for "Try again" or an offer's button
_BATCH = 50
_CUT_SHORT = (Verdict.STOPPED, Verdict.ERROR)
_HAS_IMAGES = '"screenshots": [{'  # within a string, JSON would escape the quotes


def unread(session: Session, task_id: str) -> list[Request]:
    """The task's own request, after those just before it that were cut short."""
    return [task.request for task in reversed(_line(session, task_id))]


def replace(session: Session, task_id: str, pasted: Sequence[str], files: Sequence[Attachment]) -> None:
    """Drop the images, and keep what was read where a follow-up or another try will find it."""
    line = _line(session, task_id)
    for task in line:
        if task.request.screenshots:
            task.request = task.request.model_copy(update={"screenshots": ()})
    for task in line[:1]:
        task.request = with_files(task.request, files).model_copy(
            update={"context": tuple(dict.fromkeys([*task.request.context, *pasted]))}
        )


def expire(session: Session) -> None:
    """Drop the images of offers that nobody took up, and of tasks that were cut short."""
    before = now() - KEPT
    offered = type_coerce(Offer.draft, Text).contains(_HAS_IMAGES)
    session.exec(delete(Offer).where(col(Offer.created_at) < before, offered))
    sent = type_coerce(TaskRow.request, Text).contains(_HAS_IMAGES)
    left = select(TaskRow).where(col(TaskRow.verdict).in_(_CUT_SHORT), col(TaskRow.ended_at) < before, sent)
    for task in session.exec(left.limit(_BATCH)).all():
        names = ", ".join(shot.name for shot in task.request.screenshots)
        context = (
            *task.request.context,
            f"[From the bot: I no longer have {names}. If it matters, ask for it.]",
        )
        task.request = task.request.model_copy(update={"screenshots": (), "context": context})


def with_files(request: Request, files: Sequence[Attachment]) -> Request:
    """Each takes the place of an earlier one of its name."""
    names = {file.name for file in files}
    others = (file for file in request.attachments if file.name not in names)
    return request.model_copy(update={"attachments": (*others, *files)})


def _line(session: Session, task_id: str) -> list[TaskRow]:
    if (task := session.get(TaskRow, task_id)) is None:
        return []
    return [task, *takewhile(lambda one: one.verdict in _CUT_SHORT, ancestors(session, task))]
