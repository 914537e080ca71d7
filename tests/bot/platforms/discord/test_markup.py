import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.bot.platforms.discord.markup import as_typed, escape, fence

NAMES = {"@1": "", "@2": "@bob", "#3": "#help"}


@pytest.mark.parametrize(
    ("content", "typed"),
    [
        ("<@1>\xa0help", "help"),
        ("<@!1>, help", "help"),
        ("hey <@1> ask <@2>, in <#3> <@9>", "hey ask @bob, in #help <@9>"),
        ("thanks <:party:12> <a:wave:34>", "thanks :party: :wave:"),
        ("<@1> fix```py\nx = 1```please", "fix\n```py\nx = 1\n```\nplease"),
        ("```print(1)```", "```\nprint(1)\n```"),
        ("```def f():\n    pass```", "```\ndef f():\n    pass\n```"),
        ("```\n    x = 1\n```\n```c++\ny\n```", "```\n    x = 1\n```\n```c++\ny\n```"),
        ("`<@1>` and\n```\n'<@2>'\n```", "`<@1>` and\n```\n'<@2>'\n```"),
        ('```py\nfence = "```"\n```', '```py\nfence = "```"\n```'),
        ('```python\nDOC = """\n```sh\nls\n```\n"""\n```', '```python\nDOC = """\n```sh\nls\n```\n"""\n```'),
        ("a**2 + b**2, __init__ and '\\n'", "a**2 + b**2, __init__ and '\\n'"),
        ("```py\nnever closed", "```py\nnever closed"),
    ],
)
def test_a_message_reads_as_it_was_typed(content, typed):
    assert as_typed(content, NAMES) == typed


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["```", "`", "\n", " ", "py", "x = 1", '"', "\\", "*"])).map("".join))
def test_only_white_space_changes_where_nobody_is_mentioned(content):
    assert "".join(as_typed(content, NAMES).split()) == "".join(content.split())


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("<@1> <#2> <t:0>", r"\<@1> \<#2> \<t\:0>"),
        ("a\n> b\n# c\n - d\n12. e", "a\n\\> b\n\\# c\n \\- d\n12\\. e"),
        ("1 > 0 - 2. # ok", "1 > 0 - 2. # ok"),
        ("\x00\x1b\u202e\u2066\ud800", "\ufffd" * 5),
    ],
    ids=["tokens", "line starts", "mid-line", "unprintable"],
)
def test_markup_is_disarmed(text, sent):
    assert escape(text) == sent


def test_a_fence_is_disarmed_against_its_code_and_its_language():
    assert fence("a\u202eb", "py\n```@everyone") == "```\na\ufffdb\n```"
