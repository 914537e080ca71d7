"""What a task takes over from the tasks that it follows up."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain

from sqlmodel import Session

from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.request import MAX_REQUEST_BYTES, Origin, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.store.columns import UnreadableData
from agentcoder.bot.store.tasks import TaskRow

ANSWERED = "The bot answered: "
_MAX_ANCESTORS = 20


def ancestors(session: Session, task: TaskRow) -> Iterator[TaskRow]:
    """Nearest first. What a repository gave is never passed on to a task that cannot read it."""
    with suppress(UnreadableData):
        for _ in range(_MAX_ANCESTORS):
            if not task.parent_id or not (parent := session.get(TaskRow, task.parent_id)):
                return
            if parent.request.repository not in (None, task.request.repository):
                return
            yield (task := parent)


def in_context(session: Session, task: TaskRow) -> Request:
    """The task's request, with the nearest result that has code and all that was said and attached since."""
    request, result = task.request, task.request.parent
    said, attached, room = list(request.context), list(request.attachments), MAX_REQUEST_BYTES
    for ancestor in ancestors(session, task) if result is None else ():
        if ancestor.result and ancestor.result.work:
            result = ancestor.result
            break
        words = [*ancestor.request.context, ancestor.request.text, reply_of(ancestor)]
        files = ancestor.request.attachments
        if room > 0:  # whole exchanges or none, so that no traceback is cut
            said[:0], attached[:0] = words, files
        room -= sum(map(len, [*words, *(file.text for file in files)]))
        if result := ancestor.request.parent:
            break
    paths = result.work.files.texts if result and result.work else ()
    latest = {_path_of(file.name, paths): file for file in attached}
    return request.model_copy(
        update={
            "parent": result,
            "origin": _origin(session, task, result),
            "context": tuple(text for text in dict.fromkeys(said) if text not in ("", request.text)),
            "attachments": tuple(file.model_copy(update={"name": path}) for path, file in latest.items()),
        }
    )


def _origin(session: Session, task: TaskRow, parent: Result | None) -> Origin | None:
    """A follow-up stays in its project, and on the commit of the code that it starts from."""
    origins = filter(None, (one.request.origin for one in chain([task], ancestors(session, task))))
    if (nearest := next(origins, None)) is None or task.request.archive:
        return nearest
    if nearest.kind == "archive":  # only the task that it came with holds its files
        whole = next((one for one in chain([nearest], origins) if one.files), nearest)
        return whole.model_copy(update={"inherited": True})
    if task.request.repository and parent and not nearest.commit:
        return nearest.model_copy(update={"commit": parent.commit})
    return nearest


def encodings(session: Session, task_id: str) -> dict[str, str]:
    """The encoding in which each of the user's files last came, by its path in the task's result."""
    task = session.get(TaskRow, task_id)
    if task is None:
        return {}
    paths = task.result.files if task.result else ()
    requests = [one.request for one in (task, *ancestors(session, task))]
    return {
        _path_of(file.name, paths): file.encoding for one in reversed(requests) for file in one.attachments
    }


def reply_of(task: TaskRow) -> str:
    """What the bot said, where its result is nothing that a follow-up can start from."""
    result = task.result
    if result is None or result.work or result.verdict in (Verdict.STOPPED, Verdict.ERROR):
        return ""
    printed = result.output and f"Your code printed:\n{fenced(result.output)}"
    code = result.code and not task.hints and fenced(result.code, result.language or "")
    said = "\n".join(filter(None, (printed, result.cause, result.message, code or None)))
    return said and ANSWERED + said


def _path_of(name: str, paths: Collection[str]) -> str:
    """A file that is sent again comes without its folder."""
    same = [path for path in paths if name in (path, path.rpartition("/")[2])]
    return same[0] if len(same) == 1 else name
