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
from contextlib import suppress
from pathlib import Path
from statistics import median

import docker

from agentcoder.bot.core.place import Place
from agentcoder.bot.store.database import open_store
from agentcoder.sandbox.docker import LABEL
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

# Has the bot log when each run in the sandbox begins and ends.
STOPWATCH = """
import json, sys, time
from agentcoder.sandbox.pool import Lease

async def timed(lease, request, exchange=Lease.exchange):
    began = time.time()
    reply = await exchange(lease, request)
    print(json.dumps({"sandbox": [began, time.time()]}), file=sys.stderr)
    return reply

Lease.exchange = timed
"""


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


def own_seconds(start, end, model, serve):
    """For how much of a lone task the model or the sandbox was at work."""
    calls = [(called, called + model.delay) for called in model.called_at]
    runs = [line["sandbox"] for line in serve.lines if "sandbox" in line]
    total, counted = 0, start
    for began, ended in sorted(map(tuple, calls + runs)):
        if start <= began <= end and ended > counted:
            total += ended - max(began, counted)
            counted = ended
    return total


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
    model, own = SteadyModel(MODEL_SECONDS), None
    print("at once | first reply p95 ms | added median ms | all done s | per minute | bot MB | containers MB")
    async with SlackServer() as slack, running(model, [slack], prelude=STOPWATCH) as (serve,):
        await converse(slack, 1)  # the first task imports what it needs
        for at_once in sorted({1, *options.at_once}):
            peaks = [0]
            watching = asyncio.create_task(watch_containers(peaks))
            waves = []
            for _ in range(max(1, min(options.repeats, 20 // at_once))):
                await asyncio.sleep(REST_SECONDS)
                waves.append(await converse(slack, at_once))
            watching.cancel()
            moments = [each for wave in waves for each in wave]
            first = sorted(reply - start for start, reply, _ in moments)[math.ceil(0.95 * len(moments)) - 1]
            if at_once == 1:
                owns = [own_seconds(start, end, model, serve) for start, _, end in moments]
                own = median(owns)
            else:
                owns = [own] * len(moments)
            added = median(end - start - own for (start, _, end), own in zip(moments, owns, strict=True))
            rate = median(map(per_minute, waves))
            memory = int(re.search(r"VmHWM:\s*(\d+)", _proc(serve, "status"))[1]) * 1024 / 1e6
            figures = (at_once, first * 1000, added * 1000, 60 * at_once / rate, rate, memory, max(peaks))
            print(" | ".join(f"{figure:.0f}" for figure in figures), flush=True)
    print(f"The model and the sandbox take {own * 1000:.0f} ms of a lone task.")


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


def cpu_seconds(process):
    fields = _proc(process, "stat").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def idle(options):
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
