"""A long reply in one message: what does not fit goes along as a file."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, groupby
from itertools import count as numbers

from agentcoder.agents.languages import fences
from agentcoder.bot.core.card import Block, Buttons, Card, Code, Text
from agentcoder.bot.core.prose import Paragraph, Prose, Span
from agentcoder.bot.core.text import count, normalised

WHOLE = "answer.md"
LONG_CODE = 1200  # characters; shorter code is shown whole or not at all
MOST_CODE_FILES = 4
LONGEST_MESSAGE = 15_000  # characters; no platform shows more

_PLAIN_NAME = re.compile(r"\A[A-Za-z0-9][A-Za-z0-9_.-]{0,60}\Z")
_ENDINGS = {
    "python": "py",
    "python3": "py",
    "javascript": "js",
    "typescript": "ts",
    "golang": "go",
    "rust": "rs",
    "c++": "cpp",
    "csharp": "cs",
    "c#": "cs",
    "kotlin": "kt",
    "ruby": "rb",
    "perl": "pl",
    "haskell": "hs",
    "julia": "jl",
    "elixir": "ex",
    "matlab": "m",
    "solidity": "sol",
    "gdscript": "gd",
    "markdown": "md",
    "bash": "sh",
    "shell": "sh",
    "powershell": "ps1",
    "batch": "bat",
    "text": "txt",
    "plain": "txt",
}

Fits = Callable[[Card], bool]


def fitted(card: Card, fits: Fits) -> Card:
    """Long code gives way first, and then the end of the text."""
    if not (card.markdown or card.files) or fits(card):
        return card
    lengths = range(LONG_CODE, LONGEST_MESSAGE, 100)
    shortest = _with_code_attached(card, lengths[0])
    if fits(shortest):
        return _largest(lengths, lambda longest: _with_code_attached(card, longest), fits)
    if not card.markdown:
        return shortest
    return _largest(range(0, LONGEST_MESSAGE, 50), lambda size: _start_of(shortest, size), fits)


def _largest(sizes: range, make: Callable[[int], Card], fits: Fits) -> Card:
    too_large = bisect_left(sizes, True, lo=1, key=lambda size: not fits(make(size)))
    return make(sizes[too_large - 1])


def _with_code_attached(card: Card, longest: int) -> Card:
    """Code that is cut cannot be pasted, so none of it is shown."""
    blocks: list[Block] = []
    files = card.files | ({WHOLE: card.markdown} if card.markdown else {})
    paths = {block.code.strip(): block.path for block in fences.blocks(normalised(card.markdown))}
    texts = {name: normalised(text).strip() for name, text in files.items()}
    for block in card.blocks:
        if not isinstance(block, Code) or len(block.code) <= longest:
            blocks.append(block)
            continue
        code = block.code.strip()
        if starts := [name for name, text in texts.items() if text and code.startswith(text)]:
            name = max(starts, key=lambda name: len(texts[name]))
            example = code.removeprefix(texts[name]).strip("\n")
            blocks.append(_pointer(name, texts[name]))
            if example:
                blocks += [Text(text="At its end:", quiet=True), Code(code=example, language=block.language)]
        elif not card.markdown:
            blocks.append(block)
        elif len(files) > MOST_CODE_FILES:
            blocks.append(_pointer(WHOLE, code))
        else:
            name = _free_name(paths.get(code, ""), block.language, files)
            files[name], texts[name] = block.code, normalised(block.code).strip()
            blocks.append(_pointer(name, code))
    return card.model_copy(update={"blocks": tuple(blocks), "files": files})


def _pointer(name: str, code: str) -> Text:
    return Text(text=f"The code ({count(len(code.splitlines()), 'line')}) is in the attached `{name}`.")


def _free_name(path: str, language: str, taken: dict[str, str]) -> str:
    """The one that the answer gives it, if that is plain."""
    own = _PLAIN_NAME.findall(path.rpartition("/")[2])
    ending = _ending(language)
    usual = (f"answer{f'_{n}' if n > 1 else ''}{ending}" for n in numbers(1))
    return next(name for name in chain(own, usual) if name not in taken)


def _ending(language: str) -> str:
    """Most fences are tagged with their files' own ending."""
    ending = _ENDINGS.get(language, language)
    return f".{ending}" if ending.isascii() and ending.isalnum() and len(ending) <= 6 else ".txt"


def _start_of(card: Card, size: int) -> Card:
    """The small print and the buttons at the end stay."""
    end = len(card.blocks)
    while end and len(card.blocks) - end < 2 and _closes(card.blocks[end - 1]):
        end -= 1
    kept = list(_first(card.blocks[:end], size))
    while kept and isinstance(last := kept[-1], Paragraph) and last.kind == "heading":
        kept.pop()
    blocks: list[Block] = []
    for is_prose, run in groupby(kept, lambda part: isinstance(part, Paragraph)):
        if is_prose:
            blocks.append(Prose(paragraphs=tuple(part for part in run if isinstance(part, Paragraph))))
        else:
            blocks += [part for part in run if not isinstance(part, Paragraph)]
    note = Paragraph(spans=(Span(text=f"The answer goes on in {WHOLE}.", style="bold"),))
    return card.model_copy(update={"blocks": (*blocks, Prose(paragraphs=(note,)), *card.blocks[end:])})


def _closes(block: Block) -> bool:
    return isinstance(block, Buttons) or (isinstance(block, Text) and block.quiet)


def _first(blocks: tuple[Block, ...], size: int) -> Iterator[Block | Paragraph]:
    """Whole paragraphs and blocks, unless one paragraph is so long that little else would be shown."""
    for block in blocks:
        for part in block.paragraphs if isinstance(block, Prose) else (block,):
            text = part.code if isinstance(part, Code) else "" if isinstance(part, Buttons) else part.text
            if len(text) > size:
                if isinstance(part, Paragraph) and size > LONG_CODE:
                    yield Paragraph(spans=(Span(text=text[:size] + "…"),))
                return
            size -= len(text)
            yield part
