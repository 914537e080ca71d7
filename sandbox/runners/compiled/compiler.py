"""What a compiled language must say about itself. The rest of this package is the same for all."""

import os
import re
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.compiled.source import Call
from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job, Json

OUT = HOME / "out"  # all that is kept of a build
PROGRAM = OUT / "program"


@dataclass
class Error:
    text: str  # its first line has the file and the line
    places: list[tuple[str, int]]  # where it is, then the lines that led there
    package: str | None = None  # the one that is missing


class CallsFile(NamedTuple):
    """The file that holds the calls."""

    path: str
    before: str
    after: str


class Watched(NamedTuple):
    """An argument that a call may change."""

    variable: str
    passed: str
    declaration: str = ""


@dataclass
class Ending:
    """How a case ended, as `server.py` describes."""

    facts: dict[str, list[Any]] = field(default_factory=dict)
    status: int = 0  # negative for a signal
    printed: str = ""


class Compiler(ABC):
    test: re.Pattern[str]  # a test's heading, from its name to its opening brace
    failing: str  # the body for a test that does not compile, in case another calls it
    note: str  # a statement that reports the {value} as the fact {key}
    nothing: str  # the value to report for an argument that is not watched
    measures_reach = False
    reserves_memory = False  # as in `Builder`

    def warm_up(self) -> None:  # noqa: B027
        """As in `Runner`."""

    @abstractmethod
    def compile(self, job: Job, root: str | None, limits: Json) -> list[Error]:
        """Fills `OUT` from the work folder. Without a `root` to start from, it only checks the code."""

    @abstractmethod
    def unit(self, job: Job, numbers: list[int], imports: bool) -> CallsFile:
        """With the common standard `imports`, unless they have turned out to clash with the code."""

    @abstractmethod
    def watch(self, argument: str, spare_name: str) -> Watched | None: ...

    @abstractmethod
    def forms(self, job: Job, number: int, call: Call) -> list[str]:
        """Definitions of the call's function, to try in turn."""

    @abstractmethod
    def command(self, job: Job, limits: Json) -> list[str]:
        """Starts the server."""

    @abstractmethod
    def failure(self, job: Job, ending: Ending) -> Json | None:
        """The fields of an `Outcome`, if the case went wrong. It may tidy what was printed."""

    def selector(self, job: Job, test: str) -> str:
        """What the server knows a test by."""
        return test

    def form(self, job: Job, fact: Any) -> Any:
        """A reported value, as `Observation` has it."""
        return fact

    def reach(self, job: Job) -> Json:
        """The lines that the cases so far have run."""
        return {}

    def watching(self, call: Call) -> tuple[str, str, str]:
        """The statements before, the expression and the statements after, which report its arguments."""
        watched = [self.watch(argument, f"runner_{n}") for n, argument in enumerate(call.arguments)]
        if not any(watched):
            return call.statements, call.expression, ""
        passed = [it.passed if it else text for it, text in zip(watched, call.arguments, strict=True)]
        before, after = (
            "".join(self.note.format(key=key, value=it.variable if it else self.nothing) for it in watched)
            for key in ("before", "after")
        )
        declarations = "".join(it.declaration for it in watched if it)
        return f"{call.statements} {declarations} {before}", f"{call.function}({', '.join(passed)})", after


def run(*command: str | Path) -> str | None:
    """What a tool said, if it failed."""
    done = subprocess.run(command, capture_output=True, check=False, env=os.environ | {"LC_MESSAGES": "C"})
    said = (done.stdout + done.stderr).decode(errors="replace")
    return (said or f"{command[0]} ended with status {done.returncode}.") if done.returncode else None


def as_argument(name: str) -> str:
    """A file's name, which no tool can then take for an option."""
    return str(scratch.WORK / name)


def in_bundle(path: str) -> str:
    return os.path.normpath(path).removeprefix(f"{scratch.WORK}/")


def write(name: str, *parts: str) -> None:
    (scratch.WORK / name).write_bytes(scratch.encoded("".join(parts)))


def sources(job: Job, *suffixes: str) -> list[str]:
    """Calls are made without the test file."""
    names = [name for name in job.files if name.endswith(suffixes)]
    return [name for name in names if job.kind == "test" or name != job.test_file or name == job.code_file]
