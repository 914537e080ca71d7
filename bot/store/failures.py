"""What a database's errors mean to whoever runs it. No sentence here holds SQL or anybody's data."""

import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, exc

from agentcoder.bot.core.errors import StoreDamaged, StoreError

_LEAST_FREE_BYTES = 1_000_000
# By SQLite's result codes, and PostgreSQL's SQLSTATEs.
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, "XX001", "XX002")
_FULL = (sqlite3.SQLITE_FULL, "53100")


def is_the_database_s_fault(error: exc.DBAPIError) -> bool:
    """Rather than the statement's, which would fail again however long one waited."""
    ours = exc.IntegrityError | exc.ProgrammingError | exc.DataError
    return error.connection_invalidated or not isinstance(error, ours)


def failure(url: URL, error: exc.DBAPIError) -> StoreError:
    cause = str(error.orig).strip().partition("\n")[0].rstrip(".")
    code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
    if code in _DAMAGED:
        return damaged(url, cause)
    if code in _FULL or (code == sqlite3.SQLITE_IOERR and lacks_room(url)):
        return full(url)
    fix = "the file and its disk" if _is_file(url) else "PostgreSQL and AGENTCODER_DATABASE_URL"
    return StoreError(f"{_name(url)} failed ({cause}): check {fix}.")


def damaged(url: URL, cause: str) -> StoreDamaged:
    return StoreDamaged(f"{_name(url)} failed ({cause}): it is damaged, so restore a backup.")


def full(url: URL) -> StoreError:
    return StoreError(f"{_name(url)} cannot be written, since its disk is full: free some space.")


def lacks_room(url: URL) -> bool:
    """A server's disk cannot be seen from here."""
    with suppress(OSError):
        return _is_file(url) and shutil.disk_usage(Path(url.database or "").parent).free < _LEAST_FREE_BYTES
    return False


def _is_file(url: URL) -> bool:
    return url.get_backend_name() == "sqlite"


def _name(url: URL) -> str:
    return f"The database {url.database}" if _is_file(url) else "The database"
