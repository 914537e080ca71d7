"""Tasks and their events, which are the record of all work, and the ways to read them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Column, Index, bindparam, false, func, update
from sqlmodel import Field, Session, SQLModel, col, or_, select

from agentcoder.agents.events import Event
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.place import Place, Visibility
from agentcoder.bot.store.columns import Stored, choice, new_id, now
from agentcoder.bot.store.statements import run_sql

TERMINAL = "terminal"  # the platform whose tasks run in the process that asked


class State(StrEnum):
    WAITING = "waiting"  # for its parent to end
    QUEUED = "queued"
    RUNNING = "running"
    ENDED = "ended"


OPEN = (State.WAITING, State.QUEUED, State.RUNNING)


class Task(SQLModel, table=True):
    __table_args__ = (
        Index("ix_task_key", "key", "platform", "workspace", "channel", unique=True),
        Index("ix_task_state", "state", "created_at"),
        Index("ix_task_delivered", "delivered", "platform"),
        Index("ix_task_thread", "channel", "reply_thread", "created_at"),
        Index("ix_task_author", "author", "workspace", "created_at"),
        Index("ix_task_workspace", "workspace", "created_at"),
    )

    id: str = Field(default_factory=new_id, primary_key=True)
    key: str  # names what started the task, so that a repeat of it is the same task
    parent_id: str | None = Field(default=None, index=True)  # may outlive the parent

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


class TaskEvent(SQLModel, table=True):
    __tablename__ = "task_event"

    task_id: str = Field(primary_key=True, foreign_key="task.id", ondelete="CASCADE")
    revision: int = Field(primary_key=True)
    event: Event = Field(sa_column=Column(Stored(Event, "Event"), nullable=False))


@dataclass(frozen=True)
class Progress:
    """A task at one moment. A resumed task replaces its events, so show each snapshot afresh."""

    task: Task
    events: tuple[Event, ...]
    ahead: int | None = None  # how many queued tasks are older, while this one is queued


class Ready(NamedTuple):
    id: str
    platform: str
    author: str


_THIS = col(Task.id) == bindparam("task")
_TASK = select(Task).where(_THIS)
_SET = update(Task).where(_THIS)
_READY = (
    select(Task.id, Task.platform, Task.author)
    .where(or_(Task.state == State.QUEUED, Task.state == State.RUNNING), Task.platform != TERMINAL)
    .order_by(col(Task.created_at))
)
_AHEAD = select(func.count()).where(Task.state == State.QUEUED, Task.created_at < bindparam("created_at"))
_EVENTS = (
    select(col(TaskEvent.event)).where(TaskEvent.task_id == bindparam("id")).order_by(col(TaskEvent.revision))
)
_UNDELIVERED = (
    select(Task.id, Task.revision)
    .where(col(Task.delivered) == false(), Task.platform == bindparam("platform"))
    .order_by(col(Task.created_at))
)


def progress(session: Session, task_id: str) -> Progress | None:
    task = session.exec(_TASK, params={"task": task_id}).first()
    if task is None:
        return None
    ahead = None
    if task.state is State.QUEUED:
        ahead = run_sql(session, _AHEAD, created_at=task.created_at).scalar_one()
    return Progress(task, events(session, task_id), ahead)


def events(session: Session, task_id: str) -> tuple[Event, ...]:
    return tuple(run_sql(session, _EVENTS, id=task_id).scalars())


def ready(session: Session) -> list[Ready]:
    """The tasks that a worker should be running or about to, oldest first."""
    return [Ready(*row) for row in run_sql(session, _READY)]


def is_queued(session: Session, task_id: str) -> bool:
    return session.exec(select(Task.state).where(_THIS), params={"task": task_id}).first() is State.QUEUED


def undelivered(session: Session, platform: str) -> dict[str, int]:
    """The revision of each task whose result has not been posted, oldest first."""
    return dict(run_sql(session, _UNDELIVERED, platform=platform).all())


def mark_delivered(session: Session, task_id: str) -> None:
    run_sql(session, _SET, task=task_id, delivered=True)


def set_reply_thread(session: Session, task_id: str, thread: str | None) -> None:
    run_sql(session, _SET, task=task_id, reply_thread=thread)
