"""A reply's file against the user's. What it leaves out stays, and where that is in doubt it is sent back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agentcoder.agents.edits.arranging import arranged, spaced
from agentcoder.agents.edits.lines import closed, opened, plain, reindented, written_for
from agentcoder.agents.edits.pairing import ALIKE, Removals, Twins, is_ambiguous, likeness, paired
from agentcoder.agents.edits.pieces import PLACEHOLDERS, Line, Piece, Source, code_of, texts_of, tokens_of
from agentcoder.agents.edits.revising import ELIDED, Reviser
from agentcoder.agents.languages import outline
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import walk, words
from agentcoder.agents.models.protocol import Unusable

_UNPLACED = "It is not plain where `{}` goes. Give the whole definition or file, or use SEARCH and REPLACE."
_LACKING = (
    "Your file lacks `{}`. Give the whole file, and name under REMOVES the first line of each statement "
    "that is to go; or use SEARCH and REPLACE."
)
_UNDEFINED = "Your file no longer defines `{}`. Give the whole statement, or name it under REMOVES."
# Such an import has no name of its own, so another one may be an addition as well as its new version.
_NAMELESS = re.compile(r"""import \*$|^(?:import )?[_.] "|^import (?:['"]|\w+\.[\w.]+$)""")


def merged(old: str, new: str, language: Language, *, removes: str = "", script: bool = False) -> str:
    """`removes` names what the programmer means to delete. A script may be rewritten as a whole."""
    if (own := language.merged(old, new)) is not None:
        return own
    merge = _merge(old, reindented(new, plain(old), language), language, removes)
    if not merge.old.root.has_error:
        return closed(old, replace(merge, script=script).file())
    # The statements of a file that does not parse are guesses, so only its lines count.
    if line := merge.lost_line():
        raise Unusable(_LACKING.format(line))
    return closed(old, merge.revised(merge.old.all, merge.new.all))


def completed(stub: str, new: str, language: Language, *, removes: str = "") -> str:
    """The new file as it is written, with each statement and member of the stub that it lacks."""
    stub = outline.completed(plain(stub), language).strip("\n") + "\n"
    if language.parse(stub).has_error or language.parse(new).has_error:
        return new + "\n"
    return "".join(replace(_merge(stub, new, language, removes), as_written=True).file())


def refuse_marks(old: str, new: str, language: Language) -> None:
    """Raises Unusable where replacements have put a placeholder where there was code."""
    _merge(old, plain(new), language, "").refuse_marks()


def _merge(old: str, new: str, language: Language, removes: str) -> "_Merge":
    was, now = Source(opened(old), language), Source(written_for(old, new), language)
    blank = Line(written_for(old, "\n")[0], "", "")
    return _Merge(was, now, Removals(removes), language, blank, was.used)


@dataclass(frozen=True)
class _Merge(Reviser):
    language: Language
    blank: Line
    used: set[str]  # the names that the merged file uses
    script: bool = False
    as_written: bool = False

    def file(self) -> list[str]:
        """An import may go with its last use, which only the merged file shows."""
        lines = self._file()
        used = Source(lines, self.language).used
        imported = {name for unit in self.old.units if unit.role == "import" for name in unit.binds}
        return replace(self, used=used)._file() if imported & (self.used - used) else lines

    def _file(self) -> list[str]:
        old = self.old.pieces(self.old.units, self.old.rows)
        new = self.new.pieces(self.new.units, self.new.rows, self._is_filler)
        taken = sum(len(piece.gap) + len(piece.comments) + len(piece.lines) for piece in old)
        return [*self._scope(old, new), *texts_of(self.old.all[taken:])]

    def _is_filler(self, line: Line) -> bool:
        return line.code.strip() in PLACEHOLDERS or (not self.as_written and self.is_mark(line))

    def _scope(self, old: Sequence[Piece], new: Sequence[Piece], *, in_class: bool = False) -> Iterator[str]:
        """The lines of a file, or of a class's body."""
        twins = paired(old, new, self.removals)
        taken = set(twins.values())
        left_out = [piece for piece in old if piece not in taken and not self.removals.cover(piece)]
        kept = self._staying(left_out, new, twins)
        if not (self.as_written or in_class):
            self._refuse_misplaced(new, twins, kept)
            self._refuse_gaps(old, new, twins, kept)
        if not self.as_written:
            self._refuse_lost_parts(new, twins)
        unchanged, said = set(kept), {line.remark for piece in kept for line in piece.comments}
        for gap, piece in spaced(arranged(old, new, twins, kept), old, new, twins, self.blank):
            yield from texts_of(piece.gap if self.as_written and not kept else gap)
            comments = [line for line in piece.comments if line.remark not in said]
            if twin := twins.get(piece):
                yield from self._revised(twin.comments, comments if piece.lines else piece.comments)
                yield from self._imports(twin, piece) if piece.kind == "import" else self._piece(twin, piece)
            else:
                yield from texts_of([*(piece.comments if piece in unchanged else comments), *piece.lines])

    # What stays

    def _staying(self, left_out: Sequence[Piece], new: Sequence[Piece], twins: Twins) -> list[Piece]:
        gained = Counter(line for piece in new for line in piece.code)
        gained -= Counter(line for piece in twins.values() for line in piece.code)
        rewritten = self.script and _is_rewritten(left_out, [piece for piece in new if piece not in twins])

        def stays(piece: Piece) -> bool:
            if piece.kind == "statement":
                replaced = "".join(piece.code) in PLACEHOLDERS and len(new) > len(twins)
                return not (replaced or rewritten or _has_moved(piece, gained))
            if piece.kind == "import":
                return not piece.names or bool(self._needed(piece.names))
            return piece.kind == "definition" or not all(map(self.has_moved, (*piece.comments, *piece.lines)))

        return [piece for piece in left_out if stays(piece)]

    def _needed(self, imported: frozenset[str]) -> set[str]:
        """The imported names that may not go: those still in use, and those that had no use to lose."""
        idle = imported - self.old.used
        if self.language.refuses_unused_imports:
            idle &= {"package", "_", "."}
        given = {name for unit in self.new.units for name in unit.binds} - {"*", "_"}
        return set((imported & self.used) | idle) - given - self.removals.names

    # What is in doubt

    def _refuse_misplaced(self, new: Sequence[Piece], twins: Twins, kept: Sequence[Piece]) -> None:
        """A reply may hold a method without its class, or one line out of a block."""
        hidden = [piece for piece in kept if piece.is_code]
        members = {one.name for piece in hidden for one in self.language.members(piece.units[0])} - {""}
        inner = [tokens_of(line) for piece in hidden for line in piece.code[1:]]
        anchored = any(
            piece.kind == "definition" or (piece.kind == "statement" and piece in twins) for piece in new
        )
        for piece in new if hidden else ():
            if piece in twins:
                misplaced = any(is_ambiguous(piece, twins[piece], other) for other in hidden)
            elif piece.kind == "statement":
                own = tokens_of(piece.first_line)
                misplaced = not anchored or any(
                    one[:1] == own[:1] and likeness(one, own) >= ALIKE for one in inner
                )
            else:
                misplaced = piece.kind == "definition" and bool(piece.names & members)
            if misplaced:
                raise Unusable(_UNPLACED.format(piece.first_line))

    def _refuse_gaps(
        self, old: Sequence[Piece], new: Sequence[Piece], twins: Twins, kept: Sequence[Piece]
    ) -> None:
        """Statements act in their order, so putting one back among changed ones may undo the edit."""
        if any(map(self.is_mark, self.new.all)):
            return
        given = {twin for twin in twins.values() if twin.kind == "statement"}
        run = [at for at, piece in enumerate(old) if piece in given]
        adds = self.script and any(piece.kind == "statement" and piece not in twins for piece in new)
        among = set(old if adds else old[run[0] : run[-1]] if run else ())
        for piece in kept:
            if piece.kind == "statement" and piece in among and (self.script or not piece.names):
                raise Unusable(_LACKING.format(piece.first_line))

    def _refuse_lost_parts(self, new: Sequence[Piece], twins: Twins) -> None:
        """A statement may define several names, and a line may hold several statements."""
        named = self.removals.names.union(*(piece.names for piece in new))
        apart = {unit.text for piece in new if piece not in twins for unit in piece.units}
        for piece, twin in twins.items():
            if not twin.is_code or self.removals.cover(twin) or any(map(self.is_mark, piece.lines)):
                continue
            if twin.names & piece.names and (lost := twin.names - named):
                raise Unusable(_UNDEFINED.format(min(lost)))
            gone = [one for one in _nameless(twin) if not (one in apart or self.removals.quotes(one))]
            if len(gone) > len(_nameless(piece)) and len(twin.units) > len(piece.units):
                raise Unusable(_LACKING.format(twin.first_line))

    # One piece against its old version

    def _revised(self, old: Sequence[Line], new: Sequence[Line]) -> list[str]:
        return texts_of(new) if self.as_written else self.revised(old, new)

    def _imports(self, old: Piece, new: Piece) -> list[str]:
        """A reply with a part of the file imports only what that part needs."""
        lost = self._needed(old.names - new.names)
        stays = bool(lost) and lost == old.names - new.names
        if not (stays or self.as_written):
            self._refuse_lost_import(old, new)
        if not lost:
            return self._revised(old.lines, new.lines)
        whole, other, wanted = (old, new, new.names) if stays else (new, old, lost)
        singly = (pair for unit in other.units for pair in self.language.imports(unit.node).items())
        added = [line + self.blank.text for name, line in singly if name in wanted - whole.names]
        return texts_of(whole.lines) + added

    def _refuse_lost_import(self, old: Piece, new: Piece) -> None:
        for line in filter(_NAMELESS.search, old.code):
            stands = any(_imported(other).startswith(_imported(line)) for other in new.code)
            if not (stands or self.removals.quotes(line)):
                raise Unusable(_LACKING.format(line))

    def _piece(self, old: Piece, new: Piece) -> list[str]:
        if old.lines == new.lines:
            return texts_of(old.lines)
        was, now = (self._members(source, piece) for source, piece in ((self.old, old), (self.new, new)))
        if was and now:
            (old_head, old_members, old_foot), (head, members, foot) = was, now
            return [
                *self._revised(old_head, head),
                *self._scope(old_members, members, in_class=True),
                *self._revised(old_foot, foot),
            ]
        if not self._is_emptied(old, new):
            return self._revised(old.lines, new.lines)
        if self.as_written or self._only_names(old, new):
            return texts_of(old.lines)
        raise Unusable(ELIDED)

    def _only_names(self, old: Piece, new: Piece) -> bool:
        """Whether an emptied piece holds no change that would be lost with it."""
        return new.words - {"pass"} <= old.words and not any(self._functions(new).values())

    def _members(self, source: Source, piece: Piece) -> tuple[list[Line], list[Piece], list[Line]] | None:
        """A class as its header, its members and its end."""
        members = self.language.members(piece.units[0]) if piece.units else []
        if not (body := source.body(piece, members)):
            return None
        head, foot = range(piece.rows.start, body.start), range(body.stop, piece.rows.stop)
        pieces = source.pieces(members, body, lambda line: source is self.new and self._is_filler(line))
        return source.lines(head), pieces, source.lines(foot)

    def _is_emptied(self, old: Piece, new: Piece) -> bool:
        """Whether a function has lost its body, or a class or an object a method."""
        was, now = self._functions(old), self._functions(new)
        lost = {name for name, has_body in was.items() if has_body and not now.get(name)}
        if old.units and old.units[0].role in ("function", "method"):
            lost &= now.keys()  # an inner function is its own to delete
        return bool(lost - self.removals.names) and not self.removals.cover(old)

    def _functions(self, piece: Piece) -> dict[str, bool]:
        """Whether each function in it that has a name has a body too."""
        found: dict[str, bool] = {}
        for node in (node for unit in piece.units for node in walk(unit.node)):
            if node.type in self.language.functions and (name := outline.name_of(node)):
                found[name] = found.get(name, False) or not outline.is_empty(node, self.language)
        return found


def _nameless(piece: Piece) -> list[str]:
    return [unit.text for unit in piece.units if not unit.names and words(unit.text)]


def _imported(line: str) -> str:
    """The same whatever its quotes, and whether it stands alone or in a group."""
    return "".join(f"{token} " for token in tokens_of(line.replace("'", '"')) if token not in ("import", ";"))


def _has_moved(statement: Piece, gained: Counter[str]) -> bool:
    """Whether most of its lines now stand inside something else."""
    lines = [line for line in statement.code if words(line)]
    return 2 * sum(line in gained for line in lines) > len(lines)


def _is_rewritten(left_out: Sequence[Piece], fresh: Sequence[Piece]) -> bool:
    """Whether the new code takes up every statement of a script that the reply lacks."""
    statements = [piece for piece in left_out if piece.kind == "statement"]
    lines = code_of([line for piece in fresh if piece.kind != "import" for line in piece.lines])
    given = words(" ".join(lines))
    taken_up = all(2 * len(piece.words & given) >= len(piece.words) for piece in statements)
    return taken_up and len(lines) >= len(statements) and any(piece.kind == "statement" for piece in fresh)
