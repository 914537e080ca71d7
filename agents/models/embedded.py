"""The model that agentcoder serves itself, from a child process, when no endpoint is set."""

import asyncio
import json
import os
import secrets
import sys
import tempfile
from contextlib import AsyncExitStack, suppress
from importlib.util import find_spec
from typing import Self

from pydantic import SecretStr

from agentcoder.agents.models import weights
from agentcoder.agents.models.config import FEW_CORES, ModelConfig, Preparing, Progress
from agentcoder.agents.models.endpoint import Endpoint
from agentcoder.agents.models.protocol import ModelError, Prompt, Reply
from agentcoder.sandbox.cores import usable_cores

# On few cores, calls gain nothing from running at once. In turn, they share one reading of the request.
SLOTS = 4 if usable_cores() > FEW_CORES else 1
_PACKAGES = ("xllamacpp", "huggingface_hub", "gguf", "ml_dtypes", "numpy", "safetensors")


def readiness(name: str | None) -> str:
    _require_packages()
    if path := weights.cached(name):
        return f"The embedded model {path.stem} is ready."
    return f"The embedded model {name or weights.DEFAULTS[0]} will be downloaded on first use."


def _require_packages() -> None:
    if not all(map(find_spec, _PACKAGES)):
        raise ModelError(
            "No model is set up: set OPENAI_API_KEY or OPENAI_BASE_URL, "
            "or install agentcoder with its `local` extra for the embedded model."
        )


class EmbeddedModel:
    def __init__(self, config: ModelConfig, progress: Progress) -> None:
        self._config = config
        self._progress = progress
        self._slots = asyncio.Semaphore(SLOTS)  # a call's deadline starts when it has a slot
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._child: asyncio.subprocess.Process | None = None
        self._endpoint: Endpoint | None = None

    async def __aenter__(self) -> Self:
        _require_packages()
        await self._serving()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._running.aclose()

    async def complete(self, prompt: Prompt) -> Reply:
        if prompt.compact is None:
            return Reply(text="")
        async with self._slots:
            endpoint, child = await self._serving(), self._child
            try:
                return await endpoint.complete(prompt)
            except ModelError as error:
                if child is None or child.returncode is None:
                    raise
                raise ModelError(
                    "The embedded model stopped, perhaps for lack of memory: free some and try again.",
                    transient=True,
                ) from error

    async def _serving(self) -> Endpoint:
        """Starts the server, or starts it again after it died."""
        async with self._starting:
            if self._endpoint and self._child and self._child.returncode is None:
                return self._endpoint
            await self._running.aclose()
            self._endpoint = None
            key = secrets.token_urlsafe(24)
            try:
                address = await self._start(key)
            except BaseException:
                await self._running.aclose()
                raise
            config = ModelConfig(
                api_key=SecretStr(key),
                base_url=f"{address}/v1",
                model="embedded",
                deadline_seconds=self._config.deadline_seconds,
            )
            self._endpoint = await self._running.enter_async_context(Endpoint(config, embedded=True))
            return self._endpoint

    async def _start(self, key: str) -> str:
        log = self._running.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
        # -P keeps files in the working folder, which may be generated code, from being imported.
        self._child = child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "agentcoder.agents.models.server"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            # Threads that spin while they wait are several times slower once anything else wants a core.
            env={"OMP_WAIT_POLICY": "passive", **os.environ},
            start_new_session=True,
        )
        self._running.push_async_callback(_end, child)
        assert child.stdin and child.stdout
        order = {"name": self._config.local_model, "key": key, "slots": SLOTS}
        child.stdin.write(json.dumps(order).encode() + b"\n")
        async for line in child.stdout:
            news = json.loads(line)
            if "address" in news:
                return str(news["address"])
            if "error" in news:
                raise ModelError(news["error"])
            self._progress(Preparing(**news))
        status = await child.wait()
        log.seek(0)
        last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
        raise ModelError(
            f"The embedded model could not start ({last_words or f'exit status {status}'}): "
            "free some memory, or set OPENAI_API_KEY or OPENAI_BASE_URL to use another."
        )


async def _end(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        child.kill()
    await child.communicate()
