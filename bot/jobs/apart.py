"""The engine on a thread of its own, so that parsing one person's code holds up nobody else.

The model, the sandbox and the store stay on the process's event loop, to which the engine's calls come back.
"""

import asyncio
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from typing import Any, TypeVar, cast

from agentcoder.agents.engine import solve
from agentcoder.agents.events import Emit
from agentcoder.agents.files import Project
from agentcoder.agents.models.protocol import Model
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result
from agentcoder.sandbox.protocol import Sandbox

T = TypeVar("T")
Loop = asyncio.AbstractEventLoop


async def solve_apart(
    request: Request, options: Options, *, model: Model, sandbox: Sandbox, emit: Emit, project: Project | None
) -> Result:
    home = asyncio.get_running_loop()
    async with AsyncExitStack() as sessions:
        with _own_loop() as loop:
            return await _bound(solve, loop)(
                request,
                options,
                model=cast(Model, _Remote(model, home)),
                sandbox=cast(Sandbox, _RemoteSandbox(sandbox, home, sessions)),
                emit=emit,
                project=project,
            )


@contextmanager
def _own_loop() -> Iterator[Loop]:
    def live() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_forever()

    loop = asyncio.new_event_loop()
    threading.Thread(target=live, name="engine", daemon=True).start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)


def _bound(function: Callable[..., Awaitable[T]], loop: Loop) -> Callable[..., Awaitable[T]]:
    """The function runs on `loop`, whoever calls it. Async callbacks that it is given run on the caller's."""

    async def call(*args: object, **kwargs: object) -> T:
        here = asyncio.get_running_loop()
        given = [_sent(value, here) for value in args]
        named = {name: _sent(value, here) for name, value in kwargs.items()}
        return await _run_on(loop, lambda: function(*given, **named))

    return call


def _sent(value: object, owner: Loop) -> object:
    return _bound(value, owner) if inspect.iscoroutinefunction(value) else value


async def _run_on(loop: Loop, work: Callable[[], Awaitable[T]]) -> T:
    """Unlike with `run_coroutine_threadsafe`, a cancelled caller waits until the work has cleaned up."""
    here, ended, cancelled = asyncio.get_running_loop(), asyncio.Event(), False
    begun: list[asyncio.Task[T]] = []

    async def run() -> T:
        return await work()

    def begin() -> None:
        begun.append(loop.create_task(run()))
        begun[0].add_done_callback(lambda _: here.call_soon_threadsafe(ended.set))

    loop.call_soon_threadsafe(begin)
    while not ended.is_set():
        try:
            await ended.wait()
        except asyncio.CancelledError:
            cancelled = True
            loop.call_soon_threadsafe(lambda: begun[0].cancel())
    [task] = begun
    if cancelled and not task.cancelled():
        raise asyncio.CancelledError from task.exception()
    return task.result()


class _Remote:
    """Stands in for an object whose async methods must run on `home`."""

    def __init__(self, real: Any, home: Loop) -> None:
        self._real, self._home = real, home

    def __getattr__(self, name: str) -> object:
        return _sent(getattr(self._real, name), self._home)


class _RemoteSandbox(_Remote):
    def __init__(self, real: Sandbox, home: Loop, sessions: AsyncExitStack) -> None:
        super().__init__(real, home)
        self._sessions = sessions

    @asynccontextmanager
    async def session(self, language: str) -> AsyncIterator[_Remote]:
        held = AsyncExitStack()
        self._sessions.push_async_callback(held.aclose)  # for a cancellation that comes between two loops
        session = await _run_on(self._home, lambda: held.enter_async_context(self._real.session(language)))
        try:
            yield _Remote(session, self._home)
        finally:
            await _run_on(self._home, held.aclose)
