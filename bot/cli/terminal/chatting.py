"""A conversation in the terminal: typed lines become the messages and clicks that any platform sends."""

import asyncio
import re
import signal
from pathlib import Path

from agentcoder.bot.cli.exits import Exit
from agentcoder.bot.cli.terminal import files
from agentcoder.bot.cli.terminal.keyboard import Interrupted, Keyboard
from agentcoder.bot.cli.terminal.pictures import write_pictures
from agentcoder.bot.cli.terminal.screen import Screen
from agentcoder.bot.cli.terminal.status import StatusLine
from agentcoder.bot.conversation.commands import split_command
from agentcoder.bot.conversation.listener import Reception
from agentcoder.bot.core.card import Action, Form
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.incoming import Click, Message, Post, Upload
from agentcoder.bot.core.paths import expand
from agentcoder.bot.core.policy import Policy
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.jobs.wiring import open_local
from agentcoder.bot.local.attending import HERE, USER
from agentcoder.bot.store import lineage, threads
from agentcoder.bot.store.columns import new_id

GUIDE = """\
Say what you need. Each message follows up the last result, until /new.
/file PATH attaches a file · /out DIR writes the files · /1, /2 press a button · /help · /quit"""
# Allow-lists and limits guard a shared bot, not the person who runs it.
_OWN_POLICY = ("options", "language", "model", "model_host", "secrets", "prices")


async def converse(settings: Settings) -> Exit:
    shared = settings.policy()
    policy = Policy(**{name: getattr(shared, name) for name in _OWN_POLICY})
    status = StatusLine()
    try:
        async with open_local(settings, notify=status.notify, progress=status.prepare) as jobs:
            status.close()
            await _Session(jobs, policy, status).run()
    except Interrupted:
        return Exit.INTERRUPTED
    except EOFError:
        pass
    finally:
        status.close()
    return Exit.OK


class _Session:
    def __init__(self, jobs: Jobs, policy: Policy, status: StatusLine) -> None:
        self._jobs, self._prices, self._status = jobs, policy.prices, status
        self._screen, self._keyboard = Screen(), Keyboard()
        self._listener = Reception(jobs.store, jobs, {HERE.platform: self._screen}, policy)
        self._place = HERE.model_copy(update={"thread": new_id()})
        self._uploads: dict[Path, Upload] = {}
        self._watched: str | None = None
        self._with_files = ""  # the latest task that gave any
        self._written: dict[str, str] = {}

    async def run(self) -> None:
        self._screen.say(GUIDE)
        while (line := (await self._keyboard.read("> ")).rstrip()).lower() not in (
            "/quit",
            "/exit",
            "quit",
            "exit",
        ):
            try:
                await self._take(line)
            except (UsageError, OSError) as error:
                self._screen.say(str(error))
            await self._watch()

    async def _take(self, line: str) -> None:
        word, _, rest = line.strip().partition(" ")
        word, path = word.lower(), Path(rest.strip().strip("'\""))
        if word in self._screen.buttons and not rest:
            button = self._screen.buttons[word]
            await self._click(button.action, button.target)
        elif word == "/new":
            self._place = HERE.model_copy(update={"thread": new_id()})
            self._screen.buttons = {}
            await self._take(rest)
        elif word == "/file":
            self._uploads[path] = files.upload(path)
            self._screen.say(f"{path.name} goes with your next message.")
        elif word == "/out":
            await self._write(expand(path))
        elif re.fullmatch(r"/\w+", line) and split_command(line)[0] == "ask":
            self._screen.say(f"There is no command or button {word}.\n{GUIDE}")
        elif line or self._uploads:
            await self._send(line)
            if split_command(line)[0] == "help":
                self._screen.say(GUIDE)

    async def _send(self, text: str) -> None:
        post = Post(id=new_id(), author_id=USER.id, text=text, uploads=files.placed(self._uploads))
        self._uploads.clear()
        await self._listener.on_message(Message(place=self._place, author=USER, post=post, addressed=True))

    async def _click(self, action: Action, target: str, values: dict[str, str] | None = None) -> None:
        click = Click(
            id=new_id(), place=self._place, author=USER, action=action, target=target, values=values
        )
        response = await self._listener.on_click(click)
        if isinstance(response, Form):
            await self._fill(response)
        elif response:
            self._screen.show(response)

    async def _fill(self, form: Form) -> None:
        values = {}
        for field in form.fields:
            if field.hint:
                self._screen.say(field.hint)
            default = f" [{field.initial}]" if field.initial else ""
            values[field.name] = (
                await self._keyboard.read(f"{field.label}{default} > ")
            ).strip() or field.initial
            if field.required and not values[field.name]:
                self._screen.say("Cancelled.")
                return
        await self._click(form.action, form.target, values)

    async def _write(self, folder: Path) -> None:
        if not (self._screen.files or self._screen.pictures):
            raise UsageError("There are no files yet: ask for some code first.")
        files.check_folder(folder)
        if self._screen.pictures:
            self._screen.say(write_pictures(self._screen.pictures, folder))
        if not self._screen.files:
            return
        encodings = await self._jobs.store.read(lineage.encodings, self._with_files)
        self._screen.say(
            files.write_files(
                folder, self._screen.files, replacing=self._written, spare=new_id(), encodings=encodings
            )
        )
        self._written = self._screen.files

    async def _watch(self) -> None:
        """Follow the task that the last line started, if any. Ctrl-C stops the task, not the conversation."""
        latest = (await self._jobs.store.read(threads.thread_at, self._place, USER.id)).latest
        if latest is None or latest.id == self._watched:
            return
        self._watched, loop = latest.id, asyncio.get_running_loop()
        usual = signal.signal(
            signal.SIGINT, lambda *_: asyncio.run_coroutine_threadsafe(self._jobs.stop(latest.id), loop)
        )
        try:
            task = await self._status.watch(self._jobs, latest.id)
        finally:
            signal.signal(signal.SIGINT, usual)
        card = result_card(task, self._prices)
        self._with_files = task.id if card.files else self._with_files
        self._screen.show(card)
