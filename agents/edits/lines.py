"""The lines of an edited file: those that the edit leaves alone keep every byte."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agentcoder.agents.files import changes, lines_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.models.protocol import Unusable

BOM = "\ufeff"
_SEARCH = re.compile(r"^<{5,} ?SEARCH *\n", re.M)
_DIVIDER = re.compile(r"^={5,9} *\n", re.M)
_REPLACE = re.compile(r"^>{5,} ?REPLACE", re.M)


def plain(text: str) -> str:
    """As a model sees and writes it."""
    return text.removeprefix(BOM).replace("\r\n", "\n")


def opened(file: str) -> list[str]:
    """Its lines, each with an end."""
    lines = lines_of(file.removeprefix(BOM))
    return [line if line.endswith("\n") else line + _usual_end(file) for line in lines]


def written_for(file: str, text: str) -> list[str]:
    """The lines of a model's text, with the file's usual end."""
    end = _usual_end(file)
    return [line.rstrip("\r\n") + end for line in lines_of(text)]


def closed(file: str, lines: Sequence[str]) -> str:
    """The lines in place of the file's, with its byte order mark, and its lack of a final newline."""
    text = "".join(lines)
    if file.removeprefix(BOM) and not file.endswith("\n"):
        text = text.removesuffix("\n").removesuffix("\r")
    return BOM + text if file.startswith(BOM) else text


def reindented(new: str, old: str, language: Language) -> str:
    """A model indents as it is used to. Where that is all that it changes, it means to."""
    own, usual = _indentation(new), _indentation(old)
    if not own or not usual or own == usual or words(new) == words(old):
        return new
    quoted, margin = language.quoted_rows(new), re.compile(f"^(?:{own})+")
    return "".join(
        line if row in quoted else margin.sub(lambda found: found[0].replace(own, usual), line)
        for row, line in enumerate(lines_of(new))
    )


def _indentation(code: str) -> str:
    """That of the first line in a block."""
    lines = [line.rstrip() for line in code.split("\n") if line.strip()]
    inside = (below for above, below in pairwise(lines) if above[-1] in ":{" and above[0].isalpha())
    return next(filter(None, (line[: -len(line.lstrip(" \t"))] for line in inside)), "")


def in_place(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """`new`, where each line that differs only in its end is the old one."""
    lines = list(old)
    for change in reversed(changes(_bare(old), _bare(new))):
        lines[change.old.start : change.old.stop] = new[change.new.start : change.new.stop]
    return lines


def replacements_in(block: str) -> list[tuple[str, str]]:
    """Each pair of texts between the marks SEARCH and REPLACE."""
    pairs = []
    for edit in _SEARCH.split(block)[1:]:
        inside, *after = _REPLACE.split(edit)
        sides = _DIVIDER.split(inside)
        if not after or len(sides) != 2:
            raise Unusable("Each SEARCH needs one line of ======= and then a line of >>>>>>> REPLACE.")
        pairs.append((sides[0], sides[1]))
    return pairs


def with_replacements(file: str, pairs: Sequence[tuple[str, str]], path: str) -> str:
    lines = opened(file)
    for search, replace in pairs:
        wanted, new = written_for(file, search), written_for(file, replace)
        start = _place(wanted, lines, path)
        for change in reversed(changes(wanted, new)):
            rows = slice(start + change.old.start, start + change.old.stop)
            lines[rows] = new[change.new.start : change.new.stop]
    return closed(file, lines)


def _place(wanted: Sequence[str], lines: Sequence[str], path: str) -> int:
    """The one row from which the lines stand in the file. No lines at all stand at its end."""
    if not wanted:
        return len(lines)
    file, search = _bare(lines), _bare(wanted)
    starts = [
        at for at, line in enumerate(file) if line == search[0] and file[at : at + len(search)] == search
    ]
    if len(starts) != 1:
        raise Unusable(
            f"This text to search for stands {len(starts)} times in {path}. "
            "Copy whole lines exactly, and enough of them to stand only once:\n" + "\n".join(search)
        )
    return starts[0]


def _bare(lines: Sequence[str]) -> list[str]:
    return [line.rstrip() for line in lines]


def _usual_end(file: str) -> str:
    return "\r\n" if 2 * file.count("\r\n") > file.count("\n") else "\n"
