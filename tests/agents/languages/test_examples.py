"""The literal reader may miss an example, but must not misread one."""

import gzip
import json

import pytest

from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.outline import interface_of

LINKS = ("==", "=", "->", "-->", "=>", "==>", "➞", "→", "# =>", "# returns", "#", "returns", "should return")
PYTHON = LANGUAGES["python"]


def read(text, stub="def f(x): ...", name="python", stated=True):
    language = LANGUAGES[name]
    claims = examples_in(text, interface_of(stub, language), language, stated=stated)
    return [(claim.call, claim.expected or claim.raises) for claim in claims]


@pytest.mark.parametrize(
    "text",
    [
        *(f"f(2) {link} 4" for link in LINKS),
        ">>> f(2)\n4",
        "    >>> f(2) == 4\n    True",
        "assert f(2) == 4",
        "print(f(2))  # 4",
        "* `f(2)` → `4`",
        "f(2)\u00a0==\u00a04\r\n",
        "(e.g. f(2) -> 4)",
        "f(2) -> 4 (the double)",
        "f(2) should be 4, but I get 3",
        "`f(2)` should return `4` but it gives 3",
        "For x = 2, the output should be 4.",
        "Input: 2\nOutput: 4\nExplanation: twice",
    ],
)
def test_ways_to_type_an_example(text):
    assert read(text) == [("f(2)", "4")]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"f(2) -> {result}"
            for result in ("4 or 5", "[1, 2, ...]", "3.14...", "1,000", "1/3", "('a')", "2 + 2")
        ),
        *("f(n) -> 4", "f(2) == 4 if x is even", "f(2) != 4", "f(2) should not return 4", "f(2, 3) -> 4"),
        *("len(f(2)) == 4", "1 + f(2) == 4", "other.f(2) == 4", "if f(2) == 4:", "x = f(2)  # 4"),
        ">>> f(2) == 4\nFalse",
        ">>> f(2)\n1\n2",
        ">>> print(f(2))\n4",
        "f(2) returns 3, which is wrong",
        "f(2) -> 3 (should be 4)",
        "f(2) -> 3  # wrong",
        "f(2) -> 3, but it should be 4",
        "f(n) = f(n - 1) + 2\nf(1) = 3",
        "Input: 2\nOutput: 3\nExpected: 4",
    ],
)
def test_in_doubt_there_is_no_example(text):
    assert read(text) == []


@pytest.mark.parametrize("text", ["f(2) returns 3.", "f(2) raises IndexError", ">>> f(2)\n3"])
def test_beside_faulty_code_a_statement_is_no_wish(text):
    assert read(text, stated=False) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("f(“a”, true) -> false", [("f('a', True)", "False")]),
        ("f('a)', 1) = null, f('', 2) = {}", [("f('a)', 1)", "None"), ("f('', 2)", "{}")]),
        ("f([\n  1,\n  2], 3) == [1,\n 2]", [("f([1, 2], 3)", "[1, 2]")]),
        ("For n = 1, s = 'a' the result should be ('a', True)", [("f('a', 1)", "('a', True)")]),
        ("Input:\n  s : 'a, b=c'\n  n : 1\nOutput: 6", [("f('a, b=c', 1)", "6")]),
        ("f('a', 0) should raise an error", [("f('a', 0)", "Exception")]),
        ("f('a', 0) raises ValueError", [("f('a', 0)", "ValueError")]),
    ],
)
def test_values(text, expected):
    assert read(text, "def f(s, n): ...") == expected


def test_values_are_written_in_the_language_of_the_task():
    text = "f([1], None) -> True"
    assert read(text, "function f(a, b) {}", "javascript") == [("f([1], null)", "true")]
    assert read(text, "func f(a []float64, b *T) bool {}", "go") == [("f([]float64{1.0}, nil)", "true")]


async def test_humanevals_examples_hold_for_its_solutions(shared_data, sandbox):
    with gzip.open(shared_data / "benchmarks" / "HumanEval.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    with_examples, wrong = 0, set()
    async with sandbox.session("python") as session:
        for row in rows:
            interface = interface_of(row["prompt"], PYTHON)
            assert interface.name == row["entry_point"]
            claims = examples_in(interface.declaration, interface, PYTHON, stated=True)
            cases = [suites.example_case(claim, interface, PYTHON) for claim in claims]
            files = Files(main="a.py", texts={"a.py": row["prompt"] + row["canonical_solution"]})
            report = await session.test(*suites.bundle(files, interface, cases, PYTHON))
            with_examples += bool(claims)
            wrong |= {row["task_id"] for one in report.outcomes if one.status != "passed"}
    assert with_examples >= 150
    assert wrong == {"HumanEval/47", "HumanEval/116"}  # their prompts are known to be wrong
