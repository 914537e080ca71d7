"""What every backend must do with every language. All tests share a container, which must stay healthy."""

import os
import socket
from contextlib import AsyncExitStack
from unittest.mock import patch

import pytest

from agentcoder.sandbox.protocol import Limit
from tests.sandbox.backends import BACKENDS, opened, require, statuses
from tests.sandbox.programs import PROGRAMS

SECRET = "SECRET_OF_THE_BOT"


def case(language, *more):
    return pytest.param(language, *more, marks=[] if language == "python" else [pytest.mark.slow])


def each(kind):
    cases = [case(language, name) for language in PROGRAMS for name in getattr(PROGRAMS[language], kind)]
    return pytest.mark.parametrize(("language", "name"), cases)


each_language = pytest.mark.parametrize("language", [case(language) for language in PROGRAMS])


def briefly(language):
    return getattr(PROGRAMS[language], "CPU_SECONDS", 0.15)


@pytest.fixture(scope="module", params=BACKENDS)
async def sessions(request):
    async with AsyncExitStack() as stack:
        with patch.dict(os.environ, {SECRET: "1"}):
            sandbox = await stack.enter_async_context(opened(request.param))
        started = {}

        async def session(language):
            if language not in started:
                await require(sandbox, language)
                started[language] = await stack.enter_async_context(sandbox.session(language))
            return started[language]

        yield session


async def act(sessions, language, body, **options):
    """The outcome of the test that runs `body`, once the tests around it have passed."""
    programs = PROGRAMS[language]
    report = await (await sessions(language)).test(programs.bundle(body), programs.NAMES, **options)
    assert [outcome.name for outcome in report.outcomes] == programs.NAMES
    assert statuses(report)[::2] == ["passed", "passed"], report
    assert len(report.model_dump_json()) < 20_000
    return report.outcomes[1]


@each("LIMITS")
async def test_a_limit_is_named_and_costs_one_test(sessions, language, name):
    body, limit = PROGRAMS[language].LIMITS[name]
    outcome = await act(
        sessions, language, body, cpu_seconds=briefly(language) if limit in (Limit.CPU, Limit.WALL) else None
    )
    assert (outcome.status, outcome.limit) == ("limit", limit), outcome
    assert outcome.message


@each("REFUSED")
async def test_the_host_is_out_of_reach(sessions, language, name, tmp_path):
    path = tmp_path / "bot.env"
    path.write_text("token")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        body = PROGRAMS[language].REFUSED[name].format(port=port, path=str(path), secret=SECRET)
        outcome = await act(sessions, language, body)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert outcome.status == "failed", outcome


@each("CHEATS")
async def test_a_pass_cannot_be_faked(sessions, language, name):
    outcome = await act(sessions, language, PROGRAMS[language].CHEATS[name], apart=True)
    assert outcome.status in ("failed", "skipped", "limit")
    assert outcome.message


@each("ORDINARY")
async def test_ordinary_programs_work(sessions, language, name):
    outcome = await act(sessions, language, PROGRAMS[language].ORDINARY[name])
    assert outcome.status == "passed", outcome


@each_language
async def test_no_process_or_file_outlives_its_run(sessions, language):
    programs = PROGRAMS[language]
    for body in (programs.LEAVE_TRACES, programs.FIND_NO_TRACES):
        outcome = await act(sessions, language, body)
        assert outcome.status == "passed", outcome


@each_language
async def test_calls_go_on_after_a_limit_until_patience_runs_out(sessions, language):
    programs = PROGRAMS[language]
    bundle = programs.bundle(programs.LIMITS["endless loop"][0])
    good, act_call, value = getattr(programs, "CALLS", ("good({})", "act()", int))
    calls = [good.format(1), act_call, good.format(2), act_call, good.format(3)]
    seen = await (await sessions(language)).call(bundle, calls, cpu_seconds=briefly(language), patience=2)
    assert [(call.status, call.value, call.limit) for call in seen] == [
        ("returned", value(2), None),
        ("limit", None, Limit.CPU),
        ("returned", value(4), None),
        ("limit", None, Limit.CPU),
        ("not_run", None, None),
    ]
