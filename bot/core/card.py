"""What the bot shows, on any platform. No string is markup: adapters keep each inert."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from agentcoder.bot.core.pictures import postable
from agentcoder.bot.core.prose import Prose
from agentcoder.bot.core.text import normalised
from agentcoder.sandbox.protocol import Picture

Tone = Literal["good", "bad", "unsure", "working", "neutral"]


class Action(StrEnum):
    """Values are stored in posted buttons, so they never change."""

    ASK = "ask"
    START = "start"  # take up an offer to help
    STOP = "stop"
    ANSWER = "answer"
    DETAILS = "details"
    WRONG = "wrong"
    FIX = "fix_it"  # a bug that was found in code that had to stay unchanged
    RETRY = "retry"
    RERUN = "rerun"  # run an edited request
    REVEAL = "reveal"  # show the code behind a hint
    DELETE = "delete"
    SAVE = "save"
    SHARE = "share"
    SHOW = "show"
    SEARCH = "search"
    RENAME = "rename"
    REMOVE = "remove"  # a snippet, where DELETE is for a result
    VERSIONS = "versions"
    RECHECK = "recheck"
    DISPUTE = "dispute"
    REWRITE = "rewrite"  # write new code in place of a reused snippet


class Text(BaseModel, frozen=True):
    """What stands between backticks is shown as code."""

    text: str
    quiet: bool = False  # small print


class Code(BaseModel, frozen=True):
    """A preview. An adapter may shorten it, and then says so."""

    code: Annotated[str, AfterValidator(normalised)]
    language: str = ""


class Step(BaseModel, frozen=True):
    tone: Tone
    label: str
    text: str


class Button(BaseModel, frozen=True):
    label: str
    action: Action
    target: str  # opaque, at most 60 ASCII characters
    style: Literal["plain", "primary", "danger"] = "plain"


class Buttons(BaseModel, frozen=True):
    buttons: tuple[Button, ...]


class Mention(BaseModel, frozen=True):
    """A line that names a person or links to a channel, and notifies nobody: `text`, then the name."""

    text: str
    kind: Literal["person", "channel"]
    id: str


Block = Text | Prose | Code | Step | Buttons | Mention


class Card(BaseModel, frozen=True):
    headline: str
    tone: Tone = "neutral"
    blocks: tuple[Block, ...] = ()
    files: dict[str, str] = {}
    pictures: Annotated[tuple[Picture, ...], AfterValidator(postable)] = ()
    footer: str = ""
    markdown: str = ""  # the whole of an answer, to attach where it does not fit


class Field(BaseModel, frozen=True):
    """`channel` and `person` use the platform's own picker, and give an id."""

    name: str
    label: str
    kind: Literal["line", "text", "channel", "person"] = "line"
    initial: str = ""
    hint: str = ""
    required: bool = True


class Form(BaseModel, frozen=True):
    title: str
    action: Action
    target: str
    fields: tuple[Field, ...]
    submit: str = "Send"
