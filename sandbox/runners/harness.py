"""Drives a harness: a program in another language that runs a job's cases, as a child of the worker.

The harness reads the job, as one line of JSON, from the descriptor in RUNNER_IN before any of the code
runs. To RUNNER_OUT it writes a line {} once it has loaded, or {error}. Then for each case it waits for a
newline, and writes {result, seal}, with `spent: true` if it can run no more. If the job is traced, one more
newline asks for a `Reach` for each file.
"""

import json
import os
import re
import signal
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NoReturn, Protocol

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.folder import Folder
from agentcoder.sandbox.runners.forms import bounded, deep_recursion
from agentcoder.sandbox.runners.job import GARBLED, Job, Json, Reporter, clip

HOME = Path("/tmp/.runner")
SIZES = {"message": 300, "raised": 100, "detail": 3000, "actual": 1000, "expected": 1000, "shown": 1000}
LIMITS = {
    "recursion": "Maximum call stack size|stack overflow|goroutine stack exceeds",
    "memory": "out of memory|[Aa]llocation failed|cannot allocate memory",
    "disk": "no space left on device|file too large|too many open files",
    "processes": "EAGAIN|resource temporarily unavailable|failed to create new OS thread",
}


class Driver(Protocol):
    """What `relay` needs of a harness."""

    spent: bool

    def next_result(self) -> tuple[Json, str]: ...

    def reach(self) -> Json: ...

    def close(self) -> int: ...


def connect(command: Sequence[str]) -> tuple[subprocess.Popen[bytes], BinaryIO, BinaryIO]:
    """The started process, its RUNNER_IN and its RUNNER_OUT."""
    (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
    process = subprocess.Popen(
        command,
        env=os.environ | {"RUNNER_IN": str(their_input), "RUNNER_OUT": str(their_output)},
        pass_fds=(their_input, their_output),
        restore_signals=False,  # a file that is too large should be an error, not a signal
    )
    os.close(their_input)
    os.close(their_output)
    return process, os.fdopen(requests, "wb"), os.fdopen(replies, "rb")


class Harness:
    def __init__(self, command: Sequence[str], job: Job, cases: Sequence[str], reporter: Reporter) -> None:
        self._job = job
        self._reporter = reporter
        self._seals = [os.urandom(8).hex() for _ in cases]
        self.spent = False
        self._process, self._requests, self._replies = connect(command)
        setup = {"kind": job.kind, "cases": cases, "seals": self._seals, "apart": job.apart}
        setup |= {"code_file": job.code_file, "test_file": job.test_file, "memory": reporter.limits["memory"]}
        setup |= {"traced": job.traced, "paths": list(job.files)}
        self._send(json.dumps(setup) + "\n")

    def load_error(self) -> Json | None:
        """Waits until the harness has loaded the job's files."""
        reply = self._receive()
        if reply is None:
            printed = self._reporter.printed()
            return {"error": f"The program ended while loading, with status {self.close()}.\n{printed}"}
        return reply if reply.get("error") else None

    def next_result(self) -> tuple[Json, str]:
        """The next case's result, and what it printed."""
        seal = self._seals.pop(0)
        self._send("\n")
        reply = self._receive()
        if reply is None:
            return self._death()
        result = reply.get("result")
        if reply.get("seal") != seal or not isinstance(result, dict):
            self.spent = True
            return self._limit("crash", GARBLED), ""
        if reply.get("spent"):
            self.close()
        return result, self._reporter.printed()

    def reach(self) -> Json:
        if self.spent:
            self._reporter.start_afresh()
        self._send("\n")
        return self._receive() or {}

    def close(self) -> int:
        self.spent = True
        with suppress(OSError):
            self._requests.close()
        self._replies.close()
        return self._process.wait()

    def _send(self, text: str) -> None:
        with suppress(BrokenPipeError):
            self._requests.write(text.encode())
            self._requests.flush()

    def _receive(self) -> Json | None:
        if not (line := self._replies.readline()):
            return None
        with suppress(ValueError, RecursionError), deep_recursion():
            if isinstance(reply := json.loads(line), dict):
                return reply
        return {"error": GARBLED}

    def _death(self) -> tuple[Json, str]:
        status, printed = self.close(), self._reporter.printed()
        if status == -signal.SIGKILL:  # only the supervisor can tell whether memory ran out
            os.kill(os.getpid(), signal.SIGKILL)
        fatal = re.search(r"^(?:fatal error|panic|FATAL ERROR): .*", printed, re.MULTILINE)
        message = fatal[0] if fatal else f"The process exited with status {status} before it had finished."
        return self._limit(limit_in(printed) or "crash", message), printed

    def _limit(self, limit: str, message: str) -> Json:
        return {
            "status": "limit",
            "limit": limit,
            "shown" if self._job.kind == "call" else "message": message,
        }


def limit_in(text: str) -> str | None:
    return next((limit for limit, pattern in LIMITS.items() if re.search(pattern, text)), None)


def relay(
    job: Job,
    reporter: Reporter,
    start: Callable[[Sequence[str]], Driver],
    explain: Callable[[Json, str], str] = lambda result, printed: printed,
) -> None:
    """Reports each case. `start` gives a loaded harness for the cases that are left.

    `explain` may move what a test printed into its result, and returns the rest.
    """
    folder = Folder(job.files)
    harness = start(job.cases)
    files = scratch.listing()
    loading_writes = bool(folder.changes())
    reporter.printed()
    reporter.loaded()
    for index in range(len(job.cases)):
        if (job.apart and scratch.listing() != files) or (job.traced and harness.spent):
            reporter.start_afresh()
        if job.kind == "call" and index:
            if loading_writes and not job.traced:  # the code may need what is about to be removed
                harness.close()
            folder.restore(reporter)
        if harness.spent:
            harness = start(job.cases[index:])
        result, printed = harness.next_result()
        printed = explain(result, printed)
        changed = scratch.changed_file(job.files) if job.kind == "test" else None
        if changed and result["status"] == "passed":
            result |= {"status": "failed", "message": f"The code changed the file {changed}."}
        result = _tidy(result, printed, job.kind)
        reporter.result(index, result | {"files": folder.changes()} if job.kind == "call" else result)
        if changed or result.get("limit") not in (None, "recursion"):
            reporter.start_afresh()
    if job.traced:
        reporter.measured(harness.reach())


def fail_to_load(reporter: Reporter, error: object, package: object = None) -> NoReturn:
    text = _text(error, 3000).strip()
    reporter.load_failed(text, _text(package, 100) if package else None)


def _tidy(result: Json, printed: str, kind: str) -> Json:
    said = result.get("message") or result.get("shown", "")
    if result.get("raised") and (limit := result.get("limit") or limit_in(said)):
        result |= {"status": "limit", "limit": limit}
    result |= {key: _text(result[key], size) for key, size in SIZES.items() if result.get(key) is not None}
    result |= {key: bounded(result[key]) for key in ("value", "arguments") if key in result}
    if kind == "call":
        result["printed"] = printed
    elif printed.strip() and result["status"] != "passed":
        result["detail"] = f"{result.get('detail', '')}\nPrinted:\n{printed}".lstrip()
    return result


def _text(value: object, size: int) -> str:
    return clip(str(value), size).replace(f"file://{scratch.WORK}/", "").replace(f"{scratch.WORK}/", "")
