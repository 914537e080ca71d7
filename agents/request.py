"""The engine's input."""

from typing import Literal

from pydantic import BaseModel

from agentcoder.agents.result import Result
from agentcoder.agents.spec import GoalName
from agentcoder.sandbox.protocol import Picture

MAX_REQUEST_BYTES = 100_000


class Attachment(BaseModel, frozen=True):
    name: str
    text: str
    encoding: str = "utf-8"  # the codec that gives the file's own bytes back


class Known(BaseModel, frozen=True):
    """Code that was verified before and may already do what is asked."""

    id: str
    result: Result
    origin: str = ""  # for people: its name, who saved it and when


class Origin(BaseModel, frozen=True):
    """Where a request's project comes from. Only an archive's files are stored with the task."""

    kind: Literal["folder", "repository", "archive"]
    name: str  # a folder's absolute path, a repository's name in the settings, or an archive's file name
    files: dict[str, str] = {}
    encodings: dict[str, str] = {}  # of those files that are not in UTF-8
    commit: str | None = None  # of a repository, once the task has begun on one
    inherited: bool = False  # an archive that came with an earlier request


class Target(BaseModel, frozen=True):
    """One function of a project."""

    path: str
    name: str  # such as `total` or `Cart.add`


class Request(BaseModel, frozen=True):
    text: str
    attachments: tuple[Attachment, ...] = ()
    screenshots: tuple[Picture, ...] = ()  # they become attachments before the engine reads the request
    origin: Origin | None = None  # of the project that the request is about
    target: Target | None = None  # all that a review in that project is about
    context: tuple[str, ...] = ()  # the message replied to, or the discussion so far, oldest first
    goal: GoalName | None = None  # chosen outright; otherwise read from the text
    language: str | None = None  # chosen outright
    default_language: str = "python"  # used where the request shows none
    rules: str = ""  # the channel's rules; a request against them is declined
    hints: bool = False  # the asker is to be taught, and not handed the solution
    overheard: bool = False  # the message did not address the bot, and may not be meant for it
    parent: Result | None = None  # the result that this request follows up
    known: tuple[Known, ...] = ()
    recheck: bool = False  # only run the first known code's tests again

    @property
    def archive(self) -> Origin | None:
        """Only one that came with this very request."""
        return self.origin if self.origin and self.origin.files else None

    @property
    def repository(self) -> str | None:
        return self.origin.name if self.origin and self.origin.kind == "repository" else None


class Options(BaseModel, frozen=True):
    strategy: str = "careful"
    rounds: int = 5
    max_tokens: int = 100_000
    max_seconds: float = 1800.0
    seed: int = 0
    measure: bool = True  # figures for the card, beyond those that the verdict needs
