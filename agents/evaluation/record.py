"""What is kept of one run of one task."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from agentcoder.agents.evaluation.scorer import TestQuality
from agentcoder.agents.result import Verdict


class Trial(NamedTuple):
    task_id: str
    strategy: str
    seed: int


class Record(BaseModel, frozen=True):
    format: Literal[1] = 1
    task_id: str
    strategy: str
    seed: int
    verdict: Verdict
    right: bool | None = None  # None where the model or the sandbox failed, which is no wrong answer
    calls: int = 0
    reviews: int = 0  # calls that worked a test out again; not among `calls`
    message: str | None = None  # the engine's
    failure: str | None = None  # the hidden tests'
    rounds: int = 0
    right_by_round: tuple[bool, ...] = ()
    tokens: int = 0
    seconds: float = 0.0
    test_quality: TestQuality | None = None
    code: str | None = None

    @property
    def trial(self) -> Trial:
        return Trial(self.task_id, self.strategy, self.seed)
