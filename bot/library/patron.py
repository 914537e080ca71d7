"""Who is looking. Every way to a snippet goes through here, so what is not theirs does not exist."""

from dataclasses import dataclass

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.store.snippets import EVERYONE, Snippet, audience


class LibraryError(UsageError):
    """The message is for the person who asked."""


class NoSnippet(LibraryError):
    def __init__(self) -> None:
        super().__init__("There is no such snippet here: search for it by other words.")


@dataclass(frozen=True)
class Patron:
    place: Place
    person: Person
    in_company: bool = False  # others will see what is found, so the person's private snippets stay out
    repository: str | None = None  # the one that the place is bound to

    @property
    def audiences(self) -> tuple[str, ...]:
        people = (EVERYONE,) if self.in_company else (EVERYONE, self.person.id)
        return tuple(
            dict.fromkeys(audience(who, where) for where in (None, self.repository) for who in people)
        )

    def snippets(self) -> SelectOfScalar[Snippet]:
        return select(Snippet).where(
            Snippet.workspace == self.place.workspace,
            Snippet.platform == self.place.platform,
            col(Snippet.audience).in_(self.audiences),
        )

    def manages(self, snippet: Snippet) -> bool:
        return self.person.moderator or self.person.id == snippet.author


def by_id(session: Session, patron: Patron, snippet_id: str) -> Snippet:
    snippet = session.exec(patron.snippets().where(Snippet.id == snippet_id)).first()
    if snippet is None:
        raise NoSnippet
    return snippet


def by_name(session: Session, patron: Patron, name: str) -> list[Snippet]:
    """The narrowest first: the person's private one, the repository's, then the workspace's."""
    found = session.exec(patron.snippets().where(Snippet.name == name))
    return sorted(found, key=lambda snippet: (not snippet.private, not snippet.repository))


def everything(session: Session, patron: Patron) -> list[Snippet]:
    return sorted(session.exec(patron.snippets()), key=lambda snippet: snippet.name.casefold())


def other_libraries(session: Session, patron: Patron) -> list[str]:
    """For whoever runs the bot, and so owns its database."""
    found = session.exec(select(Snippet.platform, Snippet.workspace).distinct())
    return sorted(
        f"{platform}:{workspace}"
        for platform, workspace in found
        if workspace not in (patron.place.workspace, "local")
    )
