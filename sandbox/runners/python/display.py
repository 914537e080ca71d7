"""What a call made that people would want to look at: pictures, and the start of a table."""

import base64
import csv
import io
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.job import Json, clip

MOST_PICTURES = 4
LARGEST_PICTURE = 2_000_000  # bytes
MOST_ROWS = 10
MOST_COLUMNS = 12
LONGEST_CELL = 60
_PICTURES = (".png", ".jpg", ".jpeg", ".gif")


def display(value: object, sent: Mapping[str, str]) -> Json:
    """The value's own methods are untrusted, so whatever fails is only not shown."""
    made = sorted(
        Path(entry.path)
        for entry in scratch.tree()
        if stat.S_ISREG(entry.stat(follow_symlinks=False).st_mode)
        and entry.path.removeprefix(f"{scratch.WORK}/") not in sent
    )
    shown: Json = {}
    with suppress(Exception):
        found = list(islice(_saved(made), MOST_PICTURES)) or list(islice(_drawn(value), MOST_PICTURES))
        shown["pictures"] = [{"name": name, "data": base64.b64encode(data).decode()} for name, data in found]
    with suppress(Exception):
        if table := _table_of(value) or next(_written(made), None):
            shown["table"] = table
    return shown


def _saved(made: Sequence[Path]) -> Iterator[tuple[str, bytes]]:
    for path in made:
        if path.suffix.lower() in _PICTURES and path.stat().st_size <= LARGEST_PICTURE:
            yield clip(path.name, 80), path.read_bytes()


def _drawn(value: Any) -> Iterator[tuple[str, bytes]]:
    """The figures that a window would have shown."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    figures = [pyplot.figure(number) for number in pyplot.get_fignums()] if pyplot else []
    for number, figure in enumerate(figures or [value] * hasattr(value, "savefig"), 1):
        figure.savefig(file := io.BytesIO(), format="png", dpi=min(110, 1600 / max(figure.get_size_inches())))
        if file.tell() <= LARGEST_PICTURE:
            yield f"figure-{number}.png", file.getvalue()


def _written(made: Sequence[Path]) -> Iterator[Json]:
    for path in made:
        if path.suffix.lower() in (".csv", ".tsv"):
            with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
                rows = csv.reader(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
                columns, start = next(rows, []), list(islice(rows, MOST_ROWS))
                yield _table(columns, start, len(start) + sum(1 for _ in rows))


def _table_of(value: Any) -> Json | None:
    if hasattr(value, "to_frame"):
        value = value.to_frame("" if value.name is None else value.name)
    if hasattr(value, "itertuples"):
        start = value.head(MOST_ROWS)
        if any(start.index.names) or start.index.dtype.kind != "i":  # mere row numbers say nothing
            start = start.rename_axis([name or " " for name in start.index.names])
            start = start.reset_index(allow_duplicates=True)
        return _table(list(start.columns), list(start.itertuples(index=False)), len(value))
    if isinstance(value, Mapping) and value:
        records = [
            {"": key, **(_record(item) or {" ": item})} for key, item in islice(value.items(), MOST_ROWS)
        ]
    elif isinstance(value, list | tuple) and value and all(map(_record, value[:MOST_ROWS])):
        records = [_record(item) for item in value[:MOST_ROWS]]
    elif isinstance(value, list) and value and all(isinstance(row, list | tuple) for row in value):
        return _table([], value[:MOST_ROWS], len(value))
    else:
        return None
    columns = list(dict.fromkeys(key for record in records for key in record))
    return _table(columns, [[record.get(key, "") for key in columns] for record in records], len(value))


def _record(item: Any) -> dict[Any, Any]:
    if is_dataclass(item) and not isinstance(item, type):
        return asdict(item)
    return dict(item._asdict() if hasattr(item, "_asdict") else item if isinstance(item, Mapping) else {})


def _table(columns: Sequence[object], rows: Sequence[Sequence[object]], total: int) -> Json:
    def cells(row: Sequence[object]) -> list[str]:
        texts = [f"{cell:.12g}" if isinstance(cell, float) else str(cell) for cell in row[:MOST_COLUMNS]]
        return [clip(text, LONGEST_CELL) for text in texts] + ["…"] * (len(row) > MOST_COLUMNS)

    header = [name.strip() for name in cells(columns)]
    return {"columns": header if any(header) else [], "rows": [*map(cells, rows)], "total": total}
