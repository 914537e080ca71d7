"""Changing the library: saving, publishing, renaming and deleting, each by those who may."""

import re
from itertools import chain

from sqlmodel import Session, select

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.naming import unique
from agentcoder.agents.request import Request
from agentcoder.agents.result import Result
from agentcoder.agents.spec import GoalName
from agentcoder.bot.core.place import Visibility
from agentcoder.bot.delivery.wording import passes
from agentcoder.bot.library.patron import LibraryError, Patron, by_id, by_name
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.lineage import ANSWERED, ancestors
from agentcoder.bot.store.snippets import (
    EVERYONE,
    Saved,
    Snippet,
    SnippetVersion,
    audience,
    current,
    disputed_by,
    line,
)
from agentcoder.bot.store.tasks import TERMINAL, TaskRow

MAX_NAME = 60
_CUT_CODE = re.compile(r"\[the code of [^\]\n]+\]")  # what the engine leaves in a message in place of a paste


def read_name(typed: str) -> str:
    name = line(typed).strip("`'\"“”‘’ ")
    if not 0 < len(name) <= MAX_NAME:
        raise LibraryError(f"A snippet's name takes 1 to {MAX_NAME} characters: choose another.")
    return name


def keepable(task: TaskRow) -> Result:
    if task.result is None or not passes(task.result):
        raise LibraryError(
            "Only a verified or partly verified result can be saved: follow this one up first."
        )
    return task.result


def save(session: Session, patron: Patron, task: TaskRow, name: str) -> tuple[Snippet, bool]:
    """The snippet, and whether anything changed. A name that is in use gets a new version."""
    result, name, readers = keepable(task), read_name(name), audience_of(task)
    if readers not in patron.audiences:
        raise LibraryError("This result is private, so only the person who asked for it can save it.")
    snippet = revised_by(session, patron, task)
    if snippet is None or snippet.name != name:
        snippet = _named(session, patron, name, readers)
    if snippet and current(session, snippet).result.files == result.files:
        return snippet, False
    if snippet and not patron.manages(snippet):
        raise LibraryError(f"Somebody else's snippet is called “{name}”: choose another name.")
    saved = Saved(
        request=_request(task, result),
        result=result.model_copy(update={"reused": None, "showing": None, "transcribed": {}}),
        author=task.author,
        author_name=task.author_name,
        place=task.place.model_copy(update={"thread": task.reply_thread}),
        saved_at=now(),
    )
    snippet = snippet or new_snippet(patron, name, task.author, task.author_name, readers)
    add_version(session, snippet, saved, task.id)
    snippet.checked_at = task.ended_at or saved.saved_at
    return snippet, True


def new_snippet(patron: Patron, name: str, author: str, author_name: str, readers: str = EVERYONE) -> Snippet:
    snippet = Snippet(
        platform=patron.place.platform,
        workspace=patron.place.workspace,
        audience=readers,
        name=name,
        author=line(author),
        author_name=line(author_name),
    )
    snippet.rename(name)
    return snippet


def add_version(session: Session, snippet: Snippet, saved: Saved, task_id: str | None = None) -> None:
    snippet.adopt(snippet.version + 1, saved)
    session.add(snippet)
    session.flush()
    session.add(
        SnippetVersion(
            snippet_id=snippet.id,
            number=snippet.version,
            author=line(saved.author),
            task_id=task_id,
            saved=saved,
        )
    )


def is_private(task: TaskRow) -> bool:
    return task.visibility is not Visibility.PUBLIC and task.platform != TERMINAL


def audience_of(task: TaskRow) -> str:
    return audience(task.author if is_private(task) else EVERYONE, task.request.repository)


def standing_alone(result: Result) -> Result:
    if result.project:
        raise LibraryError("This snippet runs only inside its project: ask about it there.")
    return result


def saved_from(session: Session, patron: Patron, task_id: str) -> Snippet | None:
    """The snippet whose current version is this task's result."""
    link = select(SnippetVersion.snippet_id, SnippetVersion.number).filter_by(task_id=task_id)
    for snippet_id, number in session.exec(link).all():
        query = patron.snippets().where(Snippet.id == snippet_id, Snippet.version == number)
        if snippet := session.exec(query).first():
            return snippet
    return None


def holding(session: Session, patron: Patron, task: TaskRow) -> Snippet | None:
    """The snippet that a task's result was saved as, or was taken from."""
    reused = task.result.reused if task.result else None
    taken_from = session.exec(patron.snippets().where(Snippet.id == (reused or "").partition(":")[0])).first()
    return taken_from or saved_from(session, patron, task.id)


def challenge(session: Session, snippet: Snippet, text: str) -> Request | None:
    """A request to fix the snippet for the examples in `text`, if it has any.

    Its task first runs them on the saved code. Where one fails, the snippet is marked as that task ends.
    """
    result = current(session, snippet).result
    if result.work is None or result.project:
        return None
    interface, language = result.work.spec.brief.interface, LANGUAGES[snippet.language]
    examples = examples_in(text, interface, language, stated=True)
    parent = result.model_copy(update={"reused": snippet.reference})
    return Request(text="\n".join(map(str, examples)), goal=GoalName.FIX, parent=parent) if examples else None


def revised_by(session: Session, patron: Patron, task: TaskRow) -> Snippet | None:
    """The snippet that this person may make the task's result the next version of."""
    for step in chain([task], ancestors(session, task)):
        corrected = disputed_by(session, step)
        snippet = corrected or saved_from(session, patron, step.id)
        audiences = patron.audiences if corrected else (audience_of(task),)
        if snippet and snippet.audience in audiences and patron.manages(snippet):
            # What may draw on a repository is never a version of what can be read without it.
            return snippet if task.request.repository in (None, snippet.repository) else None
    return None


def proposed_name(session: Session, patron: Patron, task: TaskRow) -> tuple[str, Snippet | None]:
    """The name to save a result under, and the snippet that has that name."""
    if revised := revised_by(session, patron, task):
        return revised.name, revised
    return free_name(session, patron, keepable(task).name or "snippet"), None


def free_name(session: Session, patron: Patron, wanted: str) -> str:
    """`wanted`, or the next in its series, so that nothing is replaced by accident."""
    name, taken = wanted[: MAX_NAME - 4], set()
    while by_name(session, patron, name):
        taken.add(name)
        name = unique(name, taken)
    return name


def public_name(session: Session, patron: Patron, snippet: Snippet) -> str:
    """A private snippet may have a name that the workspace already uses."""
    clash = snippet.private and _named(session, patron, snippet.name, snippet.widest_audience)
    return free_name(session, patron, snippet.name) if clash else snippet.name


def publish(session: Session, patron: Patron, snippet_id: str) -> None:
    """Make a private snippet the workspace's. Only its author can see one, and so only they can do this."""
    snippet = by_id(session, patron, snippet_id)
    if snippet.private:
        snippet.rename(public_name(session, patron, snippet))
        snippet.audience = snippet.widest_audience


def rename(session: Session, patron: Patron, snippet_id: str, name: str) -> Snippet:
    snippet, name = managed(session, patron, snippet_id), read_name(name)
    if _named(session, patron, name, snippet.audience) not in (None, snippet):
        raise LibraryError(f"Another snippet is called “{name}”: choose another name.")
    snippet.rename(name)
    return snippet


def remove(session: Session, patron: Patron, snippet_id: str) -> None:
    session.delete(managed(session, patron, snippet_id))


def dismiss_dispute(session: Session, patron: Patron, snippet_id: str) -> Snippet:
    snippet = managed(session, patron, snippet_id)
    snippet.dispute = None
    return snippet


def managed(session: Session, patron: Patron, snippet_id: str) -> Snippet:
    snippet = by_id(session, patron, snippet_id)
    if not patron.manages(snippet):
        raise LibraryError("Only a snippet's author and moderators can change it: ask one of them.")
    return snippet


def _named(session: Session, patron: Patron, name: str, readers: str) -> Snippet | None:
    return next((snippet for snippet in by_name(session, patron, name) if snippet.audience == readers), None)


def _request(task: TaskRow, result: Result) -> str:
    """A follow-up's own words, such as "keep digits", do not say what the code is for."""
    if result.work is None:
        return task.request.text
    spec = result.work.spec
    asked = "\n".join(said for said in spec.said if not said.startswith(ANSWERED))
    return _CUT_CODE.sub("", asked).strip() or task.request.text or spec.brief.interface.declaration
