"""`agentcoder setup`: from nothing to a working `.env`."""

from typing import Annotated

import typer

setup = typer.Typer(
    help="Create the Slack or Discord app, check it and write ./.env.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@setup.command()
def slack(
    url: Annotated[
        str | None,
        typer.Option(
            "--url", metavar="URL", help="The bot's public address, for HTTP in place of Socket Mode."
        ),
    ] = None,
) -> None:
    """Create the Slack app, and check its tokens and the model."""
    from agentcoder.bot.cli.terminal.guide import Guide

    Guide().slack(url)


@setup.command()
def discord() -> None:
    """Invite the Discord bot, and check its token and the model."""
    from agentcoder.bot.cli.terminal.guide import Guide

    Guide().discord()
