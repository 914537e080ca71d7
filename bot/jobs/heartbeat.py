"""How a worker shows that it is alive, and finds the workers that are not."""

import logging
import threading
from collections import Counter
from time import monotonic

from agentcoder.bot.core.errors import StoreError
from agentcoder.bot.store import workers
from agentcoder.bot.store.database import Store

log = logging.getLogger(__name__)

MISSED_BEATS = 6
STUCK_BEATS = 150  # an event loop that has not turned for this many will not turn again


class Heartbeat:
    """Beats from a thread of its own, so neither a busy event loop nor a queue of writes looks like death."""

    def __init__(self, store: Store, worker_id: str, seconds: float) -> None:
        self._store, self._id, self._seconds = store, worker_id, seconds
        self._thread = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)
        self._stopping = threading.Event()
        self._turned_at = monotonic()
        self._beats: dict[str, int] = {}
        self._missed = Counter[str]()

    def start(self) -> None:
        """Blocks for the first beat."""
        self._beat()
        self._thread.start()

    def stop(self) -> None:
        """Blocks. The others may then take this worker's tasks at once."""
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()
        self._store.write_here(workers.remove, self._id)

    async def turn(self) -> None:
        """The event loop's sign of life."""
        self._turned_at = monotonic()

    def _keep_beating(self) -> None:
        while not self._stopping.wait(self._seconds):
            try:
                if monotonic() - self._turned_at < STUCK_BEATS * self._seconds:
                    self._beat()
            except StoreError as error:
                log.warning("%s", error)
            except Exception:
                log.exception("a heartbeat failed")

    def _beat(self) -> None:
        """Others' silence is measured in our own beats, so a database outage makes nobody look dead."""
        beats = self._store.write_here(workers.beat, self._id)
        silent = (worker for worker, count in beats.items() if self._beats.get(worker) == count)
        self._missed = Counter({worker: self._missed[worker] + 1 for worker in silent})
        self._beats = beats
        for worker, missed in self._missed.items():
            if missed >= MISSED_BEATS:
                log.warning("worker lost", extra={"worker": worker})
                self._store.write_here(workers.remove, worker)
