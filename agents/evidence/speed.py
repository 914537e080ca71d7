"""How much faster one program is than another, in CPU time on the same input."""

from collections.abc import AsyncIterator

from agentcoder.agents.evidence import neighbours
from agentcoder.agents.evidence.agreement import differ
from agentcoder.agents.evidence.domain import Arguments
from agentcoder.agents.evidence.generating import large_call
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.files import Files
from agentcoder.agents.languages.calls import call_of, callee
from agentcoder.sandbox.protocol import Observation

_FACTORS = (1, 2, 3, 4, 6, *(step * 10**power for power in range(1, 8) for step in (1, 3)))
_SIZES = (10, 15, 20, 25, *(step * 10**power for power in range(1, 7) for step in (3, 10)))
_LONG_ENOUGH = 0.05  # seconds
_MEASURABLE = 0.005  # a shorter run is mostly noise
_NOTICEABLE = 0.015
_LIMIT = 2.0
_RESOLUTION = 1e-4
_LONGEST_CALL = 200_000  # characters, before the numbers in a grown list get longer
_LONGEST_COMPILED = 10_000


async def busy_input(inquiry: Inquiry, files: Files) -> str | None:
    """The first grown input that keeps the code busy, or else the slowest, if that can be measured."""
    times: dict[str, float] = {}
    known = sorted(inquiry.probes.known.values(), key=neighbours.size, reverse=True)[:3]
    for series in (_generated(inquiry), *(_grown(inquiry, arguments) for arguments in known)):
        async for call, seen in _timed(inquiry, files, series):
            if seen.status != "returned":
                break
            times[call] = seen.cpu_seconds
            if seen.cpu_seconds >= _LONG_ENOUGH:
                return call
    return max(times, key=times.__getitem__) if max(times.values(), default=0) >= _MEASURABLE else None


async def speedup(inquiry: Inquiry, old: Files, new: Files, call: str) -> float | None:
    """None where the two give different results."""
    before, after = [[await _run(inquiry, files, call) for _ in range(3)] for files in (old, new)]
    if differ(before[0], after[0], inquiry.probes):
        return None
    first, second = (
        min(max(one.cpu_seconds, _RESOLUTION) if one.status == "returned" else _LIMIT for one in runs)
        for runs in (before, after)
    )
    return round(first / second, 1)


def large_input(inquiry: Inquiry) -> str | None:
    known = list(inquiry.probes.known.values())
    return _call(inquiry, neighbours.large(max(known, key=neighbours.size))) if known else None


async def is_slow(inquiry: Inquiry, files: Files) -> bool:
    """Whether a large input keeps the code busy, or is too much for it."""
    if not (call := large_input(inquiry)):
        return False
    seen = (await inquiry.task.executor.observe(files, [call]))[call]
    return seen.status == "limit" or seen.cpu_seconds > _NOTICEABLE


async def _timed(
    inquiry: Inquiry, files: Files, series: AsyncIterator[str]
) -> AsyncIterator[tuple[str, Observation]]:
    """One by one, or else all in one build, without the long literals that a compiler chokes on."""
    if not inquiry.task.language.is_compiled:
        async for call in series:
            yield call, await _run(inquiry, files, call)
        return
    calls = []
    async for call in series:
        if len(call) > _LONGEST_COMPILED:
            break
        calls.append(call)
    seen = await inquiry.task.executor.observe_again(files, calls, _LIMIT, patience=1) if calls else {}
    for pair in seen.items():
        yield pair


async def _generated(inquiry: Inquiry) -> AsyncIterator[str]:
    for size in _SIZES if inquiry.generated.calls else ():
        if (call := await large_call(inquiry.task.executor.bench, inquiry.generated.source, size)) is None:
            return
        yield call


async def _grown(inquiry: Inquiry, arguments: Arguments) -> AsyncIterator[str]:
    length = sum(len(repr(value)) for value in arguments if isinstance(value, list | tuple | str))
    for factor in _FACTORS:
        if length * factor > _LONGEST_CALL or not (
            call := _call(inquiry, neighbours.grown(arguments, factor))
        ):
            return
        yield call


def _call(inquiry: Inquiry, arguments: Arguments) -> str | None:
    interface, language = inquiry.task.spec.brief.interface, inquiry.task.language
    return call_of(callee(interface, language), arguments, interface, language)


async def _run(inquiry: Inquiry, files: Files, call: str) -> Observation:
    return (await inquiry.task.executor.observe_again(files, [call], _LIMIT))[call]
