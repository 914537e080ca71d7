"""What the model makes of a conversation. Code checks all of it before any of it is used."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from agentcoder.agents.spec import Example, GoalName


class Pointer(BaseModel):
    """The user's code in a message, by its first and last lines."""

    first: str
    last: str
    path: str = ""


class Reading(BaseModel):
    goal: Annotated[GoalName, BeforeValidator(lambda name: str(name).strip().lower().replace("ize", "ise"))]
    language: str = ""
    code: list[Pointer] = []
    name: str = ""  # of a script
    interface: str = ""
    examples: list[Example] = []
    outdated: list[str] = []  # earlier examples
    assumptions: list[str] = []
    not_run: list[str] = []
    any_order: bool = False
    answer: str = ""
