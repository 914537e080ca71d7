"""The paths of a result's files, which come from people, models and imported folders."""

from pathlib import Path, PurePosixPath


def stays_inside(name: str) -> bool:
    """Whether the path names a file below whatever folder it is joined to, on any system."""
    return not set(name) & set("\\:\0") and all(part.strip(". ") for part in name.split("/"))


def folders_to(folder: Path, name: str) -> list[Path]:
    """The folders between `folder` and its file. One that is a link would lead elsewhere."""
    return [folder / parent for parent in PurePosixPath(name).parents[:-1]]
