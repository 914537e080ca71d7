"""How much faster one program is than another, in CPU time on the same input."""

from collections.abc import Sequence

from agentcoder.agents.evidence import inputs
from agentcoder.agents.evidence.domain import Arguments
from agentcoder.agents.executor import Executor

_FACTORS = (1, 2, 3, 4, 6, *(step * 10**power for power in range(1, 8) for step in (1, 3)))
_LONG_ENOUGH = 0.05  # seconds; a shorter run is mostly noise
_NOTICEABLE = 0.015
_LIMIT = 2.0
_RESOLUTION = 1e-4
_LONGEST_CALL = 100_000  # characters, before the numbers in a grown list get longer


async def speedup(executor: Executor, old: str, new: str, known: Sequence[Arguments]) -> float | None:
    """The ratio on the first grown input that keeps the old code busy. None if no input does."""
    for arguments in sorted(known, key=inputs.size, reverse=True)[:3]:
        length = sum(len(repr(value)) for value in arguments if isinstance(value, list | tuple | str))
        for factor in _FACTORS:
            if length * factor > _LONGEST_CALL:
                break
            call = executor.language.call(executor.interface, inputs.grown(arguments, factor))
            if call is None:
                break
            before = await _seconds(executor, old, call)
            if before is None:
                break
            if before >= _LONG_ENOUGH:
                times = [
                    [await _seconds(executor, code, call) or _LIMIT for _ in range(3)] for code in (old, new)
                ]
                return round(min(times[0]) / min(times[1]), 1)
    return None


async def is_slow(executor: Executor, code: str, known: Sequence[Arguments]) -> bool:
    """Whether a large input keeps the code busy, or is too much for it."""
    call = known and executor.language.call(executor.interface, inputs.large(max(known, key=inputs.size)))
    if not call:
        return False
    seen = (await executor.observe(code, [call]))[call]
    return seen.status != "returned" or seen.cpu_seconds > _NOTICEABLE


async def _seconds(executor: Executor, code: str, call: str) -> float | None:
    seen = (await executor.observe_again(code, [call], _LIMIT))[call]
    return max(seen.cpu_seconds, _RESOLUTION) if seen.status == "returned" else None
