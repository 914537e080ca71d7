"""The message that ends a task: the verdict, the cause, the code, then why to believe it."""

import re
from collections.abc import Iterator

from agentcoder.agents.result import Question, Result, Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.bot.delivery.card import Action, Block, Button, Buttons, Card, Code, Step, Text
from agentcoder.bot.delivery.edits import code_blocks, has_short_diff, what_changed
from agentcoder.bot.delivery.hints import hint_blocks
from agentcoder.bot.delivery.prices import FREE, Prices
from agentcoder.bot.delivery.wording import (
    clip,
    cost,
    count,
    dotted,
    evidence_line,
    failure_line,
    found_bug,
    listed,
    only_checks,
    speed,
    tone_of,
    was_not_run,
)
from agentcoder.bot.store.tasks import TERMINAL, Task

FAILURES_SHOWN = 3
_ALSO_CHANGED = "Also changed: "  # how the engine opens a line that is no assumption
OPTION_WIDTH = 30  # what a button shows whole on a phone

_VERDICTS = {
    Verdict.VERIFIED: "Verified",
    Verdict.PARTIAL: "Partly verified",
    Verdict.QUESTION: "One question",
    Verdict.UNVERIFIED: "Not verified",
    Verdict.ANSWER: "Answer · nothing was run",
    Verdict.DECLINED: "Declined",
    Verdict.STOPPED: "Stopped",
    Verdict.ERROR: "Error",
}
_FENCE = re.compile(r"^```([\w+#-]*)[ \t]*\n(.*?)(?:^```[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_BOLD = re.compile(r"(?<!\S)\*\*(\w[^*\n]*)(?<!\s)\*\*(?![\w*(])")  # not a**b, nor f(**a, **b)


def result_card(task: Task, prices: Prices = FREE, *, reveal: bool = False) -> Card:
    """In a teaching channel the code stays behind a button, until `reveal`."""
    result = task.result
    if result is None:
        return Card(headline="This request is still running", tone="working")
    hidden = task.hints and not reveal and result.code is not None
    blocks = [
        *(_question(result.question, task.id) if result.question else ()),
        *(hint_blocks(result) if hidden else result_blocks(result)),
        *(
            Text(text=known.origin, quiet=True)
            for known in task.request.known
            if known.id == result.reused and known.origin
        ),
    ]
    if buttons := tuple(_buttons(task, result, hidden=hidden)):
        blocks.append(Buttons(buttons=buttons))
    return Card(
        headline=dotted(headline(result), "hint first" if hidden else None),
        tone=tone_of(result),
        blocks=tuple(blocks),
        files={} if hidden else result.files,
        footer=cost(result.usage, prices),
    )


def headline(result: Result) -> str:
    if result.output is not None:
        return "Answer · I ran your code"
    if result.code is None:
        return _VERDICTS[result.verdict]
    name = clip(result.name or "", 60)
    if was_not_run(result):
        return dotted("Not run", name)
    if found_bug(result):
        return dotted("Bug found", name, _failing(result))
    return dotted(_VERDICTS[result.verdict], name, _outcome(result))


def _outcome(result: Result) -> str | None:
    if result.not_run:
        return f"never ran: {clip(listed(result.not_run), 80)}"
    if result.failures and result.verdict is Verdict.UNVERIFIED:
        return _failing(result)
    if result.verdict is not Verdict.VERIFIED:
        return None
    if result.reused:
        return "from the library"
    match result.goal:
        case GoalName.FIX if result.diff is not None:
            return "fixed" if result.diff else "no bug found"
        case GoalName.TEST | GoalName.REVIEW:
            return "no bug found"
        case GoalName.OPTIMISE:
            return speed(result.evidence.speedup) if result.evidence.speedup else "speed not measured"
    return None


def _failing(result: Result) -> str:
    return "1 test fails" if len(result.failures) == 1 else f"{len(result.failures)} tests fail"


def result_blocks(result: Result) -> list[Block]:
    """A result's code and evidence, without any button."""
    if result.code is None:
        return [*_printed(result.output), *_prose(result.message or "")]
    cause = [Text(text=result.cause)] if result.cause else []
    return [*cause, *_doubts(result), *_deliverable(result), *_grounds(result)]


def _printed(output: str | None) -> Iterator[Block]:
    if output is not None:
        yield Code(code=output) if output.strip() else Text(text="It printed nothing.")


def _prose(message: str) -> Iterator[Block]:
    start = 0
    for fence in _FENCE.finditer(message):
        if words := message[start : fence.start()].strip():
            yield Text(text=_BOLD.sub(r"\1", words))
        if fence[2].strip():
            yield Code(code=fence[2], language=fence[1])
        start = fence.end()
    if words := message[start:].strip():
        yield Text(text=_BOLD.sub(r"\1", words))


def _question(question: Question, task_id: str) -> Iterator[Block]:
    yield Text(text=question.text)
    labels = list(question.options)
    if any(clip(option, OPTION_WIDTH) != option or not option for option in labels):
        numbered = [f"{number}. {clip(option)}" for number, option in enumerate(labels, 1)]
        yield Text(text="\n".join(numbered))
        labels = [clip(option, OPTION_WIDTH) for option in numbered]
    if labels:
        yield Buttons(
            buttons=tuple(
                Button(label=label, action=Action.ANSWER, target=f"{task_id}:{index}", style="primary")
                for index, label in enumerate(labels)
            )
        )


def _doubts(result: Result) -> Iterator[Block]:
    """What is wrong stands above the code, so that nobody copies it unwarned."""
    if result.message:
        yield Text(text=result.message)
    if result.verdict is Verdict.QUESTION:
        yield Text(text="Until you answer, this code is not verified.")
    for failure in result.failures[:FAILURES_SHOWN]:
        label = "Your example fails" if failure.kind == "example" else "Fails"
        yield Step(tone="bad", label=label, text=failure_line(failure))
    if (more := len(result.failures) - FAILURES_SHOWN) > 0:
        yield Text(text=f"And {count(more, 'more failure')}.", quiet=True)


def _deliverable(result: Result) -> Iterator[Block]:
    fixing = result.goal is GoalName.FIX
    if only_checks(result.goal):
        if result.tests and result.goal is GoalName.TEST:
            yield Code(code=result.tests, language=result.language or "")
        yield Text(text="Your code is unchanged.")
    elif fixing and result.diff == "":
        if not result.message:
            yield Text(text="Your code is unchanged.")
    else:
        yield from code_blocks(result, excerpts=fixing)
        if result.diff == "":
            yield Text(text="The code is unchanged.", quiet=True)
        elif has_short_diff(result):
            yield from what_changed(result)


def _grounds(result: Result) -> Iterator[Block]:
    """Under code that fails, how it works and what it returns would read as praise."""
    line, reproduced = evidence_line(result), result.evidence.reproduced
    if result.explanation and not (result.failures or result.cause):
        yield Text(text=result.explanation)
    if reproduced:
        line = f"With this edit, {line[:1].lower()}{line[1:]}" if line else ""
        line = f"I ran your code: {failure_line(reproduced).rstrip('.')}. {line}".rstrip()
    elif result.example and not result.failures:
        yield Step(tone="neutral", label="Example", text=clip(result.example))
    if line:
        yield Text(text=line)
    for said in () if result.failures else result.assumptions:
        label = "Also changed" if said.startswith(_ALSO_CHANGED) else "Assumed"
        yield Step(tone="unsure", label=label, text=clip(said.removeprefix(_ALSO_CHANGED), 400))


def _buttons(task: Task, result: Result, *, hidden: bool) -> Iterator[Button]:
    verdict, has_code, shared = result.verdict, result.code is not None, task.platform != TERMINAL
    keepable = verdict is Verdict.VERIFIED and not hidden
    offered = (
        (hidden, "Show the code", Action.REVEAL),
        (verdict in (Verdict.UNVERIFIED, Verdict.STOPPED, Verdict.ERROR), "Try again", Action.RETRY),
        (keepable and not result.reused, "Save", Action.SAVE),
        (bool(result.reused) and not hidden, "Write a new one", Action.REWRITE),
        (keepable and shared, "Share", Action.SHARE),
        (has_code, "How it was checked", Action.DETAILS),
        (has_code and not hidden, "That's wrong", Action.WRONG),
        ((has_code or verdict is Verdict.ANSWER) and shared, "Delete", Action.DELETE),
    )
    for wanted, label, action in offered:
        if wanted:
            yield Button(label=label, action=action, target=task.id)
