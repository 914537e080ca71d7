"""Slack's markup, turned back into what the person typed."""

import re
from itertools import groupby
from typing import Any

from agentcoder.agents import languages
from agentcoder.agents.files import DATA
from agentcoder.agents.languages.fences import fenced

Json = dict[str, Any]

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>|&(amp|lt|gt);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">"}
_FENCED = re.compile(r"```(.+?)```(?!`)", re.DOTALL)
# The composer eats these characters, and code outside a block needs them back: a*b*c, __init__.
_STYLES = (("code", "`"), ("bold", "*"), ("italic", "_"), ("strike", "~"))
_BOT = "\0"  # stands in for the bot's mention; nobody can type it


def typed_text(message: Json, bot: str) -> str:
    """A message's text, with code in fences and without mentions of the user `bot`."""
    blocks = message.get("blocks") or ()
    if blocks and all(block["type"] == "rich_text" for block in blocks):
        parts = [_part(part, bot) for block in blocks for part in block["elements"]]
    else:
        pieces = _FENCED.split(message.get("text") or "")
        parts = [_fence(_decode(p, bot)) if n % 2 else _decode(p, bot) for n, p in enumerate(pieces)]
    text = "\n".join(part.strip("\n") for part in parts if part.strip())
    return re.sub(rf"{_BOT}[,:]?[^\S\n]*", "", text).strip()


def mentions(message: Json, user: str) -> bool:
    return bool(re.search(rf"<@{user}[>|]", message.get("text") or ""))


def _decode(text: str, bot: str) -> str:
    """One pass, so that a typed `&lt;` survives."""

    def undo(match: re.Match[str]) -> str:
        target, label, entity = match.groups()
        if entity:
            return _ENTITIES[entity]
        if target.startswith("@"):
            return _BOT if target[1:] == bot else target
        if target.startswith("#"):
            return f"#{_decode(label, bot)}" if label else target
        if target.startswith("!") and not label:
            return "@" + target[1:].removeprefix("subteam^")
        return _decode(label or target, bot)

    return _MARKUP.sub(undo, text)


def _fence(code: str, language: str = "") -> str:
    """Slack knows no tags, so one that was typed after the fence is the code's first line."""
    first, _, rest = code.partition("\n")
    if rest.strip() and (languages.named(first) or first.strip().lower() in DATA):
        language, code = first.strip(), rest
    return fenced(code.strip("\n"), language)


def _part(part: Json, bot: str) -> str:
    elements = part.get("elements", [])
    match part["type"]:
        case "rich_text_preformatted":
            return _fence("".join(_element(e, bot) for e in elements), part.get("language") or "")
        case "rich_text_list":
            indent, first = "  " * part.get("indent", 0), part.get("offset", 0) + 1
            return "\n".join(
                indent + (f"{n}. " if part.get("style") == "ordered" else "- ") + _part(item, bot)
                for n, item in enumerate(elements, first)
            )
        case "rich_text_quote":
            return "\n".join(f"> {line}" for line in _styled(elements, bot).splitlines())
        case _:
            return _styled(elements, bot)


def _styled(elements: list[Json], bot: str) -> str:
    def marks(element: Json) -> str:
        style = element.get("style") or {}
        return "".join(mark for name, mark in _STYLES if style.get(name) and element.get("user_id") != bot)

    return "".join(
        around[::-1] + "".join(_element(element, bot) for element in run) + around
        for around, run in groupby(elements, marks)
    )


def _element(element: Json, bot: str) -> str:
    match element["type"]:
        case "user":
            return _BOT if element["user_id"] == bot else f"@{element['user_id']}"
        case "usergroup":
            return f"@{element['usergroup_id']}"
        case "broadcast":
            return f"@{element['range']}"
        case "channel":
            return f"#{element['channel_id']}"
        case "emoji":
            return f":{element['name']}:"
        case _:
            return str(element.get("text") or element.get("url") or element.get("value") or "")
