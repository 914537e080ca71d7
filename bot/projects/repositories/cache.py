"""Fetched commits. Each is a bare repository that appears whole and never changes, so none needs a lock."""

import asyncio
import hashlib
import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from agentcoder.bot.core.remotes import Remote
from agentcoder.bot.projects.repositories.git import Git, TooMuch

MOST_BYTES = 200_000_000  # of one commit: as git packs it, and again of the files that are read
KEPT = 3  # commits of each repository
_IN_USE_SECONDS = 600  # longer than any fetch or reading may take
_WATCH_SECONDS = 0.1
_PARTIAL = "partial-"


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._fetching: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # only saves downloads

    def shelf(self, remote: Remote) -> Path:
        """By the address, so that a name which is given to another repository finds nothing of the old."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (shelf := self._folder / hashlib.sha256(remote.url.encode()).hexdigest()[:16]).mkdir(exist_ok=True)
        return shelf

    async def holding(self, remote: Remote, commit: str) -> Git:
        folder = self.shelf(remote) / commit
        async with self._fetching[remote.url]:
            if not _use(folder):
                await asyncio.to_thread(_prune, folder.parent)
                with tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=folder.parent) as partial:
                    await _fetch(fetched := Git(Path(partial, commit), remote), remote.url, commit)
                    await asyncio.to_thread(_admit, fetched.folder, folder)
        return Git(folder)

    def forget(self, git: Git) -> None:
        _remove(git.folder)


def _use(folder: Path) -> bool:
    """False where it is not there."""
    try:
        (folder / "used").touch()
    except FileNotFoundError:
        return False
    return True


def _admit(fetched: Path, folder: Path) -> None:
    _use(fetched)
    with suppress(OSError):  # another worker was first
        fetched.rename(folder)


async def _fetch(git: Git, url: str, commit: str) -> None:
    await git("init", "--bare", "--template=", f"--object-format={'sha256' if commit[40:] else 'sha1'}")
    options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
    fetching = asyncio.create_task(git("fetch", *options, "--", url, commit))
    try:
        while not fetching.done():
            await asyncio.wait([fetching], timeout=_WATCH_SECONDS)
            if _size(git.folder / "objects" / "pack") > MOST_BYTES:
                raise TooMuch
        fetching.result()
    finally:
        if fetching.cancel():
            await asyncio.wait([fetching])


def _size(folder: Path) -> int:
    total = 0
    for file in folder.iterdir():
        with suppress(FileNotFoundError):  # git has renamed it
            total += file.stat().st_size
    return total


def _prune(shelf: Path) -> None:
    """Makes room for one more. Also removes what a worker that was killed has left."""
    used = {}
    for folder in shelf.iterdir():
        with suppress(FileNotFoundError):
            used[folder] = (folder if folder.name.startswith(_PARTIAL) else folder / "used").stat().st_mtime
    whole = sorted((one for one in used if not one.name.startswith(_PARTIAL)), key=lambda one: -used[one])
    for folder in used.keys() - whole[: KEPT - 1]:
        if used[folder] < time.time() - _IN_USE_SECONDS:
            _remove(folder)


def _remove(folder: Path) -> None:
    """It leaves its place in one step, so that nobody finds a half of it."""
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(folder.with_name(f"{_PARTIAL}{time.time_ns()}")), ignore_errors=True)
