"""How a folder's files differ from a commit. Git only hands over what it stores, so no filter runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agentcoder.bot.core.attachments import decoded
from agentcoder.bot.core.masking import mask
from agentcoder.bot.core.text import normalised
from agentcoder.bot.projects.folders import checked_listing, contents, is_blob
from agentcoder.bot.projects.git import GitRefused, git
from agentcoder.bot.projects.sending import MOST_FILE_BYTES, ProjectError, may_send

_SUBMODULE = "160000"


class _Entry(NamedTuple):
    mode: str
    kind: str
    id: str
    size: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


@dataclass(frozen=True)
class Revision:
    """Its texts are masked, and have one kind of line end."""

    folder: Path
    commit: str
    secrets: Sequence[str] = ()

    @classmethod
    def named(cls, folder: Path, name: str, secrets: Sequence[str] = ()) -> "Revision":
        """Where the checkout parted from `name`: what others have added there since does not count."""
        try:
            git(folder, "rev-parse", "--git-dir")
        except GitRefused as error:
            raise ProjectError(
                f"Git finds no repository that it can read at {folder}: name one, or verify single files."
            ) from error
        try:
            found = _answer(folder, "rev-parse", "--verify", "--end-of-options", f"{name.strip()}^{{commit}}")
            bytes.fromhex(found)  # `^HEAD` passes too
        except (GitRefused, ValueError) as error:
            raise ProjectError(
                f"There is no commit {name!r} in {folder.name}: name one such as HEAD or origin/main, "
                "and fetch it if need be."
            ) from error
        try:
            return cls(folder, _answer(folder, "merge-base", found, "HEAD"), secrets)
        except GitRefused as error:
            raise ProjectError(
                f"{name!r} shares no history with the checkout: "
                "in a shallow clone, run `git fetch --unshallow`."
            ) from error

    @cached_property
    def paths(self) -> list[str]:
        """The files of today, new ones too. Links and submodules are no code of the project's own."""
        submodules = tuple(f"{path}/" for path, entry in self._entries.items() if entry.mode == _SUBMODULE)
        files = {path: self.folder / path for path in checked_listing(self.folder).paths}
        return [
            path
            for path, file in files.items()
            if not path.startswith(submodules) and file.is_file() and file.resolve() == file
        ]

    def removed(self) -> list[str]:
        files = {path for path, entry in self._entries.items() if entry.is_file and may_send(path)}
        return sorted(files.difference(self.paths))

    def differs(self, path: str) -> bool:
        """Committed or not."""
        entry = self._entries.get(path)
        if entry is None or not os.access(self.folder / path, os.R_OK):
            return True
        with (self.folder / path).open("rb") as file:
            return not is_blob(file, entry.id)

    def then(self, path: str) -> str:
        entry = self._entries.get(path)
        if entry is None or not entry.is_file or int(entry.size) > MOST_FILE_BYTES:
            return ""
        return self._text(path, git(self.folder, "cat-file", "blob", entry.id)) or ""

    def now(self, path: str) -> str | None:
        """None for a file that is too large, or no text."""
        data = contents(str(self.folder / path))
        return None if data is None else self._text(path, data)

    @cached_property
    def _entries(self) -> dict[str, _Entry]:
        lines = os.fsdecode(git(self.folder, "ls-tree", "-rzl", self.commit)).split("\0")[:-1]
        return {path: _Entry(*about.split()) for about, path in (line.split("\t", 1) for line in lines)}

    def _text(self, path: str, data: bytes) -> str | None:
        file = decoded(path, data)
        return normalised(mask(file.text, self.secrets)) if file else None


def _answer(folder: Path, *arguments: str) -> str:
    return git(folder, *arguments).decode().strip()
