"""When the model is asked to read, and how its reading is checked."""

import gzip
import json

import pytest

from agentcoder.agents.reading import UNCLEAR, Answer
from agentcoder.agents.result import Question
from agentcoder.agents.roles.asking import Declined
from agentcoder.agents.spec import Claim, Example
from tests.agents.reading.helpers import MEAN, read, read_by, request, result_of
from tests.scripted import REQUEST, ScriptedModel, fenced, reading

STUB = 'def double(n: int) -> int:\n    """Twice n.\n    >>> double(2)\n    4\n    """\n'
TYPED = "def double(n: int) -> int:\n    return n + n\n"
DOUBLE = "def double(n): ..."
TWO = Claim(call="double(2)", expected="4")


@pytest.mark.parametrize(
    ("asked", "is_read"),
    [
        (request(STUB), False),
        (request(fenced(STUB)), False),
        (request(f"tidy it\n{TYPED}", goal="refactor"), False),
        (request(TYPED), True),
        (request(f"In Go please\n{STUB}"), True),
        (request("def double(n): pass"), True),
        (request(STUB, rules="No homework."), True),
        (request(STUB, context=("Only for even numbers.",)), True),
        (request(f"two should give 4\n{TYPED}", goal="fix"), True),
        (request(REQUEST), True),
    ],
)
async def test_the_reading_is_skipped_only_where_it_could_add_nothing(asked, is_read):
    model = ScriptedModel()
    await read_by(model, asked)
    assert bool(model.prompts) is is_read


@pytest.mark.parametrize(
    ("asked", "goal", "name", "examples"),
    [
        (request(f"Finish this.\n{STUB}"), "write", "double", 1),
        (request(REQUEST), "write", "batches", 1),
        (request("Write slugify(title), so slugify('A') -> 'a'"), "write", "slugify", 1),
        (request(f"mean([1, 2]) -> 1.5\n{MEAN}", goal="fix"), "fix", "mean", 1),
        (request(STUB, {"a.py": MEAN + TYPED}, goal="review"), "review", "double", 1),
    ],
)
async def test_without_a_usable_reading_a_stub_or_a_given_goal_stands(asked, goal, name, examples):
    spec = await read_by(ScriptedModel(read=["Hello."]), asked)
    assert (spec.goal, spec.brief.interface.name, len(spec.brief.examples)) == (goal, name, examples)


@pytest.mark.parametrize("text", [" ", "Sort my things", f"Look:\n{MEAN}"])
async def test_without_a_usable_reading_words_decide_nothing(text):
    assert await read_by(ScriptedModel(read=["Hello."]), text) == Answer(UNCLEAR)


async def test_what_the_user_chose_outranks_the_reading():
    assert (await read(request(MEAN, goal="test"), "optimize")).goal == "test"
    spec = await read(
        request("Double it", language="go"), "write", language="python", interface="func f() {}"
    )
    assert spec.brief.language == "go"
    assert await read(request("Double it", goal="answer"), "write") == Answer()


async def test_the_reader_may_decline_even_a_given_goal():
    with pytest.raises(Declined, match="No homework here"):
        await read(request(STUB, goal="write", rules="No homework."), "decline", answer="No homework here.")


async def test_a_quote_that_nobody_wrote_is_sent_back_and_then_dropped():
    examples = [{"quote": "two gives five", "test": "assert double(2) == 5"}]
    model = ScriptedModel(read=[reading("write", interface=DOUBLE, examples=examples)])
    assert (await read_by(model, "Double a number")).brief.examples == ()
    assert "letter for letter: two gives five" in model.asked("read")[1]


async def test_a_quote_may_differ_in_spaces_and_marks():
    example = Example(quote='double("a") is  "aa"', test='assert double("a") == "aa"')
    spec = await read("`double(“a”)` is **“aa”**", "write", interface=DOUBLE, examples=[example.model_dump()])
    assert spec.brief.examples == (example,)


@pytest.mark.parametrize("examples", [[], [{"quote": "double(2) -> 4"}]])
async def test_a_plain_example_runs_though_the_reader_gave_no_test(examples):
    assert (await read("double(2) -> 4", "write", interface=DOUBLE, examples=examples)).brief.examples == (
        TWO,
    )


async def test_the_later_of_two_messages_decides_an_example():
    asked = request("No, double(2) -> 4", context=("double(2) -> 5",))
    assert (await read(asked, "write", interface=DOUBLE)).brief.examples == (TWO,)


async def test_what_faulty_code_returns_is_no_example():
    assert (await read(f"mean([1, 2]) returns 1\n{MEAN}", "fix")).brief.examples == ()


async def test_the_examples_name_wins_over_one_that_the_reader_made_up():
    brief = (await read("Double a number, so twice(2) -> 4", "write", interface=DOUBLE)).brief
    assert (brief.interface.name, len(brief.examples)) == ("twice", 1)


async def test_a_name_that_the_files_lack_is_sent_back_and_then_replaced():
    model = ScriptedModel(read=[reading("fix", interface="def average(values): ...")])
    assert (await read_by(model, MEAN)).brief.interface.names == ("mean",)
    assert "no top-level `average`" in model.asked("read")[1]


async def test_a_type_that_only_describes_the_data_need_not_exist():
    shapes = "class Row(TypedDict):\n    total: int\n\ndef mean(values: list[Row]) -> float: ...\n"
    interface = (await read(MEAN, "fix", interface=shapes)).brief.interface
    assert (interface.names, interface.declaration) == (("mean",), shapes)


@pytest.mark.parametrize(("code", "shape"), [(MEAN, "function"), (f"{MEAN}print(mean([1]))", "script")])
async def test_only_a_file_that_does_something_can_be_read_as_a_script(code, shape):
    assert (await read(code, "fix", interface="# Prints the mean.")).brief.interface.shape == shape


@pytest.mark.parametrize(
    ("reply", "result"),
    [("[]", "[]"), ("`[]`", "[]"), ("1", "[]"), ("#2", "raises ValueError"), ("2)", "raises ValueError")],
)
async def test_an_option_or_its_number_answers_a_question(reply, result):
    question = Question(text="?", input="double(-1)", options=("[]", "raises ValueError"))
    parent = result_of(await read(STUB, "write"), TYPED, verdict="question", question=question)
    model = ScriptedModel()
    examples = (await read_by(model, request(reply, parent=parent))).brief.examples
    assert ([(one.call, one.result) for one in examples], model.prompts) == (
        [("double(2)", "4"), ("double(-1)", result)],
        [],
    )


async def test_bare_examples_beside_a_given_goal_need_no_reading():
    parent, model = result_of(await read(STUB, "write"), TYPED), ScriptedModel()
    spec = await read_by(model, request("double(2) returns 5", goal="fix", parent=parent))
    assert (spec.brief.examples, model.prompts) == ((Claim(call="double(2)", expected="5"),), [])


async def test_every_recorded_request_reaches_the_programmer_whole(shared_data):
    with gzip.open(shared_data / "recorded" / "requests.jsonl.gz", "rt") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    for text in texts:
        spec = await read(text, "write", language="python", interface=DOUBLE)
        assert set(text.split()) <= set(" ".join((*spec.said, *spec.given.texts.values())).split())
