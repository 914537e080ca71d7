"""What Prometheus is told. Counters are for this process, and gauges for the whole database."""

from prometheus_client import Counter, Gauge, Histogram
from sqlalchemy import false, func
from sqlmodel import Session, col, select

from agentcoder.agents.result import Result
from agentcoder.bot.store import workers
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.tasks import OPEN, TERMINAL, State, TaskRow

_RESULTS = Counter("agentcoder_results", "Tasks that this worker ran to a result", ["verdict"])
_TOKENS = Counter("agentcoder_tokens", "Tokens that those tasks used", ["kind"])
_SECONDS = Histogram(
    "agentcoder_task_seconds", "How long those tasks ran", buckets=(1, 2, 5, 10, 20, 30, 60, 120, 300, 900)
)
_TASKS = Gauge("agentcoder_tasks", "Tasks that have not ended", ["state"])
_OLDEST = Gauge("agentcoder_oldest_queued_seconds", "The age of the oldest queued task")
_UNDELIVERED = Gauge("agentcoder_undelivered_results", "Results that are stored but not yet posted")
_WORKERS = Gauge("agentcoder_workers", "Processes with a heartbeat")


def count(result: Result) -> None:
    _RESULTS.labels(result.verdict).inc()
    _TOKENS.labels("prompt").inc(result.usage.prompt_tokens)
    _TOKENS.labels("completion").inc(result.usage.completion_tokens)
    _SECONDS.observe(result.usage.seconds)


def refresh(session: Session) -> None:
    for state in OPEN:
        waiting = select(func.count(), func.min(TaskRow.created_at))
        tasks, oldest = session.exec(
            waiting.where(TaskRow.state == state, TaskRow.platform != TERMINAL)
        ).one()
        _TASKS.labels(state).set(tasks)
        if state is State.QUEUED:
            _OLDEST.set((now() - oldest).total_seconds() if tasks else 0)
    _UNDELIVERED.set(undelivered_results(session))
    _WORKERS.set(len(workers.beats(session)))


def undelivered_results(session: Session) -> int:
    return sum(
        state == State.ENDED
        for state in session.exec(select(TaskRow.state).where(col(TaskRow.delivered) == false()))
    )
