"""Telling lines of code from sentences, where no fence does."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import completed
from agentcoder.agents.languages.text import straighten

# Each line gets one of these letters, so that a pattern can find the runs.
_CODE, _INDENTED, _REMARK, _BLANK, _OTHER, _PROSE = "ci# op"
_RUN = re.compile(r"(?:#[# ]*+)?+(c(?:[^p]*[ci])?#*)?")

_WIDTH = 200  # characters of a line that tell what it is
_NUMBER = re.compile(r"(?m)^ {0,4}\d{1,4}(?: ?[.:|])?(?:[ \t]|$)")
_WORD = r"[^\W\d]++"
_SENTENCE = re.compile(
    rf"[-*>(_ ]{{0,3}}{_WORD}(?:[ ,'’]+{_WORD}){{2}}|{_WORD}(?: {_WORD})?[:.!]$"
    r"|[^\x00-\x7f]|.*(?:\?$|\) ?(?:->|=>|→))"
)
_IN_ANY_LANGUAGE = re.compile(r".*\{$|[^=(]*[=(].*;$")
_ENDS_IN_A_CALL = re.compile(r".*\w\(.*\)$")
_LONG_QUOTE = re.compile(r"\"\"\"|'''|^\s*/\*|\*/\s*$")
_AFTER_A_SENTENCE = re.compile(r"(?<=[:?.] )(?:async )?(?:def|function|func) [\w$]+ ?\(")


class Stretch(NamedTuple):
    start: int
    end: int
    statements: int  # the lines that are surely code


def runs_of_code(text: str) -> Iterator[Stretch]:
    """From a line of code to the last one before a sentence, with the comments around them."""
    lines = [part for line in text.split("\n") for part in _parts(line + "\n")]
    offsets = [0, *accumulate(map(len, lines))]
    kinds = "".join(_kinds([_NUMBER.sub("", line).rstrip() for line in lines]))
    for run in _RUN.finditer(kinds):
        if run[1]:
            yield Stretch(offsets[run.start()], offsets[run.end()] - 1, run[1].count(_CODE))


def statements_in(code: str, language: Language) -> int:
    return sum(bool(language.starts.match(line.strip()[:_WIDTH])) for line in code.split("\n"))


def unnumbered(code: str) -> str:
    """Without an editor's line numbers."""
    numbered = all(_NUMBER.match(line) for line in code.split("\n") if line.strip())
    return _NUMBER.sub("", code) if numbered else code


def _parts(line: str) -> list[str]:
    """A definition may start in the line of the sentence that introduces it."""
    found = _AFTER_A_SENTENCE.search(line)
    if found is None or _kind(line[: found.start()].rstrip(), "") != _PROSE or "`" in line[found.start() :]:
        return [line]
    return [line[: found.start()], line[found.start() :]]


def _kinds(lines: list[str]) -> Iterator[str]:
    marks = [len(_LONG_QUOTE.findall(line)) % 2 for line in lines]
    left, opened = sum(marks), ""  # the kind of the line that opened a long string or comment
    for line, following, mark in zip(lines, [*lines[1:], ""], marks, strict=True):
        kind = opened or _kind(line, following)
        yield kind
        left -= mark
        if mark:
            opens = not opened and left and kind != _PROSE
            opened = (_REMARK if kind == _REMARK else _INDENTED) if opens else ""


def _kind(line: str, following: str) -> str:
    if not line:
        return _BLANK
    if line.startswith(("#", "//", "/*", '"""', "'''")):
        return _REMARK
    bare = straighten(line.strip()[:_WIDTH])
    is_sentence = not _is_indented(line) and bool(_SENTENCE.match(bare))
    if _is_code(bare, doubtful=is_sentence and not _is_indented(following)):
        return _CODE
    return _INDENTED if _is_indented(line) else _PROSE if is_sentence else _OTHER


def _is_code(line: str, *, doubtful: bool) -> bool:
    """A line with a syntax error is still code. One that also reads as a sentence has to parse."""
    starting = [language for language in LANGUAGES.values() if language.starts.match(line)]
    if _IN_ANY_LANGUAGE.match(line) or (starting and not doubtful):
        return True
    possible = starting or (LANGUAGES.values() if _ENDS_IN_A_CALL.match(line) else ())
    return any(not language.parse(completed(line, language)).has_error for language in possible)


def _is_indented(line: str) -> bool:
    return line.startswith((" ", "\t", "..."))
