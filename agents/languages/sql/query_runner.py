"""Loads rows into an empty database and runs a file of SQL on them. It needs only the standard library."""

import csv
import re
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

_NO_CODE = re.compile(
    r"(?P<comment>--[^\n]*|^[ \t]*# [^\n]*|/\*.*?(?:\*/|\Z))|(?P<go>^GO[ \t\r]*$)"
    r"""|'(?:\\\\|\\'(?=\w)|[^'])*+'?|\$\$.*?(?:\$\$|\Z)|(?P<name>"[^"]*"?|`[^`]*`?|\[[\w ]{1,128}\])""",
    re.S | re.M,
)
_NAME = r"(?:if (?:not )?exists )?(?:\w*\.)*+(\w++)"
_CREATES = re.compile(rf"create table {_NAME} ?\((?![^()]*\) as\b)")
_FILLS = r"insert(?: or \w+| ignore)?+(?: into)?+(?!.*\bselect\b)"
_SETS_UP = re.compile(rf"(?:(?:create|drop|alter) table|{_FILLS}) {_NAME}")
_IDLE = re.compile(r"use |(?:create|drop) (?:database|schema) |(?:begin|start|commit)(?: tran\w*| work)?$")
_CHANGES = re.compile(r"(?:with .*\(\) ?)?(?:insert|update|delete|merge|replace|truncate|create|drop|alter) ")


class BadRows(Exception):
    """The rows that a test gave do not fit the schema."""


class QueryError(Exception):
    """The database refused the query."""


class Rows(list[tuple[Any, ...]]):
    columns: Sequence[str] = ()


class Records(list[dict[str, Any]]):
    """Rows by their columns' names, which print as a table."""

    def __init__(self, rows: Rows, remark: str = "") -> None:
        cells = [["NULL" if value is None else value for value in row] for row in rows]
        # Two columns may have one name.
        names = [name + " " * rows.columns[:at].count(name) for at, name in enumerate(rows.columns)]
        super().__init__(dict(zip(names, row, strict=True)) for row in cells)
        lines = (" | ".join(map(str, row)) for row in (rows.columns, *cells))
        self._text = "\n".join([*lines, f"({len(rows)} row{'s' * (len(rows) != 1)}{remark})"])

    def __repr__(self) -> str:
        return self._text


class Statement(NamedTuple):
    start: int  # in its file
    text: str  # without the comments around it, or its semicolon
    words: str  # the same in lower case and in one line, without comments or what is in strings

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def outer(self) -> str:
        """Its words, with nothing between any brackets."""
        depth, kept = 0, []
        for part in re.split(r"([()])", self.words):
            depth -= part == ")"
            kept += [part] * (depth <= 0)
            depth += part == "("
        return "".join(kept)

    @property
    def creates(self) -> str | None:
        return found[1] if (found := _CREATES.match(self.words)) else None

    @property
    def sets_up(self) -> str | None:
        """The table that it makes, or fills with literal rows."""
        return found[1] if (found := _SETS_UP.match(self.words)) else None

    @property
    def fills(self) -> str | None:
        return self.sets_up if self.words.startswith("insert") else None

    @property
    def gives_rows(self) -> bool:
        return not _CHANGES.match(self.outer)


def masked(sql: str) -> str:
    """As long as the text, with comments blank, strings empty, and quoted names as plain words."""

    def mask(found: re.Match[str]) -> str:
        size = len(found[0])
        if found["name"]:
            return re.sub(r"\W", "_", found[0])
        return " " * size if found["comment"] else "; ".ljust(size) if found["go"] else "'" * size

    return _NO_CODE.sub(mask, sql)


def statements(sql: str) -> list[Statement]:
    """Without those that only choose a database, or start or commit a transaction."""
    found = []
    trigger = r"create\s+(?:temp\w*\s+)?trigger\b.*?(?:;\s*end\b|\Z)"  # whose body holds semicolons
    for part in re.finditer(rf"(?is){trigger}|[^;\s\ufeff][^;]*", masked(sql)):
        words = re.sub(r"\b_(\w+)_\b", r"\1", " ".join(part[0].lower().split()))
        if not _IDLE.match(words):
            found.append(
                Statement(part.start(), sql[part.start() : part.start() + len(part[0].rstrip())], words)
            )
    return found


def parts(sql: str) -> tuple[list[Statement], list[Statement]]:
    """People paste their tables and sample rows above a query. Those statements, and then the others."""
    found = statements(sql)
    only_reads = found and found[-1].gives_rows and all(one.sets_up or one.gives_rows for one in found)
    tables = {one.creates or (one.fills if only_reads else None) for one in found} - {None}
    set_up = [one for one in found if one.sets_up in tables]
    return set_up, [one for one in found if one.sets_up not in tables]


def unordered(rows: Sequence[Sequence[Any]]) -> list[tuple[Any, ...]]:
    """The rows in one fixed order, for results whose order is free."""

    def rank(value: Any) -> tuple[int, Any]:
        is_number = isinstance(value, int | float)
        return (0, 0) if value is None else (1, round(value, 6)) if is_number else (2, str(value))

    return sorted(map(tuple, rows), key=lambda row: [*map(rank, row)])


class SQLite:
    def __init__(self) -> None:
        self._connection = sqlite3.connect(":memory:", isolation_level=None)
        self.close = self._connection.close
        self.execute: Callable[..., Any] = self._connection.execute
        self.execute("PRAGMA foreign_keys = ON")

    def run(self, sql: str, parameters: Any = ()) -> Any:
        return self.execute(sql, parameters if re.search(r"[?:@$]", masked(sql)) else ())

    def insert(self, into: str, marks: str, rows: Sequence[Sequence[Any]]) -> None:
        self._connection.executemany(f"INSERT INTO {into} VALUES {marks}", rows)

    def tables(self) -> list[str]:
        """In the order in which they were made."""
        listed = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite_%'"
        return [name for (name,) in self.execute(listed)]


class Query:
    def __init__(
        self, path: str, schema: str, data: Sequence[str] = (), connect: Callable[[], Any] = SQLite
    ) -> None:
        """`data` names the files that hold sample rows, as CSV or as INSERT statements."""
        self._path, self._data, self._connect = path, data, connect
        self._sql, self._schema = _read(path), statements(_read(schema))
        self._is_described = bool(_read(schema).strip())
        self._tables = {one.creates for one in self._schema} - {None}
        own = [one for one in parts(self._sql)[0] if one.sets_up in self._tables]
        self._own = [one for one in own if not one.words.startswith("drop")]
        self._work = sorted({*statements(self._sql)} - {*own})

    def __call__(self, parameters: Any = (), /, **tables: Sequence[Any]) -> Any:
        """The rows that the query gives. If it changes tables, the rows of each table afterwards.

        Without an ORDER BY a database may give any order, so this gives one that no test will expect.
        """
        result = self._result(parameters, tables)
        if isinstance(result, Rows) and not re.search(r"\border by\b", self._work[-1].outer):
            result[:] = sorted(unordered(result), key=lambda row: zlib.crc32(repr(row).encode()))
        return result

    def on_sample(self, parameters: Any = ()) -> Any:
        """The same, on the rows that came with the request."""
        return self(parameters, **self._sample())

    def _result(self, parameters: Any, tables: Mapping[str, Sequence[Any]]) -> Any:
        if self._own:  # a test's rows take the place of the file's own, but the file must also run as it is
            with closing(self._database(self._own)) as database:
                self._run(database, self._work, parameters)
        with closing(self._database()) as database:
            _load(database, tables)
            rows = self._run(database, self._work, parameters)
            return rows if self._work and self._work[-1].gives_rows else _contents(database)

    def _database(self, own: Sequence[Statement] = ()) -> Any:
        """With the schema's tables, or the file's own versions of them, and only the file's rows."""
        database, theirs = self._connect(), {one.creates: one for one in own if one.creates}
        for statement in (one for one in self._schema if not one.fills):
            if statement.creates in theirs:
                self._run(database, [theirs[statement.creates]])
            else:
                _set_up(database, [statement])
        self._run(database, [one for one in own if not one.creates])
        return database

    def _sample(self) -> dict[str, Any]:
        scripts = (statements(_read(path)) for path in self._data if path.lower().endswith(".sql"))
        attached = [one for script in scripts for one in script if one.fills in self._tables]
        with closing(self._database(self._own)) as database:
            if not any(one.fills for one in self._own):
                _set_up(database, attached or [one for one in self._schema if one.fills])
            found = _contents(database)
        tables: dict[str, Any] = {
            name: [dict(zip(rows.columns, row, strict=True)) for row in rows] for name, rows in found.items()
        }
        for path in (path for path in self._data if not path.lower().endswith(".sql")):
            header, *rows = _cells(_read(path))
            fitting = [name for name in found if {*map(_key, header)} <= {*map(_key, found[name].columns)}]
            if name := max(fitting, key=lambda name: _key(name) == _key(Path(path).stem), default=None):
                names = {_key(column): column for column in found[name].columns}
                columns = [names[_key(cell)] for cell in header]
                tables[name] = [{a: b or None for a, b in zip(columns, row, strict=False)} for row in rows]
        return tables

    def show(self, parameters: Any = ()) -> Any:
        """What the query gives on the sample rows, for people."""
        result = self._result(parameters, sample := self._sample())
        if isinstance(result, Rows):
            return Records(
                result, "" if any(sample.values()) or not sample else ", since the tables are empty"
            )
        return "\n\n".join(f"{name}:\n{Records(rows)}" for name, rows in result.items())

    def _run(self, database: Any, steps: Sequence[Statement], parameters: Any = ()) -> Rows:
        rows = Rows()
        for step in steps:
            try:
                rows = _fetched(database.run(step.text, parameters))
            except (NotImplementedError, MemoryError):
                raise
            except Exception as error:
                if not self._is_described:
                    raise NotImplementedError(f"its tables and dialect are unknown ({error})") from None
                line = self._sql.count("\n", 0, step.start) + 1
                raise QueryError(f"{self._path}:{line}: {type(error).__name__}: {error}") from None
        return rows


def _read(path: str) -> str:
    return (Path(__file__).parent / path).read_text("utf-8-sig")


def _cells(text: str) -> list[list[str]]:
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    return [row for row in csv.reader(text.splitlines(keepends=True), delimiter=delimiter) if row] or [["?"]]


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _set_up(database: Any, steps: Sequence[Statement]) -> None:
    try:
        for step in steps:
            database.run(step.text)
    except Exception as error:
        raise NotImplementedError(f"its tables could not be set up ({error})") from None


def _load(database: Any, tables: Mapping[str, Sequence[Any]]) -> None:
    """In the schema's order, so that a row comes after those that it refers to."""
    order = [*map(str.lower, database.tables())]
    for name in sorted(tables, key=lambda name: [*order, name.lower()].index(name.lower())):
        for names, rows in groupby(tables[name], lambda row: [*row] if isinstance(row, dict) else len(row)):
            values = [[*map(_plain, row.values() if isinstance(row, dict) else row)] for row in rows]
            columns = f" ({', '.join(map(_quoted, names))})" if isinstance(names, list) else ""
            try:
                database.insert(_quoted(name) + columns, f"({', '.join('?' * len(values[0]))})", values)
            except Exception as error:
                raise BadRows(f"{name}: {error}") from None


def _contents(database: Any) -> dict[str, Rows]:
    found = {name: _fetched(database.execute(f"SELECT * FROM {_quoted(name)}")) for name in database.tables()}
    for rows in found.values():
        rows[:] = unordered(rows)
    return found


def _fetched(cursor: Any) -> Rows:
    rows = Rows(tuple(map(_plain, row)) for row in cursor.fetchall())
    rows.columns = [column[0] for column in cursor.description or ()]
    return rows


def _plain(value: Any) -> Any:
    """The same on every engine. A sum of floats must not depend on the order of its terms."""
    if isinstance(value, Decimal | float):
        return float(f"{value:.14g}")
    if isinstance(value, date):  # databases disagree on whether a date plus a day has a time
        return str(value).removesuffix("+00:00").removesuffix(" 00:00:00")
    return str(value) if isinstance(value, time | timedelta | UUID) else value
