"""Saved snippets and their versions. They copy their results, so they outlive their tasks."""

from datetime import datetime

from pydantic import AwareDatetime, BaseModel
from sqlalchemy import Column, Index, delete, text
from sqlmodel import Field, Session, SQLModel, col, select

from agentcoder.agents.events import Reproduced
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.place import Place
from agentcoder.bot.store.columns import Stored, new_id, now
from agentcoder.bot.store.tasks import TaskRow, events
from agentcoder.bot.store.words import words

EVERYONE = ""
_WITHIN = "@"
_INDEXED_WORDS = 120
_LINE = 200


def audience(person: str, repository: str | None) -> str:
    """Everyone or one person: anywhere, or only in the channels that are bound to a repository."""
    return f"{person}{_WITHIN}{repository}" if repository else person


class Saved(BaseModel, frozen=True):
    """All of one version, as it is stored and exported."""

    request: str
    result: Result
    author: str
    author_name: str
    place: Place  # the thread that it came from
    saved_at: AwareDatetime


class Snippet(SQLModel, table=True):
    """The database keeps a full-text index of `name_words` and `words` by itself."""

    __table_args__ = (
        Index("ix_snippet_name", "workspace", "platform", "name", "audience", unique=True),
        Index("ix_snippet_recent", "workspace", "platform", "saved_at"),
    )

    id: str = Field(default_factory=new_id, primary_key=True)
    platform: str
    workspace: str
    audience: str = EVERYONE  # as `audience` gives it
    name: str
    author: str = Field(index=True)
    author_name: str = ""

    # Of the current version
    version: int = 0
    language: str = ""
    summary: str = ""
    name_words: str = ""
    words: str = ""
    saved_at: datetime = Field(default_factory=now)
    checked_at: datetime = Field(default_factory=now)
    failure: str | None = None  # what failed at the last check
    dispute: str | None = None  # a counter-example that it fails

    @property
    def private(self) -> bool:
        return self.audience.partition(_WITHIN)[0] != EVERYONE

    @property
    def repository(self) -> str | None:
        return self.audience.partition(_WITHIN)[2] or None

    @property
    def widest_audience(self) -> str:
        """Sharing makes it everyone's, but never frees it from its repository."""
        return audience(EVERYONE, self.repository)

    @property
    def trusted(self) -> bool:
        return self.failure is None and self.dispute is None

    @property
    def reference(self) -> str:
        """Names the current version, in the requests of tasks."""
        return f"{self.id}:{self.version}"

    def rename(self, name: str) -> None:
        self.name, self.name_words = name, " ".join(words(name, _INDEXED_WORDS))

    def adopt(self, number: int, saved: Saved) -> None:
        """Make a version the current one."""
        result = saved.result
        self.version, self.language, self.summary = number, line(result.language or ""), line(saved.request)
        about = f"{result.name} {self.language} {result.explanation or ''} {saved.request}"
        self.words = " ".join(words(about, _INDEXED_WORDS))
        self.saved_at = self.checked_at = saved.saved_at
        self.failure = self.dispute = None


class SnippetVersion(SQLModel, table=True):
    __tablename__ = "snippet_version"

    snippet_id: str = Field(primary_key=True, foreign_key="snippet.id", ondelete="CASCADE")
    number: int = Field(primary_key=True)
    author: str = Field(index=True)
    task_id: str | None = Field(default=None, index=True)  # may outlive the task
    saved: Saved = Field(sa_column=Column(Stored(Saved, "Saved"), nullable=False))


def current(session: Session, snippet: Snippet) -> Saved:
    return session.get_one(SnippetVersion, (snippet.id, snippet.version)).saved


def versions(session: Session, snippet: Snippet) -> list[SnippetVersion]:
    query = select(SnippetVersion).filter_by(snippet_id=snippet.id).order_by(col(SnippetVersion.number))
    return list(session.exec(query))


def settle(session: Session, task: TaskRow, result: Result) -> None:
    """Note what a task that has just ended found out about a snippet: a recheck, or a counter-example."""
    if task.request.recheck:
        note_check(session, task.request.known[0].id, result)
    elif snippet := disputed_by(session, task):
        # The snippet is wrong whether or not the fix then succeeded.
        for event in events(session, task.id):
            for failure in event.failures if isinstance(event, Reproduced) else ():
                if failure.kind == "example":
                    snippet.dispute = line(failure.message or failure.test)
                    return


def note_check(session: Session, reference: str, result: Result) -> None:
    """A check that was stopped, or that the sandbox failed, says nothing about the snippet."""
    if result.verdict not in (Verdict.STOPPED, Verdict.ERROR) and (snippet := _still(session, reference)):
        snippet.checked_at = now()
        holds = result.verdict is current(session, snippet).result.verdict
        snippet.failure = None if holds else why_not(result)


def disputed_by(session: Session, task: TaskRow) -> Snippet | None:
    """The snippet whose current version a task set out to correct."""
    parent = task.request.parent
    return _still(session, parent.reused) if parent and parent.reused else None


def why_not(result: Result) -> str:
    return line(result.failures[0].message if result.failures else result.message or "Not all of it ran.")


def erase_snippets(session: Session, platform: str, author: str) -> None:
    """A person's snippets, and their versions of other people's, which go back to the version before."""
    session.exec(delete(Snippet).filter_by(platform=platform, author=author))
    changed = select(Snippet).join(SnippetVersion).where(SnippetVersion.author == author)
    for snippet in session.exec(changed.where(Snippet.platform == platform).distinct()).all():
        session.exec(delete(SnippetVersion).filter_by(snippet_id=snippet.id, author=author))
        if not (kept := versions(session, snippet)):
            session.delete(snippet)
        elif kept[-1].number != snippet.version:
            snippet.adopt(kept[-1].number, kept[-1].saved)
            snippet.dispute = "A later correction was erased with its author's data."
    if session.get_bind().dialect.name == "sqlite":  # its index keeps deleted words until it is merged
        session.flush()
        session.execute(text("INSERT INTO snippet_search(snippet_search) VALUES ('optimize')"))


def line(said: str) -> str:
    """One short line that any database keeps."""
    whole = "".join(filter(str.isprintable, " ".join(said[: 10 * _LINE].split())))
    return whole if len(whole) <= _LINE else whole[: _LINE - 1] + "…"


def _still(session: Session, reference: str) -> Snippet | None:
    snippet = session.get(Snippet, reference.partition(":")[0], with_for_update=True)
    return snippet if snippet and snippet.reference == reference else None
