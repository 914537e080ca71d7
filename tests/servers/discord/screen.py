"""What Discord's client makes of a message's Markdown."""

import re

from tests.servers.discord.world import walk

# As in the client, an escape is taken first, and a fence ends at the next three backticks.
_MARKUP = re.compile(
    r"\\(?P<escaped>[^0-9A-Za-z\s])|```(?:[\w+#.-]+\n)?\n*(?P<code>.+?)\n*```|^-# |^### |\*\*"
    r"|(?P<inline>`` [^\n]+? ``(?!`)|`[^`\n]+`(?!`))|<(?P<link>https?://[^\s<>]+)>|(?P<live>[*_~|`\[]|://)",
    re.DOTALL | re.MULTILINE,
)


def source(message):
    return [
        text
        for text in (message["content"], *(c.get("content") for c in walk(message["components"])))
        if text
    ]


def text(message):
    """Inline code keeps its backticks."""

    def shown(found):
        return found["escaped"] or found["code"] or found["inline"] or found["link"] or found["live"] or ""

    return "\n".join(_MARKUP.sub(shown, part) for part in source(message))


def code(message):
    return tuple(
        found["code"] for part in source(message) for found in _MARKUP.finditer(part) if found["code"]
    )


def live_markup(message):
    """What could style, hide or link text, but for bold, code, small print and bare links."""
    return [found["live"] for part in source(message) for found in _MARKUP.finditer(part) if found["live"]]


def inline_code(message):
    return [
        found["inline"] for part in source(message) for found in _MARKUP.finditer(part) if found["inline"]
    ]


def file_ids(message):
    shown = {c["name"]: c["file"]["attachment_id"] for c in walk(message["components"]) if "file" in c}
    return {file["filename"]: file["id"] for file in message["attachments"]} | shown


def buttons(message):
    return [component for component in walk(message["components"]) if component["type"] == 2]
