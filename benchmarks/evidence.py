"""What agreement and evidence cost a request that is right the first time.

    python -m benchmarks.evidence

The model answers at once. `paper` with nothing measured runs one program and its tests. `careful` adds the
second program, their comparison, coverage, mutants and assumptions.
"""

import asyncio
import time
from statistics import median

from agentcoder.agents.engine import solve
from agentcoder.agents.request import Options, Request
from agentcoder.sandbox.factory import SandboxConfig, open_sandbox
from tests.scripted import REQUEST, right_at_once

REPEATS = 7


async def ignore(event):
    pass


async def timed(sandbox, options, name):
    """Each run has a name of its own, so that nothing is remembered from the last."""
    model = right_at_once()
    answer = model.reply
    model.reply = lambda purpose, text="": answer(purpose, text).replace("batches(", f"{name}(")
    request = Request(text=REQUEST.replace("batches(", f"{name}("))
    await sandbox.warm_up("python")
    started = time.monotonic()
    result = await solve(request, options, model=model, sandbox=sandbox, emit=ignore)
    assert (result.verdict, result.rounds) == ("verified", 1)
    return time.monotonic() - started, result.usage


async def main():
    medians = []
    async with open_sandbox(SandboxConfig(), print) as sandbox:
        for options in (Options(strategy="paper", measure=False), Options(strategy="careful")):
            runs = [await timed(sandbox, options, f"batches_{number}") for number in range(REPEATS)]
            medians.append(median(seconds for seconds, _ in runs))
            print(f"{options.strategy}: {medians[-1]:.2f} s, {runs[0][1]}")
    print(f"added: {medians[1] - medians[0]:.2f} s")


if __name__ == "__main__":
    asyncio.run(main())
