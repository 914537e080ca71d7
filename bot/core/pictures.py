"""Pictures that code drew, cut down to what any platform takes. Their bytes are never decoded."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from agentcoder.sandbox.protocol import Picture

MAX_PICTURES = 4
MAX_BYTES = 8_000_000  # of them all: Discord takes 10 MiB in a file

# Not SVG, which can hold a script.
_KINDS = {
    "png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8[79]a"),
    "webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}


def postable(pictures: Iterable[Picture]) -> tuple[Picture, ...]:
    """The first few that fit, under plain and distinct names whose endings the bytes bear out."""
    kept: dict[str, Picture] = {}
    room = MAX_BYTES
    for picture in pictures:
        kind = next((kind for kind, start in _KINDS.items() if start.match(picture.data)), None)
        if kind is None or len(picture.data) > room or len(kept) == MAX_PICTURES:
            continue
        stem = "-".join(re.findall("[a-z0-9]+", PurePosixPath(picture.name).stem.lower()[:40])) or "picture"
        while (name := f"{stem}.{kind}") in kept:
            stem += f"-{len(kept) + 1}"
        kept[name] = Picture(name=name, media_type=f"image/{kind}", data=picture.data)
        room -= len(picture.data)
    return tuple(kept.values())
