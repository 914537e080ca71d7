"""What every test may rely on: no real settings, a home of its own, and the real sandbox."""

import gc
import os
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import filterfalse
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from agentcoder.bot.core.environment import PREFIXES
from agentcoder.sandbox.factory import build_images
from agentcoder.sandbox.policy import Limits
from tests.sandbox.backends import config_for, opened, quickest

gc.set_threshold(50_000)  # as the command does
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

LONGEST = ("test_conformance", "test_faults", "test_hard_cases", "test_kinds", "test_worker", "test_ask")
# Of the files whose tests run code in the sandbox, only these are in the quick suite.
CORE = {
    "agents/engine/test_answers.py",
    "agents/engine/test_promises.py",
    "agents/engine/test_verdict.py",
    "bot/cli/test_ask.py",
    "bot/cli/test_readme.py",
    "bot/scenarios/test_asking.py",
    "sandbox/test_conformance.py",
}


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="run every test, and not only the quick suite")


def is_slow(item):
    file = item.path.relative_to(Path(__file__).parent).as_posix()
    uses = {*item.fixturenames, *map(str, item.callspec.params.values() if hasattr(item, "callspec") else ())}
    if item.get_closest_marker("slow") or uses & {"postgres", "postgresql"}:
        return True
    return file not in CORE and (file.startswith("sandbox/") or uses & {"quick_backend", "docker_image"})


def pytest_collection_modifyitems(config, items):
    """Tests that are named run whole. The longest files start first, so that no worker is left with one."""
    if not config.getoption("--slow") and config.args_source is not config.ArgsSource.ARGS:
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = filterfalse(is_slow, items)
    items.sort(key=lambda item: (item.path.stem not in LONGEST, "cli" not in item.path.parts))


def pytest_collection_finish():
    gc.freeze()  # or each full collection walks all that the tests import


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(PREFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AGENTCODER_LINK_HOSTS", "none")  # no test may reach a real site
    monkeypatch.setenv("AGENTCODER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)  # away from the checkout's own .env
    return tmp_path / "home"


class Thrifty:
    """The real sandbox, with one container for each language: a start takes longer than most tests."""

    def __init__(self, pool, stack):
        self._pool, self._stack, self._sessions = pool, stack, {}
        self.packages, self.warm_up = pool.packages, pool.warm_up
        self.languages, self.ready = pool.languages, pool.ready

    @asynccontextmanager
    async def session(self, language):
        if language not in self._sessions:
            self._sessions[language] = await self._stack.enter_async_context(self._pool.session(language))
        yield self._sessions[language]


@pytest.fixture(scope="session")
async def quick_backend():
    return await quickest()


@pytest.fixture(scope="session")
async def sandbox(quick_backend):
    async with opened(quick_backend, limits=Limits()) as pool, AsyncExitStack() as stack:
        yield Thrifty(pool, stack)


@pytest.fixture(scope="session")
async def docker_image():
    """For tests that start `serve` or `worker`, which use nothing but Docker unless told."""
    await build_images(await config_for("docker"))


@pytest.fixture(scope="session")
def shared_data():
    """Public benchmarks and recorded model output, which the repository does not hold."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("there is no ../shared/data beside this checkout")
    return folder
