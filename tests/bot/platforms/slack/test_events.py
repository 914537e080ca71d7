import asyncio

import pytest
from slack_sdk.web.async_client import AsyncWebClient

from agentcoder.bot.core.incoming import MAX_UPLOAD_BYTES, Upload, UploadProblem
from agentcoder.bot.core.place import Visibility
from agentcoder.bot.platforms.slack.workspace import Workspace
from tests.servers.slack.state import TEAM

pytestmark = pytest.mark.usefixtures("chat")


async def test_a_mention_names_its_place_author_and_words(slack, heard):
    slack.state.groups["S0DEVS"] = [slack.id_of("ada")]
    asked = await slack.mention("write a < b")
    [first] = heard.messages  # though Slack tells of it twice
    assert (first.post.id, first.post.text, first.addressed, first.opens_topic) == (
        asked.id,
        "write a < b",
        True,
        True,
    )
    assert (first.place.workspace, first.place.channel, first.place.thread) == (
        slack.workspace,
        asked.channel,
        None,
    )
    assert (first.author.name, first.author.roles) == ("ada", {"S0DEVS"})


@pytest.mark.parametrize(
    ("channel", "visibility"),
    [("general", Visibility.PUBLIC), ("secret", Visibility.PRIVATE), ("dm", Visibility.DIRECT)],
)
async def test_messages_and_commands_know_who_can_see_them(slack, heard, channel, visibility):
    await slack.mention("hello", channel=channel)
    await slack.command("help", channel=channel)
    assert {each.place.visibility for each in heard.messages + heard.commands} == {visibility}


async def test_admins_moderate_only_their_own_workspace(slack, heard):
    slack.state.user("guest")["is_admin"] = True
    for user in ("ada", "mod", "guest"):
        await slack.say("hi", user=user)
    rights = [(message.author.moderator, message.author.outsider) for message in heard.messages]
    assert rights == [(False, False), (True, False), (False, True)]


@pytest.mark.parametrize(
    ("team", "enterprise", "teams", "moderator", "outsider"),
    [
        ("T0SALES", "E0ACME", ["T0SALES", TEAM], True, False),
        (None, "E0ACME", [TEAM], True, False),
        ("T0SALES", "E0ACME", ["T0SALES"], False, False),
        ("T0OTHER", "E0OTHER", ["T0OTHER"], False, True),
    ],
)
async def test_on_a_grid_an_admin_is_known_by_all_of_their_workspaces(
    slack, team, enterprise, teams, moderator, outsider
):
    slack.state.enterprise = "E0ACME"
    slack.state.user("mod").update(
        team_id=team, enterprise_user={"enterprise_id": enterprise, "teams": teams}
    )
    workspace = Workspace(AsyncWebClient(slack.env["SLACK_BOT_TOKEN"], base_url=slack.env["SLACK_API_URL"]))
    await workspace.sign_in()
    person = await workspace.person(slack.id_of("mod"))
    assert (person.moderator, person.outsider) == (moderator, outsider)


@pytest.mark.parametrize(
    ("fields", "passed_on"),
    [
        ({"subtype": "thread_broadcast"}, True),
        ({"subtype": "me_message"}, True),
        ({"subtype": "channel_join"}, False),
        ({"subtype": "bot_message"}, False),
        ({"bot_id": "B0OTHER"}, False),
    ],
)
async def test_only_what_people_type_is_passed_on(slack, heard, fields, passed_on):
    await slack.say("hi", **fields)
    assert bool(heard.messages) is passed_on


async def test_talk_that_is_not_wanted_costs_no_calls(slack, heard):
    heard.listens = False
    calls = len(slack.calls)
    await slack.say("lunch?", files={"menu.txt": b"soup"})
    assert (heard.messages, slack.calls[calls:]) == ([], [])


async def test_an_event_is_acknowledged_only_once_the_listener_has_it(slack, heard):
    stored, entered = asyncio.Event(), asyncio.Event()

    async def store_slowly(message):
        entered.set()
        await stored.wait()

    heard.on_message = store_slowly
    saying = asyncio.create_task(slack.say("hi", channel="dm"))
    await entered.wait()
    await slack.event({"type": "emoji_changed"})  # a later event is acknowledged meanwhile
    assert not saying.done()
    stored.set()
    await saying


async def test_an_event_that_could_not_be_stored_comes_again(slack, heard, monkeypatch):
    monkeypatch.setattr("tests.servers.slack.service.ACK_SECONDS", 0.2)
    keep = heard.on_message

    async def fail_once(message):
        heard.on_message = keep
        raise OSError("the disk is full")

    heard.on_message = fail_once
    await slack.say("hi", channel="dm")
    assert {message.post.text for message in heard.messages} == {"hi"}


async def test_an_edit_is_passed_on_once_and_a_new_reply_is_no_edit(slack, heard):
    asked = await slack.mention("one")
    await slack.reply(asked, "reply")
    await slack.edit(asked, "two")
    assert [(edit.post.id, edit.post.text, edit.place.thread) for edit in heard.edits] == [
        (asked.id, "two", None)
    ]
    assert {message.post.text for message in heard.messages} == {"one", "reply"}


async def test_deletions_arrive_with_and_without_replies(slack, heard):
    asked = await slack.mention("one")
    reply = await slack.reply(asked, "reply")
    await slack.delete(reply)
    await slack.delete(asked)
    assert heard.deleted == [(asked.id, reply.id), (None, asked.id)]


async def test_a_forwarded_message_is_the_one_replied_to(slack, heard):
    quoted = {"is_share": True, "author_id": "U0BOB", "ts": "1.2", "text": "```a &lt; b```"}
    await slack.mention("fix this", attachments=[quoted])
    assert heard.messages[0].replied_to.text == "```\na < b\n```"


async def test_files_are_downloaded_or_their_problem_is_named(slack, heard):
    large = b"x" * (MAX_UPLOAD_BYTES + 1)
    small = {"a.py": b"\xff\xfex\0", "a.html": b"<html>"}
    await slack.say("", files=small | {"a.log": large, "a.png": large, "a.pdf": large})
    assert heard.messages[0].post.uploads == (
        Upload(name="a.py", data=b"\xff\xfex\0"),
        Upload(name="a.html", data=b"<html>"),
        Upload(name="a.log", problem=UploadProblem.TOO_LARGE),
        Upload(name="a.png", data=large),
        Upload(name="a.pdf", problem=UploadProblem.BINARY),
    )


async def test_a_sign_in_page_is_not_the_file(slack, heard):
    slack.state.scopes.remove("files:read")
    await slack.say("", files={"a.py": b"x = 1"})
    assert heard.messages[0].post.uploads == (Upload(name="a.py", problem=UploadProblem.UNREACHABLE),)


async def _share(slack, file):
    message = {"type": "message", "ts": slack.state.new_ts(), "user": slack.id_of("ada"), "files": [file]}
    await slack.event({**message, "channel": slack.id_of("general"), "channel_type": "channel"})


async def test_a_file_from_a_shared_channel_is_looked_up(slack, heard):
    await _share(slack, {"id": slack.upload("a.py", b"x = 1")["id"], "file_access": "check_file_info"})
    assert heard.messages[0].post.uploads == (Upload(name="a.py", data=b"x = 1"),)


async def test_the_token_goes_to_no_other_service(slack, heard):
    async with type(slack)() as elsewhere:  # it would serve the file to the same token
        await _share(slack, elsewhere.upload("a.py", b"x = 1"))
    assert heard.messages[0].post.uploads == (Upload(name="a.py", problem=UploadProblem.UNREACHABLE),)
