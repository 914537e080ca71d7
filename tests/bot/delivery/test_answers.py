"""An answer reads as in a plain chat, stays inert, and loses nothing."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.result import THE_CODE, Result, Sample, Verdict
from agentcoder.bot.delivery.fitting import fitted
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.platforms.slack import blocks
from tests.bot.cli.test_view import printed
from tests.bot.delivery.samples import lines, task
from tests.bot.platforms.discord.test_cards import payload
from tests.servers.discord import limits, screen
from tests.servers.slack.blockkit import check_message, nodes, pings, read

TWO = "First:\n```python\nprint(1)\n```\n1. Then:\n   ```python\n   1 / 0\n   ```\n"
RAN = Sample(code="print(1)", status="ran", output="1\n")
FAILED = Sample(code="1 / 0", status="failed", output="ZeroDivisionError")
PARSED = Sample(code="1 / 0", status="parsed")


def answer(message, **fields):
    return result_card(task(Result(verdict=Verdict.ANSWER, message=message, **fields)))


def on_slack(card):
    card = fitted(card, lambda shorter: blocks.fits(shorter, blocks.MESSAGE))
    return blocks.message(card, {})["blocks"], card.files


@pytest.mark.parametrize(
    ("markdown", "sent"),
    [
        ("It is **not** `lazy`, *ever*.", "It is **not** `lazy`, *ever*."),
        ("# Why\nSo.\n\nAnd so.", "### Why\nSo.\n\nAnd so."),
        ("3. a\n   * b\n4. c", "3. a\n   - b\n4. c"),
        ("> Note", "> Note"),
        ("a**2 + b**2, a*b*c and __init__", r"a\*\*2 + b\*\*2, a\*b\*c and \_\_init\_\_"),
        ("这是**重点**。", "这是**重点**。"),
        ("List<String> <@1>\n\n[0]: first", "List\\<String> \\<@1>\n\n\\[0]: first"),
        ("[docs](https://a.test/f_(x)).", "docs (<https://a.test/f_(x)>)."),
        ("[https://bank.test](https://a.test)", "<https://bank.test> (<https://a.test>)"),
        ("https://bank.test@a.test", r"https\://bank.test@a.test"),
        ("**`**[a](https://a.test)`**", "`**[a](https://a.test)`"),
        ("|a|n|\n|-|-|\n|`x`|10|", "```\na   n\n-  --\nx  10\n```"),
        (f"|Kind|Use|\n|-|-|\n|list|{'a' * 40}|", f"- Kind: **list**\n   - Use: {'a' * 40}"),
        ("|op|\n|-|\n|`a|b`|", "```\n|op|\n|-|\n|`a|b`|\n```"),
    ],
)
def test_markdown_on_discord(markdown, sent):
    assert screen.source(payload(answer(markdown))[0])[1] == sent


def test_markdown_on_slack():
    shown, _ = on_slack(answer("# Why\nUse `x`: https://a.test.\n\n1. a\n2. b\n   - c\n3. d\n\n> e"))
    styled = {leaf["text"]: leaf["style"] for leaf in nodes(shown[1], "text") if "style" in leaf}
    assert styled == {"Why": {"bold": True}, "x": {"code": True}}
    assert list(nodes(shown, "link")) == [{"type": "link", "url": "https://a.test"}]
    assert [(one.get("offset"), one["indent"], read(one)) for one in nodes(shown, "rich_text_list")] == [
        (0, 0, "a\nb"),
        (None, 1, "c"),
        (2, 0, "d"),
    ]
    assert len(list(nodes(shown, "rich_text_quote"))) == 1


def test_markdown_in_a_pipe():
    shown = printed(answer("# Why\nUse **this** `x`.\n\n- a\n  b"))
    assert shown.startswith("Answer\nWhy\nUse this `x`.\n- a\n  b\n")


_MARKS = [
    "**",
    "*",
    "`",
    "``",
    "\n```py\n",
    "\n```\n",
    "\n- ",
    "\n  1. ",
    "\n> ",
    "\n# ",
    "\n\n",
    " ",
    "~~",
    "\\",
]
_TRAPS = [
    "<!channel>",
    "<@1>",
    "@everyone",
    "[a](https://a.test)",
    "||",
    "\x1b[2J",
    "&#27;",
    "\n|a|b|\n|-|-|\n",
]
_MARKDOWN = st.builds(
    lambda parts, times: "".join(
        f"{part}w{n}w" if spelt else part for n, (part, spelt) in enumerate(parts * times)
    ),
    st.lists(st.tuples(st.sampled_from(_MARKS + _TRAPS), st.booleans()), max_size=12),
    st.sampled_from([1, 1, 1, 150]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(_MARKDOWN)
def test_any_answer_fits_is_inert_and_is_whole(markdown):
    card = answer(markdown)
    body, sent = payload(card)
    limits.check_message(body, sent)
    assert not {"[", "|", "://"} & set(screen.live_markup(body))
    shown, files = on_slack(card)
    check_message(shown)
    assert pings("", shown, linked=False) == []
    assert all("text" not in link for link in nodes(shown, "link"))
    assert "\x1b" not in re.sub(r"\x1b\[[0-9;]*m", "", printed(card, force_terminal=True))
    words = set(re.findall(r"w\d+w", re.sub(r"```+.*", "", markdown)))  # but for a fence's tag
    for seen in (screen.text(body) + sent.get("answer.md", b"").decode(), f"{shown} {files}"):
        assert words <= set(re.findall(r"w\d+w", seen))


def test_long_code_goes_as_a_file_and_the_words_around_it_stay():
    code = "".join(f"let line_{number} = {number};\n" for number in range(900))
    card = answer(f"Before.\n```rust\n{code}```\nAfter.")
    body, sent = payload(card)
    shown, files = on_slack(card)
    assert files == {name: data.decode() for name, data in sent.items()}
    assert files == {"answer.rs": code, "answer.md": f"Before.\n```rust\n{code}```\nAfter.\n"}
    for text in (screen.text(body), read(shown)):
        assert text.replace("`", "").endswith(
            "Before.\nThe code (900 lines) is in the attached answer.rs.\nAfter."
        )


@pytest.mark.parametrize(
    ("path", "name"), [("main.tf", "main.tf"), ("../lib/main.dart", "main.dart"), ("answer.md", "answer.hcl")]
)
def test_attached_code_has_the_name_that_the_answer_gives_it(path, name):
    code = "".join(f"line_{number} = {number}\n" for number in range(900))
    assert payload(answer(f"```hcl {path}\n{code}```"))[1][name] == code.encode()


def test_long_text_ends_between_paragraphs_and_keeps_its_small_print():
    card = answer("\n\n".join(["Ten words " * 20 + "end."] * 99), not_run=(THE_CODE,), obstacle="No Rust.")
    body, sent = payload(card)
    assert list(sent) == ["answer.md"] and len(screen.text(body)) > 3500
    assert "end.\nThe answer goes on in answer.md.\nNo Rust." in screen.text(body)


def test_each_sample_has_its_output_under_it():
    assert lines(answer(TWO, samples=(FAILED, RAN)))[:-1] == [
        "Answer · I ran the 2 examples · 1 gave an error",
        *("First:", "print(1)\n", "I ran it, and it printed:", "1"),
        *("1. Then:", "1 / 0\n", "I ran it, and it failed:", "ZeroDivisionError"),
    ]


@pytest.mark.parametrize(
    ("fields", "headline", "last"),
    [
        ({}, "Answer · code not run", "1 / 0\n"),
        (
            {"samples": (RAN, PARSED)},
            "Answer · I ran 1 of 2 examples",
            "Only the syntax of this was checked.",
        ),
        (
            {"samples": (PARSED,), "not_run": (THE_CODE,), "obstacle": "No."},
            "Not run",
            "No. The code's syntax was checked.",
        ),
        ({"samples": (FAILED,), "not_run": (THE_CODE,)}, "Not run", "The code has a syntax error."),
    ],
)
def test_an_answer_claims_no_more_than_ran(fields, headline, last):
    card = answer(TWO, **fields)
    assert (card.headline, lines(card)[-2]) == (headline, last)
    assert card.tone != "bad"


def test_a_long_output_keeps_its_end_and_goes_as_a_file():
    output = "".join(f"{number}\n" for number in range(500)) + "KeyError: 1\n"
    card = answer("It fails.", output=output)
    assert "[483 lines left out]" in lines(card)[2] and lines(card)[2].endswith("KeyError: 1")
    assert card.files == {"output.txt": output}


def test_a_run_vouches_neither_for_the_answer_s_code_nor_for_what_it_left_out():
    card = answer(TWO, output="1", samples=(PARSED,), assumptions=("It ran on SQLite.",), not_run=("MySQL",))
    assert lines(card)[-4:-1] == [
        "Only the syntax of this was checked.",
        "It ran on SQLite.",
        "Never ran: MySQL.",
    ]


@pytest.mark.parametrize(
    "markdown", ["> " * 30 + "deep", "- " * 30 + "deep", "*" * 3000 + "deep" + "*" * 3000]
)
def test_what_is_nested_too_deeply_is_shown_as_it_was_typed(markdown):
    assert lines(answer(markdown))[1] == markdown
