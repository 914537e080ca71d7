"""Tasks and their events, which are the record of all work, and the ways to read them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import BigInteger, Column, Index, bindparam, false, func, update
from sqlmodel import Field, Session, SQLModel, col, or_, select

from agentcoder.agents.events import Event
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.place import Place, Visibility
from agentcoder.bot.store.columns import Stored, choice, new_id, now
from agentcoder.bot.store.statements import run_sql

TERMINAL = "terminal"  # the platform whose tasks run in the process that asked


class State(StrEnum):
    WAITING = "waiting"  # for its parent to end
    QUEUED = "queued"
    RUNNING = "running"
    ENDED = "ended"


OPEN = (State.WAITING, State.QUEUED, State.RUNNING)


class TaskRow(SQLModel, table=True):
    __tablename__ = "task"

    __table_args__ = (
        Index("ix_task_key", "key", "platform", "workspace", "channel", unique=True),
        Index("ix_task_state", "state", "created_at"),
        Index("ix_task_delivered", "delivered", "platform"),
        Index("ix_task_thread", "channel", "reply_thread", "created_at"),
        Index("ix_task_author", "author", "workspace", "created_at"),
        Index("ix_task_latest", "author", "workspace", "number", "created_at"),
        Index("ix_task_workspace", "workspace", "created_at"),
    )

    id: str = Field(default_factory=new_id, primary_key=True)
    key: str  # names what started the task, so that a repeat of it is the same task
    parent_id: str | None = Field(default=None, index=True)  # may outlive the parent
    # Later tasks have higher ones, whatever the clock says. Those of release 0.1.0 all have 0.
    number: int = Field(default=0, sa_type=BigInteger, index=True)

    platform: str
    workspace: str
    channel: str
    thread: str | None = None  # where the request stands
    visibility: Visibility = Field(
        default=Visibility.PUBLIC, sa_column=Column(choice(Visibility), nullable=False)
    )
    reply_thread: str | None = None  # where the replies go
    message_id: str | None = Field(default=None, index=True)
    author: str
    author_name: str = ""

    request: Request = Field(sa_column=Column(Stored(Request, "Request"), nullable=False))
    options: Options = Field(default=Options(), sa_column=Column(Stored(Options, "Options"), nullable=False))
    hints: bool = False

    state: State = Field(default=State.QUEUED, sa_column=Column(choice(State), nullable=False))
    run: int = 0  # counts the starts; only the latest may write
    holder: str | None = None  # the worker that started it last, or the terminal that asked
    interruptions: int = 0
    revision: int = 0  # grows with every change that a card would show
    result: Result | None = Field(default=None, sa_column=Column(Stored(Result, "Result")))
    verdict: Verdict | None = Field(default=None, sa_column=Column(choice(Verdict)))
    tokens: int = 0
    delivered: bool = False
    silent: bool = False  # it has ended, and was not meant for the bot: only its tokens count

    created_at: datetime = Field(default_factory=now)
    started_at: datetime | None = None
    ended_at: datetime | None = Field(default=None, index=True)

    @property
    def place(self) -> Place:
        return Place(
            platform=self.platform,
            workspace=self.workspace,
            channel=self.channel,
            thread=self.thread,
            visibility=self.visibility,
        )


NEWEST_FIRST = (col(TaskRow.number).desc(), col(TaskRow.created_at).desc())


def arrival(task: TaskRow) -> tuple[int, datetime]:
    """Sorts tasks oldest first."""
    return task.number, task.created_at


class TaskEvent(SQLModel, table=True):
    __tablename__ = "task_event"

    task_id: str = Field(primary_key=True, foreign_key="task.id", ondelete="CASCADE")
    revision: int = Field(primary_key=True)
    event: Event = Field(sa_column=Column(Stored(Event, "Event"), nullable=False))


@dataclass(frozen=True)
class Progress:
    """A task at one moment. A resumed task replaces its events, so show each snapshot afresh."""

    task: TaskRow
    events: tuple[Event, ...]
    ahead: int | None = None  # how many queued tasks are older, while this one is queued
    behind_own: bool = False  # it is queued while another task of its author runs


class Ready(NamedTuple):
    id: str
    platform: str
    author: str


_THIS = col(TaskRow.id) == bindparam("task")
_TASK = select(TaskRow).where(_THIS)
_SET = update(TaskRow).where(_THIS)
_NUMBER = col(TaskRow.number) + 0  # which keeps the database off an index that holds every task
_READY = (
    select(TaskRow.id, TaskRow.platform, TaskRow.author)
    .where(or_(TaskRow.state == State.QUEUED, TaskRow.state == State.RUNNING), TaskRow.platform != TERMINAL)
    .order_by(_NUMBER, col(TaskRow.created_at))
)
_AHEAD = select(func.count()).where(TaskRow.state == State.QUEUED, bindparam("number") > _NUMBER)
_BUSY = select(TaskRow.platform, TaskRow.author).where(
    TaskRow.state == State.RUNNING, TaskRow.platform != TERMINAL
)
_EVENTS = (
    select(col(TaskEvent.event)).where(TaskEvent.task_id == bindparam("id")).order_by(col(TaskEvent.revision))
)
_UNDELIVERED = (
    select(TaskRow.id, TaskRow.revision)
    .where(col(TaskRow.delivered) == false(), TaskRow.platform == bindparam("platform"))
    .order_by(col(TaskRow.created_at))
)


def progress(session: Session, task_id: str) -> Progress | None:
    task = session.exec(_TASK, params={"task": task_id}).first()
    if task is None:
        return None
    if task.state is not State.QUEUED:
        return Progress(task, events(session, task_id))
    ahead = run_sql(session, _AHEAD, number=task.number).scalar_one()
    behind_own = (task.platform, task.author) in run_sql(session, _BUSY).all()
    return Progress(task, events(session, task_id), ahead, behind_own)


def events(session: Session, task_id: str) -> tuple[Event, ...]:
    return tuple(run_sql(session, _EVENTS, id=task_id).scalars())


def ready(session: Session) -> list[Ready]:
    """The tasks that a worker should be running or about to, oldest first."""
    return [Ready(*row) for row in run_sql(session, _READY)]


def state(session: Session, task_id: str) -> State | None:
    return session.exec(select(col(TaskRow.state)).where(_THIS), params={"task": task_id}).first()


def terminals(session: Session) -> list[tuple[str, str | None]]:
    """The terminals' tasks that have not ended, newest first, each with its holder."""
    found = select(TaskRow.id, TaskRow.holder).where(
        col(TaskRow.state).in_(OPEN), TaskRow.platform == TERMINAL
    )
    return list(session.exec(found.order_by(_NUMBER.desc())))


def undelivered(session: Session, platform: str) -> dict[str, int]:
    """The revision of each task whose result has not been posted, oldest first."""
    return dict(run_sql(session, _UNDELIVERED, platform=platform).all())


def mark_delivered(session: Session, task_id: str) -> None:
    run_sql(session, _SET, task=task_id, delivered=True)


def set_reply_thread(session: Session, task_id: str, thread: str | None) -> None:
    run_sql(session, _SET, task=task_id, reply_thread=thread)
