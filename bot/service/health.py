"""`/healthz` and `/metrics`."""

import asyncio
import errno
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.jobs import metrics
from agentcoder.bot.store.database import Store
from agentcoder.bot.store.soundness import Examiner

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 3


@asynccontextmanager
async def open_health(
    settings: Settings, store: Store, connected: Mapping[str, asyncio.Event]
) -> AsyncIterator[str | None]:
    """Gives the address that it listens on."""
    examiner = Examiner(store)

    async def health(request: web.Request) -> web.Response:
        parts = {"database": False} | {platform: event.is_set() for platform, event in connected.items()}
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await examiner.glance()
            parts["database"] = True
        except (StoreError, TimeoutError) as error:
            log.warning("%s", str(error) or "The database gave the health check no answer in time.")
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def figures(request: web.Request) -> web.Response:
        with suppress(StoreError, TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await store.read(metrics.refresh)
        return web.Response(body=generate_latest(), headers={"Content-Type": CONTENT_TYPE_LATEST})

    app = web.Application()
    app.add_routes([web.get("/healthz", health), web.get("/metrics", figures)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    scanning = asyncio.create_task(examiner.keep_scanning())
    try:
        yield await _listen(runner, settings)
    finally:
        scanning.cancel()
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: Settings) -> str | None:
    host, _, port = settings.health_listen.rpartition(":")
    try:
        await web.TCPSite(runner, host.strip("[]"), int(port)).start()
    except OSError as error:
        problem = f"Cannot listen on {settings.health_listen}: set AGENTCODER_HEALTH_LISTEN to a free port."
        # A second worker on one machine needs no settings of its own.
        if error.errno != errno.EADDRINUSE or "health_listen" in settings.model_fields_set:
            raise UsageError(problem) from error
        log.warning(problem)
        return None
    address = f"{host}:{runner.addresses[0][1]}"
    log.info("health and metrics listening", extra={"address": address})
    return address
