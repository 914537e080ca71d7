"""Comparing two programs on the same inputs."""

from collections.abc import Mapping
from dataclasses import dataclass

from agentcoder.agents.concurrency import both
from agentcoder.agents.evidence.probes import Probes
from agentcoder.agents.evidence.sameness import same_result
from agentcoder.agents.files import Files
from agentcoder.agents.roles.executor import Executor
from agentcoder.sandbox.protocol import Observation

_AT_ONCE = 0.005  # seconds

Seen = Mapping[str, Observation]


@dataclass(frozen=True)
class Comparison:
    agreed: tuple[str, ...] = ()  # the calls on which both returned the same
    differences: tuple[str, ...] = ()  # the most ordinary first, and of those the shortest
    possible: bool = True  # false for results that cannot be compared, or vary from run to run


def compare(probes: Probes, one: Seen, other: Seen, *, strict: bool = False) -> Comparison:
    found = {call: _agree(one[call], other[call], probes.any_order, strict) for call in one if call in other}
    differences = [call for call in found if found[call] is False]
    agreed = tuple(call for call in found if found[call])
    answered = any(seen.status == "returned" for seen in one.values())
    return Comparison(
        agreed, probes.plainest_first(differences), bool(agreed or differences or (one and not answered))
    )


def differ(one: Observation, other: Observation, probes: Probes) -> bool:
    return _agree(one, other, probes.any_order, False) is False


def _agree(one: Observation, other: Observation, any_order: bool, strict: bool) -> bool | None:
    """An error against an answer is a difference. Two errors are none, and nor is slow against not quick."""
    if one.status == other.status == "returned":
        return same_result(one, other, any_order=any_order, strict=strict)
    if one.status != "returned":
        one, other = other, one
    stuck = other.status == "limit" and one.cpu_seconds < _AT_ONCE
    return False if one.status == "returned" and (other.status == "raised" or stuck) else None


async def compare_programs(executor: Executor, probes: Probes, one: Files, other: Files) -> Comparison:
    first, second = await both(executor.observe(one, probes.calls), executor.observe(other, probes.calls))
    comparison = compare(probes, first, second)
    if suspects := comparison.differences[:30]:
        for files, before in ((one, first), (other, second)):
            again = await executor.observe_twice(files, suspects)
            if not any(differ(before[call], again[call], probes) for call in suspects):
                return comparison
        return Comparison(possible=False)  # both depend on chance or on the time
    return comparison
