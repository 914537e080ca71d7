import asyncio
from contextlib import asynccontextmanager

import pytest

from agentcoder.agents.events import Delayed
from agentcoder.agents.models.protocol import ModelError
from agentcoder.agents.request import Options
from agentcoder.agents.result import Verdict
from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.jobs import run
from agentcoder.bot.jobs.local import end_abandoned, local_jobs
from agentcoder.bot.jobs.run import Engine, TaskRunner
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.store import lifecycle
from agentcoder.sandbox.protocol import SandboxError
from tests.bot.jobs.models import Answering, NoSandbox
from tests.bot.processes import until
from tests.bot.store.samples import Tables, submit
from tests.scripted import REQUEST, ScriptedModel, reading, right_at_once

OUTAGE = ModelError("The endpoint is down: try later.", transient=True)


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(run, "_FIRST_PAUSE_SECONDS", 0.01)


async def run_one(store, model, sandbox=None, *, patience, request="why?", **more):
    tables = Tables(store)
    task = await tables.submit(request, **more)
    await TaskRunner(store, Engine(model, sandbox or NoSandbox()), patience).run(task.id)
    return await tables.progress(task.id)


async def test_an_outage_of_the_model_is_shown_and_sat_out(sqlite_store):
    ended = await run_one(
        sqlite_store, ScriptedModel(read=[OUTAGE, OUTAGE, reading("answer", answer="Yes")]), patience=60
    )
    assert ended.task.result.message == "Yes"
    assert ended.events[-1] == Delayed(message="The model is not answering. I will keep trying.")


async def test_an_outage_that_lasts_ends_in_its_error(sqlite_store):
    model = ScriptedModel(read=[OUTAGE])
    result = (await run_one(sqlite_store, model, patience=0.05)).task.result
    assert (result.verdict, result.message) == (Verdict.ERROR, str(OUTAGE))
    assert len(model.prompts) > 1


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ModelError("The key is wrong: set another."), "The key is wrong: set another."),
        (KeyError("a private matter"), "agentcoder failed unexpectedly (KeyError)"),
    ],
)
async def test_any_other_error_ends_the_task_at_once(sqlite_store, error, message):
    model = ScriptedModel(read=[error])
    result = (await run_one(sqlite_store, model, patience=60)).task.result
    assert result.verdict is Verdict.ERROR and result.message.startswith(message)
    assert len(model.prompts) == 1 and "private" not in result.message


async def test_an_outage_of_the_sandbox_costs_no_model_call(sqlite_store, sandbox):
    class DownOnce:
        languages, packages, ready, down = sandbox.languages, sandbox.packages, sandbox.ready, True

        @asynccontextmanager
        async def session(self, language):
            async with sandbox.session(language) as session:
                yield session
            if self.down:
                self.down = False
                raise SandboxError("Docker is not running: start it.", transient=True)

    model = right_at_once()
    ended = await run_one(
        sqlite_store, model, DownOnce(), patience=60, request=REQUEST, options=Options(measure=False)
    )
    assert ended.task.verdict is Verdict.VERIFIED
    assert len(model.prompts) == ended.task.result.usage.calls
    assert [event.type for event in ended.events if event.type in ("understood", "delayed")] == ["understood"]


async def test_a_task_that_hangs_is_ended(sqlite_store, monkeypatch):
    monkeypatch.setattr(run, "_OVERTIME_SECONDS", 0)
    ended = await run_one(
        sqlite_store, Answering(), patience=60, request="hold-on", options=Options(max_seconds=0.2)
    )
    assert "took far longer" in ended.task.result.message


async def test_leaving_the_terminal_stops_its_tasks(sqlite_store):
    model = Answering()
    with pytest.raises(LookupError):
        async with local_jobs(sqlite_store, Engine(model, NoSandbox())) as jobs:
            first = await submit(jobs, "hold-on", platform="terminal")
            second = await submit(jobs, "and?", platform="terminal", parent_id=first.id)
            await until(lambda: model.asked)
            raise LookupError
    assert [(await jobs.result(task.id)).verdict for task in (first, second)] == [Verdict.STOPPED] * 2
    assert model.cancelled == len(model.asked) == 1


async def test_the_terminal_hears_of_a_result_that_cannot_be_stored(sqlite_store, monkeypatch):
    def disk_full(*arguments, **options):
        raise StoreError("The disk is full: free some.")

    monkeypatch.setattr(lifecycle, "end", disk_full)
    with pytest.raises(StoreError, match="disk is full"):
        async with asyncio.timeout(60), local_jobs(sqlite_store, Engine(Answering(), NoSandbox())) as jobs:
            await jobs.result((await submit(jobs, platform="terminal")).id)


async def test_a_terminal_s_task_is_stopped_once_its_process_is_gone(store, tmp_path):
    model, tables = Answering(), Tables(store)
    async with local_jobs(store, Engine(model, NoSandbox())) as jobs:
        alive = await submit(jobs, "hold-on", platform="terminal")
        killed = await submit(Jobs(store, tables, "killed"), platform="terminal")
        released = await tables.submit(platform="terminal")  # which noted no holder
        await until(lambda: model.asked)
        await end_abandoned(store)
        verdicts = [(await tables.get(task.id)).verdict for task in (alive, killed, released)]
    assert verdicts == [None, Verdict.STOPPED, Verdict.STOPPED]
    assert not list(tmp_path.glob("*.lock*"))
