"""Keeps started containers ready, and bounds how many are in use and how many are running."""

import asyncio
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from agentcoder.sandbox.build import ImageBuild
from agentcoder.sandbox.container import Backend, Container, Died, Notify
from agentcoder.sandbox.cores import CoreTurns, usable_cores
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.policy import Limits
from agentcoder.sandbox.protocol import MissingToolchain, SandboxError, Session, Tell
from agentcoder.sandbox.session import ContainerSession

T = TypeVar("T")

IDLE_SECONDS = 5.0  # a session that rests for longer is waiting for a model


class Pool:
    """A `Sandbox`. A container serves one session, and is then destroyed."""

    def __init__(
        self,
        backend: Backend,
        recipe: Callable[[str], Recipe],
        notify: Notify,
        *,
        limits: Limits,
        containers: int,
        warm: int,
        languages: Sequence[str],
    ) -> None:
        self.languages = languages
        self.limits = limits
        self._backend = backend
        self._recipe = recipe
        self._notify = notify
        self.warm = warm
        self._builds: dict[str, ImageBuild] = {}
        self._spares: dict[str, deque[asyncio.Task[Container]]] = defaultdict(deque)
        self._alive: set[Container] = set()
        self._chores: set[asyncio.Task[None]] = set()
        cores = usable_cores()
        self._places = asyncio.Semaphore(containers)
        self.waiting = 0  # sessions, for a place
        self._starting = asyncio.Semaphore(cores)
        self._turns = CoreTurns(cores)
        # Its own threads, so that a long run never holds up the rest of the bot's blocking calls.
        self._threads = ThreadPoolExecutor(containers + 3 * cores, "sandbox")

    @asynccontextmanager
    async def session(self, language: str) -> AsyncIterator[Session]:
        lease = Lease(self, language)
        try:
            yield ContainerSession(lease.exchange, self.limits)
        finally:
            lease.end()

    def packages(self, language: str) -> Sequence[str]:
        try:
            return self._recipe(language).packages
        except SandboxError:
            return ()

    async def ready(self, language: str, tell: Tell) -> None:
        self._require_on(language)
        build = self._build(language)
        if await build.takes_time():
            await tell(f"Setting up the sandbox for {language}. This happens once, and can take minutes.")
        await asyncio.shield(build.image)

    async def warm_up(self, language: str) -> None:
        """Returns once the spare containers are ready, and so have shown that the limits apply."""
        self._require_runnable(language)
        self._refill(language, max(self.warm, 1))
        for spare in list(self._spares[language]):
            await asyncio.shield(spare)

    async def take(self, language: str) -> Container:
        self._require_runnable(language)
        self.waiting += 1
        try:
            await self._places.acquire()
        finally:
            self.waiting -= 1
        spares = self._spares[language]
        self._refill(language, 1)
        spare = spares.popleft()
        self._refill(language, self.warm)
        try:
            return await asyncio.shield(spare)
        except BaseException:
            spares.appendleft(spare)
            self._places.release()
            raise

    async def run(self, container: Container, request: bytes) -> bytes:
        return await self._turns.take(lambda: self._in_thread(container.exchange, request))

    def discard(self, container: Container) -> None:
        """In the background, so that no answer waits for Docker."""

        async def destroy() -> None:
            try:
                await self._destroy(container)
            finally:
                self._places.release()

        self._chore(destroy())

    async def close(self) -> None:
        self.warm = 0
        spares = [spare for spares in self._spares.values() for spare in spares]
        for spare in spares:
            spare.cancel()
        builds = [build.image for build in self._builds.values()]
        await asyncio.gather(*spares, *builds, *self._chores, return_exceptions=True)
        await asyncio.gather(*map(self._destroy, list(self._alive)))
        await asyncio.to_thread(self._threads.shutdown)
        for container in self._alive:  # Docker was still starting it
            await asyncio.to_thread(container.close)

    def _refill(self, language: str, count: int) -> None:
        spares = self._spares[language]
        while spares and spares[0].done() and spares[0].exception():  # that trouble may be over
            spares.popleft()
        while len(spares) < count:
            spares.append(asyncio.create_task(self._start(language)))

    def _require_on(self, language: str) -> None:
        if language not in self.languages:
            raise MissingToolchain(f"{language} is switched off: add it to AGENTCODER_SANDBOX_LANGUAGES.")

    def _require_runnable(self, language: str) -> None:
        if language != "python":  # every language's inputs are generated in Python
            self._require_on(language)

    def _build(self, language: str) -> ImageBuild:
        if language not in self._builds or self._builds[language].worth_retrying():
            self._builds[language] = ImageBuild(self._backend, self._recipe(language), self._notify)
        return self._builds[language]

    async def _start(self, language: str) -> Container:
        image = await asyncio.shield(self._build(language).image)
        async with self._starting:
            try:
                container = await self._in_thread(self._create, image)
                await self._boot(container, language)
            except SandboxError:
                self._builds.pop(language, None)  # somebody may have pruned it
                raise
        return container

    def _create(self, image: str) -> Container:
        container = Container(self._backend.start(image, self.limits), self.limits)
        self._alive.add(container)
        return container

    async def _boot(self, container: Container, language: str) -> None:
        try:
            await self._in_thread(container.boot, language, self._backend.has_cgroups)
        except (Died, SandboxError) as error:
            await self._destroy(container)
            if isinstance(error, SandboxError):
                raise
            message = f"The sandbox did not start ({error}): run `agentcoder doctor`."
            raise SandboxError(message, transient=True) from error

    async def _destroy(self, container: Container) -> None:
        if container in self._alive:
            self._alive.remove(container)
            await asyncio.shield(self._in_thread(container.close))

    def _chore(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)

    def _in_thread(self, function: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)


class Lease:
    """One session's hold on a container, for one run at a time."""

    def __init__(self, pool: Pool, language: str) -> None:
        self._pool = pool
        self._language = language
        self._container: Container | None = None
        self._resting: asyncio.TimerHandle | None = None
        self._ended = False

    async def exchange(self, request: bytes) -> bytes:
        if self._resting:
            self._resting.cancel()
        for _ in range(3 + self._pool.warm):  # the spares may have died with it
            if not self._ended:
                self._container = self._container or await self._pool.take(self._language)
            if self._ended or not self._container:
                self._drop()
                raise SandboxError("The sandbox session has ended: open another.")
            try:
                reply = await self._pool.run(self._container, request)
            except Died as error:
                self._drop()
                reason = error
            except BaseException:  # cancelled: the run must stop, and its reply must reach nobody
                self._drop()
                raise
            else:
                self._rest()
                return reply
        raise SandboxError(
            f"The sandbox's container kept dying ({reason}): check the machine's free memory and try again.",
            transient=True,
        )

    def end(self) -> None:
        self._ended = True
        self._drop()

    def _rest(self) -> None:
        self._resting = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._make_room)

    def _make_room(self) -> None:
        """No run leaves anything behind, so the next can as well have another container."""
        if self._pool.waiting:
            self._drop()
        elif self._container:
            self._rest()

    def _drop(self) -> None:
        if self._container:
            self._pool.discard(self._container)
            self._container = None
