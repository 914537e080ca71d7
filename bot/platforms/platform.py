"""What a platform's package offers. Every command imports it, so it loads its SDK only once it is used."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    from agentcoder.bot.core.chat import Connection
    from agentcoder.bot.core.finding import Finding
    from agentcoder.bot.core.settings import Settings

Examination: TypeAlias = "Callable[[Settings], Awaitable[list[Finding]]]"


class Platform(Protocol):
    def has_tokens(self, settings: Settings) -> bool: ...

    def connect(self, settings: Settings) -> Connection: ...

    async def check(self, settings: Settings) -> list[Finding]:
        """Its lines in `doctor`."""

    @property
    def set_up(self) -> Callable[..., None]:
        """The Typer command `setup NAME`. Its context's `obj` is a `Guide`."""


class Guide(Protocol):
    def clear(self, variable: str) -> None: ...

    def settle(self, part: str, questions: Mapping[str, str], check: Examination) -> None:
        """Ask for each variable until the check passes, then save them."""

    def finish(self, first_use: str) -> None:
        """Settle the model and the packages, and say what to do next."""
