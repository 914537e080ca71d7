"""Screenshots, links, tables and alerts, through the real SDKs and in the terminal."""

import asyncio
from functools import partial
from pathlib import Path

import pytest

from agentcoder.agents.models.protocol import ModelError
from agentcoder.bot import solve
from agentcoder.bot.intake import Intake
from agentcoder.bot.jobs.run import Engine
from tests.bot.cli.conftest import agentcoder, endpoint  # noqa: F401
from tests.bot.intake.test_taking import PNG
from tests.bot.scenarios.conftest import chat, start  # noqa: F401
from tests.bot.scenarios.helpers import ANSWER, BUGGY_BODY, QUESTION, Model, only_on, tasks_of
from tests.scripted import WRONG, ScriptedModel, fenced, reading, right_at_once, rulings

# ruff: noqa: F811 - fixtures

CODE = WRONG.split("\n", 1)[1].removesuffix("```")
HEIC = b"\0\0\0\x18ftypheic\0\0"
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nKeyError: 7'


class Unsendable(bytes):
    """Claims 50 MB, and would be taken as a small image by a bot that downloaded it."""

    def __len__(self):
        return 50_000_000


def answering(**script):
    return Model(read=[reading("answer", answer=ANSWER)], **script)


def fixing(**script):
    example = {"quote": "batches([], 3) should be []", "test": "assert batches([], 3) == []"}
    review = [rulings({"batches([], 3)": {"result": "[]"}})]
    return right_at_once(read=[reading("fix", examples=[example])], review=review, **script)


async def test_code_in_a_screenshot_is_fixed_and_the_image_is_not_kept(chat, start):
    bot = await start(model := fixing(transcribe=[WRONG]), strategy="careful")
    asked = await chat.mention("batches([], 3) should be []", files={"shot.png": PNG + bytes(1_000_000)})
    assert "shot.png" in (await chat.card("Verified", under=asked, files=True)).text
    [task] = await tasks_of(bot)
    assert task.result.transcribed == {"shot.png": CODE.strip()} and BUGGY_BODY in task.result.diff
    assert list(task.result.files) == ["batches.py", "test_batches.py"]
    assert task.request.screenshots == () and task.result.usage.calls == len(model.prompts)
    assert task.tokens == task.result.usage.prompt_tokens + task.result.usage.completion_tokens
    assert not [prompt for prompt in model.asked("design", "review") if BUGGY_BODY in prompt]


async def test_a_screenshot_outlasts_an_error_and_is_read_once_for_the_whole_thread(chat, start):
    model = answering(transcribe=[ModelError("No quota is left."), fenced(TRACEBACK, "text")])
    bot = await start(model)
    asked = await chat.mention("", files={"shot.png": PNG})
    card = await chat.card("No quota", under=asked)
    for words in ("and now?", "what is a key?"):
        card = await chat.card(ANSWER, under=asked, after=await chat.mention(words, under=card))
    assert [prompt.count(TRACEBACK) for prompt in model.asked("read")] == [1, 1]
    assert len(model.asked("transcribe")) == 2
    assert not [task for task in await tasks_of(bot) if task.request.screenshots]


async def test_a_model_that_takes_no_images_waits_for_the_text(chat, start):
    bot = await start(model := answering())
    asked = await chat.mention("why does my loop stop early?", files={"shot.png": PNG})
    await chat.card("I cannot read shot.png", under=asked)
    assert model.asked("read") == [] and (await tasks_of(bot))[0].request.screenshots == ()
    await chat.reply(asked, "go on")
    await chat.card(ANSWER, under=asked)
    assert "why does my loop stop early?" in model.asked("read")[0]

    with_code = await chat.mention(f"why? {WRONG}", user="bob", files={"shot.png": PNG})
    assert "I could not read the image shot.png" in (await chat.card(ANSWER, under=with_code)).text


@pytest.mark.parametrize(
    ("first", "then", "in_thread"),
    [
        pytest.param({"shot.png": PNG}, "typed", False, id="unseen, then typed"),
        pytest.param({"shot.png": PNG}, "typed", True, id="unseen, then typed in the thread"),
        pytest.param({"shot.heic": HEIC}, "typed", False, id="refused, then typed"),
        pytest.param({"shot.heic": HEIC}, "shown", True, id="refused, then shown in the thread"),
        pytest.param(None, "shown", False, id="words, then shown"),
    ],
)
async def test_the_code_that_follows_a_request_or_its_unread_screenshot_joins_it(
    chat, start, first, then, in_thread
):
    model = answering(held=not first, transcribe=[WRONG if then == "shown" else ""])
    await start(model)
    asked = await chat.mention("why is there an empty batch?", files=first)
    await (chat.card("I cannot read", under=asked) if first else model.called.wait())
    text, files = (WRONG, None) if then == "typed" else ("", {"again.png": PNG})
    await chat.say(text, files=files, under=asked if in_thread else None)
    if not first:
        await model.cut_off.wait()
        model.going.set()
    await chat.card(ANSWER, under=asked)
    [read] = model.asked("read")
    assert "why is there an empty batch?" in read and BUGGY_BODY in read
    assert sum(ANSWER in post.text for post in chat.posts()) == 1


async def test_a_50_mb_image_is_refused_without_a_download(chat, start):
    bot = await start(answering())
    asked = await chat.mention(QUESTION, files={"huge.png": Unsendable(PNG)})
    refusal = await chat.card("huge.png is over the limit of 5 MB", under=asked)
    assert await tasks_of(bot) == []
    await chat.click(refusal, "Go on without it")
    await chat.card(ANSWER, under=asked)


async def test_a_linked_file_is_fixed_and_a_link_off_the_list_is_named(
    chat, start, site, elsewhere, monkeypatch
):
    monkeypatch.setattr("tests.bot.running.Engine", partial(Engine, intake=Intake(frozenset([site.host]))))
    site.pages["/o/r/raw/main/lists.py"] = CODE
    bot = await start(model := fixing(), strategy="careful")
    links = f"{site.url}/o/r/blob/main/lists.py#L1-L2, as in {elsewhere.url}/a.py"
    asked = await chat.mention(f"batches([], 3) should be []. See {links}")
    card = await chat.card("Verified", under=asked, files=True)
    assert BUGGY_BODY.encode() not in card.files["lists.py"]
    assert "lines 1 to 2" in model.asked("read")[0] and "is not among the sites" in model.asked("read")[0]
    assert f"I did not read {elsewhere.host}/a.py" in card.text
    assert (await tasks_of(bot))[0].request.attachments[0].text == CODE


def _rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(elements)}]}


@only_on("slack")
async def test_slack_s_tables_alerts_and_labelled_links_are_part_of_the_request(chat, start):
    await start(model := answering())
    rows = [
        [_rich({"type": "text", "text": "item", "style": {"bold": True}}), {"type": "raw_text", "text": "n"}],
        [{"type": "raw_text", "text": "a, b"}, {"type": "raw_number", "value": 0}],
        [None, {"type": "raw_text", "text": "<2"}],
    ]
    table = {"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": rows}]}
    preview = {"from_url": "https://docs.test/a", "text": "An advert"}
    await chat.card(ANSWER, under=await chat.mention("sum these", attachments=[table, preview]))
    assert '```csv\nitem,n\n"a, b",0\n,<2\n```' in model.asked("read")[-1]
    assert "advert" not in model.asked("read")[-1]

    trace = TRACEBACK.replace("<", "&lt;").replace(">", "&gt;")
    alert = {"title": "Job failed", "text": f"```{trace}```", "fields": [{"title": "env", "value": "prod"}]}
    root = await chat.say("", user="monitor", bot_id="B0MONITOR", attachments=[alert])
    await chat.mention("why?", under=root)
    await chat.card(ANSWER, under=root)
    assert f"Job failed\n\n```\n{TRACEBACK}\n```\n\nenv: prod" in model.asked("read")[-1]

    link = _rich({"type": "link", "url": "https://docs.test/b", "text": "my code"})
    await chat.card(ANSWER, under=await chat.say("my code", channel="dm", blocks=[link]))
    assert "I did not read docs.test/b" in model.asked("read")[-1]


@only_on("slack")
async def test_a_mention_s_files_count_whichever_event_comes_first(chat, start):
    bot = await start(answering())
    await chat.card(ANSWER, under=await chat.mention(QUESTION, files={"a.py": b"a = 1"}))

    file = chat.upload("b.py", b"b = 2")
    bare = chat.state.add(chat.id_of("general"), None, user=chat.id_of("ada"), text=f"<@U0AGENT> {QUESTION}")
    bare = bare | {"channel": chat.id_of("general")}
    events = [bare | {"type": "app_mention"}, bare | {"subtype": "file_share", "files": [file]}]
    await asyncio.gather(*map(chat.event, events))
    assert [[file.name for file in task.request.attachments] for task in await tasks_of(bot)] == [
        ["a.py"],
        ["b.py"],
    ]


@only_on("discord")
async def test_an_alert_s_embed_is_read_when_replied_to_or_forwarded(chat, start):
    await start(model := answering())
    fields = [{"name": "env", "value": "prod"}]
    alert = {"type": "rich", "title": "Job failed", "description": f"```{TRACEBACK}```", "fields": fields}
    preview = {"type": "rich", "url": "https://docs.test/a", "description": "An advert"}
    posted = await chat.say("", user="monitor", embeds=[alert])
    await chat.card(
        ANSWER, under=await chat.mention("why? https://docs.test/a", reply_to=posted, embeds=[preview])
    )
    forwarded = [{"message": chat.world.messages[posted.id]}]
    await chat.card(ANSWER, under=await chat.say("", channel="dm", message_snapshots=forwarded))
    for prompt in model.asked("read"):
        assert f"Job failed\n```\n{TRACEBACK}\n```\nenv: prod" in prompt and "advert" not in prompt


def test_ask_takes_a_screenshot_and_refuses_a_huge_one(agentcoder, endpoint):
    endpoint(ScriptedModel(transcribe=[fenced(TRACEBACK, "text")], read=[reading("answer", answer=ANSWER)]))
    Path("shot.png").write_bytes(PNG)
    result = agentcoder("ask", "--file", "shot.png", "--json").json
    assert (result["message"], result["transcribed"]) == (ANSWER, {"shot.png": TRACEBACK})

    with Path("shot.png").open("ab") as file:
        file.truncate(50_000_000)
    ran = agentcoder("ask", "why?", "--file", "shot.png")
    assert ran.code == 2 and "over the limit of 5 MB" in ran.err


async def test_solve_takes_a_screenshot_and_the_listed_links(
    endpoint, site, elsewhere, quick_backend, monkeypatch
):
    monkeypatch.setenv("AGENTCODER_SANDBOX", quick_backend)
    monkeypatch.setenv("AGENTCODER_LINK_HOSTS", site.host)
    model = ScriptedModel(transcribe=[fenced(TRACEBACK, "text")], read=[reading("answer", answer=ANSWER)])
    endpoint(model)
    site.pages["/aB3"] = CODE
    result = await solve(f"why? {site.url}/aB3 {elsewhere.url}/a.py", files={"shot.png": PNG})
    assert CODE in model.asked("read")[0] and TRACEBACK in model.asked("read")[0]
    assert [elsewhere.host in sentence for sentence in result.unread] == [True]
