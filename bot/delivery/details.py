"""The card behind "How it was checked": the measurements, the reasoning, the tests and each round."""

from collections.abc import Iterator, Sequence

from agentcoder.agents.events import Event, Reviewed, RoundEnded
from agentcoder.agents.result import Result
from agentcoder.bot.core.card import Block, Card, Code, Step, Text
from agentcoder.bot.core.prices import FREE
from agentcoder.bot.core.text import count
from agentcoder.bot.delivery.edits import what_changed
from agentcoder.bot.delivery.plainly import plainly
from agentcoder.bot.delivery.progress import round_step, telling
from agentcoder.bot.delivery.wording import (
    agreement,
    clip,
    cost,
    dotted,
    duration,
    failure_line,
    first_few,
    running_tests,
    speed,
)
from agentcoder.bot.store.tasks import TaskRow

FAILURES_SHOWN = 5
_KINDS = {
    "example": "from you",
    "basic": "basic",
    "edge": "edge",
    "large": "large",
    "recorded": "recording today's behaviour",
}


def details_card(task: TaskRow, events: Sequence[Event]) -> Card:
    """The most telling parts come first, since a platform may have to cut the end."""
    result = task.result
    if result is None or result.code is None:
        return Card(
            headline="How it was checked", blocks=(Text(text="No code was checked for this request."),)
        )
    language = result.language or ""
    blocks: list[Block] = [*_measurements(result), *_disputes(result, events)]
    if command := running_tests(result):
        blocks.append(Text(text=command))
    if result.work and result.work.reasoning.strip() and not task.hints:
        blocks += [
            Text(text="The programmer's reasoning", quiet=True),
            Text(text=result.work.reasoning.strip()),
        ]
    if not task.hints:
        blocks += what_changed(result)
    shown = None
    for event in telling(events, result):
        if isinstance(event, RoundEnded):
            blocks.append(round_step(event, worded=failure_line))
            if others := [failure_line(failure) for failure in event.failures[1:]]:
                blocks.append(Text(text="\n".join(first_few(others, FAILURES_SHOWN)), quiet=True))
            if event.code != shown and not task.hints:
                blocks.append(Code(code=event.code, language=language))
            shown = event.code
    if result.tests:
        blocks += [Text(text="The tests", quiet=True), Code(code=result.tests, language=language)]
    calls = count(result.usage.calls, "model call")
    return Card(
        headline=dotted("How it was checked", clip(result.name or "", 60)),
        blocks=tuple(blocks),
        footer=dotted(result.strategy and f"{result.strategy} strategy", calls, cost(result.usage, FREE)),
    )


def _measurements(result: Result) -> Iterator[Step]:
    evidence = result.evidence
    if total := sum(evidence.passed.values()):
        mix = ", ".join(f"{number} {_KINDS[kind]}" for kind, number in evidence.passed.items() if number)
        yield Step(tone="good", label="Passed", text=f"{count(total, 'test')} in the sandbox: {mix}")
    if result.failures:
        lines = [failure_line(failure) for failure in result.failures]
        yield Step(tone="bad", label="Failed", text="\n".join(first_few(lines, 4 * FAILURES_SHOWN)))
    if evidence.reproduced:
        yield Step(tone="neutral", label="Before the edit", text=failure_line(evidence.reproduced))
    if sentence := agreement(result):
        yield Step(tone="neutral", label="Agreement", text=sentence)
    if coverage := evidence.coverage:
        branches = f", {coverage.branches_run} of {coverage.branches} branches" if coverage.branches else ""
        yield Step(
            tone="neutral", label="Coverage", text=f"{coverage.lines_run} of {coverage.lines} lines{branches}"
        )
    if (mutants := evidence.mutants) and mutants.total:
        text = f"the tests caught {mutants.caught} of {count(mutants.total, 'deliberate change')} to the code"
        yield Step(tone="neutral", label="Mutants", text=text)
    if evidence.large_seconds is not None:
        text = f"the slowest large test took {duration(evidence.large_seconds)} of CPU time"
        yield Step(tone="neutral", label="Timing", text=text)
    if evidence.speedup:
        yield Step(tone="neutral", label="Speed", text=f"{speed(evidence.speedup)} than your original")
    if evidence.stand_ins:
        yield Step(tone="unsure", label="Stand-ins", text=clip(", ".join(evidence.stand_ins)))
    if result.not_run:
        yield Step(tone="unsure", label="Never ran", text="; ".join(result.not_run))


def _disputes(result: Result, events: Sequence[Event]) -> Iterator[Step]:
    for said in result.assumptions:
        if not plainly(said):
            yield Step(tone="unsure", label="Noted", text=clip(said, 400))
    for aside in result.set_aside:
        yield Step(tone="unsure", label="Set aside", text=dotted(clip(aside.test), clip(aside.reason)))
    for event in events:
        if isinstance(event, Reviewed) and event.ruling != "set_aside":
            label = event.ruling.capitalize()
            yield Step(tone="neutral", label=label, text=dotted(clip(event.test), clip(event.reason)))
