"""Copies of snippets within requests: those to try for reuse, the one to recheck, and the one to correct.

A copy does not say whose it is. So erasing removes each one whose original has left the library.
"""

from contextlib import suppress

from sqlalchemy import ColumnElement, Text, delete, or_, type_coerce, update
from sqlmodel import Session, col, select

from agentcoder.agents.request import Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.store import lifecycle
from agentcoder.bot.store.columns import UnreadableData
from agentcoder.bot.store.conversation import Offer
from agentcoder.bot.store.snippets import SnippetVersion, disputed_by
from agentcoder.bot.store.tasks import TaskEvent, TaskRow

_SIGNS = ('"known": [{', '"reused": "')  # within a string, JSON would escape the quotes
_ERASED = "The snippet that this was about has been erased."


def tasks_with_stray_copies(session: Session) -> list[str]:
    """Reads every request, so it belongs in no write."""
    holding = session.exec(select(TaskRow.id).where(_may_hold_one(TaskRow.request))).all()
    return [task_id for task_id in holding if _has_stray_copy(session, task_id)]


def clear_task(session: Session, task_id: str) -> None:
    this = update(TaskRow).filter_by(id=task_id)
    request = _request_of(session, task_id)
    cleared = request and _cleared(session, request)
    if request is None or request.recheck:  # all that a recheck holds is the snippet's
        session.exec(this.values(request=Request(text=""), result=None))
        session.exec(delete(TaskEvent).filter_by(task_id=task_id))
        lifecycle.end(session, task_id, nothing := Result(verdict=Verdict.STOPPED, message=_ERASED))
        session.exec(this.values(result=nothing, verdict=nothing.verdict))
    elif cleared:
        if cleared.parent != request.parent:
            lifecycle.end(session, task_id, Result(verdict=Verdict.STOPPED, message=_ERASED))
        session.exec(this.values(request=cleared))


def clear_offers(session: Session) -> None:
    for offer_id in session.exec(select(Offer.id).where(_may_hold_one(Offer.draft))).all():
        try:
            request = session.get_one(Offer, offer_id).draft.request
        except UnreadableData:
            request = None
        if request is None or _cleared(session, request) != request:
            session.exec(delete(Offer).filter_by(id=offer_id))


def clear_disputes(session: Session, platform: str, author: str) -> None:
    """A person's counter-examples, in the snippets that they set out to correct. The marks stay."""
    theirs = (
        select(TaskRow.id).filter_by(platform=platform, author=author).where(_may_hold_one(TaskRow.request))
    )
    for task_id in session.exec(theirs).all():
        with suppress(UnreadableData):
            if (snippet := disputed_by(session, session.get_one(TaskRow, task_id))) and snippet.dispute:
                snippet.dispute = "A counter-example was erased with its author's data."


def _may_hold_one(column: object) -> ColumnElement[bool]:
    return or_(*(type_coerce(column, Text).contains(sign) for sign in _SIGNS))


def _has_stray_copy(session: Session, task_id: str) -> bool:
    request = _request_of(session, task_id)
    return request is None or _cleared(session, request) != request


def _request_of(session: Session, task_id: str) -> Request | None:
    try:
        return session.exec(select(col(TaskRow.request)).where(TaskRow.id == task_id)).first()
    except UnreadableData:
        return None


def _cleared(session: Session, request: Request) -> Request:
    parent = request.parent
    if parent and parent.reused and not _is_kept(session, parent.reused, parent):
        parent = None
    known = tuple(one for one in request.known if _is_kept(session, one.id, one.result))
    return request.model_copy(update={"known": known, "parent": parent})


def _is_kept(session: Session, reference: str, copy: Result) -> bool:
    """The number of an erased version goes to the next that is saved."""
    snippet_id, _, number = reference.partition(":")
    with suppress(ValueError):  # also where the version cannot be read
        version = session.get(SnippetVersion, (snippet_id, int(number)))
        return version is not None and version.saved.result.files == copy.files
    return False
