"""What `write` and `review` need: an independent program that agrees."""

from agentcoder.agents import feedback
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Status
from agentcoder.agents.goals import questions
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.task import Findings

QUORUM = 3  # agreeing programs to hear before they overrule a test; one more if they crash on it
FEW_INPUTS = 30
MOST_SHOWN = 3
SPLIT = "Programs that all pass the tests give different results, and the request did not settle it."
ALONE = "The tests pass, but no independent program agrees with this one."
REFUSED = "The tests pass, but the programs refused every generated input, so they could not be compared."


async def agrees_with_witness(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    task, ledger, leader = inquiry.task, inquiry.ledger, standing.leader
    ours = leader.origin != "original"  # about the user's own code, nothing is asked: it settles that itself
    for call, ruling in ledger.rulings.items() if ours else ():
        if ruling.finding == "open" and (
            question := await questions.about_input(inquiry, leader, call, ruling.words)
        ):
            return Gap(question=question)
    if doubt := _unexplained_failure(inquiry, standing):
        return Gap(doubt, witness="Earlier programs failed on a valid input." if ours else None)
    if standing.split:
        call = next(iter(standing.rivals.values())).differences[0]
        if task.budget.last_round and ours:
            return Gap(SPLIT, question=await questions.about_input(inquiry, leader, call))
        return Gap(
            f"{SPLIT} One such input: {feedback.shortened(call)}",
            witness=f"Earlier programs differ on this input, so take care over it:\n{call}",
        )
    if standing.witness is None:
        authors = [one for one in ledger.programs if one.origin != "witness" and ledger.failed(one)]
        # A witness is plain and slow, so the program that it outdid is worth a repair.
        if ours and leader.origin == "witness" and authors and not inquiry.asked["repair"]:
            return Gap(ALONE, repair=feedback.report(ledger.standing(authors[0])), of=authors[0])
        return Gap(ALONE, witness="An earlier program needs an independent one to be compared with.")
    comparison, made = standing.allies[standing.witness], inquiry.probes.made
    agreed = set(made).intersection(comparison.agreed)
    if (
        inquiry.generated.source
        and len(agreed) < min(FEW_INPUTS, len(made) // 2 + 1)
        and comparison.possible | (not made)
    ):
        if gap := await _better_inputs(inquiry, standing):
            return gap
    if made and comparison.possible and not agreed:
        return Gap(REFUSED)
    findings.agreement = standing.agreement
    return None


async def _better_inputs(inquiry: Inquiry, standing: Standing) -> Gap | None:
    if inquiry.asked["inputs"] or inquiry.task.budget.last_round:
        return None
    seen = await inquiry.task.executor.observe(standing.leader.files, inquiry.generated.calls)
    failures = (
        f"{call}\nfails: {one.raised or ''} {one.shown}"
        for call, one in seen.items()
        if one.status != "returned"
    )
    return Gap(inputs=f"Too few of its inputs are valid. {next(failures, inquiry.generated.error)}")


def _unexplained_failure(inquiry: Inquiry, standing: Standing) -> str | None:
    """Tests that were set aside, and still speak against the leader."""
    ledger, leader = inquiry.ledger, standing.leader
    outcomes, second = ledger.outcomes(leader), ledger.having(Status.CORRECTION)
    for case in ledger.unconfirmed:
        # Two derivations may differ on the value, yet agree that there is one.
        if case in second and case.claim and case.claim.expected and outcomes[case].raised:
            return f"The test designer expects a result, but {feedback.shortened(case.claim.call)} raises {outcomes[case].raised}."
        if (
            any(ledger.passes(program, case) for program in ledger.programs if program.origin == "witness")
            and leader.origin == "original"
        ):
            return f"An independent program passes a test that yours fails, which I could not settle: {case.shown}"
    return None


async def hears_others(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Two programs can share a mistake. Before they overrule a test, or part at an edge, hear a third."""
    ledger, leader = inquiry.ledger, standing.leader
    outcomes = ledger.outcomes(leader)
    crashes = any(inquiry.is_crash(leader, outcomes[case].raised) for case in ledger.unconfirmed)
    heard = (
        len({leader, *standing.allies}) >= QUORUM + crashes
        or inquiry.asked["witness"] >= QUORUM - 1 + crashes
    )
    if heard or inquiry.task.budget.last_round or not (ledger.unconfirmed or standing.frayed):
        return None
    return Gap(witness="Earlier programs may share a misreading: read the request with care.")


async def states_assumptions(inquiry: Inquiry, standing: Standing, findings: Findings) -> None:
    """What the leader does where the request did not say, each as a call that ran."""
    ledger, probes, leader = inquiry.ledger, inquiry.probes, standing.leader
    brief = inquiry.task.spec.brief
    unsettled = (call for call, ruling in ledger.rulings.items() if ruling.finding != "invalid")
    outvoted = (comparison.differences[0] for comparison in standing.rivals.values())
    aside = (case.claim.call for case in ledger.unconfirmed if case.claim)
    edges = () if brief.assumptions else (call for call in probes.edges if probes.oddities(call))
    settled = {
        case.claim.call
        for case in ledger.live
        if case.claim and (case.kind == "example" or case.claim.call in ledger.rulings)
    }
    calls = [
        c
        for c in (*unsettled, *outvoted, *standing.frayed, *aside, *edges)
        if c not in settled and len(c) < 200
    ]
    lines: dict[str, str] = {}  # one for each kind of result
    for call, seen in (await inquiry.task.executor.observe(leader.files, calls)).items():
        if seen.status in ("returned", "raised") and not (seen.raised and seen.raised in brief.text):
            lines.setdefault(seen.raised or seen.shown, feedback.statement(call, seen))
    findings.shown += list(lines.values())[:MOST_SHOWN]
    changing = await inquiry.task.executor.observe(leader.files, probes.calls if standing.witness else [])
    theirs = await inquiry.task.executor.observe((standing.witness or leader).files, list(changing))
    if any(one.arguments is not None and theirs[call].arguments is None for call, one in changing.items()):
        findings.shown.append(f"{brief.interface.name} changes the arguments that it is given.")
