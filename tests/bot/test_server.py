import asyncio
import json
import logging
import sys

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families
from typer.testing import CliRunner

from agentcoder.bot.cli.app import app
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.logs import JsonLines, current_task
from agentcoder.bot.store import locks
from agentcoder.bot.store.database import open_store
from tests.bot.jobs.models import Answering, NoSandbox
from tests.bot.processes import until
from tests.bot.running import running_bot
from tests.servers.slack import SlackServer


async def get(bot, path):
    async with aiohttp.request("GET", f"http://{bot.health}{path}") as response:
        return response.status, await response.text()


async def figures(bot):
    families = text_string_to_metric_families((await get(bot, "/metrics"))[1])
    return {
        (sample.name, *sample.labels.values()): sample.value for each in families for sample in each.samples
    }


async def test_a_full_queue_a_restart_and_what_the_metrics_say(home):
    model, answers = Answering(), ("agentcoder_results_total", "answer")
    async with (
        SlackServer() as chat,
        running_bot(model, NoSandbox(), chat, home=home, worker_slots=1, queue_limit=1) as bot,
    ):
        running = await chat.mention("hold-on")
        progress = await chat.card(under=running, button="Stop")
        await until(lambda: model.asked)
        queued = await chat.mention("why?", user="bob")
        await chat.card("The queue is full", under=await chat.mention("and why?", user="eve"))
        before = await figures(bot)
        assert before["agentcoder_tasks", "running"] == before["agentcoder_tasks", "queued"] == 1

        await bot.restart()
        model.release.set()
        for request in (running, queued):
            await chat.card("Answer", under=request)
        await chat.until(lambda: not chat.current(progress))
        assert len(chat.posts(running)) == 1
        assert (await figures(bot))[answers] == before.get(answers, 0) + 2


async def test_health_follows_the_database(postgres, home):
    async with running_bot(Answering(), NoSandbox(), home=home, database_url=postgres.emptied()) as bot:
        assert await get(bot, "/healthz") == (200, '{"database": true}')
        await asyncio.to_thread(postgres.stop)
        try:
            assert await get(bot, "/healthz") == (503, '{"database": false}')
        finally:
            await asyncio.to_thread(postgres.start)
        assert (await get(bot, "/healthz"))[0] == 200


def test_sqlite_serves_one_bot_at_a_time(sqlite_store):
    with locks.sole_server(sqlite_store), pytest.raises(UsageError, match="Another `agentcoder serve`"):
        locks.sole_server(sqlite_store).__enter__()
    with locks.sole_server(sqlite_store):
        pass


async def test_one_process_delivers_and_another_takes_over(postgres, monkeypatch):
    monkeypatch.setattr(locks, "CHECK_SECONDS", 0.01)
    leaders = []

    def lead(store, name):
        async def work():
            leaders.append(name)
            await asyncio.Future()

        return asyncio.create_task(locks.lead(store, "deliver", work))

    async with open_store(postgres.emptied()) as one, open_store(postgres.url) as other:
        first = lead(one, "first")
        await until(lambda: leaders)
        second = lead(other, "second")
        await asyncio.sleep(0.2)
        assert leaders == ["first"]
        first.cancel()
        await until(lambda: leaders == ["first", "second"])
        second.cancel()
        await asyncio.wait([first, second])


@pytest.mark.parametrize(("command", "fix"), [("serve", "agentcoder setup slack"), ("worker", "PostgreSQL")])
def test_a_command_that_cannot_work_says_what_it_needs(command, fix):
    error = CliRunner().invoke(app, [command]).exception
    assert isinstance(error, UsageError) and fix in str(error)


async def test_a_log_line_has_the_task_but_no_secret_and_no_request():
    current_task.set("k3f9")
    words = "a private matter"
    try:
        raise ValueError(words)
    except ValueError:
        fields = {"msg": "bad key %s\n", "args": ("our-own-secret",), "exc_info": sys.exc_info(), "run": 2}
    record = logging.makeLogRecord(fields | {"levelname": "ERROR"})
    line = JsonLines(["our-own-secret"], verbose=False).format(record)
    assert not any(part in line for part in ("our-own-secret", words, "\n"))
    assert {"task": "k3f9", "run": 2, "error": "ValueError", "level": "error"}.items() <= json.loads(
        line
    ).items()
    assert words in JsonLines([], verbose=True).format(record)


async def test_a_question_behind_its_author_s_slow_task_is_told_so(home):
    model = Answering()
    async with SlackServer() as chat, running_bot(model, NoSandbox(), chat, home=home, gather_seconds=0):
        await chat.mention("hold-on")
        await until(lambda: model.asked)
        quick = await chat.mention("why?")
        waiting = await chat.card("Waiting for your earlier request", under=quick, button="Stop")
        assert "Stop the other" in waiting.text
        model.release.set()
        await chat.card("Answer", under=quick)
