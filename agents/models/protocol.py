"""What the agents need from a model."""

from typing import Any, Literal, Protocol

from pydantic import BaseModel

from agentcoder.sandbox.protocol import Picture

Role = Literal["reader", "programmer", "tester"]
Purpose = Literal[
    "find",  # reader: which of a project's files and definitions is the request about?
    "read",  # reader: what kind of request is this, and what interface does it need?
    "transcribe",  # reader: the text that a screenshot shows
    "answer",  # reader: a short reply to a plain question
    "inputs",  # reader: a generator of inputs to compare programs on
    "write",  # programmer: a first program
    "repair",  # programmer: a program after feedback
    "reflect",  # programmer: a critique of its own program
    "design",  # tester: a suite
    "review",  # tester: work one case out again
]


class ModelError(Exception):
    """The model failed. The message is one sentence with the cause and the fix."""

    retry_after = 0.0  # seconds, where the endpoint names them

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


class Stalled(ModelError):
    """A reply stopped coming. The client leaves the next try to its caller, who can tell the asker."""

    def __init__(self, host: str) -> None:
        super().__init__(f"The model at {host} stopped sending its reply: try again later.", transient=True)


class Unusable(Exception):
    """What is wrong with a reply, in words for its author. `fallback` serves if no better one comes."""

    def __init__(self, reason: str, fallback: object = None) -> None:
        super().__init__(reason)
        self.fallback = fallback


class CallKey(BaseModel, frozen=True):
    """Names a call within its task, the same way on every run of that task."""

    role: Role
    purpose: Purpose
    candidate: int = 0
    round: int = 0
    attempt: int = 0

    def __str__(self) -> str:
        return f"{self.role}/{self.purpose}/{self.candidate}/{self.round}/{self.attempt}"


class Turn(BaseModel, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Compact(BaseModel, frozen=True):
    """The same call for a small model: shorter, and steered in ways that hosted models refuse."""

    turns: tuple[Turn, ...]
    json_schema: dict[str, Any] | None = None  # enforced as a grammar
    opening: str = ""  # how the reply must start; the reply's text includes it
    stop: tuple[str, ...] = ()
    max_tokens: int | None = None
    temperature: float | None = None


class Prompt(BaseModel, frozen=True):
    key: CallKey
    turns: tuple[Turn, ...]
    json_schema: dict[str, Any] | None = None  # a wish: some endpoints ignore it
    picture: Picture | None = None  # goes with the first user turn; a model that takes none says nothing
    witness: bool = False  # for the independent program that the delivered one is compared with
    seed: int | None = None
    compact: Compact | None = None  # None where the call is beyond a small model, which then says nothing


class Reply(BaseModel, frozen=True):
    text: str  # without reasoning tags
    cut_off: bool = False
    refused: bool = False
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Model(Protocol):
    async def complete(self, prompt: Prompt) -> Reply: ...
