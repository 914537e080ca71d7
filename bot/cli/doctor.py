"""`agentcoder doctor`: a check of every part."""

import typer

from agentcoder.bot.cli.exits import Exit


def doctor() -> None:
    """Check every part, and say how to fix what fails.

    The parts are the model, the sandbox, the database and each platform. A test is run in the sandbox,
    whose Python image is built if need be. No model is downloaded.
    The exit code is 3 if a check fails.
    """
    import asyncio

    from agentcoder.bot.cli.terminal.checks import check_all, show
    from agentcoder.bot.core.settings import load_settings

    settings = load_settings()
    raise typer.Exit(Exit.OK if show(asyncio.run(check_all(settings)), settings) else Exit.ERROR)
