"""Where the pieces of a reply go among those of the file, and the blank lines between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from agentcoder.agents.edits.pairing import Twins
from agentcoder.agents.edits.pieces import Line, Piece


def arranged(old: Sequence[Piece], new: Sequence[Piece], twins: Twins, kept: Sequence[Piece]) -> list[Piece]:
    """The new pieces, and the `kept` old ones that the reply leaves out."""
    anchors = [piece for piece in new if piece in twins]
    # The order of a few definitions out of many means nothing.
    if any(piece.kind == "definition" for piece in kept) and all(piece.kind != "statement" for piece in new):
        anchors.sort(key=lambda piece: old.index(twins[piece]))
    versions, left_out = {twin: piece for piece, twin in twins.items()}, set(kept)
    order, place = list(anchors), 0
    for piece in old:  # what is left out stays below all that was above it
        if piece in versions:
            place = max(place, order.index(versions[piece]) + 1)
        elif piece in left_out:
            order.insert(place, piece)
            place += 1
    # With no place of their own, new pieces go below the file's definitions, and above what uses them.
    place = order.index(anchors[-1]) + 1 if anchors else 0
    if not any(piece.is_code for piece in anchors):
        place = max(place, _after_definitions(order))
    for piece in reversed(new):
        if piece in twins:
            place = order.index(piece)
        else:
            order.insert(place, piece)
    return _with_imports_first(order, set(new) - twins.keys(), left_out)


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


def _after_definitions(pieces: Sequence[Piece]) -> int:
    ends = [at + 1 for at, piece in enumerate(pieces) if piece.kind == "definition"]
    return ends[-1] if ends else _after_heading(pieces)


def _after_heading(pieces: Sequence[Piece]) -> int:
    """Below the imports that a file starts with, or else below its first remarks."""
    start = next((at for at, one in enumerate(pieces) if one.kind not in ("import", "remark")), len(pieces))
    return max((at + 1 for at in range(start) if pieces[at].kind == "import"), default=start)


def _with_imports_first(order: list[Piece], fresh: set[Piece], kept: set[Piece]) -> list[Piece]:
    """A new import must not come to stand below code only because the reply leaves that code out."""
    first = next((at for at, piece in enumerate(order) if piece in kept and piece.is_code), len(order))
    late = [piece for piece in order[first:] if piece.kind == "import" and piece in fresh]
    rest = [piece for piece in order if piece not in late]
    place = _after_heading(rest)
    return [*rest[:place], *late, *rest[place:]]
