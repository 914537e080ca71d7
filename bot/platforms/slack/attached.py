"""What a message shows beyond its typed words: pasted tables, alerts, and where its labelled links lead."""

import csv
import io
from collections.abc import Iterator
from typing import Any

from agentcoder.agents.languages.fences import fenced
from agentcoder.bot.platforms.slack.text import Json, typed_text


def whole_text(message: Json, bot: str) -> str:
    text = typed_text(message, bot)
    blocks = message.get("blocks") or ()
    parts = [text, *(_block(block, bot) for block in blocks if block.get("type") != "rich_text")]
    parts += [f"({url})" for url in _labelled_links(blocks) if url not in text]
    for attachment in message.get("attachments") or ():
        # Slack's preview of a link is not the person's, and an app's may be all there is of an alert.
        is_preview = attachment.get("from_url") or attachment.get("original_url")
        if not is_quoted(attachment) and (not is_preview or attachment.get("is_app_unfurl")):
            parts += _attachment(attachment, bot)
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def is_quoted(attachment: Json) -> bool:
    return bool(attachment.get("is_share") or attachment.get("is_msg_unfurl"))


def _attachment(attachment: Json, bot: str) -> list[str]:
    fields = (
        f"{field.get('title') or ''}: {field.get('value') or ''}" for field in attachment.get("fields") or ()
    )
    words = [*map(attachment.get, ("pretext", "title", "text")), *fields]
    parts = [typed_text({"text": text}, bot) for text in words if text]
    parts += [_block(block, bot) for block in attachment.get("blocks") or ()]
    return parts if any(parts) else [typed_text({"text": attachment.get("fallback")}, bot)]


def _block(block: Json, bot: str) -> str:
    match block.get("type"):
        case "table":
            table = io.StringIO()
            rows = ([_cell(cell) for cell in row] for row in block.get("rows") or ())
            csv.writer(table, lineterminator="\n").writerows(rows)
            return fenced(table.getvalue(), "csv")
        case "rich_text":
            return typed_text({"blocks": [block]}, bot)
        case "markdown":
            return str(block.get("text") or "")
        case "section" | "header" | "context":
            texts = (block.get("text") or {}, *(block.get("fields") or ()), *(block.get("elements") or ()))
            return "\n".join(typed_text(text, bot) for text in texts if text.get("text"))
    return ""


def _cell(cell: Json | None) -> str:
    """Its words alone: a bold header is no part of a column's name."""
    if not cell:
        return ""
    if "elements" in cell:
        return ("\n" if cell.get("type") == "rich_text" else "").join(map(_cell, cell["elements"]))
    return str(next((cell[key] for key in ("text", "value", "url", "name", "user_id") if key in cell), ""))


def _labelled_links(elements: Any) -> Iterator[str]:
    """Slack also makes a link of `main.py`, whose label is then all of its address."""
    for element in elements:
        if element.get("type") == "link":
            url = element.get("url") or ""
            if url.startswith("http") and url.partition("://")[2] != element.get("text"):
                yield url
        elif element.get("type") != "rich_text_preformatted":
            yield from _labelled_links(element.get("elements") or ())
