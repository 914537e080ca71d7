"""One request from a Python program."""

from collections.abc import Mapping
from os import PathLike

from agentcoder.agents.models.protocol import ModelError
from agentcoder.agents.request import MAX_REQUEST_BYTES, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.attachments import read_text, read_uploads
from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.core.incoming import Upload
from agentcoder.bot.core.masking import mask, mask_request
from agentcoder.bot.core.settings import Settings, goal_named, language_named
from agentcoder.bot.jobs.local import end_abandoned
from agentcoder.bot.jobs.wiring import open_local
from agentcoder.bot.local.attending import submit
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.projects.archives import project_among
from agentcoder.bot.projects.folders import origin_of
from agentcoder.bot.store import tasks
from agentcoder.bot.store.database import open_store
from agentcoder.sandbox.protocol import SandboxError


def make_request(
    settings: Settings,
    text: str,
    files: Mapping[str, str | bytes],
    language: str | None,
    goal: str | None,
    project: str | PathLike[str] | None = None,
) -> Request:
    uploads = (
        Upload(name=name, data=data.encode() if isinstance(data, str) else data)
        for name, data in files.items()
    )
    origin, others = project_among(uploads, None if project is None else origin_of(project))
    attachments, screenshots = read_uploads(others)
    everything = "".join([text, *(file.text for file in attachments)])
    if not everything.strip() and not screenshots:
        raise UsageError("The request is empty: say what you need.")
    if len(everything.encode()) > MAX_REQUEST_BYTES:
        raise UsageError(
            f"The request is over {MAX_REQUEST_BYTES // 1000} kB: send only the part that matters."
        )
    request = Request(
        text=read_text("The request", text.encode()),
        attachments=attachments,
        screenshots=screenshots,
        origin=origin,
        goal=None if goal is None else goal_named(goal),
        language=language and language_named(language),
        default_language=language_named(settings.language),
    )
    return mask_request(request, settings.secrets)


async def solve_request(settings: Settings, request: Request, parent_id: str | None) -> Solution:
    options = settings.options()
    try:
        if parent_id is not None:
            await check_parent(settings, parent_id)
        async with open_local(settings) as jobs:
            task = await submit(jobs, request, options, parent_id)
            return Solution.of(await jobs.ended(task.id))
    except (ModelError, SandboxError, StoreError) as error:
        message = mask(str(error), settings.secrets)
        result = Result(verdict=Verdict.ERROR, strategy=options.strategy, message=message)
        return Solution.of_result(result, parent_id=parent_id)


async def check_parent(settings: Settings, parent_id: str) -> None:
    async with open_store(settings.database) as store:
        await end_abandoned(store)
        parent = await store.read(tasks.progress, parent_id) if parent_id.isalnum() else None
    if parent is None or parent.task.platform != tasks.TERMINAL or parent.task.result is None:
        raise UsageError(f"There is no result {parent_id!r}: use the id of an earlier one.")
