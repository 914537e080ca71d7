"""Following a conversation: what is meant for the bot, what belongs together, and what the reading hears."""

import asyncio

from tests.bot.scenarios.helpers import (
    ANSWER,
    BUGGY,
    BUGGY_BODY,
    CHATTER,
    QUESTION,
    THANKS,
    Model,
    last_message,
    requests_to,
    tasks_of,
)
from tests.scripted import reading

WISH = "Fix this, it should give no batches for an empty list"


async def delivered(bot, count):
    async with asyncio.timeout(60):
        async for _ in bot.store.changes(0.1):
            if sum(task.delivered for task in await tasks_of(bot)) >= count:
                return


async def test_the_model_tells_a_follow_up_from_thanks_and_each_answer_is_one_message(chat, start):
    model = Model(held=True)
    bot = await start(model)
    asked = await chat.mention(QUESTION)
    await chat.card(under=asked, button="Stop")
    model.going.set()
    await delivered(bot, 1)

    replies = ["works but too slow", "got a TypeError on an empty list", "ok but it prints 0:01:01"]
    for number, text in enumerate(replies, 2):
        await chat.reply(asked, text)
        await delivered(bot, number)
    said = await chat.reply(asked, THANKS)
    await delivered(bot, 5)
    addressed = await chat.reply(asked, THANKS, mention=True)
    await delivered(bot, 6)

    assert [ANSWER in post.text for post in chat.posts()] == [True] * 4
    assert (chat.current(said).reactions, len(chat.current(addressed).reactions)) == ((), 1)
    heard = model.asked("read")[3]
    assert [text for text in (QUESTION, f"The bot answered: {ANSWER}", *replies) if text not in heard] == []


async def test_a_help_channel_leaves_chatter_alone(chat, start):
    bot = await start(Model())
    await chat.command("config pickup auto", user="mod", channel="help")
    chatter = await chat.say(CHATTER, channel="help")
    await delivered(bot, 1)
    assert (chat.posts(), chat.current(chatter).reactions) == ([], ())
    [task] = await tasks_of(bot)
    assert task.tokens and task.reply_thread is None

    await chat.reply(chatter, "kick-off is at eight")
    await chat.card(ANSWER, under=await chat.say(QUESTION, channel="help"))
    assert await requests_to(bot) == [CHATTER, QUESTION]


async def test_code_in_the_next_message_completes_the_request(chat, start):
    model = Model(held=True)
    bot = await start(model)
    asked = await chat.mention(WISH)
    await model.called.wait()
    await chat.say(BUGGY)
    await model.cut_off.wait()
    model.going.set()
    result = await chat.card("Verified", under=asked, files=True)
    progress = await chat.card("Round 1", under=asked)
    assert [post.id for post in chat.posts()] == [progress.id, result.id]
    assert [last_message(prompt).startswith(WISH) for prompt in model.asked("read")] == [True]
    assert len(await tasks_of(bot)) == 1


async def test_an_answer_that_saw_no_code_is_continued_and_separate_requests_stay_apart(chat, start):
    bot = await start(Model(read=[reading("fix")]))
    asked = await chat.mention(WISH)
    await chat.card("I see no code", under=asked)
    bot.model = model = Model(read=[reading("answer", answer=ANSWER)])
    await chat.say(BUGGY)
    await chat.card(ANSWER, under=asked)
    assert WISH in model.asked("read")[0] and BUGGY_BODY in model.asked("read")[0]

    model.going.clear()
    both = [await chat.mention(text) for text in (QUESTION, "what is a set?")]
    model.going.set()
    for message in both:
        await chat.card(ANSWER, under=message)


async def test_code_typed_after_a_file_that_could_not_be_read_starts_the_request(chat, start):
    bot = await start(Model())
    asked = await chat.mention("what does this do?", files={"shot.heic": b"\0\0\0\x18ftypheic\0\0"})
    await chat.card(under=asked, button="Go on without it")
    await chat.reply(asked, "x = 1")
    await chat.card(ANSWER, under=asked)
    assert await requests_to(bot) == ["what does this do?\n\nx = 1"]


async def test_hints_hold_through_a_follow_up_which_reads_the_askers_own_code(chat, start):
    bot = await start(Model())
    await chat.command("config hints on", user="mod")
    asked = await chat.mention(f"{WISH}\n{BUGGY}")
    await chat.card(under=asked, button="Show the code")

    solution = "range(0, len(items), size)"
    hint = f"Look at where the range ends.\n```python\ndef batches(items, size):\n    return {solution}\n```"
    bot.model = model = Model(read=[reading("answer", answer=hint)], answer=[hint])
    await chat.reply(asked, "can you explain line 2, and what should it look like?")
    await chat.card("Look at where the range ends.", under=asked)
    assert [post.text for post in chat.posts() if solution in post.text or post.files] == []
    assert (await tasks_of(bot))[-1].request.hints
    assert BUGGY_BODY in model.asked("read")[0]
