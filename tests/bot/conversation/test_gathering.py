import asyncio
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlmodel import select

from agentcoder.agents.request import Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.conversation import gathering, talk
from agentcoder.bot.store import erase, lifecycle, threads
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.pieces import GatheredMessage
from tests.bot.conversation.office import ADA, BOB, DIRECT, GENERAL, HELP, MOD, VERIFIED, Office

WISH = "Fix this, it should give the average"
MEAN = "def mean(values):\n    return sum(values) // len(values)"
FENCED = f"```python\n{MEAN}\n```"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nZeroDivisionError: zero'
ZIP = b"PK\x03\x04\0\0"


@pytest.fixture
def office(sqlite_store):
    office = Office(sqlite_store)
    office.restart(gather_seconds=60)
    return office


async def test_pieces_are_one_task_however_often_they_arrive_until_they_are_erased(any_office):
    office = any_office
    office.restart(gather_seconds=60)
    first = await office.mention(WISH)
    tenure, *_ = await office.store.write(lifecycle.start, (await office.last()).id)
    code = await office.say(FENCED)
    await office.say("not mine", by=BOB)
    example = await office.say("mean([1, 2]) -> 1.5", under=first, files={"a.csv": b"1,2"})
    await asyncio.gather(*map(office.listener.on_message, (first, code, example)))
    [task] = await office.tasks()
    assert task.request.text == f"{WISH}\n\n{FENCED}\n\nmean([1, 2]) -> 1.5"
    assert ([file.name for file in task.request.attachments], task.request.overheard) == (["a.csv"], False)
    assert not await office.store.write(lifecycle.end, task.id, VERIFIED, run=tenure.run)

    await office.store.write(erase.erase_person, "slack", ADA.id)
    assert await office.store.read(lambda session: session.exec(select(GatheredMessage)).all()) == []


@pytest.mark.parametrize(
    ("first", "second", "tasks"),
    [
        (WISH, FENCED, 1),
        (WISH, MEAN, 1),
        (WISH, "```\nsome output\n```", 1),
        (WISH, TRACEBACK, 1),
        (WISH, "https://github.com/a/b/blob/main/c.py", 1),
        (FENCED, WISH, 1),
        ("write slug", "write fizzbuzz", 2),
        ("write slug", f"{WISH}\n{FENCED}", 2),
        (FENCED, FENCED.replace("mean", "other"), 2),
    ],
)
async def test_messages_that_could_each_start_a_task_join_only_as_words_and_code(
    office, first, second, tasks
):
    await office.command("config pickup auto", by=MOD, at=HELP)
    for where in ({"at": DIRECT}, {"at": HELP}, {"mention": True}):
        await office.say(first, **where)
        await office.say(second, **where)
    assert len(await office.tasks()) == 3 * tasks


async def test_a_request_closes_with_time_and_never_grows_without_end(office, monkeypatch):
    await office.mention(WISH)
    for number in range(gathering.MOST_PIECES):
        await office.say(f"and {number}")
    first, last = await office.tasks()
    assert (last.request.text, last.parent_id, last.reply_thread) == ("and 5", first.id, first.message_id)

    monkeypatch.setattr(threads, "now", lambda: now() + timedelta(seconds=61))
    await office.say(FENCED)
    assert len(await office.tasks()) == 2


async def test_an_answer_is_continued_in_its_thread(office):
    asked = await office.mention(WISH)
    answer = await office.finish(Result(verdict=Verdict.ANSWER, message="I see no code."))
    await office.say(FENCED)
    task = await office.last()
    assert (task.parent_id, task.thread, task.reply_thread) == (answer.id, None, asked.post.id)


@pytest.mark.parametrize("text", [WISH, ""])
@pytest.mark.parametrize("in_thread", [True, False])
async def test_code_typed_after_an_unreadable_file_starts_the_request(office, text, in_thread):
    asked = await office.mention(text, files={"f": ZIP})
    await office.say(FENCED, under=asked if in_thread else None)
    [task] = await office.tasks()
    assert (task.request.text, task.message_id) == (f"{text}\n\n{FENCED}".strip(), asked.post.id)


async def test_an_offer_gathers_and_starts_nothing_before_the_click(office):
    await office.command("config pickup offer", by=MOD, at=HELP)
    post = await office.say("Fix this, it is wrong", at=HELP)
    await office.say(FENCED, at=HELP)
    await office.say("on Python 3.12", under=post)
    await office.edit(post, WISH)
    [offer] = office.notes
    assert await office.tasks() == []
    await office.press(offer, "Yes, help me", at=HELP)
    request = (await office.last()).request
    assert (request.text, request.overheard) == (f"{WISH}\n\n{FENCED}\n\non Python 3.12", False)


async def test_editing_a_piece_keeps_the_others_and_deleting_one_stops_the_task(office):
    first, code = await office.mention("Fix this"), await office.say("x = 1")
    await office.edit(first, WISH)
    await office.edit(code, MEAN)
    await office.press(office.notes[0], "Run it again")
    assert (await office.texts())[1] == f"{WISH}\n\n{MEAN}"
    await office.listener.on_delete(GENERAL, code.post.id)
    assert [task.verdict for task in await office.tasks()] == [Verdict.STOPPED] * 2


async def test_a_secret_in_a_piece_is_masked_and_pieces_expire(office):
    def kept(session):
        return [
            piece.text for piece in session.exec(select(GatheredMessage).order_by(GatheredMessage.number))
        ]

    await office.mention(WISH)
    await office.say("key = 'ghp_" + "a1B2" * 9 + "'")
    assert office.headlines == ["I hid a secret"]
    assert await office.store.read(kept) == [WISH, "key = 'MASKED_SECRET'"]
    await office.store.write(erase.expire, 0)
    assert await office.store.read(kept) == []


@given(
    st.lists(st.sampled_from([WISH, MEAN, FENCED, TRACEBACK, "```", "`", "~~~", " ", "\n"])).map("\n".join)
)
def test_any_message_is_words_or_material(text):
    assert any(talk.makeup(Request(text=text))) == bool(text.strip())
