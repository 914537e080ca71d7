"""Stands in for a model with programs and test suites that a real one once wrote."""

import random
import re
from collections.abc import Sequence

from pydantic import BaseModel

from agentcoder.agents.models.protocol import CallKey, Prompt, Reply

# A recording cannot think about anything new.
_FIXED = {"reflect": "The program may be wrong."}


class RecordedSamples(BaseModel, frozen=True):
    """What was recorded for one task."""

    task_id: str
    programs: tuple[str, ...]
    suites: tuple[tuple[str, ...], ...] = ()

    def shuffled(self, seed: int) -> list[str]:
        """The programs in the order of a replay, which gives the first to no witness."""
        return _shuffled(self.programs, f"{seed}/{self.task_id}/programs")


class Replay:
    """Serves one run of one task. A repair is another program. An empty reply means that none is left."""

    def __init__(self, samples: RecordedSamples, seed: int) -> None:
        suites = [_one_file(suite, number) for number, suite in enumerate(samples.suites)]
        self._programs = _Deck(samples.shuffled(seed))
        self._suites = _Deck(_shuffled(suites, f"{seed}/{samples.task_id}/suites"))

    async def complete(self, prompt: Prompt) -> Reply:
        key = prompt.key
        if key.purpose not in ("write", "repair", "design"):
            return Reply(text=_FIXED.get(key.purpose, ""))
        code = (self._suites if key.purpose == "design" else self._programs).draw(key)
        return Reply(text=code and f"```\n{code}\n```")


def _one_file(tests: Sequence[str], suite: int) -> str:
    """Tests that were recorded one to a file may all give their class the same name."""
    return "\n".join(
        re.sub(r"(?m)^class Test\w*", rf"\g<0>_{suite}_{n}", test) for n, test in enumerate(tests)
    )


def _shuffled(cards: Sequence[str], seed: str) -> list[str]:
    return random.Random(seed).sample(cards, len(cards))


class _Deck:
    """Draws without replacement.

    Each candidate has its own place from the top, whichever call comes first, and one that is asked for
    again draws from the bottom. One seed thus gives every strategy the same first programs.
    The top card goes to candidate 0 or to nobody: in a review, it is the program that is reviewed.
    """

    def __init__(self, cards: Sequence[str]) -> None:
        self._left = dict(enumerate(cards))
        self._drawn: dict[CallKey, str] = {}

    def draw(self, key: CallKey) -> str:
        if key not in self._drawn:
            placed = key.attempt == 0 and key.candidate in self._left
            self._drawn[key] = self._left.pop(key.candidate if placed else max([1, *self._left]), "")
        return self._drawn[key]
