"""Where something was said, and by whom."""

from enum import StrEnum

from pydantic import BaseModel


class Visibility(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private"
    DIRECT = "direct"


class Place(BaseModel, frozen=True):
    platform: str  # "slack", "discord" or "terminal"
    workspace: str  # a Slack team, a Discord server, or "local"
    channel: str  # for a thread, the channel or forum that holds it
    thread: str | None = None
    visibility: Visibility = Visibility.PUBLIC


class Person(BaseModel, frozen=True):
    id: str
    name: str = ""
    roles: frozenset[str] = frozenset()
    moderator: bool = False  # by the platform's own rights, in this place
    outsider: bool = False  # from another organisation, or sharing no served server with the bot
