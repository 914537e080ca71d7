"""Carrying on under a request: replies, edits and buttons."""

from agentcoder.agents.models.protocol import ModelError
from tests.bot.scenarios.helpers import ANSWER, QUESTION, Model, requests_to, tasks_of
from tests.scripted import ALSO_RIGHT, REQUEST, RIGHT, TESTS, WRONG, fenced, reading, rulings

GUARDED = fenced("""
def batches(items: list, size: int) -> list[list]:
    if size < 1:
        return []
    return [items[start : start + size] for start in range(0, len(items), size)]
""")
ALSO_GUARDED = fenced("""
def batches(items: list, size: int) -> list[list]:
    return [items[:size], *batches_from(items, size)] if items and size > 0 else []


def batches_from(items, size):
    return [items[start : start + size] for start in range(size, len(items), size)]
""")
NO_EMPTY_CASE = TESTS.replace("assert batches([], 3) == []\n", "")


async def test_a_reply_changes_the_code_and_keeps_the_examples_and_tests(chat, start):
    bot = await start(Model(write=[RIGHT, ALSO_RIGHT]))
    asked = await chat.mention(REQUEST)
    first = await chat.card("Verified", under=asked, files=True)

    change = fenced("assert batches([1], 0) == []\nassert batches([1, 2], -1) == []")
    bot.model = model = Model(read=[reading("change")], write=[GUARDED, ALSO_GUARDED], design=[change])
    await chat.reply(asked, "make it give an empty list when the size is below 1")
    second = await chat.card("Verified", under=asked, after=first, files=True)
    assert "    if size < 1:" in second.code[0]
    tests = second.files["test_batches.py"].decode()
    assert [call for call in ("([1, 2, 3], 2)", "([5, 6, 7], 1)", "([1], 0)") if call not in tests] == []
    assert model.asked("design") and "range(0, len(" not in "".join(model.asked("design", "review"))

    bot.model = Model()
    await chat.reply(asked, "lunch, anyone?", user="bob")
    await chat.reply(asked, "why does it use range?", user="bob", mention=True)
    await chat.card(ANSWER, under=asked, after=second)
    assert "if size < 1" in bot.model.asked("read")[0]
    tasks = await tasks_of(bot)
    assert [task.author for task in tasks] == [chat.id_of(name) for name in ("ada", "ada", "bob")]
    assert [task.parent_id for task in tasks] == [None, tasks[0].id, tasks[1].id]


async def test_an_open_case_is_asked_and_a_button_answers_it(chat, start):
    model = Model(
        write=[WRONG, ALSO_RIGHT], repair=[RIGHT], design=[NO_EMPTY_CASE], review=[rulings(finding="open")]
    )
    bot = await start(model)
    asked = await chat.mention(REQUEST)
    question = await chat.card("One question", under=asked, files=True)
    await chat.until(lambda: chat.current(asked).reactions == ("❓",))
    [answer] = [label for label in question.buttons if label.endswith("[]")]

    await bot.restart()
    assert "Not your task" in (await chat.click(question, answer, user="bob")).text
    await chat.click(question, answer)
    await chat.card("Verified", under=asked, files=True)
    assert (await tasks_of(bot))[-1].result.work.spec.brief.examples[-1].expected == "[]"


async def test_thats_wrong_takes_an_example_which_becomes_a_test(chat, start):
    await start(Model(write=[WRONG], repair=[RIGHT], design=[NO_EMPTY_CASE]))
    asked = await chat.mention(REQUEST)
    first = await chat.card("Verified", under=asked, files=True)
    await chat.submit(await chat.click(first, "That's wrong"), example="batches([], 4) should return []")
    second = await chat.card("Verified", under=asked, after=first, files=True)
    assert b"batches([], 4) == []" in second.files["test_batches.py"]
    assert b"or 1" not in second.files["batches.py"]


async def test_stop_and_try_again_are_for_the_asker_and_moderators(chat, start):
    bot = await start(Model(held=True))
    asked = await chat.mention(QUESTION)
    progress = await chat.card(under=asked, button="Stop")
    await chat.until(lambda: chat.current(asked).reactions in (("👀",), ("⏳",)))

    await bot.stop()
    bot.model = model = Model(held=True)
    await bot.start()
    assert "Not your task" in (await chat.click(progress, "Stop", user="bob")).text
    await model.called.wait()
    await chat.click(progress, "Stop", user="mod")
    stopped = await chat.card("Stopped", under=asked)
    await model.cut_off.wait()
    await chat.until(lambda: chat.current(progress) is None)

    bot.model = Model(read=[ModelError("The key is wrong: set OPENAI_API_KEY.")])
    await chat.click(stopped, "Try again")
    failed = await chat.card("set OPENAI_API_KEY", under=asked)
    bot.model = Model()
    await chat.click(failed, "Try again")
    await chat.card(ANSWER, under=asked)


async def test_messages_during_a_run_wait_their_turn(chat, start):
    model = Model(held=True)
    bot = await start(model, worker_slots=1)
    asked = await chat.mention(QUESTION)
    await model.called.wait()
    await chat.reply(asked, "what about tuples?", mention=True)
    await chat.card("Waiting for your earlier request", under=asked)
    await chat.card("Next in the queue", under=await chat.mention(QUESTION, user="bob"))
    await chat.card("In the queue, behind 1 request", under=await chat.mention(QUESTION, user="mod"))
    model.going.set()
    await chat.until(lambda: sum(ANSWER in post.text for post in chat.posts()) == 4)
    assert (await requests_to(bot))[1] == "what about tuples?"


async def test_editing_a_request_offers_a_rerun_and_deleting_it_stops_the_task(chat, start):
    bot = await start(Model())
    asked = await chat.mention(QUESTION)
    await chat.card(ANSWER, under=asked)
    await chat.edit(asked, "what is a set?")
    offer = await chat.card("You edited your request", under=asked)
    assert await requests_to(bot) == [QUESTION]

    bot.model = model = Model(held=True)
    await chat.click(offer, "Run it again")
    await model.called.wait()
    await chat.delete(asked)
    await model.cut_off.wait()
    assert [(task.request.text, task.verdict) for task in await tasks_of(bot)] == [
        (QUESTION, "answer"),
        ("what is a set?", "stopped"),
    ]
