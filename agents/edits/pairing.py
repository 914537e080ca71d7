"""Which piece of a reply is the new version of which piece of the file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import islice, product

from agentcoder.agents.edits.pieces import Piece, tokens_of
from agentcoder.agents.files import changes
from agentcoder.agents.languages.syntax import words

ALIKE = 0.6
_MOST_COMPARED = 5000  # pairs of pieces
_COMPARED_TOKENS = 200
_TELLING_TOKENS = 10  # two shorter definitions may be the same by chance
_KEYWORDS = re.compile(
    r"(?:(?:the|async|export|def|class|struct|fn|func(?:tion)?|method|const|let|var|type|import) +)*"
)

Twins = dict[Piece, Piece]  # the old piece of each new one


class Removals:
    """What the programmer has said that it deletes: names, and first lines."""

    def __init__(self, said: str) -> None:
        lines = [line.strip() for line in said.split("\n")]
        quoted = [part for line in lines for part in re.findall("`([^`]+)`", line) or [line]]
        entries = [entry.strip() for part in quoted for entry in _entries(part)]
        self._lines = {_essence(one) for one in (*quoted, *entries)}
        self.names = {name for entry in entries if (name := _name_in(entry))}

    def quotes(self, line: str) -> bool:
        return _essence(line) in self._lines - {()}

    def cover(self, piece: Piece) -> bool:
        named = {name.rpartition(".")[2] for name in piece.names}
        return self.quotes(piece.first_line) or (bool(named) and named <= self.names)


def _entries(text: str) -> Iterable[str]:
    """The parts of a list, whose commas may also stand between brackets."""
    depth, start = 0, 0
    for sign in re.finditer(r"[(\[{}\]),;]| and ", text):
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if depth == 0 and sign[0] not in ")]}":
            yield text[start : sign.start()]
            start = sign.end()
    yield text[start:]


def _name_in(entry: str) -> str:
    """`Stack.pop`, `def helper` or `old (now new)` name something. A statement only uses its names."""
    rest = _KEYWORDS.sub("", entry, count=1)
    found = re.match(r"(?:\w+\.)?([\w$]+)(?:\(\))?(?:$| +(?:[(\w→]|->))", rest)
    return found[1] if found else ""


def _essence(line: str) -> tuple[str, ...]:
    return tokens_of(line.rstrip(" :;{"))


def likeness(old: Sequence[str], new: Sequence[str]) -> float:
    """Of two runs of tokens, from 0 to 1."""
    return SequenceMatcher(None, old[:_COMPARED_TOKENS], new[:_COMPARED_TOKENS], autojunk=False).ratio()


def paired(old: Sequence[Piece], new: Sequence[Piece], removals: Removals) -> Twins:
    """By the same text, else by the same name, else by likeness, else as the same under a new name."""
    twins = _unchanged(old, new)

    def left() -> tuple[list[Piece], list[Piece]]:
        taken = set(twins.values())
        return [piece for piece in old if piece not in taken], [piece for piece in new if piece not in twins]

    namesakes = (pair for pair in product(*left()) if _are_namesakes(*pair))
    twins |= _best(islice(namesakes, _MOST_COMPARED))
    was, now = left()
    if len(was) * len(now) <= _MOST_COMPARED:
        twins |= _best((pair for pair in product(was, now) if _may_become(*pair, removals)), least=ALIKE)
    return twins | _renamed(*left())


def is_ambiguous(new: Piece, twin: Piece, other: Piece) -> bool:
    """Whether a changed piece could as well be the new version of another than its twin."""
    rivals = other.kind == twin.kind == "statement" and other.names == twin.names
    changed = new.tokens != twin.tokens
    return rivals and changed and likeness(other.tokens, new.tokens) >= likeness(twin.tokens, new.tokens)


def _unchanged(old: Sequence[Piece], new: Sequence[Piece]) -> Twins:
    """Those that stayed in their order come first, since a file may hold the same statement twice."""
    found = changes([piece.tokens for piece in old], [piece.tokens for piece in new])
    gone = [old[at] for change in found for at in change.old]
    come = [new[at] for change in found for at in change.new]
    moved = {*gone, *come}
    stayed = ([piece for piece in side if piece not in moved] for side in (new, old))
    twins = dict(zip(*stayed, strict=True))
    waiting = defaultdict(list)
    for piece in gone:
        waiting[piece.tokens].append(piece)
    return twins | {piece: waiting[piece.tokens].pop(0) for piece in come if waiting[piece.tokens]}


def _are_namesakes(old: Piece, new: Piece) -> bool:
    return bool(old.names & new.names) and (old.kind == "import") == (new.kind == "import")


def _renamed(old: Sequence[Piece], new: Sequence[Piece]) -> Twins:
    names = words(" ".join(name for piece in (*old, *new) for name in piece.names))

    def masked(piece: Piece) -> tuple[str, ...]:
        return tuple("" if token in names else token for token in piece.tokens)

    shapes = {masked(piece): piece for piece in old if piece.names and piece.is_code}
    twins = {piece: shapes.pop(masked(piece)) for piece in new if piece.names and masked(piece) in shapes}
    left_out = [piece for piece in old if piece.code and piece not in twins.values()]
    in_use = {word for piece in left_out for word in piece.words}
    return {
        piece: twin
        for piece, twin in twins.items()
        if not twin.names & in_use and (not left_out or len(twin.tokens) > _TELLING_TOKENS)
    }


def _may_become(old: Piece, new: Piece, removals: Removals) -> bool:
    """What has a name keeps it, unless that name is to go."""
    return old.kind == new.kind and (not (old.names or new.names) or removals.cover(old))


def _alike_in_form(old: Piece, new: Piece) -> tuple[bool, bool]:
    if old.kind != "definition":
        return False, False
    return ("{" in old.tokens) == ("{" in new.tokens), _essence(old.first_line) == _essence(new.first_line)


def _best(rivals: Iterable[tuple[Piece, Piece]], least: float = 0.0) -> Twins:
    """Of overloads, and of a prototype and its definition, those with the same header come first."""
    scored = [(likeness(old.tokens, new.tokens), old, new) for old, new in rivals]
    scored.sort(key=lambda rival: (*_alike_in_form(*rival[1:]), rival[0]), reverse=True)
    twins, taken = Twins(), set()
    for score, old, new in scored:
        if score >= least and new not in twins and old not in taken:
            twins[new] = old
            taken.add(old)
    return twins
