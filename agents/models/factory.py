"""Chooses between an endpoint and the embedded model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agentcoder.agents.models.config import ModelConfig, Progress
from agentcoder.agents.models.protocol import Model


@asynccontextmanager
async def open_model(config: ModelConfig, progress: Progress = lambda step: None) -> AsyncIterator[Model]:
    """An endpoint is not contacted before the first call. The embedded model is fetched and started now."""
    # Importing openai takes about a second, which commands that only read settings should not pay.
    from agentcoder.agents.models.embedded import EmbeddedModel
    from agentcoder.agents.models.endpoint import Endpoint

    async with EmbeddedModel(config, progress) if config.embedded else Endpoint(config) as model:
        yield model


async def check_model(config: ModelConfig) -> str:
    """One sentence on the model, or a ModelError. It makes one tiny call per model, and downloads nothing."""
    from agentcoder.agents.models.embedded import readiness
    from agentcoder.agents.models.endpoint import Endpoint

    if config.embedded:
        return readiness(config.local_model)
    async with Endpoint(config) as endpoint:
        return f"{' and '.join(await endpoint.probe())} answered at {config.host}."
