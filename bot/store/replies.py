"""The model's replies to a running task, kept so that a resumed task does not pay for them again."""

from sqlalchemy import Column, bindparam, delete, insert, update
from sqlmodel import Field, Session, SQLModel, col, select

from agentcoder.agents.models.protocol import Reply
from agentcoder.agents.result import Usage
from agentcoder.bot.store.columns import Stored, UnreadableData
from agentcoder.bot.store.statements import run_sql
from agentcoder.bot.store.tasks import State, TaskRow


class TaskReply(SQLModel, table=True):
    __tablename__ = "task_reply"

    task_id: str = Field(primary_key=True, foreign_key="task.id", ondelete="CASCADE")
    key: str = Field(primary_key=True)
    digest: str = Field(primary_key=True)  # of the prompt, which an upgrade may have changed
    reply: Reply = Field(sa_column=Column(Stored(Reply, "Reply"), nullable=False))


_OF_TASK = col(TaskReply.task_id) == bindparam("task_id")
_THIS = (_OF_TASK, col(TaskReply.key) == bindparam("key"), col(TaskReply.digest) == bindparam("digest"))
_FIND = select(col(TaskReply.reply)).where(*_THIS)
_ADD = insert(TaskReply)
_DROP = delete(TaskReply).where(*_THIS)
_DROP_ALL = delete(TaskReply).where(_OF_TASK)
_SPEND = (
    update(TaskRow)
    .where(col(TaskRow.id) == bindparam("task"), col(TaskRow.state) != State.ENDED)
    .values(tokens=TaskRow.tokens + bindparam("spent"))
)


def find(session: Session, task_id: str, key: str, digest: str) -> Reply | None:
    try:
        return run_sql(session, _FIND, task_id=task_id, key=key, digest=digest).scalar()
    except UnreadableData:
        return None


def keep(session: Session, task_id: str, key: str, digest: str, reply: Reply) -> None:
    if run_sql(session, _SPEND, task=task_id, spent=reply.prompt_tokens + reply.completion_tokens).rowcount:
        run_sql(session, _DROP, task_id=task_id, key=key, digest=digest)
        run_sql(session, _ADD, task_id=task_id, key=key, digest=digest, reply=reply)


def usage(session: Session, task_id: str) -> Usage:
    try:
        replies = [row.reply for row in session.exec(select(TaskReply).where(TaskReply.task_id == task_id))]
    except UnreadableData:
        return Usage()
    return Usage(
        calls=len(replies),
        prompt_tokens=sum(reply.prompt_tokens for reply in replies),
        completion_tokens=sum(reply.completion_tokens for reply in replies),
    )


def discard(session: Session, task_id: str) -> None:
    run_sql(session, _DROP_ALL, task_id=task_id)
