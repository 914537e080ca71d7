import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.result import Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.bot.conversation.commands import split_command
from agentcoder.bot.conversation.config import SETTINGS, change
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.core.channels import Channel, Pickup
from agentcoder.bot.core.incoming import Post, Upload
from tests.bot.conversation.office import BOB, DIRECT, HELP, MOD, words


@pytest.mark.parametrize(
    ("name", "text"), [("", "write slug"), ("", "ASK\xa0write slug"), ("ask", "write slug")]
)
async def test_a_slash_command_starts_a_task(office, name, text):
    assert (await office.command(text, name=name)).headline == "On it"
    assert await office.texts() == ["write slug"]


async def test_a_bare_command_opens_a_form_for_long_input(office):
    form = await office.command("")
    await office.submit(form, text="fix this", code="  x = 1\n  y = 2")
    assert await office.texts() == ["fix this\n\n```\n  x = 1\n  y = 2\n```"]


@pytest.mark.parametrize("kind", [GoalName.FIX, GoalName.TEST])
async def test_a_message_action_works_on_what_somebody_posted(office, kind):
    post = Post(id="7", author_id=BOB.id, text="it crashes", uploads=(Upload(name="a.py", data=b"1/0"),))
    await office.command("", name=kind.value, about=post)
    task = await office.last()
    assert (task.request.goal, task.request.text, task.message_id) == (kind, "it crashes", "7")
    assert task.request.attachments[0].text == "1/0"


async def test_a_message_action_on_a_result_works_on_its_code(office):
    await office.mention()
    task = await office.finish()
    await office.posted(task, "card")
    card = Post(id="card", author_id="bot", text="Verified · slug", from_bot=True)
    await office.command("", name="test", about=card)
    assert (await office.last()).request.text == "```python\ndef slug(text): ...\n```"


async def test_config_applies_to_the_next_task_of_that_channel(any_office):
    office = any_office
    for line in ("language py", "rules No homework = no answers.", "hints on", "rounds 2"):
        await office.command(f"config {line}", by=MOD, at=HELP)
    office.restart(language="go")
    await office.mention(at=HELP)
    await office.mention()
    here, there = (
        (task.request.default_language, task.request.rules, task.hints, task.options.rounds)
        for task in await office.tasks()
    )
    assert (here, there) == (("python", "No homework = no answers.", True, 2), ("go", "", False, 5))


async def test_a_channel_cannot_raise_the_admins_limits(office):
    office.restart(user_tasks=2)
    await office.command("config rounds 50", at=DIRECT)
    shown = words(await office.command("config tasks 9", at=DIRECT))
    assert "rounds: 5\n" in shown and "tasks: 2 " in shown


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("Pickup  AUTO", {"pickup": Pickup.AUTO}),
        ("pickup=offer", {"pickup": Pickup.OFFER}),
        ("hints: “yes”", {"hints": True}),
        ("tokens\xa0200k", {"tokens": 200_000}),
        ("tokens = 200,000", {"tokens": 200_000}),
        ("rounds default", {"rounds": None}),
        ("reset", {"rounds": None}),
    ],
)
def test_settings_are_read_as_people_type_them(text, changed):
    before = Channel(rounds=3, paused=True)
    assert change(before, text) == before.model_copy(update=changed)


@pytest.mark.parametrize("text", ["colour red", "rounds 0", "rounds 1.5", "language cobol", "hints", "rules"])
async def test_a_bad_setting_names_what_is_accepted(office, text):
    said = words(await office.command(f"config {text}", by=MOD))
    assert "takes" in said or "The settings are" in said


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["", *SETTINGS]), st.text())
def test_any_text_is_a_command_and_a_valid_setting_or_a_refusal(name, text):
    assert split_command(text)[1] in text
    try:
        channel = change(Channel(), f"{name} {text}")
    except Refusal:
        return
    assert Channel.model_validate_json(channel.model_dump_json()) == channel


@pytest.mark.parametrize("text", ["config hints on", "pause", "resume", "block <@UBOB>", "unblock <@UBOB>"])
async def test_only_moderators_moderate(office, text):
    assert (await office.command(text)).headline == "Not allowed"
    office.restart(moderators={"UADA"})
    assert (await office.command(text)).headline != "Not allowed"


async def test_pausing_stops_and_refuses_in_one_channel(office):
    await office.mention()
    await office.mention("pause", by=MOD)
    await office.mention("write more")
    await office.mention("write there", at=HELP)
    await office.command("resume", by=MOD)
    await office.mention("write again")
    assert office.headlines == ["Paused", "Paused"]
    assert [(task.request.text, task.verdict) for task in await office.tasks()] == [
        ("write slug", Verdict.STOPPED),
        ("write there", None),
        ("write again", None),
    ]


async def test_a_blocked_user_is_stopped_and_told_once(any_office):
    office = any_office
    await office.mention(by=BOB)
    await office.command("block <@UBOB|bob>", by=MOD)
    for text in ("write more", "write more", "help", "usage", "config"):
        await office.mention(text, by=BOB)
    assert (await office.command("write more", by=BOB, at=DIRECT)).headline == "Blocked"
    assert office.headlines == ["Blocked"]
    await office.command("unblock @UBOB", by=MOD)
    await office.mention("write again", by=BOB)
    assert [task.verdict for task in await office.tasks()] == [Verdict.STOPPED, None]


async def test_help_names_the_model_its_host_and_the_retention(office):
    office.restart(model="coder-1", model_host="models.example", retention_days=30)
    said = words(await office.command("help"))
    assert "coder-1 at models.example" in said and "for 30 days" in said and "slow" not in said
    office.restart(model="tiny")
    assert "slow and weak" in words(await office.command("help"))
