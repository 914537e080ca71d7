"""From a strategy's proposal to a result. No other place says `verified`."""

from collections import Counter
from collections.abc import Sequence

from agentcoder.agents import feedback
from agentcoder.agents.evidence.focus import focus
from agentcoder.agents.evidence.mutants import can_fail, count_mutants
from agentcoder.agents.evidence.remarks import checker_doubt
from agentcoder.agents.files import Files, Lines, diff, patch
from agentcoder.agents.goals import GOALS
from agentcoder.agents.languages import effects, suites
from agentcoder.agents.languages.outline import is_unfinished
from agentcoder.agents.languages.syntax import field, text, words
from agentcoder.agents.languages.text import one_line
from agentcoder.agents.obstacles import Obstacle, lacking
from agentcoder.agents.projects.excerpts import around
from agentcoder.agents.projects.own_tests import Kept
from agentcoder.agents.result import THE_CODE, Evidence, Result, Sample, Verdict, Work
from agentcoder.agents.roles.executor import Outcomes, passed
from agentcoder.agents.spec import Case
from agentcoder.agents.task import Proposal, Task
from agentcoder.sandbox.protocol import Coverage, Report

NO_REAL_TEST = "No generated test really checks the code, so nothing shows that it is right."
NO_PROGRAM = "The model wrote no usable program. Try again, or use a stronger model."
UNFINISHED = "The checks of this code were not finished."
MANY_INPUTS = 20
LEAST_COVERAGE = 0.6  # of the lines that the task answers for; below it, the tests reached only a part
_OUT_OF_REACH = {effects.NETWORK: "the live network service", effects.WINDOW: "the window"}


async def conclude(task: Task, proposal: Proposal, *, measure: bool) -> Result:
    program, findings = proposal.program, proposal.findings
    if program is None:
        return _nothing(task)
    files, cases = program.files, list(dict.fromkeys(proposal.cases))
    delivery = _delivery(task, proposal, cases)
    outcomes = await _run_as_delivered(task, files, cases, traced=not (proposal.doubt or proposal.question))
    if obstacle := _obstacle(task, files, outcomes):
        return without_running(task, proposal, obstacle)
    outcomes |= {case: one for case, one in proposal.failed.items() if passed(outcomes[case])}

    void = await task.executor.void(files, [case for case in cases if passed(outcomes[case])])
    evidential = {case: one for case, one in outcomes.items() if passed(one) and case not in void}
    failures, doubt = feedback.failures(outcomes), proposal.doubt or await checker_doubt(task, files)
    if not (
        failures
        or doubt
        or await _really_tested(task, proposal, files, evidential)
        or (findings.runs_one_way and await _fixed_without_input(task, files, evidential, void))
    ):
        doubt = NO_REAL_TEST
    own = Kept()
    if task.own_tests:  # new tests that fail here would only fail there again
        own = await task.own_tests.after(files.texts if failures else delivery.files)
        failures, doubt = (*failures, *own.failures), doubt or own.doubt
    sound = not (failures or doubt or proposal.question)
    traced = await task.executor.measure(files, cases, coverage=True) if sound and cases else None
    not_run = (
        *_out_of_reach(task, files, cases, traced),
        *findings.not_run,
        *own.not_run,
        *task.language.not_run(task.spec.brief.interface, files.code),
        *_unchecked_examples(task, cases, void),
    )
    if proposal.question:
        verdict = Verdict.QUESTION
    elif not sound:
        verdict = Verdict.UNVERIFIED
    else:
        verdict = Verdict.PARTIAL if not_run else Verdict.VERIFIED

    large = [one.cpu_seconds for case, one in evidential.items() if case.kind == "large"]
    evidence = Evidence(
        passed=Counter(case.kind for case in evidential),
        agreement=findings.agreement,
        coverage=_coverage(task, files, traced) if traced else None,
        mutants=await count_mutants(task, files, outcomes) if sound and measure and cases else None,
        large_seconds=round(max(large), 3) if large else None,
        speedup=findings.speedup,
        reproduced=findings.reproduced,
        stand_ins=effects.stand_ins(case.text for case in cases),
        own_tests=own.passed,
    )
    why = " ".join(filter(None, (doubt, task.budget.spent))) if verdict is Verdict.UNVERIFIED else None
    return delivery.model_copy(
        update={
            "verdict": verdict,
            "failures": failures,
            "not_run": not_run,
            "message": why or None,
            "evidence": evidence,
            "advice": None if failures or proposal.question else program.advice,
            "assumptions": (*delivery.assumptions, *own.notes),
            "missing": own.missing,
            "obstacle": lacking(own.missing, task.language).reason if own.missing else None,
            "example": next((str(case.claim) for case in evidential if _shows_use(case)), None),
        }
    )


def without_running(task: Task, proposal: Proposal, obstacle: Obstacle) -> Result:
    if proposal.program is None:
        return _nothing(task)
    code = proposal.program.code
    sample = Sample(code=code, status="unchecked" if task.language.parse(code).has_error else "parsed")
    return _delivery(task, proposal, list(dict.fromkeys(proposal.cases))).model_copy(
        update={
            "cause": proposal.program.cause if proposal.program.files != task.spec.given else None,
            "message": obstacle.reason,
            "obstacle": obstacle.reason,
            "missing": obstacle.missing,
            "not_run": (THE_CODE,),
            "advice": proposal.program.advice,
            "samples": () if obstacle.is_in_code else (sample,),
            "set_aside": (),
        }
    )


def out_of_time(task: Task) -> Result:
    """The program that led the last round, or else the first, with what its tests have shown so far."""
    proposal = task.so_far or Proposal(next(iter(task.programmer.written), None))
    if proposal.program is None:
        return _nothing(task).model_copy(update={"message": task.budget.out_of_time})
    failures = feedback.failures(task.executor.known(proposal.program.files, proposal.cases))
    return _delivery(task, proposal, proposal.cases).model_copy(
        update={"message": f"{task.budget.out_of_time} {UNFINISHED}", "failures": failures}
    )


def _nothing(task: Task) -> Result:
    return Result(
        verdict=Verdict.UNVERIFIED,
        goal=task.spec.goal,
        language=task.spec.brief.language,
        name=task.spec.brief.interface.name,
        message=task.budget.spent or NO_PROGRAM,
    )


def _delivery(task: Task, proposal: Proposal, cases: Sequence[Case]) -> Result:
    """All of the result that does not depend on the last run."""
    program, spec, goal = proposal.program, task.spec, GOALS[task.spec.goal]
    assert program
    bundle, _ = suites.bundle(program.files, spec.brief.interface, cases, task.language)
    relied_on = [
        f"Your code relies on its platform for `{line}`." for line in spec.brief.interface.ambient[:1]
    ]
    disclosed = task.language.disclosures(spec.brief.interface)
    assumptions = (
        *disclosed,
        *spec.brief.assumptions,
        *relied_on,
        *program.assumptions,
        *proposal.findings.shown,
    )
    return Result(
        verdict=Verdict.UNVERIFIED,
        goal=spec.goal,
        language=spec.brief.language,
        name=spec.brief.interface.name,
        code=program.code,
        tests=bundle.files[bundle.test_file] if cases else None,
        command=task.language.test_command(bundle) if cases else None,
        files={path: text for path, text in bundle.files.items() if cases or path != bundle.test_file},
        rounds=task.budget.round,
        assumptions=tuple(dict.fromkeys(assumptions)),
        set_aside=proposal.set_aside,
        question=proposal.question,
        explanation=program.explanation,
        cause=proposal.findings.cause or (program.cause if program.files != spec.given else None),
        diff=diff(spec.given, program.files) if goal.runs_original else None,
        patch=(patch(spec.given, program.files) or None) if goal.runs_original else None,
        work=Work(spec=spec, files=program.files, cases=tuple(cases), reasoning=program.reasoning),
    )


async def _run_as_delivered(task: Task, files: Files, cases: Sequence[Case], *, traced: bool) -> Outcomes:
    outcomes = await task.executor.test(files, cases)
    if not cases or feedback.failing(outcomes):
        return outcomes
    return dict(zip(cases, (await task.executor.rerun(files, cases, traced=traced)).outcomes, strict=True))


def _obstacle(task: Task, files: Files, outcomes: Outcomes) -> Obstacle | None:
    """Why the code could not be run here at all, which is no finding about it."""
    if package := task.executor.missing_packages.get(files):
        return lacking([package], task.language)
    if reason := task.executor.obstacles.get(files):
        return Obstacle(reason)
    only_checks = GOALS[task.spec.goal].only_checks
    if only_checks and outcomes and not any(one.loaded for one in outcomes.values()):
        return Obstacle(f"Your code {next(iter(outcomes.values())).message}", is_in_code=True)
    return None


async def _really_tested(task: Task, proposal: Proposal, files: Files, outcomes: Outcomes) -> bool:
    """Whether some test beyond the user's examples could fail, or the original vouches for the code."""
    agreement = proposal.findings.agreement
    if GOALS[task.spec.goal].reference == "original" and agreement and agreement.inputs >= MANY_INPUTS:
        return True
    given = {case.claim.call for case in task.examples if case.claim}
    own = [
        case for case in outcomes if case.kind != "example" and not (case.claim and case.claim.call in given)
    ]
    if all(map(suites.expects_only_errors, own)):
        return False
    if any(_names_a_result(task, case) for case in own):
        return True
    if task.programmer.edits and feedback.failing(await task.executor.test(task.spec.given, own)):
        return True
    # No test names a result, and `len(f(x)) >= 0` fails on hollow code too. So some mutant must be caught.
    return await can_fail(task, files, {case: outcomes[case] for case in own})


async def _fixed_without_input(task: Task, files: Files, evidential: Outcomes, void: Sequence[Case]) -> bool:
    """The example gives such a script's only result. A blind test can do no more than see the fault go."""
    if not task.fixes_without_input(files):
        return False
    blind = [case for case in void if case.kind != "example"]
    has_example = any(case.kind == "example" for case in evidential)
    return has_example and bool(blind and feedback.failing(await task.executor.test(task.spec.given, blind)))


def _names_a_result(task: Task, case: Case) -> bool:
    """Whether the test ends by holding a call of the interface against a value."""
    if case.claim:
        return case.claim.expected is not None
    language = task.language.tester
    steps = [
        step for test in language.outermost(language.parse(case.source)) for step in language.statements(test)
    ]
    sides = language.asserted(steps[-1]) if steps else None
    calls = tuple(f"{name}(" for name in task.spec.brief.interface.names)
    if sides is None or isinstance(sides[1], str):
        return False
    # Arithmetic, as in `f(x) * 0`, may throw the result away.
    return text(sides[0]).startswith(calls) and field(sides[0], "operator") is None


def _out_of_reach(task: Task, files: Files, cases: Sequence[Case], traced: Report | None) -> tuple[str, ...]:
    """The parts of the code that never ran."""
    interface, goal = task.spec.brief.interface, GOALS[task.spec.goal]
    lines = focus(task, files)
    found = {
        effect
        for path in lines
        for effect in effects.effects(_at_stake(task, files, path, lines[path]), task.language)
    }
    parts = task.spec.brief.not_run or tuple(
        part for effect, part in _OUT_OF_REACH.items() if effect in found
    )
    if parts or traced is None or goal.reference == "original":
        return parts
    ran, missed = _reached(lines, traced)
    whole = interface.shape == "function" and len(interface.names) == 1 and goal.programmer != "edits"
    if not whole and ran < LEAST_COVERAGE * (ran + missed):
        return (f"{missed} of {ran + missed} lines, which no test reached",)
    if goal.programmer != "writes":
        return ()
    # A name that stands only once, in its own definition, is never called.
    tested = words("\n".join(case.text for case in cases))
    uses = Counter(name for unit in task.language.units(files.code) for name in unit.needs)
    given = {u.name for u in task.language.units(task.spec.given.code) if not is_unfinished(u, task.language)}
    return tuple(
        f"{n}, which no test calls" for n in interface.names if n not in tested | given and uses[n] < 2
    )


def _at_stake(task: Task, files: Files, path: str, lines: set[int]) -> str:
    """A project's file does many things. Only the definitions at these lines count, with their imports."""
    code = files.texts[path]
    return around(code, lines, task.language) if task.in_project else code


def _reached(lines: Lines, traced: Report) -> tuple[int, int]:
    """How many of the lines ran, and how many did not."""
    known = [(lines[path], reach) for path, reach in traced.reach.items() if path in lines]
    ran = sum(len(own.intersection(reach.ran)) for own, reach in known)
    return ran, sum(len(own.intersection(reach.missed)) for own, reach in known)


def _coverage(task: Task, files: Files, traced: Report) -> Coverage | None:
    """In a project, of the lines that the task answers for."""
    if not task.in_project:
        return traced.coverage
    ran, missed = _reached(focus(task, files), traced)
    return Coverage(lines_run=ran, lines=ran + missed) if ran else None


def _unchecked_examples(task: Task, cases: Sequence[Case], void: Sequence[Case]) -> list[str]:
    brief, checked = task.spec.brief, {case.essence for case in cases if case not in void}
    as_tests = {one: suites.example_case(one, brief.interface, task.language) for one in brief.examples}
    unchecked = (one for one, case in as_tests.items() if case is None or case.essence not in checked)
    return [f"your example {one_line(str(example), 80)}" for example in unchecked]


def _shows_use(case: Case) -> bool:
    return bool(case.claim and case.claim.expected and case.kind != "large" and len(case.shown) < 200)
