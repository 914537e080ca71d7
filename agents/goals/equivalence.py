"""What `refactor`, `optimise` and `translate` need. The original says what is right."""

from agentcoder.agents import feedback
from agentcoder.agents.evidence.branches import never_taken
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.focus import subject_lines
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.evidence.original import (
    against_original,
    original_calls,
    original_executor,
    original_results,
)
from agentcoder.agents.evidence.speed import busy_input, speedup
from agentcoder.agents.files import changed_lines, lines_of
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import is_main_guard
from agentcoder.agents.languages.syntax import Unit, rows
from agentcoder.agents.result import Agreement
from agentcoder.agents.task import Findings
from agentcoder.sandbox.protocol import Observation, Reach

WORTHWHILE = 1.2  # a smaller speed-up is within the noise
MORE_GENERATORS = 2


async def closest_edit(inquiry: Inquiry) -> Standing:
    ledger = inquiry.ledger
    edits = [program for program in reversed(ledger.programs) if program.origin != "original"]
    differences = {one: len((await against_original(inquiry, one.files)).differences) for one in edits}
    return Standing(min(edits, key=lambda one: (ledger.faults(one), differences[one])))


async def same_as_original(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    files = standing.leader.files
    comparison = await against_original(inquiry, files)
    if calls := comparison.differences[:3]:
        before, after = await original_results(inquiry), await inquiry.task.executor.observe(files, calls)
        lines = [_difference(call, before[call], after[call]) for call in calls]
        return Gap(f"It differs from your code: {lines[0]}", repair="\n".join(lines))
    if comparison.agreed:
        findings.agreement = Agreement(inputs=len(comparison.agreed), independent=True)
    elif (
        inquiry.generated.source
        and original_executor(inquiry)
        and inquiry.task.spec.given not in inquiry.task.executor.obstacles
        and inquiry.may_ask("inputs", MORE_GENERATORS)
    ):
        return Gap(
            inputs=f"The code answered none of its inputs with a value to compare. {inquiry.generated.error}"
        )
    else:
        findings.not_run.append("a comparison with the original")
    return None


def _difference(call: str, before: Observation, after: Observation) -> str:
    now, was = feedback.statement(call, after), feedback.shortened(feedback.result_of(before))
    if feedback.result_of(before) != feedback.result_of(after):
        return f"{now}; the original: {was}."
    effects = {
        "printed": "what it prints",
        "files": "the files that it writes",
        "arguments": "its arguments afterwards",
    }
    name = next((name for name in effects if getattr(before, name) != getattr(after, name)), "value")
    new, old = (feedback.shortened(repr(getattr(one, name))) for one in (after, before))
    return f"{now}, but {effects.get(name, 'its value')} is {new}; the original: {old}."


async def reaches_branches(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """Agreement says nothing of a branch that no input took."""
    task, executor = inquiry.task, original_executor(inquiry)
    if executor is None or findings.agreement is None:
        return None
    given = task.spec.given
    calls = list(original_calls(inquiry, executor).values())
    reach = await executor.reach(given, calls)
    missed, untaken, within = [], [], set[tuple[str, int]]()
    for path, lines in _replaced_lines(inquiry, standing).items():
        texts = lines_of(given.texts[path])
        measured = reach.get(path, Reach(ran=(), missed=()))
        dark = lines & {*measured.missed}
        branches = await never_taken(executor, given, path, lines - dark, calls, is_measured=path in reach)
        missed += [(path, n, texts[n - 1].strip()) for n in sorted({*dark, *branches})]
        untaken += [(path, n, texts[n - 1].strip()) for n in measured.untaken if n in lines - {*branches}]
        within |= {(path, n) for n in branches}
    if (
        (missed or untaken)
        and inquiry.generated.source
        and inquiry.may_ask("inputs", MORE_GENERATORS if missed else 1)
    ):
        parts = [
            f"{path}:{n} {'has a branch that ' * ((path, n) in within)}never ran: {text}"
            for path, n, text in missed[:10]
        ]
        parts += [f"{path}:{n} always went the same way: {text}" for path, n, text in untaken[:10]]
        return Gap(
            inputs="\n".join(["Its inputs miss these parts of the code. Make it reach them too:", *parts])
        )
    if missed:
        numbers = ", ".join(str(n) for _, n, _ in missed[:8])
        what = f"{'a part of ' * bool(within)}line{'s' * bool(missed[1:])} {numbers}"
        findings.not_run.append(f"{what} of your code, which no input reached")
    return None


def _replaced_lines(inquiry: Inquiry, standing: Standing) -> dict[str, set[int]]:
    """The lines of each of the original's definitions that the edit touched."""
    task, executor = inquiry.task, original_executor(inquiry)
    assert executor
    given, language = task.spec.given, executor.language
    touched = changed_lines(standing.leader.files, given)
    reached = subject_lines(executor, given)
    edit = standing.leader.files.texts
    lines: dict[str, set[int]] = {path: set() for path in language.sources(given)}
    for path, own in lines.items():
        intact = {part.text for part in _definitions(edit.get(path, ""), language)}
        for part in _definitions(given.texts[path], language):
            span = {row + 1 for row in rows(part.node)}
            if span & touched.get(path, set()) or part.text not in intact:  # it may only have gained lines
                own |= span & reached.get(path, set())
    return lines


def _definitions(code: str, language: Language) -> list[Unit]:
    units = (unit for unit in language.units(code) if not is_main_guard(unit))
    return [part for unit in units for part in language.members(unit) or [unit]]


async def faster(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    given = inquiry.task.spec.given
    on_stand_in = inquiry.task.language.not_run(inquiry.task.spec.brief.interface)  # whose speed says nothing
    if on_stand_in or (call := await busy_input(inquiry, given)) is None:
        findings.not_run.append("a speed measurement")
        return None
    findings.speedup = await speedup(inquiry, given, standing.leader.files, call)
    if findings.speedup is None:
        doubt = f"It differs from your code on a large input: {feedback.shortened(call, 400)}"
        return Gap(doubt, repair=doubt)
    if findings.speedup < WORTHWHILE:
        doubt = "The new code is no faster than the original."
        return Gap(
            doubt,
            repair=None
            if inquiry.asked["repair"] > 1
            else f"{doubt} It was timed on:\n{feedback.shortened(call, 600)}",
        )
    return None
