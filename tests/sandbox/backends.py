"""Real sandboxes with small limits, so that tests reach them quickly."""

import asyncio
from contextlib import asynccontextmanager, suppress

import pytest

from agentcoder.sandbox.factory import SandboxConfig, check_sandbox, open_sandbox
from agentcoder.sandbox.policy import MB, Limits
from agentcoder.sandbox.protocol import Bundle, MissingToolchain, SandboxError

BACKENDS = ("docker", "bubblewrap")
SMALL = Limits(memory=256 * MB, processes=40, disk=16 * MB, files=500)


async def config_for(backend, **settings):
    config = SandboxConfig(**{"backend": backend, "limits": SMALL, "warm": 0} | settings)
    try:
        await check_sandbox(config)
    except SandboxError as error:
        pytest.skip(f"missing: {error}")
    return config


async def quickest():
    """For tests that are not about the sandbox: bubblewrap starts in half the time that Docker takes."""
    with suppress(SandboxError):
        return await check_sandbox(SandboxConfig(backend="bubblewrap"))
    return "docker"


@asynccontextmanager
async def opened(backend, **settings):
    async with open_sandbox(await config_for(backend, **settings)) as sandbox:
        yield sandbox


async def require(sandbox, language):
    """Skips the test where the language's image cannot be built."""
    try:
        await sandbox.warm_up(language)
    except MissingToolchain as error:
        pytest.skip(f"missing: {error}")


async def until(condition):
    async with asyncio.timeout(90):
        while not await asyncio.to_thread(condition):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


def tree(files):
    """The first file is the code, and the last the tests."""
    return Bundle(files=files, code_file=next(iter(files)), test_file=next(reversed(files)))


def statuses(report):
    return [outcome.status for outcome in report.outcomes]
