"""The whole bot in one process: the chat platforms, delivery, a worker and the health check."""

import asyncio
import gc
import logging
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from agentcoder.agents.models.factory import Preparing
from agentcoder.bot import logs, metrics
from agentcoder.bot.conversation.incoming import Listener
from agentcoder.bot.conversation.listener import Conversation
from agentcoder.bot.delivery.chat import Chat
from agentcoder.bot.delivery.deliverer import Deliverer
from agentcoder.bot.delivery.prices import Prices
from agentcoder.bot.errors import StoreError, UsageError
from agentcoder.bot.health import open_health
from agentcoder.bot.jobs.run import Engine
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.jobs.worker import open_worker
from agentcoder.bot.settings import Settings
from agentcoder.bot.store.database import Store, open_store
from agentcoder.bot.store.locks import lead, sole_server
from agentcoder.bot.wiring import open_engine

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 3


class Platform(Chat, Protocol):
    ready: asyncio.Event

    async def run(self, listener: Listener) -> None: ...


@dataclass(frozen=True)
class Bot:
    settings: Settings
    store: Store
    jobs: Jobs
    chats: Sequence[Platform]
    health: str | None  # host and port


def platforms(settings: Settings) -> list[Platform]:
    """Each platform that has tokens. The SDK of any other is not even imported."""
    chats: list[Platform] = []
    if settings.slack_bot_token or settings.slack_app_token or settings.slack_signing_secret:
        from agentcoder.bot.slack.client import SlackChat

        chats.append(SlackChat(settings))
    if settings.discord_token:
        from agentcoder.bot.discord.client import DiscordChat

        chats.append(DiscordChat(settings))
    return chats


async def serve(settings: Settings, chats: Sequence[Platform]) -> None:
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
    settings: Settings, chats: Sequence[Platform], engine: Engine | None = None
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
        listener = Conversation(store, worker.jobs, {chat.platform: chat for chat in chats}, policy)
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


async def _deliver(store: Store, chat: Platform, prices: Prices) -> None:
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
