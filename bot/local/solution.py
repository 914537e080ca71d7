"""The public form of a result: what `solve` returns and `ask --json` prints."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel

from agentcoder.agents.result import Failure, Question, Result, Sample, SetAside, Usage, Verdict
from agentcoder.agents.spec import GoalName

if TYPE_CHECKING:
    from agentcoder.bot.store.tasks import TaskRow


class Solution(BaseModel, frozen=True):
    id: str | None  # None only where an error came before the task could be stored
    parent_id: str | None
    verdict: Verdict
    strategy: str
    language: str | None
    name: str | None
    code: str | None
    tests: str | None
    files: dict[str, str]
    rounds: int
    failures: list[Failure]
    not_run: list[str]
    assumptions: list[str]
    set_aside: list[SetAside]
    question: Question | None
    message: str | None
    evidence: dict[str, Any]  # only what was measured
    usage: Usage
    explanation: str | None
    example: str | None
    diff: str | None
    goal: GoalName | None
    cause: str | None
    patch: str | None
    output: str | None
    command: str | None
    samples: list[Sample]
    obstacle: str | None
    missing: list[str]
    transcribed: dict[str, str]
    unread: list[str]
    project: str | None
    commit: str | None

    @classmethod
    def of(cls, task: "TaskRow") -> Self:
        assert task.result is not None
        return cls.of_result(task.result, task.id, task.parent_id)

    @classmethod
    def of_result(cls, result: Result, task_id: str | None = None, parent_id: str | None = None) -> Self:
        evidence = result.evidence.model_dump(mode="json", exclude_defaults=True)
        return cls.model_validate(
            {**dict(result), "id": task_id, "parent_id": parent_id, "evidence": evidence}
        )
