"""What cannot run is still answered, and what can is really run."""

from tests.agents.engine.test_not_run import BOT
from tests.scripted import ScriptedModel, fenced, reading


async def test_any_language_gets_help_that_is_marked_as_not_run(chat, start):
    code = 'val back = "abc".reversed()'
    await start(ScriptedModel(read=[reading("write", language="kotlin")], answer=[fenced(code, "kotlin")]))
    card = await chat.card("Not run", under=await chat.mention("How do I reverse a string in Kotlin?"))
    assert code in card.code[0] and "I cannot run kotlin" in card.text


async def test_code_in_a_language_that_is_off_or_a_framework_is_helped_too(chat, start, sandbox, monkeypatch):
    monkeypatch.setattr(sandbox._pool, "languages", ("python",))
    monkeypatch.setattr(sandbox, "languages", ("python",))
    bot = await start(ScriptedModel())
    for tag, code in {
        "java": 'String back = new StringBuilder("abc").reverse().toString();',
        "jsx": "const App = () => <p>Hello</p>;",
        "cpp": "int twice(int n) { return n + n; }",
        "rust": "fn twice(n: i32) -> i32 { n + n }",
        "sql": "SELECT count(*) FROM orders;",
    }.items():
        bot.model = ScriptedModel(read=[reading("fix", language=tag)], answer=[fenced(code, tag)])
        card = await chat.card(
            "Not run", under=await chat.mention(f"Why does it fail?\n{fenced(code[:-2], tag)}")
        )
        assert code in card.code[0]


async def test_new_code_keeps_a_package_that_is_not_here(chat, start):
    code = "from pydantic import BaseModel\n\n\nclass User(BaseModel):\n    name: str"
    asks = reading("write", interface="class User:\n    name: str", packages=["pydantic"])
    await start(model := ScriptedModel(read=[asks], write=[fenced(code)]))
    card = await chat.card("Not run", under=await chat.mention("a pydantic model for a user"))
    assert code in card.code[0] and "AGENTCODER_SANDBOX_PACKAGES" in card.text
    assert len(model.prompts) == 2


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
