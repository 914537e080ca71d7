"""The paths of a result's files, which come from people, models and imported folders."""

import os
from pathlib import Path, PurePosixPath


def stays_inside(name: str) -> bool:
    """Whether the path names a file below whatever folder it is joined to, on any system."""
    return not set(name) & set("\\:\0") and all(part.strip(". ") for part in name.split("/"))


def folders_to(folder: Path, name: str) -> list[Path]:
    """The folders between `folder` and its file. One that is a link would lead elsewhere."""
    return [folder / parent for parent in PurePosixPath(name).parents[:-1]]


def expand(path: Path) -> Path:
    """With `~` as a shell reads it. A name such as `~draft.py`, which is nobody's home, stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises for such a name
