"""The README's examples, with a scripted model. Each line that it shows must be one that the bot gives."""

import re
import shlex
import textwrap
from pathlib import Path

from tests.bot.running import running_bot
from tests.scripted import ScriptedModel, fenced, reading
from tests.servers.slack import SlackServer

README = (Path(__file__).parents[3] / "README.md").read_text(encoding="utf-8")

MEAN = "def mean(values):\n    return sum(values) / len(values)"
MEAN_TESTS = """
def test_basic_whole():
    assert mean([2, 4, 6]) == 4

def test_basic_fraction():
    assert mean([1, 2, 3, 4]) == 2.5

def test_edge_negative():
    assert mean([-1, -2]) == -1.5
"""
DEDUPE = "def dedupe(items: list) -> list:\n    return %s"
DEDUPE_TESTS = """
def test_basic_words():
    assert dedupe(["b", "a", "b"]) == ["b", "a"]

def test_edge_empty():
    assert dedupe([]) == []
"""


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", README)


async def test_the_thread_is_what_slack_shows(sandbox, home):
    [thread] = blocks("text")
    (_, asked), (_, shown) = [
        (who, textwrap.dedent(" " * len(who) + said).strip())
        for who, said in re.findall(r"(?ms)^(\S+)(.*?)(?=^\S|\Z)", thread)
    ]
    words, code = asked.removeprefix("@agentcoder ").split("\n", 1)
    example = {"quote": "mean([1, 2]) should be 1.5", "test": "assert mean([1, 2]) == 1.5"}
    model = ScriptedModel(
        read=[reading("fix", interface=MEAN, examples=[example])],
        write=[f"{fenced(MEAN)}\nCAUSE: `//` rounds down. Divide with `/` to keep the fraction."],
        design=[fenced(MEAN_TESTS)],
    )
    async with SlackServer() as chat, running_bot(model, sandbox, chat, home=home):
        request = await chat.mention(f"{words}\n```{textwrap.dedent(code)}```")
        card = await chat.card(under=request, files=True)
    seen = f"{card.text} {' '.join(card.files)} {' '.join(f'[{label}]' for label in card.buttons)}"
    seen = seen.replace(":white_check_mark:", "✅").replace("`", "")  # as Slack draws them
    for line in shown.splitlines():
        assert " ".join(line.split()) in " ".join(seen.split())


def test_the_first_command_ends_verified(agentcoder, endpoint):
    program, *arguments = shlex.split(blocks("sh")[0].splitlines()[0])
    bodies = ("list(dict.fromkeys(items))", "[x for at, x in enumerate(items) if x not in items[:at]]")
    endpoint(ScriptedModel(write=[fenced(DEDUPE % body) for body in bodies], design=[fenced(DEDUPE_TESTS)]))
    ran = agentcoder(*arguments)
    assert (program, ran.code, ran.out.splitlines()[0]) == ("./run", 0, "✓ Verified · dedupe")
    assert "your example" in ran.out.lower()
