"""The tools that need the engine. Their documentation is what the client's model reads."""

import asyncio
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from agentcoder.agents.result import Verdict
from agentcoder.bot.core.attachments import AttachmentError
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.paths import expand
from agentcoder.bot.local.attending import attend
from agentcoder.bot.local.calling import check_parent, make_request
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.platforms.mcp.calls import answered, steps_to
from agentcoder.bot.platforms.mcp.engine import Tell, WarmEngine
from agentcoder.bot.projects.settings import own_settings
from agentcoder.bot.verifying import MOST_FUNCTIONS
from agentcoder.bot.verifying.changes import find_changes
from agentcoder.bot.verifying.checking import check_all, summarised
from agentcoder.bot.verifying.summary import ChangesSummary

Files = Annotated[dict[str, str], Field(description="Relative paths, each with the file's whole text.")]
Spec = Annotated[
    str, Field(description="What the code should do, in the words of whoever asked for it. Not how it works.")
]


class Coding:
    def __init__(self, engine: WarmEngine) -> None:
        self._engine = engine

    async def write_code(
        self,
        context: Context[Any, Any],
        request: Annotated[str, Field(description="What is wanted, with an example such as f(2) -> 4.")],
        files: Files | None = None,
        language: Annotated[str | None, Field(description="By default, read from the request.")] = None,
        parent_id: Annotated[str | None, Field(description="The id of a result to follow up.")] = None,
    ) -> Solution:
        """Write, fix or change code, and test it in a sandbox with tests whose author never sees it.

        Trust the code only where `verdict` is "verified", and read `assumptions`. To answer a `question`,
        call again with `parent_id`. Nothing is written to disk: save what you need from `files`.
        """
        return await answered(context, partial(self._solve, request, files or {}, language, None, parent_id))

    async def verify_code(self, context: Context[Any, Any], files: Files, spec: Spec = "") -> Solution:
        """Check code with blind tests and an independent program, without changing it.

        With no `spec`, the code's documentation is the specification. Where a test fails, `failures` starts
        with the smallest input, and `cause` says why the specification bears it out.
        """
        if not any(text.strip() for text in files.values()):
            raise ToolError("There is no code to verify: give each file's whole text in `files`.")
        return await answered(context, partial(self._solve, spec, files, None, "review", None))

    async def verify_changes(
        self,
        context: Context[Any, Any],
        project: Annotated[str, Field(description="The absolute path of a folder that Git tracks.")],
        since: Annotated[str, Field(description="A commit or branch. HEAD means uncommitted work.")] = "HEAD",
        spec: Spec = "",
        limit: Annotated[int, Field(ge=1, description="The most functions to check.")] = MOST_FUNCTIONS,
    ) -> ChangesSummary:
        """Check each function that has changed in a project, inside that project, without changing it.

        A function is held to its documentation, and to `spec`. One that has no documentation, and that
        `spec` does not name, is listed in `skipped`: nothing is known of those, even where `passed` is true.
        """

        async def work(tell: Tell) -> ChangesSummary:
            if not expand(Path(project)).is_absolute():
                raise UsageError(f"{project!r} is a relative path: give the project's absolute one.")
            find = partial(find_changes, own_settings(), Path(project), since, spec=spec, limit=limit)
            changes = await asyncio.to_thread(find)
            if not changes.targets:
                return summarised(changes, [])
            ready = await self._engine.ready(tell)
            return summarised(
                changes, await check_all(changes, partial(attend, ready.jobs, ready.settings), tell)
            )

        return await answered(context, work)

    async def _solve(
        self,
        text: str,
        files: Mapping[str, str],
        language: str | None,
        goal: str | None,
        parent_id: str | None,
        tell: Tell,
    ) -> Solution:
        try:
            request = make_request(own_settings(), text, files, language, goal)
        except AttachmentError as error:
            raise UsageError(str(error)) from error
        ready = await self._engine.ready(tell)
        if parent_id:
            await check_parent(ready.settings, parent_id)
        task = await attend(ready.jobs, ready.settings, request, parent_id or None, steps_to(tell))
        solution = Solution.of(task)
        if solution.verdict is Verdict.ERROR:
            raise ToolError(mask(solution.message or "The request failed.", ready.settings.secrets))
        return solution
