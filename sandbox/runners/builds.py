"""Compiles in a worker of its own, and keeps the product in the supervisor, where no run can change it."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import closing

from agentcoder.sandbox.runners.job import Job, Json, Reporter
from agentcoder.sandbox.runners.worker import CaseProcess, Stopped, memory_file

ROOM = 32 * 1024 * 1024


class BuildFailed(Exception):
    def __init__(self, event: Json) -> None:
        self.event = event


class Builds:
    def __init__(self, build: Callable[[Job, Reporter], bytes], limits: Json) -> None:
        self._build = build
        self._limits = limits
        self._kept: dict[bytes, bytes] = {}  # the least recently used first

    def product(self, job: Job, pulse: Callable[[], None]) -> bytes:
        # A program has all of its file's tests, so one build serves any choice of them.
        calls = job.cases if job.kind == "call" else None
        key = hashlib.sha256(
            json.dumps([job.files, job.code_file, job.test_file, calls, job.traced]).encode()
        )
        product = self._kept.pop(key.digest(), None) or self._compile(job, pulse)
        self._kept[key.digest()] = product
        while sum(map(len, self._kept.values())) > ROOM:
            del self._kept[next(iter(self._kept))]
        return product

    def _compile(self, job: Job, pulse: Callable[[], None]) -> bytes:
        with os.fdopen(memory_file(), "w+b") as product:

            def work(job: Job, reporter: Reporter) -> None:
                product.write(self._build(job, reporter))
                product.flush()
                reporter.loaded()

            with closing(CaseProcess(work, job, self._limits, pulse)) as worker:
                try:
                    event = worker.next_event(self._limits["build_seconds"])
                except Stopped as stop:
                    event = {
                        "error": f"While compiling: {stop.message}\n{worker.printed()}",
                        "limit": stop.limit,
                    }
            if event.get("event") != "loaded":
                raise BuildFailed(event)
            product.seek(0)
            if len(data := product.read(ROOM + 1)) > ROOM:
                raise BuildFailed({"error": f"The program is larger than {ROOM >> 20} MB.", "limit": "disk"})
            return data
