"""A repository's commit as a project, read from git's objects with no checkout."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from agentcoder.agents.files import Project
from agentcoder.bot.core.remotes import SETTING, Remote
from agentcoder.bot.projects.repositories.cache import MOST_BYTES, Cache
from agentcoder.bot.projects.repositories.failures import RepositoryError, explained
from agentcoder.bot.projects.repositories.git import Git, GitFailed, TooMuch
from agentcoder.bot.projects.sending import check_count, gathered, may_send

MOST_SECONDS = 120

_FILE = re.compile(rb"100[0-7]{3} blob ([0-9a-f]+) +(\d+)\t(.*)", re.DOTALL)  # so no link, and no submodule
_SMALLER = "list a smaller repository"


class Repositories:
    def __init__(self, remotes: Sequence[Remote], folder: Path, secrets: Sequence[str] = ()) -> None:
        self._remotes = {remote.name: remote for remote in remotes}
        self._cache = Cache(folder)
        self._secrets = secrets

    async def project(self, name: str, commit: str | None = None) -> Project:
        """At `commit`, if that can still be had, and otherwise at the branch's latest."""
        if not (remote := self._remotes.get(name)):
            raise RepositoryError(name, "it is not in my settings", f"list it in {SETTING} for every worker")
        try:
            async with asyncio.timeout(MOST_SECONDS):
                with explained(remote):
                    if commit:
                        with suppress(GitFailed):
                            return await self._at(remote, commit)
                    return await self._at(remote, await self._latest(remote))
        except TimeoutError:
            cause = f"it took over my limit of {MOST_SECONDS} s"
            raise RepositoryError(name, cause, f"check its host and the network, or {_SMALLER}") from None
        except TooMuch:
            cause = f"it is over my limit of {MOST_BYTES // 10**6} MB"
            raise RepositoryError(name, cause, _SMALLER) from None

    async def _latest(self, remote: Remote) -> str:
        branch = f"refs/heads/{remote.branch}" if remote.branch else "HEAD"
        listed = await Git(self._cache.shelf(remote), remote)("ls-remote", "--", remote.url, branch)
        if found := re.search(rb"(?m)^([0-9a-f]{40,64})\t%b$" % re.escape(branch.encode()), listed):
            return found[1].decode()
        cause = f"it has no branch {remote.branch}" if remote.branch else "its default branch is empty"
        raise RepositoryError(
            remote.name, cause, f"end its address in {SETTING} with # and a branch that it has"
        )

    async def _at(self, remote: Remote, commit: str) -> Project:
        git = await self._cache.holding(remote, commit)
        try:
            return await self._read(remote.name, git, commit)
        except GitFailed:  # the cache is damaged
            await asyncio.to_thread(self._cache.forget, git)
            return await self._read(remote.name, await self._cache.holding(remote, commit), commit)

    async def _read(self, name: str, git: Git, commit: str) -> Project:
        blobs = await asyncio.to_thread(_sendable, await git("ls-tree", "-rlz", commit))
        check_count(name, len(blobs))
        if (total := sum(size for _, size in blobs.values())) > MOST_BYTES:
            raise TooMuch
        wanted = b"".join(blob + b"\n" for blob, _ in blobs.values())
        contents = await git("cat-file", "--batch=", given=wanted, most=total + 2 * len(blobs) + 10_000)
        if len(contents) != total + 2 * len(blobs):
            raise GitFailed("An object is missing.")
        return await asyncio.to_thread(gathered, name, _files(blobs, contents), self._secrets, commit)


def _sendable(tree: bytes) -> dict[str, tuple[bytes, int]]:
    """The id and the size of each file that may be sent, by its path."""
    entries = filter(None, map(_FILE.fullmatch, tree.split(b"\0")))
    blobs = {entry[3].decode(errors="surrogateescape"): (entry[1], int(entry[2])) for entry in entries}
    return {path: (blob, size) for path, (blob, size) in blobs.items() if may_send(path, size)}


def _files(blobs: dict[str, tuple[bytes, int]], contents: bytes) -> Iterator[tuple[str, bytes]]:
    """Git puts each file between two line ends."""
    start = 1
    for path, (_, size) in blobs.items():
        yield path, contents[start : start + size]
        start += size + 2
