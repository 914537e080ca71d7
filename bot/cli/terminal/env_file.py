"""Changing a few lines of a `.env`, which may hold other programs' settings too."""

import io
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from agentcoder.bot.core.attachments import read_text


def update_env_file(path: Path, values: Mapping[str, str]) -> None:
    """An empty value removes its line. Only the owner can read the new file, and it appears whole."""
    path = path.resolve()
    old = read_text(path.name, path.read_bytes()) if path.is_file() else ""
    kept = "".join(
        binding.original.string
        for binding in parse_stream(io.StringIO(old))
        if (binding.key or "").upper() not in values
    )
    lines = [
        *kept.rstrip("\n").split("\n"),
        *(f"{name}={_quoted(value)}" for name, value in values.items() if value),
    ]
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f"{path.name}.", delete=False) as new:
        new.write("\n".join(lines).lstrip("\n").encode() + b"\n")
    Path(new.name).replace(path)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w./:@+=-]+", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
