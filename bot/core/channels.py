"""A channel's own settings."""

from enum import StrEnum

from pydantic import BaseModel


class Pickup(StrEnum):
    OFF = "off"
    OFFER = "offer"
    AUTO = "auto"


class Channel(BaseModel, frozen=True):
    """None leaves a choice to the admin. A channel can lower the admin's limits, and never raise them."""

    pickup: Pickup = Pickup.OFF
    language: str | None = None
    rules: str = ""
    hints: bool = False
    rounds: int | None = None
    tasks: int | None = None
    tokens: int | None = None
    repository: str | None = None
    paused: bool = False


def lowest(*limits: int | None) -> int:
    """The strictest of some limits, or 0 where none is set."""
    return min(filter(None, limits), default=0)
