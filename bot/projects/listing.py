"""What Git knows of a folder."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from agentcoder.bot.projects.git import GitRefused, git
from agentcoder.bot.projects.sending import ProjectError

_UNIGNORED = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


@dataclass(frozen=True)
class Listing:
    paths: list[str]  # below the folder
    commit: str | None = None  # the one that is checked out
    blobs: dict[str, str] = field(default_factory=dict)  # the id of each file in that commit


def listing(folder: Path) -> Listing:
    """The files that Git tracks or does not ignore, or would not if the folder were a repository."""
    if not any(os.path.lexists(one / ".git") for one in (folder, *folder.parents)):
        with TemporaryDirectory() as empty:
            git(folder, "init", "--bare", "--template=", empty)
            return Listing(_paths(folder, f"--git-dir={empty}", "--work-tree=."))
    paths = _paths(folder)
    if not paths and any(folder.iterdir()) and not (folder / ".git").exists():
        raise ProjectError(
            f"Git ignores all of {folder}: if it is a project by itself, run `git init` in it."
        )
    try:
        commit = git(folder, "rev-parse", "--verify", "HEAD").decode().strip()
        entries = [entry.split("\t", 1) for entry in _names(git(folder, "ls-tree", "-rz", commit))]
    except GitRefused:  # nothing is committed yet
        return Listing(paths)
    return Listing(paths, commit, {path: about.split()[2] for about, path in entries})


def _paths(folder: Path, *where: str) -> list[str]:
    """With those of the submodules and other repositories in it, which Git lists as one entry each."""
    paths = []
    for path in sorted({name.rstrip("/") for name in _names(git(folder, *where, *_UNIGNORED))} - {"."}):
        if os.path.lexists(f"{folder}/{path}/.git") and (inner := folder / path).resolve() == inner:
            paths += [f"{path}/{below}" for below in _paths(inner)]
        else:
            paths.append(path)
    return paths


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
