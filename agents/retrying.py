"""Trying again, for the model's endpoint, the platforms and the database alike."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    stop_after_attempt,
    stop_never,
    wait_exponential,
    wait_random,
)

T = TypeVar("T")


async def retried(
    call: Callable[[], Awaitable[T]],
    may_pass: Callable[[Exception], bool],
    *,
    first: float,
    longest: float = 60,
    tries: int | None = None,
    before_pause: Callable[[Exception], Awaitable[object]] | None = None,
) -> T:
    """Pauses double from `first` seconds, and are no shorter than an error's `retry_after`.

    They are jittered, so that calls which failed together do not return together.
    """
    doubling = wait_exponential(first, max=longest) + wait_random(0, first / 2)

    async def tell(state: RetryCallState) -> None:
        if before_pause and (error := _error(state)):
            await before_pause(error)

    async def attempt() -> T:  # tenacity awaits only what it sees to be a coroutine function
        return await call()

    return await AsyncRetrying(
        retry=lambda state: (error := _error(state)) is not None and may_pass(error),
        wait=lambda state: max(doubling(state), getattr(_error(state), "retry_after", None) or 0),
        stop=stop_after_attempt(tries) if tries else stop_never,
        before_sleep=tell,
        reraise=True,
    )(attempt)


def _error(state: RetryCallState) -> Exception | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, Exception) else None
