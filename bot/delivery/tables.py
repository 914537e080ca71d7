"""Tables in a fixed-width font, which is the only kind that every platform shows."""

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

PHONE = 36  # characters in a line of code, before a phone wraps it
GAP = "  "

Rows = Sequence[Sequence[str]]

_NUMBER = re.compile(r"[-+]?[\d,.]*\d%?|")


def grid(header: Sequence[str], rows: Rows) -> str:
    """Every row is as long as the header, if there is one. Numbers stand to the right."""
    table = [header, *rows] if header else list(rows)
    widths = _widths(table)
    numeric = [all(_NUMBER.fullmatch(row[n]) for row in rows) for n in range(len(widths))]
    if header:
        table.insert(1, ["-" * width for width in widths])

    def padded(n: int, cell: str) -> str:
        space = " " * (widths[n] - cell_len(cell))
        return space + cell if numeric[n] else cell + space

    return "\n".join(GAP.join(padded(*cell) for cell in enumerate(row)).rstrip() for row in table)


def width_of(table: Rows) -> int:
    widths = _widths(table)
    return sum(widths) + len(GAP) * (len(widths) - 1)


def bands(table: Rows, width: int) -> Iterator[list[list[str]]]:
    """The table in parts that are narrow enough. Each starts with the first column, which names the rows."""
    if width_of(table) > width:
        first = min(_widths(table)[0], width // 2)
        table = [
            [_cut(c, width - first - len(GAP) if n else first) for n, c in enumerate(row)] for row in table
        ]
    band = [[row[0]] for row in table]
    for n in range(1, len(table[0])):
        wider = [[*kept, row[n]] for kept, row in zip(band, table, strict=True)]
        if width_of(wider) > width:
            yield band
            wider = [[row[0], row[n]] for row in table]
        band = wider
    yield band


def _widths(table: Rows) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*table, strict=True)]


def _cut(cell: str, width: int) -> str:
    return cell if cell_len(cell) <= width else set_cell_size(cell, width - 1) + "…"
