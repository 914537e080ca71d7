"""A result's change, written into its folder: all of it or none."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from agentcoder.agents.files import changes, lines_of
from agentcoder.agents.result import Result
from agentcoder.bot.core.attachments import decoded
from agentcoder.bot.core.masking import MASK, mask
from agentcoder.bot.core.paths import folders_to
from agentcoder.bot.projects.folders import contents
from agentcoder.bot.projects.sending import ProjectError, may_send
from agentcoder.bot.store.columns import new_id


def apply(folder: Path, result: Result, secrets: Sequence[str] = ()) -> list[str]:
    """The paths that it wrote. A file that already holds the change is left alone."""
    if not folder.is_dir():
        raise _refused(f"{folder} is gone", "name the project with --project")
    theirs = result.work.spec.theirs if result.work else {}
    edits = {path: text for path, text in result.files.items() if result.patch and text != theirs.get(path)}
    planned = {path: _bytes_for(folder, path, theirs.get(path), edits[path], secrets) for path in edits}
    files = {path: data for path, data in planned.items() if data is not None}
    try:
        _write(folder, files)
    except OSError as error:
        raise _refused(f"{folder} cannot be written to ({error.strerror})", "mend that first") from error
    return list(files)


def _bytes_for(folder: Path, path: str, seen: str | None, edit: str, secrets: Sequence[str]) -> bytes | None:
    """`seen` is the file as the task read it, if it was there."""
    file = folder / path
    if not may_send(path):
        raise _refused(f"{path} is no place for a project's code", "ask for another name")
    if link := next((one for one in (file, *folders_to(folder, path)) if one.is_symlink()), None):
        raise _refused(f"{link.relative_to(folder)} is a link", "ask for the change where it leads")
    if seen is None and not file.exists():
        return edit.encode()
    data = contents(str(file))
    now = None if data is None else decoded(path, data)
    if now and mask(now.text, secrets) == edit:
        return None
    if now is None or seen is None or mask(now.text, secrets) != seen:
        fault = "exists now" if seen is None else "has changed since I read it"
        raise _refused(f"{path} {fault}", "ask again")
    if not os.access(file, os.W_OK):
        raise _refused(f"{path} is read-only", "make it writable")
    if (text := unmasked(edit, seen, now.text)) is None:
        raise _refused(f"the change rewrites a line of {path} that holds a secret", "make that edit by hand")
    try:
        return text.encode(now.encoding)
    except UnicodeEncodeError as error:
        lack = f"{path} is in {now.encoding}, which has no {error.object[error.start]!r}"
        raise _refused(lack, "save it as UTF-8 and ask again") from error


def unmasked(edit: str, seen: str, real: str) -> str | None:
    """The edit of `seen`, made to the `real` text. None where a secret would be lost or cut."""
    if seen == real:
        return edit
    old, new, own = lines_of(seen), lines_of(edit), lines_of(real)
    restored, edits = [[line] for line in old], changes(old, new)
    for hidden in changes(old, own):
        if len(hidden.old) == len(hidden.new):
            restored[hidden.old.start : hidden.old.stop] = ([own[at]] for at in hidden.new)
        elif not hidden.old or any(_meet(hidden.old, change.old) for change in edits):
            return None
        else:  # a key of several lines
            restored[hidden.old.start : hidden.old.stop] = [[] for _ in hidden.old]
            restored[hidden.old.start] = [own[at] for at in hidden.new]
    for change in reversed(edits):
        if any(MASK in new[at] for at in change.new):
            return None
        restored[change.old.start : change.old.stop] = ([new[at]] for at in change.new)
    return "".join(line for lines in restored for line in lines)


def _meet(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Each is first written beside its place, so a full disk spoils none, and a hard link is not followed."""
    drafts = {folder / path: (folder / path).with_name(f".agentcoder-{new_id()}") for path in files}
    with ExitStack() as undo:
        for path, data in files.items():
            for parent in reversed(folders_to(folder, path)):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            with (draft := drafts[folder / path]).open("xb") as file:
                undo.callback(draft.unlink)
                with suppress(FileNotFoundError):
                    shutil.copymode(folder / path, draft)
                file.write(data)
        undo.pop_all()
    for file_path, draft in drafts.items():
        draft.replace(file_path)


def _refused(cause: str, fix: str) -> ProjectError:
    return ProjectError(f"Nothing was applied, since {cause}: {fix}.")
