"""The message that ends a task: the verdict, the cause, the code, then why to believe it."""

from collections.abc import Iterator

from agentcoder.agents.files import lines_of
from agentcoder.agents.result import Failure, Question, Result, Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.card import Action, Block, Button, Buttons, Card, Code, Step, Text
from agentcoder.bot.core.prices import FREE, Prices
from agentcoder.bot.core.text import count, listed, normalised
from agentcoder.bot.delivery.answers import advice_of, answer_headline, answer_of, not_run_note
from agentcoder.bot.delivery.edits import code_blocks, has_short_diff, what_changed
from agentcoder.bot.delivery.hints import hint_blocks
from agentcoder.bot.delivery.plainly import evident_failure, plain_failure, plainly, reworded
from agentcoder.bot.delivery.projects import (
    change_blocks,
    handed_over,
    own_failure,
    own_tests_line,
    patch_line,
)
from agentcoder.bot.delivery.showing import (
    CHAT,
    TERMINAL_PAGE,
    Page,
    abridged,
    showing_blocks,
    transcribed_blocks,
)
from agentcoder.bot.delivery.wording import (
    clip,
    cost,
    dotted,
    evidence_line,
    found_bug,
    never_ran,
    only_checks,
    passes,
    running_tests,
    speed,
    tone_of,
)
from agentcoder.bot.store.tasks import TERMINAL, TaskRow

FAILURES_SHOWN = 3
SNIPPET = 10  # lines; a diff of so few would only repeat them
_LABELS = ("Also changed", "Note")  # how the engine opens a line that is no assumption
NEVER_RAN_WIDTH = 80  # in a headline
OPTION_WIDTH = 30  # what a button shows whole on a phone

_NOTHING_ASKED = "Ask me about code, or paste some and say what is wrong."
_VERDICTS = {
    Verdict.VERIFIED: "Verified",
    Verdict.PARTIAL: "Partly verified",
    Verdict.QUESTION: "One question",
    Verdict.UNVERIFIED: "Not verified",
    Verdict.DECLINED: "Declined",
    Verdict.STOPPED: "Stopped",
    Verdict.ERROR: "Error",
}


def result_card(task: TaskRow, prices: Prices = FREE, *, reveal: bool = False) -> Card:
    """In a teaching channel the code and what it makes stay behind a button, until `reveal`."""
    result = task.result
    if result is None:
        return Card(headline="This request is still running", tone="working")
    if result.ignored:
        return Card(headline="Ready when you are", blocks=(Text(text=_NOTHING_ASKED),))
    hidden = task.hints and not reveal and result.code is not None
    page = TERMINAL_PAGE if task.platform == TERMINAL else CHAT
    files, markdown = {} if hidden else handed_over(result), ""
    if result.code is not None:
        body = [*(hint_blocks(result) if hidden else _code_blocks(result, page)), *transcribed_blocks(result)]
    elif result.verdict in (Verdict.ANSWER, Verdict.DECLINED):
        body, markdown = answer_of(result, page)
    else:
        body = [Text(text=result.message)] if result.message else []
    if result.output and abridged(result.output, page) != normalised(result.output).strip("\n"):
        files["output.txt"] = result.output
    blocks = [
        *(Step(tone="unsure", label="Not read", text=sentence) for sentence in result.unread),
        *(_question(result.question, task.id) if result.question else ()),
        *body,
        *not_run_note(result),
        *(
            Text(text=known.origin, quiet=True)
            for known in task.request.known
            if known.id == result.reused and known.origin
        ),
    ]
    if buttons := tuple(_buttons(task, result, hidden=hidden)):
        blocks.append(Buttons(buttons=buttons))
    wants_tests = not hidden and (task.platform == TERMINAL or only_checks(result.goal) or result.project)
    command = running_tests(result) if wants_tests else None
    return Card(
        headline=_hint_headline(result) if hidden else headline(result),
        tone=tone_of(result),
        blocks=tuple(blocks),
        files=files,
        pictures=result.showing.pictures if result.showing and not hidden else (),
        footer="\n".join(filter(None, (command, cost(result.usage, prices)))),
        markdown=markdown,
    )


def headline(result: Result) -> str:
    name = clip(result.name or "", 60)
    if result.was_not_run:
        return dotted("Not run", name)
    if result.verdict is Verdict.ANSWER:
        return answer_headline(result)
    if result.code is None:
        return _VERDICTS[result.verdict]
    if found_bug(result):
        return dotted("Bug found", name, _failing(result))
    return dotted(_VERDICTS[result.verdict], name, _outcome(result))


def _hint_headline(result: Result) -> str:
    """The asker's own code is not fixed yet."""
    return dotted(headline(result).removesuffix(" · fixed"), "hint first")


def _outcome(result: Result) -> str | None:
    if result.not_run:
        return never_ran(result, NEVER_RAN_WIDTH)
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


def _code_blocks(result: Result, page: Page) -> Iterator[Block]:
    """Above code in doubt, an account of how it works would read as praise."""
    if why := result.cause or (None if result.failures or result.question else result.explanation):
        yield Text(text=why)
    yield from _doubts(result)
    program, advice = advice_of(result, page)
    yield from program or _deliverable(result)
    if (showing := result.showing) and (showing.source or showing.table or not program):
        yield from showing_blocks(showing, page)
    yield from _grounds(result)
    yield from advice


def _question(question: Question, task_id: str) -> Iterator[Block]:
    yield Text(text=reworded(question.text))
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
    if result.message and not result.was_not_run:
        yield Text(text=result.message)
    if result.verdict is Verdict.QUESTION:
        yield Text(text="Until you answer, this code is not verified.")
    told = [(failure, line) for failure in result.failures if (line := _told(result, failure))][
        :FAILURES_SHOWN
    ]
    for failure, line in told:
        is_example = failure.kind == "example" and not own_failure(result, failure)
        yield Step(tone="bad", label="Your example fails" if is_example else "Fails", text=line)
    if more := len(result.failures) - len(told):
        failures = count(more, "more failure" if told else "failure")
        yield Text(text=f'"How it was checked" shows {failures}.', quiet=True)


def _told(result: Result, failure: Failure) -> str:
    return own_failure(result, failure) or plain_failure(failure)


def _deliverable(result: Result) -> Iterator[Block]:
    fixing = result.goal is GoalName.FIX
    if only_checks(result.goal):
        if result.tests and result.goal is GoalName.TEST:
            yield Code(code=result.tests, language=result.language or "")
        yield Text(text="Your code is unchanged.")
    elif fixing and result.diff == "":
        if not result.message:
            yield Text(text="Your code is unchanged.")
    elif result.project:
        yield from change_blocks(result) if result.diff else [Text(text="The code is unchanged.")]
    else:
        yield from code_blocks(result, excerpts=fixing)
        if result.diff == "":
            yield Text(text="The code is unchanged.", quiet=True)
        elif has_short_diff(result) and len(lines_of(result.code or "")) > SNIPPET:
            yield from what_changed(result, context=False)


def _grounds(result: Result) -> Iterator[Block]:
    line, reproduced = evidence_line(result), result.evidence.reproduced
    if reproduced:
        seen = evident_failure(reproduced).rstrip(".")
        before = f"I ran your code: {seen}." if seen else "I ran your code, and saw it go wrong."
        line = f"{before} With this edit, {line[:1].lower()}{line[1:]}" if line else before
    elif (example := plainly(result.example or "")) and not (
        result.failures or result.showing or result.samples
    ):
        yield Step(tone="neutral", label="Example", text=clip(example))
    if line:
        yield Text(text=line, quiet=result.verdict is Verdict.VERIFIED)  # the headline has its gist
    yield from (Text(text=said) for said in (own_tests_line(result), patch_line(result)) if said)
    if result.not_run and len(parts := listed(result.not_run)) > NEVER_RAN_WIDTH:
        yield Step(tone="unsure", label="Never ran", text=clip(parts, 600))
    for said in () if result.failures else result.assumptions:
        label = next((label for label in _LABELS if said.startswith(f"{label}: ")), "Assumed")
        text = plainly(said.removeprefix(f"{label}: ")) or 'a case that "How it was checked" shows'
        yield Step(tone="unsure", label=label, text=clip(text, 400))


def _buttons(task: TaskRow, result: Result, *, hidden: bool) -> Iterator[Button]:
    verdict, has_code, shared = result.verdict, result.code is not None, task.platform != TERMINAL
    keepable = passes(result) and not hidden
    offered = (
        (hidden, "Show the code", Action.REVEAL),
        (found_bug(result), "Fix it", Action.FIX),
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
