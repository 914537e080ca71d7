"""A task of the terminal's user."""

from collections.abc import Callable

from agentcoder.agents.request import Options, Request
from agentcoder.bot.cli.terminal.user import HERE, USER
from agentcoder.bot.conversation.masking import mask_request
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.settings import Settings
from agentcoder.bot.store.columns import new_id
from agentcoder.bot.store.tasks import Progress, Task


async def submit(jobs: Jobs, request: Request, options: Options, parent_id: str | None) -> Task:
    return await jobs.submit(
        key=new_id(), place=HERE, author=USER, request=request, options=options, parent_id=parent_id
    )


async def attend(
    jobs: Jobs,
    settings: Settings,
    request: Request,
    parent_id: str | None = None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> Task:
    """The task once it has ended. If the caller is cancelled, the task is stopped."""
    task = await submit(jobs, mask_request(request, settings.secrets), settings.options(), parent_id)
    try:
        async for progress in jobs.follow(task.id):
            task = progress.task
            watch(progress)
    finally:
        if task.result is None:
            await jobs.stop(task.id)
    return task
