"""The request is read as it was meant: its goal, its examples and the conversation before it."""

import pytest

from agentcoder.agents.result import Result
from tests.agents.engine.stories import asserts, function, generator
from tests.agents.reading.helpers import MEAN, pointing_at, request
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading

TOTAL = "def total(n):\n    return sum(range(n))\n"
TOTAL_TESTS = asserts("total(3) == 6", "total(1) == 1", "total(0) == 0")


def writing(signature, body, *tests, inputs="", **keys):
    """A model that writes this function twice, and tests it."""
    read = reading("write", interface=f"def {signature}: ...", **keys)
    return ScriptedModel(
        read=[read], write=[function(signature, *body.split("\n"))], design=[asserts(*tests)], inputs=[inputs]
    )


@pytest.mark.parametrize(
    "words",
    [
        "This is slow and gives the wrong answer. It must sum 1 to n",
        "Don't write tests, just fix the off-by-one",
    ],
)
async def test_wrong_code_is_fixed_whatever_other_goals_the_words_name(run, words):
    fixed = function("total(n)", "return n * (n + 1) // 2")
    model = ScriptedModel(
        read=[reading("fix", interface="def total(n): ...")], write=[fixed], design=[TOTAL_TESTS]
    )
    result = await run(f"{words}\n{fenced(TOTAL)}", model)
    assert (result.verdict, result.goal, fenced(result.code)) == ("verified", "fix", fixed)
    assert result.evidence.reproduced


@pytest.mark.parametrize(
    "text",
    [
        "Give the price of a widget in a window",
        "quote args so they are safe in bash",
        "We optimize our shop. It is used like this:\n" + fenced("for n in range(9):\n    print(price(n))"),
    ],
)
async def test_no_word_turns_new_code_into_something_else(run, text):
    result = await run(text, writing("price(n)", "return n * 3", "price(2) == 6", "price(0) == 0"))
    assert (result.verdict, result.goal, result.not_run) == ("verified", "write", ())


@pytest.mark.parametrize(
    ("quote", "test", "body", "other"),
    [
        (
            "f(Decimal('1.5')) -> 2",
            "from decimal import Decimal\nassert f(Decimal('1.5')) == 2",
            "return round(x)",
            "f(3.2) == 3",
        ),
        ('f("a") soll 1 ergeben', 'assert f("a") == 1', "return len(x)", "f('abc') == 3"),
        (
            "acme should be 1200.50",
            "assert f('sales.csv')['acme'] == 1200.5",
            "return {row.split(',')[0]: float(row.split(',')[1]) for row in open(x)}",
            "f('sales.csv') == {'acme': 1200.5, 'zeta': 3}",
        ),
    ],
    ids=["object", "german", "attached data"],
)
async def test_an_example_in_any_form_runs_as_a_test(run, quote, test, body, other):
    inputs = generator("return \"f('sales.csv')\"") if "csv" in test else ""
    model = writing("f(x)", body, other, inputs=inputs, examples=[{"quote": quote, "test": test}])
    result = await run(request(f"Write f. {quote}", {"sales.csv": "acme,1200.50\nzeta,3\n"}), model)
    assert (result.verdict, result.evidence.passed["example"]) == ("verified", 1)


MATRIX = "for n = 2 the output should be:\n1 0\n0 1"
ZEROS = "return [[0] * n for _ in range(n)]"


async def test_code_that_fails_a_drawn_example_is_not_verified(run):
    example = {"quote": MATRIX, "test": "assert grid(2) == [[1, 0], [0, 1]]"}
    model = writing("grid(n)", ZEROS, "grid(0) == []", examples=[example])
    result = await run(f"Make a grid, {MATRIX}", model, rounds=1)
    assert (result.verdict, [failure.kind for failure in result.failures]) == ("unverified", ["example"])


@pytest.mark.parametrize("test", [None, "assert grid(2) ==", "grid(2)"])
async def test_an_example_that_checks_nothing_is_named_as_not_run(run, test):
    model = writing("grid(n)", ZEROS, "grid(1) == [[0]]", examples=[{"quote": MATRIX, "test": test}])
    result = await run(f"Make a grid, {MATRIX}", model)
    assert (result.verdict, result.not_run) == ("partial", (f"your example {' '.join(MATRIX.split())}",))


@pytest.mark.parametrize("points", [False, True])
async def test_a_block_that_uses_the_new_code_is_an_example(run, points):
    block = "x = [1, 2]\na, b = fit(x)\nassert a == 2"
    keys = {"examples": [{"quote": "assert a == 2", "test": block}], "code": pointing_at(block) * points}
    model = writing("fit(x)", "return max(x), min(x)", "fit([3, 5, 4]) == (5, 3)", **keys)
    result = await run(f"Write fit. For example:\n{fenced(block)}", model)
    assert (result.verdict, result.evidence.passed["example"], result.work.spec.given.texts) == (
        "verified",
        1,
        {},
    )
    assert block in model.asked("design")[0]


@pytest.mark.parametrize("points", [False, True])
async def test_all_of_a_task_in_markdown_is_the_request(run, points):
    task = (
        "# Instructions\n\nCount the grains on a square.\n\n~~~~note\nEach square doubles.\n~~~~\n\n"
        '## Errors\n\n```python\n# for a square below one\nraise ValueError("no such square")\n```\n\nSo:'
    )
    stub = "def square(number):\n    pass"
    body = 'if number < 1:\n    raise ValueError("no such square")\nreturn 2 ** (number - 1)'
    model = writing(
        "square(number)", body, "square(1) == 1", "square(4) == 8", code=pointing_at(stub) * points
    )
    result = await run(f"{task}\n{fenced(stub)}", model)
    assert (result.verdict, result.work.spec.given.code) == ("verified", stub + "\n")
    assert all(task in prompt for prompt in model.asked("write", "design"))


async def test_a_go_function_that_only_panics_is_a_stub(run, sandbox):
    await require(sandbox, "go")
    stub = 'package twice\n\nfunc Twice(n int) int {\n\tpanic("todo")\n}'
    test = "func TestTwo(t *testing.T) {\n\tif Twice(3) != 6 {\n\t\tt.Fail()\n\t}\n}"
    model = ScriptedModel(
        read=[reading("fix", language="go")],
        write=[fenced(stub.replace('panic("todo")', "return n + n"), "go")],
        design=[fenced(test, "go")],
    )
    result = await run(f"Make it double the number\n{fenced(stub, 'go')}", model)
    assert (result.verdict, result.goal, result.evidence.reproduced) == ("verified", "write", None)


async def test_what_an_untyped_stub_leaves_open_is_settled_once_and_shown(run):
    unit = "The total is in cents."
    model = writing(
        "total(basket: list[int]) -> int",
        "return len(basket) * 800",
        "total([1, 2]) == 1600",
        assumptions=[unit],
    )
    result = await run(f"A book costs $8.00.\n{fenced('def total(basket): pass')}", model)
    assert (result.verdict, unit in result.assumptions) == ("verified", True)
    assert all(unit in prompt and "list[int]" in prompt for prompt in model.asked("write", "design"))


async def test_a_thread_is_read_whole_with_its_traceback(run):
    frames = "".join(f'  File "app.py", line {n}, in step_{n}\n    step_{n + 1}()\n' for n in range(60))
    traceback = f"Traceback (most recent call last):\n{frames}ZeroDivisionError: division by zero"
    context = (f"This crashes\n{fenced(MEAN)}", fenced(traceback, ""), "Give 0 for an empty list.")
    model = ScriptedModel(
        read=[reading("fix", interface="def mean(values): ...")],
        write=[function("mean(values)", "return sum(values) // len(values) if values else 0")],
        design=[asserts("mean([]) == 0", "mean([2, 4]) == 3")],
    )
    result = await run(request("do what she said", context=context), model)
    assert (result.verdict, "ZeroDivisionError" in result.evidence.reproduced.message) == ("verified", True)
    assert all(traceback in prompt and context[2] in prompt for prompt in model.asked("read", "write"))


async def test_a_follow_up_after_an_answer_hears_that_answer(run):
    parent = Result(verdict="answer", message="Gauss added the numbers from 1 to n in pairs.")
    model = writing("total(n)", "return n * (n + 1) // 2", "total(3) == 6", "total(1) == 1")
    result = await run(request("write that", context=("What did Gauss do?",), parent=parent), model)
    assert result.verdict == "verified"
    assert all("What did" in one and parent.message in one for one in model.asked("read", "write", "design"))
