"""What one person had verified, another finds, shares, reuses and corrects."""

from tests.bot.scenarios.helpers import Model
from tests.scripted import fenced, reading


def sorter(name, *, descending=False):
    """A model that writes and tests a sort by length."""
    body = f"sorted(words, key=len{', reverse=True' * descending})"
    program = fenced(f"def {name}(words: list[str]) -> list[str]:\n    return {body}")
    order = -1 if descending else 1
    tests = [
        f"assert {name}({words}) == {sorted(words, key=len)[::order]}"
        for words in (["bb", "a"], ["a", "ccc", "bb"], [], ["x"])
    ]
    return Model(
        write=[program], read=[reading("write", interface=program)], design=[fenced("\n".join(tests))]
    )


async def saved_by_ada(chat):
    asked = await chat.mention("Write a function that sorts words by their length in ascending order")
    result = await chat.card("Verified", under=asked, files=True)
    saved = await chat.submit(await chat.click(result, "Save"), name="sortByLength")
    assert "Saved · sortByLength" in saved.text
    return result


async def test_a_teammate_finds_shares_and_reuses_a_snippet_but_not_a_near_miss(chat, start):
    bot = await start(sorter("by_length"))
    result = await saved_by_ada(chat)

    found = await chat.command("search ordering by lengths", user="bob")
    if chat.platform == "discord":
        assert await chat.suggestions("search sortB") == ["sortByLength"]
    snippet = await chat.click(found, "sortByLength", user="bob")
    form = await chat.click(snippet, "Share", user="bob")
    await chat.submit(form, channel=chat.id_of("help"))
    shared = await chat.card("Shared by", files=True)
    assert (shared.channel, shared.files) == (chat.id_of("help"), result.files)
    assert "Asked for by" in shared.text and "last checked" in shared.text

    bot.model = model = sorter("shortest_first")
    asked = await chat.mention("I need code to order a list of words by length, short ones first", user="bob")
    reused = await chat.card("from the library", under=asked, files=True, button="Write a new one")
    assert "sortByLength" in reused.text and b"def shortest_first(" in reused.files["shortest_first.py"]
    assert model.asked("design") and not model.asked("write", "repair")

    bot.model = model = sorter("by_length", descending=True)
    asked = await chat.mention("Write a function that sorts words by their length in descending order")
    fresh = await chat.card("Verified", under=asked, files=True)
    assert "library" not in fresh.text and b"reverse=True" in fresh.files["by_length.py"]


async def test_a_snippet_is_rechecked_and_a_failing_counter_example_disputes_it(chat, start):
    bot = await start(sorter("by_length"))
    first = await saved_by_ada(chat)
    snippet = await chat.click(await chat.command("search length", user="bob"), "sortByLength", user="bob")

    bot.model = model = Model()
    await chat.click(snippet, "Recheck", user="bob")
    checked = await chat.card("Verified", after=first, files=True)
    assert checked.files == first.files and model.prompts == []

    fixed = fenced("def by_length(words):\n    return sorted(words, key=lambda word: (len(word), word))")
    bot.model = Model(write=[fixed], design=[fenced("assert by_length(['bb', 'a']) == ['a', 'bb']")])
    form = await chat.click(snippet, "That's wrong", user="bob")
    await chat.submit(form, example="by_length(['b', 'a']) -> ['a', 'b']")
    fix = await chat.card("Verified", after=checked, files=True)
    assert "disputed" in (await chat.command("search length")).text

    saved = await chat.submit(await chat.click(fix, "Save"), name="sortByLength")
    assert "version 2" in saved.text and "disputed" not in (await chat.command("search length")).text
