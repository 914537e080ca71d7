import asyncio
import json

import pytest
from sqlalchemy import text

from agentcoder.agents.events import Delayed
from agentcoder.agents.files import Files
from agentcoder.agents.models.protocol import Reply
from agentcoder.agents.request import MAX_REQUEST_BYTES, Attachment, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.errors import QueueFull
from agentcoder.bot.store import lifecycle, replies, tasks, workers
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import State
from agentcoder.bot.store.upgrades import FORMAT
from tests.bot.store.samples import VERIFIED, Tables


@pytest.fixture
def tables(store):
    return Tables(store)


async def test_a_repeated_message_is_one_task(tables):
    first, again, elsewhere = (
        await tables.submit(key="m1"),
        await tables.submit("changed", key="m1"),
        await tables.submit(key="m1", channel="other"),
    )
    assert again.id == first.id != elsewhere.id
    assert await tables.ready() == [first.id, elsewhere.id]


async def test_two_processes_that_get_one_message_make_one_task(database_url):
    async with open_store(database_url) as one, open_store(database_url) as other:
        for key in map(str, range(10)):
            both = await asyncio.gather(Tables(one).submit(key=key), Tables(other).submit(key=key))
            assert both[0].id == both[1].id


async def test_any_text_is_stored_as_it_is(tables):
    awkward = "nul \0, '); DROP TABLE task; -- 😀 \u2028 %s :name \\"
    task = await tables.submit(awkward, name="Ada\0 L")
    stored = await tables.get(task.id)
    assert (stored.request.text, stored.author_name) == (awkward, "Ada L")
    assert stored.created_at == task.created_at


async def test_stored_json_carries_its_format(tables):
    await tables.submit("sort")
    stored = await tables.store.read(lambda session: session.scalar(text("SELECT request FROM task")))
    assert json.loads(stored)["format"] == FORMAT


async def test_a_full_queue_refuses_new_requests_but_knows_repeats(tables):
    tables.limit = 2
    first, _ = await tables.submit(key="a"), await tables.submit()
    with pytest.raises(QueueFull, match="The queue is full"):
        await tables.submit()
    assert (await tables.submit(key="a")).id == first.id
    await tables.start(first.id)
    assert (await tables.progress((await tables.submit()).id)).ahead == 1


async def test_a_result_never_changes(tables):
    task = await tables.submit()
    tenure, *_ = await tables.start(task.id)
    assert await tables.jobs.stop(task.id)
    assert not await tables.end(task.id, VERIFIED, run=tenure.run)
    assert not await tables.jobs.stop(task.id)
    assert await tables.start(task.id) is None
    assert (await tables.get(task.id)).verdict is Verdict.STOPPED


async def test_a_run_that_was_taken_over_can_write_nothing(tables):
    task, write = await tables.submit(), tables.store.write
    (old, *_), (new, *_) = await tables.start(task.id), await tables.start(task.id)
    await write(lifecycle.record, new, Delayed(message="new"))
    await write(lifecycle.record, old, Delayed(message="old"), afresh=True)
    assert await tables.store.read(lifecycle.held) == {new}
    assert not await tables.end(task.id, Result(verdict=Verdict.UNVERIFIED), run=old.run)
    assert await tables.end(task.id, VERIFIED, run=new.run)
    progress = await tables.progress(task.id)
    assert (progress.events, progress.task.result) == ((Delayed(message="new"),), VERIFIED)


async def test_a_stopped_task_counts_what_it_spent_and_drops_its_journal(tables):
    task = await tables.submit()
    await tables.start(task.id)
    reply = Reply(text="x", prompt_tokens=30, completion_tokens=12)
    await tables.store.write(replies.keep, task.id, "key", "digest", reply)
    assert await tables.store.read(replies.find, task.id, "key", "digest") == reply
    assert await tables.store.read(replies.find, task.id, "key", "another prompt") is None
    await tables.jobs.stop(task.id)
    ended = await tables.get(task.id)
    assert (ended.tokens, ended.result.usage.calls, ended.result.usage.prompt_tokens) == (42, 1, 30)
    assert await tables.store.read(replies.find, task.id, "key", "digest") is None


async def test_a_follow_up_waits_for_its_parent_and_starts_from_its_result(tables):
    parent = await tables.submit()
    child = await tables.submit("and for strings", parent_id=parent.id)
    assert (child.state, await tables.ready()) == (State.WAITING, [parent.id])
    assert await tables.start(child.id) is None
    await tables.end(parent.id, VERIFIED)
    assert await tables.ready() == [child.id]
    _, request, _ = await tables.start(child.id)
    assert request.parent == VERIFIED


async def test_a_follow_up_of_a_failure_keeps_its_words_and_the_last_good_code(tables):
    good = await tables.submit()
    await tables.end(good.id, VERIFIED)
    file = Attachment(name="a.py", text="x = 1")
    failed = await tables.submit(Request(text="use this", attachments=(file,)), parent_id=good.id)
    await tables.end(failed.id, Result(verdict=Verdict.ERROR))
    child = await tables.submit("and be quick", parent_id=failed.id)
    _, request, _ = await tables.start(child.id)
    assert (request.parent, request.context, request.attachments) == (VERIFIED, ("use this",), (file,))


async def test_a_follow_up_gets_all_that_was_said_since_the_last_code_and_nothing_twice(tables):
    last = await tables.submit("write it")
    await tables.end(last.id, VERIFIED)
    traceback, file = (
        "Traceback\n" + "  File 'a.py'\n" * 2000 + "KeyError",
        Attachment(name="a.log", text="x"),
    )
    for request, result in (
        (Request(text=traceback, context=("Bob: odd",), attachments=(file,)), {"message": "No such key."}),
        (Request(text="run it"), {"output": "7\n", "message": "It adds."}),
    ):
        last = await tables.submit(request, parent_id=last.id)
        await tables.end(last.id, Result(verdict=Verdict.ANSWER, **result))
    child = await tables.submit(
        Request(text="do that", context=("run it", "Eve: use get")), parent_id=last.id
    )
    _, request, _ = await tables.start(child.id)
    assert (request.parent, request.attachments) == (VERIFIED, (file,))
    assert request.context == (
        *("Bob: odd", traceback, "The bot answered: No such key."),
        *("run it", "The bot answered: Your code printed:\n```\n7\n```\nIt adds.", "Eve: use get"),
    )


async def test_a_long_conversation_loses_its_oldest_exchanges_and_keeps_its_code(tables):
    last = await tables.submit()
    await tables.end(last.id, VERIFIED)
    texts = [letter * (MAX_REQUEST_BYTES // 2) for letter in "abc"]
    for said in texts:
        last = await tables.submit(said, parent_id=last.id)
        await tables.jobs.stop(last.id)
    _, request, _ = await tables.start((await tables.submit(parent_id=last.id)).id)
    assert (request.parent, list(request.context)) == (VERIFIED, texts[1:])


async def test_a_file_that_is_sent_again_takes_its_place_in_its_folder(tables):
    work = VERIFIED.work.model_copy(update={"files": Files(main="pkg/f.py", texts={"pkg/f.py": "old"})})
    parent = await tables.submit()
    await tables.end(parent.id, VERIFIED.model_copy(update={"work": work}))
    again = Request(text="and now?", attachments=(Attachment(name="f.py", text="new"),))
    _, request, _ = await tables.start((await tables.submit(again, parent_id=parent.id)).id)
    assert request.attachments == (Attachment(name="pkg/f.py", text="new"),)


@pytest.mark.parametrize("stored", ['{"format": 99, "data": {"text": "x"}}', '{"format": 1, "da'])
async def test_a_task_that_cannot_be_read_ends_with_a_message(tables, stored):
    task = await tables.submit()
    await tables.store.write(lambda s: s.execute(text("UPDATE task SET request = :r"), {"r": stored}))
    assert await tables.start(task.id) is None
    assert "could not be resumed" in (await tables.get(task.id)).result.message


async def test_an_unreadable_follow_up_does_not_hold_up_its_parent(tables):
    parent = await tables.submit()
    child = await tables.submit(parent_id=parent.id)
    damage = text("UPDATE task SET request = 'x' WHERE parent_id IS NOT NULL")
    await tables.store.write(lambda session: session.execute(damage))
    assert await tables.end(parent.id, VERIFIED)
    assert await tables.ready() == [child.id]


async def test_a_task_that_keeps_being_interrupted_ends_with_a_message(tables):
    task = await tables.submit()
    for _ in range(lifecycle.MAX_INTERRUPTIONS):
        assert await tables.store.write(lifecycle.start, task.id)
    assert await tables.start(task.id) is None
    assert "could not be resumed" in (await tables.get(task.id)).result.message


async def test_one_hand_over_counts_once_and_an_amendment_not_at_all(tables):
    store, task = tables.store, await tables.submit()
    for worker in ("frozen", "heir", "late"):
        await store.write(workers.beat, worker)
    for _ in range(lifecycle.MAX_INTERRUPTIONS + 1):
        await store.write(lifecycle.amend, task.id, Request(text="sort, and more"))
        assert await store.write(lifecycle.start, task.id, "frozen")
    assert not await store.write(lifecycle.start, task.id, "heir")
    await store.write(workers.remove, "frozen")
    tenure, *_ = await store.write(lifecycle.start, task.id, "heir")
    for waking in ("frozen", "late"):
        assert not await store.write(lifecycle.start, task.id, waking)
    assert (await tables.get(task.id)).interruptions == 1
    assert await tables.end(task.id, VERIFIED, tenure.run)


async def test_only_chat_tasks_await_workers_and_delivery(tables):
    chat, _ = await tables.submit(), await tables.submit(platform="terminal")
    assert await tables.store.read(tasks.ready) == [(chat.id, "slack", "ada")]
    assert await tables.store.read(tasks.undelivered, "terminal") == {}
    assert await tables.store.read(tasks.undelivered, "slack") == {chat.id: 0}
    await tables.store.write(tasks.mark_delivered, chat.id)
    assert await tables.store.read(tasks.undelivered, "slack") == {}
