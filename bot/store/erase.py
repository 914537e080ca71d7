"""Forgetting: by age, and by person. Rows that name a task in a foreign key go with it."""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import delete, true
from sqlmodel import Session, col, select

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.store import conversation, copies, lifecycle, pieces, snippets
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.tasks import OPEN, TaskRow

# Each removes what one area holds of a person, given the platform and the person's id.
ERASERS: tuple[Callable[[Session, str, str], object], ...] = (
    conversation.erase_offers,
    copies.clear_disputes,
    pieces.erase_pieces,
    snippets.erase_snippets,
)

_BATCH = 500  # so that no transaction holds up new requests


def expire(session: Session, days: int) -> int:
    """Remove some of the tasks that ended more than `days` ago, and say how many. Repeat until none."""
    before = now() - timedelta(days=days)
    conversation.expire(session, before)
    pieces.expire(session, before)
    old = select(TaskRow.id).where(col(TaskRow.ended_at) < before).limit(_BATCH)
    return session.exec(delete(TaskRow).where(col(TaskRow.id).in_(session.exec(old).all()))).rowcount


def stop_tasks_of(session: Session, platform: str, author: str) -> None:
    theirs = select(TaskRow.id).filter_by(platform=platform, author=author)
    for task_id in session.exec(theirs.where(col(TaskRow.state).in_(OPEN))).all():
        lifecycle.end(session, task_id, Result(verdict=Verdict.STOPPED))


def all_delivered(session: Session, platform: str, author: str) -> bool:
    theirs = select(TaskRow.id).filter_by(platform=platform, author=author)
    return session.exec(theirs.where(col(TaskRow.delivered) != true())).first() is None


def erase_person(session: Session, platform: str, author: str) -> int:
    """Gives the number of tasks removed. The `copies` of their snippets are left to clear."""
    stop_tasks_of(session, platform, author)
    for erase in ERASERS:
        erase(session, platform, author)
    return session.exec(delete(TaskRow).filter_by(platform=platform, author=author)).rowcount
