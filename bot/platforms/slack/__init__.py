"""Slack, through Bolt: payloads in, cards out."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.platforms.platform import Guide
from agentcoder.bot.platforms.slack import install

if TYPE_CHECKING:
    from agentcoder.bot.core.chat import Connection
    from agentcoder.bot.core.finding import Finding
    from agentcoder.bot.core.settings import Settings


def has_tokens(settings: "Settings") -> bool:
    return bool(settings.slack_bot_token or settings.slack_app_token or settings.slack_signing_secret)


def connect(settings: "Settings") -> "Connection":
    from agentcoder.bot.platforms.slack.client import SlackChat

    return SlackChat(settings)


async def check(settings: "Settings") -> "list[Finding]":
    from agentcoder.bot.platforms.slack import checks

    return await checks.check(settings)


def set_up(
    context: typer.Context,
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="The bot's public address, for HTTP in place of Socket Mode."
        ),
    ] = None,
) -> None:
    """Create the Slack app, and check its tokens and the model."""
    guide: Guide = context.obj
    if url is not None and not url.startswith("https://"):
        raise UsageError("Slack sends events only to an https:// address: give --url one.")
    steps, questions = list(install.STEPS), {"SLACK_BOT_TOKEN": "Bot token (xoxb-)"}
    if url:
        steps[-1] = "Under Basic Information, App Credentials, copy the Signing Secret."
        questions["SLACK_SIGNING_SECRET"] = "Signing secret"
        guide.clear("SLACK_APP_TOKEN")  # with one, the bot would use Socket Mode
    else:
        questions["SLACK_APP_TOKEN"] = "App-level token (xapp-)"
    print(f"The app's manifest:\n{json.dumps(install.manifest(url), indent=2)}\n")
    print(f"This link creates the app from it:\n{install.create_link(url)}\n")
    print("".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1)))
    guide.settle("Slack", questions, check)
    guide.finish("invite the bot to a channel with /invite @agentcoder, and mention it")
