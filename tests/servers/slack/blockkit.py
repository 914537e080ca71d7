"""Block Kit as Slack treats it: what it refuses, what a reader sees, and who is notified."""

import json
import re

_PING = re.compile(r"<(@[^>|]+|![^>|]+)[^>]*>")
_BARE_PING = re.compile(r"@(?:here|channel|everyone)\b")
_LEAVES = {"text", "link", "emoji", "user", "usergroup", "broadcast", "channel"}
_RICH_LINES = ("rich_text_section", "rich_text_preformatted", "rich_text_quote")
_INPUTS = {"plain_text_input", "conversations_select", "users_select"}


class Refusal(Exception):
    """An `ok: false` reply. `fault` marks a payload that no correct client sends."""

    def __init__(self, code, fault=None):
        super().__init__(code)
        self.code, self.fault = code, fault


def check_message(blocks):
    _require(len(blocks) <= 50, "more than 50 blocks")
    _check_blocks(blocks)
    if len(read(blocks)) > 13_200:
        raise Refusal("msg_blocks_too_long", "over 13,200 characters")


def check_view(view):
    _require(len(view["blocks"]) <= 100, "more than 100 blocks")
    _require(len(view.get("private_metadata", "")) <= 3000, "private_metadata over 3,000")
    if view["type"] == "modal":
        _require("title" in view, "a modal without a title")
        _require("submit" in view or not any(nodes(view, "input")), "inputs without a submit button")
    for key in {"title", "submit", "close"} & set(view):
        _check_text(view[key], 24)
    _check_blocks(view["blocks"])
    if len(json.dumps(view)) > 250_000:
        raise Refusal("view_too_large", "over 250 kB")


def nodes(tree, *types):
    """Every object of these types, in reading order."""
    if isinstance(tree, dict) and tree.get("type") in types:
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes(child, *types)


def read(blocks):
    lines = nodes(blocks, *_RICH_LINES, "context", "section", "header")
    return "\n".join(map(read_line, lines))


def read_line(line):
    def shown(leaf):
        if leaf["type"] == "emoji":
            return f":{leaf['name']}:"
        text = leaf.get("text") or leaf.get("url") or leaf.get("channel_id") or leaf.get("user_id") or ""
        return f"`{text}`" if leaf.get("style", {}).get("code") else text

    return "".join(map(shown, nodes(line, *_LEAVES, "plain_text", "mrkdwn")))


def pings(text, blocks, *, linked):
    """`linked` is whether Slack looks for bare names in `text`."""
    found = _PING.findall(text) + (_BARE_PING.findall(text) if linked else [])
    for markup in nodes(blocks, "mrkdwn", "markdown"):
        found += _PING.findall(markup["text"])
        found += [] if markup.get("verbatim") else _BARE_PING.findall(markup["text"])
    return found + [str(element) for element in nodes(blocks, "user", "usergroup", "broadcast")]


def _check_blocks(blocks):
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    _require(len(set(ids)) == len(ids) and all(0 < len(id_) <= 255 for id_ in ids), "a bad block_id")
    for block in blocks:
        match block["type"]:
            case "rich_text":
                _check_rich_text(block)
            case "section":
                _check_text(block["text"], 3000)
            case "header":
                _check_text(block["text"], 150)
            case "context":
                _require(0 < len(block["elements"]) <= 10, "a context without 1 to 10 elements")
                for element in block["elements"]:
                    _check_text(element, 3000)
            case "actions":
                _check_buttons(block["elements"])
            case "input":
                for key in {"label", "hint"} & set(block):
                    _check_text(block[key], 2000)
                _require(block["element"]["type"] in _INPUTS, "an unknown input")
                _require(len(block["element"].get("initial_value", "")) <= 3000, "an input over 3,000")
            case other:
                _require(other == "divider", f"an unknown block, {other}")


def _check_rich_text(block):
    _require(block["elements"], "empty rich text")
    for part in nodes(block, "rich_text_list"):
        _require(part["elements"] and part["style"] in ("bullet", "ordered"), "a bad list")
        _require(0 <= part.get("indent", 0) <= 8 and part.get("offset", 0) >= 0, "a list out of range")
    for part in nodes(block, *_RICH_LINES):
        allowed = {"text", "link"} if part["type"] == "rich_text_preformatted" else _LEAVES
        _require(part["elements"], "an empty rich-text section")
        for leaf in part["elements"]:
            _require(leaf["type"] in allowed and leaf.get("text") != "", f"a bad element, {leaf}")


def _check_buttons(buttons):
    _require(0 < len(buttons) <= 25, "a row without 1 to 25 buttons")
    _require(len({button["action_id"] for button in buttons}) == len(buttons), "a repeated action_id")
    for button in buttons:
        _check_text(button["text"], 75)
        _require(
            len(button["action_id"]) <= 255 and 0 < len(button.get("value", "-")) <= 2000, "a bad button"
        )
        _require(button.get("style", "primary") in ("primary", "danger"), "an unknown style")


def _check_text(text, limit):
    _require(0 < len(text["text"]) <= limit, f"text of {len(text['text'])} characters, for 1 to {limit}")


def _require(holds, fault):
    if not holds:
        raise Refusal("invalid_blocks", fault)
