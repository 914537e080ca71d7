"""What a call did to the work folder, as `Observation.files` describes, and undoing it."""

import hashlib
import json
import stat
from contextlib import suppress

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.job import Reporter, clip

LONGEST_TEXT = 2000  # bytes
MOST_FILES = 20
ROOM = 8000  # characters of JSON


class Folder:
    """To be made before any of the code runs."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = files
        self._as_sent = _stamps()
        self.touched = False  # at the last look

    def changes(self) -> dict[str, str]:
        now = _stamps()
        self.touched = now != self._as_sent
        if not self.touched:
            return {}
        found = {name: "<deleted>" for name in self._files if name not in now}
        for name, stamp in now.items():
            if stamp != self._as_sent.get(name) and not stat.S_ISDIR(stamp[0]):
                sent = self._files.get(name)
                if sent is None or scratch.changed_file({name: sent}):
                    found[name] = _content(name) if stat.S_ISREG(stamp[0]) else "<unreadable>"
        return _bounded(sorted(found.items()))

    def restore(self, reporter: Reporter) -> None:
        if not self.touched:
            return
        try:
            scratch.empty(scratch.WORK)
            scratch.lay_out(self._files)
        except OSError:
            reporter.start_afresh()
        self._as_sent, self.touched = _stamps(), False


def _stamps() -> dict[str, tuple[int, ...]]:
    stamps: dict[str, tuple[int, ...]] = {}
    prefix = f"{scratch.WORK}/"
    for entry in scratch.tree():
        with suppress(OSError):
            found = entry.stat(follow_symlinks=False)
            name = entry.path.removeprefix(prefix)
            stamps[name] = (found.st_mode, found.st_ino, found.st_size, found.st_mtime_ns)
    return stamps


def _content(name: str) -> str:
    with suppress(OSError), (scratch.WORK / name).open("rb") as file:
        with suppress(UnicodeDecodeError):
            if len(data := file.read(LONGEST_TEXT + 1)) <= LONGEST_TEXT and b"\0" not in data:
                return data.decode()
        file.seek(0)
        return f"<sha256 {hashlib.file_digest(file, 'sha256').hexdigest()}>"
    return "<unreadable>"


def _bounded(files: list[tuple[str, str]]) -> dict[str, str]:
    kept = files[:MOST_FILES]
    while len(json.dumps(kept)) > ROOM:
        kept.pop()
    if rest := files[len(kept) :]:
        kept.append(("...", f"<sha256 {hashlib.sha256(json.dumps(rest).encode()).hexdigest()}>"))
    return {clip(name, len(name)): text for name, text in kept}
