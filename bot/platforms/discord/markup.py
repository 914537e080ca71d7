"""Discord's Markdown: undone in what people type, disarmed in what the bot shows."""

import re
from collections.abc import Iterable, Mapping

from agentcoder.bot.core.prose import Paragraph, Prose, Span, code_spans

FENCE = "```"

# Backticks before a quote, or that open a line and name a language, are part of the code.
_CLOSING = r"""(?!(?<=\n)```\w)```(?!["'`])"""
_CODE = re.compile(rf"```(?:(?P<language>[\w+#.-]+)[ \t]*\n)?(?P<code>.+?){_CLOSING}|`[^`\n]+`", re.DOTALL)
_TOKEN = re.compile(r"<(?P<mention>(?:@[!&]?|#)\d+)>(?P<gap>[,:]?[ \xa0]*)|<a?(?P<emoji>:\w+:)\d+>")
# A colon can start an emoji or a link, and the rest count only at the start of a line.
_SPECIAL = re.compile(r"[\\*_~|`\[<]|:(?=\S)|^[^\S\n]*(?:[>#+-]|\d+\.)", re.MULTILINE)
_MARKS = {"bold": "**", "italic": "*", "strike": "~~"}
_MARK_ENDS = ("*", "~", "`")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def as_typed(content: str, names: Mapping[str, str]) -> str:
    """Mentions as words, and each fence on its own line. Code is left alone.

    `names` maps `@1`, `@&2` and `#3` to their words; a mention that maps to nothing is dropped.
    """

    def word(token: re.Match[str]) -> str:
        if token["emoji"]:
            return token["emoji"]
        name = names.get(token["mention"].replace("!", ""), f"<{token['mention']}>")
        return name and name + token["gap"]

    text, position = "", 0
    for span in _CODE.finditer(content):
        text += _TOKEN.sub(word, content[position : span.start()])
        position = span.end()
        if span["code"] is None:
            text += span[0]
            continue
        code = span["code"].strip("\n")
        before = "\n" if text and not text.endswith("\n") else ""
        after = "" if content.startswith("\n", position) else "\n"
        text += f"{before}{FENCE}{span['language'] or ''}\n{code}\n{FENCE}{after}"
    return (text + _TOKEN.sub(word, content[position:])).strip()


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda special: f"{special[0][:-1]}\\{special[0][-1]}", printable(text))


def sentence(text: str) -> str:
    """Escaped, but for its inline code."""
    return _styled(code_spans(text))


def prose(block: Prose) -> str:
    """A heading brings its own space."""
    return "\n".join("\n" * (gap and one.kind != "heading") + _paragraph(one) for gap, one in block.spaced())


def _paragraph(paragraph: Paragraph) -> str:
    text = _styled(paragraph.spans).strip()
    if paragraph.kind == "text":
        return "\n".join("  " * paragraph.depth + line for line in text.split("\n"))
    return ("### " if paragraph.kind == "heading" else paragraph.margin) + text.replace("\n", " ")


def _styled(spans: Iterable[Span]) -> str:
    """Marks never nest or touch: Discord would end one inside code, and read the rest of that as markup."""
    text = ""
    for piece in map(_span, spans):
        text += "\u200b" * (text[-1:] in _MARK_ENDS and piece[:1] in _MARK_ENDS) + piece
    return text


def _span(span: Span) -> str:
    words = span.text.strip()
    if span.style == "plain" or not (words or span.style == "code"):
        return escape(span.text)
    if span.style == "link":
        return f"<{words}>"
    if span.style == "code":
        code = re.sub("`{2,}", lambda run: "\u200b".join(run[0]), printable(span.text).replace("\n", " "))
        return f"`` {code} ``" if "`" in code else f"`{code}`"
    before, _, after = span.text.partition(words)
    mark, line = _MARKS[span.style], escape(" ".join(words.split()))
    return f"{printable(before)}{mark}{line}{mark}{printable(after)}"


def fence(code: str, language: str) -> str:
    """Discord has no longer fence, so backticks that would end this one get zero-width spaces."""
    tag = language if language != "text" and re.fullmatch(r"[A-Za-z0-9+#-]{1,12}", language) else ""
    safe = re.sub(r"`{3,}", lambda run: "\u200b".join(run[0]), printable(code))
    return f"{FENCE}{tag}\n{safe}\n{FENCE}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def size(text: str) -> int:
    """In UTF-16 units, the larger of the two ways in which a limit can count an emoji."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, limit: int) -> str:
    if size(text) <= limit:
        return text
    kept = text[:limit].encode("utf-16-le", "surrogatepass")[: 2 * max(limit - 1, 0)]
    return kept.decode("utf-16-le", "ignore") + "…"


def one_line(text: str, limit: int) -> str:
    """For labels, titles and names, which show no Markdown and may not be empty."""
    return clip(printable(" ".join(text.split())), limit) or "…"
