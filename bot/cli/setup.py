"""`agentcoder setup`: from nothing to a working `.env`."""

import typer

from agentcoder.bot.platforms import PLATFORMS

setup = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
for name, platform in PLATFORMS.items():
    setup.command(name)(platform.set_up)


@setup.callback()
def guided(context: typer.Context) -> None:
    """Create a platform's app, check it and write ./.env."""
    from agentcoder.bot.cli.terminal.guide import TerminalGuide

    context.obj = TerminalGuide()
