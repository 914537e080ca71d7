"""`agentcoder verify`: a review of some files, or of each function that has changed."""

import os
from pathlib import Path
from typing import Annotated

import typer

from agentcoder.bot.cli.ask import Rounds
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.verifying import MOST_FUNCTIONS


def verify(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE",
            readable=False,
            help="The code. With --since, the files and folders to look in.",
        ),
    ] = None,
    spec: Annotated[
        str,
        typer.Option(
            metavar="TEXT", help="What the code should do, or - for stdin. By default, its documentation."
        ),
    ] = "",
    since: Annotated[
        str | None,
        typer.Option(metavar="REV", help="Check each function that has changed since this commit or branch."),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            readable=False,
            help="Run the code inside this folder. With --since, the current one.",
        ),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help=f"With --since, the most functions to check ({MOST_FUNCTIONS})."
        ),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="With --since, fail if any change had to be skipped.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
    rounds: Rounds = None,
) -> None:
    """Check anybody's code with blind tests, and never change it.

    The exit code is 0 for verified, 1 for another verdict, 2 for bad usage, settings or input, 3 for an
    error and 130 after Ctrl-C.
    """
    if since is None and not files:
        raise UsageError("There is nothing to verify: name a file, or a commit with --since.")
    if since is None and (limit or strict):
        raise UsageError("--limit and --strict are about a project's changes: add --since REV.")
    if os.path.isfile(spec):  # noqa: PTH113 - pathlib raises for a long name
        raise UsageError(f"--spec takes the words themselves: for a file's, write --spec - < {spec}")

    import asyncio

    from agentcoder.bot.cli.terminal.asking import Asking, read_request
    from agentcoder.bot.cli.terminal.signals import unless_signalled
    from agentcoder.bot.cli.terminal.verifying import verify_changes
    from agentcoder.bot.core.paths import expand
    from agentcoder.bot.projects.folders import origin_of
    from agentcoder.bot.projects.settings import own_settings
    from agentcoder.bot.verifying.changes import find_changes

    settings, paths = own_settings(rounds=rounds), files or []
    if since is None:
        origin = None if project is None else origin_of(project)
        request = read_request([spec], paths, None, "review", settings, origin)
        asking = Asking(settings, None, as_json=as_json)
        raise typer.Exit(asyncio.run(unless_signalled(asking.run(request, None))))
    changes = find_changes(
        settings,
        project or Path(),
        since,
        spec=read_request([spec], [], None, "review", settings).text if spec.strip() else "",
        limit=limit or MOST_FUNCTIONS,
        within=[*map(expand, paths)],
    )
    verifying = verify_changes(settings, changes, strict=strict, as_json=as_json)
    raise typer.Exit(asyncio.run(unless_signalled(verifying)))
