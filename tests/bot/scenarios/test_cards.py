"""What people see: the reason first, an answer in one message, the draft, and what code makes."""

import asyncio

from tests.bot.scenarios.helpers import Model
from tests.scripted import REQUEST, ScriptedModel, fenced, reading, right_at_once

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
DRAWS = f"from pathlib import Path\n\nPath('My plot.png').write_bytes({PNG!r})"
CLIENT = """
import json
from urllib import request


def stars(name: str) -> int:
    with request.urlopen(f"https://api.example.com/repos/{name}") as reply:
        return json.load(reply)["stars"]
"""
CLIENT_TESTS = """
import io
from unittest.mock import patch

def test_basic_count():
    with patch("urllib.request.urlopen", return_value=io.BytesIO(b'{"stars": 3}')):
        assert stars("a") == 3

def test_edge_none():
    with patch("urllib.request.urlopen", return_value=io.BytesIO(b'{"stars": 0}')):
        assert stars("b") == 0
"""
SORTS = "items = [3, 1, 2]\nx = items.sort()\nprint(x)"
CAUSE = "`sort()` sorts in place and gives `None`. `sorted()` gives the list."


def sort_fixer():
    fixed = fenced(SORTS.replace("items.sort()", "sorted(items)"))
    return ScriptedModel(
        read=[reading("fix", name="order", interface="# Prints the items in order.")],
        write=[f"{fixed}\nCAUSE: {CAUSE}"],
        design=[fenced('def test_basic_order():\n    assert run_script().stdout.strip() == "[1, 2, 3]"')],
    )


def client_writer():
    asked = reading(
        "write", interface="def stars(name: str) -> int: ...", not_run=["the live network service"]
    )
    return ScriptedModel(read=[asked], write=[fenced(CLIENT)], design=[fenced(CLIENT_TESTS)])


async def test_a_fix_gives_the_reason_then_the_code_and_keeps_the_tests_words_back(chat, start):
    await start(sort_fixer())
    asked = await chat.mention(f"Why does this print None?\n{fenced(SORTS)}")
    card = await chat.card("fixed", under=asked, files=True)
    assert card.text.split("\n")[1] == CAUSE
    assert "x = sorted(items)" in card.code[0]
    assert "I ran your code, and saw it go wrong. With this edit, 1 test passes." in card.text
    for post in chat.posts(asked):
        assert not any(word in post.text for word in ("run_script", "assert", "test_basic", "pytest"))
    details = await chat.click(card, "How it was checked")
    assert "run_script" in details.text and "`python -m pytest test_order.py`" in details.text


async def test_a_question_about_a_line_is_answered_from_the_askers_own_code(chat, start):
    bot = await start(sort_fixer())
    asked = await chat.mention(f"Why does this print None?\n{fenced(SORTS)}")
    await chat.card("fixed", under=asked, files=True)
    bot.model = model = ScriptedModel(read=[reading("answer")], answer=["It sorts the list itself."])
    await chat.reply(asked, "Can you explain line 2")
    await chat.card("It sorts the list itself.", under=asked)
    [prompt] = model.asked("answer")
    assert f"which their line numbers refer to:\n{fenced(SORTS, '')}" in prompt


async def test_an_answer_is_one_message_with_its_example_s_real_output(chat, start):
    example = fenced("print([1, 2][::-1])")
    said = f"## Slices\nUse **a step** of `-1`, <!channel> @everyone:\n{example}\n- It copies."
    model = Model(held=True, read=[reading("answer", answer=said)])
    await start(model, input_price=1000)
    asked = await chat.mention("How do I reverse a list?")
    await chat.card("Reading the request", under=asked)
    model.going.set()
    card = await chat.card("Answer · I ran the example", under=asked)
    assert "Slices\nUse a step of `-1`, <!channel> @everyone:" in card.text and "$" in card.text
    assert [code.strip() for code in card.code] == ["print([1, 2][::-1])", "[2, 1]"]
    await chat.until(lambda: len(chat.posts(asked)) == 1, "the progress message to go")
    assert "$" in (await chat.command("usage")).text


async def test_a_long_answer_goes_on_in_a_file(chat, start):
    said = "\n\n".join(f"Point {number}. " + "And so on. " * 20 + "End." for number in range(60))
    await start(ScriptedModel(read=[reading("answer", answer=said)]))
    asked = await chat.mention("Tell me all about lists")
    card = await chat.card("goes on in answer.md", under=asked, files=True)
    assert card.files == {"answer.md": f"{said}\n".encode()}


async def test_the_draft_shows_while_the_tests_are_written_and_then_goes(chat, start):
    model, seen = right_at_once(), asyncio.Event()
    complete = model.complete

    async def slow_designer(prompt):
        if prompt.key.purpose == "design":
            await seen.wait()
        return await complete(prompt)

    model.complete = slow_designer
    await start(model)
    asked = await chat.mention(REQUEST)
    progress = await chat.card("First draft, not checked yet", under=asked)
    assert progress.code[0].startswith("def batches(")
    seen.set()
    await chat.card("Verified", under=asked, files=True)
    await chat.until(lambda: not any("draft" in post.text for post in chat.posts(asked)), "the draft to go")


async def test_a_picture_that_the_code_saves_is_posted_and_goes_with_its_result(chat, start):
    await start(ScriptedModel(read=[reading("run")], answer=["It saves a plot."]))
    asked = await chat.mention(f"What does this draw?\n{fenced(DRAWS)}")
    card = await chat.card("I ran your code", under=asked, files=True)
    assert card.files == {"my-plot.png": PNG}
    await chat.click(await chat.click(card, "Delete"), "Yes, delete")
    await chat.until(lambda: not chat.posts(asked), "the picture to go")


async def test_a_partial_result_is_saved_and_shared_and_never_becomes_verified(chat, start):
    bot = await start(client_writer())
    request = "Write a function that fetches the stars of a repository"
    result = await chat.card("Partly verified", under=await chat.mention(request), files=True)
    saved = await chat.submit(await chat.click(result, "Save"), name="stars")
    found = await chat.command("search stars", user="bob")
    snippet = await chat.click(found, "stars", user="bob")
    await chat.submit(await chat.click(snippet, "Share", user="bob"), channel=chat.id_of("help"))
    shared = await chat.card("Shared by", files=True)
    await chat.click(snippet, "Recheck", user="bob")
    checked = await chat.card("Partly verified", after=shared, files=True)
    for card in (saved, found, snippet, shared, checked):
        assert "the live network service" in card.text
    assert "fails its tests" not in (await chat.command("search stars")).text

    bot.model = client_writer()
    again = await chat.card("Partly verified", under=await chat.mention(request, user="bob"), files=True)
    assert "library" not in again.text
