import io
import re
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from agentcoder.bot.cli.terminal.view import View
from agentcoder.bot.core.card import Action, Button, Buttons, Card, Code, Step, Text

HOSTILE = [
    "\x1b]0;title\x07",
    "\x1b[2J",
    "\x9b2J",
    "\r",
    "\x08",
    "\u202e",
    "[/bold]",
    "[link=x]",
    ":smile:",
    "\n",
]


def printed(card, **options):
    view = View()
    view.console = Console(file=io.StringIO(), width=30, soft_wrap=True, **options)
    view.show(card, lambda buttons: buttons[0].label)
    return view.console.file.getvalue()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(HOSTILE) | st.text(max_size=5)).map("".join))
def test_no_text_steers_the_terminal(text):
    blocks = (
        Text(text=text),
        Code(code=text, language="python"),
        Code(code=text, language=text),
        Step(tone="bad", label=text, text=text),
        Buttons(buttons=(Button(label=text, action=Action.ANSWER, target="1"),)),
    )
    output = printed(Card(headline=text, blocks=blocks, footer=text), force_terminal=True)
    without_colours = re.sub(r"\x1b\[[0-9;]*m", "", output)
    assert {character for character in without_colours if unicodedata.category(character) == "Cc"} <= {"\n"}
    assert "\u202e" not in output


def test_markup_and_escapes_are_shown_as_they_are():
    assert printed(Card(headline="[bold]x[/bold] :smile: \x1b[31m")) == "[bold]x[/bold] :smile: \\x1b[31m\n"


def test_code_can_be_copied_whatever_the_width():
    code = f"def f(a):\n\n    return a**2  # {'long ' * 30}end\n"
    assert printed(Card(headline="h", blocks=(Code(code=code, language="python"),))) == f"h\n\n{code}"


def test_a_terminal_wraps_prose_between_words_and_leaves_code_alone():
    long = "one two three four five six seven"
    card = Card(headline="h", blocks=(Step(tone="good", label="Tests", text=long), Code(code=long)))
    assert printed(card, force_terminal=True, color_system=None) == (
        f"h\n✓ Tests     one two three four\n            five six seven\n\n{long}\n"
    )


def test_code_is_highlighted_in_a_terminal():
    card = Card(headline="h", blocks=(Code(code="def f(): pass", language="python"),))
    assert re.search(
        r"\x1b\[[0-9;]+mdef\x1b\[0m", printed(card, force_terminal=True, color_system="standard")
    )


def test_a_remark_is_as_inert_as_a_card(capsys):
    View().say("\x1b[2J\u2066\ud800")
    assert capsys.readouterr().out == "\\x1b[2J\\u2066\\ud800\n"
