import asyncio
import signal
import time
from contextlib import asynccontextmanager

import pytest
from dbos import _sys_db_postgres
from sqlalchemy import func, select

from agentcoder.agents.result import Verdict
from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.jobs import heartbeat
from agentcoder.bot.jobs import worker as workers
from agentcoder.bot.jobs.dispatch import Dispatcher
from agentcoder.bot.jobs.heartbeat import MISSED_BEATS, Heartbeat
from agentcoder.bot.jobs.local import local_jobs
from agentcoder.bot.jobs.run import Engine
from agentcoder.bot.jobs.worker import open_worker
from agentcoder.bot.store import replies
from agentcoder.bot.store import workers as heartbeats
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import State
from tests.bot.jobs.models import Answering, NoSandbox
from tests.bot.processes import BotProcess, until
from tests.bot.store.samples import Tables, submit
from tests.scripted import REQUEST, first_wrong
from tests.servers.model import ModelServer


@pytest.fixture(autouse=True)
def quick_heartbeat(monkeypatch):
    monkeypatch.setattr(workers, "BEAT_SECONDS", 0.1)


@asynccontextmanager
async def working(store, model, sandbox=None, **fields):
    settings = Settings(**{"worker_slots": 4, "drain_seconds": 0} | fields)
    async with open_worker(settings, store, Engine(model, sandbox or NoSandbox())) as worker:
        yield worker.jobs


async def test_one_backlog_does_not_keep_other_people_waiting(store):
    model = Answering()
    async with working(store, model, worker_slots=2) as jobs:
        backlog = [await submit(jobs, f"hold-on, question {number}") for number in range(4)]
        await until(lambda: model.asked)
        for user in ("bob", "eve"):
            assert (await jobs.result((await submit(jobs, "why?", user=user)).id)).message == "Yes"
        assert model.calls("hold-on") == 1
        model.release.set()
        ended = [await jobs.ended(task.id) for task in backlog]
    assert [task.result.verdict for task in ended] == ["answer"] * 4


async def test_a_stop_from_another_process_cancels_the_call_and_frees_the_slot(store, database_url):
    model = Answering()
    async with working(store, model, worker_slots=1) as jobs, open_store(database_url) as elsewhere:
        task = await submit(jobs, "hold-on")
        await until(lambda: model.asked)
        queued, follow_up = await submit(jobs, "never asked"), await submit(jobs, "and?", parent_id=task.id)
        for stopped in (queued, task):
            assert await Tables(elsewhere).jobs.stop(stopped.id)
        await until(lambda: model.cancelled)
        model.release.set()
        assert (await jobs.result(follow_up.id)).verdict is Verdict.ANSWER
        assert (await jobs.result(task.id)).verdict is Verdict.STOPPED
    assert (model.cancelled, model.calls("never asked")) == (1, 0)


async def test_a_task_resumes_after_a_restart_and_pays_for_no_call_twice(store, sandbox):
    before, after, reached = first_wrong(), first_wrong(), asyncio.Event()
    answer = before.complete

    async def hang_at_the_repair(prompt):
        if prompt.key.purpose == "repair":
            reached.set()
            await asyncio.Future()
        return await answer(prompt)

    before.complete = hang_at_the_repair
    async with working(store, before, sandbox) as jobs:
        task = await submit(jobs, REQUEST)
        await reached.wait()

        async def all_kept():
            return (await store.read(replies.usage, task.id)).calls == len(before.prompts)

        await until(all_kept)
    after.prompts, after._asked = [], before._asked  # the script goes on where it was
    async with working(store, after, sandbox) as jobs:
        ended = await jobs.ended(task.id)
    assert (ended.verdict, ended.run) == (Verdict.VERIFIED, 2)
    paid = [str(prompt.key) for prompt in (*before.prompts, *after.prompts)]
    assert before.prompts and len(paid) == len(set(paid)) == ended.result.usage.calls
    events = (await Tables(store).progress(task.id)).events
    assert [event.type for event in events].count("understood") == 1


async def test_draining_lets_running_tasks_end_and_starts_no_more(sqlite_store):
    model, tables = Answering(), Tables(sqlite_store)
    async with working(sqlite_store, model, worker_slots=1, drain_seconds=60) as jobs:
        running = await submit(jobs, "hold-on")
        await until(lambda: model.asked)
        queued = await submit(jobs, "later", user="bob")
        asyncio.get_running_loop().call_later(0.7, model.release.set)
    assert (await tables.get(running.id)).verdict is Verdict.ANSWER
    assert (await tables.get(queued.id)).state is State.QUEUED


async def test_the_terminal_and_a_worker_leave_each_other_alone(sqlite_store):
    theirs, ours, tables = Answering("worker"), Answering("terminal"), Tables(sqlite_store)
    chat = await tables.submit(
        "from the chat"
    )  # and so not in the queue, as after a move to another database
    async with local_jobs(sqlite_store, Engine(ours, NoSandbox())) as here:
        typed = await submit(here, "hold-on", platform="terminal")
        await until(lambda: ours.asked)
        async with working(sqlite_store, theirs) as jobs:
            assert (await jobs.result(chat.id)).message == "worker"
        ours.release.set()
        assert (await here.result(typed.id)).message == "terminal"
    assert len(theirs.asked) == len(ours.asked) == 1


@pytest.mark.usefixtures("docker_image")
async def test_a_frozen_worker_loses_its_task_and_changes_nothing_when_it_wakes(postgres, home):
    first, url = Answering("first"), postgres.emptied()
    async with open_store(url) as store, ModelServer(first) as server:
        env = server.env | {"AGENTCODER_HOME": home, "AGENTCODER_DATABASE_URL": url}
        task = await Tables(store).submit("hold-on, a private matter")
        async with BotProcess("worker", env) as frozen:
            await frozen.logged("task started")
            await until(lambda: first.asked)
            frozen.process.send_signal(signal.SIGSTOP)
            first.release.set()
            second = Answering("second")
            second.release.set()
            async with working(store, second) as jobs:
                assert (await jobs.result(task.id)).message == "second"
            frozen.process.send_signal(signal.SIGCONT)
            assert (await frozen.logged("task stopped or taken over"))["task"] == task.id

            later = await Tables(store).submit("are you well again?")
            assert (await jobs.result(later.id)).message == "first"
            assert (await jobs.result(task.id)).message == "second"
            frozen.process.terminate()
            assert await frozen.exited() == 0
    assert not [line for line in frozen.lines if line["level"] == "raw" or "private" in str(line)]


async def test_a_worker_whose_event_loop_is_busy_keeps_its_task(postgres):
    model = Answering()
    async with open_store(postgres.emptied()) as store, working(store, model) as jobs:
        task = await submit(jobs, "hold-on")
        await until(lambda: model.asked)
        observer = Heartbeat(store, "observer", workers.BEAT_SECONDS)
        observer.start()
        # This blocks the loop for as long as it would take the observer to give a silent worker up, twice.
        while store.write_here(heartbeats.beats)["observer"] < 2 * MISSED_BEATS:
            time.sleep(0.05)  # noqa: ASYNC251
        observer.stop()
        assert len(store.write_here(heartbeats.beats)) == 1
        model.release.set()
        assert (await jobs.ended(task.id)).run == 1


async def test_a_worker_whose_event_loop_never_turns_again_is_given_up(sqlite_store, monkeypatch):
    monkeypatch.setattr(heartbeat, "STUCK_BEATS", 5)
    stuck, observer = (Heartbeat(sqlite_store, name, 0.02) for name in ("stuck", "observer"))
    stuck.start()
    observer.start()

    async def alone():
        await observer.turn()
        return (await sqlite_store.read(heartbeats.beats)).keys() == {"observer"}

    await until(alone)
    stuck.stop()
    observer.stop()


async def test_tasks_outlast_a_restart_of_the_database(postgres):
    model = Answering()
    async with open_store(postgres.emptied()) as store, working(store, model) as jobs:
        task = await submit(jobs, "hold-on")
        await until(lambda: model.asked)
        await asyncio.to_thread(postgres.stop)
        model.release.set()
        await asyncio.to_thread(postgres.start)
        assert (await jobs.result(task.id)).verdict is Verdict.ANSWER
        assert (await jobs.result((await submit(jobs, "and now?")).id)).verdict is Verdict.ANSWER
    assert model.calls("hold-on") == 1


async def test_a_start_behind_another_one_s_migration_says_so(postgres, monkeypatch):
    monkeypatch.setattr(_sys_db_postgres, "MIGRATION_LOCK_TIMEOUT_SEC", 0)
    async with open_store(postgres.emptied()) as store:
        with store.engine.connect() as other:
            other.execute(select(func.pg_advisory_lock(_sys_db_postgres.MIGRATION_LOCK_ID)))
            with pytest.raises(StoreError, match="Another process is still setting up"):
                async with working(store, Answering()):
                    pass


async def test_a_drain_ends_a_chore_whose_own_timeout_has_just_passed(sqlite_store, monkeypatch):
    timed_out = asyncio.Event()

    async def linger(_):
        async with asyncio.timeout(0):
            try:
                await asyncio.Future()
            finally:
                timed_out.set()
                await asyncio.Future()

    monkeypatch.setattr(Dispatcher, "dispatch", linger)
    async with open_worker(Settings(drain_seconds=0), sqlite_store, None) as worker:
        await timed_out.wait()
        await asyncio.wait_for(worker.drain(), 20)
    assert await sqlite_store.read(heartbeats.beats) == {}
