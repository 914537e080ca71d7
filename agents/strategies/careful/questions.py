"""Asking rather than guessing: one concrete input, and the answers seen."""

from collections import Counter
from collections.abc import Iterable

from agentcoder.agents import feedback
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Example, Kind
from agentcoder.agents.result import Question
from agentcoder.agents.strategies.careful.trial import Trial
from agentcoder.agents.test_designer import Unsettled

MOST_OPTIONS = 4


def about_contradiction(trial: Trial) -> Question | None:
    examples = trial.task.requirement.brief.examples
    for example in examples:
        results = [_result(other) for other in examples if other.call.split() == example.call.split()]
        passes = [case for case in trial.task.examples if case.example and case.example.call == example.call]
        if len(set(results)) > 1 and not any(
            all(trial.passes(one, case) for case in passes) for one in trial.programs
        ):
            return _question("Your examples disagree.", example.call, results)
    return None


async def about_example(trial: Trial) -> Question | None:
    """An example that every program fails in the same way, even after a repair, may be mistyped."""
    task = trial.task
    if not trial.repaired or task.requirement.kind is Kind.TEST:
        return None
    for case in task.examples:
        example = case.example
        if example is None or str(example) in task.requirement.brief.decisions:
            continue
        if any(trial.passes(program, case) for program in trial.programs):
            continue
        results = Counter(await _results(trial, trial.programs, example.call))
        del results[_result(example)]
        if results and (len(results) == 1 or task.budget.last_round):
            usual, _ = results.most_common(1)[0]
            raised = usual.removeprefix("raises ") if usual.startswith("raises ") else None
            if all(trial.is_crash(program, raised) for program in trial.programs):
                continue  # a crash speaks against the programs, and is no answer to offer
            lead = f"Your example has {_result(example)}, but no program that I wrote gives that."
            return _question(lead, example.call, [_result(example), usual])
    return None


async def about_open_case(trial: Trial, best: Program) -> Question | None:
    """A case that the designer found open, and on which the programs or the tests differ."""
    for call, ruling in trial.unsettled.items():
        if ruling is Unsettled.OPEN and (question := await about_call(trial, best, call)):
            return question
    return None


async def about_call(trial: Trial, best: Program, call: str) -> Question | None:
    sound = [program for program in trial.programs if trial.flawless(program)]
    expected = [_result(case.example) for case in trial.cases if case.example and case.example.call == call]
    results = [*await _results(trial, [best, *sound], call), *expected]
    return _question("Your request does not settle this.", call, results) if len(set(results)) > 1 else None


async def _results(trial: Trial, programs: Iterable[Program], call: str) -> list[str]:
    seen = [(await trial.task.executor.observe(program.code, [call]))[call] for program in programs]
    return [feedback.result_of(one) for one in seen if one.status in ("returned", "raised")]


def _result(example: Example) -> str:
    return f"raises {example.raises}" if example.raises else example.expected or ""


def _question(lead: str, call: str, results: Iterable[str]) -> Question:
    options = tuple(dict.fromkeys(results))[:MOST_OPTIONS]
    return Question(text=f"{lead} What should {call} give?", input=call, options=options)
