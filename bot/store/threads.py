"""Tasks as the conversation looks them up: by thread, by message and by author."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, false, func
from sqlalchemy import select as columns
from sqlmodel import Session, col, or_, select

from agentcoder.agents.result import Verdict
from agentcoder.bot.core.place import Place
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.conversation import CrowdedThread, Offer
from agentcoder.bot.store.statements import run_sql
from agentcoder.bot.store.tasks import NEWEST_FIRST, OPEN, TaskRow, arrival

_LONGEST_ANSWER = timedelta(minutes=10)  # bounds a search, which can then use an index

_SHOWN = col(TaskRow.silent) == false()
_PLATFORM = col(TaskRow.platform) == bindparam("platform")
_WORKSPACE = (_PLATFORM, col(TaskRow.workspace) == bindparam("workspace"))
_WITH_KEY = select(TaskRow).where(
    *_WORKSPACE, TaskRow.channel == bindparam("channel"), TaskRow.key == bindparam("key")
)
_USED = select(func.count().filter(_SHOWN), func.coalesce(func.sum(TaskRow.tokens), 0)).where(
    *_WORKSPACE, TaskRow.created_at >= bindparam("since")
)
_USED_BY = _USED.where(TaskRow.author == bindparam("author"))
# Joining an empty text keeps SQLite off the workspace's index, which holds every task it ever had.
_OPEN = (col(TaskRow.state).in_(OPEN), _PLATFORM, col(TaskRow.workspace) + "" == bindparam("workspace"))
_ASKERS = select(TaskRow.author).where(*_OPEN)


@dataclass(frozen=True)
class Thread:
    """What the bot knows of a thread, as one person finds it."""

    opener: str | None = None  # who asked first; None where the bot has had no part in it
    crowded: bool = False
    latest: TaskRow | None = None  # the person's own latest task here, or else anybody's
    has_talk: bool = False  # something was said here that no task holds


@dataclass(frozen=True)
class Spent:
    unfinished: int
    tasks: int
    tokens: int


def thread_at(session: Session, place: Place, author: str) -> Thread:
    if place.thread is None:
        return Thread()
    # On both platforms a thread has the id of its first message, which finds a task that has no reply yet.
    found = {
        row
        for link in (TaskRow.reply_thread, TaskRow.message_id)
        for row in session.execute(
            columns(
                col(TaskRow.number),
                col(TaskRow.created_at),
                col(TaskRow.id),
                col(TaskRow.author),
                col(TaskRow.silent),
            ).where(*_in_channel(place), col(link) == place.thread)
        )
    }
    shown = sorted(row for row in found if not row.silent)
    crowded = session.get(CrowdedThread, (place.platform, place.channel, place.thread)) is not None
    if not shown:
        offers = select(Offer.author).where(Offer.message_id == place.thread, Offer.channel == place.channel)
        return Thread(session.exec(offers).first(), crowded)
    latest = ([row for row in shown if row.author == author] or shown)[-1]
    return Thread(
        shown[0].author, crowded, session.get(TaskRow, latest.id), crowded or len(shown) < len(found)
    )


def just_asked(session: Session, place: Place, author: str | None, span: timedelta) -> TaskRow | None:
    """A person's or anybody's latest request outside the channel's threads, if just made or answered."""
    since = now() - span
    answered = (col(TaskRow.ended_at) > since) & (col(TaskRow.verdict) == Verdict.ANSWER)
    query = select(TaskRow).where(
        *_in_channel(place),
        _SHOWN,
        col(TaskRow.thread).is_(None),
        col(TaskRow.created_at).between(since - _LONGEST_ANSWER, now() + span),
        or_(TaskRow.created_at > since, answered),
    )
    query = query.filter_by(author=author) if author else query
    return max(session.exec(query), key=arrival, default=None)


def task(session: Session, task_id: str) -> TaskRow | None:
    return session.get(TaskRow, task_id)


def task_with_key(session: Session, place: Place, key: str) -> TaskRow | None:
    return session.exec(_WITH_KEY, params=place.model_dump() | {"key": key}).first()


def tasks_of_message(session: Session, place: Place, message_id: str) -> list[TaskRow]:
    """Oldest first. The workspace is left out, since a deletion in direct messages does not tell it."""
    here = (TaskRow.platform == place.platform, TaskRow.channel == place.channel)
    query = select(TaskRow).where(*here, TaskRow.message_id == message_id)
    return sorted(session.exec(query), key=arrival)


def recent(session: Session, place: Place, author: str, limit: int, *, here: bool = False) -> list[TaskRow]:
    """A person's latest tasks, newest first: in the workspace, or only in this channel."""
    scope = _in_channel(place) if here else _in_workspace(place)
    query = select(TaskRow).where(*scope, _SHOWN, TaskRow.author == author).order_by(*NEWEST_FIRST)
    return list(session.exec(query.limit(limit)))


def unfinished(session: Session, place: Place) -> list[TaskRow]:
    """The workspace's tasks that have not ended, newest first."""
    found = session.exec(select(TaskRow).where(*_OPEN), params=place.model_dump())
    return sorted(found, key=arrival, reverse=True)


def spent(session: Session, place: Place, author: str | None, since: datetime) -> Spent:
    """What a person, or the whole workspace, has under way and has used."""
    values = place.model_dump() | {"author": author, "since": since}
    tasks, tokens = run_sql(session, _USED if author is None else _USED_BY, **values).one()
    askers = run_sql(session, _ASKERS, **values).scalars().all()
    return Spent(len(askers) if author is None else askers.count(author), tasks, tokens)


def _in_workspace(place: Place) -> tuple[ColumnElement[bool], ...]:
    return col(TaskRow.platform) == place.platform, col(TaskRow.workspace) == place.workspace


def _in_channel(place: Place) -> tuple[ColumnElement[bool], ...]:
    return *_in_workspace(place), col(TaskRow.channel) == place.channel
