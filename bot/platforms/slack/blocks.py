"""A card as Block Kit.

Text goes only into rich-text and plain-text elements. Slack reads no markup there, so nothing needs
escaping and nobody is notified. Lengths are counted in bytes, the strictest reading of Slack's limits.
"""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from agentcoder.bot.core.card import Block, Button, Buttons, Card, Code, Mention, Step, Text, Tone
from agentcoder.bot.core.prose import Paragraph, Prose, Span, code_spans
from agentcoder.bot.platforms.slack.text import Json

MARKS: dict[Tone, str] = {"good": "✓", "bad": "✗", "unsure": "?", "working": "…", "neutral": "·"}
EMOJI: dict[Tone, str] = {
    "good": "white_check_mark",
    "bad": "x",
    "unsure": "question",
    "working": "eyes",
    "neutral": "speech_balloon",
}
TEXT_BYTES = 3000  # in one text object
LINE_BYTES = 300  # a headline, a footer or a name
SPAN_BYTES = 8  # counted for each change of style, which bounds the JSON around the words


@dataclass(frozen=True)
class Room:
    blocks: int
    size: int  # of the body, which leaves space for the headline, the footer and notes on what was cut


MESSAGE = Room(blocks=48, size=9_000)  # Slack takes 50 blocks, and about 13,200 characters
VIEW = Room(blocks=98, size=30_000)  # 100 blocks and 250 kB of JSON, where a byte can take six


def message(card: Card, names: Mapping[str, str]) -> Json:
    """The arguments that posts and edits share. `names` holds the name of each person mentioned."""
    return {
        "text": html.escape(clip(card.headline, LINE_BYTES).strip(), quote=False) or "agentcoder",
        "blocks": render(card, names, MESSAGE),
        "parse": "none",
    }


def render(card: Card, names: Mapping[str, str], room: Room) -> list[Json]:
    body = _ends(_tidy(card), room.blocks)
    share = _fair_share([_size(block) for block in body], room.size)
    code_share = min(share, TEXT_BYTES) if card.files and not card.markdown else share  # files hold it all
    blocks = [_headline(card)]
    for kind, run in groupby(body, type):
        rendered = [_block(block, names, code_share if kind is Code else share) for block in run]
        if kind is Step:  # lines of one block stand closer together
            blocks.append(_rich(*(section for line in rendered for section in line["elements"])))
        else:
            blocks += rendered
    if card.footer.strip():
        blocks.append(_small(clip(_unmarked(card.footer), LINE_BYTES)))
    return blocks


def fits(card: Card, room: Room) -> bool:
    body = _tidy(card)
    return len(body) <= room.blocks and sum(map(_size, body)) <= room.size


def plain(text: str, limit: int) -> Json:
    return {"type": "plain_text", "text": clip(text.strip(), limit) or "…", "emoji": False}


def clip(text: str, limit: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= limit:
        return data.decode()
    return data[: limit - len("…".encode())].decode(errors="ignore") + "…"


def pieces(text: str, limit: int) -> Iterator[str]:
    """All of `text`, in parts of at most `limit` bytes that end with a line where they can."""
    while text:
        head = text[:limit].encode(errors="replace")[:limit].decode(errors="ignore")
        if len(head) < len(text):
            head = head[: head.rfind("\n") + 1] or head
        yield head
        text = text[len(head) :]


def _tidy(card: Card) -> list[Block]:
    """Slack refuses empty blocks, and rows of more than 25 buttons."""
    body: list[Block] = []
    for block in card.blocks:
        if isinstance(block, Buttons):
            body += [Buttons(buttons=block.buttons[n : n + 25]) for n in range(0, len(block.buttons), 25)]
        elif not isinstance(block, Text | Prose | Code) or _words(block).strip():
            body.append(block)
    return body


def _ends(body: list[Block], limit: int) -> list[Block]:
    """The start and the end matter most: the buttons come last."""
    if len(body) <= limit:
        return body
    kept = (limit - 1) // 2
    return [*body[:kept], Text(text=f"{len(body) - 2 * kept} more parts left out", quiet=True), *body[-kept:]]


def _fair_share(sizes: list[int], budget: int) -> int:
    """The largest size to which the longest blocks can be cut, so that all fit."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := budget // (len(sizes) - done)):
            return share
        budget -= size
    return max([*sizes, TEXT_BYTES])


def _words(block: Block) -> str:
    match block:
        case Code():
            return block.code
        case Buttons():
            return "".join(button.label for button in block.buttons)
        case Step():
            return f"{MARKS[block.tone]} {block.label}  {block.text}"
        case _:
            return block.text


def _size(block: Block) -> int:
    size = len(_words(block).encode(errors="replace"))
    if isinstance(block, Prose):
        return size + SPAN_BYTES * sum(len(paragraph.spans) for paragraph in block.paragraphs)
    return size + (80 if isinstance(block, Mention) else 0)


def _block(block: Block, names: Mapping[str, str], share: int) -> Json:
    match block:
        case Text(quiet=True):
            return _small(clip(_unmarked(block.text), share))
        case Text():
            return _rich(_section(*_sentence(clip(block.text, share))))
        case Prose() if _size(block) <= share:
            return _rich(*_prose(block))
        case Prose():
            return _rich(_section(_text(clip(block.text, share))))
        case Code():
            return _code(block, share)
        case Step():
            line = clip(_words(block), share)
            end = len(f"{MARKS[block.tone]} {block.label}")
            return _rich(_section(_text(line[:end], bold=True), *_sentence(line[end:])))
        case Mention():
            # A user element would notify that person, so people appear by name alone.
            name = _text(clip(names.get(block.id, block.id), 79))
            target = {"type": "channel", "channel_id": block.id} if block.kind == "channel" else name
            return _rich(_section(_text(clip(block.text.rstrip(), share - 80) + " "), target))
        case Buttons():
            limit = 75 if _size(block) <= share else max(3, min(75, share // len(block.buttons)))
            buttons = [_button(button, n, limit) for n, button in enumerate(block.buttons)]
            return {"type": "actions", "elements": buttons}


def _headline(card: Card) -> Json:
    words = _text(clip(card.headline, LINE_BYTES).strip() or "agentcoder", bold=True)
    if card.tone == "neutral":
        return _rich(_section(words))
    return _rich(_section({"type": "emoji", "name": EMOJI[card.tone]}, _text(" "), words))


def _code(block: Code, share: int) -> Json:
    whole = _size(block) <= share
    shown = next(pieces(block.code, share if whole else share - 40))
    code: Json = {"type": "rich_text_preformatted", "elements": [_text(shown)]}
    if re.fullmatch("[a-z]{1,20}", block.language):
        code["language"] = block.language
    if whole:
        return _rich(code)
    return _rich(
        code, _section(_text(f"Shortened by {len(block.code) - len(shown):,} characters", italic=True))
    )


def _sentence(text: str) -> list[Json]:
    return [_span(span) for span in code_spans(text)]


def _unmarked(text: str) -> str:
    """Small print has no styles."""
    return "".join(f"“{span.text}”" if span.style == "code" else span.text for span in code_spans(text))


def _prose(block: Prose) -> list[Json]:
    parts: list[Json] = []
    for gap, paragraph in block.spaced():
        spans = [_span(span, bold=paragraph.kind == "heading") for span in paragraph.spans]
        last = parts[-1] if parts else {}
        if paragraph.kind == "item":
            shape = _list_shape(paragraph)
            if _continues(last, shape):
                last["elements"].append(_section(*spans))
            else:
                parts.append(shape | {"elements": [_section(*spans)]})
        elif paragraph.kind == "quote":
            parts.append({"type": "rich_text_quote", "elements": spans})
        elif last.get("type") == "rich_text_section":
            last["elements"] += [_text("\n" * (1 + gap)), *spans]
        else:
            parts.append(_section(_text("\n" * gap), *spans))
    return parts


def _list_shape(item: Paragraph) -> Json:
    shape: Json = {"type": "rich_text_list", "style": "bullet", "indent": item.depth - 1}
    return shape if item.number is None else shape | {"style": "ordered", "offset": max(item.number - 1, 0)}


def _continues(part: Json, shape: Json) -> bool:
    same = all(part.get(key) == shape[key] for key in ("type", "style", "indent"))
    return same and ("offset" not in shape or shape["offset"] == part["offset"] + len(part["elements"]))


def _span(span: Span, *, bold: bool = False) -> Json:
    if span.style == "link":
        return {"type": "link", "url": span.text}
    styles = {span.style, "bold" if bold else "plain"} - {"plain"}
    return _text(clip(span.text, VIEW.size), **dict.fromkeys(sorted(styles), True))


def _button(button: Button, position: int, limit: int) -> Json:
    return {
        "type": "button",
        "text": plain(button.label, limit),
        "action_id": f"{button.action}:{position}",  # must differ within a row
        **({"value": button.target} if button.target else {}),
        **({"style": button.style} if button.style != "plain" else {}),
    }


def _small(text: str) -> Json:
    return {"type": "context", "elements": [plain(text, TEXT_BYTES)]}


def _rich(*parts: Json) -> Json:
    return {"type": "rich_text", "elements": list(parts)}


def _section(*elements: Json) -> Json:
    return {"type": "rich_text_section", "elements": [e for e in elements if e.get("text") != ""]}


def _text(text: str, **style: bool) -> Json:
    return {"type": "text", "text": text, **({"style": style} if any(style.values()) else {})}
