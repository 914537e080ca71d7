"""The library's tools, which need only the database. Their documentation is what the client's model reads."""

from collections.abc import Callable
from typing import Annotated, Any, Self, TypeVar

from mcp.server.mcpserver import Context
from pydantic import BaseModel, Field
from sqlmodel import Session

from agentcoder.agents.result import Verdict
from agentcoder.bot.library.patron import Patron
from agentcoder.bot.library.search import FOUND, named, search
from agentcoder.bot.platforms.mcp.calls import answered
from agentcoder.bot.projects.settings import own_settings
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.snippets import Snippet, current

T = TypeVar("T")


class Listed(BaseModel, frozen=True):
    name: str
    version: int
    language: str
    summary: str
    verdict: Verdict
    dispute: str | None  # a counter-example that it fails
    failure: str | None  # what failed at its last check

    @classmethod
    def of(cls, session: Session, snippet: Snippet) -> Self:
        """Each key is the snippet's own, or else its result's."""
        saved = current(session, snippet)
        known = dict(saved.result) | snippet.model_dump() | {"request": saved.request}
        return cls.model_validate({key: known[key] for key in cls.model_fields})


class Whole(Listed, frozen=True):
    request: str
    code: str | None
    tests: str | None
    files: dict[str, str]
    command: str | None
    assumptions: tuple[str, ...]
    not_run: tuple[str, ...]


class Matches(BaseModel, frozen=True):
    snippets: list[Listed]


class Library:
    def __init__(self, patron: Patron) -> None:
        self._patron = patron

    async def search_snippets(
        self,
        context: Context[Any, Any],
        query: Annotated[str, Field(description="A name, or what the code does. Empty gives the latest.")],
    ) -> Matches:
        """Find saved, tested code, best match first. Do not trust one with a `dispute` or a `failure`."""

        def find(session: Session, patron: Patron) -> Matches:
            return Matches(
                snippets=[Listed.of(session, one) for one in search(session, patron, query, FOUND)]
            )

        return await answered(context, lambda _: self._read(find))

    async def get_snippet(
        self,
        context: Context[Any, Any],
        name: Annotated[str, Field(description="As `search_snippets` gave it.")],
    ) -> Whole:
        """Get a snippet's code and tests, with what they assume."""

        def get(session: Session, patron: Patron) -> Whole:
            return Whole.of(session, named(session, patron, name))

        return await answered(context, lambda _: self._read(get))

    async def _read(self, query: Callable[[Session, Patron], T]) -> T:
        async with open_store(own_settings().database) as store:
            return await store.read(query, self._patron)
