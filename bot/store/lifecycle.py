"""Every change to a task's state. Each locks the task's row first, so they never interleave."""

from dataclasses import dataclass

from sqlalchemy import bindparam, delete, func, insert, update
from sqlmodel import Session, col, or_, select

from agentcoder.agents.events import Delayed, Event
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.errors import QueueFull
from agentcoder.bot.store import lineage, replies, snippets, tasks, threads, workers
from agentcoder.bot.store.columns import UnreadableData, now
from agentcoder.bot.store.statements import run_sql
from agentcoder.bot.store.tasks import TERMINAL, State, TaskEvent, TaskRow

MAX_INTERRUPTIONS = 10  # a task that takes its worker down must not do so for ever

_THIS = col(TaskRow.id) == bindparam("task")
_REVISE = update(TaskRow).values(revision=TaskRow.revision + 1)
_LOCK = select(TaskRow).where(_THIS).with_for_update()
_WAITING = select(func.count()).where(
    or_(TaskRow.state == State.WAITING, TaskRow.state == State.QUEUED), TaskRow.platform != TERMINAL
)
_LAST_NUMBER = select(func.coalesce(func.max(TaskRow.number), 0))
_REVISE_HELD = _REVISE.where(
    _THIS, col(TaskRow.run) == bindparam("held"), col(TaskRow.state) == State.RUNNING
).returning(col(TaskRow.revision))
_ADD_EVENT = insert(TaskEvent)
_DROP_EVENTS = delete(TaskEvent).where(col(TaskEvent.task_id) == bindparam("task"))
_RELEASE_FOLLOW_UPS = _REVISE.where(
    col(TaskRow.parent_id) == bindparam("parent"), col(TaskRow.state) == State.WAITING
).values(state=State.QUEUED)
_RUNNING = select(TaskRow.id, TaskRow.run).where(TaskRow.state == State.RUNNING)


@dataclass(frozen=True)
class Tenure:
    """The right to write to a task, which lasts until it ends or is started again."""

    task_id: str
    run: int


def add(session: Session, task: TaskRow, limit: int | None) -> TaskRow:
    """Store the task, or give the one that its key already names."""
    if earlier := threads.task_with_key(session, task.place, task.key):
        return earlier
    if limit is not None and run_sql(session, _WAITING).scalar_one() >= limit:
        raise QueueFull(f"The queue is full, with {limit} requests waiting: ask again in a few minutes.")
    if _must_wait(session, task):
        task.state = State.WAITING
    elif task.parent_id and (parent := session.get(TaskRow, task.parent_id)) and parent.silent:
        task.parent_id = parent.parent_id  # it ended a moment ago
    task.number = run_sql(session, _LAST_NUMBER).scalar_one() + 1
    session.add(task)
    return task


def start(session: Session, task_id: str, holder: str = "") -> tuple[Tenure, Request, Options] | None:
    """Take the task over from any earlier run. None where it has ended, or another worker is still at it."""
    try:
        task = _lock(session, task_id)
    except UnreadableData:
        _blank(session, task_id)
        _give_up(session, task_id, "This release of agentcoder cannot read the stored request")
        return None
    if task is None or task.state not in (State.QUEUED, State.RUNNING):
        return None
    if task.state is State.RUNNING:
        if task.holder != holder and task.holder in workers.beats(session):
            return None
        task.interruptions += 1
    if task.interruptions >= MAX_INTERRUPTIONS:
        _give_up(session, task_id, f"The task was interrupted {MAX_INTERRUPTIONS} times")
        return None
    task.state, task.holder, task.started_at = State.RUNNING, holder, task.started_at or now()
    task.run += 1
    task.revision += 1
    return Tenure(task.id, task.run), lineage.in_context(session, task), task.options


def amend(session: Session, task_id: str, request: Request) -> bool:
    """Give an unfinished task another request, on which it starts again. False where it has ended."""
    task = _lock(session, task_id)
    if task is None or task.state is State.ENDED:
        return False
    task.request = request.model_copy(update={"overheard": request.overheard and _is_unread(session, task)})
    if task.state is State.RUNNING:
        task.state = State.QUEUED
    task.revision += 1
    run_sql(session, _DROP_EVENTS, task=task_id)
    return True


def pin(session: Session, tenure: Tenure, commit: str | None) -> None:
    """A resumed task then reads the same files, for which its journal has the replies."""
    task = _lock(session, tenure.task_id)
    if task and task.run == tenure.run and (origin := task.request.origin):
        task.request = task.request.model_copy(
            update={"origin": origin.model_copy(update={"commit": commit})}
        )


def record(session: Session, tenure: Tenure, event: Event, *, afresh: bool = False) -> None:
    """Append an event. `afresh` first drops those of earlier tries, which this one will repeat."""
    revision = run_sql(session, _REVISE_HELD, task=tenure.task_id, held=tenure.run).scalar()
    if revision is None:
        return
    if afresh:
        run_sql(session, _DROP_EVENTS, task=tenure.task_id)
    run_sql(session, _ADD_EVENT, task_id=tenure.task_id, revision=revision, event=event)


def end(session: Session, task_id: str, result: Result, *, run: int | None = None) -> bool:
    """Store the one result, unless the task has one or `run` has lost it, and let its follow-ups start."""
    task = _lock(session, task_id)
    if task is None or task.state is State.ENDED:
        return False
    if run is not None and (run, State.RUNNING) != (task.run, task.state):
        return False
    task.state, task.ended_at = State.ENDED, now()
    if result.verdict in (Verdict.STOPPED, Verdict.ERROR):
        seconds = (task.ended_at - (task.started_at or task.ended_at)).total_seconds()
        usage = replies.usage(session, task_id).model_copy(update={"seconds": round(max(seconds, 0), 2)})
        result = result.model_copy(update={"strategy": task.options.strategy, "usage": usage})
    task.result, task.verdict = result, result.verdict
    task.revision += 1
    if _is_silent(session, task, result):
        _pass_over(session, task)
    replies.discard(session, task_id)
    snippets.settle(session, task, result)
    run_sql(session, _RELEASE_FOLLOW_UPS, parent=task_id)
    return True


def held(session: Session) -> set[Tenure]:
    return {Tenure(task_id, run) for task_id, run in run_sql(session, _RUNNING)}


def _lock(session: Session, task_id: str) -> TaskRow | None:
    return session.exec(_LOCK, params={"task": task_id}).first()


def _is_unread(session: Session, task: TaskRow) -> bool:
    return all(isinstance(event, Delayed) for event in tasks.events(session, task.id))


def _is_silent(session: Session, task: TaskRow, result: Result) -> bool:
    """An overheard message that was never read counts as talk, though an error is told where it had code."""
    request = task.request
    has_code = bool(request.attachments) or "```" in request.text
    cut_short = result.verdict is Verdict.STOPPED or (result.verdict is Verdict.ERROR and not has_code)
    return result.ignored or (request.overheard and cut_short and _is_unread(session, task))


def _pass_over(session: Session, task: TaskRow) -> None:
    """Its follow-ups get its parent, and hear its words as a part of the discussion."""
    task.silent = True
    for child in session.exec(select(TaskRow).filter_by(parent_id=task.id).with_for_update()).all():
        context = (*task.request.context, task.request.text, *child.request.context)
        child.request = child.request.model_copy(update={"context": context})
        child.parent_id = task.parent_id
        if child.state is State.WAITING and not _must_wait(session, child):
            child.state = State.QUEUED
        child.revision += 1
    session.flush()


def _must_wait(session: Session, task: TaskRow) -> bool:
    state = select(TaskRow.state).where(TaskRow.id == task.parent_id).with_for_update()
    return task.parent_id is not None and session.exec(state).first() not in (None, State.ENDED)


def _blank(session: Session, task_id: str) -> None:
    """Make a task readable again, so that its thread can be told."""
    session.exec(update(TaskRow).filter_by(id=task_id).values(request=Request(text=""), options=Options()))
    run_sql(session, _DROP_EVENTS, task=task_id)


def _give_up(session: Session, task_id: str, cause: str) -> None:
    message = f"{cause}, so it could not be resumed: please ask again."
    end(session, task_id, Result(verdict=Verdict.ERROR, message=message))
