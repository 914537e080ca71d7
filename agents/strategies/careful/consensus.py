"""Which program is best, and whether the others bear it out."""

from dataclasses import dataclass, field, replace

from agentcoder.agents.evidence.agreement import Comparison, Probes, compare_programs, differ, shrink
from agentcoder.agents.evidence.domain import oddities
from agentcoder.agents.evidence.speed import is_slow
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Case
from agentcoder.agents.result import Agreement
from agentcoder.agents.strategies.careful.trial import Trial
from agentcoder.agents.test_designer import Unsettled

LEAD = 2  # by how many programs one result must outnumber another, where the designer cannot settle it


@dataclass(frozen=True)
class Consensus:
    best: Program
    probes: Probes
    allies: dict[Program, Comparison] = field(default_factory=dict)
    rivals: dict[Program, Comparison] = field(default_factory=dict)  # as good on the tests, yet different
    opposition: int = 0  # the size of the largest group of rivals that agree with each other
    frayed: tuple[str, ...] = ()  # the edges on which the programs differ, even outside the domain

    @property
    def witness(self) -> Program | None:
        """An agreeing program that saw no feedback. A second text is better than the same one twice."""
        blind = [ally for ally in self.allies if ally.blind]
        return max(blind, key=lambda ally: ally != self.best, default=None)

    @property
    def split(self) -> bool:
        return bool(self.rivals) and len({self.best, *self.allies}) - self.opposition < LEAD

    @property
    def agreement(self) -> Agreement | None:
        if self.witness is None or not self.allies[self.witness].possible:
            return None
        return Agreement(inputs=len(self.allies[self.witness].agreed), independent=self.witness != self.best)

    @property
    def hollow(self) -> bool:
        """Whether the witness agrees only in refusing every generated input."""
        if self.witness is None or not self.probes.generated:
            return False
        comparison = self.allies[self.witness]
        return comparison.possible and self.probes.generated.keys().isdisjoint(comparison.agreed)


async def find_consensus(trial: Trial) -> Consensus:
    task = trial.task
    probes = Probes.of(trial.live, task.requirement.brief, task.language)
    faults = {program: trial.faults(program) for program in trial.programs}
    fewest = min(faults[program] for program in trial.candidates)
    equals = [program for program in trial.programs if faults[program] == fewest]
    table = {
        one: {other: await _compare(trial, probes, one, other) for other in equals if other != one}
        for one in equals
    }
    camps = {one: 1 + sum(not found.differences for found in table[one].values()) for one in equals}

    finalists = [program for program in equals if program in trial.candidates]
    if trial.keeps_users_code:
        finalists = finalists[:1]  # only a failing test is reason to change the user's code
    small = [call for call in probes.edges if all(kind == "nothing" for _, kind in trial.oddities(call))]
    edges = {program: await task.executor.observe(program.code, small) for program in equals}
    odd = {
        one: [
            call for other in equals for call in small if differ(edges[one][call], edges[other][call], probes)
        ]
        for one in equals
    }
    manners = {program: await _bad_manners(trial, probes, program) for program in finalists if finalists[1:]}
    rank = {program: (-camps[program], manners.get(program, ()), len(odd[program])) for program in finalists}
    top = min(rank.values())
    tied = [program for program in finalists if rank[program] == top]
    best = tied[0] if len(tied) == 1 or any(fewest) else await _first_quick(trial, probes, tied)
    allies = {other: found for other, found in table[best].items() if not found.differences}
    rivals = {other: found for other, found in table[best].items() if found.differences}
    if best in trial.twins:
        allies[best] = await _compare(trial, probes, best, best)
    if not any(fewest) and not any(ally.blind for ally in allies):
        allies |= await _near_witnesses(trial, probes, best)
    return Consensus(
        best, probes, allies, rivals, max((camps[rival] for rival in rivals), default=0), tuple(odd[best])
    )


async def smallest_difference(trial: Trial, consensus: Consensus) -> str:
    rival, comparison = next(iter(consensus.rivals.items()))
    call = comparison.differences[0]
    small = await shrink(trial.task.executor, consensus.probes, consensus.best.code, rival.code, call)
    return call if small in trial.excused else small


async def settle_difference(trial: Trial, consensus: Consensus, call: str) -> bool:
    """Ask the designer what the request says of this call. True if the answer changes the picture."""
    ruling = trial.unsettled.get(call) or await trial.task.designer.derive(call)
    if isinstance(ruling, Case):
        trial.add_cases(ruling)
        trial.unsettled[call] = Unsettled.CANNOT_TELL  # in case the new test does not hold up
        return True
    trial.unsettled[call] = ruling
    rival, comparison = next(iter(consensus.rivals.items()))
    excused: set[str] = set()
    if ruling is Unsettled.INVALID:
        excused = {call, comparison.differences[0], *_alike(trial, consensus.probes, call)}
    elif ruling is Unsettled.CANNOT_TELL and not trial.keeps_users_code:
        # No request asks for a crash. The program that answers is preferred, and the card shows its answer.
        for program in (consensus.best, rival):
            seen = await trial.task.executor.observe(program.code, comparison.differences)
            excused |= {
                call for call, one in seen.items() if one.limit or trial.is_crash(program, one.raised)
            }
    trial.excused |= excused
    return bool(excused)


async def _compare(trial: Trial, probes: Probes, one: Program, other: Program) -> Comparison:
    found = await compare_programs(trial.task.executor, probes, one.code, other.code)
    return replace(found, differences=tuple(call for call in found.differences if call not in trial.excused))


async def _bad_manners(trial: Trial, probes: Probes, program: Program) -> tuple[int, int]:
    """Between equals, prefer the one that answers more inputs, and then one that leaves them unchanged."""
    seen = (await trial.task.executor.observe(program.code, [*probes.calls, *probes.edges])).values()
    return sum(one.status != "returned" for one in seen), any(one.arguments is not None for one in seen)


async def _first_quick(trial: Trial, probes: Probes, programs: list[Program]) -> Program:
    known = list(probes.known.values())
    for program in programs:
        if not await is_slow(trial.task.executor, program.code, known):
            return program
    return programs[0]


async def _near_witnesses(trial: Trial, probes: Probes, best: Program) -> dict[Program, Comparison]:
    """Blind programs that go wrong only on an empty or zero argument, where a sure test backs the best."""
    found = {}
    for program in trial.programs:
        failed = [case for case in trial.live if not trial.passes(program, case)]
        sure = [case.example.call for case in failed if case.example and _is_sure(trial, case)]
        if (
            program.blind
            and failed
            and len(sure) == len(failed)
            and all(_at_an_edge(trial, call) for call in sure)
        ):
            comparison = await _compare(trial, probes, best, program)
            settled = {alike for call in sure for alike in _alike(trial, probes, call)}
            if comparison.possible and settled.issuperset(comparison.differences):
                found[program] = replace(comparison, differences=())
    return found


def _is_sure(trial: Trial, case: Case) -> bool:
    return case.kind == "example" or case in trial.confirmed


def _at_an_edge(trial: Trial, call: str) -> bool:
    odd = trial.oddities(call)
    return bool(odd) and all(len(path) == 1 and kind == "nothing" for path, kind in odd)


def _alike(trial: Trial, probes: Probes, call: str) -> list[str]:
    """The calls that are empty, zero or negative in the same places."""
    odd = trial.oddities(call)
    return [other for other, arguments in probes.calls.items() if odd and odd <= oddities(arguments)]
