"""What only Discord has: help forums, its permissions and intent, and its ways of sending text."""

import pytest

from agentcoder.bot.core.card import Card
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.incoming import MAX_UPLOAD_BYTES
from tests.bot.platforms.discord.conftest import place
from tests.bot.scenarios.helpers import ANSWER, QUESTION, Model, only_on, requests_to, tasks_of
from tests.scripted import REQUEST, reading
from tests.servers.discord import screen

pytestmark = only_on("discord")


async def set_pickup(chat, mode):
    rules = await chat.open_post("Rules", "", user="mod")
    assert (
        "This channel's settings"
        in (await chat.command(f"config pickup {mode}", user="mod", under=rules)).text
    )


async def test_a_forum_post_is_offered_help_then_solved_and_followed_up_beside_a_person_who_answers(
    chat, start
):
    await chat.permit("forum", allow=["Manage Threads"])
    bot = await start(model := Model())
    await set_pickup(chat, "on")
    post = await chat.open_post("Splitting a list", REQUEST, tags=["Python", "Unsolved"])
    offer = await chat.card("Shall I try?", under=post)
    assert model.prompts == []

    await chat.click(offer, "Yes, help me")
    result = await chat.card("Verified", under=post, files=True)
    assert list(result.files) == ["batches.py", "test_batches.py"]
    await chat.until(lambda: chat.tags(post) == ["Python", "Solved"], "the solved tag")

    await chat.reply(post, "itertools.batched does that too", user="bob")
    await chat.reply(post, QUESTION)
    await chat.card(ANSWER, under=post)
    assert await requests_to(bot) == [f"Splitting a list\n\n{REQUEST}", QUESTION]
    assert "Somebody else wrote:\nitertools.batched" in model.asked("read")[-1]


async def test_a_post_that_is_announced_before_its_first_message_gives_one_task(chat, start):
    bot = await start(Model())
    await set_pickup(chat, "auto")

    async def too_early(thread_id):
        with pytest.raises(ChatError) as caught:
            await bot.chats[0].post(place(chat, "forum", thread_id), Card(headline="Early"), key="early")
        assert caught.value.retry_after
        assert await tasks_of(bot) == []

    post = await chat.open_post("Lists", QUESTION, tags=["Unsolved"], meanwhile=too_early)
    await chat.card(ANSWER, under=post)
    assert await requests_to(bot) == [f"Lists\n\n{QUESTION}"]
    assert chat.tags(post) == ["Unsolved"]  # only verified code solves a post


async def test_a_bare_mention_with_a_long_paste_is_the_request_up_to_the_limit(chat, start):
    await start(model := Model())
    paste = QUESTION + "\nI have been wondering for a while." * 70
    asked = await chat.mention(paste)
    assert list(asked.files) == ["message.txt"]
    await chat.card(ANSWER, under=asked)
    assert paste in model.asked("read")[0]
    too_long = await chat.mention("x" * (MAX_UPLOAD_BYTES + 1))
    await chat.card("message.txt is over the limit of 100 kB", under=too_long)


async def test_the_bots_role_starts_a_task_and_other_roles_and_everyone_do_not(chat, start):
    bot = await start(Model())
    await chat.say(f"<@&{chat.id_of('devs')}> what is a set?")
    await chat.say("@everyone what is a tuple?", mention_everyone=True)
    asked = await chat.say(f"<@&{chat.id_of('agentcoder in team')}> {QUESTION}")
    await chat.card(ANSWER, under=asked)
    assert await requests_to(bot) == [QUESTION]


async def test_a_commands_task_outlives_its_token_and_the_archiving_of_its_thread(chat, start):
    await start(model := Model(held=True))
    await chat.command(QUESTION)
    progress = await chat.card(button="Stop")
    chat.interactions.expire()
    await chat.close_thread(progress)
    model.going.set()
    await chat.card(ANSWER)
    await chat.until(lambda: chat.current(progress) is None, "the progress message to go")


async def test_without_the_intent_or_threads_mentions_replies_and_commands_still_work(chat, start):
    chat.message_content = False
    await chat.permit("general", deny=["Create Public Threads"])
    bot = await start(Model())
    asked = await chat.mention(QUESTION)
    answer = await chat.card(ANSWER)
    await chat.until(lambda: chat.current(asked).reactions == ("💬",))  # by now the bot knows its post's id
    assert answer.thread is None
    assert "I lack the permission Create Public Threads in #general" in chat.posts()[0].text

    await chat.mention("and a tuple?", reply_to=answer)
    answer = await chat.card(ANSWER, after=answer)
    await chat.say("what is a set?", channel="dm")
    answer = await chat.card(ANSWER, after=answer)
    await chat.command("what is a dict?", channel="help")
    await chat.card(ANSWER, after=answer)
    first, reply, *others = await tasks_of(bot)
    assert (reply.parent_id, len(others)) == (first.id, 2)


async def test_a_mention_in_a_locked_thread_is_refused_in_private(chat, start):
    bot = await start(Model())
    post = await chat.open_post("Old news", "hello")
    await chat.close_thread(post, archived=False, locked=True)
    await chat.reply(post, QUESTION, user="mod", mention=True)
    note = await chat.card("This thread is locked")
    assert note.channel == chat.world.direct(chat.id_of("mod"))["id"]
    assert await tasks_of(bot) == []


async def test_what_is_asked_during_a_restart_is_answered_once(chat, start):
    bot = await start(Model())
    before = await chat.mention(QUESTION)
    await chat.card(ANSWER, under=before)
    await bot.stop()
    meanwhile = await chat.mention("what is a tuple?")
    await bot.start()
    await chat.card(ANSWER, under=meanwhile)
    assert await requests_to(bot) == [QUESTION, "what is a tuple?"]


async def test_an_answer_is_one_message_whose_inline_code_is_code(chat, start):
    model = Model(held=True, read=[reading("answer", answer="Use `a_b[::-1]`, or `reversed(a_b)`.")])
    await start(model)
    asked = await chat.mention(QUESTION)
    await chat.card(under=asked, button="Stop")
    model.going.set()
    card = await chat.card("reversed", under=asked)
    await chat.until(lambda: [post.id for post in chat.posts()] == [card.id], "the progress message to go")
    assert screen.inline_code(chat.world.messages[card.id]) == ["`a_b[::-1]`", "`reversed(a_b)`"]
