"""What the form of a message tells. What its words mean is for the model to say."""

import re
import unicodedata
from typing import NamedTuple

from agentcoder.agents.languages import fences
from agentcoder.agents.reading import tracebacks
from agentcoder.agents.reading.pastes import pastes_in, substituted
from agentcoder.agents.request import Request
from agentcoder.bot.core.incoming import Message, Post

_EMOJI_NAME = re.compile(r"<a?:\w{1,40}:\d{1,25}>|:[\w+-]{1,40}:")
_MENTION = re.compile(r"\s*<?@!?\w")
_LINK = re.compile(r"https?://\S+")
_SHORTEST_TOPIC = 15  # bytes, which makes two or three words in most scripts


class Makeup(NamedTuple):
    words: bool
    material: bool  # code, files, screenshots, links or a traceback


def is_emoji(post: Post) -> bool:
    rest = "".join(_EMOJI_NAME.sub("", post.text).split())
    pictorial = all(unicodedata.category(character) in ("So", "Sk", "Mn", "Cf") for character in rest)
    return bool(post.text.strip()) and pictorial and not post.uploads


def is_aside(message: Message) -> bool:
    """Whether it turns to another person, and not to the bot."""
    replied, text = message.replied_to, message.post.text.strip()
    answers = replied is not None and not replied.from_bot and replied.author_id != message.author.id
    calls = bool(_MENTION.match(text)) and "\n" not in text  # with more lines, "@cache" is a decorator
    return not message.addressed and (answers or calls)


def is_topic(request: Request) -> bool:
    """Whether a post is long enough for an offer, which is made with no model to judge it."""
    return len(request.text.encode()) >= _SHORTEST_TOPIC or makeup(request).material


def makeup(request: Request) -> Makeup:
    text = substituted(request.text, dict.fromkeys(pastes_in(request.text), ""))
    edges = [0, *(edge for block in fences.blocks(text) for edge in (block.start, block.end)), len(text)]
    prose = "\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    words = _LINK.sub("", tracebacks.removed(prose)).split()
    attached = bool(request.attachments or request.screenshots or request.archive)
    return Makeup(words=bool(words), material=attached or words != request.text.split())
