"""A message, its attachments and its context, sorted into prose and code."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from agentcoder.agents.intake import cues
from agentcoder.agents.intake.labels import label_foreign_code, label_samples
from agentcoder.agents.languages import LANGUAGES, fences
from agentcoder.agents.languages.protocol import Language, Parts
from agentcoder.agents.languages.splitting import DATA_TAGS
from agentcoder.agents.languages.text import plain_spaces
from agentcoder.agents.request import Request

_ERROR_LINE = re.compile(r"^(?:[\w.]*(?:Error|Exception)\b|panic:).{0,200}", re.MULTILINE)
_TAGS = {tag for language in LANGUAGES.values() for tag in (language.name, *language.aliases)}
_EXTENSIONS = tuple(extension for language in LANGUAGES.values() for extension in language.extensions)


@dataclass(frozen=True)
class Material:
    prose: str  # the message's own words
    background: str  # the words of attachments and of the discussion
    code: str
    traceback: str
    source: Language  # the language that the code was read as
    foreign: str | None  # the code's real language, where that is not supported
    target: str  # a key of `LANGUAGES`, or the title of a language that is not supported

    @property
    def intent(self) -> str:
        """With the traceback's error, but none of the lines of code that it quotes."""
        told = f"{self.prose}\n\n{self.background}".strip()
        error = _ERROR_LINE.search(self.traceback)
        return f"{told}\nThe author reports: {error[0]}".strip() if error else told


def gather(request: Request, default: str) -> Material:
    words = re.sub(" +", " ", fences.prose(plain_spaces(request.text)))
    wants_new_code = cues.asks_for_new_code(words)
    request = _labelled(request, wants_new_code=wants_new_code)
    own_texts = [request.text, *(file.text for file in request.attachments)]
    texts = [*own_texts, *reversed(request.context)]
    shown = _shown_language(request, texts)
    target = request.language or cues.named_language(words)
    source = shown or LANGUAGES.get(target or default) or LANGUAGES[default]
    own = source.split(request.text)
    files = [_attached(file.name, file.text, source) for file in request.attachments]
    earlier = [source.split(text) for text in request.context]
    # The discussion's latest code counts only where the message brings none.
    code = "\n\n".join(part.code for part in (own, *files) if part.code)
    if not code and not (wants_new_code and target not in (None, source.name)):
        code = next((part.code for part in reversed(earlier) if part.code), "")
    about_earlier = not wants_new_code and (request.kind or cues.refers_back(words))
    blocks = (block for text in (texts if about_earlier else own_texts) for block in fences.blocks(text))
    block = None if shown else next((block for block in blocks if block.tag not in DATA_TAGS), None)
    foreign = block.tag if block else None
    code = code or (block.code if block else "")

    prose, attached = own.prose.strip(), [part.prose.strip() for part in files if part.prose.strip()]
    if not prose and attached:
        prose = attached.pop(0)
        target = target or cues.named_language(prose)
    said = [part.prose.strip() for part in earlier if part.prose.strip()]
    return Material(
        prose=fences.prose(prose) if foreign else prose,
        background="\n\n".join([*attached, *(["Said earlier:", *said] if said else [])]),
        code=code if code.endswith("\n") or not code else f"{code}\n",
        traceback=next((part.traceback for part in (own, *files, *reversed(earlier)) if part.traceback), ""),
        source=source,
        foreign=foreign,
        target=target or source.name,
    )


def _labelled(request: Request, *, wants_new_code: bool) -> Request:
    def label(text: str) -> str:
        text = plain_spaces(text)
        if wants_new_code:
            return label_samples(text)
        beside_code = any(block.tag in _TAGS for block in fences.blocks(text))
        return label_samples(text) if beside_code else label_foreign_code(text)

    attachments = (
        file
        if file.name.lower().endswith(_EXTENSIONS)
        else file.model_copy(update={"text": label(file.text)})
        for file in request.attachments
    )
    return request.model_copy(
        update={
            "text": label(request.text),
            "attachments": tuple(attachments),
            "context": tuple(map(label, request.context)),
        }
    )


def _shown_language(request: Request, texts: list[str]) -> Language | None:
    suffixes = {PurePosixPath(file.name).suffix.lower() for file in request.attachments}
    for language in LANGUAGES.values():
        if not suffixes.isdisjoint(language.extensions):
            return language
    for text in texts:
        tags = {block.tag.lower() for block in fences.blocks(text)}
        tagged = [one for one in LANGUAGES.values() if not tags.isdisjoint((one.name, *one.aliases))]
        alike = [one for one in LANGUAGES.values() if tags <= DATA_TAGS and one.resembles(text)]
        if found := tagged or alike:
            return next((one for one in found if one.name == request.language), found[0])
    return None


def _attached(name: str, text: str, language: Language) -> Parts:
    if PurePosixPath(name).suffix.lower() in language.extensions:
        return Parts(prose="", code=text, traceback="")
    return language.split(text)
