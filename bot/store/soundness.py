"""Whether the database can take a request. One that answers may yet be full or damaged."""

import asyncio
import logging
import secrets
from contextlib import suppress
from time import monotonic

from sqlalchemy import delete, insert, text
from sqlmodel import Session

from agentcoder.agents.request import MAX_REQUEST_BYTES, Request
from agentcoder.bot.core.errors import StoreDamaged, StoreError
from agentcoder.bot.store import failures, workers
from agentcoder.bot.store.columns import new_id
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.tasks import TERMINAL, TaskRow

log = logging.getLogger(__name__)

SCAN_SECONDS = 10.0  # at least, between two scans
_REST = 500  # times as long as a scan took, so that a large file costs no more than a small one


class Examiner:
    """Each check raises a `StoreError` that says what is wrong."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cleared = 0  # how many of the store's failures are known to be over

    async def glance(self) -> None:
        """One small read, unless a transaction has failed since the last check that passed."""
        store, failed = self._store, self._store.failed
        if store.damage:
            raise StoreDamaged(store.damage)
        if failures.lacks_room(store.engine.url):
            raise failures.full(store.engine.url)
        await (store.write(_rehearse) if failed > self._cleared else store.read(workers.beats))
        self._cleared = failed

    async def examine(self) -> None:
        """Reads all of the database."""
        await self._store.read(_scan)
        await self.glance()
        await self._store.write(_rehearse)

    async def keep_scanning(self) -> None:
        """Finds damage before a request does. A server's own monitoring is left to do that for it."""
        while not (self._store.shared or self._store.damage):
            started = monotonic()
            with suppress(StoreError):
                await self._store.read(_scan)
            if self._store.damage:
                log.error("%s", self._store.damage)
            await asyncio.sleep(max(SCAN_SECONDS, _REST * (monotonic() - started)))


def _rehearse(session: Session) -> None:
    """Store the largest request and take it out again, unseen. A small row may fit on a full disk."""
    request = Request(text=secrets.token_hex(MAX_REQUEST_BYTES // 2))
    task = TaskRow(key=new_id(), platform=TERMINAL, workspace="", channel="", author="", request=request)
    session.execute(insert(TaskRow).values(dict(task)))
    session.exec(delete(TaskRow).filter_by(id=task.id))


def _scan(session: Session) -> None:
    engine = session.get_bind().engine
    if engine.dialect.name == "sqlite":
        session.execute(text("PRAGMA shrink_memory"))  # or cached pages would hide the file's
        if (finding := session.scalar(text("PRAGMA quick_check(1)"))) != "ok":
            raise failures.damaged(engine.url, finding.splitlines()[-1])
        return
    ours = "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE tableowner = current_user"
    for table in session.scalars(text(f"{ours} AND schemaname IN (current_schema(), 'dbos')")).all():
        session.execute(text(f"SELECT sum(octet_length(whole::text)) FROM {table} AS whole"))
