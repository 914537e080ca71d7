import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.languages import LANGUAGES
from agentcoder.bot.platforms.slack.text import typed_text
from tests.servers.slack.composer import compose

BOT = "U0BOT"


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("```if n &lt; 2: print(‘a &amp;lt; b’)```", "```\nif n < 2: print(‘a &lt; b’)\n```"),
        ('```host = "<http://example.com|example.com>"```', '```\nhost = "example.com"\n```'),
        ("<@U0BOT>\xa0help", "help"),
        ("<@U0BOT|agentcoder>: help", "help"),
        ("can <@U0BOT> sort it?", "can sort it?"),
        ("<@U0BOT> ask <@U1|bob> in <#C1|dev> <!here> <!subteam^S1>", "ask @U1 in #dev @here @S1"),
        ("<mailto:a@b.io|a@b.io> <https://b.io/?x=1&amp;y=2>", "a@b.io https://b.io/?x=1&y=2"),
        ("&lt;@U0BOT&gt; &copy; &#39;", "<@U0BOT> &copy; &#39;"),
        ("fix```python\nx = 1```now", "fix\n```python\nx = 1\n```\nnow"),
        ("```pass\nx```", "```\npass\nx\n```"),
        ("```    return 1```", "```\n    return 1\n```"),
    ],
)
def test_markup_is_undone_once(sent, typed):
    assert typed_text({"text": sent}, BOT) == typed


@pytest.mark.parametrize(
    "tag", [tag for one in LANGUAGES.values() for tag in (one.name, *one.aliases)] + ["csv"]
)
def test_a_typed_tag_is_no_line_of_the_code(tag):
    typed = f"```{tag}\nx\n```"
    assert typed_text(compose(typed), BOT) == typed


def test_rich_text_gives_back_the_characters_that_the_composer_ate():
    def text(words, **style):
        return {"type": "text", "text": words, "style": style}

    def section(*elements):
        return {"type": "rich_text_section", "elements": elements}

    link = {"type": "link", "url": "http://a.py", "text": "a.py", "style": {"code": True}}
    parts = [
        section(text("a"), text("b", bold=True), text("c[1"), {"type": "emoji", "name": "100"}, text("2]")),
        section(text("run ", code=True), link),
        {
            "type": "rich_text_list",
            "style": "ordered",
            "elements": [section(text("f(1)")), section(text("f(2)"))],
        },
        {"type": "rich_text_quote", "elements": [text("said")]},
        {"type": "rich_text_preformatted", "language": "go", "elements": [text('s := "```"')]},
    ]
    assert typed_text({"blocks": [{"type": "rich_text", "elements": parts}]}, BOT) == (
        'a*b*c[1:100:2]\n`run a.py`\n1. f(1)\n2. f(2)\n> said\n````go\ns := "```"\n````'
    )


_PIECES = st.sampled_from(
    ["<", ">", "&", "&lt;", "&amp;", "|", "a.com", "http://b.org", "<!here>", "*", "\n", " "]
)
_TYPED = st.lists(_PIECES | st.text(st.characters(exclude_characters="`\0"), max_size=4)).map("".join)


@settings(derandomize=True, deadline=None)
@given(_TYPED)
def test_any_code_arrives_as_it_was_typed(middle):
    typed = f"fix this\n```\n#{middle}#\n```"
    message = compose(f"<@{BOT}> {typed}")
    assert typed_text(message, BOT) == typed
    assert typed_text({"text": message["text"]}, BOT) == typed


@settings(derandomize=True, deadline=None)
@given(_TYPED)
def test_any_words_arrive_as_they_were_typed(words):
    assert typed_text({"text": html.escape(words, quote=False)}, BOT) == words.strip()
