"""Everything that the user sent, sorted into messages and files, and told again as one text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import NOTES, ending, is_data, sampled
from agentcoder.agents.languages.text import plain_spaces
from agentcoder.agents.reading import attachments
from agentcoder.agents.reading.pastes import Paste, pastes_in
from agentcoder.agents.request import Request
from agentcoder.agents.result import Work

MOST_MESSAGES = 20
_MOST_SAID = 12_000  # characters of earlier messages, beside the first
_LONGEST_NOTE = 20_000  # characters of a text file that holds no code
_EARLIER = "Said earlier:\n\n"
_NEXT = "\n\nThen:\n\n"
_LAST = "\n\nThe last message, which outranks those:\n\n"


@dataclass(frozen=True)
class Conversation:
    messages: tuple[str, ...]  # since the last result, oldest first; the request is the last
    attached: dict[str, str]
    notes: dict[int, str]  # the path of each message that came as a file with the request
    before: Work | None  # the last result
    in_project: bool = False  # the attached files are excerpts that the bot chose

    @classmethod
    def of(cls, request: Request) -> "Conversation":
        attached, context = attachments.by_path(request.attachments), _context(request)
        before = request.parent.work if request.parent else None
        notes = [path for path in attached if ending(path) in NOTES]
        texts = (*context, *(_note(path, attached[path]) for path in notes), request.text)
        messages = tuple(plain_spaces(text).strip("\n") for text in texts)
        return cls(messages, attached, dict(enumerate(notes, len(context))), before)

    @property
    def earlier(self) -> tuple[str, ...]:
        return self.before.spec.said if self.before else ()

    @property
    def request_start(self) -> int:
        """The number of the first message that is a part of the request itself."""
        return min(self.notes, default=len(self.messages) - 1)

    @cached_property
    def pastes(self) -> list[Paste]:
        return [paste for number, message in enumerate(self.messages) for paste in pastes_in(message, number)]

    @property
    def new_pastes(self) -> list[Paste]:
        """Those of the request itself."""
        return [paste for paste in self.pastes if paste.message >= self.request_start]

    @property
    def attached_code(self) -> dict[str, str]:
        return {path: text for path, text in self.attached.items() if not is_data(path)}

    @property
    def has_code(self) -> bool:
        return bool(self.before or self.pastes or self.attached_code)

    @property
    def files(self) -> dict[str, str]:
        return (self.before.files.texts if self.before else {}) | self.attached

    @property
    def shown(self) -> dict[str, str]:
        """The files for a prompt, but for those that stand among the messages."""
        return sampled({path: text for path, text in self.files.items() if path not in self.notes.values()})

    @property
    def theirs(self) -> dict[str, str]:
        """The user's own code as they last sent it, before the bot's edits."""
        return self.before.spec.theirs if self.before else {}

    def holds(self, quote: str) -> bool:
        """Whether somebody wrote this."""
        return bool(bare(quote)) and bare(quote) in self._everything

    def continued(self, earlier: Sequence[str], versions: Sequence[str]) -> tuple[str, ...]:
        """Earlier messages and a version of each new one, within bounds. A request is one with its notes."""
        request = "\n\n".join(versions[self.request_start :]).strip("\n")
        return _bounded([*earlier, *versions[: self.request_start], request])

    @cached_property
    def _everything(self) -> str:
        examples = map(str, self.before.spec.brief.examples if self.before else ())
        return bare("\n".join((*self.earlier, *examples, *self.messages, *self.files.values())))


def bare(text: str) -> str:
    """For comparing quotes: without white space and the marks of Markdown, and with one kind of quote."""
    return re.sub(r"[\s`*]+", "", text).translate(str.maketrans("“”„‘’'", '"' * 6))


def told(messages: Sequence[str]) -> str:
    """A conversation as one text."""
    *earlier, last = [message for message in messages if message.strip()] or [""]
    return _EARLIER + _NEXT.join(earlier) + _LAST + last if earlier else last


def messages_in(text: str) -> list[str]:
    """The reverse of `told`."""
    return text.removeprefix(_EARLIER).replace(_LAST, _NEXT).split(_NEXT)


def _context(request: Request) -> list[str]:
    """The discussion that the last result has not heard. An answer in words is a part of it."""
    parent = request.parent
    if parent and parent.work:
        return [message for message in request.context if message not in parent.work.spec.said]
    answer = parent.message if parent and parent.verdict == "answer" else None
    is_new = answer and not any(answer.strip() in message for message in request.context)
    return [*request.context, answer] if answer and is_new else list(request.context)


def _note(path: str, text: str) -> str:
    is_long_data = len(text) > _LONGEST_NOTE and not pastes_in(text)
    return f"Attached as {path}:\n{shortened(text, _LONGEST_NOTE) if is_long_data else text}"


def _bounded(messages: list[str]) -> tuple[str, ...]:
    """The first message, which set the subject, and as many of the latest as fit."""
    kept, room = messages[-1:], _MOST_SAID
    for message in reversed(messages[1:-1][2 - MOST_MESSAGES :]):
        if (room := room - len(message)) < 0 and len(kept) > 1:
            break
        kept.insert(0, message)
    return (*messages[:-1][:1], *kept)
