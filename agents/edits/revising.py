"""One statement of a reply against its old version, line by line: elided lines and dropped remarks stay."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentcoder.agents.edits.lines import in_place
from agentcoder.agents.edits.pairing import ALIKE, Removals, likeness
from agentcoder.agents.edits.pieces import PLACEHOLDERS, Line, Source, code_of, texts_of
from agentcoder.agents.files import changes
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.models.protocol import Unusable

ELIDED = (
    "Your file has a placeholder where there was code. Give those lines in full, or use SEARCH and REPLACE."
)
_MARK = re.compile(
    r"^\W{0,9}(?:\.\.\.|…|unchanged|same as|no changes?\b|as before|(?:the )?rest of"
    r"|(?:keep |your )?(?:existing|previous|original|remaining|other) "
    r"(?:code|logic|impl|methods|func|imports))"
    r"|\b(?:remains?|stays?|code|rest|body) (?:unchanged|the same|as before|omitted)|for brevity",
    re.IGNORECASE,
)
_DOTS = re.compile(r"(?:\.\.\.|…)\s*(?:[,)\]}]|$)")  # and no spread
_NO_WORK = re.compile(r"pass|return(?: (?:nil|null|None|0|\"\"|false),?)*;?")
_MOST_REPLACED_BY_A_REMARK = 2  # lines of code; for more, the remark is taken for a mark in other words
_DOCUMENTATION = ('"', "'", "r", "/**", "///")

Hunk = tuple[Sequence[Line], Sequence[Line]]


@dataclass(frozen=True)
class Reviser:
    old: Source
    new: Source
    removals: Removals

    def is_mark(self, line: Line) -> bool:
        """Whether a line of the reply says that code is left out there."""
        fresh = line.remark not in self.old.remarks
        return line.code.strip(" \t,;") in ("...", "…") or (fresh and bool(_MARK.search(line.remark)))

    def has_moved(self, line: Line) -> bool:
        return self.new.remarks[line.remark] >= self.old.remarks[line.remark]

    def revised(self, old: Sequence[Line], new: Sequence[Line]) -> list[str]:
        """Raises Unusable where it is not plain which lines a mark stands for."""
        hunks = list(_hunks(old, new))
        marked = any(self.is_mark(line) for was, now in hunks if not _same(was, now) for line in now)
        lines: list[str] = []
        for was, now in hunks:
            if _same(was, now):
                lines.append(self._matched(was[0], now[0]).text)
            elif self._only_marks(now):
                lines += texts_of(was)
            elif self._elides(was, now) or (marked and len(code_of(was)) > len(code_of(now))):
                raise Unusable(ELIDED)
            else:
                lines += in_place(texts_of(was), texts_of(self._changed(was, now)))
        return lines

    def refuse_marks(self) -> None:
        """For an edit whose every line counts as it is written."""
        for was, now in _hunks(self.old.all, self.new.all):
            if not _same(was, now) and code_of(was) and any(map(self.is_mark, now)):
                raise Unusable(
                    "Your REPLACE has a placeholder where there was code. Give those lines in full."
                )

    def lost_line(self) -> str | None:
        """The first line of the file for which nothing stands in the reply."""
        for was, now in _hunks(self.old.all, self.new.all):
            if len(code_of(was)) > len(code_of(now)) and not self._only_marks(now):
                given = words(" ".join(code_of(now)))
                for line in code_of(was):
                    if 2 * len(words(line) & given) < len(words(line)) and not self.removals.quotes(line):
                        return line
        return None

    def _matched(self, old: Line, new: Line) -> Line:
        return new if new.remark not in ("", old.remark) and not self.is_mark(new) else old

    def _only_marks(self, lines: Sequence[Line]) -> bool:
        return any(map(self.is_mark, lines)) and all(code in PLACEHOLDERS for code in code_of(lines))

    def _elides(self, was: Sequence[Line], now: Sequence[Line]) -> bool:
        lost, added = code_of(was), code_of(now)
        if lost and any(map(self.is_mark, now)):
            return True
        if any(map(_DOTS.search, added)) and not any(map(_DOTS.search, lost)):
            return len("".join(added)) < len("".join(lost))
        remarks = [line.remark for line in now if line.remark and line.remark not in self.old.remarks]
        commented_out = all(any(words(code) <= words(remark) for remark in remarks) for code in lost[:20])
        idle = bool(remarks) and not commented_out and all(map(_NO_WORK.fullmatch, added))
        return idle and len(lost) > _MOST_REPLACED_BY_A_REMARK

    def _changed(self, was: Sequence[Line], now: Sequence[Line]) -> list[Line]:
        """The new lines, among those remarks and blank lines that are not the programmer's to delete."""
        now = [line for line in now if line.code or not self.is_mark(line)]
        coded = [at for at, line in enumerate(was) if line.code]
        kept = self._kept(was, now)
        if not coded:
            if all(line.is_blank for line in now) and (kept == list(was) or _if_remarked(kept)):
                return kept
            return [*_if_remarked(kept), *now]
        if any(line.remark and not line.code for line in now):  # it has seen to the comments on this code
            return [*_documentation(kept), *now]
        new_code = [line for line in now if line.code]
        if len(new_code) == len(coded):
            swapped = iter(new_code)
            return [_remarked(next(swapped), line) if line.code else line for line in kept]
        # The comment on deleted code goes with it.
        above = self._kept(was[: coded[0]], now)
        above = above if new_code else _documentation(above)
        return [*_if_remarked(above), *now, *_if_remarked(self._kept(was[coded[-1] + 1 :], now))]

    def _kept(self, was: Sequence[Line], now: Sequence[Line]) -> list[Line]:
        def gives_way(line: Line) -> bool:
            reworded = any(_rewords(line.remark, other.remark) for other in now[:20] if not other.code)
            return reworded or self.has_moved(line) or self.removals.quotes(line.remark)

        return [line for line in was if line.code or line.is_blank or not gives_way(line)]


def _hunks(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Hunk]:
    """Every line of both: those that match one by one, and the runs between them."""
    was = now = 0
    for change in changes([*map(_key, old)], [*map(_key, new)]):
        yield from _singly(old[was : change.old.start], new[now : change.new.start])
        was, now = change.old.stop, change.new.stop
        yield old[change.old.start : was], new[change.new.start : now]
    yield from _singly(old[was:], new[now:])


def _singly(old: Sequence[Line], new: Sequence[Line]) -> Iterator[Hunk]:
    return (([one], [other]) for one, other in zip(old, new, strict=True))


def _key(line: Line) -> str:
    return line.code or line.remark


def _same(was: Sequence[Line], now: Sequence[Line]) -> bool:
    return len(was) == len(now) == 1 and _key(was[0]) == _key(now[0])


def _documentation(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line.remark.startswith(_DOCUMENTATION)]


def _if_remarked(lines: list[Line]) -> list[Line]:
    return lines if any(line.remark for line in lines) else []


def _remarked(new: Line, old: Line) -> Line:
    """A changed line with the comment that stood at its end, unless it brings its own."""
    if new.remark or not old.remark or not old.text.startswith(old.code):
        return new
    return Line(new.code + old.text.removeprefix(old.code), new.code, old.remark)


def _rewords(old: str, new: str) -> bool:
    return (old.startswith(_DOCUMENTATION) and new.startswith(_DOCUMENTATION)) or likeness(old, new) >= ALIKE
