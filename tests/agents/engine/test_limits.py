"""Code and tests that never end cost a task little, and its time binds the sandbox."""

from collections import Counter

import pytest

from agentcoder.sandbox.session import ContainerSession
from tests.agents.engine.stories import BY_LIBRARY, MEAN_OF_TWO, MEDIAN, THOROUGH, UPPER, asserts, function
from tests.scripted import ScriptedModel, fenced, rulings

ENDLESS = "sum(iter(int, 1))"
TWELVE = asserts(*(f"median([{n}]) == {n}" for n in range(12)))


def spinning(number):
    return function("median(numbers)", f"return {ENDLESS} + {number}")


@pytest.fixture
def time_outs(monkeypatch):
    """How often each program ran out of time."""
    monkeypatch.setattr("agentcoder.agents.roles.executor.SMALL_TEST_SECONDS", 0.1)
    counts, test = Counter(), ContainerSession.test

    async def counting(session, bundle, names, **how):
        report = await test(session, bundle, names, **how | {"large": ()})
        counts[bundle.files[bundle.code_file]] += sum(one.timed_out for one in report.outcomes)
        return report

    monkeypatch.setattr(ContainerSession, "test", counting)
    return counts


async def test_a_task_gives_up_on_programs_that_keep_running_out_of_time(run, time_outs):
    model = ScriptedModel(
        write=[spinning(n) for n in range(6)],
        repair=[spinning(n) for n in range(6, 12)],
        design=[TWELVE],
        review=[rulings({f"[{n}]": {"result": str(n)} for n in range(12)})],
    )
    result = await run(MEDIAN, model)
    assert (result.verdict, result.rounds) == ("unverified", 2)
    assert "stopped trying" in result.message
    assert list((+time_outs).values()) == [3] * 4
    messages = [failure.message.partition(") ")[2] for failure in result.failures]
    assert messages == ["ran out of time"] * 3 + ["did not run"] * 9


async def test_right_code_meets_the_other_tests_once_the_endless_ones_are_dropped(run, time_outs):
    endless = [f"median([{ENDLESS}, {n}]) == {n}" for n in range(3)]
    suite = THOROUGH.replace("assert", "\n".join([*(f"assert {line}" for line in endless), "assert"]), 1)
    model = ScriptedModel(
        write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite], review=[rulings(finding="invalid")]
    )
    result = await run(MEDIAN, model)
    assert (result.verdict, sum(result.evidence.passed.values()), len(result.set_aside)) == ("verified", 4, 3)
    assert list((+time_outs).values()) == [3, 3]


async def test_a_test_that_is_too_heavy_for_every_program_is_never_run_again(run, time_outs):
    suite = THOROUGH.removesuffix("```") + f"# large\nassert median([{ENDLESS}]) == 0\n```"
    model = ScriptedModel(
        write=[UPPER, UPPER, BY_LIBRARY],
        repair=[MEAN_OF_TWO],
        design=[suite],
        review=[rulings({"6]": {"result": "2.5"}})],
    )
    result = await run(MEDIAN, model)
    assert (result.verdict, result.rounds, time_outs.total()) == ("verified", 2, 1)


async def test_tests_that_prove_nothing_are_found_although_empty_code_hangs_on_others(run, time_outs):
    waits = "def test_waits_{0}():\n    while median([{0}]) != {0}:\n        pass\n"
    idle = "def test_idle():\n    median([7])\n"
    suite = fenced("".join(map(waits.format, range(10, 13))) + idle + THOROUGH.strip("`python"))
    result = await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite]))
    assert "test_idle" in result.tests
    assert sum(result.evidence.passed.values()) == 7


@pytest.mark.parametrize("strategy", ["careful", "paper"])
async def test_the_time_budget_ends_a_run_and_the_code_is_delivered_unverified(run, strategy, monkeypatch):
    monkeypatch.setattr("agentcoder.sandbox.clock.OVERTIME_SECONDS", 0.2)
    monkeypatch.setattr("agentcoder.agents.roles.executor.SMALL_TEST_SECONDS", 20)
    seconds = 0
    monkeypatch.setattr("agentcoder.sandbox.clock.monotonic", lambda: seconds)

    def slowly(_):
        nonlocal seconds
        seconds = 20
        return asserts("median([1]) == 1")

    sleeper = function("median(numbers)", "import time", "time.sleep(9999)")
    model = ScriptedModel(write=[sleeper], design=[slowly])
    result = await run(MEDIAN, model, max_seconds=20, strategy=strategy)
    assert (result.verdict, result.failures) == ("unverified", ())
    assert "time.sleep" in result.code
    assert result.message == "The limit of 20 seconds was reached. The checks of this code were not finished."
