"""A bystander's request, alone and then among five people who cost the bot all that they can.

    python -m benchmarks.fairness [--alone 5]

The code of two sleeps in every test, that of two spins, and the fifth sends 100 kB messages. Each asks again
at once. Exits 1 if a bystander takes over 3 times as long as alone, or the event loop is blocked over 250 ms.
"""

import argparse
import asyncio
import sys
import time
from collections import defaultdict
from itertools import cycle
from statistics import median

from benchmarks.jobs import REST_SECONDS, converse
from benchmarks.rig import BurdenedModel, running, slow_users
from tests.servers.slack import SlackServer

MODEL_SECONDS = 1.0
MOST_SLOWDOWN, LONGEST_BLOCK = 3, 0.25

# Has the bot log how late its event loop was for a tick.
TICKER = """
import asyncio, json, sys, threading, time

def tick(loop, due):
    if (late := time.time() - due) > 0.005:
        sys.stderr.write(json.dumps({"late": late, "due": due}) + "\\n")
    loop.call_later(0.005, tick, loop, time.time() + 0.005)

def run_forever(loop, run_forever=asyncio.BaseEventLoop.run_forever):
    if threading.current_thread() is threading.main_thread():
        loop.call_soon(tick, loop, time.time())
    run_forever(loop)

asyncio.BaseEventLoop.run_forever = run_forever
"""


async def measure(alone):
    crowd, took, model = slow_users(), defaultdict(list), BurdenedModel(MODEL_SECONDS)

    async def seconds(*request, **how):
        [(asked, _, ended)] = await converse(slack, 1, *request, **how)
        return ended - asked

    async def bystand():
        await asyncio.sleep(REST_SECONDS)
        return await seconds()

    async def pester(number, name):
        for request in cycle(crowd[name]):
            took[name].append(await seconds(request, "erified", user=f"heavy{number}"))

    async with SlackServer() as slack, running(model, [slack], prelude=TICKER) as (serve,):
        _, *lone = [await bystand() for _ in range(1 + alone)]  # the first imports what it needs
        began, among = time.time(), []
        async with asyncio.TaskGroup() as group:
            pests = [group.create_task(pester(*each)) for each in enumerate(crowd)]
            while not all(len(took[name]) >= len(requests) for name, requests in crowd.items()):
                among.append(await bystand())
            for pest in pests:
                pest.cancel()
        block = max((line["late"] for line in serve.lines if line.get("due", 0) > began), default=0)
    return lone, among, block, took


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--alone", type=int, default=5)
    lone, among, block, took = asyncio.run(measure(parser.parse_args().alone))
    for name, times in took.items():
        print(f"{name:16}{len(times)} ended, in a median of {median(times):.1f} s")
    usual = median(lone)
    print(f"a bystander alone: {usual:.1f} s, of which the model takes {2 * MODEL_SECONDS:.1f} s")
    for name, seconds in (("median", median(among)), ("worst", max(among))):
        print(f"{name} of {len(among)} among them: {seconds:.1f} s, {seconds / usual:.2f} times as long")
    print(f"longest block of the event loop: {1000 * block:.0f} ms")
    sys.exit(max(among) > MOST_SLOWDOWN * usual or block > LONGEST_BLOCK)


if __name__ == "__main__":
    main()
