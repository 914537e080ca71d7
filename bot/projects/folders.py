"""A folder of this machine as a project."""

import hashlib
import io
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from agentcoder.agents.files import Project
from agentcoder.agents.projects.tree import is_code
from agentcoder.agents.request import Origin
from agentcoder.bot.projects.listing import Listing, listing
from agentcoder.bot.projects.sending import MOST_FILE_BYTES, ProjectError, check_count, gathered, may_send


def snapshot(folder: Path, secrets: Sequence[str] = ()) -> Project:
    """The files as they are now. It names a commit only if they are that commit's."""
    folder = folder.resolve()
    listed = checked_listing(folder)
    unlike_commit: set[str] = set()

    def files() -> Iterator[tuple[str, bytes]]:
        allowed, real = frozenset(listed.paths), cache(os.path.realpath)
        for path in listed.paths:
            source = _source(str(folder), path, real)
            data = contents(f"{folder}/{source}") if source in allowed else None
            if data is not None:
                yield path, data
            if source == path and _differs(path, data, listed.blobs.get(path), folder):
                unlike_commit.add(path)

    project = gathered(folder.name, files(), secrets)
    return project.model_copy(update={"commit": None if unlike_commit else listed.commit})


def origin_of(folder: str | os.PathLike[str]) -> Origin:
    """For the terminal and Python callers, who hear of a folder that is no use before anything is stored."""
    path = Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111 - pathlib raises for `~nobody`
    if not str(path).isprintable():
        raise ProjectError(f"The path {str(path)!r} is not plain text: rename the folder.")
    checked_listing(path)
    return Origin(kind="folder", name=str(path))


def checked_listing(folder: Path) -> Listing:
    """Of the files that may be sent. It reads none of them, so it refuses quickly."""
    if not folder.is_dir():
        fault = (
            "is a file: name the folder of its project" if folder.exists() else "is not there: check the path"
        )
        raise ProjectError(f"{folder} {fault}.")
    listed = listing(folder)
    paths = list(filter(may_send, listed.paths))
    check_count(folder.name, len(paths))
    if not paths:
        raise ProjectError(f"{folder} has no file that I may read: check that it is the project.")
    return Listing(paths, listed.commit, listed.blobs)


def contents(path: str) -> bytes | None:
    """None unless it is an ordinary file within the limit, which can be read."""
    try:
        if not os.path.isfile(path) or os.lstat(path).st_size > MOST_FILE_BYTES:  # noqa: PTH113 - pathlib is slow
            return None
        with io.FileIO(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)) as file:
            return file.readall()
    except OSError:
        return None


def _source(folder: str, path: str, real: Callable[[str], str]) -> str:
    """Where the links on its way lead: relative within the folder, and otherwise absolute."""
    parent, _, name = f"{folder}/{path}".rpartition("/")
    whole = f"{real(parent)}/{name}"
    return (real(whole) if os.path.islink(whole) else whole).removeprefix(f"{folder}/")  # noqa: PTH114


def _differs(path: str, data: bytes | None, blob: str | None, folder: Path) -> bool:
    """Stray notes and logs do not count, nor do the line ends that Git gives a checkout on Windows."""
    if blob is None:
        return is_code(path)
    if data is None:
        return not os.path.lexists(folder / path)
    return not is_blob(io.BytesIO(data), blob) and not is_blob(io.BytesIO(data.replace(b"\r\n", b"\n")), blob)


def is_blob(file: io.BytesIO | io.BufferedReader, blob: str) -> bool:
    """Whether Git knows these bytes by that id."""
    digest = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % file.seek(0, os.SEEK_END))
    file.seek(0)
    return hashlib.file_digest(file, lambda: digest).hexdigest() == blob
