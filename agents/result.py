"""The engine's output."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from agentcoder.agents.files import Files
from agentcoder.agents.spec import Case, CaseKind, GoalName, Spec
from agentcoder.sandbox.protocol import Coverage, Picture, Table

THE_CODE = "the code"  # all of `not_run`, where none of the code could run


class Verdict(StrEnum):
    VERIFIED = "verified"
    PARTIAL = "partial"
    QUESTION = "question"
    UNVERIFIED = "unverified"
    ANSWER = "answer"
    DECLINED = "declined"
    STOPPED = "stopped"
    ERROR = "error"


class Failure(BaseModel, frozen=True):
    test: str  # one line, such as "batches([], 3) == []"
    message: str  # one line, such as "batches([], 3) gave [[]], expected []"
    kind: CaseKind = "basic"


class SetAside(BaseModel, frozen=True):
    test: str
    reason: str


class Question(BaseModel, frozen=True):
    """A follow-up whose text is one of the options, or its number, answers it."""

    text: str
    input: str  # a call, as source text
    options: tuple[str, ...]  # results, such as "[]" or "raises ValueError"


class Agreement(BaseModel, frozen=True):
    inputs: int  # distinct inputs on which both programs returned the same
    independent: bool  # false where the two programs are the same text


class Mutants(BaseModel, frozen=True):
    caught: int
    total: int


class Evidence(BaseModel, frozen=True):
    """Only what was measured: the rest stays None."""

    passed: dict[CaseKind, int] = {}
    agreement: Agreement | None = None
    coverage: Coverage | None = None
    mutants: Mutants | None = None
    large_seconds: float | None = None  # CPU time of the slowest large test
    speedup: float | None = None  # the original's CPU time over the new code's
    reproduced: Failure | None = None  # a test that fails on the user's code and passes on the fix
    stand_ins: tuple[str, ...] = ()  # what the tests replaced, such as "requests.get"
    own_tests: int | None = None  # of the project, which passed before the edit and still do


class Usage(BaseModel, frozen=True):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0


class Sample(BaseModel, frozen=True):
    """What became of a fenced block of code in an answer."""

    code: str  # as it stands in the fence
    status: Literal["ran", "failed", "parsed", "unchecked"]  # parsed: only its syntax was checked
    output: str = ""  # what it printed, with any error


class Showing(BaseModel, frozen=True):
    """What the code made when it was run for the asker: on their data, if they sent any."""

    source: str = ""  # the names of the attached files that it read
    table: Table | None = None
    text: str = ""  # what it returned or printed, where that is no table
    pictures: tuple[Picture, ...] = ()


class Work(BaseModel, frozen=True):
    """What a follow-up starts from."""

    spec: Spec
    files: Files  # without the tests
    cases: tuple[Case, ...] = ()
    reasoning: str = ""  # the programmer's steps before the delivered code


class Result(BaseModel, frozen=True):
    verdict: Verdict
    strategy: str = ""
    goal: GoalName | None = None
    language: str | None = None
    name: str | None = None
    code: str | None = None
    tests: str | None = None
    files: dict[str, str] = {}
    rounds: int = 0
    failures: tuple[Failure, ...] = ()
    not_run: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()  # sentences, or calls that ran: "batches([1], 0) raises ValueError"
    set_aside: tuple[SetAside, ...] = ()
    question: Question | None = None
    message: str | None = None  # the answer, the refusal, the error, or why the verdict is no better
    evidence: Evidence = Evidence()
    usage: Usage = Usage()
    explanation: str | None = None  # two sentences on how the code works
    advice: str | None = None  # Markdown on how to use it, and what else to know
    example: str | None = None  # a call that ran, with its result
    diff: str | None = None  # against the user's code or the parent's; empty where nothing changed
    patch: str | None = None  # the same for `git apply`; None where nothing of the user's changed
    cause: str | None = None  # why the user's code was wrong
    output: str | None = None  # what a run printed
    command: str | None = None  # the ordinary one that runs `tests`
    samples: tuple[Sample, ...] = ()  # of an answer, or of the advice
    showing: Showing | None = None
    obstacle: str | None = None  # why the code was not run, and what would let it run
    missing: tuple[str, ...] = ()  # the packages that were wanted, and that the sandbox lacks
    transcribed: dict[str, str] = {}  # the text of each screenshot, as it was read
    unread: tuple[str, ...] = ()  # a sentence on each link or screenshot that could not be read
    project: str | None = None  # the name of the one that it is about
    commit: str | None = None  # the one that `patch` applies to
    ignored: bool = False  # the message asked nothing of the bot, so nothing is to be shown
    reused: str | None = None  # the id of the known code that is delivered
    work: Work | None = None

    @property
    def was_not_run(self) -> bool:
        """The code could not run here at all, which says nothing against it."""
        return self.not_run == (THE_CODE,)

    @property
    def test_file(self) -> str | None:
        """The path of `tests` among `files`."""
        return next((path for path in reversed(self.files) if self.files[path] == self.tests), None)
