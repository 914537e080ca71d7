"""The links that a message points to, as against the addresses that are only data in it."""

import re
from collections.abc import Collection

from agentcoder.agents.languages import fences
from agentcoder.agents.reading.pastes import pastes_in, substituted

_DATA = r"""`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]*'"""
_ARROW = r"(?:-+>|=>|==|→)"
_REST = r'[^\s<>`"|\x7f-\U0010ffff]++'  # a browser escapes all else, and Chinese leaves no space after it
# A link stands free in the words: it is no argument, no value, and no part of an example.
_LINK = re.compile(
    rf"{_DATA}|(?P<after>[\w)]\(|=[ \t]?|\)[ \t]?{_ARROW}[ \t]?)?(?<![\w/.@%-])"
    rf"(?P<link>(?P<scheme>https?://){_REST}|(?P<host>[a-z0-9][a-z0-9.-]{{2,80}}+)/{_REST})"
    rf"(?P<before>[ \t]{{0,9}}{_ARROW})?",
    re.IGNORECASE | re.ASCII,
)


def links_in(message: str, hosts: Collection[str]) -> list[str]:
    """One that lacks `https://` counts only if it is on one of the `hosts`."""
    if "/" not in message:
        return []
    words = fences.prose(message)
    found = [match for match in _LINK.finditer(words) if _points(match, hosts)]
    if found:  # code without a fence takes longer to find
        words = substituted(words, dict.fromkeys(pastes_in(words), "\n"))
        found = [match for match in _LINK.finditer(words) if _points(match, hosts)]
    return [("" if match["scheme"] else "https://") + _trimmed(match["link"]) for match in found]


def _points(match: re.Match[str], hosts: Collection[str]) -> bool:
    is_link = match["scheme"] or (match["host"] or "").lower().removeprefix("www.") in hosts
    return bool(is_link) and not match["after"] and not match["before"]


def _trimmed(link: str) -> str:
    """Without the sentence's punctuation, or the rest of a Markdown link."""
    link = link.partition("](")[0].rstrip(".,;:!?*~']")
    unopened = link.count(")") - link.count("(")
    return link.rsplit(")", unopened)[0].rstrip(".,;:!?") if unopened > 0 else link
