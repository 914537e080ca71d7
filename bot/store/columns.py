"""Column types and values that every table uses."""

import json
import secrets
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Dialect, Enum, Text, TypeDecorator
from sqlmodel import UTCDateTime as Moment

from agentcoder.bot.store.upgrades import FORMAT, upgraded

__all__ = ["FORMAT", "Moment", "Stored", "UnreadableData", "choice", "is_recent", "new_id", "now"]

_ID_ALPHABET = "abcdefghjkmnpqrstvwxyz0123456789"


class UnreadableData(ValueError):
    """Stored JSON is damaged, or comes from a later release."""


class Stored(TypeDecorator[Any]):
    """A pydantic type as versioned JSON. It is text, since PostgreSQL's own JSON refuses NUL."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any, name: str) -> None:
        """`name` is the type's among the upgrades, and stays even if the type is renamed."""
        super().__init__()
        self._name = name
        self._adapter: TypeAdapter[Any] = TypeAdapter(kind)

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        if value is None:
            return None
        return json.dumps({"format": FORMAT, "data": self._adapter.dump_python(value, mode="json")})

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        if value is None:
            return None
        try:
            stored = json.loads(value)
            if stored["format"] <= FORMAT:
                return self._adapter.validate_python(upgraded(self._name, stored["data"], stored["format"]))
        except (ValueError, KeyError, TypeError):
            pass  # the cause would quote a person's request
        raise UnreadableData("The stored data is damaged, or was written by a later release of agentcoder.")


def choice(kind: type[StrEnum]) -> Enum:
    """An enum kept as its plain values, so that a new member needs no migration."""
    return Enum(
        kind, native_enum=False, length=16, values_callable=lambda members: [m.value for m in members]
    )


def now() -> datetime:
    return datetime.now(UTC)


def is_recent(moment: datetime, span: timedelta) -> bool:
    """A moment far ahead is from before the clock was set back."""
    return abs(now() - moment) < span


def new_id() -> str:
    return "".join(secrets.choice(_ID_ALPHABET) for _ in range(12))
