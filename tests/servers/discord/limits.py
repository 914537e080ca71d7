"""What Discord refuses in a payload, whom a payload pings, and how often one may be sent."""

import json
import re
import time
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.servers.discord.world import LAYOUT, Refusal, walk

SPEC = Path(__file__).parents[4] / "shared/data/specs/discord/openapi.json"
ROW, BUTTON, INPUT, DISPLAY, GALLERY, FILE, LABEL = 1, 2, 4, 10, 12, 13, 18


def require(condition, what):
    if not condition:
        raise Refusal(400, 50035, f"Invalid Form Body: {what}")


def length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def require_length(text, most, what):
    require(text.strip() and length(text) <= most, f"{what} must be 1 to {most} in length")


def check_message(body, files):
    """`files` maps each attachment's name to its bytes."""
    content, components = body.get("content") or "", list(walk(body.get("components") or ()))
    if not (content.strip() or components or files):
        raise Refusal(400, 50006, "Cannot send an empty message")
    if any(len(data) > 10 * 2**20 for data in files.values()) or sum(map(len, files.values())) > 25 * 2**20:
        raise Refusal(413, 40005, "Request entity too large")
    require(length(content) <= 2000, "content over 2000")
    require(len(files) <= 10, "over 10 files")
    require(len(str(body.get("nonce", ""))) <= 25, "nonce over 25")
    if body.get("flags", 0) & LAYOUT:
        require(not content and not body.get("embeds"), "content or embeds beside layout components")
        require(len(components) <= 40, "over 40 components")
        require(sum(length(c.get("content", "")) for c in components) <= 4000, "displayed text over 4000")
        media = [c["file"] for c in components if c["type"] == FILE]
        media += [item["media"] for c in components if c["type"] == GALLERY for item in c["items"]]
        shown = {one["url"].removeprefix("attachment://") for one in media}
        require(shown == set(files), "files and file components differ")
        require(all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in shown), "a file's name")
    else:
        require(all(c["type"] in (ROW, BUTTON) for c in components), "layout components without their flag")
    _check_components(components)


def check_modal(data):
    require_length(data["title"], 45, "title")
    require_length(data["custom_id"], 100, "custom_id")
    require(1 <= len(data["components"]) <= 5, "a modal has 1 to 5 components")
    _check_components(list(walk(data["components"])))


def _check_components(components):
    ids = [c["custom_id"] for c in components if "custom_id" in c]
    require(len(ids) == len(set(ids)), "custom_id is duplicated")
    for custom_id in ids:
        require_length(custom_id, 100, "custom_id")
    for component in components:
        kind = component["type"]
        require(0 <= (component.get("id") or 0) < 2**31, "id is no 32-bit integer")
        if kind == ROW:
            require(1 <= len(component["components"]) <= 5, "a row has 1 to 5 buttons")
        elif kind == GALLERY:
            require(1 <= len(component["items"]) <= 10, "a gallery has 1 to 10 items")
        elif kind == BUTTON:
            require_length(component["label"], 80, "a button's label")
        elif kind == DISPLAY:
            require_length(component["content"], 4000, "displayed text")
        elif kind == LABEL:
            require_length(component["label"], 45, "label")
            require(length(component.get("description") or "") <= 100, "description over 100")
        elif kind == INPUT:
            require(length(component.get("value") or "") <= 4000, "value over 4000")
        if component.get("min_values") == 0:
            require(component.get("required") is False, "a required picker with min_values 0")


def check_commands(commands):
    for command in commands:
        require_length(command["name"], 32, "name")
        if "description" in command:  # a message action has none
            require(re.fullmatch(r"[-_a-z0-9]+", command["name"]), "name")
            require_length(command["description"], 100, "description")
        require(len(command.get("options", ())) <= 25, "over 25 options")
        check_commands(command.get("options", ()))


def pings(body):
    """Code blocks and backslashes do not stop a ping; only allowed_mentions does."""
    texts = [body.get("content") or "", *(c.get("content", "") for c in walk(body.get("components") or ()))]
    allowed = body.get("allowed_mentions") or {"parse": ["everyone", "users", "roles"]}
    patterns = {"everyone": "@everyone|@here", "users": r"<@!?\d+>", "roles": r"<@&\d+>"}
    found = [
        ping for kind in allowed.get("parse", ()) for ping in re.findall(patterns[kind], "\n".join(texts))
    ]
    return [*found, *allowed.get("users", ()), *allowed.get("roles", ())]


def check_against_spec(method, path, body):
    if validator := _validator(method.lower(), path):
        error = best_match(validator.iter_errors(body))
        require(error is None, error and f"{error.json_path}: {error.message[:300]}")


@cache
def _spec():
    if not SPEC.exists():
        return None
    spec = json.loads(SPEC.read_text())
    # Discord takes numbers too, which is how discord.py sends the ids of attachments.
    spec["components"]["schemas"]["SnowflakeType"]["type"] = ["string", "integer"]
    return spec


@cache
def _validator(method, path):
    if (spec := _spec()) is None:
        return None
    schema = spec["paths"][path][method]["requestBody"]["content"]["application/json"]["schema"]
    return Draft202012Validator(schema | {"components": spec["components"]})


class Rates:
    """50 calls a second in all; in one channel, 5 messages in 5 s and a reaction in a quarter of a second."""

    def __init__(self):
        self.speed = None
        self._windows = {}

    def take(self, method, path, channel_id):
        """The headers for a reply, and the seconds to wait if the call is over a limit."""
        limit, seconds = (1, 0.25) if "/reactions/" in path else (5, 5) if method != "GET" else (50, 1)
        left, reset, wait = 999, 0.001, None
        if self.speed and "interaction" not in path and "webhook" not in path:
            overall, overall_reset = self._count("all", 50, 1)
            left, reset = self._count((method, path, channel_id), limit, seconds)
            wait = overall_reset if overall < 0 else reset if left < 0 else None
        headers = {
            "X-RateLimit-Limit": str(limit if self.speed else 1000),
            "X-RateLimit-Remaining": str(max(left, 0)),
            "X-RateLimit-Reset-After": f"{reset + 0.001:.3f}",
            "X-RateLimit-Bucket": f"{method} {path}",
        }
        return headers, wait

    def _count(self, bucket, limit, seconds):
        now = time.monotonic()
        end, left = self._windows.get(bucket, (0, 0))
        if now >= end:
            end, left = now + seconds / self.speed, limit
        self._windows[bucket] = end, left - 1
        return left - 1, end - now
