"""What moderators and admins decide, and what the bot keeps to itself."""

import logging

from tests.bot.scenarios.helpers import ANSWER, BUGGY, QUESTION, Model, requests_to, tasks_of
from tests.scripted import REQUEST, reading, text_of


async def test_a_teaching_channel_offers_help_and_gives_hints_first(chat, start):
    bot = await start(Model())
    assert "Only moderators" in (await chat.command("config hints on", channel="help")).text
    for setting in ("pickup offer", "hints on"):
        assert (
            setting.replace(" ", ": ")
            in (await chat.command(f"config {setting}", user="mod", channel="help")).text
        )

    await chat.say(f"My batches are wrong, can anybody fix this?\n{BUGGY}", channel="general")
    asked = await chat.say(f"My batches are wrong, can anybody fix this?\n{BUGGY}", channel="help")
    offer = await chat.card("Shall I try?", under=asked)
    assert bot.model.prompts == []
    await chat.click(offer, "Yes, help me")
    hint = await chat.card("hint first", under=asked)
    assert "batches([], 3) gave [[]]" in hint.text
    assert (hint.code, hint.files) == ((), {})
    assert "range(0, len(items), size)" in (await chat.click(hint, "Show the code")).text

    for setting in ("pickup auto", "language go"):
        await chat.command(f"config {setting}", user="mod", channel="help")
    await chat.card(ANSWER, under=await chat.say(QUESTION, channel="help"))
    assert [task.request.default_language for task in await tasks_of(bot)] == ["python", "go"]


async def test_moderators_delete_block_pause_and_set_rules(chat, start):
    bot = await start(Model())
    asked = await chat.mention(REQUEST)
    result = await chat.card("Verified", under=asked, files=True)
    assert "Not your task" in (await chat.click(result, "Delete", user="bob")).text
    await chat.click(await chat.click(result, "Delete", user="mod"), "Yes, delete", user="mod")
    await chat.until(lambda: not chat.posts(asked))

    await chat.command(f"block <@{chat.id_of('bob')}>", user="mod")
    await chat.card("Blocked", under=await chat.mention(QUESTION, user="bob"))
    await chat.command("pause", user="mod")
    await chat.card("Paused", under=await chat.mention(QUESTION))
    assert await requests_to(bot) == [REQUEST]

    for command in ("resume", f"unblock <@{chat.id_of('bob')}>", "config rules No graded homework."):
        await chat.command(command, user="mod")
    bot.model = Model(read=[reading("decline", answer="This channel takes no graded homework.")])
    declined = await chat.card("Declined", under=await chat.mention("solve my graded exercise", user="bob"))
    assert "No graded homework." in bot.model.asked("read")[0]
    assert (declined.buttons, len(bot.model.prompts)) == ((), 1)


async def test_allow_lists_keep_out_outsiders_other_channels_and_other_people(chat, start):
    bot = await start(
        Model(),
        allow_channels=chat.id_of("general"),
        allow_users=f"{chat.id_of('ada')},{chat.id_of('guest')}",
    )
    await chat.card("only for members", under=await chat.say(QUESTION, user="guest", channel="dm"))
    await chat.card("not set up for this channel", under=await chat.mention(QUESTION, channel="help"))
    await chat.card("not on my list", under=await chat.mention(QUESTION, user="bob"))
    assert await requests_to(bot) == []
    await chat.card(ANSWER, under=await chat.mention(QUESTION))

    await bot.restart(allow_workspaces="1234")
    assert "not set up for this workspace" in (await chat.command(QUESTION)).text


async def test_limits_say_when_to_come_back(chat, start):
    model = Model(held=True)
    await start(model, user_tasks=1, workspace_tasks=2, user_daily_tokens=10)
    first = await chat.mention(QUESTION)
    await model.called.wait()
    await chat.card("Come back when one has ended", under=await chat.mention(QUESTION))
    await chat.card(under=await chat.mention(QUESTION, user="bob"), button="Stop")
    waiting = await chat.mention(QUESTION, user="mod")
    refusal = await chat.card("This workspace has 2 tasks under way", under=waiting)

    model.going.set()
    await chat.card(ANSWER, under=first)
    await chat.card("come back at 00:00 UTC", under=await chat.mention(QUESTION))
    await chat.click(refusal, "Start", user="mod")
    await chat.card(ANSWER, under=waiting)


async def test_secrets_reach_no_prompt_message_log_or_table(chat, start, home, caplog):
    caplog.set_level(logging.INFO)
    bot = await start(Model())
    secrets = ["ghp_" + "a1B2" * 9, next(value for name, value in chat.env.items() if name.endswith("TOKEN"))]
    asked = await chat.mention(
        f"what is wrong with {secrets[0]}?", files={"a.py": f"KEY = '{secrets[1]}'".encode()}
    )
    await chat.card("I hid a secret", under=asked)
    await chat.card(ANSWER, under=asked)

    stored = [path.read_bytes().decode("latin-1") for path in home.glob("*.db*")]
    assert "MASKED_SECRET" in "".join(stored)
    everything = "".join(
        [*map(text_of, bot.model.prompts), *(post.text for post in chat.posts()), caplog.text, *stored]
    )
    assert [secret for secret in secrets if secret in everything] == []
