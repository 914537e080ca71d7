"""What Slack's composer makes of typed text."""

import html
import re

_TOKEN = re.compile(
    r"<@(?P<user>[A-Z0-9]+)>|(?P<link>https?://[^\s<>\"'`]*[\w/]|\b[a-z]+\.(?:com|org|io|py)\b)"
)


def compose(typed):
    """A message's `text` and `blocks`. As in Slack, anything like a domain becomes a link, even in code."""
    text, parts = [], []
    for n, piece in enumerate(typed.split("```")):
        elements = list(_elements(piece.strip("\n") if n % 2 else piece))
        text.append("".join(map(_markup, elements)))
        if elements:
            parts.append(
                {"type": "rich_text_preformatted" if n % 2 else "rich_text_section", "elements": elements}
            )
    return {
        "text": "```".join(text),
        **({"blocks": [{"type": "rich_text", "elements": parts}]} if parts else {}),
    }


def _elements(piece):
    position = 0
    for token in _TOKEN.finditer(piece):
        if token.start() > position:
            yield {"type": "text", "text": piece[position : token.start()]}
        if token["user"]:
            yield {"type": "user", "user_id": token["user"]}
        elif "://" in token["link"]:
            yield {"type": "link", "url": token["link"]}
        else:
            yield {"type": "link", "url": f"http://{token['link']}", "text": token["link"]}
        position = token.end()
    if piece[position:]:
        yield {"type": "text", "text": piece[position:]}


def _markup(element):
    match element:
        case {"user_id": user}:
            return f"<@{user}>"
        case {"url": url, "text": label}:
            return f"<{url}|{label}>"
        case {"url": url}:
            return f"<{url}>"
    return html.escape(element["text"], quote=False)
