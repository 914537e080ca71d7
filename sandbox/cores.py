"""How much can run at once, and whose turn it is."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")

TURN_SECONDS = 0.25  # most runs take far less


def usable_cores() -> int:
    """Those that this process may run on, which a cpuset makes fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class CoreTurns:
    """Runs start in order, one for each core. One that outlasts its turn goes on beside the next.

    If it sleeps it then costs nobody, and if it computes the kernel gives it an equal share.
    """

    def __init__(self, cores: int) -> None:
        self._free = asyncio.Semaphore(cores)

    async def take(self, start: Callable[[], Awaitable[T]]) -> T:
        async with self._free:
            run = asyncio.ensure_future(start())
            try:
                await asyncio.wait([run], timeout=TURN_SECONDS)
            except BaseException:
                run.cancel()
                raise
        return await run
