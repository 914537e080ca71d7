"""What a goal says: which programs a task starts from, what its reference is, and what `verified` needs."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.result import Question
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.task import Findings


@dataclass(frozen=True)
class Gap:
    """What stands between the leading program and `verified`, and the remedies that may close it."""

    doubt: str | None = None  # for the user, if it stays open; failing tests speak for themselves
    question: Question | None = None
    repair: str | None = None  # feedback for the programmer
    of: Program | None = None  # the program to repair, if that is not the leader
    witness: str | None = None  # what one more independent program is for
    tests: Sequence[str] | None = None  # one more suite, which should cover these inputs
    inputs: str | None = None  # what is wrong with the generator of inputs

    @property
    def final(self) -> bool:
        return all(remedy is None for remedy in (self.repair, self.witness, self.tests, self.inputs))


# Gives None where the need is met. What it measures on the way goes into the findings.
Need = Callable[[Inquiry, Standing, Findings], Awaitable[Gap | None]]


@dataclass(frozen=True)
class Goal:
    instruction: str  # for the programmer
    programmer: Literal["writes", "edits", "translates", "rests"]
    reference: Literal["witness", "tests", "original"]  # what decides between right and wrong
    leader: Callable[[Inquiry], Awaitable[Standing]]
    needs: tuple[Need, ...]  # in order; the first that is not met decides the next round

    @property
    def needs_code(self) -> bool:
        return self.programmer != "writes"

    @property
    def only_checks(self) -> bool:
        return self.programmer == "rests"

    @property
    def runs_original(self) -> bool:
        """Whether the user's own code is put to the tests."""
        return self.programmer in ("edits", "rests")
