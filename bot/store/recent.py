"""What recent results add up to."""

from collections import Counter
from datetime import datetime

from sqlmodel import Session, col, select

from agentcoder.bot.core.place import Place
from agentcoder.bot.store.tasks import TaskRow

MOST_SEARCHED = 500
_RESULTS = (
    select(col(TaskRow.result)).where(col(TaskRow.ended_at).is_not(None)).execution_options(yield_per=20)
)


def tokens(session: Session, place: Place, author: str | None, since: datetime) -> tuple[int, int]:
    """The prompt and completion tokens of a person's, or a workspace's, tasks that have ended."""
    query = _RESULTS.where(TaskRow.platform == place.platform, TaskRow.workspace == place.workspace)
    query = query.where(TaskRow.created_at >= since, *([TaskRow.author == author] if author else []))
    used = [result.usage for result in session.exec(query) if result]
    return sum(one.prompt_tokens for one in used), sum(one.completion_tokens for one in used)


def missing_packages(session: Session, remedy: str) -> Counter[str]:
    """How many of the latest tasks wanted each package that the sandbox lacked, and named this remedy."""
    query = _RESULTS.order_by(col(TaskRow.ended_at).desc()).limit(MOST_SEARCHED)
    results = (result for result in session.exec(query) if result and remedy in (result.obstacle or ""))
    return Counter(name for result in results for name in result.missing)
