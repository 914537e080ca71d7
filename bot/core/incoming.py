"""What reaches the bot from any platform, and who listens to it."""

from enum import StrEnum
from pathlib import PurePosixPath
from typing import Protocol

from pydantic import BaseModel

from agentcoder.agents.request import MAX_REQUEST_BYTES
from agentcoder.bot.core.card import Action, Card, Form
from agentcoder.bot.core.place import Person, Place

MAX_UPLOAD_BYTES = 4 * MAX_REQUEST_BYTES  # room for UTF-16 and CRLF
MAX_IMAGE_BYTES = 5_000_000
MAX_ZIP_BYTES = 5_000_000
MAX_IMAGES = 4  # in one request
_IMAGE_KINDS = ("png", "jpg", "jpeg", "webp", "gif")


class UploadProblem(StrEnum):
    TOO_LARGE = "too_large"
    IMAGE_TOO_LARGE = "image_too_large"
    ZIP_TOO_LARGE = "zip_too_large"
    BINARY = "binary"  # known from its type, so it was not downloaded
    UNREACHABLE = "unreachable"  # the download failed, or gave a sign-in page


def is_zip(name: str) -> bool:
    """By its name, since a spreadsheet or a jar is a zip inside too."""
    return name.lower().endswith(".zip")


def upload_limit(name: str, media_type: str = "") -> tuple[int, UploadProblem]:
    """The most that an adapter downloads of a file, by what it claims to be, and what is wrong past that."""
    if is_zip(name):
        return MAX_ZIP_BYTES, UploadProblem.ZIP_TOO_LARGE
    kinds = (PurePosixPath(name).suffix.lower()[1:], media_type.removeprefix("image/"))
    if any(kind in _IMAGE_KINDS for kind in kinds):
        return MAX_IMAGE_BYTES, UploadProblem.IMAGE_TOO_LARGE
    return MAX_UPLOAD_BYTES, UploadProblem.TOO_LARGE


class Upload(BaseModel, frozen=True):
    name: str
    data: bytes = b""
    problem: UploadProblem | None = None


class Post(BaseModel, frozen=True):
    """A message as it was typed: the platform's markup undone, code in fences, the bot's mention gone."""

    id: str
    author_id: str
    text: str
    uploads: tuple[Upload, ...] = ()
    from_bot: bool = False


class Message(BaseModel, frozen=True):
    place: Place
    author: Person
    post: Post
    addressed: bool  # a mention, a direct message, or a reply to the bot
    replied_to: Post | None = None
    opens_topic: bool = False  # a new post in a channel or forum, as against a reply in a thread


class Command(BaseModel, frozen=True):
    """A slash command, or a message action (`fix`, `test` or `verify`, with the message in `about`)."""

    id: str
    place: Place
    author: Person
    name: str  # ask, fix, test, help, config, ...; empty where `text` starts with it, as typed
    text: str = ""
    uploads: tuple[Upload, ...] = ()
    about: Post | None = None


class Click(BaseModel, frozen=True):
    """A pressed button, or a submitted form with its `values`."""

    id: str
    place: Place
    author: Person
    action: Action
    target: str
    values: dict[str, str] | None = None


# Only the person who acted sees a response.
Response = Card | Form | None


class Listener(Protocol):
    """Each call returns within about a second, and only once what it was told is stored."""

    def follows(self, place: Place) -> bool:
        """Whether this workspace is served, which decides whose direct messages are."""

    async def wants(self, place: Place, *, opens_topic: bool) -> bool:
        """Whether a message that does not address the bot matters here, before its files are fetched."""

    async def on_message(self, message: Message) -> None: ...

    async def on_edit(self, message: Message) -> None: ...

    async def on_delete(self, place: Place, message_id: str) -> None: ...

    async def on_command(self, command: Command) -> Response: ...

    async def on_click(self, click: Click) -> Response: ...

    async def home(self, place: Place, person: Person) -> Card: ...

    async def suggest(self, place: Place, person: Person, text: str) -> list[str]:
        """Names of snippets, for autocomplete."""
