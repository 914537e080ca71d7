"""The inputs that programs are compared on. They need no expected values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, islice

from agentcoder.agents.evidence import neighbours
from agentcoder.agents.evidence.domain import Arguments, Domain, Path, oddities
from agentcoder.agents.languages.calls import arguments, call_of, callee, calls_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.spec import Brief, Case, Interface

NEIGHBOURS = 200
_LONGEST_CALL = 300  # in characters
_LARGEST_SIZE = 100  # see `neighbours.size`; near a huge number, a right but simple program may never finish


@dataclass(frozen=True)
class Probes:
    known: dict[str, Arguments]  # the literal calls in examples and tests
    made: tuple[str, ...]  # by the writer of inputs or, failing that, from the known ones
    edges: tuple[str, ...] = ()  # see `neighbours.boundaries`; whether or not the domain has them
    literal: dict[str, Arguments] = field(default_factory=dict)
    any_order: bool = False

    @classmethod
    def of(cls, cases: Sequence[Case], written: Sequence[str], brief: Brief, language: Language) -> "Probes":
        valid = [case for case in cases if not (case.claim and case.claim.raises)]
        found = {
            call
            for case in valid
            for call in calls_in(case, brief.interface, language)
            if len(call) < _LONGEST_CALL
        }
        near = replace(_around(frozenset(found), brief.interface, language), any_order=brief.any_order)
        return replace(near, made=tuple(written), edges=()) if written else near

    @cached_property
    def calls(self) -> list[str]:
        return list(dict.fromkeys((*self.known, *self.made)))

    def oddities(self, call: str) -> frozenset[tuple[Path, str]]:
        """Where a literal call's arguments are empty, zero or negative."""
        return frozenset(oddities(self.literal.get(call, [])))

    def plainest_first(self, calls: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(calls, key=lambda call: (len(self.oddities(call)), len(call), call)))


@lru_cache(maxsize=32)  # every round asks again, mostly with the same tests
def _around(found: frozenset[str], interface: Interface, language: Language) -> Probes:
    def calls(many: Iterable[Arguments]) -> dict[str, Arguments]:
        return {call: values for values in many if (call := call_of(name, values, interface, language))}

    name = callee(interface, language)
    if interface.shape != "function" and name == interface.name:
        return Probes({}, ())
    seen = calls(values for call in sorted(found) if (values := arguments(call, language)) is not None)
    domain = Domain.of(list(seen.values()))
    known = {call: values for call, values in seen.items() if neighbours.size(values) <= _LARGEST_SIZE}
    ordinary = sorted(
        known.values(), key=lambda v: (bool(oddities(v)), neighbours.size(v) < 1, neighbours.size(v))
    )
    edges = calls(neighbours.boundaries(ordinary[0]) if ordinary else ())
    made = {call: edge for call, edge in edges.items() if edge in domain and call not in known}
    tried = set(map(repr, (*known.values(), *made.values())))
    # One from each known input in turn, for a bounded number of tries: a narrow domain has few to give.
    stream = chain.from_iterable(zip(*map(neighbours.neighbours, known.values()), strict=False))
    for near in islice(stream, 6 * NEIGHBOURS):
        if len(made) == NEIGHBOURS:
            break
        if (text := repr(near)) not in tried and near in domain:
            made |= calls([near])
        tried.add(text)
    return Probes(known, tuple(made), tuple(edges), seen | made | edges)
