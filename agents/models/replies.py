"""Assembles one Reply from what an endpoint sends, streamed or whole."""

import re
from collections.abc import Sequence

from pydantic import AliasChoices, BaseModel, Field

from agentcoder.agents.models.protocol import Reply, Turn

CHARACTERS_PER_TOKEN = 4
_TAG = "think|thinking|reasoning|thought"
_LEADING_SPAN = re.compile(rf"\s*<({_TAG})>.*?(?:</\1>|\Z)", re.DOTALL)
_CLOSING_TAG = re.compile(rf"</(?:{_TAG})>[ \t\r]*$", re.MULTILINE)
_OPENING_TAG = re.compile(rf"<(?:{_TAG})>")
_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
# The format of gpt-oss, which some servers pass on unread.
_CHANNELS = re.compile(r"\s*(?:<\|start\|>assistant)?<\|channel\|>")
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final[\w ]*(?:<\|constrain\|>\w*)?<\|message\|>")
_CHANNEL_END = re.compile(r"(?:<\|(?:return|end|endoftext)\|>\s*){1,3}\Z")


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Content(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = Field(default=None, validation_alias=AliasChoices("reasoning_content", "reasoning"))

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    delta: _Content | None = None
    message: _Content | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None

    @property
    def written(self) -> int:
        """Gemini counts its thinking in the total alone."""
        beyond_prompt = (self.total_tokens or 0) - self.prompt_tokens if self.prompt_tokens else 0
        return max(self.completion_tokens or 0, beyond_prompt)


class _Piece(BaseModel):
    """A chunk or a whole completion. The SDK validates neither, and any field may be absent."""

    choices: list[_Choice] | None = None
    usage: _Usage | None = None


class PartialReply:
    """A reply while it arrives."""

    def __init__(self) -> None:
        self.text = ""
        self.refusal = ""
        self.finish_reason: str | None = None
        self.size = 0  # characters, those of the reasoning included
        self._usage = _Usage()

    def add(self, data: object) -> None:
        piece = _Piece.model_validate(data)
        self._usage = piece.usage or self._usage
        for choice in (piece.choices or [])[:1]:
            content = choice.delta or choice.message or _Content()
            self.text += content.text
            self.size += len(content.text) + len(str(content.reasoning or ""))
            self.refusal += content.refusal or ""
            self.finish_reason = choice.finish_reason or self.finish_reason
            if choice.message and not choice.delta:
                self.finish_reason = self.finish_reason or "stop"

    def reply(self, turns: Sequence[Turn], opening: str) -> Reply:
        # A stream can split a surrogate pair between chunks, or leave half of one.
        text = self.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        # The opening goes first, since it may open the fence that makes the rest code.
        text = without_reasoning(text if text.startswith(opening) else opening + text)
        ending, _, why = (self.finish_reason or "").partition(": ")
        # Gemini stops a reply that is too like a published text. That is no verdict on the request.
        cut_off = ending in ("length", "max_tokens") or why == "RECITATION"
        return Reply(
            text=self.refusal or text,
            cut_off=cut_off,
            refused=bool(self.refusal) or (ending in ("content_filter", "refusal") and not cut_off),
            prompt_tokens=self._usage.prompt_tokens or estimated_prompt_tokens(turns),
            completion_tokens=self._usage.written or -(-self.size // CHARACTERS_PER_TOKEN),
        )


def without_reasoning(text: str) -> str:
    """Drops leading reasoning only, since code may well mention the same tags."""
    if _CHANNELS.match(text):
        final = _FINAL_CHANNEL.search(text)
        return _CHANNEL_END.sub("", text[final.end() :]) if final else ""
    if span := _LEADING_SPAN.match(text):
        return text[span.end() :].lstrip("\r\n")
    # Some chat templates put the opening tag into the prompt.
    if closing := _CLOSING_TAG.search(text):
        before = text[: closing.start()]
        if not _ends_in_code(before) and not _OPENING_TAG.search(before):
            return text[closing.end() :].lstrip("\r\n")
    return text


def _ends_in_code(text: str) -> bool:
    opened = ""
    for fence, label in _FENCE.findall(text):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not label.strip():
            opened = ""
    return bool(opened)


def estimated_tokens(text: str) -> int:
    """Keeps budgets working where an endpoint reports no usage."""
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def estimated_prompt_tokens(turns: Sequence[Turn]) -> int:
    return sum(estimated_tokens(turn.content) for turn in turns)
