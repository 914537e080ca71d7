"""Outcomes in words: a line for each failure, and a short report for the programmer."""

from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.result import Failure
from agentcoder.agents.roles.executor import Outcomes, passed
from agentcoder.agents.spec import Case
from agentcoder.sandbox.protocol import Limit, Observation, Outcome

_LIMITS = {
    Limit.CPU: "ran out of time",
    Limit.WALL: "ran out of time while it waited",
    Limit.MEMORY: "ran out of memory",
    Limit.PROCESSES: "started too many processes or threads",
    Limit.DISK: "filled the disk",
    Limit.OUTPUT: "printed too much",
    Limit.RECURSION: "recursed too deeply",
    Limit.CRASH: "crashed",
}


def failing(outcomes: Outcomes) -> list[Case]:
    """The user's examples first, then the smallest. Last come those that did not run."""
    cases = [case for case, outcome in outcomes.items() if not passed(outcome)]
    cases.sort(key=lambda case: (case.kind != "example", case.kind == "large", _size(case)))
    return sorted(cases, key=lambda case: outcomes[case].status == "not_run")


def _size(case: Case) -> int:
    """Of its input, where that is known: a long name makes no test harder to follow."""
    return len(case.claim.call if case.claim else case.source)


def failures(outcomes: Outcomes) -> tuple[Failure, ...]:
    return tuple(
        Failure(test=case.shown, message=_for_people(case, outcomes[case]), kind=case.kind)
        for case in failing(outcomes)
    )


def report(outcomes: Outcomes) -> str:
    """The smallest failures, with the actual and expected values. The first line can stand alone."""
    cases = failing(outcomes)
    paragraphs = []
    for case in cases[:3]:
        outcome = outcomes[case]
        lines = [f"Failed: {_line(case, outcome)}"]
        lines.append(fenced(shortened(case.text, 1500)))
        if outcome.detail and outcome.actual is None:
            lines.append(fenced(shortened(outcome.detail, 1200)))
        paragraphs.append("\n".join(lines))
    paragraphs.append(f"{len(outcomes) - len(cases)} of {len(outcomes)} tests pass.")
    return "\n".join(paragraphs)


def result_of(observation: Observation) -> str:
    """What a call gave, as a person would offer it for an answer: "[]", or "raises ValueError"."""
    if observation.limit:
        return _LIMITS[observation.limit]
    if observation.status == "not_run":
        return "does not run"
    return f"raises {observation.raised}" if observation.status == "raised" else observation.shown


def statement(call: str, observation: Observation) -> str:
    verb = "returns " if observation.status == "returned" else ""
    return f"{in_a_line(call)} {verb}{shortened(result_of(observation))}"


def in_a_line(call: str) -> str:
    """Without its imports, which tell a reader nothing."""
    steps = (line.strip().removesuffix(";") for line in call.split("\n"))
    return shortened("; ".join(step for step in steps if step and not step.startswith(("import ", "from "))))


def shortened(text: str, limit: int = 200) -> str:
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} … {text[-limit // 3 :]}"


def _for_people(case: Case, outcome: Outcome) -> str:
    """The two values say more to them than a framework's account of an assertion."""
    if case.claim or outcome.status != "failed" or outcome.actual is None or outcome.expected is None:
        return _line(case, outcome)
    return f"{in_a_line(case.shown)} got {shortened(outcome.actual)}, expected {shortened(outcome.expected)}"


def _line(case: Case, outcome: Outcome) -> str:
    claim = case.claim
    subject = in_a_line(claim.call if claim else case.shown)
    if outcome.limit and outcome.status != "not_run":
        return f"{subject} {_LIMITS[outcome.limit]}"
    if outcome.status != "failed":
        return f"{subject} {'was skipped' if outcome.status == 'skipped' else 'did not run'}"
    if claim and claim.raises and not outcome.raised and outcome.loaded:
        return f"{subject} raised nothing, expected {claim.raises}"
    if claim and (outcome.raised or outcome.actual is not None):
        seen = f"raised {outcome.message}" if outcome.raised else f"gave {outcome.actual}"
        return f"{subject} {shortened(seen)}, expected {shortened(claim.expected or claim.raises or '')}"
    return f"{subject}: {shortened(outcome.message)}"
