import logging
import socket

import pytest

from agentcoder.bot.core.card import Action, Card, Field, Form
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.platforms.slack import connection
from tests.bot.platforms.slack.conftest import Notes, adapter


@pytest.fixture
async def over_http(slack, heard):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    slack.events_url = f"http://{address}/slack/events"
    async with adapter(slack, heard, AGENTCODER_SLACK_LISTEN=address):
        yield address


async def test_signed_requests_carry_events_commands_and_forms(slack, heard, over_http):
    assert await slack.request("events_api", {"type": "url_verification", "challenge": "c"}) == {
        "challenge": "c"
    }
    await slack.say("é < 1", channel="dm")
    heard.response = Form(
        title="Ask", action=Action.ASK, target="", fields=(Field(name="text", label="What"),)
    )
    form = await slack.command("")
    heard.response = Card(headline="On it")
    assert (await slack.submit(form, text="a & b")).text == "On it"
    assert (heard.messages[0].post.text, heard.clicks[0].values) == ("é < 1", {"text": "a & b"})


@pytest.mark.parametrize("flaw", [{"secret": "another secret"}, {"secret": ""}, {"age": 600}])
async def test_a_wrong_or_old_signature_is_refused(slack, heard, over_http, flaw):
    message = {
        "type": "message",
        "ts": "1.1",
        "user": slack.id_of("ada"),
        "channel": "D1",
        "channel_type": "im",
    }
    assert await slack.request("events_api", slack.callback(message), **flaw) is None
    assert heard.messages == []
    assert await slack.request("events_api", slack.callback(message)) == {}
    assert len(heard.messages) == 1


async def test_a_port_in_use_names_the_setting(slack, over_http):
    with pytest.raises(UsageError, match="AGENTCODER_SLACK_LISTEN"):
        async with adapter(slack, Notes(), AGENTCODER_SLACK_LISTEN=over_http):
            pass


@pytest.mark.parametrize("setting", ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"])
async def test_a_bad_token_stops_the_start_and_is_not_shown(slack, setting):
    with pytest.raises(UsageError, match=f"{setting} does not work.*Copy the token") as failure:
        async with adapter(slack, Notes(), **{setting: "xoxb-0-mistyped"}):
            pass
    assert "mistyped" not in str(failure.value)


async def test_an_outage_at_the_start_is_waited_out(slack, heard):
    slack.fail(500, methods=["auth.test"])
    async with adapter(slack, heard):
        await slack.say("hi")
    assert len(heard.messages) == 1


async def test_a_dropped_socket_is_replaced(slack, chat, heard):
    await slack.connected()
    await slack.drop_sockets()
    await slack.say("still there?")
    assert heard.messages[0].post.text == "still there?"


async def test_an_address_that_has_expired_is_replaced(slack, heard, monkeypatch):
    monkeypatch.setattr(connection, "PING_SECONDS", 0.5)
    slack.expired_tickets = 1
    async with adapter(slack, heard):
        await slack.say("hi")
    assert heard.messages[0].post.text == "hi"


async def test_a_second_copy_is_warned_of(slack, chat, caplog):
    await slack.say("one")
    assert "connections" not in caplog.text
    async with adapter(slack, Notes()):
        await slack.say("two")
        await slack.say("three")
    assert "Slack reports 2 connections" in caplog.text


async def test_the_debug_log_holds_no_request_and_no_token(slack, heard, caplog):
    caplog.set_level(logging.DEBUG)
    async with adapter(slack, heard):
        await slack.mention("a private matter")
    assert not [word for word in ("private matter", "xoxb-", "xapp-") if word in caplog.text]


async def test_a_failure_is_not_acknowledged_and_its_message_is_not_logged(slack, heard, over_http, caplog):
    async def fail(message):
        raise ValueError(message.post.text)

    heard.on_message = fail
    message = {"type": "message", "ts": "1.1", "user": slack.id_of("ada"), "text": "a private matter"}
    event = slack.callback(message | {"channel": "D1", "channel_type": "im"})
    assert await slack.request("events_api", event) is None
    assert caplog.messages == ["Could not take a Slack event: ValueError"]
