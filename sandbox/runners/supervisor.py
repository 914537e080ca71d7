"""Process 1 of a container. Takes one job at a time from the bot, and runs none of its code itself."""

import gc
import importlib
import os
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import cast

from agentcoder.sandbox.runners import confinement, scratch
from agentcoder.sandbox.runners.builds import BuildFailed, Builds
from agentcoder.sandbox.runners.job import Builder, Job, Json, Reporter, Runner
from agentcoder.sandbox.runners.meter import Account, Overdrawn
from agentcoder.sandbox.runners.stream import BotStream
from agentcoder.sandbox.runners.worker import CaseProcess, Stopped, garbled


class Run:
    """One job. A case that stops its worker costs only itself: a new worker takes the rest."""

    def __init__(self, job: Job, limits: Json) -> None:
        self.job = job
        self.limits = limits
        self.results: list[Json] = []
        self.reply: Json = {"results": self.results}
        self.patience = job.patience or len(job.cases)
        self.over = False

    def carry_out(self, work: Callable[[Job, Reporter], None], pulse: Callable[[], None]) -> Json:
        while not self.over:
            rest = replace(self.job, cases=self.job.cases[len(self.results) :])
            with closing(CaseProcess(work, rest, self.limits, pulse)) as worker:
                if self._load(worker):
                    self._follow(worker)
        return self.reply | {"results": []} if self.job.traced else self.reply

    def _load(self, worker: CaseProcess) -> bool:
        try:
            event = worker.next_event(max(self.job.cpu_seconds, self.limits["cpu_seconds"]))
            if event.get("event") not in ("loaded", "load_failed"):
                raise garbled()
        except Stopped as stop:
            event = {"error": f"While loading: {stop.message}", "limit": stop.limit}
        if event.get("event") == "loaded":
            self.over = not self.job.cases
        else:
            self.reply["load_failure"] = event
            self.over = True
        return not self.over

    def _follow(self, worker: CaseProcess) -> None:
        index = 0
        try:
            while not self.over:
                event = worker.next_event(self.limits["cpu_seconds"] if self._large else self.job.cpu_seconds)
                if index and event.get("event") == "afresh":
                    if self.job.traced:
                        self._give_up(index - 1)
                    return
                self._record(_result(event, index, worker.seals))
                index += 1
            if self.job.traced:
                event = worker.next_event(self.job.cpu_seconds)
                if event.get("event") == "afresh":
                    self._give_up(index - 1)
                self.reply |= {"reach": event.get("reach", {}), "coverage": event.get("coverage")}
        except Stopped as stop:
            if self.job.traced:
                self._give_up(index)
                return
            message, printed = ("shown", "printed") if self.job.kind == "call" else ("message", "detail")
            result = {"status": "limit", "limit": stop.limit, "cpu_seconds": stop.cpu_seconds}
            self._record(result | {message: stop.message, printed: worker.printed()})

    @property
    def _large(self) -> bool:
        """Whether the case in hand is."""
        return self.job.cases[len(self.results)] in self.job.large

    def _give_up(self, culprit: int) -> None:
        self.reply["stopped_at"] = culprit
        self.over = True

    def _record(self, result: Json) -> None:
        if self.job.kind == "call":
            self.patience -= result.get("status") == "limit"
        else:
            self.patience -= result.get("limit") in ("cpu", "wall") and not self._large
        self.results.append(result)
        failed = self.job.first_failure and result.get("status") != "passed"
        self.over = failed or self.patience <= 0 or len(self.results) == len(self.job.cases)


def _result(event: Json, index: int, seals: list[str]) -> Json:
    result = event.get("result")
    if event.get("index") != index or not isinstance(result, dict):
        raise garbled()
    if result.get("status") == "passed" and [event.get("seal")] != seals[index : index + 1]:
        raise garbled()
    return result


def _answer(job: Job, runner: Runner, builds: Builds | None, limits: Json, stream: BotStream) -> Json:
    account = Account(job.allowance)

    def pulse() -> None:
        stream.pulse()
        account.check()

    try:
        job = replace(job, built=builds.product(job, pulse)) if builds else job
        reply = Run(job, limits).carry_out(runner.prepare(job), pulse)
    except BuildFailed as failure:
        reply = {"load_failure": failure.event}
    except Overdrawn:
        reply = {"out_of_time": True}
    return reply | {"worked": account.total()}


def main() -> None:
    if os.getpid() != 1:
        sys.exit("The supervisor kills every other process, so it runs only as process 1 of a container.")
    stream = BotStream()
    setup = stream.receive()
    stream.token, limits = setup["token"], setup["limits"]
    module = importlib.import_module(f"{__package__}.{setup['language']}")
    runner = cast(Runner, getattr(module, "RUNNER", module))
    builds = None
    if isinstance(runner, Builder):
        builds = Builds(runner.build, limits)
        limits = limits | {"reserves_memory": runner.reserves_memory}
    sys.path.pop()  # the archive that this code came in, which is about to go
    scratch.wipe()
    confinement.confine_supervisor(limits, setup["user"])
    runner.warm_up()
    scratch.wipe()
    stream.send(confinement.observed())
    gc.freeze()
    gc.enable()  # it was off for the imports, which leave little to collect
    while True:
        gc.freeze()  # a collection in a worker would otherwise copy every inherited page
        stream.send(_answer(Job(**stream.receive()), runner, builds, limits, stream))
