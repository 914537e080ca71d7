"""Making code faster, or translating it. The original says what is right, so no witness is needed."""

from dataclasses import dataclass, replace

from agentcoder.agents import feedback
from agentcoder.agents.concurrency import both
from agentcoder.agents.events import Compared
from agentcoder.agents.evidence.agreement import Comparison, Probes, compare, differ
from agentcoder.agents.evidence.speed import speedup
from agentcoder.agents.executor import Executor, passed
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Case, Kind
from agentcoder.agents.result import Agreement
from agentcoder.agents.strategies.careful import disputes
from agentcoder.agents.strategies.careful.proposal import MOSTLY_SET_ASIDE
from agentcoder.agents.strategies.careful.trial import Trial
from agentcoder.agents.task import Proposal, Task
from agentcoder.sandbox.protocol import Observation

WORTHWHILE = 1.2  # a smaller speed-up is within the noise
_CONTRADICTS = "Your original code does not do this, and its results were to stay the same."


@dataclass(frozen=True)
class Oracle:
    probes: Probes
    seen: dict[str, Observation]  # by the call in the new code's language; empty if the original cannot run


@dataclass(frozen=True)
class Attempt:
    program: Program
    comparison: Comparison
    speedup: float | None = None
    fault: str | None = None  # what is wrong, beyond failing tests


async def against_original(task: Task) -> Proposal:
    trial = Trial(task)
    program, suite = await both(task.programmer.write(), task.designer.suite())
    trial.add_cases(*task.examples, *task.inheritance.cases, *suite)
    oracle = await _consult(trial)
    attempts: list[Attempt] = []
    for _ in task.budget.rounds():
        if program is None:
            break
        attempts.append(await _judge(trial, oracle, program))
        best = min(
            attempts,
            key=lambda one: (trial.faults(one.program), len(one.comparison.differences), bool(one.fault)),
        )
        await task.end_round(best.program, trial.standing(best.program), set_aside=len(trial.set_aside))
        sound = trial.flawless(best.program)
        if (sound and not best.fault) or task.budget.last_round:
            break
        advice = best.fault if sound and best.fault else task.report(trial.standing(best.program))
        program = await task.programmer.repair(best.program, advice)
    return _proposal(trial, best) if attempts else Proposal(None)


async def _consult(trial: Trial) -> Oracle:
    """Run the original first, and let its container go: a task that held two could starve the pool."""
    task = trial.task
    requirement, brief = task.requirement, task.requirement.brief
    probes = Probes.of(trial.cases, brief, task.language)
    language = LANGUAGES.get(requirement.code_language or brief.language)
    interface = language.interface(requirement.code, brief.interface.name) if language else None
    if language is None or interface is None:
        return Oracle(probes, {})
    calls = {call: own for call, values in probes.calls.items() if (own := language.call(interface, values))}
    async with task.sandbox.session(language.name) as session:
        executor = Executor(session, language, interface)
        seen = await executor.observe(requirement.code, list(calls.values()))
        again = await executor.observe_again(requirement.code, list(calls.values())[:20]) if calls else {}
        if language is task.language:
            for case, outcome in (await executor.test(requirement.code, trial.cases)).items():
                if case.kind != "example" and outcome.status == "failed" and not outcome.limit:
                    trial.dropped[case] = _CONTRADICTS
    if any(differ(seen[call], again[call], probes) for call in again):
        return Oracle(probes, {})
    return Oracle(probes, {call: seen[own] for call, own in calls.items()})


async def _judge(trial: Trial, oracle: Oracle, program: Program) -> Attempt:
    task = trial.task
    trial.programs.append(program)
    await trial.run()
    await disputes.drop_void(trial)
    own = await task.executor.observe(program.code, list(oracle.seen))
    comparison = compare(_within(oracle), oracle.seen, own)
    if task.requirement.kind is Kind.TRANSLATE:
        for case, outcome in trial.standing(program).items():
            if case.kind != "example" and not passed(outcome) and _original_agrees(task, case, comparison):
                trial.dropped[case] = _CONTRADICTS
        await disputes.settle_disputes(trial)
    call = next(iter(comparison.differences), None)
    if comparison.possible:
        await task.emit(Compared(agreed=len(comparison.agreed), differs_on=call))
    if call:
        original = feedback.shortened(feedback.result_of(oracle.seen[call]))
        return Attempt(
            program, comparison, fault=f"{feedback.statement(call, own[call])}; the original: {original}."
        )
    if task.requirement.kind is Kind.TRANSLATE or not trial.flawless(program):
        return Attempt(program, comparison)
    ratio = await speedup(
        task.executor, task.requirement.code, program.code, list(oracle.probes.known.values())
    )
    slow = ratio is not None and ratio < WORTHWHILE
    return Attempt(
        program, comparison, ratio, "The new code is no faster than the original." if slow else None
    )


def _within(oracle: Oracle) -> Probes:
    """The probes on which the original answered. Where it fails, the new code may do as it likes."""
    answered = {call for call, seen in oracle.seen.items() if seen.status == "returned"}
    return replace(
        oracle.probes,
        known={call: values for call, values in oracle.probes.known.items() if call in answered},
        generated={call: values for call, values in oracle.probes.generated.items() if call in answered},
    )


def _original_agrees(task: Task, case: Case, comparison: Comparison) -> bool:
    interface = task.requirement.brief.interface
    values = (task.language.arguments(call, interface) for call in task.language.calls(case, interface))
    calls = [task.language.call(interface, arguments) for arguments in values if arguments is not None]
    return bool(calls) and all(call in comparison.agreed for call in calls)


def _proposal(trial: Trial, best: Attempt) -> Proposal:
    kind, agreed = trial.task.requirement.kind, len(best.comparison.agreed)
    not_run = []
    if kind is Kind.TRANSLATE and not agreed:
        not_run.append("a comparison with the original")
    if kind is Kind.OPTIMISE and best.speedup is None and not best.fault:
        not_run.append("a speed measurement")
    return Proposal(
        best.program,
        trial.live,
        doubt=best.fault or (MOSTLY_SET_ASIDE if trial.mostly_set_aside else None),
        set_aside=trial.set_aside,
        agreement=Agreement(inputs=agreed, independent=True) if agreed and not best.fault else None,
        not_run=tuple(not_run),
        speedup=best.speedup,
    )
