"""Copying every table to another database, as a backup or to move house."""

import importlib
import os
import pkgutil
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Column,
    Connection,
    Inspector,
    MetaData,
    NullPool,
    Table,
    Text,
    create_engine,
    exc,
    inspect,
    select,
)
from sqlmodel import SQLModel

from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.store import schema
from agentcoder.bot.store.columns import Stored, new_id
from agentcoder.bot.store.database import connect
from agentcoder.bot.store.failures import failure

_BATCH = 500


def tables() -> MetaData:
    """Every area's tables, which exist once their module is imported."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return SQLModel.metadata


def copy(source: URL, target: URL) -> Counter[str]:
    """Copy one moment's state, even of a running bot, and count each table's rows.

    The source is only read, so a copy has its revision. The target gets all or nothing.
    """
    counts = Counter[str]()
    with _blaming(source), _reading(source) as reading:
        if (revision := schema.revision(reading)) is None:
            raise _nothing_in(source)
        stored = _as_stored(inspect(reading))
        with _writing(target) as writing:
            schema.upgrade(writing, revision)
            if any(writing.execute(select(table).limit(1)).first() for table in stored):
                raise UsageError("The target database already holds data: choose a new one.")
            for table, rows in _batches(source, reading, stored):
                writing.execute(table.insert(), rows)
                counts[table.name] += len(rows)
    return counts


def _as_stored(source: Inspector) -> list[Table]:
    """The tables that the source has, with JSON left as text and without what the database computes."""
    found = []
    for table in tables().sorted_tables:
        if table.name != "worker" and source.has_table(table.name):
            names = {column["name"] for column in source.get_columns(table.name)}
            columns = (
                Column(column.name, Text if isinstance(column.type, Stored) else column.type)
                for column in table.columns
                if column.name in names and column.computed is None
            )
            found.append(Table(table.name, MetaData(), *columns))
    return found


def _batches(url: URL, reading: Connection, stored: list[Table]) -> Iterator[tuple[Table, list[Any]]]:
    with _blaming(url):
        before = _stamp(url) if reading.info.get("unlocked") else None
        for table in stored:
            found = reading.execute(select(table).execution_options(yield_per=_BATCH))
            for rows in found.mappings().partitions():
                yield table, [dict(row) for row in rows]
        if before and before != _stamp(url):
            raise StoreError(f"The database {url.database} changed while it was copied: try again.")


@contextmanager
def _reading(url: URL) -> Iterator[Connection]:
    if url.get_backend_name() != "sqlite":
        with _transaction(url, isolation_level="REPEATABLE READ") as connection:
            yield connection
        return
    path = Path(url.database or "").resolve()
    if not path.is_file():
        raise _nothing_in(url)
    # SQLite's locks need a file beside the database. Where it is absent, nobody has the database open.
    unlocked = not os.access(path.parent, os.W_OK) and not Path(f"{path}-shm").exists()
    has_log = Path(f"{path}-wal").exists()
    way = ("mode=ro&vfs=unix-none" if has_log else "immutable=1") if unlocked else "mode=rw"

    def opened() -> sqlite3.Connection:
        return sqlite3.connect(f"{path.as_uri()}?{way}", uri=True, isolation_level=None)

    with create_engine("sqlite://", creator=opened, poolclass=NullPool).connect() as connection:
        connection.info["unlocked"] = unlocked
        if unlocked:
            connection.exec_driver_sql("PRAGMA locking_mode = EXCLUSIVE")  # keeps the log's index in memory
        connection.exec_driver_sql("BEGIN")
        yield connection


@contextmanager
def _writing(url: URL) -> Iterator[Connection]:
    """A new file gets its name only once it is whole and on the disk."""
    path = Path(url.database or "")
    if url.get_backend_name() != "sqlite" or (path.exists() and path.stat().st_size):
        with _blaming(url), _transaction(url, writes=True) as connection:
            yield connection
        return
    path = path.resolve()
    partial = path.with_name(f"{path.name}.{new_id()}.partial")
    try:
        with _blaming(url), _transaction(url.set(database=str(partial)), writes=True) as connection:
            yield connection
        for leftover in ("wal", "shm", "journal"):  # of an earlier file, which SQLite would apply to this one
            Path(f"{path}-{leftover}").unlink(missing_ok=True)
        partial.replace(path)
    finally:
        for file in (partial, Path(f"{partial}-journal")):
            if file.exists():
                file.unlink()


@contextmanager
def _transaction(url: URL, **options: Any) -> Iterator[Connection]:
    """With a write-ahead log, a commit could succeed while the file itself stayed empty."""
    engine = connect(url, wal=False)
    try:
        with engine.execution_options(**options).begin() as connection:
            if connection.dialect.name == "postgresql":  # each side waits for the other
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield connection
    finally:
        engine.dispose()


@contextmanager
def _blaming(url: URL) -> Iterator[None]:
    try:
        yield
    except exc.DBAPIError as error:
        raise failure(url, error) from error


def _stamp(url: URL) -> list[int]:
    files = (Path(f"{url.database}{ending}") for ending in ("", "-wal"))
    return [file.stat().st_mtime_ns for file in files if file.exists()]


def _nothing_in(url: URL) -> UsageError:
    return UsageError(
        f"{url.database} holds nothing to copy: check AGENTCODER_HOME and AGENTCODER_DATABASE_URL."
    )
