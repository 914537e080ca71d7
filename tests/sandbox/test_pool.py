"""The life of containers."""

import asyncio
import signal
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import docker
import pytest

from agentcoder.sandbox.images import RECIPES
from agentcoder.sandbox.images.toolchain import Toolchain
from agentcoder.sandbox.policy import docker_rules
from agentcoder.sandbox.pool import Pool
from agentcoder.sandbox.protocol import MissingToolchain, SandboxError
from tests.sandbox.backends import BACKENDS, SMALL, config_for, opened, statuses, until
from tests.sandbox.programs.python import NAMES, bundle

RIGHT = bundle("return 1")
PASSED = ["passed"] * 3


@pytest.fixture(scope="module")
async def pool():
    async with opened("docker", containers=1) as pool:
        yield pool


@pytest.fixture
def api():
    client = docker.from_env()
    yield client.api
    client.close()


def only_container(pool):
    [container] = pool._alive
    return container._stream.container


def exists(api, container):
    return bool(api.containers(all=True, filters={"id": container}))


async def test_sessions_wait_for_a_place_and_never_share_a_container(pool, api):
    async with pool.session("python") as idle, pool.session("python") as second:
        async with pool.session("python") as first:
            assert statuses(await first.test(RIGHT, NAMES)) == PASSED
            used = only_container(pool)
            waiting = asyncio.create_task(second.test(RIGHT, NAMES))
            overlapping = await asyncio.gather(*(first.call(RIGHT, [f"good({n})"]) for n in range(5)))
            assert [seen.value for [seen] in overlapping] == [0, 2, 4, 6, 8]
            assert not waiting.done()
        assert statuses(await waiting) == PASSED
        assert only_container(pool) != used
        assert not exists(api, used)
    with pytest.raises(SandboxError, match="has ended"):
        await idle.test(RIGHT, NAMES)


async def test_a_container_that_dies_is_replaced_and_the_code_is_not_blamed(pool, api):
    async with pool.session("python") as session:
        await session.test(RIGHT, NAMES)
        container = only_container(pool)
        running = asyncio.create_task(session.test(bundle("time.sleep(1); return 1"), NAMES))
        await until(lambda: len(api.top(container)["Processes"]) > 1 or running.done())
        api.kill(container)
        assert statuses(await running) == PASSED
        assert statuses(await session.test(RIGHT, NAMES)) == PASSED
        assert only_container(pool) != container


async def test_a_frozen_container_is_replaced(pool, api):
    async with pool.session("python") as session:
        await session.test(RIGHT, NAMES)
        container = only_container(pool)
        api.pause(container)
        next(iter(pool._alive))._stream._socket.settimeout(0.1)
        assert statuses(await session.test(RIGHT, NAMES)) == PASSED
        assert not exists(api, container)


async def test_cancelling_a_run_stops_its_code_and_the_session_goes_on(pool, api):
    async with pool.session("python") as session:
        await session.test(RIGHT, NAMES)
        container = only_container(pool)
        running = asyncio.create_task(session.test(bundle("time.sleep(999)"), NAMES, cpu_seconds=999))
        await until(lambda: len(api.top(container)["Processes"]) > 1)
        running.cancel()
        assert statuses(await session.test(RIGHT, NAMES)) == PASSED
        assert not exists(api, container)


async def test_waiting_for_a_core_is_no_time_out(pool, api):
    body = "start = time.process_time()\nwhile time.process_time() - start < 0.06: pass\nreturn 1"
    async with pool.session("python") as session:
        await session.test(bundle(body), NAMES[:1])
        # A twentieth of a core: the test takes longer than it would be allowed to sleep.
        api.update_container(only_container(pool), cpu_period=20_000, cpu_quota=1000)
        assert statuses(await session.test(bundle(body), ["test_act"], cpu_seconds=0.2)) == ["passed"]


BOT = """
import asyncio, sys
from agentcoder.sandbox.factory import SandboxConfig, open_sandbox
from agentcoder.sandbox.protocol import Bundle

async def main():
    async with open_sandbox(SandboxConfig(backend=sys.argv[1], warm=0)) as pool, pool.session("python") as s:
        [stream] = [container._stream for container in pool._alive]
        print(getattr(stream, "container", None) or stream._process.pid, flush=True)
        await s.call(Bundle(files={"a.py": "import time"}, code_file="a.py", test_file=""),
                     ["time.sleep(999)"], cpu_seconds=999)
asyncio.run(main())
"""


def descendants(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return []
    return [*children, *(found for child in children for found in descendants(child))]


@pytest.mark.parametrize("backend", BACKENDS)
async def test_containers_end_by_themselves_when_the_bot_is_killed(backend, request):
    await config_for(backend)
    bot = await asyncio.create_subprocess_exec(sys.executable, "-c", BOT, backend, stdout=-1)
    try:
        name = (await bot.stdout.readline()).decode().strip()
        if backend == "docker":
            api = request.getfixturevalue("api")
            await until(lambda: len(api.top(name)["Processes"]) == 2)
        else:
            await until(lambda: len(descendants(name)) == 2)
            processes = [Path("/proc", pid) for pid in descendants(name)]
    finally:
        bot.send_signal(signal.SIGKILL)
        await bot.wait()
    await until(lambda: not (exists(api, name) if backend == "docker" else any(map(Path.exists, processes))))


async def test_closing_removes_spares_even_while_they_start(api, monkeypatch):
    created = []
    create = docker.APIClient.create_container
    monkeypatch.setattr(
        docker.APIClient, "create_container", lambda *a, **k: created.append(create(*a, **k)) or created[-1]
    )
    async with opened("docker", warm=1) as pool, pool.session("python") as session:
        await session.test(RIGHT, NAMES)
        await until(lambda: len(created) == 2)
    assert not any(exists(api, container["Id"]) for container in created)


async def test_a_sandbox_whose_limits_do_not_apply_is_refused(monkeypatch):
    loose = docker_rules(SMALL) | {"read_only": False, "pids_limit": None}
    monkeypatch.setattr("agentcoder.sandbox.docker.docker_rules", lambda *_: loose)
    with pytest.raises(SandboxError, match="does not apply a read-only root or the process limit"):
        async with opened("docker"):
            pass


class Builder:
    """A backend that only builds: at once, or after a word and a wait, or not at all."""

    def __init__(self, *, exists=False, error=None):
        self.exists, self.error = exists, error
        self.attempts, self.finish = 0, threading.Event()

    def build(self, recipe, notify):
        self.attempts += 1
        if self.error:
            raise self.error
        if not self.exists:
            notify("Building.")
            self.finish.wait(60)
        return "image"


@asynccontextmanager
async def pool_on(backend, languages=("go",)):
    pool = Pool(backend, lambda _: None, print, limits=SMALL, containers=1, warm=0, languages=languages)
    yield pool
    await pool.close()


async def test_all_who_wait_for_a_build_are_told_and_nobody_else():
    told, builder = asyncio.Queue(), Builder()
    async with pool_on(builder) as pool:
        impatient = asyncio.create_task(pool.ready("go", told.put))
        assert "go" in await told.get()
        patient = asyncio.create_task(pool.ready("go", told.put))
        await told.get()
        impatient.cancel()
        builder.finish.set()
        await patient
        await pool.ready("go", told.put)
    async with pool_on(Builder(exists=True)) as pool:
        await pool.ready("go", told.put)
    assert (builder.attempts, told.empty()) == (1, True)


@pytest.mark.parametrize(
    ("error", "attempts"), [(MissingToolchain("No Go."), 2), (SandboxError("No Docker.", transient=True), 4)]
)
async def test_a_hopeless_build_is_tried_again_only_later(error, attempts, monkeypatch):
    builder = Builder(error=error)
    async with pool_on(builder) as pool:
        for retry_seconds in (600, 600, 600, 0):
            monkeypatch.setattr("agentcoder.sandbox.build.RETRY_SECONDS", retry_seconds)
            with pytest.raises(type(error)):
                await pool.ready("go", None)
    assert builder.attempts == attempts


@pytest.mark.parametrize("backend", BACKENDS)
async def test_a_missing_toolchain_says_what_would_let_it_run_and_nobody_is_told_to_wait(
    backend, monkeypatch
):
    # No registry can have a name in capitals, so this pull fails without the network.
    absent = Toolchain("absent", "Install it.", version=("no-such-compiler",), official="UNPULLABLE")
    monkeypatch.setitem(RECIPES, "absent", absent.recipe)
    async with opened(backend) as pool:
        with pytest.raises(MissingToolchain, match=r"^Install it\.$"):
            await pool.ready("absent", None)
        assert pool.packages("absent") == pool.packages("cobol") == ()


async def test_a_language_that_is_switched_off_starts_nothing():
    builder = Builder()
    async with pool_on(builder, languages=["c"]) as pool, pool.session("go") as session:
        for attempt in (pool.ready("go", None), pool.warm_up("go"), session.test(RIGHT, NAMES)):
            with pytest.raises(MissingToolchain, match="AGENTCODER_SANDBOX_LANGUAGES"):
                await attempt
    assert builder.attempts == 0
