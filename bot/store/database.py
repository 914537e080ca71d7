"""Transactions on SQLite or PostgreSQL, kept off the event loop."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url
from sqlmodel import Session
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from agentcoder.bot.core.errors import StoreDamaged, UsageError
from agentcoder.bot.store.failures import failure, is_the_database_s_fault
from agentcoder.bot.store.schema import migrate

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 2
_BUSY_SECONDS = 30
_LULL_SECONDS = 0.005


class Store:
    """Runs plain functions of a session, each in one transaction. The rows they return stay usable."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.failed = 0  # transactions, by the database's fault
        self.damage: str | None = None  # once any was found
        self._writing = engine.execution_options(writes=True)
        self._readers = ThreadPoolExecutor(_READERS, "store-read")
        # One writer: SQLite allows no more, and its busy handler would sleep where a queue hands over.
        self._writer = ThreadPoolExecutor(1, "store-write")
        self._written = asyncio.Event()
        self._under_way = 0
        self._ended_at = float("-inf")

    @property
    def shared(self) -> bool:
        """Whether workers in other processes can use this database."""
        return self.engine.dialect.name == "postgresql"

    async def read(
        self, query: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self._run(self._readers, partial(self._transact, self.engine, query, *args, **kwargs))

    async def write(
        self, change: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        try:
            return await self._run(self._writer, partial(self.write_here, change, *args, **kwargs))
        finally:
            self._written.set()
            self._written = asyncio.Event()

    def write_here(
        self, change: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Blocks the calling thread, and does not queue behind this process's other writes."""
        return self._transact(self._writing, change, *args, **kwargs)

    async def changes(self, every: float | Callable[[], float]) -> AsyncIterator[None]:
        """Yields now, after this process writes, and at least `every` seconds for other processes' sake."""
        while True:
            written = self._written
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(every() if callable(every) else every):
                    await written.wait()

    async def lull(self, patience: float) -> None:
        """Wait until this process has had no transaction for a moment, or for `patience` seconds."""
        deadline = time.monotonic() + patience
        while (now := time.monotonic()) < deadline:
            if not self._under_way and now >= self._ended_at + _LULL_SECONDS:
                return
            await asyncio.sleep(_LULL_SECONDS)

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        self.engine.dispose()

    async def _run(self, threads: ThreadPoolExecutor, transaction: Callable[[], T]) -> T:
        self._under_way += 1
        try:
            return await asyncio.wrap_future(threads.submit(transaction))
        finally:
            self._under_way -= 1
            self._ended_at = time.monotonic()

    def _transact(
        self, engine: Engine, work: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        try:
            try:
                with Session(engine, expire_on_commit=False) as session, session.begin():
                    return work(session, *args, **kwargs)
            except exc.DBAPIError as error:
                if not is_the_database_s_fault(error):
                    raise
                self.failed += 1
                raise failure(self.engine.url, error) from error
        except StoreDamaged as error:
            self.damage = str(error)
            raise


@asynccontextmanager
async def open_store(url: str | URL) -> AsyncIterator[Store]:
    """Connect, and create or upgrade the tables."""
    store = Store(connect(url))
    try:
        try:
            await asyncio.to_thread(migrate, store.engine)
        except exc.DBAPIError as error:
            raise failure(store.engine.url, error) from error
        yield store
    finally:
        await asyncio.to_thread(store.close)


def connect(url: str | URL, *, wal: bool = True) -> Engine:
    url = make_url(url)
    return _sqlite(url, wal) if url.get_backend_name() == "sqlite" else _postgresql(url)


def _sqlite(url: URL, wal: bool) -> Engine:
    path = Path(url.database or "")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise UsageError(
            f"The database {path} cannot be made ({error.strerror}): choose another folder for it."
        ) from error
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": _BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: Any) -> None:
        connection.isolation_level = None
        if wal:
            _use_wal(connection)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes its lock first: a reader that asked for it later would be refused, not queued.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


@retry(
    retry=retry_if_exception(lambda error: getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY),
    wait=wait_fixed(0.01),
    stop=stop_after_delay(_BUSY_SECONDS),
    reraise=True,
)
def _use_wal(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for its lock here, when two processes open a new file together."""
    connection.execute("PRAGMA journal_mode = WAL")


def _postgresql(url: URL) -> Engine:
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            connect_args={"connect_timeout": 5, "tcp_user_timeout": 15_000, "client_encoding": "utf8"},
        )
    except ImportError as error:
        raise UsageError("PostgreSQL needs its driver: install agentcoder[postgres].") from error

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: Any) -> None:
        # A process that freezes inside a transaction must not keep its rows from the others.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'")
        connection.commit()

    return engine
