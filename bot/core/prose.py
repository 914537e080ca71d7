"""Styled text. The style is held beside the words, so that each adapter can keep the words inert."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

Style = Literal["plain", "bold", "italic", "strike", "code", "link"]

MOST_CODE_SPANS = 20  # in a sentence of the bot's own; each costs a platform far more than its letters
_INLINE_CODE = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


class Span(BaseModel, frozen=True):
    """A link's text is its address, so it cannot pass for another."""

    text: str
    style: Style = "plain"


class Paragraph(BaseModel, frozen=True):
    spans: tuple[Span, ...]
    kind: Literal["text", "heading", "quote", "item"] = "text"
    depth: int = 0  # how many lists it stands in
    number: int | None = None  # of an item in a numbered list

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @property
    def margin(self) -> str:
        """What stands before it, in plain text."""
        if self.kind == "item":
            return "   " * (self.depth - 1) + ("- " if self.number is None else f"{self.number}. ")
        return "> " if self.kind == "quote" else ""


class Prose(BaseModel, frozen=True):
    paragraphs: tuple[Paragraph, ...]

    def spaced(self) -> Iterator[tuple[bool, Paragraph]]:
        """Each paragraph, and whether an empty line comes before it."""
        for before, paragraph in zip((None, *self.paragraphs), self.paragraphs, strict=False):
            close = before is None or before.kind == "heading" or paragraph.depth > 0
            yield not close, paragraph

    @property
    def text(self) -> str:
        return "\n".join("\n" * gap + one.margin + one.text for gap, one in self.spaced())


def code_spans(text: str) -> list[Span]:
    """Plain text, in which only backticks have a meaning."""
    parts = _INLINE_CODE.split(text, maxsplit=MOST_CODE_SPANS)
    return [Span(text=part, style="code" if n % 2 else "plain") for n, part in enumerate(parts) if part]
