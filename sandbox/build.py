"""One attempt at a language's image, shared by all who wait for it."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from agentcoder.sandbox.container import Backend, Notify
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import SandboxError

RETRY_SECONDS = 600  # by then the admin may have installed the toolchain


class ImageBuild:
    def __init__(self, backend: Backend, recipe: Recipe, notify: Notify) -> None:
        loop = asyncio.get_running_loop()
        self._notify = notify
        self._ended = 0.0
        self._begun: asyncio.Future[str] = loop.create_future()  # never, if the image is there already

        def announce(text: str) -> None:
            loop.call_soon_threadsafe(self._announce, text)

        def build() -> str:
            try:
                return backend.build(recipe, announce)
            finally:
                self._ended = time.monotonic()

        # A thread of its own, so that minutes of building hold up no run.
        thread = ThreadPoolExecutor(1, "sandbox-build")
        self.image = loop.run_in_executor(thread, build)
        thread.shutdown(wait=False)

    async def takes_time(self) -> bool:
        await asyncio.wait([self.image, self._begun], return_when=asyncio.FIRST_COMPLETED)
        return not self.image.done()

    def worth_retrying(self) -> bool:
        if not self.image.done() or not (error := self.image.exception()):
            return False
        hopeless = isinstance(error, SandboxError) and not error.transient
        return not hopeless or time.monotonic() - self._ended > RETRY_SECONDS

    def _announce(self, text: str) -> None:
        self._notify(text)
        if not self._begun.done():
            self._begun.set_result(text)
