"""Text for reading, as against a file's own bytes."""

import re
from collections.abc import Iterable


def normalised(text: str) -> str:
    """Without a byte order mark, and with one kind of line end."""
    return re.sub(r"\r\r?\n|\r", "\n", text.removeprefix("\ufeff"))


def clean(text: str) -> str:
    """Without what no keyboard types and no database keeps: NUL, and halves of a character."""
    return text.encode(errors="replace").decode().replace("\0", "").replace("\r\n", "\n").strip()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    if any("," in item for item in others):
        return "; ".join([*others, last])
    return f"{', '.join(others)} and {last}" if others else last
