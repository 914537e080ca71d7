"""Locks between processes. The system releases each when its holder dies, however it dies."""

import asyncio
import logging
import sqlite3
import zlib
from collections.abc import Callable, Coroutine, Iterator
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import Connection, Engine, exc, text

from agentcoder.bot.errors import UsageError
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
    # An empty database makes a lock that works on every system.
    with closing(sqlite3.connect(f"{path}.lock", timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            raise UsageError(
                f"Another `agentcoder serve` is using {path}: stop it, or use another AGENTCODER_HOME."
            ) from error
        yield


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
        await asyncio.to_thread(lock.release)


async def _finish(call: Callable[[], bool | None]) -> bool | None:
    """Like `to_thread`, but a cancelled caller waits for the thread, which may be taking the lock."""
    thread = asyncio.ensure_future(asyncio.to_thread(call))
    try:
        return await asyncio.shield(thread)
    finally:
        await asyncio.wait([thread])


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
            self.release()
            return None

    def release(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()
            self._connection.close()
            self._connection = None
