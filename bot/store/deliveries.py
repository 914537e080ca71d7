"""The messages posted for each task. A post is noted before it is tried, so a crash cannot double it."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Column, bindparam, delete, insert, update
from sqlmodel import Field, Session, SQLModel, col, select

from agentcoder.bot.store.columns import choice, now
from agentcoder.bot.store.statements import run_sql
from agentcoder.bot.store.tasks import TaskRow, set_reply_thread


class Posting(StrEnum):
    PROGRESS = "progress"
    RESULT = "result"


class Delivery(SQLModel, table=True):
    task_id: str = Field(primary_key=True, foreign_key="task.id", ondelete="CASCADE")
    part: Posting = Field(sa_column=Column(choice(Posting), primary_key=True))
    begun_at: datetime = Field(default_factory=now)
    message_id: str | None = Field(default=None, index=True)  # until it is set, the post may or may not exist


_OF_TASK = col(Delivery.task_id) == bindparam("task")
_THIS = (_OF_TASK, col(Delivery.part) == bindparam("which"))
_NOTE = select(Delivery).where(*_THIS)
_ADD = insert(Delivery)
_SET = update(Delivery).where(*_THIS)
_MESSAGES = select(Delivery.part, Delivery.message_id).where(_OF_TASK)


def begin(session: Session, task_id: str, part: Posting, thread: str | None) -> Delivery | None:
    """Note that a post is about to be tried in `thread`, or give the note of an earlier try."""
    set_reply_thread(session, task_id, thread)  # which also locks the task
    earlier = session.exec(_NOTE, params={"task": task_id, "which": part}).first()
    if earlier is None:
        run_sql(session, _ADD, task_id=task_id, part=part, begun_at=now())
    return earlier


def finish(session: Session, task_id: str, part: Posting, message_id: str) -> None:
    run_sql(session, _SET, task=task_id, which=part, message_id=message_id)


def forget(session: Session, task_id: str, part: Posting, message_id: str | None = None) -> None:
    """For a post that is known not to have happened, or for a message that has been deleted."""
    session.exec(delete(Delivery).filter_by(task_id=task_id, part=part, message_id=message_id))


def messages(session: Session, task_id: str) -> dict[Posting, str | None]:
    """Each post that was begun, with its message once that is known."""
    return dict(run_sql(session, _MESSAGES, task=task_id).all())


def task_of_message(session: Session, platform: str, channel: str, message_id: str) -> TaskRow | None:
    query = select(TaskRow).join(Delivery).where(col(Delivery.message_id) == message_id)
    return session.exec(query.where(TaskRow.platform == platform, TaskRow.channel == channel)).first()
