"""What a call left in its folder, as `Observation.files`. Folders, links and modes count too."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from agentcoder.sandbox.runners.folder import _bounded, _content
from agentcoder.sandbox.runners.scratch import encoded


def files_in(folder: Path, sent: dict[str, str]) -> dict[str, str]:
    """Without the copies of the `sent` files, while those are as they were."""
    found: dict[str, str] = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            name = str(path.relative_to(folder))
            with suppress(OSError):
                if not (name in sent and path.is_file() and path.read_bytes() == encoded(sent[name])):
                    found |= _entries(name, path)
    return _bounded(sorted(found.items()))


def _entries(name: str, path: Path) -> dict[str, str]:
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return {name: f"<link to {path.readlink()}>"}
    usual = stat.filemode(mode) in ("-rw-r--r--", "drwxr-xr-x")
    entries = {} if usual else {f"{name}/mode": f"<{stat.filemode(mode)}>"}
    if stat.S_ISREG(mode):
        return entries | {name: _content(str(path))}
    return entries | ({name: "<empty folder>"} if stat.S_ISDIR(mode) and not any(path.iterdir()) else {})
