"""Fenced blocks as models and people type them: open, inline, indented or nested. Lines end in LF."""

import re
from dataclasses import dataclass
from itertools import dropwhile

_OPENING = re.compile(r"`{3,}|^[ \t]*~{3,}(?=[\w+#/-]*[ \t]*$)", re.M)
_PATH = r"[\w./-]*\w\.[A-Za-z]\w*"
_ODD_PATH = r"\w[\w./()@+ -]{0,200}\.(?:py|[cm]?[jt]s|go|cpp|cc|[ch]|java|rs)"
_TAG = re.compile(
    r"[ \t]*\{?\.?(?P<tag>[A-Za-z][\w+#/-]{0,20})\}?"
    rf"(?:[: ][ \t]*(?:\w+=)?(?:\"(?P<quoted>[^\"\n]+)\"|(?P<path>{_PATH}|{_ODD_PATH})))?[ \t]*(?:\n|\Z)"
    rf"|(?P<alone>{_PATH})[ \t]*\n"
)
_TAG_BEFORE_CODE = re.compile(
    r"(?P<tag>python3?|py|javascript|js|typescript|ts|golang|cpp|java|rust) +(?=[\w#/@])", re.I
)
_STRING_OR_FENCE = re.compile(
    r"""(?P<long>\"\"\"|''')|"(?:\\.|[^"\\\n]){0,400}"|(?<!\w)[rbf]{0,2}'(?:\\.|[^'\\\n]){0,400}'"""
    r"|(?P<fence>`{3,}|~{3,})"
)
_HEADING = re.compile(rf"[\W_]*?(?:[Ff]ile:\W*)?({_PATH})[\W_]*")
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
        heading = _HEADING.fullmatch(_line_before(text, opening.start(), position, skip_blanks=True))
        info = _TAG.match(text, opening.end()) or _TAG_BEFORE_CODE.match(text, opening.end())
        start, said = (info.end(), info.groupdict()) if info else (opening.end(), {})
        end, position = _closing(text, start, opening[0].strip())
        path = said.get("quoted") or said.get("path") or said.get("alone") or (heading[1] if heading else "")
        if code := _dedented(text[start:end]):
            tag = (said.get("tag") or "").lower()
            found.append(Block(tag, code, path, opening.start(), position, closed=end < len(text)))
    return found


def prose(text: str) -> str:
    """What stands outside the fences."""
    edges = [0, *(edge for block in blocks(text) for edge in (block.start, block.end)), len(text)]
    runs = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n\n".join(filter(None, runs))


def _line_before(text: str, position: int, least: int, *, skip_blanks: bool = False) -> str:
    before = text[max(least, position - 200) : position]
    return (before.rstrip() if skip_blanks else before).rpartition("\n")[2]


def _dedented(code: str) -> str:
    """Unlike `textwrap.dedent`, it leaves the spaces on an empty line, which may be in a string."""
    lines = list(dropwhile(lambda line: not line.strip(), code.rstrip().split("\n")))
    margin = min((line[: -len(line.lstrip(" \t"))] for line in lines if line.strip()), key=len, default="")
    return "\n".join(line.removeprefix(margin) for line in lines)


def _closing(text: str, start: int, opening: str) -> tuple[int, int]:
    """Where a block's code ends, and where the text goes on."""
    position = start
    while found := _STRING_OR_FENCE.search(text, position):
        position = found.end()
        if found["long"] and len(opening) == 3:  # whoever chose a longer fence knew what it holds
            position = _after_long_string(text, position, found["long"])
        elif found["fence"] and found["fence"].startswith(opening):
            before = _line_before(text, found.start(), start).strip()
            after = text[position : position + 200].partition("\n")[0]
            if not before and _TAG.fullmatch(after):
                return found.start(), found.start()  # the next block opens, so this one was left open
            in_comment = before.startswith(("#", "//", "*")) and after.strip()
            in_pattern = before.endswith(("/", "^", "(")) and after[:1].strip()
            if not (in_comment or in_pattern):
                return found.start(), position
    return len(text), len(text)


def _after_long_string(text: str, start: int, quotes: str) -> int:
    end = text.find(quotes, start)
    if end < 0:
        return start
    tags = _LINE_FENCE.findall(text, start, end)
    # A string that seems to end inside the next block was never closed.
    return start if tags and tags[-1] and not tags[0] else end + len(quotes)
