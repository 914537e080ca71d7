"""No task holds up another, and none is charged for waiting."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from agentcoder.sandbox.clock import Clock, OutOfTime
from tests.sandbox.backends import opened, statuses, tree

CODE = tree(
    {
        "code.py": "import time\ndef sleep(seconds=9999): time.sleep(seconds)\n"
        "def spin():\n    while True: pass",
        "test_code.py": "from runpy import run_path\nglobals().update(run_path('code.py'))\n"
        "def test_passes(): pass\ndef test_spins(): spin()\ndef test_naps(): sleep(1)\n"
        "def test_recurses(): test_recurses()",
    }
)
NEVER = 120  # seconds; only a failure waits them out


@pytest.fixture(scope="module")
async def pool(quick_backend):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("agentcoder.sandbox.pool.usable_cores", lambda: 1)
        async with opened(quick_backend, containers=3) as pool:
            yield pool


@asynccontextmanager
async def hogging(pool, *calls):
    """Each call is under way in a session of its own, and outlasts the block."""

    async def hog(call, begun):
        async with pool.session("python") as session:
            await session.call(CODE, ["0"])
            begun.set()
            await session.call(CODE, [call], cpu_seconds=9999)

    events = [asyncio.Event() for _ in calls]
    hogs = [asyncio.create_task(hog(*pair)) for pair in zip(calls, events, strict=True)]
    try:
        async with asyncio.timeout(NEVER):
            await asyncio.gather(*(event.wait() for event in events))
            yield
        assert not any(one.done() for one in hogs)
    finally:
        for one in hogs:
            one.cancel()
        await asyncio.wait(hogs)


async def test_a_newcomer_finishes_while_code_sleeps_and_spins_on_the_only_core(pool):
    async with hogging(pool, "sleep()", "spin()"), pool.session("python") as newcomer:
        assert statuses(await newcomer.test(CODE, ["test_passes"])) == ["passed"]


async def test_a_session_that_rests_gives_its_place_to_one_that_waits_and_goes_on_later(
    quick_backend, monkeypatch
):
    monkeypatch.setattr("agentcoder.sandbox.pool.IDLE_SECONDS", 0.05)
    async with (
        opened(quick_backend, containers=1) as pool,
        pool.session("python") as resting,
        asyncio.timeout(NEVER),
    ):
        await resting.call(CODE, ["0"])
        [own] = pool._alive
        await resting.call(CODE, ["sleep(0.2)"])
        await asyncio.sleep(0.2)
        assert pool._alive == {own}, "nobody was waiting"
        async with pool.session("python") as newcomer:
            await newcomer.call(CODE, ["0"])
            assert own not in pool._alive
        assert statuses(await resting.test(CODE, ["test_passes"])) == ["passed"]


async def test_only_small_tests_that_run_out_of_time_use_up_patience(sandbox):
    names = ["test_recurses", "test_spins", "test_naps", "test_passes", "test_spins", "test_passes"]
    async with sandbox.session("python") as session:
        report = await session.test(CODE, names, apart=True, cpu_seconds=0.1, large=["test_naps"], patience=2)
    assert statuses(report) == ["limit", "limit", "passed", "passed", "limit", "not_run"]


@pytest.mark.parametrize("call", ["sleep()", "spin()"])
async def test_the_clock_ends_a_run_and_starts_no_other(sandbox, call, monkeypatch):
    monkeypatch.setattr("agentcoder.sandbox.clock.OVERTIME_SECONDS", 0.2)
    async with sandbox.session("python") as session, asyncio.timeout(NEVER):
        with Clock(0).binding():
            for attempt in (call, "0"):
                with pytest.raises(OutOfTime):
                    await session.call(CODE, [attempt], cpu_seconds=9999)
        assert statuses(await session.test(CODE, ["test_passes"])) == ["passed"]


async def test_waiting_for_others_is_not_charged_to_the_clock(sandbox, monkeypatch):
    monkeypatch.setattr("agentcoder.sandbox.clock.OVERTIME_SECONDS", 0)
    hours = 0
    monkeypatch.setattr("agentcoder.sandbox.clock.monotonic", lambda: hours * 3600)
    async with sandbox.session("python") as session:
        exchange = session._exchange

        async def after_a_long_queue(request):
            nonlocal hours
            hours += 1
            return await exchange(request)

        monkeypatch.setattr(session, "_exchange", after_a_long_queue)
        with (clock := Clock(60)).binding():
            for _ in range(2):
                assert statuses(await session.test(CODE, ["test_passes"])) == ["passed"]
    assert 0 < clock.left < 60
