import asyncio

import pytest

from agentcoder.agents.result import Question, Result, Verdict
from agentcoder.bot.core.card import Action
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.incoming import Post, Upload, UploadProblem
from agentcoder.bot.store import lifecycle
from agentcoder.bot.store.tasks import State
from tests.bot.conversation.office import ADA, BOB, DIRECT, GENERAL, HELP, MOD, VERIFIED, buttons, words

ZIP = b"PK\x03\x04\0\0"
TOKEN = "ghp_" + "a1B2" * 9
ASKED = VERIFIED.model_copy(
    update={"verdict": Verdict.QUESTION, "question": Question(text="?", input="f(0)", options=("[]", "None"))}
)
IGNORED = Result(verdict=Verdict.DECLINED, ignored=True)


async def test_a_mention_is_one_task_however_often_it_arrives(any_office):
    office = any_office
    message = office.message("\xa0write slug", mention=True, files={"a.py": b"x = 1\r\n"})
    await asyncio.gather(*(office.listener.on_message(message) for _ in range(3)))
    office.restart(user_tasks=1)
    await office.listener.on_message(message)

    [task] = await office.tasks()
    assert (task.request.text, task.author, task.place) == ("write slug", ADA.id, GENERAL)
    assert [(file.name, file.text) for file in task.request.attachments] == [("a.py", "x = 1\r\n")]
    assert office.notes == []


async def test_talk_in_a_channel_and_other_bots_start_nothing(office):
    await office.say("can somebody write a slug function?")
    message = office.message("write slug", mention=True)
    bot = message.post.model_copy(update={"from_bot": True})
    await office.listener.on_message(message.model_copy(update={"post": bot}))
    assert (await office.tasks(), office.notes) == ([], [])


@pytest.mark.parametrize("text", ["", "\xa0help", "Help?", "/help"])
async def test_help_is_given_once(office, text):
    message = await office.mention(text)
    office.restart()
    await office.listener.on_message(message)
    assert office.headlines == ["I write code, test it, and say how sure I am"]
    assert office.chat.posts[0][0].thread == message.post.id


async def test_requests_that_begin_like_commands_are_requests(office):
    texts = [
        "help me sort a list",
        "stop words removal",
        "search a sorted list",
        "config parser for ini files",
    ]
    for text in texts:
        await office.mention(text)
    assert await office.texts() == texts


async def test_a_note_survives_a_rate_limit_and_a_refusal_is_no_crash(office):
    office.chat.errors = [ChatError("Too fast.", retry_after=0)]
    await office.mention("help")
    office.chat.errors = [ChatError("No permission.")]
    await office.mention("usage")
    assert len(office.notes) == 1


async def test_a_long_paste_is_the_request(office):
    await office.mention("", files={"message.txt": b"write slug\n"})
    request = (await office.last()).request
    assert (request.text, request.attachments) == ("write slug", ())


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (ZIP, "binary"),
        (Upload(name="f", problem=UploadProblem.BINARY), "binary"),
        (Upload(name="f", problem=UploadProblem.TOO_LARGE), "100 kB"),
        (Upload(name="f", problem=UploadProblem.UNREACHABLE), "could not download"),
    ],
    ids=["binary", "known as binary", "too large", "unreachable"],
)
async def test_an_unreadable_file_is_named_and_the_rest_can_go_on(office, file, said):
    await office.mention("", files={"f": file})
    await office.mention("write slug", files={"f": file})
    alone, with_text = office.notes
    assert said in words(alone) and not buttons(alone)
    assert await office.tasks() == []

    await office.press(with_text, "Go on without it")
    assert await office.texts() == ["write slug"]


async def test_a_request_over_the_limit_is_refused(office):
    await office.mention("x" * 60_000, files={"a.py": b"y" * 60_000})
    assert "100 kB" in words(office.notes[0])
    assert await office.tasks() == []


async def test_secrets_are_masked_everywhere_and_the_user_is_told(any_office):
    office = any_office
    office.restart(secrets=("the-bots-own-key",))
    root = await office.say(f"we use {TOKEN}", by=BOB)
    await office.mention("fix the-bots-own-key\0", under=root, files={"a.py": f"key = '{TOKEN}'".encode()})
    stored = (await office.last()).request.model_dump_json()
    assert stored.count("MASKED_SECRET") == 3 and TOKEN not in stored and "own-key" not in stored
    assert office.headlines == ["I hid a secret"]


async def test_the_message_replied_to_is_part_of_the_request(office):
    post = Post(id="0", author_id=BOB.id, text="this crashes", uploads=(Upload(name="a.py", data=b"1/0"),))
    await office.mention("fix that", replied_to=post)
    request = (await office.last()).request
    assert (request.context, request.attachments[0].text) == (("Somebody else wrote:\nthis crashes",), "1/0")


async def test_a_mention_in_a_discussion_reads_it_within_a_limit(office):
    root = await office.say("we need slugs", by=BOB)
    for number in range(30):
        await office.say(f"point {number}", under=root)
    await office.mention("write that for us", under=root)
    context = (await office.last()).request.context
    assert (context[0], context[-1], len(context)) == ("Somebody else wrote:\nwe need slugs", "point 29", 20)


async def test_a_bare_mention_points_at_what_was_said_last(office):
    root = await office.say("how do I make a slug?", by=BOB)
    await office.mention("", under=root)
    assert await office.texts() == ["how do I make a slug?"]


async def test_the_askers_replies_follow_up_in_order(any_office):
    office = any_office
    root = await office.mention()
    replies = [office.message(text, under=root) for text in ("lower case too", "and no accents")]
    await asyncio.gather(*map(office.listener.on_message, replies))
    first, second, third = await office.tasks()
    assert (second.parent_id, third.parent_id) == (first.id, second.id)
    assert second.state is third.state is State.WAITING


@pytest.mark.parametrize(
    "said",
    [
        {"text": "🙏 👍🏽"},
        {"text": ":+1: <:party:123>"},
        {"text": "@bob have a look"},
        {"text": "no, it fails", "replied_to": Post(id="0", author_id=BOB.id, text="does it work?")},
        {"text": "make it faster", "by": BOB},
    ],
    ids=str,
)
async def test_emoji_asides_and_teammates_cost_no_reading(office, said):
    root = await office.mention()
    await office.finish()
    await office.say(**said, under=root)
    assert (len(await office.tasks()), office.notes) == (1, [])


async def test_the_reading_hears_who_said_what_and_what_the_bot_told_others(any_office):
    office = any_office
    root = await office.mention()
    await office.finish()
    await office.say("it should use dashes, no?", by=BOB, under=root)
    await office.mention("what is a slug?", by=MOD, under=root)
    await office.posted(await office.finish(Result(verdict=Verdict.ANSWER, message="A name.")), "card")
    office.chat.said.append(
        (office.chat.said[-1][0], Post(id="card", author_id="bot", text="…", from_bot=True))
    )
    await office.say("@bob good point", under=root)
    await office.say("do that", under=root)
    request = (await office.last()).request
    assert (request.text, request.overheard) == ("do that", True)
    assert request.context == (
        "Somebody else (1) wrote:\nit should use dashes, no?",
        "Somebody else (2) wrote:\nwhat is a slug?",
        "The bot answered: A name.",
        "@bob good point",
    )


async def test_an_ignored_message_is_heard_later_but_is_no_parent_and_is_not_listed(any_office):
    office = any_office
    root = await office.mention()
    first = await office.finish()
    await office.say("we are on 3.8", under=root)
    await office.finish(IGNORED, tokens=7)
    await office.say("hm", under=root)
    hm = await office.last()
    await office.say("make it work there", under=root)
    await office.store.write(lifecycle.end, hm.id, IGNORED)

    task = await office.last()
    assert (task.parent_id, task.state) == (first.id, State.QUEUED)
    assert set(task.request.context) == {"we are on 3.8", "hm"}
    assert "3.8" not in words(await office.listener.home(GENERAL, ADA))
    assert "You: 2 tasks and 7 tokens" in words(await office.command("usage"))


async def test_an_overheard_message_meets_no_refusal_or_notice(office):
    root = await office.mention()
    await office.finish(tokens=10)
    await office.say(f"my key is {TOKEN}", under=root, files={"f": ZIP})
    assert "binary" in (await office.last()).request.text
    office.restart(user_tokens=10)
    await office.say("make it faster", under=root)
    assert (len(await office.tasks()), office.notes) == (2, [])
    office.restart()
    await office.mention("hello?", under=root)
    assert (await office.last()).request.context == ("make it faster",)


@pytest.mark.parametrize(("text", "silent"), [("nice", True), ("```\nx = 1\n```", False)])
async def test_an_error_before_the_reading_is_told_only_where_there_was_code(office, text, silent):
    root = await office.mention()
    await office.finish()
    await office.say(text, under=root)
    failed = await office.finish(Result(verdict=Verdict.ERROR))
    assert failed.silent is silent
    await office.click(Action.RETRY, failed.id)
    assert not (await office.last()).request.overheard


async def test_a_teammates_follow_up_is_their_own_branch(office):
    root = await office.mention()
    first = await office.finish()
    await office.mention("in Go", by=BOB, under=root)
    await office.mention("keep digits", under=root)
    _, bobs, adas = await office.tasks()
    assert (bobs.author, bobs.parent_id, adas.parent_id) == (BOB.id, first.id, first.id)


async def test_a_reply_to_an_older_result_follows_that_one(office):
    root = await office.mention()
    first = await office.finish()
    await office.posted(first, "card")
    await office.say("keep digits", under=root)
    card = Post(id="card", author_id="bot", text="def slug(text): ...", from_bot=True)
    await office.mention("use dots", under=root, replied_to=card)
    task = await office.last()
    assert (task.parent_id, task.request.context) == (first.id, ())


async def test_a_direct_message_goes_to_the_reading_with_the_last_result(office):
    await office.say("write slug", at=DIRECT)
    first = await office.finish()
    await office.say("thanks", at=DIRECT)
    await office.finish(IGNORED)
    await office.say("too slow", at=DIRECT)
    assert (await office.last()).parent_id == first.id


async def test_hints_hold_in_a_thread_that_began_with_them(office):
    await office.command("config hints on", by=MOD)
    root = await office.mention()
    await office.command("config hints off", by=MOD)
    await office.say("what should it look like?", under=root)
    await office.mention("write other")
    assert [(task.hints, task.request.hints) for task in await office.tasks()] == [
        (True, True),
        (True, True),
        (False, False),
    ]


async def test_stop_in_a_thread_ends_the_task_and_what_waits_for_it(office):
    root = await office.mention()
    await office.say("keep digits", under=root)
    await office.mention("stop", by=BOB, under=root)
    assert [task.verdict for task in await office.tasks()] == [None, None]

    stop = await office.say("stop", under=root)
    await office.say("write it with a loop", under=root)
    await office.listener.on_message(stop)
    assert [task.verdict for task in await office.tasks()] == [Verdict.STOPPED, Verdict.STOPPED, None]
    assert office.headlines == ["Nothing to stop", "Stopped 2 tasks"]


async def test_an_edit_offers_one_rerun_with_the_latest_words(any_office):
    office = any_office
    message = await office.mention(files={"a.py": b"x = 1"})
    await office.edit(message, "write slug")
    assert office.notes == []

    await office.edit(message, "write slugs")
    await office.edit(message, "write slugify")
    [offer] = office.notes
    office.restart(user_tasks=1)
    assert (await office.press(offer, "Run it again", by=BOB)).headline == "Not your task"
    await office.press(offer, "Run it again")
    old, new = await office.tasks()
    assert (old.verdict, new.request.text, new.state) == (Verdict.STOPPED, "write slugify", State.QUEUED)
    assert new.request.attachments == old.request.attachments

    await office.edit(message, "write slugify")
    assert len(office.notes) == 1


async def test_an_edit_that_adds_the_mention_starts_the_task(office):
    message = await office.say("write slug")
    await office.edit(message, "write slug", addressed=True)
    assert await office.texts() == ["write slug"]


async def test_edited_talk_gets_no_offer_and_starts_only_with_a_mention(office):
    root = await office.mention()
    await office.finish()
    talk = await office.say("thnks", under=root)
    await office.edit(talk, "thanks")
    await office.finish(IGNORED)
    await office.edit(talk, "thanks, it is slow")
    assert await office.texts() == ["write slug", "thanks"]
    for _ in range(2):
        await office.edit(talk, "thanks, it is slow", addressed=True)
    assert (await office.texts())[2:] == ["thanks, it is slow"]
    assert ((await office.last()).request.overheard, office.notes) == (False, [])


async def test_deleting_the_request_stops_its_task_only(any_office):
    office = any_office
    message = await office.mention()
    await office.mention("write other")
    await office.listener.on_delete(GENERAL, message.post.id)
    assert [task.verdict for task in await office.tasks()] == [Verdict.STOPPED, None]


async def test_a_help_channel_offers_and_only_the_asker_accepts(any_office):
    office = any_office
    await office.command("config pickup on", by=MOD, at=HELP)
    await office.say("hi", at=HELP)
    post = await office.say(f"my loop never ends {TOKEN}", at=HELP)
    await office.edit(post, "my while loop never ends")
    [offer] = office.notes
    assert await office.tasks() == []

    office.restart()
    assert (await office.press(offer, "Yes, help me", by=BOB, at=HELP)).headline == "Not your task"
    assert await office.press(offer, "Yes, help me", at=HELP) is None
    assert (await office.press(offer, "Yes, help me", at=HELP)).headline == "Already started"
    assert await office.texts() == ["my while loop never ends"]


async def test_deleting_a_post_withdraws_its_offer(office):
    await office.command("config pickup offer", by=MOD, at=HELP)
    post = await office.say("my loop never ends", at=HELP)
    await office.listener.on_delete(HELP, post.post.id)
    assert (await office.press(office.notes[0], "Yes, help me", at=HELP)).headline == "Not found"
