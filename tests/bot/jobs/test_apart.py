"""Nobody's message is parsed on the event loop, and a longer one costs no more for each byte."""

import asyncio
import cProfile
import pstats
import threading
from contextlib import asynccontextmanager

import pytest

from agentcoder.agents.budget import Budget
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.calls import calls_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.suites import cases_in
from agentcoder.agents.reading import Reader
from agentcoder.agents.request import Options, Request
from agentcoder.agents.roles.asking import Asker
from agentcoder.bot.jobs.apart import solve_apart
from tests.bot.jobs.models import Answering, NoSandbox
from tests.bot.large import doctested_functions, documented_class, repeated
from tests.bot.processes import until
from tests.bot.running import running_bot
from tests.scripted import REQUEST, ScriptedModel, fenced, reading, right_at_once
from tests.servers.slack import SlackServer

PYTHON = LANGUAGES["python"]


async def test_others_are_answered_while_a_message_is_being_parsed(home, monkeypatch):
    parse, threads, reached, release = Language.parse, set(), threading.Event(), threading.Event()

    def slowly(language, code):
        if "class Big" in code:
            threads.add(threading.current_thread())
            if threading.current_thread() is not threading.main_thread():
                reached.set()
                release.wait(60)
        return parse(language, code)

    monkeypatch.setattr(Language, "parse", slowly)
    async with SlackServer() as chat, running_bot(Answering(), NoSandbox(), chat, home=home):
        try:
            large = await chat.mention(f"Is it as on https://a.test/x or not?\n{documented_class(3000)}")
            await until(lambda: threads)
            await chat.card("Answer", under=await chat.mention("why?", user="bob"))
        finally:
            release.set()
        await chat.card("Answer", under=large)
    assert reached.is_set() and threading.main_thread() not in threads


async def test_a_stop_reaches_the_sandbox_and_its_session_is_closed_first(sandbox):
    steps, loop = [], asyncio.get_running_loop()

    class Hanging:
        languages, packages, ready = sandbox.languages, sandbox.packages, sandbox.ready

        @asynccontextmanager
        async def session(self, language):
            try:
                yield self
            finally:
                await asyncio.sleep(0.05)
                steps.append("closed")

        async def test(self, *_, **__):
            steps.append(asyncio.get_running_loop())
            await asyncio.Future()

        call = test

    async def emit(event):
        pass

    work = asyncio.create_task(
        solve_apart(
            Request(text=REQUEST),
            Options(),
            model=right_at_once(),
            sandbox=Hanging(),
            emit=emit,
            project=None,
        )
    )
    await until(lambda: steps)
    work.cancel()
    await asyncio.wait([work])
    assert work.cancelled() and set(steps[:-1]) == {loop} and steps[-1] == "closed"
    await until(lambda: all(thread.name != "engine" for thread in threading.enumerate()))


@pytest.mark.parametrize(
    ("shape", "call"), [(documented_class, "Big().get_#N"), (doctested_functions, "add_#N")]
)
async def test_reading_takes_steps_in_proportion_to_the_message(shape, call):
    async def calls(size):
        asker = Asker(ScriptedModel(read=[reading("fix")]), Budget(Options()), 0)
        with cProfile.Profile() as profile:
            brief = (await Reader(asker, Request(text=fenced(shape(size))), {"python": ()}).read()).brief
            tests = repeated(size // 5, f"assert {call}(0) == #N\n")
            cases = cases_in(tests, brief.interface, PYTHON)
            assert len([calls_in(case, brief.interface, PYTHON) for case in cases]) >= size // 200
        return pstats.Stats(profile).total_calls

    await calls(300)  # which compiles the prompt
    assert await calls(16_000) < 4.5 * await calls(4000)
