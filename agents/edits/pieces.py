"""A file as an edit sees it: lines that hold code and remarks, in pieces that hold one statement each."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from agentcoder.agents.edits.lines import plain
from agentcoder.agents.files import lines_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import COMMENTS, Unit, edited, is_docstring, rows, text, walk, words

PLACEHOLDERS = ("...", "…", "pass")


@dataclass(frozen=True)
class Line:
    """One line, or all that one comment spans."""

    text: str  # as it stands, with its end
    code: str  # without comments
    remark: str  # the words of its comments or docstring

    @property
    def is_blank(self) -> bool:
        return not (self.code or self.remark)


_NOTHING = Line("", "", "")


@dataclass(frozen=True, eq=False)
class Piece:
    """A statement below its comments, or comments that stand alone. Statements on one line are one piece."""

    gap: Sequence[Line]  # the blank lines above it
    comments: Sequence[Line]
    rows: range  # of the statement
    lines: Sequence[Line]
    units: Sequence[Unit]

    @property
    def kind(self) -> str:
        if not self.units or is_docstring(self.units[0].node):
            return "remark"
        role = next((unit.role for unit in self.units if unit.role != "import"), "import")
        if role == "import":
            return role
        return "statement" if role in ("other", "assertion") else "definition"

    @property
    def is_code(self) -> bool:
        return self.kind in ("statement", "definition")

    @cached_property
    def names(self) -> frozenset[str]:
        if self.units and self.kind == "remark":
            return frozenset({"__doc__"})
        return frozenset(name for unit in self.units for name in unit.names)

    @cached_property
    def code(self) -> list[str]:
        return code_of(self.lines)

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tokens_of(" ".join(self.code or [line.remark for line in (*self.comments, *self.lines)]))

    @cached_property
    def words(self) -> set[str]:
        return words(" ".join(self.code))

    @property
    def first_line(self) -> str:
        return (self.code or [line.remark for line in (*self.comments, *self.lines)])[0]


class Source:
    def __init__(self, lines: Sequence[str], language: Language) -> None:
        code = plain("".join(lines))
        self.root, self.units = language.parse(code), language.units(code)
        self._rows = _read(lines, code, language)
        self.rows = range(len(lines))
        self.all = self.lines(self.rows)
        self.remarks = Counter(line.remark for line in self.all)
        self.used = {name for unit in self.units if unit.role != "import" for name in unit.needs}

    def lines(self, span: range) -> list[Line]:
        return [line for line in self._rows[span.start : span.stop] if line.text]

    def pieces(
        self, units: Sequence[Unit], span: range, is_filler: Callable[[Line], bool] = lambda line: False
    ) -> list[Piece]:
        """The rows of a file or of a class's body, but for fillers and the blank ones at the end."""

        def between(start: int, stop: int) -> list[Line]:
            return [_NOTHING if is_filler(line) else line for line in self.lines(range(start, stop))]

        pieces, row = list[Piece](), span.start
        for own, sharing in _by_line(units):
            if sharing[0].text in PLACEHOLDERS and all(map(is_filler, self.lines(own))):
                continue
            above = between(row, own.start)
            split = len(above) - (0 if is_docstring(sharing[0].node) else _attached(above))
            alone, gap = _remarks(above[:split])
            pieces += [*alone, Piece(gap, above[split:], own, self.lines(own), sharing)]
            row = own.stop
        return pieces + _remarks(between(row, span.stop))[0]

    def body(self, piece: Piece, members: Sequence[Unit]) -> range | None:
        """The rows of a class's members. None unless they have those rows to themselves."""
        body = members[0].node.parent if members else None
        if body is None or len(piece.units) > 1:
            return None
        start, stop = members[0].rows.start, members[-1].rows.stop
        margin = self._rows[start].text.encode(errors="replace")[: members[0].node.start_point[1]]
        if margin.strip() or (body.children[-1].type == "}" and stop == piece.rows.stop):
            return None
        while start > piece.rows.start and not self._rows[start - 1].code:
            start -= 1
        return range(start, stop)


def code_of(lines: Sequence[Line]) -> list[str]:
    return [line.code.strip() for line in lines if line.code]


def texts_of(lines: Sequence[Line]) -> list[str]:
    return lines_of("".join(line.text for line in lines))


def tokens_of(code: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[\w$]+|\S", code))


def _read(lines: Sequence[str], code: str, language: Language) -> list[Line]:
    """One for each row. The later rows of a comment are empty, since its first holds them."""
    nodes = walk(language.parse(code))
    remarks = [node for node in nodes if node.type in (*COMMENTS, "hash_bang_line") or is_docstring(node)]
    bare = edited(code, [(node, "\n" * text(node).count("\n")) for node in remarks]).split("\n")
    said = {rows(node).start: " ".join(text(node).split()) for node in remarks}
    continued = {row for node in remarks for row in rows(node)[1:]}
    quoted = language.quoted_rows(code) - continued
    found = [_NOTHING] * len(lines)
    for start, stop in pairwise([*(row for row in range(len(lines)) if row not in continued), len(lines)]):
        own = "".join(bare[start:stop]).rstrip() or ("\n" if start in quoted else "")
        found[start] = Line("".join(lines[start:stop]), own, said.get(start, ""))
    return found


def _by_line(units: Sequence[Unit]) -> list[tuple[range, list[Unit]]]:
    groups: list[tuple[range, list[Unit]]] = []
    for unit in units:
        own, sharing = unit.rows, [unit]
        if groups and own.start < groups[-1][0].stop:
            before, earlier = groups.pop()
            own, sharing = range(before.start, own.stop), earlier
            sharing.append(unit)
        groups.append((own, sharing))
    return groups


def _attached(above: Sequence[Line]) -> int:
    """How many of the lines above a statement are its own comments."""
    ends = (
        count for count, line in enumerate(reversed(above)) if line.is_blank or line.text.startswith("#!")
    )
    return next(ends, len(above))


def _remarks(lines: Sequence[Line]) -> tuple[list[Piece], list[Line]]:
    """Each run of comments as a piece, and the blank lines below the last."""
    pieces, gap = list[Piece](), list[Line]()
    for is_blank, run in groupby(lines, key=lambda line: line.is_blank):
        if is_blank:
            gap = list(run)
        else:
            pieces.append(Piece(gap, list(run), range(0), (), ()))
            gap = []
    return pieces, gap
