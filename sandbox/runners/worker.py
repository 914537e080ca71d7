"""One forked process that runs untrusted code, seen from the supervisor."""

import ctypes
import fcntl
import json
import os
import select
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.confinement import confine_worker
from agentcoder.sandbox.runners.job import GARBLED, Job, Json, Reporter, take_printed
from agentcoder.sandbox.runners.meter import TICK, Meter, oom_kills, out_of_memory

LONGEST_EVENT = 64 * 1024
LONGEST_REPORT = 12 * 1024 * 1024  # a call's pictures, or every line number of a project
MANY_CASES, GATHER = 20, 0.003  # waking for each of many quick results would cost as much as they do
CLOSE_ON_EXEC = 1
_memfd_create = ctypes.CDLL(None).memfd_create


class Stopped(Exception):
    """The worker hit a limit, died, or wrote what no runner would."""

    def __init__(self, limit: str, message: str, cpu_seconds: float = 0.0) -> None:
        self.limit = limit
        self.message = message
        self.cpu_seconds = cpu_seconds


def garbled() -> Stopped:
    return Stopped("crash", GARBLED)


def memory_file() -> int:
    """From the C library, because conda-forge's Python has no `os.memfd_create`."""
    return int(_memfd_create(b"runner", CLOSE_ON_EXEC))


class CaseProcess:
    def __init__(
        self, work: Callable[[Job, Reporter], None], job: Job, limits: Json, pulse: Callable[[], None]
    ) -> None:
        self._pulse = pulse
        self._limits = limits
        self._longest = LONGEST_REPORT if job.traced or job.pictures else LONGEST_EVENT
        self._gather = GATHER if len(job.cases) > MANY_CASES else 0
        self._lines: deque[bytes] = deque()
        self._partial = b""
        self._status: int | None = None
        self._oom_kills = oom_kills()
        self.seals = [os.urandom(8).hex() for _ in job.cases] if job.kind != "call" else []
        scratch.lay_out(job.files)
        self._printed = memory_file()
        fcntl.fcntl(self._printed, fcntl.F_SETFL, os.O_APPEND)
        self._events, pipe = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            self._work(work, job, pipe)
        os.close(pipe)
        self._poll = select.poll()
        self._poll.register(self._events, select.POLLIN)
        self._poll.register(0, select.POLLIN)

    def _work(self, work: Callable[[Job, Reporter], None], job: Job, pipe: int) -> NoReturn:
        try:
            # The bot's stream is on these three, and no child may keep it.
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(self._printed, 1)
            os.dup2(self._printed, 2)
            os.close(self._events)
            os.setsid()
            os.chdir(scratch.WORK)
            confine_worker(self._limits)
            work(job, Reporter(pipe, self._printed, self.seals, self._limits))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def next_event(self, cpu_seconds: float) -> Json:
        meter = Meter(self._limits, cpu_seconds)
        while not self._lines:
            self._pulse()
            if self._gather:
                time.sleep(self._gather)
            if self._read(TICK if self._status is None else 0) and self._lines:
                break
            # Look once more: if the case has just ended, what was measured belongs to the next.
            if (stop := self._trouble(meter)) and not (self._read(0) and self._lines):
                raise stop
        line = self._lines.popleft()
        try:
            event = json.loads(line.decode("ascii")) if len(line) <= self._longest else None
        except (ValueError, RecursionError):
            raise garbled() from None
        if not isinstance(event, dict):
            raise garbled()
        return event

    def printed(self) -> str:
        return take_printed(self._printed)

    def close(self) -> None:
        """Runs never overlap in a container, so every other process in it is a leftover of this one."""
        with suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                os.wait()
        os.close(self._events)
        os.close(self._printed)
        scratch.wipe()

    def _trouble(self, meter: Meter) -> Stopped | None:
        if os.fstat(self._printed).st_size > self._limits["output"]:
            return Stopped("output", f"Printed more than {self._limits['output'] >> 20} MB.")
        if self._status is not None:
            return self._death(self._status)
        self._reap()
        exceeded = meter.exceeded()
        return Stopped(*exceeded, meter.spent) if exceeded else None

    def _read(self, seconds: float) -> bool:
        ready = dict(self._poll.poll(seconds * 1000))
        if 0 in ready:  # the bot sends nothing during a run, so it has hung up
            sys.exit()
        if not ready:
            return False
        data = os.read(self._events, 1 << 16)
        if not data:
            self._poll.unregister(self._events)
        *lines, self._partial = (self._partial + data).split(b"\n")
        self._lines.extend(lines)
        if len(self._partial) > self._longest:
            self._lines.append(self._partial)
        return bool(data)

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == self._pid:
                    self._status = os.waitstatus_to_exitcode(child[1])

    def _death(self, status: int) -> Stopped:
        if oom_kills() > self._oom_kills:
            return Stopped(*out_of_memory(self._limits))
        if status < 0:
            return Stopped("crash", f"The process was killed: {signal.strsignal(-status)}.")
        return Stopped("crash", f"The process exited with status {status} before it had finished.")
