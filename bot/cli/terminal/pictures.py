"""A terminal shows no pictures, so they become files."""

import tempfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from agentcoder.bot.core.text import listed
from agentcoder.sandbox.protocol import Picture


def write_pictures(pictures: Sequence[Picture], folder: Path | None = None) -> str:
    """Write a card's pictures, by default into a new temporary folder, and say where."""
    try:
        folder = folder or Path(tempfile.mkdtemp(prefix="agentcoder-"))
        folder.mkdir(parents=True, exist_ok=True)
        paths = [str(_write(folder / picture.name, picture.data)) for picture in pictures]
    except OSError as error:
        raise OSError(f"The pictures cannot be written ({error.strerror}): name another folder.") from error
    return f"What it drew is in {listed(paths)}."


def _write(wanted: Path, data: bytes) -> Path:
    """Under the first name that is free, or that already holds this picture."""
    for number in count(1):
        path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem}-{number}")
        try:
            with path.open("xb") as file:
                file.write(data)
            break
        except FileExistsError:
            if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
                break
    return path
