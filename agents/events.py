"""What a strategy reports while it works. Events are stored: see `bot/store/upgrades.py`."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from agentcoder.agents.result import Failure
from agentcoder.agents.spec import Brief, Case, GoalName


class Understood(BaseModel, frozen=True):
    type: Literal["understood"] = "understood"
    brief: Brief
    goal: GoalName


class Written(BaseModel, frozen=True):
    """The programmer finished a program. Round 0 is a first attempt."""

    type: Literal["written"] = "written"
    candidate: int
    round: int
    code: str
    reasoning: str


class Designed(BaseModel, frozen=True):
    """The test designer finished a suite. A task may have several."""

    type: Literal["designed"] = "designed"
    cases: tuple[Case, ...]


class Reproduced(BaseModel, frozen=True):
    """The user's own code was tested. No failures means that the tests found no bug in it."""

    type: Literal["reproduced"] = "reproduced"
    total: int
    failures: tuple[Failure, ...]


class RoundEnded(BaseModel, frozen=True):
    """Where the round's program stands. Rounds count from 1, and the smallest failure comes first."""

    type: Literal["round"] = "round"
    round: int
    code: str
    passed: int
    total: int
    set_aside: int
    failures: tuple[Failure, ...]
    best_round: int | None = None  # the round whose program leads, where that can be an earlier one


Ruling = Literal["confirmed", "corrected", "set_aside"]


class Reviewed(BaseModel, frozen=True):
    """The test designer worked a disputed case out again."""

    type: Literal["reviewed"] = "reviewed"
    test: str
    ruling: Ruling
    reason: str


class Compared(BaseModel, frozen=True):
    type: Literal["compared"] = "compared"
    agreed: int
    differs_on: str | None  # the smallest call on which the programs differ
    independent: bool = True  # false where both have the same text


class Delayed(BaseModel, frozen=True):
    """Something outside the task holds it up, such as an outage or an image that is being built."""

    type: Literal["delayed"] = "delayed"
    message: str


Event = Annotated[
    Understood | Written | Designed | Reproduced | RoundEnded | Reviewed | Compared | Delayed,
    Field(discriminator="type"),
]
Emit = Callable[[Event], Awaitable[None]]
