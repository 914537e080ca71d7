"""One task's events and results, as the engine would give them."""

from agentcoder.agents.events import Designed, RoundEnded, Understood
from agentcoder.agents.files import Files, diff, patch
from agentcoder.agents.request import Request
from agentcoder.agents.result import Agreement, Evidence, Failure, Result, Usage, Verdict, Work
from agentcoder.agents.spec import Brief, Case, Claim, GoalName, Interface, Spec
from agentcoder.bot.core.card import Buttons, Code, Step, Text
from agentcoder.bot.core.prose import Prose
from agentcoder.bot.store.tasks import State, TaskRow

CODE = "def batches(items, size):\n    return [items[at : at + size] for at in range(0, len(items), size)]\n"
TESTS = "from batches import batches\n\n\ndef test_empty():\n    assert batches([], 3) == []\n"
FAILURE = Failure(test="batches([], 3) == []", message="batches([], 3) gave [[]], expected []")
BRIEF = Brief(
    intent="Split a list into batches.",
    language="python",
    interface=Interface(
        shape="function", name="batches", names=("batches",), signature="batches(items, size)", declaration=""
    ),
    examples=(Claim(call="batches([1], 2)", expected="[[1]]"),),
)
UNDERSTOOD = Understood(brief=BRIEF, goal=GoalName.WRITE)
DESIGNED = Designed(
    cases=tuple(
        Case(name=f"test_{index}", kind=kind, source="", shown=f"case {index}")
        for index, kind in enumerate(["basic", "basic", "edge"])
    )
)


def round_ended(number, *failures, code=CODE):
    return RoundEnded(
        round=number, code=code, passed=4 - len(failures), total=4, set_aside=0, failures=failures
    )


def result(verdict=Verdict.VERIFIED, goal=GoalName.WRITE, *, measured=None, **changes):
    evidence = {
        "passed": {"example": 1, "basic": 2, "edge": 1},
        "agreement": Agreement(inputs=200, independent=True),
    }
    fields = {
        "goal": goal,
        "language": "python",
        "name": "batches",
        "code": CODE,
        "tests": TESTS,
        "files": {"batches.py": CODE, "test_batches.py": TESTS},
        "explanation": "It takes one slice at a time.",
        "example": "batches([1], 2) → [[1]]",
        "evidence": Evidence(**evidence | (measured or {})),
        "usage": Usage(calls=4, prompt_tokens=1500, completion_tokens=600, seconds=14.2),
        "work": Work(
            spec=Spec(goal=goal, brief=BRIEF, given=Files(main="batches.py", texts={})),
            files=Files(main="batches.py", texts={"batches.py": CODE}),
            reasoning="Slice with items[at : at + size].",
        ),
    }
    return Result(verdict=verdict, **fields | changes)


def edit(goal, before, after, verdict=Verdict.VERIFIED, **changes):
    """A result that turned the user's files into others. A text stands for `batches.py`."""
    old, new = (
        Files(main="batches.py", texts={"batches.py": texts} if isinstance(texts, str) else texts)
        for texts in (before, after)
    )
    work = Work(spec=Spec(goal=goal, brief=BRIEF, given=old), files=new, reasoning="Start from 1.")
    fields = {"code": new.code, "files": new.texts, "diff": diff(old, new), "patch": patch(old, new)}
    return result(verdict, goal, work=work, **fields | changes)


def task(result=None, **changes):
    place = {"platform": "slack", "workspace": "T1", "channel": "C1", "author": "U1"}
    state = State.ENDED if result else State.RUNNING
    return TaskRow(
        id="t1", key="1", request=Request(text="batches"), result=result, **place | {"state": state} | changes
    )


def lines(card):
    """What a reader sees, a line for each block."""
    shown = {
        Text: lambda block: block.text,
        Prose: lambda block: block.text,
        Code: lambda block: block.code,
        Step: lambda block: f"{block.label}: {block.text}",
        Buttons: lambda block: " ".join(f"[{button.label}]" for button in block.buttons),
    }
    return [card.headline, *(shown[type(block)](block) for block in card.blocks)]
