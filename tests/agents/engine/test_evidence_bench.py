"""The generator of inputs runs in Python, so a task in another language changes its session."""

import asyncio
from contextlib import asynccontextmanager

from agentcoder.agents.roles.executor import Bench


async def test_runs_that_start_together_after_a_change_of_language_share_one_open_session():
    log = []

    class Sandbox:
        @asynccontextmanager
        async def session(self, language):
            log.append(f"open {language}")
            yield object()
            await asyncio.sleep(0)
            log.append(f"close {language}")

    async with Bench(Sandbox()) as bench:
        await bench.session("python")
        one, other = await asyncio.gather(bench.session("go"), bench.session("go"))
        assert one is other and log == ["open python", "close python", "open go"]
