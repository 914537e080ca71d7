"""A terminal that closes, or a `kill`, ends a command as tidily as Ctrl-C does."""

import asyncio
import signal
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")

_ENDINGS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


async def unless_signalled(work: Awaitable[T], *also: signal.Signals) -> T:
    """The signal cancels the work, and ends the process once that has cleaned up. `nohup` is respected."""
    task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()
    heeded = [number for number in _ENDINGS if signal.getsignal(number) is signal.SIG_DFL] + [*also]
    received: list[int] = []

    def cancel(number: int, frame: object) -> None:
        if not received:  # a closing terminal and its shell each send one
            loop.call_soon_threadsafe(task.cancel)
        received.append(number)

    for number in heeded:
        signal.signal(number, cancel)
    try:
        return await task
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
