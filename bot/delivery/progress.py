"""The one message that is edited while a task runs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from agentcoder.agents.events import (
    Compared,
    Delayed,
    Designed,
    Event,
    Reproduced,
    Reviewed,
    RoundEnded,
    Understood,
    Written,
)
from agentcoder.agents.result import Failure, Result
from agentcoder.agents.spec import Case, Claim, Example, GoalName
from agentcoder.bot.core.card import Action, Block, Button, Buttons, Card, Code, Step, Text
from agentcoder.bot.core.text import count, normalised
from agentcoder.bot.delivery.plainly import plain_failure, plainly, reworded
from agentcoder.bot.delivery.wording import clip, dotted, first_few, only_checks, tone_of
from agentcoder.bot.store.tasks import Progress, State, TaskRow

ROUNDS_SHOWN = 6
DRAFT_LINES = 30
DRAFT_CHARACTERS = 1800  # with the steps, it must fit a message that has no file


def progress_card(progress: Progress) -> Card:
    task, events = progress.task, progress.events
    understood = next((event for event in reversed(events) if isinstance(event, Understood)), None)
    signature = clip(understood.brief.interface.signature, 140) if understood else ""
    blocks: list[Block] = list(_steps(telling(events, task.result), understood))
    if task.result is not None:
        tone = tone_of(task.result)
        return Card(headline=signature or "Request received", tone=tone, blocks=tuple(blocks))
    if understood and not (task.hints or only_checks(understood.goal)):
        blocks[:0] = _draft(task, events, understood.brief.language)
    if events and isinstance(events[-1], Delayed):
        blocks.append(Step(tone="unsure", label="Waiting", text=clip(events[-1].message, 400)))
    elif progress.behind_own:
        blocks.append(
            Text(text="I run one request at a time for each person. Stop the other to start sooner.")
        )
    elif understood:
        blocks.append(Step(tone="working", label="Now", text=_activity(events, understood.goal)))
    blocks.append(
        Buttons(buttons=(Button(label="Stop", action=Action.STOP, target=task.id, style="danger"),))
    )
    return Card(headline=signature or _before_reading(progress), tone="working", blocks=tuple(blocks))


def telling(events: Sequence[Event], result: Result | None) -> Sequence[Event]:
    """Code that could not be run failed no test, whatever its rounds counted."""
    if result and result.was_not_run:
        return [event for event in events if not isinstance(event, RoundEnded | Reproduced)]
    return events


def _draft(task: TaskRow, events: Sequence[Event], language: str) -> Iterator[Block]:
    """The programmer's latest code. Of a long file, the part where it leaves what the asker sent."""
    drafts = [event for event in events if isinstance(event, Written) and event.candidate == 0]
    if not drafts:
        return
    lines, start = normalised(drafts[-1].code).rstrip().split("\n"), 0
    if len(lines) > DRAFT_LINES:
        texts = (task.request.text, *(file.text for file in task.request.attachments))
        sent = {line.strip() for text in texts for line in text.splitlines()}
        start = max(0, next((n for n, line in enumerate(lines) if line.strip() not in sent), 0) - 3)
    shown = "\n".join(lines[start : start + DRAFT_LINES])[:DRAFT_CHARACTERS]
    extent = f"lines {start + 1} to {start + shown.count(chr(10)) + 1} of {len(lines)}"
    rounds = [event for event in events if isinstance(event, RoundEnded) and event.code == drafts[-1].code]
    standing = "which fails a test" if rounds and rounds[-1].failures else "not checked yet"
    label = f"{'First' if len(drafts) == 1 else 'Latest'} draft, {standing}"
    yield Text(text=f"{label}:" if shown == "\n".join(lines) else f"{label} ({extent}):")
    yield Code(code=shown, language=language)


def _before_reading(progress: Progress) -> str:
    if progress.task.state == State.WAITING or progress.behind_own:
        return "Waiting for your earlier request to finish"
    if progress.task.state == State.RUNNING:
        return "Reading the request"
    return (
        f"In the queue, behind {count(progress.ahead, 'request')}" if progress.ahead else "Next in the queue"
    )


def _steps(events: Sequence[Event], understood: Understood | None) -> Iterator[Step]:
    if understood and (examples := understood.brief.examples):
        shown = first_few([clip(reworded(_example(example)), 80) for example in examples], 3)
        yield Step(tone="neutral", label="Example" if len(examples) == 1 else "Examples", text=dotted(*shown))
    cases = {case.shown: case for event in events if isinstance(event, Designed) for case in event.cases}
    if cases:
        yield Step(tone="good", label="Tests", text=_suite(list(cases.values())))
    if rulings := Counter(event.ruling for event in events if isinstance(event, Reviewed)):
        outcome = ", ".join(f"{number} {ruling.replace('_', ' ')}" for ruling, number in rulings.items())
        text = f"{count(rulings.total(), 'test')} worked out again: {outcome}"
        yield Step(tone="neutral", label="Review", text=text)
    if reproduced := [event for event in events if isinstance(event, Reproduced)]:
        yield _own_code(reproduced[-1])
    rounds = {event.round: event for event in events if isinstance(event, RoundEnded)}
    for event in list(rounds.values())[-ROUNDS_SHOWN:]:
        yield round_step(event, rounds.get(event.round - 1))
    if compared := [event for event in events if isinstance(event, Compared)]:
        yield _comparison(compared[-1])


def _example(example: Example | Claim) -> str:
    if isinstance(example, Example):
        return example.quote
    return (
        f"{example.call} raises {example.raises}"
        if example.raises
        else f"{example.call} → {example.expected}"
    )


def _suite(cases: Sequence[Case]) -> str:
    kinds = Counter(case.kind for case in cases)
    mix = ", ".join(f"{kinds[kind]} {kind}" for kind in ("basic", "edge", "large") if kinds[kind])
    written = len(cases) - kinds["example"] - kinds["recorded"]
    blind = f"{written}, written without seeing the code: {mix}" if written else None
    recorded = f"{kinds['recorded']} recording today's behaviour" if kinds["recorded"] else None
    return dotted(blind, recorded) or "only your examples"


def _own_code(event: Reproduced) -> Step:
    if not event.failures:
        return Step(tone="good", label="Your code", text=f"passes {count(event.total, 'test')}")
    text = dotted(f"fails {len(event.failures)} of {event.total}", plain_failure(event.failures[0]))
    return Step(tone="bad", label="Your code", text=text)


def round_step(
    event: RoundEnded, before: RoundEnded | None = None, worded: Callable[[Failure], str] = plain_failure
) -> Step:
    passed_before = before is not None and before.code == event.code and not before.failures
    text = dotted(
        f"{event.passed} of {event.total} pass",
        worded(event.failures[0]) if event.failures else None,
        f"{event.set_aside} set aside" if event.set_aside else None,
        "same code, checked further" if passed_before and not event.failures else None,
    )
    return Step(
        tone="good" if 0 < event.passed == event.total else "bad", label=f"Round {event.round}", text=text
    )


def _comparison(event: Compared) -> Step:
    if event.differs_on is not None:
        return Step(
            tone="unsure",
            label="Compared",
            text=f"two programs differ on {clip(plainly(event.differs_on)) or 'one input'}",
        )
    if not event.independent:
        return Step(tone="neutral", label="Compared", text="a second attempt gave the same code")
    if not event.agreed:
        return Step(tone="unsure", label="Compared", text="no generated input gave a result to compare")
    return Step(tone="good", label="Compared", text=f"two programs agree on {count(event.agreed, 'input')}")


def _activity(events: Sequence[Event], goal: GoalName) -> str:
    match events[-1]:
        case RoundEnded(failures=failures) | Reproduced(failures=failures) if failures:
            return "finding out whether the code or the test is wrong"
        case Compared(differs_on=str()):
            return "finding out which program is right"
        case RoundEnded() | Reproduced() | Compared():
            return "finishing the checks"
        case Reviewed():
            return "going through the failures"
    seen = {type(event) for event in events}
    needs_code = Written not in seen and not only_checks(goal)
    if Designed not in seen and RoundEnded not in seen:
        return "writing the code and, apart from it, the tests" if needs_code else "writing the tests"
    return "writing the code" if needs_code else "testing"
