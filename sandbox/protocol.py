"""What a sandbox offers, and what comes back from it. The same for every language."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager
from enum import StrEnum
from typing import Literal, Protocol

from pydantic import BaseModel, ConfigDict, Field, JsonValue

Tell = Callable[[str], Awaitable[None]]  # passes a sentence on to whoever is waiting


class SandboxError(Exception):
    """The sandbox failed, not the code. The message is one sentence with the cause and the fix."""

    def __init__(self, message: str, *, transient: bool = False) -> None:
        super().__init__(message)
        self.transient = transient


class MissingToolchain(SandboxError):
    """The language is switched off, or neither its official image nor this machine has it."""


class Picture(BaseModel, frozen=True):
    """An image file. Its bytes are untrusted, and are never decoded outside the sandbox."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    media_type: str  # such as "image/png"
    data: bytes = Field(repr=False)


class Bundle(BaseModel, frozen=True):
    """A tree of files in an empty work folder, by relative paths such as `pkg/money.py`."""

    files: dict[str, str]
    code_file: str
    test_file: str


class Limit(StrEnum):
    CPU = "cpu"
    WALL = "wall"
    MEMORY = "memory"
    PROCESSES = "processes"
    DISK = "disk"
    OUTPUT = "output"
    RECURSION = "recursion"
    CRASH = "crash"


class Outcome(BaseModel, frozen=True):
    """How one test ended. Only `passed` is a pass: a skip, an exit or a limit is not."""

    name: str
    status: Literal["passed", "failed", "skipped", "limit", "not_run"]
    message: str = ""  # one line, such as "assert [[]] == []" or "ValueError: size"
    detail: str = ""  # a short traceback and what the test printed
    actual: str | None = None  # both sides of a failed equality, as the language shows them
    expected: str | None = None
    raised: str | None = None  # the type of an exception other than a failed assertion
    limit: Limit | None = None
    cpu_seconds: float = 0.0
    loaded: bool = True  # false where the files did not import or compile

    @property
    def timed_out(self) -> bool:
        return self.status == "limit" and self.limit in (Limit.CPU, Limit.WALL)


class Coverage(BaseModel, frozen=True):
    """How much of the code file the tests ran."""

    lines_run: int
    lines: int
    branches_run: int | None = None
    branches: int | None = None


class Reach(BaseModel, frozen=True):
    """The executable lines of one file. What ran only in another process counts as missed."""

    ran: tuple[int, ...]
    missed: tuple[int, ...]
    untaken: tuple[int, ...] = ()  # lines that ran, but have a branch that was never taken


class Report(BaseModel, frozen=True):
    """One outcome for each test asked for, in that order."""

    outcomes: tuple[Outcome, ...]
    load_error: str | None = None  # the files did not import or compile, so every test failed
    missing_package: str | None = None
    coverage: Coverage | None = None
    reach: dict[str, Reach] = {}  # with `coverage`, for each source file but the test file


class Observation(BaseModel, frozen=True):
    """What one call did.

    `value` and `arguments` can be compared across runs and languages. Null, booleans, numbers and
    strings stand as they are, and any sequence or drained iterator is an array. The rest is an object
    with one key:

    - {"set": [...]} and {"map": [[key, value], ...]}, both sorted
    - {"float": "nan"}, {"decimal": "1.5"}, {"fraction": "1/3"}, {"complex": [real, imaginary]}
    - {"datetime": "2024-01-02T03:04:05.5Z"}, in UTC, or without the Z if it has no zone
    - {"date": text}, {"time": text}, {"timedelta": text}, {"path": text}, {"uuid": text}
    - {"bytes": hex}, {"enum": name}; a member that is also an integer or a string stands as that
    - {"table": {"columns": [...], "index": [...], "rows": [[...], ...]}} for a DataFrame,
      {"series": {"index": [...], "values": [...]}}, and {"missing": "NaT"} or {"missing": "NA"}
    - {"object": {field: value}} for an instance's public fields. If it has none, {"object": text}
      with the text that its class gives it. A value inside itself is {"object": "cycle of 1"}.
    - {"digest": "..."} for a value too large to send
    - {"opaque": "type name"}, at any depth, for what cannot be compared: two of them prove nothing.
      A digest never hides one.

    `files` has what differs from the bundle once the code has loaded and the call has ended: short
    UTF-8 text as it is, else "<sha256 ...>", "<deleted>" or "<unreadable>". If there is too much,
    the key "..." has one digest for the rest.
    """

    status: Literal["returned", "raised", "limit", "not_run"]
    value: JsonValue = None
    shown: str = ""  # the result as the language shows it, or the exception's message
    raised: str | None = None
    arguments: JsonValue = None  # the arguments after the call, only where the call changed them
    printed: str = ""
    files: dict[str, str] = {}
    limit: Limit | None = None
    cpu_seconds: float = 0.0  # without the set-up statements


class Table(BaseModel, frozen=True):
    """The start of a table that the code gave."""

    columns: tuple[str, ...]  # empty where it has no header
    rows: tuple[tuple[str, ...], ...]
    total: int  # rows in all


class Display(BaseModel, frozen=True):
    """A call that is made for people to look at. Only Python gives pictures and tables."""

    seen: Observation
    table: Table | None = None  # of the value, or of a CSV file that the call wrote
    pictures: tuple[Picture, ...] = ()  # the files that it saved, or else the figures that it left open


class Session(Protocol):
    """Serves one task. Runs may overlap; each gets a fresh process and fresh scratch space.

    Under a `Clock`, any of them may raise `OutOfTime`.
    """

    async def test(
        self,
        bundle: Bundle,
        names: Sequence[str],
        *,
        apart: bool = False,
        coverage: bool = False,
        first_failure: bool = False,
        cpu_seconds: float | None = None,
        large: Collection[str] = (),
        patience: int | None = None,
    ) -> Report:
        """Run the named tests, each within `cpu_seconds`. A test that hits a limit costs only itself.

        `apart` keeps one test's state from the next. `first_failure` leaves the rest `not_run`.
        The `large` tests get the sandbox's own limit. Once `patience` others have run out of time,
        the rest are `not_run`.
        """

    async def call(
        self,
        bundle: Bundle,
        calls: Sequence[str],
        *,
        cpu_seconds: float | None = None,
        patience: int = 3,
        seed: int = 0,
    ) -> tuple[Observation, ...]:
        """Run each call, with the code file's names in scope and the bundle's files as they were sent.

        A call is statements, if needed, then one expression such as `f([1, 2], 3)`, whose value is observed.
        One that does not compile is `not_run`, with the reason in `shown`.
        Once `patience` calls have hit a limit, the rest are `not_run`. `seed` decides what chance gives.
        """

    async def show(self, bundle: Bundle, call: str, *, cpu_seconds: float | None = None) -> Display:
        """One call, with what it made."""

    async def reach(
        self, bundle: Bundle, calls: Sequence[str], *, cpu_seconds: float | None = None
    ) -> dict[str, Reach]:
        """The lines that the calls run, for each source file but the test file.

        A call that raises counts, and one that has to be stopped does not.
        Empty where the files do not load, or the language cannot measure it.
        """


class Sandbox(Protocol):
    def session(self, language: str) -> AbstractAsyncContextManager[Session]:
        """Opening costs nothing: the session takes its container at its first run."""

    @property
    def languages(self) -> Sequence[str]:
        """Those that are switched on."""

    async def ready(self, language: str, tell: Tell) -> None:
        """Returns once the language's image exists, and tells of any wait. Raises `MissingToolchain`."""

    def packages(self, language: str) -> Sequence[str]:
        """The third-party packages that code may import."""
