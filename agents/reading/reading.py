"""What the model makes of a conversation. Code checks all of it before any of it is used."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator

from agentcoder.agents.spec import Example, GoalName


def _british(goal: object) -> str:
    return str(goal).strip().lower().replace("ize", "ise")


def _without_version(language: str) -> str:
    name = language.strip().lower()
    return re.split(r"[\s\d.(]", name)[0] or name


class Pointer(BaseModel):
    """The user's code in a message, by its first and last lines."""

    first: str
    last: str
    path: str = ""


class Reading(BaseModel):
    goal: Annotated[GoalName, BeforeValidator(_british)]
    language: Annotated[str, AfterValidator(_without_version)] = ""
    code: list[Pointer] = []
    name: str = ""  # of a script
    interface: str = ""
    examples: list[Example] = []
    outdated: list[str] = []  # earlier examples
    assumptions: list[str] = []
    not_run: list[str] = []
    any_order: bool = False
    packages: list[str] = []
    show: str = ""
    unspecified: bool = False
    for_bot: bool = True
    answer: str = ""


@dataclass(frozen=True)
class Answer:
    """A reply in words. With no text, it is yet to be written."""

    text: str = ""
    language: str = ""  # of the code that is wanted
    packages: tuple[str, ...] = ()  # that it needs
    not_run: tuple[str, ...] = ()  # what else it needs that is not here, such as a window

    @classmethod
    def to(cls, reading: Reading) -> "Answer":
        return cls(reading.answer, reading.language, tuple(reading.packages), tuple(reading.not_run))


class Ignored(Exception):
    """The message asks nothing of the bot."""
