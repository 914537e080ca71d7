"""A task of the terminal's user."""

from collections.abc import Callable

from agentcoder.agents.request import Options, Request
from agentcoder.bot.core.masking import mask_request
from agentcoder.bot.core.place import Person, Place, Visibility
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store.columns import new_id
from agentcoder.bot.store.tasks import TERMINAL, Progress, TaskRow

USER = Person(id="local", name="you", moderator=True)
HERE = Place(platform=TERMINAL, workspace="local", channel="local", visibility=Visibility.DIRECT)


async def submit(jobs: Jobs, request: Request, options: Options, parent_id: str | None) -> TaskRow:
    return await jobs.submit(
        key=new_id(), place=HERE, author=USER, request=request, options=options, parent_id=parent_id
    )


async def attend(
    jobs: Jobs,
    settings: Settings,
    request: Request,
    parent_id: str | None = None,
    watch: Callable[[Progress], None] = lambda progress: None,
) -> TaskRow:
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
