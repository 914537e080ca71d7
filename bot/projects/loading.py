"""The one place where a task's `Origin` becomes a `Project`."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from agentcoder.agents.files import Project
from agentcoder.agents.request import Origin
from agentcoder.bot.projects.folders import snapshot
from agentcoder.bot.projects.repositories.reading import Repositories
from agentcoder.bot.projects.sending import ProjectError, gathered


@dataclass(frozen=True)
class Projects:
    secrets: tuple[str, ...] = ()
    folders: bool = False  # only where whoever asks is the user of this process, so never in a server
    repositories: Repositories | None = None

    async def load(self, origin: Origin) -> Project:
        """A `ProjectError` ends the task, with its message."""
        if origin.kind == "archive":
            if not origin.files:
                raise ProjectError(f"I no longer have {origin.name}: attach it again.")
            encodings = origin.encodings
            files = ((path, text.encode(encodings.get(path, "utf-8"))) for path, text in origin.files.items())
            return await asyncio.to_thread(gathered, origin.name, files, self.secrets)
        if origin.kind == "repository" and self.repositories:
            return await self.repositories.project(origin.name, origin.commit)
        if origin.kind == "folder" and self.folders:
            return await asyncio.to_thread(snapshot, Path(origin.name), self.secrets)
        raise ProjectError(f"I cannot open a {origin.kind} from here: attach the project as a zip.")
