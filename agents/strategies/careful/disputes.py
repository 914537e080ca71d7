"""Telling a wrong test from wrong code."""

import re

from agentcoder.agents import feedback
from agentcoder.agents.concurrency import together
from agentcoder.agents.events import Reviewed, Ruling
from agentcoder.agents.executor import Outcomes, passed
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Case
from agentcoder.agents.strategies.careful.trial import Trial
from agentcoder.agents.test_designer import Unsettled
from agentcoder.agents.verdict import VOID

MOST_REVIEWS = 10  # in one round
_BY_CHANCE = re.compile(r"(?i)rand|shuffle|secrets|uuid|\btime\b|\bnow\b|today|thread|\bgo func|\bset\(")
_REASONS = {
    Unsettled.INVALID: "On a second look, the test designer found its input outside the request.",
    Unsettled.OPEN: "On a second look, the test designer found that the request leaves this open.",
    Unsettled.CANNOT_TELL: "Every program fails it, and the test designer could not confirm it.",
}


async def drop_void(trial: Trial) -> None:
    generated = [case for case in trial.cases if case.kind != "example" and case not in trial.dropped]
    for case in await trial.task.executor.void(trial.programs[0].code, generated):
        trial.dropped[case] = VOID
        trial.discounted.add(case)


async def settle_disputes(trial: Trial) -> None:
    """Have the designer work out again each test that the programs give reason to doubt."""
    if not any(outcome.loaded for outcomes in trial.outcomes.values() for outcome in outcomes.values()):
        return
    disputed = [case for case in trial.live if _disputed(trial, case)]
    disputed.sort(key=lambda case: len(case.shown))
    trial.reviewed.update(disputed)
    guessed = [case for case in disputed if _beyond_review(trial, case)]
    asked = [case for case in disputed if case not in guessed][:MOST_REVIEWS]
    for case in disputed:
        if case not in asked:
            trial.doubted[case] = _why_not_asked(trial, case)
    for case, ruling in zip(asked, await together(map(trial.task.designer.review, asked)), strict=True):
        await _apply(trial, case, ruling)
    await trial.run()


async def is_steady(trial: Trial, program: Program) -> bool:
    """Run a program that passed again. A test that now fails is its fault, unless it wavers on all."""
    if program in trial.steady:
        return True
    live, rivals = trial.live, [other for other in trial.credible if other != program]
    wavering = await _run_again(trial, program, live)
    if not wavering:
        trial.steady.add(program)
        return True
    for rival in rivals:
        if any(trial.passes(rival, case) for case in wavering):
            await _run_again(trial, rival, live)
    for case in wavering:
        if case.kind != "example" and not any(trial.passes(rival, case) for rival in rivals):
            trial.dropped[case] = "It passes only sometimes."
            await _tell(trial, case, "set_aside", trial.dropped[case])
    return False


async def _run_again(trial: Trial, program: Program, cases: list[Case]) -> list[Case]:
    """The cases that fail at least once. The trial records them as failed."""
    texts = (program.code, *(text for case in cases for text in (case.source, *case.support)))
    times = 8 if any(map(_BY_CHANCE.search, texts)) else 1
    wavering: Outcomes = {}
    for report in await together(trial.task.executor.run(program.code, cases) for _ in range(times)):
        wavering |= {
            case: outcome for case, outcome in zip(cases, report.outcomes, strict=True) if not passed(outcome)
        }
    trial.outcomes[program] |= wavering
    return list(wavering)


def _disputed(trial: Trial, case: Case) -> bool:
    if case.kind == "example" or case in trial.reviewed:
        return False
    results = [trial.passes(program, case) for program in trial.credible]
    # A test from before a change may be stale, and a charge against the user's own code deserves a check.
    wary = _inherited(trial, case) or (trial.keeps_users_code and not trial.passes(trial.programs[0], case))
    return not any(results) or (wary and not all(results))


def _inherited(trial: Trial, case: Case) -> bool:
    inheritance = trial.task.inheritance
    return not inheritance.programs and case in inheritance.cases


def _beyond_review(trial: Trial, case: Case) -> bool:
    long_guess = case.example is not None and len(case.example.call) + len(case.example.expected or "") > 400
    return long_guess or _too_heavy(trial, case)


def _too_heavy(trial: Trial, case: Case) -> bool:
    return case.kind == "large" and all(trial.outcomes[program][case].limit for program in trial.credible)


def _why_not_asked(trial: Trial, case: Case) -> str:
    if _too_heavy(trial, case):
        return "Its input is too large for every program, within the sandbox's limits."
    return "Every program fails it, and it was too long or one too many to work out again."


async def _apply(trial: Trial, case: Case, ruling: Case | Unsettled) -> None:
    if isinstance(ruling, Case) and _same_test(trial, case, ruling):
        trial.confirmed.add(case)
        await _tell(trial, case, "confirmed", "The test designer worked it out again, to the same result.")
        return
    if _inherited(trial, case):
        trial.dropped[case] = "It describes the code as it was before your change."
        trial.discounted.add(case)
    elif ruling is Unsettled.CANNOT_TELL:
        trial.doubted[case] = _REASONS[ruling]
    elif isinstance(ruling, Unsettled):
        trial.dropped[case] = _REASONS[ruling]
        if case.example:
            trial.unsettled[case.example.call] = ruling
    else:
        trial.dropped[case] = f"The test designer corrected it to: {feedback.shortened(ruling.shown)}"
    if isinstance(ruling, Case):
        if ruling.example not in [other.example for other in trial.cases if other.example]:
            trial.cases.append(ruling)
            trial.doubted[ruling] = (
                "Every program fails it, and the test designer gave two different answers."
            )
        trial.reviewed.add(ruling)
        if case.example and case.example.expected:
            trial.rederived.add(ruling)
        trial.discounted.add(case)
        await _tell(trial, case, "corrected", trial.dropped[case])
    else:
        await _tell(trial, case, "set_aside", (trial.doubted | trial.dropped)[case])


def _same_test(trial: Trial, one: Case, other: Case) -> bool:
    if not (one.example and other.example):
        return one.source == other.source or one.shown == other.shown
    if one.example.raises or other.example.raises:
        return one.example.raises == other.example.raises
    # As values, since 2 and 2.0, or two orders of a set, are one answer.
    language, interface = trial.task.language, trial.task.requirement.brief.interface
    texts = (one.example.expected, other.example.expected)
    first, second = (language.arguments(f"{interface.name}({text})", interface) for text in texts)
    return texts[0] == texts[1] or (first is not None and first == second)


async def _tell(trial: Trial, case: Case, ruling: Ruling, reason: str) -> None:
    await trial.task.emit(Reviewed(test=case.shown, ruling=ruling, reason=reason))
