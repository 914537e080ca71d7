"""Heartbeats. They are counts and not times, so that machines need not agree on the time."""

from sqlalchemy import bindparam, delete, update
from sqlmodel import Field, Session, SQLModel, col, select

from agentcoder.bot.store.statements import run_sql


class WorkerRow(SQLModel, table=True):
    __tablename__ = "worker"

    id: str = Field(primary_key=True)
    beats: int = 0


_BEAT = update(WorkerRow).where(col(WorkerRow.id) == bindparam("worker")).values(beats=WorkerRow.beats + 1)
_BEATS = select(WorkerRow.id, WorkerRow.beats)


def beat(session: Session, worker_id: str) -> dict[str, int]:
    """Count one beat, and give every worker's count."""
    if not run_sql(session, _BEAT, worker=worker_id).rowcount:
        session.add(WorkerRow(id=worker_id))
        session.flush()
    return beats(session)


def beats(session: Session) -> dict[str, int]:
    return dict(run_sql(session, _BEATS).all())


def remove(session: Session, worker_id: str) -> None:
    session.exec(delete(WorkerRow).filter_by(id=worker_id))
