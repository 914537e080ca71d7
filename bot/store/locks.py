"""Locks between processes. The system releases each when its holder dies, however it dies."""

import asyncio
import logging
import sqlite3
import zlib
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, exc, text

from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.store.database import Store

log = logging.getLogger(__name__)

CHECK_SECONDS = 2.0


@contextmanager
def sole_server(store: Store) -> Iterator[None]:
    """A SQLite database serves one `serve`."""
    if store.shared:
        yield
        return
    path = store.engine.url.database
    with closing(_FileLock(Path(f"{path}.lock"))) as lock:
        if not lock.try_hold():
            raise UsageError(
                f"Another `agentcoder serve` is using {path}: stop it, or use another AGENTCODER_HOME."
            )
        yield


@asynccontextmanager
async def present(store: Store, name: str) -> AsyncIterator[None]:
    """Meanwhile `is_gone` is false for this name, in any process, even while this one is suspended."""
    lock = _presence(store, name)

    async def renew() -> None:
        while store.shared:  # a restart of the server drops its locks
            await asyncio.sleep(CHECK_SECONDS)
            await _finish(lock.try_hold)

    renewing = asyncio.create_task(renew())
    try:
        await _finish(lock.try_hold)
        yield
    finally:
        renewing.cancel()
        await asyncio.wait([renewing])
        await asyncio.to_thread(lock.close)


def is_gone(store: Store, name: str) -> bool:
    """Blocks."""
    with closing(_presence(store, name)) as lock:
        return bool(lock.try_hold())


def _presence(store: Store, name: str) -> "_AdvisoryLock | _FileLock":
    if store.shared:
        return _AdvisoryLock(store.engine, name)
    return _FileLock(Path(f"{store.engine.url.database}.{name}.lock"), single_use=True)


async def lead(store: Store, name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run `work` while no other process that shares the database does, until cancelled."""
    if not store.shared:
        return await work()
    lock = _AdvisoryLock(store.engine, name)
    working: asyncio.Task[None] | None = None
    try:
        async with asyncio.TaskGroup() as group:
            while True:
                held = await _finish(lock.try_hold)
                if held and working is None:
                    log.info("leading", extra={"duty": name})
                    working = group.create_task(work())
                elif held is False and working:
                    log.warning("another process leads now", extra={"duty": name})
                    working.cancel()
                    working = None
                await asyncio.sleep(CHECK_SECONDS)
    finally:
        await asyncio.to_thread(lock.close)


async def _finish(call: Callable[[], bool | None]) -> bool | None:
    """Like `to_thread`, but a cancelled caller waits for the thread, which may be taking the lock."""
    thread = asyncio.ensure_future(asyncio.to_thread(call))
    try:
        return await asyncio.shield(thread)
    finally:
        await asyncio.wait([thread])


class _FileLock:
    """An empty SQLite database makes a lock that works on every system."""

    def __init__(self, path: Path, *, single_use: bool = False) -> None:
        self._path, self._single_use = path, single_use
        self._connection: sqlite3.Connection | None = None

    def try_hold(self) -> bool:
        try:
            connection = sqlite3.connect(self._path, timeout=0, isolation_level=None, check_same_thread=False)
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise StoreError(
                    f"{self._path} cannot be made ({error}): check its folder and disk."
                ) from error
            connection.close()
            return False
        self._connection = connection
        return True

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            if self._single_use:
                self._path.unlink(missing_ok=True)


class _AdvisoryLock:
    def __init__(self, engine: Engine, name: str) -> None:
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._key = zlib.crc32(f"agentcoder {name}".encode())
        self._connection: Connection | None = None

    def try_hold(self) -> bool | None:
        """None while the database is away, when nobody else can have taken the lock."""
        try:
            if self._connection is None:
                self._connection = self._engine.connect()
                # So that the server frees the lock of a machine that vanished.
                for setting in ("idle = 10", "interval = 5", "count = 2"):
                    self._connection.execute(text(f"SET tcp_keepalives_{setting}"))
            return bool(
                self._connection.scalar(text("SELECT pg_try_advisory_lock(:key)"), {"key": self._key})
            )
        except exc.DBAPIError:
            self.close()
            return None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()
            self._connection.close()
            self._connection = None
