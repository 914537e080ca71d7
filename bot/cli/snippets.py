"""`agentcoder snippets`: the library."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from agentcoder.bot.cli.exits import Exit
    from agentcoder.bot.cli.terminal.shelf import Shelf

snippets = typer.Typer(help="The library of verified snippets.", no_args_is_help=True, rich_markup_mode=None)

Workspace = Annotated[
    str | None,
    typer.Option(
        metavar="PLATFORM:ID", help="A team's library, such as slack:T024BE7LD. By default, your own."
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", readable=False)]


@snippets.command()
def save(
    result: Annotated[str, typer.Argument(metavar="ID", help="The id that ask printed under the result.")],
    name: Annotated[
        str | None, typer.Option(help="By default, the code's own. A name in use gets a new version.")
    ] = None,
) -> None:
    """Keep a verified or partly verified result."""
    _run(None, lambda shelf: shelf.save(result, name))


@snippets.command()
def search(text: list[str], workspace: Workspace = None) -> None:
    """Find snippets by what they do, or by name."""
    _run(workspace, lambda shelf: shelf.search(" ".join(text)))


@snippets.command("list")
def list_all(workspace: Workspace = None) -> None:
    """List every snippet."""
    _run(workspace, lambda shelf: shelf.list_all())


@snippets.command()
def show(name: str, workspace: Workspace = None) -> None:
    """Show a snippet, with what each version changed."""
    _run(workspace, lambda shelf: shelf.show(name))


@snippets.command()
def recheck(
    names: Annotated[list[str] | None, typer.Argument(help="By default, every snippet.")] = None,
    workspace: Workspace = None,
) -> None:
    """Run snippets' tests again in today's sandbox."""
    _run(workspace, lambda shelf: shelf.recheck(names or []))


@snippets.command()
def export(folder: Folder, workspace: Workspace = None) -> None:
    """Write the library to a new folder, as ordinary modules and tests."""
    _run(workspace, lambda shelf: shelf.export(folder))


@snippets.command("import")
def import_folder(folder: Folder, workspace: Workspace = None) -> None:
    """Read an exported folder, and keep what passes its tests."""
    _run(workspace, lambda shelf: shelf.import_folder(folder))


def _run(workspace: str | None, act: "Callable[[Shelf], Awaitable[Exit]]") -> None:
    import asyncio

    from agentcoder.bot.cli.terminal.shelf import on_shelf
    from agentcoder.bot.core.settings import load_settings

    raise typer.Exit(asyncio.run(on_shelf(load_settings(), workspace, act)))
