"""What people wrote, gathered into a request that is ready to start."""

from collections.abc import Sequence

from agentcoder.agents.request import MAX_REQUEST_BYTES, Attachment, Origin, Request
from agentcoder.bot.conversation.refusal import Refusal
from agentcoder.bot.core.attachments import AttachmentError, as_screenshot, is_blank, read_upload
from agentcoder.bot.core.draft import Draft
from agentcoder.bot.core.incoming import MAX_IMAGES, Post, Upload, is_zip
from agentcoder.bot.core.place import Person
from agentcoder.bot.core.text import clean, normalised
from agentcoder.bot.projects.archives import read_archive
from agentcoder.bot.store.tasks import TaskRow
from agentcoder.sandbox.protocol import Picture

MAX_CONTEXT_MESSAGES = 20
MAX_CONTEXT_BYTES = 16_000
_LONG_PASTE = "message.txt"  # what Discord makes of a message that is over its limit


def follow_up(task: TaskRow, key: str, request: Request) -> Draft:
    """A task for the same person in the same thread, which a button starts."""
    return Draft(
        key=key,
        place=task.place.model_copy(update={"thread": task.reply_thread}),
        author=Person(id=task.author, name=task.author_name),
        request=request,
        parent_id=task.id,
    )


def compose(text: str, uploads: Sequence[Upload] = (), earlier: Sequence[Post] = ()) -> tuple[Request, str]:
    """The request, and what is wrong with the uploads that it had to leave out.

    Of the `earlier` posts, the files, screenshots and latest words that fit are taken.
    """
    text = clean(text)
    files, screenshots, archive, problems = _read(uploads)
    if not text and (pasted := next((file for file in files if file.name == _LONG_PASTE), None)):
        files.remove(pasted)
        text = normalised(pasted.text).strip()
    room = MAX_REQUEST_BYTES - _size(text) - sum(_size(file.text) for file in files)
    if room < 0:
        raise Refusal(
            "Too long",
            f"That is over the limit of {MAX_REQUEST_BYTES // 1000} kB. Send only the part that matters.",
        )
    context = _latest([clean(post.text) for post in earlier], room)
    room -= sum(map(_size, context))
    for post in reversed(earlier):
        its_files, its_screenshots, archive, _ = _read(post.uploads, archive)
        screenshots[:0] = its_screenshots[: MAX_IMAGES - len(screenshots)]
        for file in its_files:
            if _size(file.text) <= room and all(file.name != other.name for other in files):
                files.append(file)
                room -= _size(file.text)
    if not text and context:  # a bare mention points at what was said last
        text = context.pop()
    request = Request(
        text=text,
        attachments=tuple(files),
        screenshots=tuple(screenshots),
        origin=archive,
        context=tuple(context),
    )
    return request, " ".join(problems)


def typed_request(text: str) -> Request:
    request, _ = compose(text)
    if is_empty(request):
        raise Refusal("Nothing to do", "The form was empty. Say what the code should do.")
    return request


def is_empty(request: Request) -> bool:
    has_more = request.text or request.screenshots or request.archive
    return not has_more and all(map(is_blank, request.attachments))


def _read(
    uploads: Sequence[Upload], archive: Origin | None = None
) -> tuple[list[Attachment], list[Picture], Origin | None, list[str]]:
    files, problems = [], []
    screenshots: list[Picture] = []
    for upload in uploads:
        try:
            if picture := as_screenshot(upload, len(screenshots)):
                screenshots.append(picture)
            elif is_zip(upload.name):
                archive = read_archive(upload, archive)
            else:
                files.append(read_upload(upload))
        except AttachmentError as error:
            problems.append(str(error))
    return files, screenshots, archive, problems


def _latest(texts: list[str], room: int) -> list[str]:
    """The last text and the first, which set the subject, then as many before the last as fit.

    Only the request's own limit holds for those two, since either may be a long traceback.
    """
    texts = [text for text in texts if text]
    kept: dict[int, str] = {}
    for index in sorted(range(len(texts)), key=lambda index: (0 < index < len(texts) - 1, -index)):
        text = texts[index] if kept else texts[index].encode()[:room].decode(errors="ignore")
        spare = MAX_CONTEXT_BYTES - sum(map(_size, kept.values())) if 0 < index < len(texts) - 1 else room
        if text and _size(text) <= min(room, spare):
            kept[index] = text
            room -= _size(text)
    return [kept[index] for index in sorted(kept)]


def _size(text: str) -> int:
    return len(text.encode())
