"""The `agentcoder` command. Each command imports what it needs when it runs, so that help is quick."""

import gc
import io
import sys
from typing import Annotated

import typer

from agentcoder.bot.cli.ask import ask
from agentcoder.bot.cli.chat import chat
from agentcoder.bot.cli.data import data
from agentcoder.bot.cli.doctor import doctor
from agentcoder.bot.cli.eval import evaluate
from agentcoder.bot.cli.exits import exit_for
from agentcoder.bot.cli.mcp import mcp
from agentcoder.bot.cli.sandbox import sandbox
from agentcoder.bot.cli.serve import serve
from agentcoder.bot.cli.setup import setup
from agentcoder.bot.cli.snippets import snippets
from agentcoder.bot.cli.terminal.inert import inert
from agentcoder.bot.cli.verify import verify
from agentcoder.bot.cli.worker import worker
from agentcoder.bot.core.errors import explain

app = typer.Typer(
    help="Ask for code. Get it back with its tests and a verdict you can trust.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"agentcoder {version('agentcoder')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None: ...


app.command()(ask)
app.command()(verify)
app.command()(chat)
app.command()(mcp)
app.command()(serve)
app.command()(worker)
app.command()(doctor)
app.command("eval")(evaluate)
app.add_typer(snippets, name="snippets")
app.add_typer(setup, name="setup")
app.add_typer(sandbox, name="sandbox")
app.add_typer(data, name="data")


def main() -> None:
    gc.set_threshold(50_000)  # the imports ahead make many objects and no garbage
    if sys.platform == "darwin":  # python.org's Python knows no certificates there
        import truststore

        truststore.inject_into_ssl()  # before aiohttp is imported, which is when it reads them
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Whatever the locale, code must come out whole.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="agentcoder")
    except Exception as error:
        sentence, code = explain(error), exit_for(error)
        print(inert(sentence), file=sys.stderr)
        sys.exit(code)
