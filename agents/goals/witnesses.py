"""What `write` and `review` need: an independent program that agrees."""

from agentcoder.agents import feedback
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.ledger import Status
from agentcoder.agents.goals import questions
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.languages import effects
from agentcoder.agents.task import Findings

QUORUM = 3  # agreeing programs to hear before they overrule a test; one more if they crash on it
FEW_INPUTS = 30
MOST_SHOWN = 3
SPLIT = "Programs that all pass the tests give different results, and the request did not settle it."
ALONE = "The tests pass, but no independent program agrees with this one."
INFERRED = (
    "Your code may be wrong, though nothing that you wrote settles it: {}. Reply with the right result."
)
REFUSED = "The tests pass, but the programs refused every generated input, so they could not be compared."


async def nothing_left_open(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Only for new code: the user's own settles what their words leave open."""
    for call, ruling in inquiry.ledger.rulings.items():
        if ruling.finding == "open" and (
            question := await questions.about_input(inquiry, standing.leader, call, ruling.question)
        ):
            return Gap(question=question)
    return None


async def no_failure_unexplained(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Tests that were set aside may still speak against the leader."""
    ledger = inquiry.ledger
    outcomes, corrections = ledger.outcomes(standing.leader), ledger.having(Status.CORRECTION)
    if inferred := ledger.having(Status.INFERRED):
        failures = feedback.failures(await inquiry.task.executor.test(standing.leader.files, inferred))
        return Gap(INFERRED.format(failures[0].message))
    for case in ledger.unconfirmed:
        # Two derivations may differ on the value, yet agree that there is one.
        if case in corrections and case.claim and case.claim.expected and (raised := outcomes[case].raised):
            call = feedback.in_a_line(case.claim.call)
            doubt = f"The test designer expects a result, but {call} raises {raised}."
            return Gap(
                doubt, witness=None if inquiry.has_original else "Earlier programs failed on a valid input."
            )
        if inquiry.has_original and any(ledger.passes(program, case) for program in ledger.programs):
            return Gap(
                f"An independent program passes a test that yours fails, and I am unsure of it: {case.shown}"
            )
    return None


async def agrees_with_witness(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    if standing.split:
        return await _about_split(inquiry, standing)
    if standing.witness is None:
        return _about_lone_leader(inquiry, standing)
    comparison, made = standing.allies[standing.witness], inquiry.probes.made
    agreed = set(made).intersection(comparison.agreed)
    if comparison.possible or not made:
        wanted = min(FEW_INPUTS, len(made) // 2 + 1)
        if len(agreed) < wanted and (problem := await _problem_with_inputs(inquiry, standing)):
            return Gap(inputs=problem)
        if made and not agreed:
            if not _reaches_out(inquiry, standing):
                return Gap(REFUSED)
            findings.not_run.append("a comparison with another program")
            return None
    findings.agreement = standing.agreement
    return None


def _reaches_out(inquiry: Inquiry, standing: Standing) -> bool:
    """Whether the code needs what the sandbox lacks, so that an error may say nothing of its input."""
    found = effects.effects(standing.leader.code, inquiry.task.language)
    return bool(inquiry.task.spec.brief.not_run) or effects.NETWORK in found


async def _about_split(inquiry: Inquiry, standing: Standing) -> Gap:
    call = next(iter(standing.rivals.values())).differences[0]
    doubt = f"{SPLIT} One such input: {feedback.in_a_line(call)}"
    if inquiry.task.budget.last_round and not inquiry.has_original:
        return Gap(doubt, question=await questions.about_input(inquiry, standing.leader, call))
    purpose = f"Earlier programs differ on this input, so take care over it:\n{call}"
    return Gap(doubt, witness=purpose, tests=None if inquiry.asked["tests"] else [call])


def _about_lone_leader(inquiry: Inquiry, standing: Standing) -> Gap:
    """A witness is plain and slow, so a program that it outdid is worth a repair."""
    ledger = inquiry.ledger
    outdone = [one for one in ledger.programs if one.origin == "first" and ledger.failed(one)]
    if outdone and not inquiry.asked["repair"]:
        return Gap(ALONE, repair=feedback.report(ledger.standing(outdone[0])), of=outdone[0])
    failed = {case for one in ledger.programs for case in ledger.failed(one)}
    settled = [
        feedback.shortened(case.source, 600) for case in ledger.having(Status.CONFIRMED) if case in failed
    ]
    purpose = "An earlier program needs an independent one to be compared with."
    hint = "Others failed these tests, which the test designer confirmed:"
    return Gap(ALONE, witness="\n".join([purpose, hint, *settled[:MOST_SHOWN]]) if settled else purpose)


async def _problem_with_inputs(inquiry: Inquiry, standing: Standing) -> str | None:
    """For their writer, who gets one more try."""
    generated = inquiry.generated
    if not generated.source or not inquiry.may_ask("inputs", 1):
        return None
    seen = await inquiry.task.executor.observe(standing.leader.files, generated.calls)
    failures = (
        f"{call}\nfails: {one.raised or ''} {one.shown}"
        for call, one in seen.items()
        if one.status != "returned"
    )
    return f"Too few of its inputs are valid. {next(failures, generated.error)}"


async def hears_others(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Two programs can share a mistake. Before they overrule a test, or part at an edge, hear a third."""
    ledger, leader = inquiry.ledger, standing.leader
    outcomes = ledger.outcomes(leader)
    quorum = QUORUM + any(inquiry.is_crash(leader, outcomes[case].raised) for case in ledger.unconfirmed)
    heard = len({leader, *standing.allies}) >= quorum or not inquiry.may_ask("witness", quorum - 1)
    if heard or not (ledger.unconfirmed or standing.frayed):
        return None
    return Gap(witness="Earlier programs may share a misreading: read the request with care.")


async def states_assumptions(inquiry: Inquiry, standing: Standing, findings: Findings) -> None:
    """What the leader does where the request did not say, each as a call that ran."""
    executor, brief, calls = inquiry.task.executor, inquiry.task.spec.brief, inquiry.probes.calls
    lines: dict[str, str] = {}  # one for each kind of result
    for call, seen in (await executor.observe(standing.leader.files, _unsettled(inquiry, standing))).items():
        if inquiry.is_crash(standing.leader, seen.raised) and _reaches_out(inquiry, standing):
            continue
        if seen.status in ("returned", "raised") and not (seen.raised and seen.raised in brief.text):
            lines.setdefault(seen.raised or seen.shown, feedback.statement(call, seen))
    findings.shown += list(lines.values())[:MOST_SHOWN]
    if standing.witness:
        own, theirs = [
            await executor.observe(one.files, calls) for one in (standing.leader, standing.witness)
        ]
        if any(own[call].arguments is not None and theirs[call].arguments is None for call in calls):
            findings.shown.append(f"{brief.interface.name} changes the arguments that it is given.")


def _unsettled(inquiry: Inquiry, standing: Standing) -> list[str]:
    ledger, probes = inquiry.ledger, inquiry.probes
    calls = (
        *(call for call, ruling in ledger.rulings.items() if ruling.finding not in ("invalid", "settled")),
        *(comparison.differences[0] for comparison in standing.rivals.values()),
        *standing.frayed,
        *(case.claim.call for case in ledger.unconfirmed if case.claim),
        *(call for call in probes.edges if probes.oddities(call) and not inquiry.task.spec.brief.assumptions),
    )
    given = {case.claim.call for case in inquiry.task.examples if case.claim}
    return [call for call in calls if call not in given and len(call) < 300]
