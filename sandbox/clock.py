"""A task's time, which binds its runs. What it waited for other tasks does not count."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

OVERTIME_SECONDS = 5.0  # of work, so that code which came at the last moment is still tested


class OutOfTime(Exception):
    """The task's time ended a run. That says nothing of the code."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self._end = monotonic() + seconds
        self._overtime = OVERTIME_SECONDS

    @property
    def left(self) -> float:
        return self._end - monotonic()

    @property
    def allowance(self) -> float:
        """For how long the next run may compute or sleep."""
        return max(self.left, 0) + self._overtime

    def record(self, left_before: float, worked: float) -> None:
        """The rest of a run's time went in waiting for a container or a core."""
        self._end += max(left_before - self.left - worked, 0)
        self._overtime -= min(worked, max(-self.left, 0))

    @contextmanager
    def binding(self) -> Iterator[None]:
        """Every run that starts in here, in whichever session, is held to this clock."""
        token = current.set(self)
        try:
            yield
        finally:
            current.reset(token)


current: ContextVar[Clock | None] = ContextVar("clock", default=None)
