"""Each way to start a task."""

import codecs

from tests.bot.scenarios.helpers import (
    ANSWER,
    BUGGY,
    BUGGY_BODY,
    QUESTION,
    Model,
    requests_to,
    tasks_of,
)
from tests.scripted import REQUEST, first_wrong


async def test_a_mention_ends_in_a_thread_with_progress_the_code_and_its_tests(chat, start):
    model = first_wrong()
    bot = await start(model, measure=True)
    asked = await chat.mention(REQUEST)
    result = await chat.card("Verified · batches", under=asked, files=True)
    progress = await chat.card("Round 2", under=asked)
    await chat.until(lambda: chat.current(asked).reactions == ("✅",) and not chat.current(progress).buttons)

    assert [post.id for post in chat.posts()] == [progress.id, result.id]
    assert "batches([], 3) gave [[]], expected []" in progress.text
    [task] = await tasks_of(bot)
    assert result.files == {name: text.encode() for name, text in task.result.files.items()}
    assert list(result.files) == ["batches.py", "test_batches.py"]
    assert result.code[0].strip() == result.files["batches.py"].decode().strip()
    assert BUGGY_BODY not in result.code[0]
    assert "It steps through the list one batch at a time. The last batch holds what is left." in result.text
    assert "batches([1, 2, 3], 2) returns [[1, 2], [3]]" in result.text
    assert not [
        prompt for prompt in model.asked("design", "review") if "range(0, len(" in prompt or "[[]]" in prompt
    ]

    await bot.restart()
    details = await chat.click(result, "How it was checked", user="bob")
    assert [
        part
        for part in ("Round 1", BUGGY_BODY, "Round 2", "batches([], 3) == []")
        if part not in details.text
    ] == []


async def test_a_direct_message_a_command_and_its_form_each_start_a_task(chat, start):
    bot = await start(Model())
    direct = await chat.say(QUESTION, channel="dm")
    answer = await chat.card(ANSWER, under=direct)

    assert "On it" in (await chat.command("what is a tuple?")).text
    answer = await chat.card(ANSWER, after=answer)
    assert answer.thread is not None

    form = await chat.command("", channel="help")
    await chat.submit(form, text="what does this do?", code="x = a < b & c")
    assert (await chat.card(ANSWER, after=answer)).channel == chat.id_of("help")
    assert await requests_to(bot) == [
        QUESTION,
        "what is a tuple?",
        "what does this do?\n\n```\nx = a < b & c\n```",
    ]


async def test_message_actions_fix_and_test_code_that_somebody_posted(chat, start):
    model = Model()
    await start(model)
    posted = await chat.say(f"This splits a list into batches.\n{BUGGY}", user="bob")
    await chat.act_on(posted, "Write tests")
    found = await chat.card("Bug found", under=posted, files=True)
    assert BUGGY_BODY in found.files["batches.py"].decode()

    await chat.act_on(posted, "Fix and verify")
    fixed = await chat.card("Verified · batches · fixed", under=posted, files=True)
    assert BUGGY_BODY not in fixed.files["batches.py"].decode()
    assert model.asked("design") and BUGGY_BODY not in "".join(model.asked("design"))


async def test_a_mention_in_a_discussion_reads_it_and_the_designer_stays_blind(chat, start):
    model = Model()
    await start(model)
    opening = await chat.say("The export sends rows in batches, and none for an empty table.", user="bob")
    await chat.reply(opening, f"I have this so far\n{BUGGY}", user="bob")
    await chat.reply(opening, "fix that for us", mention=True)
    await chat.card("Verified · batches · fixed", under=opening, files=True)
    [design] = model.asked("design")
    assert "none for an empty table" in design
    assert BUGGY_BODY not in design


async def test_attachments_keep_their_bytes_however_they_were_saved(chat, start):
    bot = await start(Model())
    text = "# café €\nx = 1\n"
    saved = [
        text.encode(),
        codecs.BOM_UTF8 + text.encode(),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("\n", "\r\n").encode("cp1252"),
    ]
    for data in saved:
        await chat.card(ANSWER, under=await chat.mention("what does this do?", files={"a.py": data}))
    files = [file for task in await tasks_of(bot) for file in task.request.attachments]
    assert [file.text.encode(file.encoding) for file in files] == saved

    binary = await chat.mention("what does this do?", files={"core.bin": b"\x7fELF\x02\0\0"})
    refusal = await chat.card("binary file", under=binary)
    assert len(await tasks_of(bot)) == 4
    await chat.click(refusal, "Go on without it")
    await chat.card(ANSWER, under=binary)


async def test_help_and_usage_say_where_code_goes_and_what_is_spent(chat, start):
    bot = await start(Model())
    assert "slow and weak" in (await chat.command("help")).text

    await bot.restart(openai_base_url="https://models.example/v1", model="coder-2", retention_days=7)
    help_card = await chat.card("I write code", under=await chat.mention("\xa0help"))
    assert "coder-2 at models.example" in help_card.text
    assert "kept for 7 days" in help_card.text

    await chat.card(ANSWER, under=await chat.mention(QUESTION))
    [task] = await tasks_of(bot)
    assert f"You: 1 task and {task.tokens:,} of" in (await chat.command("usage")).text
