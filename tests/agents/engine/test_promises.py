"""A review holds code to words or documentation, never to itself, and says why it refuses."""

import pytest

from agentcoder.agents.goals.promises import UNSPECIFIED
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.functions import functions_in
from agentcoder.agents.request import Attachment, Request
from tests.agents.engine.stories import BY_LIBRARY, LISTS, MEAN_OF_TWO, THOROUGH, UPPER, documented, function
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading, rulings

CONTRACT = "def median(numbers): ..."


def review(*programs, text=""):
    code = "\n\n".join(one.removeprefix("```python\n").removesuffix("```") for one in programs)
    return Request(text=text, goal="review", attachments=(Attachment(name="stats.py", text=code),))


def judge(**script):
    usual = {"read": [reading("review", interface=CONTRACT)], "write": [BY_LIBRARY], "inputs": [LISTS]}
    return ScriptedModel(**usual | {"design": [THOROUGH]} | script)


@pytest.mark.parametrize(("text", "says"), [("", False), ("here is my code", True)])
async def test_code_is_not_verified_against_itself(run, text, says):
    read = reading("review", interface=CONTRACT, unspecified=says)
    result = await run(review(MEAN_OF_TWO, text=text), judge(read=[read]))
    assert (result.verdict, result.message, result.rounds) == ("unverified", UNSPECIFIED, 1)


async def test_without_words_every_function_is_checked_or_named(run):
    spread = function("spread(numbers)", "'''The range.'''", "return max(numbers) + min(numbers)")
    result = await run(review(documented(MEAN_OF_TWO), spread, function("top(xs)", "return xs[0]")), judge())
    assert result.verdict == "partial"
    assert result.not_run == ("a check of top, which has no documentation", "spread, which no test reached")


async def test_each_file_and_each_function_in_the_words_is_checked_or_named(run):
    files = {
        "stats.py": review(MEAN_OF_TWO, function("top(xs)", "return xs[0]")).attachments[0].text,
        "report.py": "print(1 / 0)\n",
        "stats.js": "export const low = (xs) => xs[0];\n",
        "pkg/__init__.py": "",
        "notes.md": "Some notes.\n",
    }
    attachments = tuple(Attachment(name=name, text=text) for name, text in files.items())
    request = Request(text="The median, and `top` for the largest.", goal="review", attachments=attachments)
    result = await run(request, judge())
    assert result.verdict == "partial"
    assert {one.partition(",")[0] for one in result.not_run} == {"top", "report.py", "stats.js"}


@pytest.mark.slow
async def test_a_function_that_no_test_calls_is_named_where_lines_are_not_measured(run, sandbox):
    await require(sandbox, "rust")
    code = (
        "/// Twice the number.\npub fn double(n: i32) -> i32 { plus(n, n) }\n"
        "/// The sum.\npub fn plus(a: i32, b: i32) -> i32 { a + b }\n"
        "/// Three times the number.\npub fn triple(n: i32) -> i32 { n * 4 }\n"
    )
    model = ScriptedModel(
        read=[reading("review", language="rust", interface="pub fn double(n: i32) -> i32 { todo!() }")],
        write=[fenced("pub fn double(n: i32) -> i32 { 2 * n }", "rust")],
        design=[fenced("#[test]\nfn twice() {\n    assert_eq!(double(4), 8);\n}", "rust")],
    )
    result = await run(
        Request(text="", goal="review", attachments=(Attachment(name="n.rs", text=code),)), model
    )
    assert (result.verdict, result.not_run) == ("partial", ("triple, which no test reached",))


async def test_code_that_does_not_load_is_not_said_to_fail_on_an_input(run):
    result = await run(review(documented(MEAN_OF_TWO), "oops oops", text="The median."), judge())
    assert (result.verdict, result.cause, result.samples) == ("unverified", None, ())
    assert "SyntaxError" in result.obstacle


async def test_a_refusal_explains_the_smallest_failure(run):
    tests = (
        "def test_a():\n    assert median([1, 2, 3, 6]) == 2.5\n\n"
        "def test_two_numbers_give_their_mean():\n    assert median([1, 2]) == 1.5"
    )
    ruled = {
        "[1, 2, 3, 6]": {"result": "2.5", "grounds": "a list"},
        "median([1, 2])": {"result": "1.5", "grounds": "The middle", "working": "It lies between\n1 and 2."},
    }
    result = await run(review(documented(UPPER)), judge(design=[fenced(tests)], review=[rulings(ruled)]))

    assert result.failures[0].message == "median([1, 2]) gave 2, expected 1.5"
    assert (
        result.cause
        == 'It fails on median([1, 2]). The test follows from "The middle". It lies between 1 and 2.'
    )


@pytest.mark.parametrize(
    ("language", "code", "expected"),
    [
        ("python", 'def f():\n    """Says."""\n\ndef g():\n    # a note\n    return "x"\n', {"f"}),
        ("python", "# Says.\ndef f(): return 1\n\n# def g(): return 2\ndef g(): return 1\n", {"f"}),
        ("python", '"""All about it."""\ndef f(): return 1\n', {"f"}),
        ("python", '"""On `g`."""\ndef f(): return 1\ndef g(): return 1\n', {"g"}),
        ("python", 'class A:\n  "Says."\n  def __init__(s): s.x = 1\n  def m(s): s.x = 2\n', {"A.__init__"}),
        ("go", "package a\n// M says.\nfunc (t *T) M() { F() }\nfunc F() { G() }\n", {"T.M"}),
        ("typescript", "/** Says. */\nexport const f = () => 1;\nexport function g() { return 1 }\n", {"f"}),
        ("java", "class A {\n  /** Says. */\n  int m() { return 1; }\n  int n() { return 1; }\n}\n", {"A.m"}),
        ("rust", "impl T {\n    /// Says.\n    fn m(&self) -> i32 { 1 }\n}\nfn f() -> i32 { 1 }\n", {"T.m"}),
        ("shell", "#!/bin/sh\nf() { echo 1; }\n# Says.\ng() { echo 1; }\n", {"g"}),
    ],
)
def test_what_counts_as_documentation(language, code, expected):
    assert {one.name for one in functions_in(code, LANGUAGES[language]) if one.is_documented} == expected


async def test_a_function_whose_name_only_stands_in_a_test_was_not_reached(run):
    spread = function("spread(numbers)", "'''The range.'''", "return max(numbers) + min(numbers)")
    test = fenced("def test_far_apart():\n    spread = [1, 99]\n    assert median(spread) == 50")
    result = await run(review(documented(MEAN_OF_TWO), spread), judge(design=[f"{THOROUGH}\n{test}"]))
    assert (result.verdict, result.not_run) == ("partial", ("spread, which no test reached",))
