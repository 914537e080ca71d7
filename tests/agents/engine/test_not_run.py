"""What the sandbox lacks costs no round, and is never the user's bug."""

import pytest

from tests.agents.engine.stories import asserts, function, purposes
from tests.agents.reading.helpers import request
from tests.scripted import ScriptedModel, fenced, reading

BOT = """import os

import discord
from discord.ext import commands

bot = commands.Bot(command_prefix="!", intents=discord.Intents.default())


def minutes(seconds):
    return seconds // 100


@bot.command()
async def ping(ctx):
    ctx.send("pong")


bot.run("token")
"""
MINUTES = {
    "read": [reading("fix", interface="def minutes(seconds): ...")],
    "write": [function("minutes(seconds)", "return seconds // 60")],
    "design": [asserts("minutes(60) == 1", "minutes(125) == 2", "minutes(0) == 0")],
}


async def test_code_that_needs_a_missing_package_is_fixed_at_once(run):
    fixed = BOT.replace("ctx.send", "await ctx.send")
    model = ScriptedModel(read=[reading("fix")], write=[fenced(fixed) + "\nCAUSE: It must be awaited."])
    result = await run(request("!ping says nothing", {"bot.py": BOT}), model)
    assert (result.verdict, result.was_not_run, result.missing) == ("unverified", True, ("discord",))
    assert (result.code, result.cause, result.rounds) == (fixed, "It must be awaited.", 0)
    assert "AGENTCODER_SANDBOX_PACKAGES" in result.message
    assert purposes(model) == ["read", "write"]


@pytest.mark.parametrize("named", [["pydantic"], []], ids=["as read", "as loaded"])
async def test_new_code_keeps_the_package_that_was_asked_for(run, named):
    code = "from pydantic import BaseModel\n\n\nclass User(BaseModel):\n    name: str\n"
    model = ScriptedModel(
        read=[reading("write", interface="class User:\n    name: str", packages=named)],
        write=[fenced(code)],
        design=[asserts("User(name='a').name == 'a'")],
    )
    result = await run("a pydantic model for a user", model)
    assert (result.was_not_run, result.code, result.missing) == (True, code, ("pydantic",))
    assert "repair" not in purposes(model) and "never a substitute" in model.asked("write")[0]


async def test_a_package_that_is_here_after_all_holds_nothing_up(run):
    script = MINUTES | {
        "read": [reading("write", interface="def minutes(s): ...", packages=["pytest", "re"])]
    }
    assert (await run("Whole minutes in some seconds", ScriptedModel(**script))).verdict == "verified"


async def test_the_part_that_needs_no_package_is_tested(run):
    result = await run(request("minutes is wrong", {"bot.py": BOT}), ScriptedModel(**MINUTES))
    assert (result.verdict, result.not_run) == ("partial", ("the parts that use discord",))
    assert (result.code, result.missing) == (BOT.replace("100", "60"), ("discord",))
    assert result.evidence.reproduced


async def test_a_file_that_does_not_load_even_so_gets_no_round(run):
    model, code = ScriptedModel(**MINUTES), BOT.replace('"token"', 'os.environ["TOKEN"]')
    result = await run(request("minutes is wrong", {"bot.py": code}), model)
    assert (result.was_not_run, result.code) == (True, code.replace("100", "60"))
    assert purposes(model) == ["read", "write"]


async def test_a_language_that_is_switched_off_is_answered(run, sandbox, monkeypatch):
    monkeypatch.setattr(sandbox._pool, "languages", ("python",))
    code = fenced("func Twice(n int) int { return n + n }", "go")
    model = ScriptedModel(
        read=[reading("write", language="go", interface="func Twice(n int) int")], answer=[code]
    )
    result = await run("Double a number in Go", model)
    assert (result.verdict, result.message, result.was_not_run) == ("answer", code, True)
    assert "AGENTCODER_SANDBOX_LANGUAGES" in result.obstacle
