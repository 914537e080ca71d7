"""How the running bot performs, with real containers and the local Slack server. Linux only.

python -m benchmarks.jobs load [--at-once 1 10 100]   latency, throughput and memory
python -m benchmarks.jobs workers [--questions]       one worker against two
python -m benchmarks.jobs history                     an empty database against a full one
python -m benchmarks.jobs idle                        CPU at rest, and the time of --help
"""

import argparse
import asyncio
import itertools
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from statistics import median

import docker

from agentcoder.agents.engine import solve
from agentcoder.agents.request import Options, Request
from agentcoder.bot.place import Place
from agentcoder.bot.store.database import open_store
from agentcoder.sandbox.docker import LABEL
from agentcoder.sandbox.factory import SandboxConfig, open_sandbox
from benchmarks.rig import QUESTION, SteadyModel, is_final, running
from tests.bot.store.samples import add_history
from tests.scripted import REQUEST
from tests.servers.discord import DiscordServer
from tests.servers.postgres import Postgres
from tests.servers.slack import SlackServer

MODEL_SECONDS = 2.0
PATIENCE = 600
REST_SECONDS = 2  # between tasks, for the last one's container to go and a spare to start
_people = itertools.count()


async def converse(slack, at_once, request=REQUEST, verdict="Verified", user=None):
    """Each by a new person, or by `user`. Gives the moments of each request, first reply and result."""
    asked = await asyncio.gather(
        *(slack.mention(request, user=user or f"user{next(_people)}") for _ in range(at_once))
    )
    moments = []
    for message in asked:
        async with asyncio.timeout(PATIENCE):
            while not (finals := [post for post in slack.posts(message) if is_final(post)]):  # noqa: ASYNC110
                await asyncio.sleep(0.25)  # the moments come from the messages, so seldom is enough
        assert verdict in finals[0].text, finals[0].text
        moments.append([float(post.id) for post in (message, slack.posts(message)[0], finals[0])])
    return moments


def per_minute(moments):
    return 60 * len(moments) / (max(end for *_, end in moments) - min(start for start, *_ in moments))


class Stopwatch:
    """Stands in front of a model and a sandbox, and adds up the time during which either is at work."""

    compact = False

    def __init__(self, model, sandbox):
        self._model, self._sandbox, self.packages = model, sandbox, sandbox.packages
        self._busy, self.seconds = 0, 0.0

    async def _timed(self, work):
        self.seconds -= 0 if self._busy else time.monotonic()
        self._busy += 1
        try:
            return await work
        finally:
            self._busy -= 1
            self.seconds += 0 if self._busy else time.monotonic()

    def complete(self, prompt):
        return self._timed(self._model.complete(prompt))

    @asynccontextmanager
    async def session(self, language):
        opening = self._sandbox.session(language)
        self._session = await self._timed(opening.__aenter__())
        try:
            yield self
        finally:
            await self._timed(opening.__aexit__(None, None, None))

    def test(self, *arguments, **options):
        return self._timed(self._session.test(*arguments, **options))

    def call(self, *arguments, **options):
        return self._timed(self._session.call(*arguments, **options))


async def own_seconds(times):
    """The model's and the sandbox's own time for one task, with no bot around the engine."""

    async def ignore(event):
        pass

    found = []
    async with open_sandbox(SandboxConfig(backend="docker")) as sandbox:
        for _ in range(times):
            await asyncio.sleep(REST_SECONDS)
            watch = Stopwatch(SteadyModel(MODEL_SECONDS), sandbox)
            await solve(Request(text=REQUEST), Options(), model=watch, sandbox=watch, emit=ignore)
            found.append(watch.seconds)
    return median(found)


async def watch_containers(peaks):
    api = docker.from_env().api

    def megabytes():
        total = 0
        for container in api.containers(filters={"label": LABEL}):
            with suppress(docker.errors.APIError, ValueError):
                total += api.stats(container["Id"], stream=False, one_shot=True)["memory_stats"].get(
                    "usage", 0
                )
        return total / 1e6

    while True:
        await asyncio.sleep(2)
        peaks.append(await asyncio.to_thread(megabytes))


async def load(options):
    own = await own_seconds(options.repeats)
    print(f"The model and the sandbox take {own * 1000:.0f} ms of a task.")
    print("at once | first reply p95 ms | added median ms | all done s | per minute | bot MB | containers MB")
    async with SlackServer() as slack, running(SteadyModel(MODEL_SECONDS), [slack]) as (serve,):
        await converse(slack, 1)  # the first task imports what it needs
        for at_once in options.at_once:
            peaks = [0]
            watching = asyncio.create_task(watch_containers(peaks))
            waves = []
            for _ in range(max(1, min(options.repeats, 20 // at_once))):
                await asyncio.sleep(REST_SECONDS)
                waves.append(await converse(slack, at_once))
            watching.cancel()
            moments = [each for wave in waves for each in wave]
            first = sorted(reply - start for start, reply, _ in moments)[math.ceil(0.95 * len(moments)) - 1]
            added = median(end - start for start, _, end in moments) - own
            rate = median(map(per_minute, waves))
            memory = int(re.search(r"VmHWM:\s*(\d+)", _proc(serve, "status"))[1]) * 1024 / 1e6
            figures = (at_once, first * 1000, added * 1000, 60 * at_once / rate, rate, memory, max(peaks))
            print(" | ".join(f"{figure:.0f}" for figure in figures), flush=True)


async def workers(options):
    """On few cores the sandbox is a limit too. A question needs only a slot and the model."""
    asking = (QUESTION, "Answer") if options.questions else (REQUEST, "Verified")
    rates = []
    with Postgres(durable=True) as postgres:
        for count in (1, 2):
            settings = {"database_url": postgres.emptied(), "worker_slots": 1, "serve": {"worker_slots": 0}}
            async with (
                SlackServer() as slack,
                running(SteadyModel(MODEL_SECONDS), [slack], workers=count, **settings),
            ):
                await converse(slack, count, *asking)
                rates.append(per_minute(await converse(slack, 2 * options.repeats + 2, *asking)))
            print(f"{count} of one slot: {rates[-1]:.1f} tasks per minute", flush=True)
    print(f"ratio: {rates[1] / rates[0]:.2f}")


async def history(options):
    async def start_ms(slack, model):
        delays = []
        for _ in range(4 * options.repeats):
            [(asked, *_)] = await converse(slack, 1, QUESTION, "Answer", "ada")
            delays.append(model.called_at[-1] - asked)
        return 1000 * median(delays)

    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        for url in (f"sqlite:///{folder}/agentcoder.db", postgres.emptied()):
            model = SteadyModel(0)
            async with SlackServer() as slack, open_store(url) as store:
                async with running(model, [slack], database_url=url):
                    empty = await start_ms(slack, model)
                here = Place(platform="slack", workspace=slack.workspace, channel=slack.id_of("general"))
                await store.write(add_history, options.stored, here, slack.id_of("ada"))
                async with running(model, [slack], database_url=url):
                    full = await start_ms(slack, model)
            kind = url.partition(":")[0]
            print(
                f"{kind}, mention to model call: {empty:.0f} ms, {full:.0f} ms with {options.stored} stored"
            )


async def idle(options):
    def cpu_seconds(process):
        fields = _proc(process, "stat").rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    with Postgres(durable=True) as postgres:
        for kind, url in (("sqlite", None), ("postgresql", postgres.emptied())):
            async with (
                SlackServer() as slack,
                DiscordServer(spec=False) as discord,
                running(SteadyModel(0), [slack, discord], database_url=url) as (serve,),
            ):
                await asyncio.sleep(3)
                for minute in ("first", "second"):  # DBOS polls more often in its first
                    before = cpu_seconds(serve)
                    await asyncio.sleep(60)
                    share = (cpu_seconds(serve) - before) / 60
                    print(f"{kind}, idle, {minute} minute: {share:.1%} of a core", flush=True)
    print(f"--help: {1000 * median(_time_help() for _ in range(2 * options.repeats + 1)):.0f} ms")


def _time_help():
    started = time.monotonic()
    subprocess.run([Path(sys.executable).with_name("agentcoder"), "--help"], capture_output=True, check=True)
    return time.monotonic() - started


def _proc(process, name):
    return Path(f"/proc/{process.process.pid}/{name}").read_text()


def main():
    benchmarks = {benchmark.__name__: benchmark for benchmark in (load, workers, history, idle)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--at-once", type=int, nargs="+", default=[1, 10, 100])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--stored", type=int, default=100_000)
    parser.add_argument("--questions", action="store_true")
    options = parser.parse_args()
    asyncio.run(benchmarks[options.benchmark](options))


if __name__ == "__main__":
    main()
