"""Keeps replies, so that a task that runs again pays for no call twice."""

import hashlib
from typing import Protocol

from agentcoder.agents.models.protocol import Model, Prompt, Reply


class Storage(Protocol):
    """The replies of one task. A key may come again with another digest."""

    async def get(self, key: str, digest: str) -> Reply | None: ...

    async def put(self, key: str, digest: str, reply: Reply) -> None: ...


class Journal:
    """A model that answers from storage where it has seen the same prompt under the same key."""

    def __init__(self, model: Model, storage: Storage) -> None:
        self._model = model
        self._storage = storage

    async def complete(self, prompt: Prompt) -> Reply:
        key, digest = str(prompt.key), hashlib.sha256(ascii(prompt.model_dump()).encode()).hexdigest()
        reply = await self._storage.get(key, digest)
        if reply is None:
            reply = await self._model.complete(prompt)
            await self._storage.put(key, digest, reply)
        return reply
