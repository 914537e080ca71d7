"""One task of a data set."""

from collections.abc import Callable

from pydantic.dataclasses import dataclass

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.replay import RecordedSamples
from agentcoder.agents.request import Attachment, Request
from agentcoder.agents.spec import GoalName
from agentcoder.sandbox.protocol import Bundle

# Puts a program beside the hidden tests, and names those tests. None where the program cannot be read.
HiddenTests = Callable[[str], tuple[Bundle, list[str]] | None]


class EvaluationError(Exception):
    """A bad data set, recording or option. The message is one sentence with the cause and the fix."""


@dataclass(frozen=True)
class Problem:
    id: str
    language: str
    request: Request  # all that the engine is given
    hidden: HiddenTests
    reference: str | None = None
    buggy: str | None = None
    cpu_seconds: float = 30.0  # for each hidden test
    to_review: RecordedSamples | None = None  # where one of these programs is reviewed, and none is written

    def reviewed(self, seed: int) -> str | None:
        return self.to_review.shuffled(seed)[0] if self.to_review else None

    def request_at(self, seed: int) -> Request:
        if (program := self.reviewed(seed)) is None:
            return self.request
        file = Attachment(name=LANGUAGES[self.language].file_name("submission"), text=program)
        return self.request.model_copy(update={"goal": GoalName.REVIEW, "attachments": (file,)})
