"""What code printed, gave or drew when it ran, and what was read from a screenshot."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agentcoder.agents.result import Result, Showing
from agentcoder.bot.core.card import Block, Code, Text
from agentcoder.bot.core.pictures import postable
from agentcoder.bot.core.text import count, normalised
from agentcoder.bot.delivery.tables import PHONE, bands, grid
from agentcoder.bot.delivery.wording import clip, dotted

MOST_BANDS = 2


class Page(NamedTuple):
    """The room for a table or an output."""

    width: int
    rows: int
    lines: int
    characters: int


CHAT = Page(width=PHONE, rows=8, lines=20, characters=1000)
TERMINAL_PAGE = Page(width=100, rows=20, lines=1000, characters=100_000)


def abridged(output: str, page: Page) -> str:
    """The middle goes, since an error comes last."""
    lines = normalised(output).strip("\n").split("\n")
    if len(lines) > page.lines:
        half = page.lines // 2 - 1
        lines[half:-half] = [f"[{count(len(lines) - 2 * half, 'line')} left out]"]
    text, half = "\n".join(lines), page.characters // 2
    return text if len(text) <= page.characters else f"{text[:half]}\n[shortened]\n{text[-half:]}"


def output_blocks(label: str, output: str, page: Page) -> list[Block]:
    if not output.strip():
        return []
    return [Text(text=f"{label}:", quiet=True), Code(code=abridged(output, page), language="text")]


def showing_blocks(showing: Showing | None, page: Page) -> Iterator[Block]:
    if showing is None:
        return
    label = f"Result on {clip(showing.source, 80)}" if showing.source else "Result"
    yield from _table(showing, label, page) if showing.table else output_blocks(label, showing.text, page)
    if lost := len(showing.pictures) - len(postable(showing.pictures)):
        yield Text(text=f"It drew {count(lost, 'picture')} that cannot be shown here.", quiet=True)


def _table(showing: Showing, label: str, page: Page) -> Iterator[Block]:
    table = showing.table
    assert table is not None
    rows = table.rows[: page.rows]
    lines = [table.columns, *rows] if table.columns else rows
    columns = max(map(len, lines), default=0)
    if not columns:
        yield Text(text=f"{label}: an empty table.", quiet=True)
        return
    cells = [[*(" ".join(cell.split()) for cell in line), *[""] * (columns - len(line))] for line in lines]
    parts = list(islice(bands(cells, page.width), MOST_BANDS))
    shown = 1 + sum(len(part[0]) - 1 for part in parts)
    extent = dotted(
        f"first {len(rows)} of {table.total:,} rows" if table.total > len(rows) else count(len(rows), "row"),
        f"first {shown} columns" if shown < columns else None,
    )
    yield Text(text=f"{label} ({extent}):", quiet=True)
    grids = (grid(part[0], part[1:]) if table.columns else grid((), part) for part in parts)
    yield Code(code="\n\n".join(grids), language="text")


def transcribed_blocks(result: Result) -> Iterator[Block]:
    for name, text in result.transcribed.items():
        yield Text(text=f"I read {clip(name, 60)} as this. Tell me if I misread it:", quiet=True)
        yield Code(code=text, language=result.language or "")
