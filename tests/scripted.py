"""A model that follows a script, and one small scenario that most tests share."""

import asyncio
import json
import re
from collections import Counter

from agentcoder.agents.models.protocol import Reply


def fenced(code, tag="python"):
    return f"```{tag}\n{code.strip()}\n```"


def text_of(prompt):
    return "\n".join(turn.content for turn in prompt.turns)


def reading(goal, **keys):
    """A reply to `read`, such as `reading("answer", answer="Yes")`. The keys are those of `Reading`."""
    return json.dumps({"goal": goal, **keys})


def rulings(cases=None, /, **otherwise):
    """A reply to `review`, however the cases are numbered.

    `cases` maps a part of a case's text to its ruling, which is "settled" unless it says otherwise:
    `rulings({"f(2)": {"result": "4"}}, finding="open")`. Every other case gets the keywords.
    """

    def ruling(text):
        own = ({"finding": "settled"} | keys for part, keys in (cases or {}).items() if part in text)
        return next(own, {"finding": "unsure"} | otherwise)

    def reply(prompt):
        asked = re.findall(r"(?m)^(\d+)\. .*\n(`{3,}).*\n((?s:.*?))\n\2$", prompt)
        return json.dumps({"rulings": [{"id": int(number), **ruling(text)} for number, _, text in asked]})

    return reply


def _asks_for(program):
    """The reading of a request to write this program. The reader drops the bodies."""
    block = isinstance(program, str) and re.search(r"(?s)```(\w*)[^\n]*\n(.*?)```", program)
    return reading("write", language=block[1], interface=block[2]) if block else reading("write")


class ScriptedModel:
    """Gives each purpose's replies in order, and then repeats the last.

    A reply is a text, a `Reply`, an exception to raise, or a function of the prompt's text.
    Unless the script says otherwise, the last program is what is asked for and what a repair gives,
    a review is unsure, and any other reply is empty.
    """

    def __init__(self, *, delay=0.0, **script):
        self.delay = delay
        self.prompts = []
        self._asked = Counter()
        programs = script.get("write", [""])
        defaults = {"read": [_asks_for(programs[-1])], "repair": programs[-1:], "review": [rulings()]}
        self._script = defaults | script

    def reply(self, purpose, text=""):
        replies = self._script.get(purpose, [""])
        reply = replies[min(self._asked[purpose], len(replies) - 1)]
        self._asked[purpose] += 1
        if isinstance(reply, Exception):
            raise reply
        return reply(text) if callable(reply) else reply

    async def complete(self, prompt):
        await self._wait_for_turn(prompt.key)
        self.prompts.append(prompt)
        text = text_of(prompt)
        reply = self.reply(prompt.key.purpose, text)
        await asyncio.sleep(self.delay)
        if isinstance(reply, Reply):
            return reply
        return Reply(text=reply, prompt_tokens=len(text) // 4, completion_tokens=len(reply) // 4)

    async def _wait_for_turn(self, key):
        """Over HTTP, the first witness may arrive before the author that it starts with."""
        first = key.model_copy(update={"candidate": 0})
        for _ in range(
            50 if (key.purpose, key.candidate, key.round, key.attempt) == ("write", 1, 0, 0) else 0
        ):
            keys = [prompt.key for prompt in self.prompts]
            if keys.count(first) > keys.count(key):
                return
            await asyncio.sleep(0.01)

    def asked(self, *purposes):
        """The text of each prompt that had one of these purposes."""
        return [text_of(prompt) for prompt in self.prompts if prompt.key.purpose in purposes]


REQUEST = (
    "Write `def batches(items: list, size: int) -> list[list]` that splits a list into batches of a size. "
    "batches([1, 2, 3], 2) -> [[1, 2], [3]]"
)
SUMMARY = "\nSUMMARY: It steps through the list one batch at a time. The last batch holds what is left."
WRONG = fenced("""
def batches(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items) or 1, size)]
""")
RIGHT = (
    fenced("""
def batches(items: list, size: int) -> list[list]:
    return [items[start : start + size] for start in range(0, len(items), size)]
""")
    + SUMMARY
)
ALSO_RIGHT = (
    fenced("""
def batches(items: list, size: int) -> list[list]:
    result = []
    for index, item in enumerate(items):
        if index % size == 0:
            result.append([])
        result[-1].append(item)
    return result
""")
    + SUMMARY
)
TESTS = fenced("""
# basic
assert batches([1, 2, 3, 4], 2) == [[1, 2], [3, 4]]
assert batches([5, 6, 7], 1) == [[5], [6], [7]]
# edge
assert batches([], 3) == []
assert batches([1], 5) == [[1]]
# large
assert len(batches(list(range(10000)), 10)) == 1000
""")


def first_wrong(**overrides):
    """Answers `REQUEST`. Both first programs mishandle the empty list, and round 2 passes."""
    script = {
        "write": [WRONG, WRONG, ALSO_RIGHT],
        "design": [TESTS],
        "review": [rulings({"batches([], 3)": {"result": "[]"}})],
        "repair": [RIGHT],
    }
    return ScriptedModel(**script | overrides)


def right_at_once(**overrides):
    return ScriptedModel(**{"write": [RIGHT, ALSO_RIGHT], "design": [TESTS]} | overrides)
