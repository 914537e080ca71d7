"""One task for each changed function, and one summary of them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from agentcoder.agents.concurrency import together
from agentcoder.agents.request import Request, Target
from agentcoder.agents.result import Verdict
from agentcoder.bot.store.tasks import TaskRow
from agentcoder.bot.verifying.changes import Changes
from agentcoder.bot.verifying.summary import OVER_THE_LIMIT, ChangesSummary, Checked

AT_ONCE = 4


async def check_all(
    changes: Changes, solve: Callable[[Request], Awaitable[TaskRow]], tell: Callable[[str], None]
) -> list[Checked]:
    slots, ended = asyncio.Semaphore(AT_ONCE), list[Target]()

    async def check(target: Target) -> Checked:
        async with slots:
            task = await solve(changes.request(target))
        assert task.result is not None
        checked = Checked.of(target, task.result, task.id)
        ended.append(target)
        tell(f"{len(ended)} of {len(changes.targets)}: {target.name} in {target.path}, {checked.outcome}")
        return checked

    return await together(map(check, changes.targets))


def summarised(changes: Changes, checked: Sequence[Checked], *, strict: bool = False) -> ChangesSummary:
    """What cannot be checked fails only where `strict`. What could have been checked always does."""
    is_whole = not any(strict or one.reason == OVER_THE_LIMIT for one in changes.skipped)
    return ChangesSummary(
        passed=is_whole and all(one.verdict is Verdict.VERIFIED for one in checked),
        since=changes.since,
        checked=tuple(checked),
        skipped=tuple(changes.skipped),
    )
