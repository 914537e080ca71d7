"""The library from the command line."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from agentcoder.bot.cli.exits import Exit
from agentcoder.bot.cli.terminal import files
from agentcoder.bot.cli.terminal.status import StatusLine
from agentcoder.bot.cli.terminal.view import View
from agentcoder.bot.core.card import Card, Step, Tone
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.paths import expand
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.core.text import count, listed
from agentcoder.bot.delivery.wording import dotted, never_ran
from agentcoder.bot.library import cards, folders, keeping, moving
from agentcoder.bot.library.checking import check
from agentcoder.bot.library.patron import LibraryError, Patron, everything, other_libraries
from agentcoder.bot.library.search import FOUND, named, search, with_results
from agentcoder.bot.local.attending import HERE, USER
from agentcoder.bot.platforms import PLATFORMS
from agentcoder.bot.store import threads
from agentcoder.bot.store.database import Store, open_store
from agentcoder.bot.store.snippets import current, line, note_check, versions, why_not
from agentcoder.bot.store.tasks import TERMINAL
from agentcoder.sandbox.factory import open_sandbox
from agentcoder.sandbox.protocol import Sandbox


async def on_shelf(
    settings: Settings, workspace: str | None, act: Callable[["Shelf"], Awaitable[Exit]]
) -> Exit:
    patron = patron_of(workspace)
    async with open_store(settings.database) as store:
        return await act(Shelf(settings, store, patron))


def patron_of(workspace: str | None) -> Patron:
    place = HERE
    if workspace is not None:
        parts = re.fullmatch(r"(\w+):(\w+)", workspace.strip(), re.ASCII)
        if not parts or parts[1].lower() not in PLATFORMS:
            raise UsageError(
                "--workspace takes a platform and its id: write slack:T024BE7LD or discord:81384788."
            )
        place = HERE.model_copy(update={"platform": parts[1].lower(), "workspace": parts[2].upper()})
    return Patron(place, USER, in_company=True)


class Shelf:
    def __init__(self, settings: Settings, store: Store, patron: Patron) -> None:
        self._settings, self._store, self._patron = settings, store, patron
        self._view = View()

    async def save(self, task_id: str, name: str | None) -> Exit:
        task = await self._store.read(threads.task, line(task_id).lower())
        if task is None or task.platform != TERMINAL:
            raise UsageError(f"There is no result {task_id!r}: use the id that ask printed under it.")
        if name is None:
            name, _ = await self._store.read(keeping.proposed_name, self._patron, task)
        snippet, changed = await self._store.write(keeping.save, self._patron, task, name)
        self._view.show(cards.saved_card(snippet, await self._store.read(versions, snippet), changed=changed))
        return Exit.OK

    async def search(self, query: str) -> Exit:
        found = await self._store.read(search, self._patron, query, FOUND)
        self._view.show(cards.found_card(query, await self._store.read(with_results, found)))
        return Exit.OK if found else Exit.NOT_VERIFIED

    async def list_all(self) -> Exit:
        snippets = await self._store.read(everything, self._patron)
        rows = cards.listing(await self._store.read(with_results, snippets))
        self._view.show(Card(headline=count(len(snippets), "snippet"), blocks=tuple(rows)))
        if others := await self._store.read(other_libraries, self._patron):
            StatusLine().notify(f"With --workspace there is also {listed(others)}.")
        return Exit.OK

    async def show(self, name: str) -> Exit:
        snippet = await self._store.read(named, self._patron, name)
        history = await self._store.read(versions, snippet)
        self._view.show(cards.snippet_card(snippet, history[-1].saved))
        if len(history) > 1:
            self._view.console.print()
            self._view.show(cards.versions_card(snippet, history))
        return Exit.OK

    async def recheck(self, names: Sequence[str]) -> Exit:
        snippets = [
            await self._store.read(named, self._patron, name) for name in names
        ] or await self._store.read(everything, self._patron)
        if not snippets:
            return await self.list_all()
        failed = False
        async with self._sandbox() as sandbox:
            for snippet in snippets:
                saved = (await self._store.read(current, snippet)).result
                result = await check(saved, sandbox)
                await self._store.write(note_check, snippet.reference, result)
                if result.verdict is saved.verdict:
                    disputed = f", but it is disputed: {snippet.dispute}" if snippet.dispute else ""
                    said = dotted(f"its tests pass{disputed}", never_ran(result))
                    self._say("unsure" if disputed or result.not_run else "good", snippet.name, said)
                else:
                    failed = True
                    self._say("bad", snippet.name, why_not(result))
        return Exit.NOT_VERIFIED if failed else Exit.OK

    async def export(self, folder: Path) -> Exit:
        folder = expand(folder)
        files.check_folder(folder)
        entries = await self._store.read(moving.entries, self._patron)
        if not entries:
            raise LibraryError(
                "The library is empty: save a result first, or name a team's with --workspace."
            )
        await asyncio.to_thread(folders.write, folder, entries)
        for entry in entries:
            if warning := entry.failure or entry.dispute or never_ran(entry.result):
                self._say("unsure", entry.name, warning)
        self._view.say(f"Wrote {count(len(entries), 'snippet')} to {folder}.", style="")
        return Exit.OK

    async def import_folder(self, folder: Path) -> Exit:
        manifests = await asyncio.to_thread(folders.find, expand(folder))
        failed = False
        async with self._sandbox() as sandbox:
            for manifest in manifests:
                try:
                    entry = await moving.verify(await asyncio.to_thread(folders.read, manifest), sandbox)
                    said = await self._store.write(moving.admit, self._patron, entry)
                    self._say("unsure" if entry.result.not_run else "good", entry.name, said)
                except LibraryError as error:
                    failed = True
                    self._say("bad", manifest.parent.name, f"not imported. {error}")
        return Exit.NOT_VERIFIED if failed else Exit.OK

    def _sandbox(self) -> AbstractAsyncContextManager[Sandbox]:
        return open_sandbox(self._settings.sandbox_config, StatusLine().notify)

    def _say(self, tone: Tone, name: str, text: str) -> None:
        self._view.console.print(self._view.step(Step(tone=tone, label=name, text=text)))
