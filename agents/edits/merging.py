"""A reply's file against the user's: what the reply leaves out or elides is put back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from agentcoder.agents.edits.lines import in_place, plain
from agentcoder.agents.files import Change, lines_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import implements
from agentcoder.agents.languages.syntax import (
    DEFINITIONS,
    Unit,
    field,
    rows,
    rows_in_strings,
    text,
    walk,
    words,
)
from agentcoder.agents.models.protocol import Unusable

_ALIKE = 0.6
_DOTS = re.compile(r"\.\.\.|…")
_ELIDED = "Your file has a comment in place of code. Give those lines in full, or use SEARCH and REPLACE."


def merged(old: str, new: str, language: Language, *, removes: str = "", script: bool = False) -> str:
    """`removes` names what the programmer means to delete. A script's statements may give way to others."""
    was = plain(old)
    whole = completed(was, new, language, removes=removes, script=script)
    before, after = _Lines(was, language), _Lines(whole, language)
    return in_place(old, whole, lambda change: _is_meant(change, before, after))


def completed(old: str, new: str, language: Language, *, removes: str = "", script: bool = False) -> str:
    """`new`, with each statement and member of `old` that it lacks."""
    new = new.rstrip("\n") + "\n"
    lines = lines_of(new)
    merge = _Merge(lines_of(old.rstrip("\n") + "\n"), new, language, removes, script)
    edits = list(merge.restorations(language.units(old), language.units(new), 0))
    for _, (place, restored) in sorted(
        enumerate(edits), key=lambda edit: (-edit[1][0].start, -edit[1][0].stop, -edit[0])
    ):
        lines[place.start : place.stop] = restored
    return "".join(lines)


@dataclass
class _Merge:
    old_lines: list[str]
    new: str
    language: Language
    removes: str
    script: bool

    def restorations(
        self, old: Sequence[Unit], new: Sequence[Unit], row: int
    ) -> Iterator[tuple[range, list[str]]]:
        """Lines of the old file, and the rows of the new one where they go. `row` is where the scope starts."""
        pairs = _pairs(old, new)
        unpaired = [unit for unit in new if unit not in pairs.values() and unit.text not in ("...", "pass")]
        dropped = [unit for unit in old if unit not in pairs and not self._may_go(unit, unpaired)]
        kept = words(self.new).union(*(unit.needs for unit in dropped if unit.role != "import"))
        used_before = {name for unit in old if unit.role != "import" for name in unit.needs}
        previous = None
        for index, unit in enumerate(old):
            own = rows(unit.node)
            if twin := pairs.get(unit):
                yield from self._within(unit, twin)
                row = rows(twin.node).stop
            # An import may go with its last use.
            elif unit in dropped and (
                unit.role != "import" or unit.binds & kept or not unit.binds & used_before
            ):
                start = previous if previous is not None else own.start if row else 0
                following = rows(old[index + 1].node).start if index + 1 < len(old) else own.stop
                gap = [line for line in self.old_lines[own.stop : following] if not line.strip()]
                is_last_above = not row and index + 1 < len(old) and old[index + 1] not in dropped
                yield range(row, row), self.old_lines[min(start, own.start) : own.stop] + gap * is_last_above
            previous = own.stop

    def _within(self, old: Unit, new: Unit) -> Iterator[tuple[range, list[str]]]:
        own = rows(old.node)
        members = self.language.members(new) if old.role == new.role == "class" else []
        if members and rows(members[0].node).start > rows(new.node).start:
            start = rows(members[0].node).start - len(members[0].comments.splitlines())
            yield from self.restorations(self.language.members(old), members, start)
        elif old.role in DEFINITIONS and self._has_body(old) and not self._has_body(new):
            yield rows(new.node), self.old_lines[own.start : own.stop]

    def _has_body(self, unit: Unit) -> bool:
        return implements([unit], self.language)

    def _may_go(self, unit: Unit, unpaired: Sequence[Unit]) -> bool:
        named = unit.name and unit.role != "method" and {unit.name} or unit.binds or {_key(unit)[1]}
        if self.removes and (
            named <= words(self.removes) or unit.text.split("\n")[0].strip() in self.removes
        ):
            return True
        own = _stripped(unit.text)
        for other in unpaired:
            renamed = (
                unit.name
                and other.name
                and unit.text.replace(unit.name, other.name).split() == other.text.split()
            )
            moved = unit.role not in DEFINITIONS and 2 * len(own & _stripped(other.text)) > len(own)
            if (
                renamed
                or moved
                or (self.script and unit.role == "other" and other.role in ("other", "function"))
            ):
                return True
        return False


def _pairs(old: Sequence[Unit], new: Sequence[Unit]) -> dict[Unit, Unit]:
    """Each old unit's new version: the same text, else the same name, else the most alike."""
    pairs: dict[Unit, Unit] = {}
    for key in (lambda unit: tuple(unit.text.split()), _key):
        waiting: dict[object, list[Unit]] = {}
        taken = set(pairs.values())
        for unit in new:
            if unit not in taken and any(key(unit)):
                waiting.setdefault(key(unit), []).append(unit)
        pairs |= {
            unit: waiting[key(unit)].pop(0) for unit in old if unit not in pairs and waiting.get(key(unit))
        }
    taken = set(pairs.values())
    for unit in [one for one in new if one not in taken][:50]:
        scores = {other: _likeness(other, unit) for other in old if other not in pairs}
        if scores and max(scores.values()) >= _ALIKE:
            pairs[max(scores, key=scores.__getitem__)] = unit
    return pairs


def _key(unit: Unit) -> tuple[str, str]:
    member = text(field(unit.node, "name")) if unit.role == "method" else ""
    return unit.name or " ".join(sorted(unit.binds)), member


def _likeness(old: Unit, new: Unit) -> float:
    if old.role == "import" or new.role == "import":
        return float(bool(old.binds & new.binds))
    whole = not (old.node.has_error or new.node.has_error)
    if whole and (any(_key(old)) or any(_key(new))):
        return 0.0
    was, now = (re.findall(r"\w+|\S", one.text)[:300] for one in (old, new))
    return SequenceMatcher(None, was, now).ratio()


def _stripped(code: str) -> set[str]:
    return {line.strip() for line in code.split("\n") if re.search(r"\w", line)}


class _Lines:
    """A file's lines, and which of them hold no code."""

    def __init__(self, code: str, language: Language) -> None:
        root = language.parse(code)
        self.lines = [line.strip() for line in lines_of(code)]
        self.comment = language.comment
        comments = (node for node in walk(root) if node.type == "comment")
        own = [node for node in comments if self.lines[node.start_point[0]].startswith(text(node)[:2])]
        self.comments = {row for node in own for row in rows(node)}
        self._quoted = rows_in_strings(root)

    def code(self, rows: range) -> list[str]:
        return [
            self.lines[r] for r in rows if r in self._quoted or (self.lines[r] and r not in self.comments)
        ]

    def remarks(self, rows: range) -> list[str]:
        return [self.lines[row] for row in rows if row in self.comments]


def _is_meant(change: Change, old: _Lines, new: _Lines) -> bool:
    lost, added = old.code(change.old), [line for line in new.code(change.new) if line not in ("...", "pass")]
    remarks = [line for line in new.remarks(change.new) if line not in old.lines]
    fresh = [line for line in remarks if line.removeprefix(new.comment).strip() not in lost]
    dots = any(map(_DOTS.search, fresh)) or "..." in new.code(change.new)
    shrinks = len(lost) - len(added)
    if dots and not added:
        return False
    if (dots and shrinks > 0) or (fresh and not added and shrinks > 2):
        raise Unusable(_ELIDED)
    # Blank lines and comments are not the programmer's to delete, unless it moves or rewords them.
    moved = any(line in new.lines for line in old.remarks(change.old))
    return bool(lost or new.code(change.new) or new.remarks(change.new) or moved)
