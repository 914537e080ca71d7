"""A tool that reads code without running it, such as a type checker or a linter, and what it says."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

from agentcoder.agents.files import Files
from agentcoder.sandbox.protocol import Bundle

Level = Literal[
    "error",  # the code is wrong, wherever it stands
    "strict",  # an error, unless its author's settings or other files excuse it
    "warning",  # probably a fault
    "note",  # advice
]
_REMARK = re.compile(r"^(.+?):(\d{1,9}):\d+: (error|strict|warning|note): (.*) \[(\w+)\]$", re.MULTILINE)


@dataclass(frozen=True)
class Remark:
    path: str
    line: int
    level: Level
    message: str
    code: str  # such as "TS7006"

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.code}: {self.message}"


@dataclass(frozen=True)
class Checker:
    """It is run by one call in the sandbox, which gives lines of `path:line:column: level: message [code]`.

    The call fails where the tool is not installed.
    """

    name: str
    bundle: Callable[[Files], Bundle]
    call: str  # for `{count}` of those lines, after the first `{skipped}`
    codes: re.Pattern[str]  # one of its codes as people quote it, with the number in a group
    silencer: re.Pattern[str]  # a comment that switches it off
    absent: str = ""  # for the user, where it is not installed and that matters


def remarks_in(output: str) -> list[Remark]:
    return [
        Remark(path.removeprefix("./"), int(line), cast(Level, level), message, code)
        for path, line, level, message, code in _REMARK.findall(output)
    ]
