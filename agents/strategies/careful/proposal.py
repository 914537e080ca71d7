"""The conditions that `careful` adds to passing tests, and its last word."""

from agentcoder.agents import feedback
from agentcoder.agents.executor import passed
from agentcoder.agents.programmer import Program
from agentcoder.agents.requirement import Kind
from agentcoder.agents.result import Question
from agentcoder.agents.strategies.careful.consensus import Consensus
from agentcoder.agents.strategies.careful.trial import Trial
from agentcoder.agents.task import Proposal

MOSTLY_SET_ASIDE = "More than half of the tests were set aside, so the rest prove too little."
MAY_BE_THE_TESTS = (
    "No program that I wrote passes the tests below, so the tests may be wrong. "
    "If one is, reply with its call and the right result."
)
QUORUM = 3  # agreeing programs to hear before they overrule a test; one more if they crash on it
MOST_WITNESSES = 5  # kept for a follow-up


def doubt(trial: Trial, consensus: Consensus) -> str | None:
    """Why a program that passes every test is still not verified."""
    if trial.mostly_set_aside:
        return MOSTLY_SET_ASIDE
    if crash := _crash(trial, consensus.best):
        return f"The test designer twice expected a result here, but {crash}."
    if consensus.split:
        return "Programs that all pass the tests give different results, and the request did not settle it."
    if consensus.witness is None:
        return "The tests pass, but no independent program agrees with this one."
    if consensus.hollow:
        return (
            "The tests pass, but the programs refused every generated input, so they could not be compared."
        )
    return None


def _suspicion(trial: Trial, best: Program) -> str | None:
    """A designer can make the same mistake twice, and then only the user can overrule it."""
    failing = feedback.failing(trial.standing(best))
    shared = not any(trial.passes(program, case) for program in trial.programs for case in failing)
    if shared and len(trial.programs) > 1 and all(case.kind != "example" for case in failing):
        return MAY_BE_THE_TESTS
    return None


def _crash(trial: Trial, best: Program) -> str | None:
    """Two derivations may differ on the value, yet agree that there is one."""
    for case in trial.unconfirmed:
        outcome = trial.outcomes[best][case]
        if case in trial.rederived and case.example and case.example.expected and outcome.raised:
            return f"{feedback.shortened(case.example.call)} raises {outcome.raised}"
    return None


def wants_more_opinions(trial: Trial, consensus: Consensus) -> bool:
    """Two programs can share a mistake. Before they overrule a test, or part at an edge, hear a third."""
    best, unconfirmed = consensus.best, trial.unconfirmed
    crashes = any(trial.is_crash(best, trial.outcomes[best][case].raised) for case in unconfirmed)
    uneasy = unconfirmed or consensus.frayed or trial.lacks_tests
    return (
        bool(uneasy)
        and len({best, *consensus.allies}) < QUORUM + crashes
        and trial.fresh < QUORUM - 1 + crashes
    )


async def propose(trial: Trial, consensus: Consensus, question: Question | None) -> Proposal:
    requirement, best, first = trial.task.requirement, consensus.best, trial.programs[0]
    sound = trial.flawless(best)
    why = doubt(trial, consensus) if sound else _suspicion(trial, best)
    if sound and requirement.kind is Kind.FIX and requirement.traceback and best is first:
        why = "No test reproduces your error, so I changed nothing. Reply with the input that causes it."
    fixed = feedback.failures(trial.standing(first)) if sound and first.code == requirement.code else ()
    outvoted = (comparison.differences[0] for comparison in consensus.rivals.values())
    live = trial.live
    aside = (case.example.call for case in trial.unconfirmed if case.example)
    open_calls = (
        *trial.unsettled,
        *outvoted,
        *consensus.frayed,
        *aside,
        *(call for call in consensus.probes.edges if trial.oddities(call)),
    )
    settled = {case.example.call for case in live if case.example and case in trial.confirmed}
    if question:
        settled.add(question.input)
    return Proposal(
        best,
        live,
        doubt=why,
        question=question,
        set_aside=trial.set_aside,
        echoed=trial.echoed,
        agreement=consensus.agreement if sound and not consensus.hollow else None,
        witnesses=tuple(program.code for program in trial.programs if program.blind)[-MOST_WITNESSES:],
        open_calls=tuple(call for call in open_calls if call not in settled),
        not_run=("the error that you reported",) if fixed and not _met_the_error(trial) else (),
        reproduced=next(iter(fixed), None),
    )


def _met_the_error(trial: Trial) -> bool:
    """Whether some test made the user's code fail in the way that their traceback shows."""
    traceback = trial.task.requirement.traceback
    failed = [outcome for outcome in trial.standing(trial.programs[0]).values() if not passed(outcome)]
    if not traceback or "assert" in traceback.lower():
        return True
    return any(one.limit or not one.loaded or (one.raised and one.raised in traceback) for one in failed)
