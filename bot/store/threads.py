"""Tasks as the conversation looks them up: by thread, by message and by author."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, false, func
from sqlalchemy import select as columns
from sqlmodel import Session, col, or_, select

from agentcoder.agents.result import Verdict
from agentcoder.bot.place import Place
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.conversation import CrowdedThread, Offer
from agentcoder.bot.store.statements import run_sql
from agentcoder.bot.store.tasks import NEWEST_FIRST, OPEN, Task, arrival

_LONGEST_ANSWER = timedelta(minutes=10)  # bounds a search, which can then use an index

_SHOWN = col(Task.silent) == false()
_PLATFORM = col(Task.platform) == bindparam("platform")
_WORKSPACE = (_PLATFORM, col(Task.workspace) == bindparam("workspace"))
_WITH_KEY = select(Task).where(
    *_WORKSPACE, Task.channel == bindparam("channel"), Task.key == bindparam("key")
)
_USED = select(func.count().filter(_SHOWN), func.coalesce(func.sum(Task.tokens), 0)).where(
    *_WORKSPACE, Task.created_at >= bindparam("since")
)
_USED_BY = _USED.where(Task.author == bindparam("author"))
# Joining an empty text keeps SQLite off the workspace's index, which holds every task it ever had.
_OPEN = (col(Task.state).in_(OPEN), _PLATFORM, col(Task.workspace) + "" == bindparam("workspace"))
_ASKERS = select(Task.author).where(*_OPEN)


@dataclass(frozen=True)
class Thread:
    """What the bot knows of a thread, as one person finds it."""

    opener: str | None = None  # who asked first; None where the bot has had no part in it
    crowded: bool = False
    latest: Task | None = None  # the person's own latest task here, or else anybody's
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
        for link in (Task.reply_thread, Task.message_id)
        for row in session.execute(
            columns(
                col(Task.number), col(Task.created_at), col(Task.id), col(Task.author), col(Task.silent)
            ).where(*_in_channel(place), col(link) == place.thread)
        )
    }
    shown = sorted(row for row in found if not row.silent)
    crowded = session.get(CrowdedThread, (place.platform, place.channel, place.thread)) is not None
    if not shown:
        offers = select(Offer.author).where(Offer.message_id == place.thread, Offer.channel == place.channel)
        return Thread(session.exec(offers).first(), crowded)
    latest = ([row for row in shown if row.author == author] or shown)[-1]
    return Thread(shown[0].author, crowded, session.get(Task, latest.id), crowded or len(shown) < len(found))


def just_asked(session: Session, place: Place, author: str | None, span: timedelta) -> Task | None:
    """A person's or anybody's latest request outside the channel's threads, if just made or answered."""
    since = now() - span
    answered = (col(Task.ended_at) > since) & (col(Task.verdict) == Verdict.ANSWER)
    query = select(Task).where(
        *_in_channel(place),
        _SHOWN,
        col(Task.thread).is_(None),
        col(Task.created_at).between(since - _LONGEST_ANSWER, now() + span),
        or_(Task.created_at > since, answered),
    )
    query = query.filter_by(author=author) if author else query
    return max(session.exec(query), key=arrival, default=None)


def task(session: Session, task_id: str) -> Task | None:
    return session.get(Task, task_id)


def task_with_key(session: Session, place: Place, key: str) -> Task | None:
    return session.exec(_WITH_KEY, params=place.model_dump() | {"key": key}).first()


def tasks_of_message(session: Session, place: Place, message_id: str) -> list[Task]:
    """Oldest first. The workspace is left out, since a deletion in direct messages does not tell it."""
    here = (Task.platform == place.platform, Task.channel == place.channel)
    query = select(Task).where(*here, Task.message_id == message_id)
    return sorted(session.exec(query), key=arrival)


def recent(session: Session, place: Place, author: str, limit: int, *, here: bool = False) -> list[Task]:
    """A person's latest tasks, newest first: in the workspace, or only in this channel."""
    scope = _in_channel(place) if here else _in_workspace(place)
    query = select(Task).where(*scope, _SHOWN, Task.author == author).order_by(*NEWEST_FIRST)
    return list(session.exec(query.limit(limit)))


def unfinished(session: Session, place: Place) -> list[Task]:
    """The workspace's tasks that have not ended, newest first."""
    found = session.exec(select(Task).where(*_OPEN), params=place.model_dump())
    return sorted(found, key=arrival, reverse=True)


def spent(session: Session, place: Place, author: str | None, since: datetime) -> Spent:
    """What a person, or the whole workspace, has under way and has used."""
    values = place.model_dump() | {"author": author, "since": since}
    tasks, tokens = run_sql(session, _USED if author is None else _USED_BY, **values).one()
    askers = run_sql(session, _ASKERS, **values).scalars().all()
    return Spent(len(askers) if author is None else askers.count(author), tasks, tokens)


def _in_workspace(place: Place) -> tuple[ColumnElement[bool], ...]:
    return col(Task.platform) == place.platform, col(Task.workspace) == place.workspace


def _in_channel(place: Place) -> tuple[ColumnElement[bool], ...]:
    return *_in_workspace(place), col(Task.channel) == place.channel
