"""How much a person and a workspace may use, and how much they have."""

from datetime import datetime, timedelta

from sqlmodel import Session

from agentcoder.bot.conversation.access import Visit
from agentcoder.bot.conversation.refusal import NotNow
from agentcoder.bot.core.card import Card, Text
from agentcoder.bot.core.channels import lowest
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.store import recent, threads
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.tasks import OPEN

WAITING_ROOM = 5  # follow-ups that may wait for a running task, beyond the limit on tasks


def check_limits(session: Session, policy: Policy, visit: Visit, draft: Draft) -> None:
    before = threads.task(session, other) if (other := draft.replaces or draft.parent_id) else None
    room = WAITING_ROOM if before and before.state in OPEN else 0
    for author, subject, tasks, tokens in (
        (draft.author.id, "You have", *_personal_limits(policy, visit)),
        (None, "This workspace has", policy.workspace_tasks, policy.workspace_tokens),
    ):
        if not tasks and not tokens:
            continue
        spent = threads.spent(session, draft.place, author, _midnight())
        if tokens and spent.tokens >= tokens:
            raise NotNow("Daily limit reached", f"{subject} used today's {tokens:,} tokens. {_come_back()}")
        if tasks and spent.unfinished >= tasks + room:
            raise NotNow(
                "Too many at once",
                f"{subject} {_tasks(spent.unfinished)} under way, and the limit is {tasks}. "
                "Come back when one has ended, usually within a few minutes.",
            )


def usage_card(session: Session, policy: Policy, visit: Visit) -> Card:
    def line(subject: str, author: str | None, tasks: int, tokens: int) -> Text:
        spent = threads.spent(session, visit.place, author, _midnight())
        priced = policy.prices.input or policy.prices.output
        money = priced and policy.prices.of(*recent.tokens(session, visit.place, author, _midnight()))
        cost = f", for {money}" if money else ""
        return Text(
            text=f"{subject}: {_tasks(spent.tasks)} and {_share(spent.tokens, tokens)} tokens{cost}. "
            f"Under way: {_share(spent.unfinished, tasks)}."
        )

    return Card(
        headline="Usage today",
        blocks=(
            line("You", visit.person.id, *_personal_limits(policy, visit)),
            line("This workspace", None, policy.workspace_tasks, policy.workspace_tokens),
        ),
        footer="The day starts at 00:00 UTC",
    )


def _personal_limits(policy: Policy, visit: Visit) -> tuple[int, int]:
    return lowest(policy.user_tasks, visit.channel.tasks), lowest(policy.user_tokens, visit.channel.tokens)


def _midnight() -> datetime:
    return now().replace(hour=0, minute=0, second=0, microsecond=0)


def _come_back() -> str:
    hours, minutes = divmod(-((now() - _midnight() - timedelta(days=1)) // timedelta(minutes=1)), 60)
    return f"Please come back at 00:00 UTC, in {hours} h {minutes} min."


def _share(used: int, limit: int) -> str:
    return f"{used:,} of {limit:,}" if limit else f"{used:,}"


def _tasks(count: int) -> str:
    return "1 task" if count == 1 else f"{count:,} tasks"
