import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.models.replies import PartialReply, without_reasoning
from tests.servers.model import chunk

ANALYSIS = "<|channel|>analysis<|message|>```python\nwrong\n```"
FINAL = "<|channel|>final<|message|>"
NEXT = "<|end|><|start|>assistant"
PIECES = [
    "<think>",
    "</think>",
    "<|channel|>analysis<|message|>",
    FINAL,
    NEXT,
    "<|return|>",
    "'```'",
    *"\nx ",
]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("\n<think>```python\nwrong\n```</think>\n\nright", "right"),
        ("Let me see.\n</think>\nright", "right"),
        ("Perhaps\n```python\nwrong\n```\n</think>\nright", "right"),
        ("<think>never ends", ""),
        (f"{ANALYSIS}{FINAL}right", "right"),
        (f"{ANALYSIS}{NEXT}{FINAL}right<|return|>\n", "right"),
        (f"<|start|>assistant{FINAL}right<|end|>", "right"),
        (f"{ANALYSIS}{NEXT}<|channel|>final <|constrain|>json<|message|>[1]", "[1]"),
        (ANALYSIS, ""),
    ],
)
def test_leading_reasoning_is_dropped(text, kept):
    assert without_reasoning(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        'assert strip("<think>a</think>b") == "b"',
        '```python\nassert strip("<think>a</think>b") == "b"\n```',
        '```python\nTAGS = """\n</think>\n"""\n```',
        '````python\nTEXT = """\n```\n</think>\n"""\n````',
        '~~~python\nTAGS = """\n</think>\n"""\n~~~',
        'text.split("</think>")',
        "Strips <think>a</think>\nfrom text.",
        f'assert final("{FINAL}a<|return|>") == "a"',
        "A reply ends with <|return|>",
    ],
)
def test_a_reply_that_only_mentions_the_tags_stays_whole(text):
    assert without_reasoning(text) == text


def test_code_that_continues_an_opening_stays_whole():
    draft = PartialReply()
    draft.add(chunk("x = 1  # ends at </think>\ny = 2", "stop"))
    assert draft.reply((), "```python\n").text == "```python\nx = 1  # ends at </think>\ny = 2"


@settings(derandomize=True, deadline=None)
@given(
    code=st.lists(st.sampled_from(PIECES)).map("".join),
    wrapping=st.sampled_from(
        [
            "{}",
            "<think>Hm.</think>\n{}",
            "Hm.\n</think>\n{}",
            ANALYSIS + FINAL + "{}",
            ANALYSIS + NEXT + FINAL + "{}<|return|>",
        ]
    ),
)
def test_fenced_code_survives_whatever_tags_it_holds(code, wrapping):
    reply = f"```python\n{code}\n```"
    assert without_reasoning(wrapping.format(reply)) == reply
