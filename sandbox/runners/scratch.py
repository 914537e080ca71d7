"""The only places where code can write."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

WORK = Path("/tmp/work")
ROOTS = [root for root in map(Path, ("/tmp", "/dev/shm", "/dev/mqueue")) if os.access(root, os.W_OK)]
LONG_AGO = 10**9  # the clock ticks too slowly to tell a file just laid out from one just rewritten


def lay_out(files: dict[str, str]) -> None:
    WORK.mkdir(exist_ok=True)
    for name, text in files.items():
        path = WORK / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encoded(text))
        os.utime(path, (LONG_AGO, LONG_AGO))


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def changed_file(files: dict[str, str]) -> str | None:
    for name, text in files.items():
        expected = encoded(text)
        try:
            with (WORK / name).open("rb") as file:
                if file.read(len(expected) + 1) != expected:
                    return name
        except OSError:
            return name
    return None


def tree() -> Iterator[os.DirEntry[str]]:
    """All that can be seen in the work folder."""
    folders = [str(WORK)]
    while folders:
        with suppress(OSError):
            for entry in list(os.scandir(folders.pop())):
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)


def listing() -> set[str]:
    return {entry.path for entries in (tree(), *map(os.scandir, ROOTS)) for entry in entries}


def files_in_use() -> int:
    return max(usage.f_files - usage.f_ffree for usage in map(os.statvfs, ("/tmp", "/dev/shm")))


def wipe() -> None:
    for root in ROOTS:
        if root.stat().st_uid == os.getuid():
            root.chmod(0o1777)
        empty(root)


def empty(root: Path) -> None:
    """Nested folders are moved up instead of entered, so that no tree is too deep."""
    pending = list(root.iterdir())
    taken = {path.name for path in pending}
    spare = (root / name for name in map(str, count()) if name not in taken)
    while pending:
        path = pending.pop()
        if path.is_symlink() or not path.is_dir():
            path.unlink()
            continue
        path.chmod(0o700)
        for entry in list(os.scandir(path)):
            child = Path(entry)
            if entry.is_dir(follow_symlinks=False):
                child.chmod(0o700)
                pending.append(child.rename(next(spare)))
            else:
                child.unlink()
        path.rmdir()
