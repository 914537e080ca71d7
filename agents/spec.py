"""What is asked for, as the agents need it."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from agentcoder.agents.files import Files


class GoalName(StrEnum):
    WRITE = "write"
    FIX = "fix"
    CHANGE = "change"
    REFACTOR = "refactor"
    OPTIMISE = "optimise"
    TRANSLATE = "translate"
    TEST = "test"
    REVIEW = "review"
    RUN = "run"
    ANSWER = "answer"
    DECLINE = "decline"


class Claim(BaseModel, frozen=True):
    """An input and what it must give, as source text. Exactly one of `expected` and `raises` is set."""

    call: str  # statements, if needed, then one expression
    expected: str | None = None
    raises: str | None = None

    @property
    def result(self) -> str:
        return f"raises {self.raises}" if self.raises else self.expected or ""

    def __str__(self) -> str:
        return f"{self.call} {self.result if self.raises else f'returns {self.expected}'}"


class Example(BaseModel, frozen=True):
    """Something that the user showed, in their words and as statements that check it."""

    quote: str
    test: str | None = None

    def __str__(self) -> str:
        return self.quote


class Interface(BaseModel, frozen=True):
    """What programmer and test designer must agree on, since they work apart."""

    shape: Literal["function", "class", "script"]
    name: str  # the entry point, or a name for the script
    names: tuple[str, ...]  # every top-level function and class that tests may use
    signature: str  # one line for people, such as "batches(items: list[T], size: int) -> list[list[T]]"
    declaration: str  # signatures and their documentation as source, with no bodies
    ambient: tuple[str, ...] = ()  # imports that the user's code expects its platform to make
    absent: tuple[str, ...] = ()  # modules that the sandbox lacks, and that these names do not need
    packages: tuple[str, ...] = ()  # of a project: a test that imports from one reaches the code that way


class Brief(BaseModel, frozen=True):
    """All that the test designer is told. It holds no implementation."""

    intent: str
    language: str
    interface: Interface
    path: str = ""  # of the file that defines the interface
    files: dict[str, str] = {}  # the outline of each source file, and the start of each other
    examples: tuple[Example | Claim, ...] = ()
    assumptions: tuple[str, ...] = ()
    not_run: tuple[str, ...] = ()  # parts that the sandbox cannot run, such as a window
    any_order: bool = False  # the order of a result's items is free

    @property
    def text(self) -> str:
        return "\n".join((self.intent, self.interface.declaration, *self.files.values(), *self.assumptions))


class Spec(BaseModel, frozen=True):
    """One reading of the whole conversation."""

    goal: GoalName
    brief: Brief
    said: tuple[str, ...] = ()  # the messages, oldest first, without the code that is in `given`
    given: Files  # the user's files or the last result; for new code, a stub or nothing, beside any data
    error: str | None = None  # the type of the error that the user reports
    show: str = ""  # a call whose result the user wants to see
    packages: tuple[str, ...] = ()  # that the code needs, as the reader saw it
    theirs: dict[str, str] = {}  # the user's code as they last sent it
    specified: bool = True  # false where no message says what the given code should do
    target: str = ""  # the one function of the main file that a review is about, such as `Cart.add`


CaseKind = Literal["example", "basic", "edge", "large", "recorded"]


class Case(BaseModel, frozen=True):
    """One test, which can be run, set aside or delivered without the others."""

    name: str
    kind: CaseKind
    source: str  # the whole test as its author wrote it
    support: tuple[str, ...] = ()  # top-level imports, helpers and fixtures that it needs
    group: str = ""  # for a method: its class, without any test
    shown: str  # one line for people, such as "batches([], 3) == []"
    claim: Claim | None = None  # set where all that the test does is check one result

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (*self.support, self.group, self.source)))

    @property
    def essence(self) -> object:
        """Equal for the same test under two names."""
        return self.claim or (self.group.partition("\n")[2], self.source.replace(self.name, "", 1))
