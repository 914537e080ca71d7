"""Text for reading, as against a file's own bytes."""

import re


def normalised(text: str) -> str:
    """Without a byte order mark, and with one kind of line end."""
    return re.sub(r"\r\r?\n|\r", "\n", text.removeprefix("\ufeff"))
