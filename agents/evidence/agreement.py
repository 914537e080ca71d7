"""Comparing programs on generated inputs, which needs no expected values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, islice

from agentcoder.agents.concurrency import both
from agentcoder.agents.evidence import inputs
from agentcoder.agents.evidence.domain import Arguments, Domain, oddities
from agentcoder.agents.evidence.sameness import comparable, same_result
from agentcoder.agents.executor import Executor
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.requirement import Brief, Case, Interface
from agentcoder.sandbox.protocol import Observation

INPUTS = 200
_LONGEST_CALL = 300  # in characters
_LARGEST_SIZE = 100  # see `inputs.size`; near a huge number, a right but simple program may never finish
_AT_ONCE = 0.005  # seconds
_ANY_ORDER = re.compile(
    r"\bany order\b|\border\b[^.\n]{0,40}(?:n.?t matter|not matter|irrelevant|not important)", re.I
)
_SORTS = re.compile(r"\b(?:sorted|set|Counter|Set|toSorted|sort)[(.]")


@dataclass(frozen=True)
class Probes:
    """The calls to compare programs on."""

    known: dict[str, Arguments]  # from examples and tests
    generated: dict[str, Arguments]
    edges: tuple[str, ...]  # see `inputs.boundaries`; whether or not the domain has them
    domain: Domain
    any_order: bool = False

    @classmethod
    def of(cls, cases: Sequence[Case], brief: Brief, language: Language) -> "Probes":
        valid = [case for case in cases if not (case.example and case.example.raises)]
        found = {
            call
            for case in valid
            for call in language.calls(case, brief.interface)
            if len(call) < _LONGEST_CALL
        }
        return replace(
            _around(frozenset(found), brief.interface, language.name), any_order=_order_is_free(valid, brief)
        )

    @cached_property
    def calls(self) -> dict[str, Arguments]:
        return self.known | self.generated


@lru_cache(maxsize=32)  # every round asks again, mostly with the same tests
def _around(found: frozenset[str], interface: Interface, language_name: str) -> Probes:
    language = LANGUAGES[language_name]
    read = (language.arguments(call, interface) for call in sorted(found))
    seen = _calls((arguments for arguments in read if arguments is not None), interface, language)
    domain = Domain.of(list(seen.values()))
    known = {call: arguments for call, arguments in seen.items() if inputs.size(arguments) <= _LARGEST_SIZE}
    ordinary = sorted(
        known.values(),
        key=lambda arguments: (bool(oddities(arguments)), inputs.size(arguments) < 1, inputs.size(arguments)),
    )
    edges = _calls(inputs.boundaries(ordinary[0]) if ordinary else (), interface, language)
    generated = {call: edge for call, edge in edges.items() if edge in domain and call not in known}
    tried = set(map(repr, (*known.values(), *generated.values())))
    # One from each known input in turn, for a bounded number of tries: a narrow domain has few to give.
    stream = chain.from_iterable(zip(*map(inputs.neighbours, known.values()), strict=False))
    for near in islice(stream, 6 * INPUTS):
        if len(generated) == INPUTS:
            break
        if (text := repr(near)) not in tried and near in domain:
            generated |= _calls([near], interface, language)
        tried.add(text)
    return Probes(known, generated, tuple(edges), domain)


@dataclass(frozen=True)
class Comparison:
    agreed: tuple[str, ...] = ()  # the calls on which both returned the same
    differences: tuple[str, ...] = ()  # the most ordinary first, and of those the smallest
    possible: bool = True  # false for a class, a script, and results that vary from run to run


def compare(probes: Probes, one: dict[str, Observation], other: dict[str, Observation]) -> Comparison:
    calls = probes.calls
    differences = [call for call in calls if differ(one[call], other[call], probes)]
    agreed = [call for call in calls if comparable(one[call]) and comparable(other[call])]
    return Comparison(
        agreed=tuple(call for call in agreed if call not in differences),
        differences=tuple(sorted(differences, key=lambda call: (*_strangeness(calls[call]), call))),
        possible=bool(differences) or any(comparable(one[call]) for call in probes.known),
    )


def _strangeness(arguments: Arguments) -> tuple[int, float]:
    return len(oddities(arguments)), inputs.size(arguments)


def differ(one: Observation, other: Observation, probes: Probes) -> bool:
    """Two errors are no difference, whatever their types. Nor is being slow, where the other is not quick."""
    if one.status == other.status == "returned":
        return not same_result(one, other, any_order=probes.any_order)
    if one.status != "returned":
        one, other = other, one
    stuck = other.status == "limit" and one.cpu_seconds < _AT_ONCE
    return one.status == "returned" and (other.status == "raised" or stuck)


async def compare_programs(executor: Executor, probes: Probes, one: str, other: str) -> Comparison:
    calls = list(probes.calls)
    first, second = await both(executor.observe(one, calls), executor.observe(other, calls))
    comparison = compare(probes, first, second)
    if suspects := comparison.differences[:30]:
        for code, before in ((one, first), (other, second)):
            again = await executor.observe_again(code, suspects)
            if not any(differ(before[call], again[call], probes) for call in suspects):
                return comparison
        return Comparison(possible=False)  # both depend on chance or on the time
    return comparison


async def shrink(executor: Executor, probes: Probes, one: str, other: str, call: str) -> str:
    """A smaller call in the domain on which the two programs still differ.

    It is empty, zero or negative in no new place, since that would be another difference.
    """
    arguments = probes.calls[call]
    for _ in range(8):
        odd = oddities(arguments)
        inside = (
            less for less in inputs.smaller(arguments) if less in probes.domain and oddities(less) <= odd
        )
        candidates = _calls(sorted(inside, key=inputs.size)[:40], executor.interface, executor.language)
        calls = list(candidates)
        first, second = await both(executor.observe(one, calls), executor.observe(other, calls))
        less = next((less for less in calls if differ(first[less], second[less], probes)), None)
        if less is None:
            break
        call, arguments = less, candidates[less]
    return call


def _calls(many: Iterable[Arguments], interface: Interface, language: Language) -> dict[str, Arguments]:
    if interface.shape != "function":
        return {}
    return {call: arguments for arguments in many if (call := language.call(interface, arguments))}


def _order_is_free(cases: Sequence[Case], brief: Brief) -> bool:
    if _ANY_ORDER.search(brief.text):
        return True
    # Tests that sort every result of several items before they look at it say the same.
    pinned = any(case.example and "," in (case.example.expected or "") for case in cases)
    return not pinned and any(case.kind != "large" and _SORTS.search(case.source) for case in cases)
