"""Chooses a backend and opens a sandbox on it."""

import asyncio
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path
from pydantic import BaseModel, Field

from agentcoder.sandbox.container import Backend, Notify
from agentcoder.sandbox.images import RECIPES
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.policy import Limits
from agentcoder.sandbox.pool import Pool
from agentcoder.sandbox.protocol import Bundle, SandboxError


class SandboxConfig(BaseModel, frozen=True):
    backend: Literal["auto", "docker", "bubblewrap"] = "auto"
    fallback: bool = True  # whether `auto` may use bubblewrap where Docker cannot be reached
    packages: tuple[str, ...] = ()  # pip requirements; "data" stands for the ready set
    languages: tuple[str, ...] = ()  # those that are switched on; empty for all
    runtime: str | None = None  # a Docker runtime such as "runsc"
    containers: int = Field(default=16, ge=1)  # in use at once; further sessions wait
    warm: int = Field(default=1, ge=0)  # started ahead of need, for each language in use
    limits: Limits = Limits()
    cache: Path = Field(default_factory=lambda: user_cache_path("agentcoder") / "sandbox")


def _quietly(text: str) -> None:
    """Tells nobody."""


@asynccontextmanager
async def open_sandbox(config: SandboxConfig, notify: Notify = _quietly) -> AsyncIterator[Pool]:
    """Builds the Python image if need be, and checks that the limits apply."""
    async with _backend(config, notify) as backend:
        recipe = partial(_recipe, config.packages)
        pool = Pool(
            backend,
            recipe,
            notify,
            limits=config.limits,
            containers=config.containers,
            warm=config.warm,
            languages=config.languages or tuple(RECIPES),
        )
        try:
            await pool.warm_up("python")
            yield pool
        finally:
            await pool.close()


async def check_sandbox(config: SandboxConfig) -> str:
    """The name of the backend that would be used, or a SandboxError. Builds and downloads nothing."""
    _recipe(config.packages, "python")
    async with _backend(config, _quietly) as backend:
        return backend.title


async def try_sandbox(config: SandboxConfig) -> str:
    """Like `check_sandbox`, but it builds the Python image if need be, and runs a test in it."""
    test = "from trial import two\n\ndef test_two():\n    assert two == 2\n"
    files = {"trial.py": "two = 2\n", "test_trial.py": test}
    bundle = Bundle(files=files, code_file="trial.py", test_file="test_trial.py")
    async with open_sandbox(config.model_copy(update={"warm": 0})) as pool, pool.session("python") as session:
        [outcome] = (await session.test(bundle, ["test_two"])).outcomes
    if outcome.status != "passed":
        raise SandboxError(f"A trivial test fails in the sandbox ({outcome.message}): report this fault.")
    return await check_sandbox(config)


async def build_images(
    config: SandboxConfig, notify: Notify = _quietly, languages: Sequence[str] = ("python",)
) -> list[str]:
    """The names of the languages' images, which are built unless they exist."""
    recipes = [_recipe(config.packages, language) for language in languages]
    async with _backend(config, notify) as backend:
        return [await asyncio.to_thread(backend.build, recipe, notify) for recipe in recipes]


@cache
def _recipe(packages: tuple[str, ...], language: str) -> Recipe:
    if language not in RECIPES:
        raise SandboxError(f"The sandbox cannot run {language!r}: choose one of {', '.join(RECIPES)}.")
    return RECIPES[language](packages)


@asynccontextmanager
async def _backend(config: SandboxConfig, notify: Notify) -> AsyncIterator[Backend]:
    backend, notice = await asyncio.to_thread(_choose, config)
    if notice:
        notify(notice)
    try:
        yield backend
    finally:
        backend.close()


def _choose(config: SandboxConfig) -> tuple[Backend, str]:
    # Imported late: the Docker SDK is slow to load, and every command reads this module's settings.
    from agentcoder.sandbox.bubblewrap import Bubblewrap
    from agentcoder.sandbox.docker import Docker

    if config.backend == "bubblewrap":
        if config.runtime:
            raise SandboxError(f"The runtime {config.runtime!r} needs Docker: unset it, or use Docker.")
        return Bubblewrap(config.cache), ""
    try:
        return Docker(config.cache, config.runtime), ""
    except SandboxError as error:
        if config.backend == "docker" or not config.fallback or config.runtime or sys.platform != "linux":
            raise
        no_docker = str(error)
    try:
        return Bubblewrap(config.cache), f"{no_docker.partition(':')[0]}, so code runs in bubblewrap."
    except SandboxError as error:
        raise SandboxError(f"{no_docker.rstrip('.')}; without Docker, {error}") from error
