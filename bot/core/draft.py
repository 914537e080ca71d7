"""A request on its way to becoming a task."""

from pydantic import BaseModel

from agentcoder.agents.request import Request
from agentcoder.bot.core.place import Person, Place


class Draft(BaseModel, frozen=True):
    """A task that has not been started."""

    key: str  # names what starts it, so that a repeat is the same task
    place: Place
    author: Person
    request: Request
    message_id: str | None = None
    parent_id: str | None = None
    replaces: str | None = None  # a task to stop once this one has started
    seed: int = 0
    reuse: bool = True  # whether a saved snippet may serve
