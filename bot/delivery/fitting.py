"""A long answer in one message: what does not fit goes along as a file."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import count as numbers
from itertools import groupby

from agentcoder.bot.delivery.card import Block, Buttons, Card, Code, Text
from agentcoder.bot.delivery.prose import Paragraph, Prose, Span
from agentcoder.bot.delivery.wording import count

WHOLE = "answer.md"
LONG_CODE = 1200  # characters; shorter code is shown whole or not at all
PREVIEW = 400
MOST_CODE_FILES = 4
LONGEST_MESSAGE = 15_000  # characters; no platform shows more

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
    if not card.markdown or fits(card):
        return card
    lengths = range(LONG_CODE, LONGEST_MESSAGE, 100)
    shortest = _with_previews(card, lengths[0])
    if fits(shortest):
        return _largest(lengths, lambda longest: _with_previews(card, longest), fits)
    return _largest(range(0, LONGEST_MESSAGE, 50), lambda size: _start_of(shortest, size), fits)


def _largest(sizes: range, make: Callable[[int], Card], fits: Fits) -> Card:
    too_large = bisect_left(sizes, True, lo=1, key=lambda size: not fits(make(size)))
    return make(sizes[too_large - 1])


def _with_previews(card: Card, longest: int) -> Card:
    """Code that is cut cannot be pasted, so a little of it is enough."""
    blocks: list[Block] = []
    files = {**card.files, WHOLE: card.markdown}
    for block in card.blocks:
        if not isinstance(block, Code) or len(block.code) <= longest:
            blocks.append(block)
            continue
        name = WHOLE if len(files) > MOST_CODE_FILES else _free_name(block.language, files)
        files.setdefault(name, block.code)
        start = block.code[:PREVIEW].rpartition("\n")[0] or block.code[:PREVIEW]
        lines = count(len(block.code.splitlines()), "line")
        note = f"That is only the start. The whole of it ({lines}) is in {name}."
        blocks += [Code(code=start, language=block.language), Text(text=note)]
    return card.model_copy(update={"blocks": tuple(blocks), "files": files})


def _free_name(language: str, taken: dict[str, str]) -> str:
    ending = _ending(language)
    names = (f"answer{f'_{n}' if n > 1 else ''}{ending}" for n in numbers(1))
    return next(name for name in names if name not in taken)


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
