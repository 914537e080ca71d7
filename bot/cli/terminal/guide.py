"""The questions of `agentcoder setup`. Each step is checked, and saved as soon as it works."""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Coroutine, Mapping
from pathlib import Path

import typer

from agentcoder.bot.cli.terminal import checks, packages
from agentcoder.bot.cli.terminal.env_file import update_env_file
from agentcoder.bot.cli.terminal.user import program
from agentcoder.bot.delivery.chat import ChatError
from agentcoder.bot.delivery.wording import listed
from agentcoder.bot.environment import read_environment
from agentcoder.bot.errors import UsageError
from agentcoder.bot.finding import Finding
from agentcoder.bot.settings import Settings, parse_settings
from agentcoder.sandbox.images.python import DATA_SET

Check = Callable[[Settings], Coroutine[None, None, list[Finding]]]

_PASTED_AROUND = " '\"“”‘’\u200b\ufeff"
_MODEL_QUESTIONS = {
    "OPENAI_BASE_URL": "Endpoint (empty for OpenAI)",
    "OPENAI_API_KEY": "API key",
    "AGENTCODER_MODEL": "Model (empty for the default)",
}


class Guide:
    def __init__(self) -> None:
        self._values = read_environment()
        home = Path(self._values["AGENTCODER_HOME"])
        # `.env` is also a common name for a virtual environment.
        self._path = home / ".env" if Path(".env").is_dir() else Path(".env").absolute()

    def slack(self, url: str | None) -> None:
        from agentcoder.bot.slack import install

        if url is not None and not url.startswith("https://"):
            raise UsageError("Slack sends events only to an https:// address: give --url one.")
        steps, questions = list(install.STEPS), {"SLACK_BOT_TOKEN": "Bot token (xoxb-)"}
        if url:
            steps[-1] = "Under Basic Information, App Credentials, copy the Signing Secret."
            questions["SLACK_SIGNING_SECRET"] = "Signing secret"
            self._values["SLACK_APP_TOKEN"] = ""  # with one, the bot would use Socket Mode
        else:
            questions["SLACK_APP_TOKEN"] = "App-level token (xapp-)"
        print(f"The app's manifest:\n{json.dumps(install.manifest(url), indent=2)}\n")
        print(f"This link creates the app from it:\n{install.create_link(url)}\n")
        print("".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1)))
        self._settle(questions, checks.slack)
        self._finish("invite the bot to a channel with /invite @agentcoder, and mention it")

    def discord(self) -> None:
        from agentcoder.bot.discord import install

        async def invite_and_check(settings: Settings) -> list[Finding]:
            try:
                link = await install.invite_link(settings)
            except (UsageError, ChatError) as error:
                return [Finding(part="Discord token", status="failed", detail=str(error))]
            print(f"\nThis link invites the bot to a server, with the least permissions:\n{link}\n")
            return await checks.discord(settings)

        print(f"{install.STEPS}\n")
        self._settle({"DISCORD_TOKEN": "Bot token"}, invite_and_check)
        self._finish("mention the bot in a channel")

    def _finish(self, first_use: str) -> None:
        print("\nAny OpenAI-compatible model will do. With no endpoint or key, a weak one is embedded.")
        self._settle(_MODEL_QUESTIONS, checks.model)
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

    def _settle(self, questions: Mapping[str, str], check: Check) -> None:
        while True:
            for name, question in questions.items():
                self._values[name] = self._ask(name, question)
            try:
                settings = parse_settings({name: value for name, value in self._values.items() if value})
                if checks.show(asyncio.run(check(settings)), settings):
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
