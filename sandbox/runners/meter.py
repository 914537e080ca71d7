"""Measures all the processes of a run together, from outside them."""

import os
import resource
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.job import Json

TICK = 0.02
GLANCE = 0.1
CLOCK = os.sysconf("SC_CLK_TCK")
PAGE = os.sysconf("SC_PAGE_SIZE")


@dataclass
class Consumption:
    cpu: float = 0.0
    memory: int = 0
    threads: int = 0
    runnable: bool = False


class Meter:
    """Watches one case. Waiting for a core counts against no limit, so a busy machine fails no code."""

    def __init__(self, limits: Json, cpu_seconds: float) -> None:
        self._limits = limits
        self._cpu_seconds = cpu_seconds
        self._idle_seconds = 2 * cpu_seconds + 0.5
        self._looked = time.monotonic()
        self._cpu: float | None = None
        self._idle = 0.0
        self.spent = 0.0

    def exceeded(self) -> tuple[str, str] | None:
        """The limit that was passed, and a sentence about it. Quick cases end before the first look."""
        now = time.monotonic()
        if now - self._looked < TICK:
            return None
        usage = _usage()
        used = 0.0 if self._cpu is None else max(usage.cpu - self._cpu, 0.0)
        if not used and not usage.runnable:
            self._idle += min(now - self._looked, 2 * TICK)
        self.spent += used
        self._cpu, self._looked = usage.cpu, now

        limits = self._limits
        if usage.memory > limits["memory"] and sum(map(_share, _processes())) > limits["memory"]:
            return out_of_memory(limits)
        if usage.threads >= limits["processes"] - 1:
            return "processes", f"Reached the limit of {limits['processes']} processes and threads."
        if scratch.files_in_use() >= limits["files"]:
            return "disk", f"Reached the limit of {limits['files']} files."
        if self.spent > self._cpu_seconds:
            return "cpu", f"Still running after {self._cpu_seconds:g} s of CPU time."
        if self._idle > self._idle_seconds:
            return "wall", f"Still waiting after {self._idle_seconds:g} s."
        return None


class Overdrawn(Exception):
    """The job has used up its allowance."""


class Account:
    """How long a whole job has computed or slept. Here too, waiting for a core does not count."""

    def __init__(self, allowance: float | None) -> None:
        self._allowance = allowance
        self._looked = time.monotonic()
        self._opened = self._cpu = _reaped_cpu() + time.process_time()
        self._slept = 0.0
        self._was_idle = False

    def check(self) -> None:
        now = time.monotonic()
        if self._allowance is None or now - self._looked < GLANCE:
            return
        usage = _usage()
        cpu = usage.cpu + time.process_time()
        # One look may only find a worker that has ended, while this process waited for a core.
        if self._was_idle and not usage.runnable:
            self._slept += max(min(now - self._looked, 2 * GLANCE) - (cpu - self._cpu), 0.0)
        self._cpu, self._looked, self._was_idle = cpu, now, not usage.runnable
        if cpu - self._opened + self._slept > self._allowance:
            raise Overdrawn

    def total(self) -> float:
        """Once the job's processes are gone."""
        return _reaped_cpu() + time.process_time() - self._opened + self._slept


def out_of_memory(limits: Json) -> tuple[str, str]:
    return "memory", f"Used more than {limits['memory'] >> 20} MB of memory."


def oom_kills() -> int:
    for name in ("memory.events", "memory/memory.oom_control"):
        with suppress(OSError, ValueError):
            words = Path("/sys/fs/cgroup", name).read_text().split()
            return int(words[words.index("oom_kill") + 1])
    return 0


def _processes() -> list[Path]:
    return [path for path in Path("/proc").iterdir() if path.name.isdigit() and path.name != "1"]


def _reaped_cpu() -> float:
    reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
    return reaped.ru_utime + reaped.ru_stime


def _usage() -> Consumption:
    usage = Consumption(cpu=_reaped_cpu())
    for process in _processes():
        with suppress(OSError, IndexError):
            fields = _stat(process)
            usage.runnable = usage.runnable or _runnable(process)
            usage.cpu += sum(map(int, fields[11:15])) / CLOCK
            usage.threads += int(fields[17])
            usage.memory += int(fields[21]) * PAGE
    return usage


def _stat(task: Path) -> list[bytes]:
    return (task / "stat").read_bytes().rpartition(b")")[2].split()


def _runnable(process: Path) -> bool:
    with suppress(OSError, IndexError):
        return any(_stat(thread)[0] == b"R" for thread in (process / "task").iterdir())
    return False


def _share(process: Path) -> int:
    """Resident memory, with the pages that forks have in common counted once. Slow to read."""
    with suppress(OSError, ValueError):
        words = (process / "smaps_rollup").read_text().split()
        return int(words[words.index("Pss:") + 1]) * 1024
    with suppress(OSError, IndexError):
        return int((process / "statm").read_text().split()[1]) * PAGE
    return 0
