"""The questions of `agentcoder setup`. Each step is checked, and saved as soon as it works."""

import asyncio
import os
import sys
from collections.abc import Mapping
from pathlib import Path

import typer

from agentcoder.bot.cli.terminal import checks, packages
from agentcoder.bot.cli.terminal.env_file import update_env_file
from agentcoder.bot.cli.terminal.user import program
from agentcoder.bot.core.environment import read_environment
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.settings import FIELDS, parse_settings
from agentcoder.bot.core.text import listed
from agentcoder.bot.platforms.platform import Examination
from agentcoder.sandbox.images.python import DATA_SET

_PASTED_AROUND = " '\"“”‘’\u200b\ufeff"
_MODEL_QUESTIONS = {
    "OPENAI_BASE_URL": "Endpoint (empty for OpenAI)",
    "OPENAI_API_KEY": "API key",
    "AGENTCODER_MODEL": "Model (empty for the default)",
}


class TerminalGuide:
    def __init__(self) -> None:
        self._values = read_environment()
        home = Path(self._values["AGENTCODER_HOME"])
        # `.env` is also a common name for a virtual environment.
        self._path = home / ".env" if Path(".env").is_dir() else Path(".env").absolute()

    def clear(self, variable: str) -> None:
        self._values[variable] = ""

    def finish(self, first_use: str) -> None:
        print("\nAny OpenAI-compatible model will do. With no endpoint or key, a weak one is embedded.")
        self.settle("Model", _MODEL_QUESTIONS, checks.model)
        self._offer_packages()
        print(f"\nAll set. Start the bot with: {program()} serve\nThen {first_use}.")

    def _offer_packages(self) -> None:
        """Where the input has ended, the answer is no: all that the bot needs is saved by now."""
        if self._values.get(packages.SETTING):
            return
        print(f"\nThe sandbox has only Python's standard library. The data set adds {listed(DATA_SET)}.")
        try:
            wanted = typer.confirm("Add it? The image grows by a few hundred MB.", default=True)
        except typer.Abort as abort:
            if isinstance(abort.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            return
        if wanted:
            self._save({packages.SETTING: "data"})

    def settle(self, part: str, questions: Mapping[str, str], check: Examination) -> None:
        assert questions.keys() <= FIELDS.keys(), "no setting would read this variable"
        while True:
            for name, question in questions.items():
                self._values[name] = self._ask(name, question)
            try:
                settings = parse_settings({name: value for name, value in self._values.items() if value})
                if checks.show(asyncio.run(checks.attempt(part, check(settings))), settings):
                    break
            except UsageError as error:
                print(error)
            print("\nPut that right and try again, or leave with Ctrl-C.")
        self._save({name: value for name, value in self._values.items() if name in questions or not value})

    def _ask(self, name: str, question: str) -> str:
        current, secret = self._values.get(name, ""), name.endswith(("TOKEN", "SECRET", "KEY"))
        kept = (
            f" [Enter keeps {'the current one' if secret or '@' in current else current}, - clears it]"
            if current
            else ""
        )
        try:
            typed = typer.prompt(
                question + kept, "", show_default=False, hide_input=secret and sys.stdin.isatty()
            )
        except typer.Abort as abort:
            if isinstance(abort.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise UsageError(
                f"\nThe input ended before {name} was settled: run setup again to go on."
            ) from None
        answer = typed.strip().removeprefix(f"{name}=").strip(_PASTED_AROUND) or current
        return "" if answer == "-" else answer

    def _save(self, values: Mapping[str, str]) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        update_env_file(self._path, values)
        print(f"Saved in {self._path}.")
        for name, value in values.items():
            if (os.environ.get(name) or value) != value:
                print(f"{name} is also set in your environment, which wins over the file: unset it there.")
