import asyncio
import threading

from agentcoder.bot.jobs import dispatch
from agentcoder.bot.jobs.dispatch import Dispatcher
from agentcoder.bot.jobs.queue import DurableQueue
from agentcoder.bot.jobs.service import Jobs
from tests.bot.store.samples import Tables, submit


async def test_tasks_are_queued_only_once_the_store_is_at_rest(sqlite_store, monkeypatch):
    monkeypatch.setattr(dispatch, "_PATIENCE_SECONDS", 600)
    queue, answered = DurableQueue(sqlite_store), threading.Event()
    dispatcher = Dispatcher(sqlite_store, queue, "only", None)
    answering = asyncio.create_task(sqlite_store.read(lambda _: answered.wait(60)))
    task = await submit(Jobs(sqlite_store, dispatcher))
    dispatching = asyncio.create_task(dispatcher.dispatch())
    await asyncio.wait([dispatching], timeout=0.2)
    early = queue.prune()
    answered.set()
    await asyncio.gather(answering, dispatching)
    assert (early, list(queue.prune())) == ({}, [task.id])


async def test_a_store_that_never_rests_holds_no_task_up_for_ever(sqlite_store, monkeypatch):
    monkeypatch.setattr(dispatch, "_PATIENCE_SECONDS", 0.05)
    queue, done = DurableQueue(sqlite_store), threading.Event()
    busy = asyncio.create_task(sqlite_store.read(lambda _: done.wait(60)))
    task = await Tables(sqlite_store).submit()  # as by a process that died before it could queue it
    await Dispatcher(sqlite_store, queue, "only", None).dispatch()
    assert not busy.done()
    done.set()
    assert list(queue.prune()) == [task.id]
