import inspect
import json
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jsonschema
import pytest

from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.platforms.slack.checks import check
from agentcoder.bot.platforms.slack.install import create_link, manifest
from tests.servers.slack.methods import METHODS


async def findings(slack, **env):
    return {finding.part: finding for finding in await check(parse_settings(slack.env | env))}


async def test_a_good_installation_passes_without_taking_events(slack):
    assert [finding.status for finding in (await findings(slack)).values()] == ["ok"] * 3
    assert slack.sockets == []


async def test_a_missing_scope_is_named_with_its_use(slack):
    slack.state.scopes.remove("files:read")
    finding = (await findings(slack))["Slack scopes"]
    assert (finding.status, finding.detail) == ("failed", "Missing: files:read (to read attachments)")


async def test_swapped_tokens_each_get_their_fix(slack):
    env = slack.env
    found = await findings(slack, SLACK_BOT_TOKEN="xoxb-0-wrong", SLACK_APP_TOKEN=env["SLACK_BOT_TOKEN"])
    assert "xoxb-" in found["Slack bot token"].fix
    assert "connections:write" in found["Slack events"].fix


async def test_an_outage_is_not_blamed_on_the_token(slack):
    slack.fail(500, methods=["auth.test"])
    assert "SLACK_BOT_TOKEN" not in (await findings(slack))["Slack bot token"].fix


@pytest.mark.parametrize("url", [None, "https://bot.example.com/"])
def test_the_link_holds_a_manifest_that_fits_slacks_schema(shared_data, url):
    [linked] = parse_qs(urlsplit(create_link(url)).query)["manifest_json"]
    assert json.loads(linked) == manifest(url)
    schema = json.loads((shared_data / "specs/slack-manifest/manifest.schema.1.0.0.json").read_text())
    jsonschema.validate(manifest(url), schema)


def test_the_local_slack_takes_no_call_that_the_reference_lacks(shared_data):
    specs = [json.loads(path.read_text()) for path in (shared_data / "specs/slack-methods").glob("*.json")]
    specs = [spec for spec in specs if spec["name"] in METHODS]
    assert len(specs) > 15
    for spec in specs:
        _, *parameters = inspect.signature(METHODS[spec["name"]].run).parameters.values()
        required = {name for name, argument in spec["args"].items() if argument.get("required")}
        assert required <= {each.name for each in parameters if each.default is each.empty}, spec["name"]
        assert {each.name for each in parameters} <= set(spec["args"]), spec["name"]


def test_the_local_slack_gives_no_error_that_the_reference_lacks(shared_data):
    specs = (shared_data / "specs/slack-methods").glob("*.json")
    documented = {code for path in specs for code in json.loads(path.read_text())["errors"]}
    documented.add("push_limit_reached")  # from the page of views.push, which is not among these
    source = Path(inspect.getfile(METHODS["auth.test"].run)).read_text()
    assert set(re.findall(r'Refusal\("(\w+)"', source)) <= documented


async def test_the_local_slack_sends_only_fields_that_real_events_have(shared_data, slack, monkeypatch):
    sent = []

    async def keep(event):
        sent.append(slack.callback(event))

    monkeypatch.setattr(slack, "event", keep)
    asked = await slack.mention("hi")
    reply = await slack.reply(asked, "this", files={"a.py": b"x"})
    await slack.edit(reply, "that")
    await slack.delete(reply)
    shapes = ("AppMention", "Message", "MessageFileShare", "MessageChanged", "MessageDeleted")
    for payload, shape in zip(sent, shapes, strict=True):
        real = json.loads((shared_data / f"specs/slack-event-shapes/{shape}Payload.json").read_text())
        assert set(payload) <= set(real), shape
        assert set(payload["event"]) - set(real["event"]) <= {"team"}, shape
