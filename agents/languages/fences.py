"""Fenced blocks as models and people type them: open, inline, indented, or with fences inside. Lines end in LF."""

import re
import textwrap
from dataclasses import dataclass

_OPENING = re.compile(r"`{3,}|^[ \t]*~{3,}(?=[\w+#/-]*[ \t]*$)", re.M)
_PATH = r"[\w./-]*\w\.[A-Za-z]\w*"
_TAG = re.compile(
    r"[ \t]*\{?\.?(?P<tag>[A-Za-z][\w+#/-]{0,20})\}?"
    rf"(?:[: ][ \t]*(?:\w+=)?(?:\"(?P<quoted>[^\"\n]+)\"|(?P<path>{_PATH})))?[ \t]*(?:\n|\Z)"
    rf"|(?P<alone>{_PATH})[ \t]*\n"
)
_TAG_BEFORE_CODE = re.compile(r"(?P<tag>python3?|py|javascript|js|typescript|ts|golang) +(?=[\w#/@])", re.I)
_STRING_OR_FENCE = re.compile(
    r"""(?P<long>\"\"\"|''')|"(?:\\.|[^"\\\n]){0,400}"|(?<!\w)[rbf]{0,2}'(?:\\.|[^'\\\n]){0,400}'"""
    r"|(?P<fence>`{3,}|~{3,})"
)
_LINE_FENCE = re.compile(r"^[ \t]*`{3,}(\w*)", re.M)


@dataclass(frozen=True)
class Block:
    tag: str  # in lower case, and empty where the fence has none
    code: str
    path: str  # empty unless the fence, or a line that holds nothing else just above it, names a file
    start: int  # of the whole block in the text, with its fences
    end: int
    closed: bool


def fenced(code: str, tag: str = "") -> str:
    """The code in a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{tag}\n{code.rstrip()}\n{fence}"


def blocks(text: str) -> list[Block]:
    found, position = [], 0
    while opening := _OPENING.search(text, position):
        above = text[max(position, opening.start() - 200) : opening.start()].rstrip().rpartition("\n")[2]
        heading = re.fullmatch(rf"[\W_]*?(?:[Ff]ile:\W*)?({_PATH})[\W_]*", above)
        info = _TAG.match(text, opening.end()) or _TAG_BEFORE_CODE.match(text, opening.end())
        start, said = (info.end(), info.groupdict()) if info else (opening.end(), {})
        end, position = _closing(text, start, opening[0].strip())
        path = said.get("quoted") or said.get("path") or said.get("alone") or (heading[1] if heading else "")
        if code := textwrap.dedent(text[start:end]).lstrip("\n").rstrip():
            tag = (said.get("tag") or "").lower()
            found.append(Block(tag, code, path, opening.start(), position, closed=end < len(text)))
    return found


def prose(text: str) -> str:
    """What stands outside the fences."""
    edges = [0, *(edge for block in blocks(text) for edge in (block.start, block.end)), len(text)]
    runs = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n\n".join(filter(None, runs))


def _closing(text: str, start: int, opening: str) -> tuple[int, int]:
    """Where a block's code ends, and where the text goes on."""
    position = start
    while found := _STRING_OR_FENCE.search(text, position):
        position = found.end()
        if found["long"]:
            position = _after_long_string(text, position, found["long"])
        elif found["fence"] and found["fence"].startswith(opening):
            before = text[max(start, found.start() - 200) : found.start()].rpartition("\n")[2]
            after = text[position : position + 200].partition("\n")[0]
            if not before.strip() and _TAG.fullmatch(after):
                return found.start(), found.start()  # the next block opens, so this one was left open
            if not (after.strip() and before.lstrip().startswith(("#", "//", "*"))):
                return found.start(), position
    return len(text), len(text)


def _after_long_string(text: str, start: int, quotes: str) -> int:
    end = text.find(quotes, start)
    if end < 0:
        return start
    tags = _LINE_FENCE.findall(text, start, end)
    # A string that seems to end inside the next block was never closed.
    return start if tags and tags[-1] and not tags[0] else end + len(quotes)
