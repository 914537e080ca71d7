"""`agentcoder serve` and `agentcoder worker` as real processes, which can be killed and frozen."""

import asyncio
import json
import os
import sys
from contextlib import suppress

PATIENCE = 120  # seconds; generous, since only a failure waits it out

_MAIN = """
from agentcoder.bot.cli.app import main
from agentcoder.bot.jobs import worker
worker.BEAT_SECONDS = {beat} or worker.BEAT_SECONDS
main()
"""


class BotProcess:
    """`lines` holds its log, across restarts.

    `beat` quickens the heartbeat, and with it a failover. `prelude` is Python that it runs first.
    """

    def __init__(self, command, env, *, beat=None, prelude=""):
        clean = {
            k: v
            for k, v in os.environ.items()
            if not k.startswith(("AGENTCODER", "OPENAI", "SLACK", "DISCORD"))
        }
        self._env = clean | {"AGENTCODER_HEALTH_LISTEN": "127.0.0.1:0"} | {k: str(v) for k, v in env.items()}
        self._arguments = ["-c", prelude + _MAIN.format(beat=beat), command]
        self.lines = []

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.kill()

    async def start(self):
        self._since = len(self.lines)
        home = self._env["AGENTCODER_HOME"]
        os.makedirs(home, exist_ok=True)  # noqa: PTH103
        self.process = await asyncio.create_subprocess_exec(
            sys.executable,
            *self._arguments,
            env=self._env,
            cwd=home,
            stderr=asyncio.subprocess.PIPE,
            limit=2**22,
        )
        self._reading = asyncio.create_task(self._read())

    async def kill(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.exited()

    async def exited(self):
        await self._reading
        return await self.process.wait()

    async def logged(self, message, **fields):
        """Wait until it has logged this since its latest start, and give the line."""

        wanted = {"message": message, **fields}.items()

        def find():
            found = next((line for line in self.lines[self._since :] if wanted <= line.items()), None)
            assert found or not self._reading.done(), f"It ended without {message!r}: {self.lines[-5:]}"
            return found

        return await until(find)

    async def _read(self):
        async for raw in self.process.stderr:
            try:
                self.lines.append(json.loads(raw))
            except ValueError:
                self.lines.append({"message": raw.decode(errors="replace").rstrip(), "level": "raw"})


async def until(condition, patience=PATIENCE):
    """Wait until `condition()`, which may be async, gives something true, and give that."""
    async with asyncio.timeout(patience):
        while True:
            value = condition()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(0.02)
