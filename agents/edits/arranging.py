"""Where the pieces of a reply go among those of the file, and the blank lines between them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from agentcoder.agents.edits.pairing import Twins
from agentcoder.agents.edits.pieces import Line, Piece


def arranged(old: Sequence[Piece], new: Sequence[Piece], twins: Twins, kept: Sequence[Piece]) -> list[Piece]:
    """The new pieces, and the `kept` old ones that the reply leaves out."""
    above, trailing = _fresh(new, twins)
    below, last = _left_out(old, twins, set(kept))
    anchors = [piece for piece in new if piece in twins]
    # The order of a few definitions out of many means nothing.
    if any(piece.kind == "definition" for piece in kept) and all(piece.kind != "statement" for piece in new):
        places = {piece: at for at, piece in enumerate(old)}
        anchors.sort(key=lambda piece: places[twins[piece]])
    order = [*below[None], *(one for piece in anchors for one in (*above[piece], piece, *below[piece]))]
    # With no place of their own, new pieces go below the file's definitions, and above what uses them.
    place = 0 if any(piece.kind != "import" and piece.code for piece in anchors) else _after_definitions(last)
    order += [*last[:place], *trailing, *last[place:]]
    return _with_imports_first(order, [piece for piece in new if piece not in twins], set(kept))


def spaced(
    order: Sequence[Piece], old: Sequence[Piece], new: Sequence[Piece], twins: Twins, blank: Line
) -> Iterator[tuple[Sequence[Line], Piece]]:
    """Each piece with the gap above it: the file's where its neighbour is the same, else the reply's."""
    in_file, in_reply = set(pairwise(old)), set(pairwise(new))
    gaps = [piece.gap for piece in old[1:] if piece.kind == "definition"]
    usual = gaps[0] if gaps else [blank]
    if order:
        yield old[0].gap if old else (), order[0]
    for above, piece in pairwise(order):
        was_above, was = twins.get(above, above), twins.get(piece, piece)
        if (was_above, was) in in_file:
            yield was.gap, piece
        elif (above, piece) in in_reply:
            yield piece.gap, piece
        elif "definition" in (above.kind, piece.kind):
            yield was.gap or usual, piece
        else:
            yield was.gap, piece


def _fresh(new: Sequence[Piece], twins: Twins) -> tuple[dict[Piece, list[Piece]], list[Piece]]:
    """What the reply adds above each piece that the file has too, and below the last."""
    above, run = {}, list[Piece]()
    for piece in new:
        if piece in twins:
            above[piece], run = run, []
        else:
            run.append(piece)
    return above, run


def _left_out(
    old: Sequence[Piece], twins: Twins, kept: set[Piece]
) -> tuple[dict[Piece | None, list[Piece]], list[Piece]]:
    """What the reply leaves out at the start, below each of its pieces, and at the end."""
    versions = {twin: piece for piece, twin in twins.items()}
    below: dict[Piece | None, list[Piece]] = defaultdict(list)
    anchor = None
    for piece in old:
        anchor = versions.get(piece, anchor)
        if piece in kept:
            below[anchor].append(piece)
    return below, below.pop(anchor, [])


def _after_definitions(pieces: Sequence[Piece]) -> int:
    ends = [at + 1 for at, piece in enumerate(pieces) if piece.kind == "definition"]
    return ends[-1] if ends else _after_heading(pieces)


def _after_heading(pieces: Sequence[Piece]) -> int:
    """Below the imports that a file starts with, or else below its first remarks."""
    start = next((at for at, one in enumerate(pieces) if one.kind not in ("import", "remark")), len(pieces))
    return max((at + 1 for at in range(start) if pieces[at].kind == "import"), default=start)


def _with_imports_first(order: list[Piece], fresh: Sequence[Piece], kept: set[Piece]) -> list[Piece]:
    """A new import must not come to stand below code only because the reply leaves that code out."""
    first = next(
        (at for at, piece in enumerate(order) if piece in kept and piece.kind != "import" and piece.code),
        None,
    )
    late = [piece for piece in order[first:] if piece.kind == "import" and piece in fresh]
    if first is None or not late:
        return order
    rest = [piece for piece in order if piece not in late]
    place = _after_heading(rest)
    return [*rest[:place], *late, *rest[place:]]
