"""`agentcoder data`: backing up, moving and erasing what is stored."""

from typing import Annotated

import typer

from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.text import count
from agentcoder.bot.platforms import PLATFORMS

data = typer.Typer(help="Back up, move or erase stored data.", no_args_is_help=True, rich_markup_mode=None)


_WHERE = (*PLATFORMS, "terminal")
_IDS = "such as U024BE7LH in Slack, and local in the terminal"


@data.command()
def copy(
    target: Annotated[str, typer.Argument(help="A new SQLite file, or the URL of an empty database.")],
) -> None:
    """Copy the database, even while the bot runs."""
    import asyncio

    from agentcoder.bot.core.settings import load_settings
    from agentcoder.bot.service.housekeeping import copy_database

    counts = asyncio.run(copy_database(load_settings(), target))
    print(f"Copied {count(counts['task'], 'task')}, {count(sum(counts.values()), 'row')} in all.")


@data.command()
def erase(
    platform: Annotated[str, typer.Argument(help=f"One of: {', '.join(_WHERE)}.")],
    user: Annotated[str, typer.Argument(help=f"The person's id there: {_IDS}.")],
) -> None:
    """Erase all that is stored of one person."""
    import asyncio

    from agentcoder.bot.core.settings import load_settings
    from agentcoder.bot.service.housekeeping import erase_person

    if platform not in _WHERE:
        raise UsageError(f"There is no platform {platform!r}: choose from {', '.join(_WHERE)}.")
    erased = asyncio.run(erase_person(load_settings(), platform, user.strip().strip("<@!>")))
    print(f"Tasks erased: {erased}. No snippet of theirs is left.")
    if not erased:
        print(f"If you expected tasks, check that you gave an id, {_IDS}.")
