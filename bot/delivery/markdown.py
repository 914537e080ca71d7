"""A model's Markdown as a card's blocks."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from agentcoder.agents.languages.fences import fenced
from agentcoder.bot.core.card import Code
from agentcoder.bot.core.prose import Paragraph, Prose, Span, Style
from agentcoder.bot.core.text import normalised
from agentcoder.bot.delivery.tables import grid, width_of

DEEPEST = 4  # lists within lists
_MOST_LEVELS = 20  # the parser drops whatever lies deeper

# HTML stays text, and so does a line such as `[0]: first`, which would vanish as a link's definition.
_PARSER = MarkdownIt("js-default", {"maxNesting": _MOST_LEVELS}).disable("reference")
_EMPHASES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}
# Only ASCII, and no `user@` before the host: either could make one site look like another.
_ADDRESS = re.compile(r"(https?://[\w.:-]++(?![@\w])(?:[/?#][\w./?#%&=+~:@,;!$()-]*)?)", re.ASCII)
_OPERAND = re.compile(r"[\w)\]]", re.ASCII)


def blocks_of(markdown: str, width: int) -> list[Prose | Code]:
    """`width` is how many characters a line of a table may have."""
    source = normalised(markdown)
    tokens = _PARSER.parse(source)
    if any(one.level >= _MOST_LEVELS - 1 for token in tokens for one in (token, *(token.children or ()))):
        return [Code(code=source, language="text")]
    parts = _Reader(source, width).parts(Node(tokens).children)
    blocks: list[Prose | Code] = []
    for is_code, run in groupby(parts, lambda part: isinstance(part, Code)):
        if is_code:
            blocks += [part for part in run if isinstance(part, Code) and part.code.strip()]
        elif paragraphs := tuple(one for one in run if isinstance(one, Paragraph) and one.text.strip()):
            blocks.append(Prose(paragraphs=paragraphs))
    return blocks


def markdown_of(code: Code) -> str:
    return fenced(code.code, code.language)


class _Reader:
    def __init__(self, source: str, width: int) -> None:
        self._lines, self._width = source.split("\n"), width

    def parts(self, nodes: Iterable[Node], depth: int = 0) -> Iterator[Paragraph | Code]:
        for node in nodes:
            match node.type:
                case "fence" | "code_block":
                    yield Code(code=node.content, language=next(iter(node.info.lower().split()), ""))
                case "heading":
                    yield Paragraph(spans=_spans(node), kind="heading")
                case "paragraph":
                    yield Paragraph(spans=_spans(node), depth=depth)
                case "blockquote":
                    for part in self.parts(node.children, depth):
                        is_text = isinstance(part, Paragraph) and part.kind == "text"
                        yield part.model_copy(update={"kind": "quote"}) if is_text else part
                case "bullet_list" | "ordered_list":
                    yield from self._items(node, min(depth + 1, DEEPEST))
                case "table":
                    yield from self._table(node)

    def _items(self, node: Node, depth: int) -> Iterator[Paragraph | Code]:
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            marked = {"kind": "item", "number": number if node.type == "ordered_list" else None}
            for n, part in enumerate(self.parts(item.children, depth)):
                opens = n == 0 and isinstance(part, Paragraph) and part.kind != "item"
                yield part.model_copy(update=marked | {"depth": depth}) if opens else part

    def _table(self, node: Node) -> Iterator[Paragraph | Code]:
        """A table that is too wide becomes a list, with an item for each row."""
        header, *rows = [
            [_spans(cell) for cell in row.children] for part in node.children for row in part.children
        ]
        typed = self._lines[slice(*node.map or (0, 0))]
        if any(len(re.split(r"(?<!\\)\|", line.strip(" >").strip("|"))) > len(header) for line in typed):
            yield Code(code="\n".join(typed), language="text")  # the parser drops the spare cells
            return
        names, *cells = [[Paragraph(spans=cell).text for cell in row] for row in (header, *rows)]
        if not rows or width_of([names, *cells]) <= self._width:
            yield Code(code=grid(names, cells), language="text")
            return
        for first, *others in rows:
            title = [
                span.model_copy(update={"style": "bold"}) if span.style == "plain" else span for span in first
            ]
            yield Paragraph(spans=(*_label(names[0]), *title), kind="item", depth=1)
            for name, cell in zip(names[1:], others, strict=True):
                if cell:
                    yield Paragraph(spans=(*_label(name), *cell), kind="item", depth=2)


def _label(name: str) -> list[Span]:
    return [Span(text=f"{name}: ")] if name else []


def _spans(node: Node) -> tuple[Span, ...]:
    spans: list[Span] = []
    for style, run in groupby(_inline(node, "plain"), lambda span: span.style):
        text = "".join(span.text for span in run)
        spans += [Span(text=text, style=style)] if style == "code" else _with_links(text, style)
    return tuple(span for span in spans if span.text)


def _inline(parent: Node, style: Style) -> Iterator[Span]:
    for node in parent.children:
        match node.type:
            case "text":
                yield Span(text=node.content, style=style)
            case "code_inline":
                yield Span(text=node.content, style="code")
            case "softbreak" | "hardbreak":
                yield Span(text="\n", style=style)
            case "link" | "image":
                label = list(_inline(node, style))
                address = str(node.attrs.get("href") or node.attrs.get("src") or "")
                yield from label
                if address and node.markup != "autolink" and address != "".join(one.text for one in label):
                    yield Span(text=f" ({address})", style=style)
            case emphasis if emphasis in _EMPHASES and _is_code(node):
                mark = Span(text=node.markup, style=style)
                yield from (mark, *_inline(node, style), mark)
            case other:
                yield from _inline(node, _EMPHASES.get(other, style) if style == "plain" else style)


def _is_code(emphasis: Node) -> bool:
    """Such as `__init__` or `a*b*c`, typed without backticks."""
    before = emphasis.previous_sibling
    follows_operand = before is not None and before.type == "text" and _OPERAND.match(before.content[-1:])
    return emphasis.markup == "__" or bool(follows_operand)


def _with_links(text: str, style: Style) -> Iterator[Span]:
    for n, part in enumerate(_ADDRESS.split(text)):
        address = part.rstrip(".,;:!?") if n % 2 else ""
        spare = address.count(")") - address.count("(")
        if spare > 0:
            address = address.rsplit(")", spare)[0]
        yield from (Span(text=address, style="link"), Span(text=part[len(address) :], style=style))
