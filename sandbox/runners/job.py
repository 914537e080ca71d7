"""What passes between the supervisor and a language's runner."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from os import _exit, getpid, write
from typing import Any, NoReturn, Protocol, runtime_checkable

Json = dict[str, Any]

GARBLED = "The code wrote to the test runner's own stream."


@dataclass(frozen=True)
class Job:
    kind: str  # "test" or "call"
    files: dict[str, str]
    code_file: str
    test_file: str
    cases: list[str]  # the names of tests, or the source of calls
    cpu_seconds: float
    traced: bool = False  # only the lines that ran are wanted, from one worker
    apart: bool = False
    first_failure: bool = False
    large: list[str] = field(default_factory=list)  # the tests that get the sandbox's own limit
    patience: int | None = None
    allowance: float | None = None  # seconds of CPU and of sleep, for the whole job
    seed: int = 0
    pictures: bool = False  # those that a call draws or saves are wanted
    built: bytes = b""  # what the runner's `build` gave, if it has one


class Reporter:
    """A worker's line to the supervisor: `loaded` or `load_failed`, then a `result` for each case."""

    def __init__(self, pipe: int, printed: int, seals: list[str], limits: Json) -> None:
        self._pipe = pipe
        self._printed = printed
        self._seals = seals
        self.limits = limits
        self._owner = getpid()

    def loaded(self) -> None:
        self._send({"event": "loaded"})

    def load_failed(
        self, error: str, missing_package: str | None = None, limit: str | None = None
    ) -> NoReturn:
        self._finish({"event": "load_failed", "error": error, "package": missing_package, "limit": limit})

    def result(self, index: int, result: Json) -> None:
        # A pass counts only with its case's seal, so writing to the pipe is not enough to forge one.
        seal = self._seals[index] if result["status"] == "passed" else None
        self._send({"event": "result", "index": index, "result": result, "seal": seal})

    def measured(self, reach: Json, coverage: Json | None = None) -> NoReturn:
        """Ends a traced job."""
        self._finish({"event": "measured", "reach": reach, "coverage": coverage})

    def start_afresh(self) -> NoReturn:
        """Leave the remaining cases to a new worker with new scratch space."""
        self._finish({"event": "afresh"})

    def printed(self, keep: int = 2000) -> str:
        """What was printed since the last time. Too much ends the worker, and the supervisor says why."""
        size = os.fstat(self._printed).st_size
        if size > self.limits["output"]:
            _exit(1)
        return take_printed(self._printed, keep) if size else ""

    def _send(self, event: Json) -> None:
        if getpid() != self._owner:  # the code forked, and its child came back here
            _exit(0)
        line = json.dumps(event).encode() + b"\n"
        while line:
            line = line[write(self._pipe, line) :]

    def _finish(self, event: Json) -> NoReturn:
        self._send(event)
        _exit(0)


class Runner(Protocol):
    """The module named after a language, or its `RUNNER`."""

    def warm_up(self) -> None:
        """Called once in the supervisor, while the container waits in the pool."""

    def prepare(self, job: Job) -> Callable[[Job, Reporter], None]:
        """Called in the supervisor, so it must run none of the job's code.

        What it returns is called in a forked worker, among the job's files, with the cases still to do.
        """


@runtime_checkable
class Builder(Protocol):
    """A runner that compiles. It does so once for a job, however many workers the job's cases take."""

    reserves_memory: bool  # its programs map terabytes that they never use, as AddressSanitizer does

    def build(self, job: Job, reporter: Reporter) -> bytes:
        """Called in a worker of its own, among the job's files. It must run none of the job's code."""


def clip(text: str, size: int) -> str:
    """The start and the end of a long text, as valid Unicode."""
    if len(text) > size:
        text = f"{text[: size * 2 // 3]} ... {text[-(size // 3) :]}"
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def take_printed(descriptor: int, keep: int = 2000) -> str:
    size = os.fstat(descriptor).st_size
    data = os.pread(descriptor, keep, 0)
    if size > keep:
        half = keep // 2
        gap = f"\n[{size - keep} bytes left out]\n".encode()
        data = data[:half] + gap + os.pread(descriptor, half, size - half)
    os.ftruncate(descriptor, 0)
    return data.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")
