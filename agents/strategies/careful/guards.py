"""Running the checks, with the guards against a false pass and against a false accusation."""

import re
from itertools import islice

from agentcoder.agents.concurrency import together
from agentcoder.agents.events import Reviewed
from agentcoder.agents.evidence import neighbours
from agentcoder.agents.evidence.agreement import differ
from agentcoder.agents.evidence.domain import Arguments
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Status
from agentcoder.agents.evidence.original import against_original
from agentcoder.agents.goals.goal import Goal
from agentcoder.agents.languages.calls import arguments, call_of, callee, calls_in, constants
from agentcoder.agents.roles.executor import Outcomes, is_stuck, passed
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import Case
from agentcoder.sandbox.protocol import Outcome

_SINGLED_OUT = Outcome(name="", status="failed", message="the code singles out this very input")
_BY_CHANCE = re.compile(r"(?i)rand|shuffle|secrets|uuid|\btime\b|\bnow\b|today|thread|\bgo func|\bset\(")
_CONTRADICTS = "Your original code does not do this, and its results were to stay the same."


async def run_checks(inquiry: Inquiry, goal: Goal) -> None:
    """Bring the ledger up to date."""
    ledger, executor = inquiry.ledger, inquiry.task.executor
    runs = await together(_outcomes(inquiry, program) for program in ledger.programs)
    for program, outcomes in zip(ledger.programs, runs, strict=True):
        ledger.record(program, outcomes)
    await _set_aside_broken(inquiry)
    if goal.reference == "original":
        await _let_the_original_decide(inquiry)
    # One that real code fails still shows something: the code does what it must not.
    unfailed = [case for case in ledger.running if all(ledger.passes(one, case) for one in ledger.programs)]
    for case in ledger.having(Status.VOID):
        if case not in unfailed:
            ledger.mark(case, Status.UNCHALLENGED)
    for case in await executor.void(ledger.programs[0].files, unfailed):
        if case.kind != "example":
            ledger.mark(case, Status.VOID)
    for program in ledger.programs:
        await _void_special_cases(inquiry, program)


async def _outcomes(inquiry: Inquiry, program: Program) -> Outcomes:
    """Tests that count go first, so that those in doubt cannot use up the executor's patience."""
    ledger, executor = inquiry.ledger, inquiry.task.executor
    counting = [case for case in ledger.running if case not in ledger.unconfirmed]
    outcomes = await executor.explained(program.files, counting)
    rest = ledger.running if is_stuck(outcomes) else ledger.unconfirmed
    return await executor.explained(program.files, rest) | outcomes


async def _set_aside_broken(inquiry: Inquiry) -> None:
    """A test that cannot run is its author's fault, and never the code's."""
    task, ledger = inquiry.task, inquiry.ledger

    async def slipped(program: Program, case: Case, outcome: Outcome) -> bool | None:
        """None where the program itself does not load, and so says nothing of the test."""
        if not outcome.loaded:
            return await task.executor.loads(program.files) or None
        own_fault = task.language.slips.match(outcome.message) or (
            outcome.raised and _miscalls(inquiry, case)
        )
        return bool(own_fault) and not inquiry.arose_in(program, outcome)

    for case in ledger.running:
        outcomes = {program: ledger.outcomes(program)[case] for program in ledger.programs}
        found = {program: await slipped(program, case, one) for program, one in outcomes.items()}
        # What only the original lacks may be the very thing that an edit is to add.
        if True in found.values() and False not in found.values():
            error = next(one.message for program, one in outcomes.items() if found[program])
            ledger.mark(case, Status.BROKEN, f"The test itself cannot run: {error}")


def _miscalls(inquiry: Inquiry, case: Case) -> bool:
    """Whether the test passes arguments that the interface does not take."""
    interface, language = inquiry.task.spec.brief.interface, inquiry.task.language
    given = (arguments(call, language) for call in calls_in(case, interface, language))
    name = callee(interface, language)
    return any(values is not None and not call_of(name, values, interface, language) for values in given)


async def _let_the_original_decide(inquiry: Inquiry) -> None:
    task, ledger = inquiry.task, inquiry.ledger
    newest = ledger.programs[-1]
    for case in [case for case in ledger.running if case.kind != "example"]:
        if inquiry.has_original:
            contradicts = (
                not ledger.passes(task.original, case) and not ledger.outcomes(task.original)[case].limit
            )
        else:  # a translation's tests cannot run on the original, but their calls can
            calls = (
                []
                if ledger.passes(newest, case)
                else calls_in(case, task.spec.brief.interface, task.language)
            )
            contradicts = bool(calls) and {*calls} <= {
                *(await against_original(inquiry, newest.files)).agreed
            }
        if contradicts and not task.executor.cannot_run(task.spec.given):
            ledger.mark(case, Status.MOOT, _CONTRADICTS)


async def is_steady(inquiry: Inquiry, program: Program) -> bool:
    """Run a program that passed again. A test that now fails is its fault, unless it wavers on all."""
    ledger = inquiry.ledger
    live, rivals = ledger.delivered(program), [other for other in ledger.credible if other != program]
    wavering = await _run_again(inquiry, program, live) if live else []
    for rival in rivals:
        if any(ledger.passes(rival, case) for case in wavering):
            await _run_again(inquiry, rival, live)
    for case in wavering:
        if case.kind != "example" and not any(ledger.passes(rival, case) for rival in rivals):
            ledger.mark(case, Status.WITHDRAWN, reason := "It passes only sometimes.")
            await inquiry.task.emit(Reviewed(test=case.shown, ruling="set_aside", reason=reason))
    return not wavering


async def _run_again(inquiry: Inquiry, program: Program, cases: list[Case]) -> list[Case]:
    """The cases that fail at least once. The ledger records them as failed."""
    executor, texts = inquiry.task.executor, (program.code, *(case.text for case in cases))
    more = 7 * any(map(_BY_CHANCE.search, texts))
    runs = [
        executor.measure(program.files, cases),
        *(executor.run(program.files, cases) for _ in range(more)),
    ]
    for report in await together(runs):
        inquiry.ledger.record(program, dict(zip(cases, report.outcomes, strict=True)))
    return [case for case in cases if not passed(inquiry.ledger.outcomes(program)[case])]


async def _void_special_cases(inquiry: Inquiry, program: Program) -> None:
    """A pass that comes from singling out the test's input is a failure: it neither wins nor vouches."""
    task, ledger = inquiry.task, inquiry.ledger
    theirs = constants(task.spec.given.code, task.language)
    added = [value for value in constants(program.code, task.language) if value not in theirs]
    for case in ledger.running:
        if ledger.passes(program, case) and (case.kind == "example" or program.origin == "repair"):
            for call in calls_in(case, task.spec.brief.interface, task.language):
                values = arguments(call, task.language) or []
                named = [value for value in values if _is_telling(value) and value in added]
                if named and await _stands_alone(inquiry, program, case, values, named):
                    ledger.record(program, {case: _SINGLED_OUT})


def _is_telling(value: object) -> bool:
    """Right code names 0, 1, 2 and empty values all the time."""
    if isinstance(value, int | float):
        return abs(value) > 2
    return isinstance(value, str | list | tuple | dict) and len(value) > 1


async def _stands_alone(
    inquiry: Inquiry, program: Program, case: Case, values: Arguments, named: Arguments
) -> bool:
    """Whether a program that fails the case gives the same as this one on all the inputs around it."""
    task, ledger = inquiry.task, inquiry.ledger
    brief = task.spec.brief
    others = [other for other in ledger.programs if not ledger.passes(other, case)]
    if not others:
        return any(isinstance(value, list | dict) for value in named)
    # A request may itself make one input special, beyond quoting it in an example.
    if any(
        not isinstance(v, list | tuple | dict)
        and brief.intent.count(str(v)) + brief.interface.declaration.count(str(v)) > (case.kind == "example")
        for v in named
    ):
        return False
    around = (
        near for near in islice(neighbours.neighbours(values), 150) if not any(v in near for v in named)
    )
    name = callee(brief.interface, task.language)
    calls = [call for near in around if (call := call_of(name, near, brief.interface, task.language))]
    own = await task.executor.observe(program.files, calls)
    for other in others if any(seen.status == "returned" for seen in own.values()) else ():
        theirs = await task.executor.observe(other.files, calls)
        if not any(differ(own[call], theirs[call], inquiry.probes) for call in calls):
            return True
    return False
