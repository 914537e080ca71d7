"""Answers, pictures, partial snippets and missing packages, in the terminal."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.cli.terminal.packages import wanted
from agentcoder.bot.delivery.results import result_card
from tests.bot.cli.test_view import printed
from tests.bot.delivery.samples import task
from tests.bot.scenarios.test_cards import DRAWS, PNG, client_writer
from tests.scripted import ScriptedModel, fenced, reading


def test_an_answer_has_an_id_to_continue_from(agentcoder, endpoint):
    model = ScriptedModel(read=[reading("answer", answer=said) for said in ("Use **a** `set`.", "No.")])
    endpoint(model)
    first = agentcoder("ask", "How do I drop duplicates?")
    assert first.out.startswith("Answer\nUse a `set`.\n")
    again = agentcoder("ask", "--continue", re.search(r"--continue (\w+)", first.err)[1], "Is it ordered?")
    assert "No." in again.out and "drop duplicates" in model.asked("read")[-1]


def test_a_picture_becomes_a_file(agentcoder, endpoint, monkeypatch, tmp_path):
    endpoint(ScriptedModel(read=[reading("run")], answer=["It saves a plot."]))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    ran = agentcoder("ask", f"What does this draw?\n{fenced(DRAWS)}")
    assert Path(re.search(r"What it drew is in (.*)\.", ran.err)[1]).read_bytes() == PNG
    agentcoder("ask", "--continue", re.search(r"--continue (\w+)", ran.err)[1], "--out", "out")
    assert Path("out/my-plot.png").read_bytes() == PNG


def test_a_partial_snippet_stays_partial_wherever_it_goes(agentcoder, endpoint):
    endpoint(client_writer())
    asked = agentcoder("ask", "Write a function that fetches the stars of a repository", "--json").json
    runs = [
        agentcoder("snippets", *words) for words in (["save", asked["id"]], ["recheck"], ["export", "out"])
    ]
    Path("out/stars/stars.py").write_text(asked["code"] + "# edited\n")
    runs += [agentcoder("snippets", *words) for words in (["import", "out"], ["list"], ["show", "stars"])]
    for ran in runs:
        assert ran.code == 0 and "the live network service" in ran.out, ran
    assert "partly verified" in runs[-2].out
    assert (
        json.loads(Path("out/stars/snippet.json").read_text())["versions"][0]["result"]["verdict"]
        == "partial"
    )


def test_doctor_lists_the_packages_that_were_missing_until_they_are_set(agentcoder, endpoint):
    endpoint(ScriptedModel(read=[reading("answer", answer=fenced("import discord, yaml"))], answer=["ok"]))
    assert agentcoder("ask", "How do I start a bot?").out.startswith("Not run")
    report = agentcoder("doctor").out
    assert "Asked for and missing: discord (1 task), yaml (1 task)." in report
    assert 'AGENTCODER_SANDBOX_PACKAGES="data,<the package for discord>"' in report
    assert wanted(Counter(["discord", "yaml"]), ["data", "discord.py"]) == []


def test_a_message_that_asks_nothing_gets_a_friendly_line():
    card = result_card(task(Result(verdict=Verdict.DECLINED, ignored=True)))
    assert printed(card) == "Ready when you are\nAsk me about code, or paste some and say what is wrong.\n"
