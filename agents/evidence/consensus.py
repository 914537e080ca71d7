"""Which program leads, and whether independent ones bear it out."""

from dataclasses import dataclass, field, replace

from agentcoder.agents.evidence.agreement import Comparison, differ
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Status
from agentcoder.agents.evidence.remarks import demerits
from agentcoder.agents.evidence.speed import is_slow, large_input
from agentcoder.agents.languages.calls import calls_in
from agentcoder.agents.result import Agreement
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import Case

LEAD = 2  # by how many programs one result must outnumber another, where the designer cannot settle it


@dataclass(frozen=True)
class Standing:
    leader: Program
    allies: dict[Program, Comparison] = field(default_factory=dict)
    rivals: dict[Program, Comparison] = field(default_factory=dict)  # as good on the tests, yet different
    opposition: int = 0  # the size of the largest group of rivals that agree with each other
    frayed: tuple[str, ...] = ()  # the edges on which the programs differ, even outside the domain

    @property
    def witness(self) -> Program | None:
        """An agreeing program that saw no feedback. A second text is better than the same one twice."""
        blind = [ally for ally in self.allies if ally.origin in ("first", "witness")]
        return max(blind, key=lambda ally: ally != self.leader, default=None)

    @property
    def split(self) -> bool:
        return bool(self.rivals) and len({self.leader, *self.allies}) - self.opposition < LEAD

    @property
    def agreement(self) -> Agreement | None:
        if self.witness is None or not self.allies[self.witness].agreed:
            return None
        return Agreement(
            inputs=len(self.allies[self.witness].agreed), independent=self.witness != self.leader
        )


async def by_consensus(inquiry: Inquiry) -> Standing:
    """Of those that do best on the tests, the one that most others agree with. An original always leads."""
    ledger, probes, executor = inquiry.ledger, inquiry.probes, inquiry.task.executor
    original = [program for program in ledger.programs if program.origin == "original"]
    fewest = min(map(ledger.faults, original or ledger.programs))
    finalists = original or [program for program in ledger.programs if ledger.faults(program) == fewest]
    if any(one.limit and case.kind != "large" for case, one in ledger.standing(finalists[0]).items()):
        return Standing(finalists[0])  # it hangs, and a comparison would tell no more
    equals = [one for one in ledger.programs if one in finalists or _as_good(inquiry, one, finalists[0])]
    small = [call for call in probes.edges if all(kind == "nothing" for _, kind in probes.oddities(call))]
    for one in equals if equals[1:] else ():  # one run for all that is asked of it below
        also = list(probes.edges if one in finalists and finalists[1:] else small)
        # A compiler may choke on the long literal, and take the other calls with it.
        if one == finalists[0] and finalists[1:] and not (any(fewest) or inquiry.task.language.is_compiled):
            also += filter(None, [large_input(inquiry)])
        await executor.observe(one.files, probes.calls, also=also)
    table = {
        one: {other: await inquiry.compare(one, other) for other in equals if other != one} for one in equals
    }
    camps = {one: 1 + sum(not found.differences for found in table[one].values()) for one in equals}

    edges = {program: await executor.observe(program.files, small) for program in equals}
    odd = {
        one: [
            call for other in equals for call in small if differ(edges[one][call], edges[other][call], probes)
        ]
        for one in equals
    }
    manners = {program: await _bad_manners(inquiry, program) for program in finalists if finalists[1:]}
    rank = {program: (-camps[program], manners.get(program, ()), len(odd[program])) for program in finalists}
    tied = [one for one in finalists if rank[one] == min(rank.values())]
    own = {one: await demerits(inquiry.task, one.files) for one in tied if one.origin != "witness"}
    tied.sort(key=lambda one: (one not in own, own.get(one, ())))
    leader = tied[0] if len(tied) == 1 or any(fewest) else await _first_quick(inquiry, tied)

    allies = {other: found for other, found in table[leader].items() if not found.differences}
    rivals = {other: found for other, found in table[leader].items() if found.differences}
    if ledger.written_twice(leader):
        allies[leader] = await inquiry.compare(leader, leader)
    standing = Standing(
        leader, allies, rivals, max((camps[rival] for rival in rivals), default=0), tuple(odd[leader])
    )
    if any(fewest) or standing.witness:
        return standing
    return replace(standing, allies=allies | await _near_witnesses(inquiry, leader))


def _as_good(inquiry: Inquiry, program: Program, leader: Program) -> bool:
    """A witness is slow by design, so the limits on a large input are not held against it."""
    ledger = inquiry.ledger
    outcomes = ledger.standing(program)
    failed = [
        c
        for c in ledger.failed(program)
        if not (program.origin == "witness" and c.kind == "large" and outcomes[c].limit)
    ]
    return set(failed) <= set(ledger.failed(leader))


async def _bad_manners(inquiry: Inquiry, program: Program) -> tuple[int, int, int]:
    """Between equals, prefer one that crashes less, refuses invalid input, and leaves its arguments alone."""
    probes = inquiry.probes
    seen = (await inquiry.task.executor.observe(program.files, [*probes.calls, *probes.edges])).values()
    crashes = sum(one.status == "limit" or inquiry.is_crash(program, one.raised) for one in seen)
    invalid = [call for call, ruling in inquiry.ledger.rulings.items() if ruling.finding == "invalid"]
    lax = (await inquiry.task.executor.observe(program.files, invalid)).values()
    return (
        crashes,
        sum(one.status == "returned" for one in lax),
        any(one.arguments is not None for one in seen),
    )


async def _first_quick(inquiry: Inquiry, programs: list[Program]) -> Program:
    for program in programs:
        if not await is_slow(inquiry, program.files):
            return program
    return programs[0]


async def _near_witnesses(inquiry: Inquiry, leader: Program) -> dict[Program, Comparison]:
    """Blind programs that go wrong only on an empty or zero argument, where a sure test backs the leader."""
    ledger, probes, task = inquiry.ledger, inquiry.probes, inquiry.task
    confirmed = ledger.having(Status.CONFIRMED)

    def edge(case: Case) -> frozenset[object]:
        calls = calls_in(case, task.spec.brief.interface, task.language)
        odd = probes.oddities(calls[0]) if len(calls) == 1 else frozenset()
        sure = case.kind == "example" or case in confirmed
        return (
            odd if sure and all(len(path) == 1 and kind == "nothing" for path, kind in odd) else frozenset()
        )

    found = {}
    for program in ledger.programs:
        edges = [edge(case) for case in ledger.failed(program)]
        if program.origin in ("first", "witness") and edges and all(edges):
            comparison = await inquiry.compare(leader, program)
            if comparison.possible and all(
                any(odd <= probes.oddities(call) for odd in edges) for call in comparison.differences
            ):
                found[program] = replace(comparison, differences=())
    return found
