"""This checkout beside release 0.1.0: the running bot, real containers and the same scripted work.

    python -m benchmarks.speed [--at-once 100] [--alone 5]

Linux only. Exits 1 unless it does 1.5 times the tasks per minute, and takes 0.6 of the time from the
last reply of the model to the result.
"""

import argparse
import asyncio
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.jobs import MODEL_SECONDS, REST_SECONDS, converse, cpu_seconds, per_minute
from benchmarks.rig import SteadyModel, running
from tests.bot.processes import until
from tests.scripted import RIGHT, fenced
from tests.servers.slack import SlackServer

RELEASE = "a056af0"
CHECKOUT = Path(__file__).resolve().parents[1]
RATE, LAST_REPLY = "tasks per minute", "last reply to result, ms"
LEAST_RATE, MOST_DELAY = 1.5, 0.6
GENERATOR = fenced("""
def case(rng, size):
    return f"batches({[rng.randint(-9, 9) for _ in range(size)]}, {rng.randint(1, size + 2)})"
""")

# Has the bot run from `source`, and log each run and the CPU time of the lone tasks' containers.
METERS = """
import itertools, json, sys
sys.path.insert(0, {source!r})
from agentcoder.sandbox import docker, pool
assert pool.__file__.startswith({source!r})

closed = itertools.count()

def log(**line):
    sys.stderr.write(json.dumps(line) + "\\n")

async def exchange(lease, request, exchange=pool.Lease.exchange):
    log(sandbox_run=1)
    return await exchange(lease, request)

def close(stream, close=docker.Attached.close):
    log(container=1)
    if next(closed) <= {alone}:  # asking costs CPU too, so not during the burst
        stats = stream._api.stats(stream.container, stream=False, one_shot=True)
        log(container_cpu=stats["cpu_stats"]["cpu_usage"]["total_usage"] / 1e9)
    close(stream)

pool.Lease.exchange, docker.Attached.close = exchange, close
"""


class Model(SteadyModel):
    """The replies of a wave all end at once, so nothing is gained by starting on the first."""

    def __init__(self, **replies):
        super().__init__(MODEL_SECONDS)
        self.replies = replies

    async def complete(self, prompt):
        reply = await super().complete(prompt)
        return reply.model_copy(update={"text": self.replies.get(prompt.key.purpose, reply.text)})


async def measure(folder, model, options):
    prelude = METERS.format(source=str(folder / ".src"), alone=options.alone)
    async with SlackServer() as slack, running(model, [slack], prelude=prelude) as (serve,):

        def logged(name):
            return [line[name] for line in serve.lines if name in line]

        def spent():
            return {
                "sandbox runs per task": sum(logged("sandbox_run")),
                "containers per task": sum(logged("container")),
                "CPU s per task: the bot": cpu_seconds(serve),
                "CPU s per task: the whole machine": busy_seconds(),
            }

        delays, model.delay = [], 0.2  # the model's time is no part of this figure
        for _ in range(1 + options.alone):  # the first task imports what it needs
            [(*_, ended)] = await converse(slack, 1)
            delays.append(ended - model.called_at[-1] - model.delay)
            await asyncio.sleep(REST_SECONDS / 2)
        await until(lambda: len(logged("container_cpu")) >= len(delays))
        before, model.delay = spent(), MODEL_SECONDS
        rate = per_minute(await converse(slack, options.at_once))
        await until(lambda: len(logged("container")) >= len(delays) + options.at_once)
        costs = {name: (total - before[name]) / options.at_once for name, total in spent().items()}
        costs["CPU s of a lone task's container"] = median(logged("container_cpu")[1:])
    return {RATE: rate, LAST_REPLY: 1000 * median(delays[1:]), **costs}


def busy_seconds():
    """With Docker's daemon and the local servers, and whatever else is running."""
    user, nice, system, _, _, *interrupts = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + sum(interrupts)) / os.sysconf("SC_CLK_TCK")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--at-once", type=int, default=100)
    parser.add_argument("--alone", type=int, default=5, help="lone tasks, for the time after the last reply")
    options = parser.parse_args()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
        old = asyncio.run(measure(Path(folder), Model(read=RIGHT), options))
    new = asyncio.run(measure(CHECKOUT, Model(inputs=GENERATOR), options))
    print(f"{'':36}{RELEASE:>10}{'here':>10}{'ratio':>8}")
    for name in new:
        print(f"{name:36}{old[name]:10.2f}{new[name]:10.2f}{new[name] / old[name]:8.2f}")
    sys.exit(new[RATE] < LEAST_RATE * old[RATE] or new[LAST_REPLY] > MOST_DELAY * old[LAST_REPLY])


if __name__ == "__main__":
    main()
