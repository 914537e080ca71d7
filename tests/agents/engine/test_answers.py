"""Replies in words: what they say comes from a run, their code is run, and they claim no more than ran."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.agents.answers.hints import without_solution
from agentcoder.agents.languages import fences
from agentcoder.agents.models.protocol import Reply
from agentcoder.agents.reading import Conversation
from tests.agents.engine.stories import asserts, function, purposes
from tests.agents.reading.helpers import MEAN, request
from tests.scripted import ScriptedModel, fenced, reading


def answering(*replies, goal="answer", **keys):
    return ScriptedModel(read=[reading(goal, **keys)], answer=list(replies))


def statuses(result):
    return [(sample.status, sample.output.strip()) for sample in result.samples]


async def test_code_in_an_answer_is_run_and_may_go_on_from_the_block_above(run):
    blocks = ["def twice(n):\n    return n + n", "print(twice(2))", "print(twice(5))", "print(their_own)"]
    text = "\nThen:\n".join([*map(fenced, blocks), fenced("pip install nothing", "console")])
    model = answering(text)
    result = await run("How do functions work?", model)
    assert statuses(result) == [("parsed", ""), ("ran", "4"), ("ran", "10"), ("parsed", "")]
    assert (result.verdict, result.message, result.not_run) == ("answer", text, ())
    assert purposes(model) == ["answer", "read"]


async def test_a_block_may_import_a_file_from_above_and_settings_are_no_program(run):
    files = [fenced("SIZE = 4", "python network.py"), fenced("import network\nprint(network.SIZE)")]
    result = await run("Show me two modules.", answering("\n".join([*files, fenced("*.pyc", "gitignore")])))
    assert (statuses(result), result.obstacle) == ([("parsed", ""), ("ran", "4")], None)


@pytest.mark.parametrize(
    ("second", "status", "not_run"),
    [(fenced("print([1][0])"), "ran", False), ("MEANT", "failed", False), ("LACKS", "parsed", True)],
)
async def test_code_that_fails_goes_back_once(run, second, status, not_run):
    model = answering(fenced("print([1][1])"), second)
    result = await run("How do I index a list?", model)
    assert ([sample.status for sample in result.samples], result.was_not_run) == ([status], not_run)
    assert "IndexError" in model.asked("answer")[1]


@pytest.mark.parametrize(
    ("language", "block", "status", "reason"),
    [
        ("kotlin", fenced('println("ab".reversed())', "kotlin"), "unchecked", "I cannot run kotlin"),
        ("", fenced("const a = <b>hi</b>;", "vue"), "unchecked", "I cannot run vue"),
        ("python", fenced("import flask\nprint(flask)"), "parsed", "AGENTCODER_SANDBOX_PACKAGES"),
        ("python", fenced("import tkinter\ntkinter.Tk().mainloop()"), "parsed", "a window"),
    ],
)
async def test_what_cannot_run_is_answered_all_the_same(run, language, block, status, reason):
    result = await run("How do I do it?", answering(block, language=language))
    assert (result.verdict, result.message, result.was_not_run) == ("answer", block, True)
    assert statuses(result) == [(status, "")]
    assert reason in result.obstacle


async def test_a_question_about_a_call_is_answered_from_that_call(run):
    model = answering("It rounds down.", goal="run", show="mean([1, 2])")
    result = await run(f"What does mean([1, 2]) give?\n{fenced(MEAN)}", model)
    assert (result.goal, result.output, result.message) == ("run", "1", "It rounds down.")


async def test_a_failure_is_shown_as_it_happened_and_the_correction_is_run(run):
    model = answering("Convert it:\n" + fenced('print(int("7") + 1)'), goal="run")
    result = await run("Why does this fail?\n" + fenced('age = "7"\nprint(age + 1)'), model)
    assert 'File "script.py", line 2' in result.output and "TypeError" in model.asked("answer")[0]
    assert statuses(result) == [("ran", "8")]


async def test_a_missing_package_is_not_shown_as_the_output(run):
    model = answering("It prints the module.", goal="run")
    result = await run("What does this print?\n" + fenced("import flask\nprint(flask)"), model)
    assert (result.output, result.was_not_run, result.missing) == (None, True, ("flask",))


async def test_a_reply_that_was_cut_off_says_so(run):
    result = await run("How?", answering(Reply(text="So:\n```kotlin\nval a =", cut_off=True)))
    assert result.message.endswith("val a =\n```\n\n(The model's reply was cut off here.)")


@pytest.mark.parametrize(
    ("reply", "overheard"), [(reading("answer", for_bot=False), False), ("Hello there.", True)]
)
async def test_a_message_that_asks_nothing_is_ignored(run, events, reply, overheard):
    model = ScriptedModel(read=[reply])
    result = await run(request("cheers", overheard=overheard), model)
    assert (result.ignored, events, set(purposes(model))) == (True, [], {"read"})


FIXED = "return sum(values) / len(values)"


@pytest.fixture
async def fix(run):
    model = ScriptedModel(
        read=[reading("fix")],
        write=[function("mean(values)", FIXED)],
        design=[asserts("mean([1, 2]) == 1.5")],
    )
    return await run(f"Fix it\n{fenced(MEAN)}", model)


async def test_a_later_question_is_about_the_users_own_lines_too(run, fix):
    model = answering("It divides.")
    await run("Can you explain line 2", model, parent=fix)
    assert all("// len(values)" in text and FIXED in text for text in model.asked("read", "answer"))


async def test_a_hint_never_holds_the_solution(run, fix):
    giveaway = (
        f"Use `{FIXED}`, as in\n{function('mean(values)', FIXED)}\nand not `sum(values) // len(values)`."
    )
    model = answering(giveaway, answer=giveaway)
    result = await run(request("What should it look like?", parent=fix, hints=True), model)
    assert result.message == "Use […], as in\n[…]\nand not `sum(values) // len(values)`."
    assert FIXED not in model.asked("answer")[0]


@given(
    st.lists(st.sampled_from(["```", "```python", "~~~", "secret = 1", "x = 2", "`a`", "So:"]), max_size=8)
)
def test_every_block_that_is_left_in_a_hint_is_the_askers_own(lines):
    hint = without_solution("\n".join(lines), Conversation.of(request("Why?\n" + fenced("x = 2"))))
    assert all("secret" not in block.code for block in fences.blocks(hint))
