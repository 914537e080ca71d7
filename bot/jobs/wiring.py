"""Opens the parts that the settings describe."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from agentcoder.agents.models.config import Progress
from agentcoder.agents.models.factory import open_model
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.intake import Intake
from agentcoder.bot.jobs.local import local_jobs
from agentcoder.bot.jobs.run import Engine
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.projects.loading import Projects
from agentcoder.bot.projects.repositories.reading import Repositories
from agentcoder.bot.store.database import open_store
from agentcoder.sandbox.factory import open_sandbox

Notify = Callable[[str], None]


def _quiet(news: object) -> None:
    pass


@asynccontextmanager
async def open_engine(
    settings: Settings, notify: Notify, progress: Progress, *, spares: int = 1, folders: bool = False
) -> AsyncIterator[Engine]:
    """The sandbox comes first, so that its faults are known before a model is downloaded."""
    async with (
        open_sandbox(settings.sandbox_config.model_copy(update={"warm": spares}), notify) as sandbox,
        open_model(settings.models, progress) as model,
    ):
        projects = Projects(settings.secrets, folders, repositories_of(settings))
        yield Engine(model, sandbox, Intake(settings.link_hosts, settings.secrets), projects)


def repositories_of(settings: Settings) -> Repositories:
    return Repositories(settings.repositories, settings.home / "repositories", settings.secrets)


@asynccontextmanager
async def open_local(
    settings: Settings, *, notify: Notify = _quiet, progress: Progress = _quiet
) -> AsyncIterator[Jobs]:
    """Jobs that run in this process, for the terminal and for Python callers."""
    async with (
        open_store(settings.database) as store,
        # One container is ready for the first task. Starting a second would only take a core from it.
        open_engine(settings, notify, progress, spares=0, folders=True) as engine,
        local_jobs(store, engine) as jobs,
    ):
        yield jobs
