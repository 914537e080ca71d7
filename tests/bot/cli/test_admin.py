"""`doctor`, `setup`, `sandbox build` and `data`, against the local servers."""

# ruff: noqa: ASYNC240 - tiny files, in tests

import asyncio
import re
from importlib.metadata import version
from pathlib import Path

import pytest

from agentcoder.bot.core.environment import read_env_file
from tests.scripted import ScriptedModel
from tests.servers.discord import DiscordServer
from tests.servers.model import ModelServer
from tests.servers.slack import SlackServer


@pytest.fixture
async def model():
    async with ModelServer(ScriptedModel(answer=["ok"], read=["ok"])) as server:
        yield server


def use(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


async def test_setup_slack_asks_again_for_a_wrong_token_and_writes_what_works(agentcoder, model, monkeypatch):
    Path(".env").write_text("OTHER=1\n")
    async with SlackServer() as slack:
        tokens = {name: slack.env[name] for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN")}
        use(monkeypatch, {"SLACK_API_URL": slack.env["SLACK_API_URL"]})
        bot, app = tokens.values()
        typed = ["xoxb-1-mistyped", app, f" “{bot}” ", "", *model.env.values(), ""]
        ran = await asyncio.to_thread(agentcoder, "setup", "slack", stdin="\n".join(typed) + "\n")
    assert ran.code == 0
    assert "https://api.slack.com/apps?new_app=1&manifest_json=" in ran.out
    assert ran.out.index("Slack refused the token") < ran.out.index("scripted answered")
    assert read_env_file(Path(".env")) == tokens | model.env | {"AGENTCODER_SANDBOX_PACKAGES": "data"}
    assert Path(".env").read_text().startswith("OTHER=1\n")
    assert not any(secret in ran.out for secret in (bot, app, model.key))


async def test_setup_discord_keeps_a_good_token_when_the_model_fails(agentcoder, model, monkeypatch):
    async with DiscordServer() as discord:
        use(monkeypatch, {name: url for name, url in discord.env.items() if name.endswith("URL")})
        typed = [discord.env["DISCORD_TOKEN"], model.url, "sk-mistyped-0123456789", "scripted"]
        ran = await asyncio.to_thread(agentcoder, "setup", "discord", stdin="\n".join(typed) + "\n")
    assert ran.code == 2
    assert re.search(r"oauth2/authorize\?client_id=\d+.*permissions=\d+", ran.out)
    assert "✗ Model" in ran.out
    assert read_env_file(Path(".env")) == {"DISCORD_TOKEN": typed[0]}


async def test_doctor_reports_every_part_though_some_fail(agentcoder, model, monkeypatch, sandbox):
    async with SlackServer() as slack, DiscordServer() as discord:
        use(monkeypatch, model.env | slack.env | discord.env)
        well = await asyncio.to_thread(agentcoder, "doctor")
        Path("broken.db").write_text("not a database, " * 100)
        use(monkeypatch, {"DISCORD_TOKEN": "mistyped", "AGENTCODER_DATABASE_URL": "sqlite:///broken.db"})
        ill = await asyncio.to_thread(agentcoder, "doctor")
    for part in ("Model", "Database", "Slack scopes", "Discord token", "Discord intents"):
        assert f"✓ {part}" in well.out
    assert well.code == (0 if "✓ Sandbox" in well.out else 3)  # a bot that serves others needs Docker
    assert ill.code == 3
    for line in ("✓ Model", "✗ Database", "✓ Slack scopes", "✗ Discord token", "Fix: "):
        assert line in ill.out


def test_sandbox_build_names_the_image(agentcoder, sandbox):
    ran = agentcoder("sandbox", "build", "py", "python")
    assert ran.code == 0
    assert re.fullmatch(r"python: \S+ is ready.\n", ran.out)


def test_the_version_is_the_installed_one(agentcoder):
    assert agentcoder("--version").out == f"agentcoder {version('agentcoder')}\n"


def test_erasing_says_when_the_id_matched_no_task(agentcoder, endpoint):
    endpoint(ScriptedModel(answer=["Yes."]))
    agentcoder("ask", "--goal", "answer", "Is Python a language?")
    assert agentcoder("data", "copy", "backup.db").out.startswith("Copied 1 task, ")
    assert "check that you gave an id" in agentcoder("data", "erase", "terminal", "me").out
    erased = agentcoder("data", "erase", "terminal", "local").out
    assert erased == "Tasks erased: 1. No snippet of theirs is left.\n"
