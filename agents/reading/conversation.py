"""Everything that the user sent, sorted into messages and files."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from agentcoder.agents import languages
from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import NOTES, ending, sampled
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.languages.text import plain_spaces
from agentcoder.agents.reading.pastes import Paste, pastes_in
from agentcoder.agents.request import Attachment, Request
from agentcoder.agents.result import Work

_LONGEST_NOTE = 20_000  # characters


@dataclass(frozen=True)
class Conversation:
    messages: tuple[str, ...]  # since the last result, oldest first; the request is the last
    attached: dict[str, str]  # by a safe path; a notebook stands as the code that it holds
    notes: dict[int, str]  # the path of each message that came as a file
    before: Work | None  # the last result

    @classmethod
    def of(cls, request: Request) -> "Conversation":
        attached: dict[str, str] = {}
        for file in map(_as_code, request.attachments):
            path = PurePosixPath(_safe(file.name))
            attached[free_path(str(path.with_suffix("")), path.suffix, attached)] = file.text
        notes = [path for path in attached if ending(path) in NOTES]
        told = (f"Attached as {path}:\n{shortened(attached[path], _LONGEST_NOTE)}" for path in notes)
        messages = tuple(plain_spaces(text).strip("\n") for text in (*request.context, *told, request.text))
        places = dict(enumerate(notes, len(request.context)))
        return cls(messages, attached, places, request.parent.work if request.parent else None)

    @property
    def earlier(self) -> tuple[str, ...]:
        return self.before.spec.said if self.before else ()

    @cached_property
    def pastes(self) -> list[list[Paste]]:
        """For each message."""
        return [pastes_in(message) for message in self.messages]

    @property
    def files(self) -> dict[str, str]:
        return (self.before.files.texts if self.before else {}) | self.attached

    @property
    def shown(self) -> dict[str, str]:
        """The files for a prompt, but for those that stand among the messages."""
        return sampled({path: text for path, text in self.files.items() if path not in self.notes.values()})

    def holds(self, quote: str) -> bool:
        """Whether somebody wrote this, apart from white space and the marks of Markdown."""
        return bool(_bare(quote)) and _bare(quote) in self._everything

    @cached_property
    def _everything(self) -> str:
        return _bare("\n".join((*self.earlier, *self.messages, *self.files.values())))


def _bare(text: str) -> str:
    return re.sub(r"[\s`*]+", "", text).translate(str.maketrans("“”„‘’", '"""\'\''))


def _safe(name: str) -> str:
    parts = re.sub(r"[\x00-\x1f\x7f]", "_", name).replace("\\", "/").split("/")
    inside = all(part not in ("", "..") and ":" not in part for part in parts)
    kept = [part[-100:] for part in (parts if inside else parts[-1:]) if part.strip(". ")]
    return "/".join(kept) or "attachment"


def _as_code(file: Attachment) -> Attachment:
    """A notebook's code cells, with its text cells as comments. Its outputs are left out."""
    if ending(file.name) != "ipynb":
        return file
    try:
        notebook = json.loads(file.text.removeprefix("\ufeff"))
        language = (
            languages.named(notebook.get("metadata", {}).get("language_info", {}).get("name"))
            or LANGUAGES["python"]
        )
        cells = [
            (cell["cell_type"] == "code", "".join(cell["source"]).strip("\n")) for cell in notebook["cells"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return file
    parts = (
        language.pasted(text + "\n")[0]
        if is_code
        else "".join(f"{language.comment} {line}".rstrip() + "\n" for line in text.split("\n"))
        for is_code, text in cells
        if text
    )
    return Attachment(name=file.name[: -len(".ipynb")] + language.extensions[0], text="\n\n".join(parts))
