"""`agentcoder ask`: one request, or a follow-up."""

from pathlib import Path
from typing import Annotated

import typer

Language = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Such as python, typescript, java or sql. By default, read from the request.",
    ),
]
Strategy = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="careful (the default), paper, or one of the paper's ablations."),
]
Rounds = Annotated[int | None, typer.Option(metavar="N", help="The most rounds of testing and repair (5).")]


def ask(
    text: Annotated[list[str] | None, typer.Argument(help="The request, or - to read it from stdin.")] = None,
    files: Annotated[
        list[Path] | None,
        typer.Option(
            "--file",
            metavar="PATH",
            readable=False,
            help="Code, a traceback or a zip of a project, to go with it. Repeatable.",
        ),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", readable=False, help="Work inside this folder, and give a patch. It is only read."
        ),
    ] = None,
    apply: Annotated[
        bool,
        typer.Option(
            "--apply",
            help="Write a verified patch into the project. With --continue and no TEXT, write any patch.",
        ),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the code and its tests here. Your own files are kept."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
    goal: Annotated[
        str | None,
        typer.Option(
            "--goal",
            metavar="GOAL",
            help="write, fix, change, refactor, optimise, translate, test, review, run or answer. "
            "By default, read from the request.",
        ),
    ] = None,
    language: Language = None,
    strategy: Strategy = None,
    rounds: Rounds = None,
    earlier: Annotated[
        str | None,
        typer.Option(
            "--continue",
            metavar="ID",
            help="Follow up an earlier result. Without TEXT, show it again, with how it was checked.",
        ),
    ] = None,
) -> None:
    """Ask for code, and get it back with its tests and a verdict.

    Progress goes to stderr and the result to stdout. The exit code is 0 for verified, 1 for another
    verdict, 2 for bad usage, settings or input, 3 for an error and 130 after Ctrl-C.
    """
    import asyncio

    from agentcoder.bot.cli.terminal.asking import Asking, read_request
    from agentcoder.bot.cli.terminal.signals import unless_signalled
    from agentcoder.bot.core.settings import load_settings
    from agentcoder.bot.projects.folders import origin_of
    from agentcoder.bot.projects.settings import own_settings

    settings = (load_settings if project is None else own_settings)(strategy=strategy, rounds=rounds)
    earlier = None if earlier is None else earlier.strip().lower()
    origin = None if project is None else origin_of(project)
    request = (
        None
        if earlier and not text and not files and goal is None
        else read_request(text or [], files or [], language, goal, settings, origin)
    )
    asking = Asking(settings, out, as_json=as_json, origin=origin, apply=apply)
    raise typer.Exit(asyncio.run(unless_signalled(asking.run(request, earlier))))
