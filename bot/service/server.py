"""The whole bot in one process: the chat platforms, delivery, a worker and the health check."""

import asyncio
import gc
import logging
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from agentcoder.agents.models.config import Preparing
from agentcoder.bot.conversation.listener import Reception
from agentcoder.bot.core import logs
from agentcoder.bot.core.chat import Connection
from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.core.prices import Prices
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.delivery.deliverer import Deliverer
from agentcoder.bot.jobs import metrics
from agentcoder.bot.jobs.run import Engine
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.jobs.wiring import open_engine
from agentcoder.bot.jobs.worker import open_worker
from agentcoder.bot.service.health import open_health
from agentcoder.bot.store.database import Store, open_store
from agentcoder.bot.store.locks import lead, sole_server

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 3


@dataclass(frozen=True)
class Bot:
    settings: Settings
    store: Store
    jobs: Jobs
    chats: Sequence[Connection]
    health: str | None  # host and port


async def serve(settings: Settings, chats: Sequence[Connection]) -> None:
    """Until SIGTERM or Ctrl-C. A second signal ends the process at once, which loses nothing either."""
    logs.configure(settings.log_level, settings.secrets)
    if settings.worker_slots == 0 and not settings.shared:
        raise UsageError("AGENTCODER_WORKER_SLOTS is 0, so no task would run: raise it, or use PostgreSQL.")
    if settings.worker_slots != 0 and settings.models.embedded:
        log.warning("The embedded model is slow and weak: for a team, set OPENAI_API_KEY or OPENAI_BASE_URL.")
    if settings.sandbox == "auto":  # strangers' code gets the weaker sandbox only by the admin's choice
        settings = settings.model_copy(update={"sandbox": "docker"})
    async with open_bot(settings, chats):
        gc.freeze()  # or each full collection walks all that was imported, while requests wait
        await _signalled()
    log.info("stopped")


@asynccontextmanager
async def open_bot(
    settings: Settings, chats: Sequence[Connection], engine: Engine | None = None
) -> AsyncIterator[Bot]:
    policy = settings.policy()
    async with AsyncExitStack() as stack:
        store = await stack.enter_async_context(open_store(settings.database))
        stack.enter_context(sole_server(store))
        connected = {chat.platform: chat.ready for chat in chats}
        health = await stack.enter_async_context(open_health(settings, store, connected))
        if engine is None and settings.worker_slots != 0:
            engine = await stack.enter_async_context(open_engine(settings, log.info, _log_step))
        worker = await stack.enter_async_context(open_worker(settings, store, engine))
        listener = Reception(store, worker.jobs, {chat.platform: chat for chat in chats}, policy)
        try:
            async with asyncio.TaskGroup() as group:
                duties = [group.create_task(chat.run(listener)) for chat in chats]
                duties += [group.create_task(_deliver(store, chat, policy.prices)) for chat in chats]
                yield Bot(settings, store, worker.jobs, chats, health)
                # The platforms stay connected meanwhile: results go out, and new requests are stored.
                await worker.drain()
                if chats and settings.drain_seconds:
                    await _flush(store)
                for duty in duties:
                    duty.cancel()
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None


async def _deliver(store: Store, chat: Connection, prices: Prices) -> None:
    await chat.ready.wait()
    log.info("connected", extra={"platform": chat.platform})
    await lead(store, f"deliver to {chat.platform}", Deliverer(store, chat, prices).run)


async def _flush(store: Store) -> None:
    """What is not posted by then is posted after the next start."""
    with suppress(TimeoutError, StoreError):
        async with asyncio.timeout(_FLUSH_SECONDS):
            async for _ in store.changes(0.25):
                if not await store.read(metrics.undelivered_results):
                    return


async def _signalled() -> None:
    loop, received = asyncio.get_running_loop(), asyncio.Event()
    signals = (signal.SIGTERM, signal.SIGINT)
    for number in signals:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(received.set))
    try:
        await received.wait()
    finally:
        for number in signals:
            signal.signal(number, signal.SIG_DFL)


def _log_step(step: Preparing) -> None:
    if not step.done:
        log.info("%s", step.message)
