"""What Git knows of a folder. It is only asked for lists, so no hook, filter or textconv has cause to run."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from agentcoder.bot.projects.sending import ProjectError

_SECONDS = 60
_SETTINGS = ("-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", "--no-pager")
# With no protocol allowed, a partial clone cannot fetch what it lacks by a command from its config.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_OWN_SETTINGS = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES")
_UNIGNORED = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


class Unlistable(ProjectError):
    pass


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
    except Unlistable:  # nothing is committed yet
        return Listing(paths)
    return Listing(paths, commit, {path: about.split()[2] for about, path in entries})


def git(folder: Path, *arguments: str) -> bytes:
    """Not for `status` or `diff`, which run the repository's filters on the files that they compare."""
    # A hook that calls us has set GIT_DIR and the like, for what may be another repository.
    inherited = {
        name: value for name, value in os.environ.items() if name[:4] != "GIT_" or name in _OWN_SETTINGS
    }
    try:
        ran = subprocess.run(
            ["git", "-C", folder, *_SETTINGS, *arguments],
            env=inherited | _ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS,
        )
    except FileNotFoundError as error:
        raise ProjectError("Git tells me which of a project's files I may read: install git.") from error
    except subprocess.TimeoutExpired as error:
        raise ProjectError(f"Git took over a minute to list {folder}: name a smaller folder.") from error
    if ran.returncode:
        said = ran.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise Unlistable(f"Git cannot read {folder} ({said}): `git status` there says more.")
    return ran.stdout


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
