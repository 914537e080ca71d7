"""A zip of a small project, as its text files. It is read in memory, and never unpacked."""

import io
import os
import re
import stat
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from agentcoder.agents.request import Origin
from agentcoder.bot.core.attachments import AttachmentError, data_of, decoded
from agentcoder.bot.core.incoming import Upload, is_zip
from agentcoder.bot.core.text import normalised
from agentcoder.bot.projects.git import NoGit, git
from agentcoder.bot.projects.sending import ProjectError, may_send

MOST_ENTRIES = 10_000
MOST_UNPACKED = 50_000_000  # bytes, by the zip's own account, to which each file is held
MOST_TEXT = 2_000_000  # bytes, since they are stored with the task

_LONGEST_PATH = 400
_MOST_IGNORE_FILES = 100
_IGNORING_SECONDS = 5
# Whatever this machine's user ignores is nothing to the zip.
_CHECK_IGNORE = ("-c", f"core.excludesFile={os.devnull}", "check-ignore", "-z", "--stdin", "--no-index")
_ENCRYPTED, _UTF8 = 0x1, 0x800  # of an entry's flags
_OUTSIDE = re.compile(r"^(?:/|[A-Za-z]:)|(?:^|/)\.\.(?:/|$)")
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|(?:\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$)")
_SMALLER = "Zip only the folders that matter."


class _Refused(Exception):
    """What follows the zip's name in the message."""


def project_among(uploads: Iterable[Upload], folder: Origin | None) -> tuple[Origin | None, list[Upload]]:
    """The request's one project, which is the folder or a zip, and the other uploads."""
    project, others = folder, []
    for upload in uploads:
        if not is_zip(upload.name):
            others.append(upload)
        elif folder:
            raise AttachmentError(f"{upload.name} is a project too: give it or the folder, and not both.")
        else:
            project = read_archive(upload, project)
    return project, others


def read_archive(upload: Upload, taken: Origin | None = None) -> Origin:
    """`taken` is the one that the request has already."""
    name, data = upload.name, data_of(upload)
    if taken:
        raise AttachmentError(f"{name} is over the limit of one zip in a request. Put all into one.")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return _read(name, archive)
    except _Refused as refusal:
        raise AttachmentError(f"{name} {refusal}") from None
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError):
        raise AttachmentError(f"{name} is damaged, or is no zip. Zip the folder again.") from None


def _read(name: str, archive: ZipFile) -> Origin:
    entries = _without_top_folder(_checked(archive.infolist()))
    entries = {path: entry for path, entry in entries.items() if may_send(path, entry.file_size)}
    ignored = _ignored(archive, entries)
    files: dict[str, str] = {}
    encodings: dict[str, str] = {}
    size = 0
    for path in sorted(entries.keys() - ignored):
        if file := decoded(path, _contents(archive, entries[path])):
            files[path], size = file.text, size + entries[path].file_size
            encodings |= {path: file.encoding} if file.encoding != "utf-8" else {}
        if size > MOST_TEXT:
            raise _Refused(f"is over the limit of {MOST_TEXT // 10**6} MB of text. {_SMALLER}")
    if not files:
        raise _Refused("holds no text file that I may read. Zip the folder with the code.")
    return Origin(kind="archive", name=name, files=files, encodings=encodings)


def _checked(entries: list[ZipInfo]) -> dict[str, ZipInfo]:
    """The files by their paths. Nothing has been inflated yet."""
    if len(entries) > MOST_ENTRIES:
        raise _Refused(f"is over the limit of {MOST_ENTRIES:,} files. {_SMALLER}")
    if sum(entry.file_size for entry in entries) > MOST_UNPACKED:
        raise _Refused(f"unpacks to over the limit of {MOST_UNPACKED // 10**6} MB. {_SMALLER}")
    files = {}
    for entry in entries:
        if _OUTSIDE.search(written := _name_of(entry)):
            raise _Refused(
                "has a path that leaves its folder, so I took nothing from it. Zip it from within."
            )
        if entry.flag_bits & _ENCRYPTED:
            raise _Refused("is encrypted. Zip it without a password.")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others inflate with no bound
            raise _Refused("is packed by a method that I do not read. Zip it with the usual one, Deflate.")
        if len(written) > _LONGEST_PATH:
            raise _Refused(f"has a path that is over the limit of {_LONGEST_PATH} characters. {_SMALLER}")
        path = "/".join(part for part in written.split("/") if part not in ("", "."))
        is_file = not (written.endswith("/") or stat.S_ISLNK(entry.external_attr >> 16))
        if path and is_file and not _LITTER.search(path):
            files[path] = entry
    folders = {path[:at] for path in files for at, sign in enumerate(path) if sign == "/"}
    return {path: entry for path, entry in files.items() if path not in folders}


def _name_of(entry: ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and some tools on Windows write backslashes."""
    name = entry.orig_filename
    if not entry.flag_bits & _UTF8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _without_top_folder(entries: dict[str, ZipInfo]) -> dict[str, ZipInfo]:
    """A Python package keeps its folder, by which it is imported. So does a folder that is never sent."""
    top = next(iter(entries), "").partition("/")[0] + "/"
    stays = f"{top}__init__.py" in entries or not may_send(f"{top}file")
    if stays or not all(path.startswith(top) for path in entries):
        return entries
    return {path.removeprefix(top): entry for path, entry in entries.items()}


def _contents(archive: ZipFile, entry: ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # with no size, it would first inflate all that there is


def _ignored(archive: ZipFile, entries: Mapping[str, ZipInfo]) -> set[str]:
    """By the zip's own `.gitignore` files, which are all that is written to disk for git to read."""
    lists = [path for path in entries if path.rpartition("/")[2] == ".gitignore"]
    if len(lists) > _MOST_IGNORE_FILES:
        raise _Refused(f"is over the limit of {_MOST_IGNORE_FILES} .gitignore files. {_SMALLER}")
    if not lists:
        return set()
    with TemporaryDirectory() as folder:
        for path in lists:
            (copy := Path(folder, path)).parent.mkdir(parents=True, exist_ok=True)
            rules = decoded(path, _contents(archive, entries[path]))  # git would pass over UTF-16 in silence
            copy.write_bytes(normalised(rules.text).encode() if rules else b"")
        try:
            git(Path(folder), "init", "--template=")
            paths = "".join(f"{path}\0" for path in entries).encode()
            found = git(Path(folder), *_CHECK_IGNORE, given=paths, seconds=_IGNORING_SECONDS, fine=1)
        except NoGit:
            raise _Refused("has a .gitignore, which I need git to read. An admin can install git.") from None
        except ProjectError:
            raise _Refused(
                "has a .gitignore that git cannot apply. Zip it without what that ignores."
            ) from None
    return set(found.decode().split("\0"))
