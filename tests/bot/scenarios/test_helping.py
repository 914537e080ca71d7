"""What cannot run is still answered, and what can is really run."""

from tests.agents.engine.test_not_run import BOT
from tests.scripted import ScriptedModel, fenced, reading


async def test_any_language_gets_help_that_is_marked_as_not_run(chat, start):
    code = 'val back = "abc".reversed()'
    await start(ScriptedModel(read=[reading("write", language="kotlin")], answer=[fenced(code, "kotlin")]))
    card = await chat.card("Not run", under=await chat.mention("How do I reverse a string in Kotlin?"))
    assert code in card.code[0] and "I cannot run kotlin" in card.text


async def test_a_bot_with_no_package_here_gets_its_fix_and_the_setting(chat, start):
    fixed = fenced(BOT.replace("ctx.send", "await ctx.send")) + "\nCAUSE: It must be awaited."
    model = ScriptedModel(read=[reading("fix")], write=[fixed])
    await start(model)
    card = await chat.card("Not run", under=await chat.mention(f"!ping says nothing\n{fenced(BOT)}"))
    places = [card.text.index(part) for part in ("be awaited", "await ctx", "AGENTCODER_SANDBOX_PACKAGES")]
    assert places == sorted(places)
    assert len(model.prompts) == 2


async def test_what_code_prints_comes_from_a_run(chat, start):
    await start(ScriptedModel(read=[reading("run")], answer=["Floats are binary."]))
    asked = await chat.mention("What does this output?\n" + fenced("x = 0.1 + 0.2\nprint(x)"))
    card = await chat.card("I ran your code", under=asked)
    assert card.code[0].strip() == "0.30000000000000004" and "Floats are binary." in card.text
