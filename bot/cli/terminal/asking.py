"""One request from the command line, from its words to its exit code."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from agentcoder.agents.request import MAX_REQUEST_BYTES, Origin, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.cli.exits import Exit, exit_for
from agentcoder.bot.cli.terminal import files
from agentcoder.bot.cli.terminal.pictures import write_pictures
from agentcoder.bot.cli.terminal.status import StatusLine
from agentcoder.bot.cli.terminal.user import program
from agentcoder.bot.cli.terminal.view import View
from agentcoder.bot.core.attachments import AttachmentError, is_blank, read_text, read_uploads
from agentcoder.bot.core.card import Action, Button
from agentcoder.bot.core.errors import UsageError, explain
from agentcoder.bot.core.incoming import MAX_UPLOAD_BYTES, is_zip
from agentcoder.bot.core.masking import MASKED_NOTICE, mask, mask_request
from agentcoder.bot.core.paths import expand
from agentcoder.bot.core.settings import Settings, goal_named, language_named
from agentcoder.bot.core.text import listed
from agentcoder.bot.delivery.details import details_card
from agentcoder.bot.delivery.projects import handed_over
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.jobs.local import end_abandoned
from agentcoder.bot.jobs.wiring import open_local
from agentcoder.bot.local.attending import submit
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.projects.applying import apply
from agentcoder.bot.projects.archives import project_among
from agentcoder.bot.store import lineage, tasks
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import TERMINAL, Progress, TaskRow

_TOO_LARGE = (
    f"The request is over the limit of {MAX_REQUEST_BYTES // 1000} kB: send only the part that matters."
)


def read_request(
    words: Sequence[str],
    paths: Sequence[Path],
    language: str | None,
    goal: str | None,
    settings: Settings,
    origin: Origin | None = None,
) -> Request:
    """A `-` among the words stands for stdin, which follows the others."""
    parts = [os.fsencode(" ".join(word for word in words if word != "-"))]
    if "-" in words:
        if sys.stdin.isatty():
            print("Type the request, then Ctrl-D on an empty line.", file=sys.stderr)
        parts.append(sys.stdin.buffer.read(MAX_UPLOAD_BYTES + 1))
        if len(parts[-1]) > MAX_UPLOAD_BYTES:  # it was cut off, perhaps within a character
            raise UsageError(_TOO_LARGE)
    try:
        texts = [read_text("The request", part) for part in parts]
        uploads = {path: files.upload(path) for path in paths}
        origin, others = project_among(files.placed(uploads, Path(origin.name) if origin else None), origin)
        attachments, screenshots = read_uploads(others)
    except AttachmentError as error:
        raise UsageError(str(error)) from error
    text = "\n\n".join(text for text in texts if text.strip()).rstrip()
    if len("".join([text, *(file.text for file in attachments)]).encode()) > MAX_REQUEST_BYTES:
        raise UsageError(_TOO_LARGE)
    # An empty `__init__.py` means something: it makes its folder a package.
    if empty := [
        file.name for file in attachments if is_blank(file) and not file.name.endswith("/__init__.py")
    ]:
        raise UsageError(f"{empty[0]} is empty: save it first, or leave it out.")
    if not text and not attachments and not screenshots:
        raise UsageError(
            'The request is empty: say what you need, as in ask "a function that reverses words".'
        )
    return Request(
        text=text,
        attachments=attachments,
        screenshots=screenshots,
        origin=origin,
        goal=None if goal is None else goal_named(goal),
        language=None if language is None else language_named(language),
        default_language=language_named(settings.language),
    )


class Asking:
    def __init__(
        self,
        settings: Settings,
        out: Path | None,
        *,
        as_json: bool,
        origin: Origin | None = None,
        apply: bool = False,
    ) -> None:
        self._settings, self._as_json = settings, as_json
        self._origin, self._apply = origin, apply
        self._out = out and expand(out)
        self._status, self._view = StatusLine(), View()

    async def run(self, request: Request | None, earlier_id: str | None) -> Exit:
        """Without a request, the earlier result is shown again."""
        if self._out:
            files.check_folder(self._out)
        try:
            earlier = None if earlier_id is None else await self._find(earlier_id)
            if self._apply and not self._origin:
                self._origin = await self._origin_of(earlier)
            task = await self._solve(request, earlier_id) if request else None
        except Exception as error:
            sentence, code = explain(error), exit_for(error)
            if code is Exit.ERROR and self._as_json:
                result = Result(
                    verdict=Verdict.ERROR,
                    strategy=self._settings.strategy,
                    message=mask(sentence, self._settings.secrets),
                )
                _print_json(Solution.of_result(result, parent_id=earlier_id))
            raise
        finally:
            self._status.close()
        if task:
            return await self._report(task, earlier.task.result if earlier else None, is_new=True)
        assert earlier is not None
        if (
            not (self._as_json or self._out or self._apply)
            and earlier.task.result
            and earlier.task.result.code
        ):
            self._view.show(details_card(earlier.task, earlier.events), end="\n\n")
        return await self._report(earlier.task, None, is_new=False)

    async def _find(self, task_id: str) -> Progress:
        async with open_store(self._settings.database) as store:
            await end_abandoned(store)
            found = await store.read(tasks.progress, task_id) if task_id.isascii() else None
        if found is None or found.task.platform != TERMINAL:
            raise UsageError(f"There is no result {task_id!r}: use the id that ask printed under it.")
        if found.task.result is None:
            raise UsageError(f"Request {task_id} has no result yet: wait for it, or ask afresh.")
        return found

    async def _origin_of(self, earlier: Progress | None) -> Origin:
        if earlier:
            async with open_store(self._settings.database) as store:
                origin = (await store.read(lineage.in_context, earlier.task)).origin
            if origin and origin.kind == "folder":
                return origin
        raise UsageError("--apply writes into a project: name its folder with --project, or use --out DIR.")

    async def _solve(self, typed: Request, parent_id: str | None) -> TaskRow:
        options, status = self._settings.options(), self._status
        request = mask_request(typed, self._settings.secrets)
        if request != typed:
            status.notify(MASKED_NOTICE)
        async with open_local(self._settings, notify=status.notify, progress=status.prepare) as jobs:
            task = await submit(jobs, request, options, parent_id)
            return await status.watch(jobs, task.id)

    async def _report(self, task: TaskRow, parent: Result | None, *, is_new: bool) -> Exit:
        result = task.result
        assert result is not None
        card = result_card(task, self._settings.prices)
        applies = self._apply and bool(result.patch) and (result.verdict is Verdict.VERIFIED or not is_new)
        try:
            if self._as_json:
                _print_json(Solution.of(task))
            elif result.verdict is not Verdict.ERROR:
                self._view.show(card, _answers)
        finally:  # also where stdout was closed early, as by `head`
            if self._out and handed_over(result):
                await self._write(self._out, task.id, result, parent)
            if card.pictures and (self._out or not self._as_json):
                self._status.notify(write_pictures(card.pictures, self._out))
            if applies:
                self._write_patch(result)
        if result.verdict is Verdict.ERROR:
            View(stderr=True).say(result.message or "The request failed.", "red")
            return Exit.ERROR
        if self._apply and not applies:
            why = "the result is not verified" if result.patch else "there is no patch"
            self._status.notify(f"Nothing was applied, since {why}.")
        if (result.files or result.verdict is Verdict.ANSWER) and not (self._as_json or result.ignored):
            self._status.notify(self._next_steps(task.id, result, is_applied=applies))
        return Exit.OK if result.verdict is Verdict.VERIFIED else Exit.NOT_VERIFIED

    async def _write(self, folder: Path, task_id: str, result: Result, parent: Result | None) -> None:
        async with open_store(self._settings.database) as store:
            encodings = await store.read(lineage.encodings, task_id)
        new, replacing = handed_over(result), handed_over(parent) if parent else {}
        self._status.notify(
            files.write_files(folder, new, replacing=replacing, spare=task_id, encodings=encodings)
        )

    def _write_patch(self, result: Result) -> None:
        assert self._origin
        if not result.project:
            raise UsageError("That result is not about a project: write its files with --out DIR.")
        paths = apply(folder := Path(self._origin.name), result, self._settings.secrets)
        self._status.notify(f"Wrote {listed(paths)} in {folder}." if paths else f"{folder} has this already.")

    def _next_steps(self, task_id: str, result: Result, *, is_applied: bool) -> str:
        steps = [("1", "answer, by number or in words") if result.question else ('"..."', "follow up")]
        if result.project and result.patch and not (is_applied or is_zip(result.project)):
            anyway = "" if result.verdict is Verdict.VERIFIED else " all the same"
            steps.append(("--apply", f"write the patch into {result.project}{anyway}"))
        if handed_over(result) and not self._out:
            steps.append(("--out DIR", f"write {listed(handed_over(result))}"))
        if result.files:
            steps.append(("", "see how it was checked"))
        command = f"{program()} ask --continue {task_id}"
        return "".join(f"\n{command} {arguments:<9}  # {purpose}" for arguments, purpose in steps)


def _answers(buttons: Sequence[Button]) -> str:
    """Options that are too long for a button are already listed, under their numbers."""
    labels = [button.label for button in buttons if button.action is Action.ANSWER]
    if labels and labels[0].startswith("1. "):
        return ""
    return "\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1))


def _print_json(solution: Solution) -> None:
    print(json.dumps(solution.model_dump(mode="json")), flush=True)
