"""From a strategy's proposal to a result. No other place says `verified`."""

import re
from collections import Counter
from collections.abc import Sequence

from agentcoder.agents import feedback
from agentcoder.agents.evidence.assumptions import assumptions
from agentcoder.agents.evidence.mutants import can_fail, count_mutants
from agentcoder.agents.executor import Outcomes, passed
from agentcoder.agents.languages.effects import Effect
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Case, Kind
from agentcoder.agents.result import Evidence, Result, SetAside, Verdict, Work
from agentcoder.agents.task import Proposal, Task
from agentcoder.sandbox.protocol import Coverage

VOID = "It passes even when the code does nothing."
NO_REAL_TEST = "No generated test really checks the code, so nothing shows that it is right."
MANY_INPUTS = 20
LEAST_COVERAGE = 0.6  # of lines; below it, the tests reached only a part of the code
_OUT_OF_REACH = {Effect.NETWORK: "the live network service", Effect.WINDOW: "the window"}


async def conclude(task: Task, proposal: Proposal, *, measure: bool) -> Result:
    program, brief = proposal.program, task.requirement.brief
    if program is None:
        message = (
            task.budget.spent or "The model wrote no usable program. Try again, or use a stronger model."
        )
        return Result(
            verdict=Verdict.UNVERIFIED, language=brief.language, name=brief.interface.name, message=message
        )

    void = await task.executor.void(program.code, [case for case in proposal.cases if case.kind != "example"])
    cases = [case for case in dict.fromkeys(proposal.cases) if case not in void]
    outcomes = await _run_as_delivered(task, program, cases)
    failures = feedback.failures(outcomes)
    doubt = proposal.doubt
    if (
        not failures
        and not doubt
        and not (_made_up_for(proposal) or await _really_tested(task, program, cases))
    ):
        doubt = NO_REAL_TEST

    sound = not (failures or doubt or proposal.question)
    coverage = await _coverage(task, program, cases, measure=measure) if sound else None
    not_run = _not_run(task, proposal, program, coverage)
    if proposal.question:
        verdict = Verdict.QUESTION
    elif not sound:
        verdict = Verdict.UNVERIFIED
    else:
        verdict = Verdict.PARTIAL if not_run else Verdict.VERIFIED

    passing = [case for case in cases if passed(outcomes[case])]
    large = [outcomes[case].cpu_seconds for case in passing if case.kind == "large"]
    evidence = Evidence(
        passed=Counter(case.kind for case in passing),
        agreement=proposal.agreement,
        coverage=coverage,
        mutants=await count_mutants(task.executor, program.code, outcomes) if sound and measure else None,
        large_seconds=round(max(large), 3) if large else None,
        speedup=proposal.speedup,
        reproduced=proposal.reproduced,
        stand_ins=task.language.stand_ins(cases),
    )
    bundle, _ = task.language.bundle(brief.interface, program.code, cases)
    return Result(
        verdict=verdict,
        language=brief.language,
        name=brief.interface.name,
        code=bundle.files[bundle.code_file],
        tests=bundle.files[bundle.test_file] if cases else None,
        files={name: text for name, text in bundle.files.items() if cases or name != bundle.test_file},
        rounds=task.budget.round,
        failures=failures,
        not_run=not_run,
        assumptions=await assumptions(task, program, proposal.open_calls) if measure and cases else (),
        set_aside=(*proposal.set_aside, *(SetAside(test=case.shown, reason=VOID) for case in void)),
        question=proposal.question,
        message=_why(task, program, doubt) if verdict is Verdict.UNVERIFIED else None,
        evidence=evidence,
        explanation=program.explanation,
        example=next((str(case.example) for case in passing if _shows_use(case)), None),
        work=Work(
            requirement=task.requirement,
            cases=tuple(cases),
            witnesses=proposal.witnesses,
            reasoning=program.reasoning,
        ),
    )


async def _run_as_delivered(task: Task, program: Program, cases: Sequence[Case]) -> Outcomes:
    outcomes = await task.executor.test(program.code, cases)
    if not cases or feedback.failing(outcomes):
        return outcomes
    return dict(zip(cases, (await task.executor.run(program.code, cases)).outcomes, strict=True))


def _made_up_for(proposal: Proposal) -> bool:
    """Tests that only repeat the examples add nothing, but an independent program on many inputs does."""
    agreement = proposal.agreement
    return (
        proposal.echoed
        and agreement is not None
        and agreement.independent
        and agreement.inputs >= MANY_INPUTS
    )


async def _really_tested(task: Task, program: Program, cases: Sequence[Case]) -> bool:
    """Whether some test of the designer's own calls the code, and could fail."""
    interface = task.requirement.brief.interface
    given = {example.call for example in task.requirement.brief.examples}
    own = [
        case for case in cases if case.kind != "example" and not (case.example and case.example.call in given)
    ]
    if interface.shape != "script":
        names = re.compile(rf"\b(?:{'|'.join(map(re.escape, interface.names))})\b")
        own = [case for case in own if any(names.search(text) for text in (case.source, *case.support))]
    if not own or all(case.example and case.example.raises for case in own):
        return False
    if any(case.example and case.example.expected for case in own):
        return True
    # No test names a result, and `len(f(x)) >= 0` fails on hollow code too. So some mutant must be caught.
    return await can_fail(task.executor, program.code, await task.executor.test(program.code, own))


async def _coverage(task: Task, program: Program, cases: Sequence[Case], *, measure: bool) -> Coverage | None:
    interface = task.requirement.brief.interface
    if interface.shape == "function" and len(interface.names) == 1 and not measure:
        return None
    return (await task.executor.run(program.code, cases, coverage=True)).coverage


def _not_run(task: Task, proposal: Proposal, program: Program, coverage: Coverage | None) -> tuple[str, ...]:
    effects = task.language.effects(program.code)
    seen = (part for effect, part in _OUT_OF_REACH.items() if effect in effects)
    parts = tuple(dict.fromkeys((*task.requirement.not_run, *seen)))
    interface = task.requirement.brief.interface
    has_parts = interface.shape != "function" or len(interface.names) > 1
    if not parts and has_parts and coverage and coverage.lines_run < LEAST_COVERAGE * coverage.lines:
        parts = (f"{coverage.lines - coverage.lines_run} of {coverage.lines} lines, which no test reached",)
    if not parts and task.requirement.kind is Kind.WRITE and interface.shape != "script":
        # A name that stands only once, in its own definition, is never called.
        tests = (text for case in proposal.cases for text in (case.source, *case.support))
        words = Counter(re.findall(r"\w+", "\n".join((program.code, *tests))))
        parts = tuple(f"{name}, which no test calls" for name in interface.names if words[name] == 1)
    return (*parts, *proposal.not_run)


def _why(task: Task, program: Program, doubt: str | None) -> str | None:
    if package := task.executor.missing_packages.get(program.code):
        return (
            f"The code needs the package {package}, which the sandbox does not hold. "
            "An admin can add it to AGENTCODER_SANDBOX_PACKAGES."
        )
    return " ".join(filter(None, (doubt, task.budget.spent))) or None


def _shows_use(case: Case) -> bool:
    return bool(case.example and case.example.expected and case.kind != "large" and len(case.shown) < 200)
