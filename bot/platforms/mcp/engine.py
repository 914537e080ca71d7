"""The one warm engine. It starts in the background, so that the client never waits for it to say hello."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from agentcoder.agents.models.config import Preparing
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.jobs.service import Jobs
from agentcoder.bot.jobs.wiring import open_local
from agentcoder.bot.projects.settings import own_settings

Tell = Callable[[str], None]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Started:
    settings: Settings
    jobs: Jobs


class WarmEngine:
    """After a failure, the next call reads the settings again and starts anew, so a fix needs no restart."""

    def __init__(self) -> None:
        self._listeners: list[Tell] = []
        self._news = "Starting the sandbox and the model."
        self._start()

    async def ready(self, tell: Tell) -> Started:
        if self._running.done():
            self._start()
        opening = self._opening
        if not opening.done():
            tell(self._news)
        self._listeners.append(tell)
        try:
            opened = await asyncio.shield(opening)
        finally:
            self._listeners.remove(tell)
        if isinstance(opened, Exception):
            raise opened
        return opened

    async def close(self) -> None:
        self._running.cancel()
        await asyncio.wait([self._running])

    def _start(self) -> None:
        self._opening: asyncio.Future[Started | Exception] = asyncio.get_running_loop().create_future()
        self._running = asyncio.create_task(self._run(self._opening))

    async def _run(self, opening: "asyncio.Future[Started | Exception]") -> None:
        loop = asyncio.get_running_loop()

        def notify(news: str) -> None:
            loop.call_soon_threadsafe(self._tell, news)  # builds and downloads run in threads

        try:
            settings = own_settings()
            async with open_local(settings, notify=notify, progress=lambda step: notify(_said(step))) as jobs:
                opening.set_result(Started(settings, jobs))
                await asyncio.Event().wait()
        except Exception as error:
            log.warning("the engine stopped", exc_info=error)
            if not opening.done():
                opening.set_result(error)

    def _tell(self, news: str) -> None:
        self._news = news
        for tell in self._listeners:
            tell(news)


def _said(step: Preparing) -> str:
    return f"{step.message}: {100 * step.done // step.total}%" if step.total else step.message
