"""A forum's tags for solved and unsolved posts, known by their names."""

import re
from collections.abc import Iterable

import discord

MAX_TAGS = 5
_SOLVED = re.compile(r"\b(?:solved|resolved|answered)\b", re.IGNORECASE)
_UNSOLVED = re.compile(r"\b(?:un-?|not\W+(?:yet\W+)?)(?:solved|resolved|answered)\b", re.IGNORECASE)


def solved_tag(tags: Iterable[discord.ForumTag]) -> discord.ForumTag | None:
    return next((tag for tag in tags if _SOLVED.search(tag.name) and not _UNSOLVED.search(tag.name)), None)


def once_solved(post: discord.Thread) -> list[discord.ForumTag] | None:
    """The post's tags from then on, or None if they stay. No other tag is dropped to make room."""
    solved = solved_tag(post.parent.available_tags) if isinstance(post.parent, discord.ForumChannel) else None
    kept = [tag for tag in post.applied_tags if not _UNSOLVED.search(tag.name)]
    return None if solved is None or solved in kept or len(kept) >= MAX_TAGS else [*kept, solved]
