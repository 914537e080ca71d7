"""Where code stands in a message, fenced or not. Nothing is taken out of the message here."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agentcoder.agents import languages
from agentcoder.agents.files import DATA, NOTES
from agentcoder.agents.languages import LANGUAGES, fences
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import completed, is_unfinished
from agentcoder.agents.languages.syntax import DEFINITIONS, Unit
from agentcoder.agents.languages.text import straighten
from agentcoder.agents.reading import lines, tracebacks
from agentcoder.agents.reading.reading import Pointer

_UNTAGGED = ("", "text", "txt", "plaintext", "output", "console", "log")
_NAMED_FILE = re.compile(r"(?:#|//) *(?:file: *)?([\w/-]+\.[a-z]{1,3}) *\n", re.I)
_BACKTICKS = re.compile(r"`([^`\n]+)`")
_SAMPLE = 4000  # characters that tell the language


@dataclass(frozen=True)
class Paste:
    message: int  # the number of its message
    start: int  # in that message, with any fences
    end: int
    text: str
    language: Language | None  # None where it does not run here
    tag: str = ""  # empty where the language is only a guess
    path: str = ""

    @cached_property
    def code(self) -> str:
        """As a file: without what a console, an editor or a chat has added."""
        code = _tidy(self.text)
        if self.language is None:
            return code
        if code.startswith(">>>"):
            code = tracebacks.without_failed_prompts(code) if "\n..." in code else code
        elif self.language.parse(code).has_error:
            code = _tidy(lines.unnumbered(tracebacks.removed(code)))
        code = self.language.pasted(code)[0]
        return straighten(code) if self.language.parse(code).has_error else code

    @cached_property
    def units(self) -> Sequence[Unit]:
        return self.language.units(completed(self.code, self.language)) if self.language else ()

    @cached_property
    def defined(self) -> set[str]:
        return {unit.name for unit in self.units if unit.role in DEFINITIONS}

    @cached_property
    def unfinished(self) -> set[str]:
        """The definitions that wait to be filled in."""
        return {unit.name for unit in self.units if self.language and is_unfinished(unit, self.language)}

    @property
    def parses(self) -> bool:
        return bool(self.language and not self.language.parse(completed(self.code, self.language)).has_error)

    @property
    def has_output(self) -> bool:
        """Whether it also shows what a run gave, which `code` leaves out."""
        pasted, kept = (len(re.findall(r"\S.*", text)) for text in (self.text, self.code))
        return pasted > kept or bool(tracebacks.error_lines(self.text))


def pastes_in(message: str, number: int = 0) -> list[Paste]:
    """All that is surely code. A lone line may as well be a part of a sentence."""
    return [paste for paste, sure in _candidates(message, number) if sure]


def scraps_in(message: str, number: int = 0) -> list[Paste]:
    """All that could be code, for a request that is about code and has no better."""
    return [paste for paste, _ in _candidates(message, number)]


def pointed_at(message: str, number: int, pointer: Pointer) -> Paste | None:
    """The code between two lines that the reader quoted, and any more that plainly belongs to it."""
    first, last = pointer.first.strip(), pointer.last.strip()
    if not first or first not in message:
        return None
    blocks = [block for block in fences.blocks(message) if first in block.code]
    if blocks:
        block = max(reversed(blocks), key=lambda one: (last in one.code, one.code.startswith(first)))
        paste = _fenced(block, number)
    elif span := _span(tracebacks.masked(message, " "), first, last):
        touching = [one for one in pastes_in(message) if one.start < span.stop and span.start < one.end]
        unfenced = [one for one in touching if message[one.start : one.end] == one.text]
        start = min([span.start, *(one.start for one in unfenced)])
        end = max([span.stop, *(one.end for one in unfenced)])
        paste = Paste(number, start, end, message[start:end], _guessed(message[start:end]))
    else:
        return None
    return _named(paste, pointer.path) if "." in pointer.path else paste


def substituted(message: str, texts: Mapping[Paste, str]) -> str:
    """The message with each of these pastes replaced. One that starts within another goes with it."""
    parts, position = [], 0
    for paste in sorted(texts, key=lambda paste: (paste.start, -paste.end)):
        if paste.start >= position:
            parts += [message[position : paste.start], texts[paste]]
        position = max(position, paste.end)
    return "".join([*parts, message[position:]])


def _candidates(message: str, number: int) -> Iterator[tuple[Paste, bool]]:
    position = 0
    for block in fences.blocks(message):
        yield from _unfenced(message[position : block.start], position, number)
        position = block.end
        is_sample = block.tag not in _UNTAGGED and block.tag in (*DATA, *NOTES)
        if not is_sample and tracebacks.removed(block.code).strip():
            paste = _fenced(block, number)
            yield paste, bool(paste.language or paste.tag)
    yield from _unfenced(message[position:], position, number)


def _fenced(block: fences.Block, number: int) -> Paste:
    tag = "" if block.tag in _UNTAGGED else block.tag
    language = languages.named(tag) if tag else _guessed(block.code)
    paste = Paste(number, block.start, block.end, block.code, language, tag)
    named = _NAMED_FILE.match(block.code)
    path = block.path or (named[1] if named else "")
    return _named(paste, path) if languages.of_path(path) or path.endswith(f".{tag}") else paste


def _named(paste: Paste, path: str) -> Paste:
    return replace(paste, path=path, language=languages.of_path(path), tag=path.rpartition(".")[2])


def _unfenced(text: str, offset: int, number: int) -> Iterator[tuple[Paste, bool]]:
    position = 0
    for run in [*lines.runs_of_code(tracebacks.masked(text, "?")), lines.Stretch(len(text), len(text), 0)]:
        for inline in _BACKTICKS.finditer(text, position, run.start):
            paste = Paste(
                number, offset + inline.start(), offset + inline.end(), inline[1], _guessed(inline[1])
            )
            if paste.language:
                yield paste, bool(paste.defined)
        code, position = text[run.start : run.end], run.end
        if code:
            paste = Paste(number, offset + run.start, offset + run.end, code, _guessed(code))
            yield paste, bool(paste.defined) or run.statements > 1


def _span(message: str, first: str, last: str) -> range | None:
    """Whole lines are preferred, since a sentence may quote the same words."""
    opening = re.search(rf"(?m)^[ \t]*{re.escape(first)}", message) or re.search(re.escape(first), message)
    if opening is None:
        return None
    rest = message[opening.start() :]
    closings = list(re.finditer(rf"(?m)^[ \t]*{re.escape(last)}[ \t]*$", rest)) if last else []
    closing = closings[-1] if closings else re.search(re.escape(last), rest)
    return closing and range(opening.start(), max(opening.end(), opening.start() + closing.end()))


def _guessed(code: str) -> Language | None:
    """One in which it defines something, or else the one whose statements start most of its lines."""
    code = straighten(lines.unnumbered(tracebacks.removed(code)))[:_SAMPLE]
    starts = {language: lines.statements_in(code, language) for language in LANGUAGES.values()}

    def fit(language: Language) -> tuple[bool, int, bool]:
        whole = completed(code, language)
        parses = not language.parse(whole).has_error
        defines = parses and any(unit.role in DEFINITIONS for unit in language.units(whole))
        return defines, starts[language], parses

    return max(filter(starts.__getitem__, starts), key=fit, default=None)


def _tidy(code: str) -> str:
    return textwrap.dedent(code).strip("\n").rstrip() + "\n"
