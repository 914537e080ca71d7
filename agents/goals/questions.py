"""Asking rather than guessing: one concrete input, and the answers seen."""

from collections import Counter
from collections.abc import Iterable

from agentcoder.agents import feedback
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.result import Question
from agentcoder.agents.roles.programmer import Program

MOST_OPTIONS = 4
_LONGEST_INPUT = 300  # characters; nobody would recognise a longer one


async def about_examples(inquiry: Inquiry) -> Question | None:
    """Two that contradict each other, or one that every program fails in the same way even after a repair."""
    ledger, task = inquiry.ledger, inquiry.task
    unmet = [case for case in task.examples if not any(ledger.passes(one, case) for one in ledger.programs)]
    claims = {case.claim: case for case in task.examples if case.claim}
    for claim in claims:
        same = [other for other in claims if other.call.split() == claim.call.split()]
        if same[1:] and not any(all(ledger.passes(one, claims[c]) for c in same) for one in ledger.programs):
            return _question(
                f"Your examples disagree. What should {claim.call} give?",
                claim.call,
                [c.result for c in same],
            )
    for claim in (case.claim for case in unmet if case.claim and inquiry.asked["repair"]):
        if str(claim) in task.spec.said:
            continue  # the user has answered this very question
        results = Counter(await _results(inquiry, ledger.programs, claim.call))
        del results[claim.result]
        if results and (len(results) == 1 or task.budget.last_round):
            usual, _ = results.most_common(1)[0]
            raised = usual.removeprefix("raises ") if usual.startswith("raises ") else None
            # A crash speaks against the programs, and is no answer to offer.
            if not all(inquiry.is_crash(program, raised) for program in ledger.programs):
                text = f"Your example has {claim.result}, but no program that I wrote gives that."
                return _question(f"{text} What should {claim.call} give?", claim.call, [claim.result, usual])
    return None


async def about_input(inquiry: Inquiry, leader: Program, call: str, text: str = "") -> Question | None:
    """None unless programs that pass the tests, or a test, give it different results."""
    ledger = inquiry.ledger
    sound = [program for program in ledger.programs if not ledger.failed(program)]
    claims = (check.case.claim for check in ledger.checks)
    results = [
        *await _results(inquiry, [leader, *sound], call),
        *(c.result for c in claims if c and c.call == call),
    ]
    if len(set(results)) < 2 or len(call) > _LONGEST_INPUT:
        return None
    return _question(
        f"{text}\n{call}"
        if text and call not in text
        else text or f"Your request does not settle this. What should {call} give?",
        call,
        results,
    )


async def _results(inquiry: Inquiry, programs: Iterable[Program], call: str) -> list[str]:
    seen = [(await inquiry.task.executor.observe(program.files, [call]))[call] for program in programs]
    return [feedback.result_of(one) for one in seen if one.status in ("returned", "raised")]


def _question(text: str, call: str, results: Iterable[str]) -> Question:
    return Question(text=text, input=call, options=tuple(dict.fromkeys(results))[:MOST_OPTIONS])
