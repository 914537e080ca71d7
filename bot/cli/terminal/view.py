"""Cards as Rich text. Nothing is read as markup, and code is never wrapped, so that it can be copied."""

from collections.abc import Callable, Iterator, Sequence
from textwrap import TextWrapper

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from agentcoder.bot.cli.terminal.inert import inert
from agentcoder.bot.core import card as cards
from agentcoder.bot.core.card import Button, Card, Tone
from agentcoder.bot.core.prose import Paragraph, Prose, Style

MARKS: dict[Tone, tuple[str, str]] = {
    "good": ("✓", "green"),
    "bad": ("✗", "red"),
    "unsure": ("?", "yellow"),
    "working": ("…", "cyan"),
    "neutral": ("·", "default"),
}
LABEL_WIDTH = 9
_STYLES: dict[Style, str] = {
    "bold": "bold",
    "italic": "italic",
    "strike": "strike",
    "code": "cyan",
    "link": "underline",
}

ShowButtons = Callable[[Sequence[Button]], str]


class View:
    """Prints to stdout or stderr. In a terminal, prose is wrapped between words."""

    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr, soft_wrap=True, markup=False, emoji=False, highlight=False)

    def show(self, card: Card, buttons: ShowButtons = lambda buttons: "", end: str = "\n") -> None:
        self.console.print(self.render(card, buttons), end=end)

    def say(self, text: str, style: str = "dim", end: str = "\n") -> None:
        self.console.print(plain(text, style), end=end)

    def render(self, card: Card, buttons: ShowButtons = lambda buttons: "") -> Text:
        mark, colour = MARKS[card.tone]
        headline = card.headline if card.tone == "neutral" else f"{mark} {card.headline}"
        lines = [self._prose(headline, f"bold {colour}"), *self._blocks(card, buttons)]
        if card.footer:
            lines.append(self._prose(card.footer, "dim"))
        text = Text("\n").join(lines)
        text.rstrip()
        return text

    def step(self, step: cards.Step) -> Text:
        mark, colour = MARKS[step.tone]
        label = plain(f"{step.label:<{LABEL_WIDTH}}", "bold")
        return Text(" ").join([Text(mark, colour), label, self._prose(step.text, indent=len(label) + 3)])

    def _blocks(self, card: Card, buttons: ShowButtons) -> Iterator[Text]:
        after_code = False
        for block in card.blocks:
            match block:
                case cards.Text():
                    yield self._prose(block.text, "dim" if block.quiet else "")
                case Prose():
                    yield Text("\n").join(
                        Text("\n" * gap) + self._paragraph(one) for gap, one in block.spaced()
                    )
                case cards.Code():
                    yield Text("" if after_code else "\n") + _highlighted(block) + Text("\n")
                case cards.Step():
                    yield self.step(block)
                case cards.Mention():
                    yield self._prose(f"{block.text} {block.id}", "dim")
                case cards.Buttons():
                    if offer := buttons(block.buttons):
                        yield plain(offer, "cyan")
            after_code = isinstance(block, cards.Code)

    def _paragraph(self, paragraph: Paragraph) -> Text:
        """Without colours, marks are all that can show code or struck words."""
        marks = {} if self.console.color_system else {"code": "`", "strike": "~~"}
        text = Text(style="bold underline" if paragraph.kind == "heading" else "")
        for span in paragraph.spans:
            mark = marks.get(span.style, "")
            text.append(mark + inert(span.text) + mark, _STYLES.get(span.style))
        margin = paragraph.margin or "  " * paragraph.depth
        width = max(20, self.console.width - len(margin))
        lines = text.wrap(self.console, width, overflow="ignore" if not self.console.is_terminal else "fold")
        for line in lines:
            line.rstrip()
        return Text(margin) + Text("\n" + " " * len(margin)).join(lines)

    def _prose(self, text: str, style: str = "", indent: int = 0) -> Text:
        """A long word stays whole, since it may be a link or a path."""
        lines = inert(text).split("\n")
        if self.console.is_terminal:
            wrapper = TextWrapper(
                max(20, self.console.width - indent), break_long_words=False, break_on_hyphens=False
            )
            lines = [wrapper.fill(line) for line in lines]
        return Text("\n".join(lines).replace("\n", "\n" + " " * indent), style)


def plain(text: str, style: str = "") -> Text:
    return Text(inert(text), style)


def _highlighted(block: cards.Code) -> Text:
    code = inert(block.code).strip("\n")
    text = Syntax(code, block.language or "text", theme="ansi_dark", background_color="default").highlight(
        code
    )
    text.rstrip()
    return text
