"""What the bot shows, on any platform. No string is markup: adapters keep each inert."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator

from agentcoder.bot.delivery.pictures import postable
from agentcoder.bot.delivery.prose import Prose
from agentcoder.bot.text import normalised
from agentcoder.sandbox.protocol import Frozen, Picture

Tone = Literal["good", "bad", "unsure", "working", "neutral"]


class Action(StrEnum):
    """Values are stored in posted buttons, so they never change."""

    ASK = "ask"
    START = "start"  # take up an offer to help
    STOP = "stop"
    ANSWER = "answer"
    DETAILS = "details"
    WRONG = "wrong"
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


class Text(Frozen):
    """What stands between backticks is shown as code."""

    text: str
    quiet: bool = False  # small print


class Code(Frozen):
    """A preview. An adapter may shorten it, and then says so."""

    code: Annotated[str, AfterValidator(normalised)]
    language: str = ""


class Step(Frozen):
    tone: Tone
    label: str
    text: str


class Button(Frozen):
    label: str
    action: Action
    target: str  # opaque, at most 60 ASCII characters
    style: Literal["plain", "primary", "danger"] = "plain"


class Buttons(Frozen):
    buttons: tuple[Button, ...]


class Mention(Frozen):
    """A line that names a person or links to a channel, and notifies nobody: `text`, then the name."""

    text: str
    kind: Literal["person", "channel"]
    id: str


Block = Text | Prose | Code | Step | Buttons | Mention


class Card(Frozen):
    headline: str
    tone: Tone = "neutral"
    blocks: tuple[Block, ...] = ()
    files: dict[str, str] = {}  # noqa: RUF012 - pydantic copies defaults
    pictures: Annotated[tuple[Picture, ...], AfterValidator(postable)] = ()
    footer: str = ""
    markdown: str = ""  # the whole of an answer, to attach where it does not fit


class Field(Frozen):
    """`channel` and `person` use the platform's own picker, and give an id."""

    name: str
    label: str
    kind: Literal["line", "text", "channel", "person"] = "line"
    initial: str = ""
    hint: str = ""
    required: bool = True


class Form(Frozen):
    title: str
    action: Action
    target: str
    fields: tuple[Field, ...]
    submit: str = "Send"
