"""What a teaching channel sees in place of the code."""

from agentcoder.agents.result import Result
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.card import Block, Step, Text
from agentcoder.bot.core.text import listed
from agentcoder.bot.delivery.edits import edited
from agentcoder.bot.delivery.plainly import names_its_input, plain_failure, plainly
from agentcoder.bot.delivery.wording import clip, evidence_line, found_bug

_BY_HAND = "Work a small case out by hand, and write down each step that you take."


def hint_blocks(result: Result) -> list[Block]:
    blocks: list[Block] = [Text(text=result.message)] if result.message and not result.was_not_run else []
    failure = result.failures[0] if found_bug(result) else result.evidence.reproduced
    if failure:
        blocks.append(Step(tone="bad", label="Your code", text=plain_failure(failure) or "fails a test"))
    elif example := plainly(result.example or ""):
        blocks.append(Step(tone="neutral", label="Aim for", text=clip(example)))
    blocks.append(Step(tone="neutral", label="Hint", text=_hint(result)))
    if line := evidence_line(result):
        blocks.append(
            Text(text=f"The code is behind the button. With it, {line[:1].lower()}{line[1:]}", quiet=True)
        )
    return blocks


def _hint(result: Result) -> str:
    """Never the cause, an account of an edit or quoted code: each of them is the solution."""
    places = edited(result) if result.diff else {}
    if result.goal is GoalName.FIX and result.work and places:
        path, found = next(iter(places.items()))
        # An insertion points at the line before it.
        lines = [line + 1 for change in found for line in change.old or [max(change.old.start - 1, 0)]][:3]
        where = f"line{'s' if len(lines) > 1 else ''} {listed(map(str, lines))}"
        where += f" of {path}" if len(result.work.files.texts) > 1 else ""
        failure = result.evidence.reproduced
        case = "that case" if failure and names_its_input(failure) else "a small case"
        return f"Follow {case} through your code, and look closely at {where}."
    if result.explanation and "`" not in result.explanation and not result.diff:
        return result.explanation
    return _BY_HAND
