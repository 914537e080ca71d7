"""What a teaching channel sees in place of the code."""

import re

from agentcoder.agents.result import Result
from agentcoder.agents.spec import GoalName as Kind
from agentcoder.bot.delivery.card import Block, Step, Text
from agentcoder.bot.delivery.wording import clip, evidence_line, failure_line, kind_of, listed


def hint_blocks(result: Result) -> list[Block]:
    blocks: list[Block] = [Text(text=result.message)] if result.message else []
    failure = result.evidence.reproduced
    if kind_of(result) is Kind.TEST and result.failures:
        failure = result.failures[0]
    if failure:
        blocks.append(Step(tone="bad", label="Your code", text=failure_line(failure)))
    elif result.example:
        blocks.append(Step(tone="neutral", label="Aim for", text=clip(result.example)))
    blocks.append(Step(tone="neutral", label="Hint", text=_hint(result)))
    if line := evidence_line(result):
        blocks.append(Text(text=f"The code is behind the button. {line}", quiet=True))
    return blocks


def _hint(result: Result) -> str:
    if kind_of(result) is Kind.FIX and (lines := _lines_changed(result.diff or "")[:3]):
        where = f"line{'s' if len(lines) > 1 else ''} {listed(map(str, lines))}"
        return f"Follow that case through your code, and look closely at {where}."
    return result.explanation or "Work a small case out by hand, and write down each step that you take."


def _lines_changed(diff: str) -> list[int]:
    """In the original: each line that goes, or that something is inserted after."""
    changed: list[int] = []
    last = None  # the number of the original's line that was read last
    for line in diff.split("\n"):
        if hunk := re.match(r"@@ -(\d+)(,0)?", line):
            last = int(hunk[1]) - (0 if hunk[2] else 1)
        elif last is not None:
            last += line.startswith((" ", "-"))
            if line.startswith(("-", "+")):
                changed.append(max(last, 1))
    return sorted(set(changed))
