"""A designer's file as cases, and cases as a file. That such files run is shown in test_delivery."""

import pytest

from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.languages.outline import interface_of
from agentcoder.agents.spec import Claim, Example

CODE = {
    "python": "def twice(n):\n    return n * 2\n",
    "javascript": "export function twice(n) {\n  return n * 2;\n}\n",
    "go": "package shop\n\nfunc twice(n int) int {\n\treturn n * 2\n}\n",
}


def about(name):
    return interface_of(CODE[name], LANGUAGES[name]), LANGUAGES[name]


def cases_in(source, name="python", known=()):
    return suites.cases_in(source, *about(name), known)


def delivered(cases, name):
    main = "twice" + LANGUAGES[name].extensions[0]
    interface, language = about(name)
    bundle, _ = suites.bundle(Files(main=main, texts={main: CODE[name]}), interface, cases, language)
    return bundle.files[bundle.test_file]


TIDY = {
    "python": """\
import math
from decimal import Decimal

import pytest

from twice import twice


@pytest.fixture
def one():
    return Decimal(1)


@pytest.mark.parametrize("n", [1, 2])
def test_keeps_the_type(n, one):
    # Exact, so no approx.
    assert twice(n * one) == 2 * n


class TestLimits:
    def test_infinity(self):
        assert twice(math.inf) == math.inf

    def test_none(self):
        with pytest.raises(TypeError):
            twice(None)
""",
    "javascript": """\
import assert from "node:assert/strict";
import test from "node:test";
import { twice } from "./twice.js";

const stub = (t) => t.mock.method(Date, "now", () => 1);

test("doubles the time", async (t) => {
  stub(t);
  assert.equal(twice(Date.now()), 2);
});
""",
    "go": """\
package shop

import (
\t"fmt"
\t"testing"
)

func TestTable(t *testing.T) {
\tfor n, want := range map[int]int{1: 2} {
\t\ttestSame(t, twice(n), want)
\t}
}

func testSame(t *testing.T, got, want int) {
\tif got != want {
\t\tt.Fatal(fmt.Sprint(got))
\t}
}
""",
}


@pytest.mark.parametrize("name", TIDY)
def test_a_tidy_file_comes_back_as_it_was(name):
    assert delivered(cases_in(TIDY[name], name), name) == TIDY[name]


@pytest.mark.parametrize(
    ("name", "own"),
    [
        ("python", "def twice(n):\n    return 99"),
        ("python", "twice = lambda n: 99"),
        ("python", "try:\n    from a import twice\nexcept ImportError:\n    def twice(n): return 99"),
        ("python", "globals()['twice'] = lambda n: 99"),
        ("javascript", "const twice = (n) => 99;"),
        ("javascript", "globalThis.twice = (n) => 99;"),
        ("go", "func twice(n int) int { return 99 }"),
    ],
)
def test_a_suites_own_solution_is_left_out(name, own):
    assert delivered(cases_in(f"{TIDY[name]}\n{own}\n", name), name) == TIDY[name]


@pytest.mark.parametrize(
    "source",
    [
        "describe('a', () => { it('b', () => assert.equal(twice(1), 2)); });",
        "it.each([1])('b', (n) => assert.equal(twice(n), 2));",
        "for (const n of [1]) test(`b${n}`, () => assert.equal(twice(n), 2));",
        "expect(twice(1)).toBe(2);",
        "test('never calls the code', () => assert.ok(1));",
    ],
)
def test_a_form_that_cannot_be_run_test_by_test_gives_no_case(source):
    assert cases_in(source, "javascript") == ()


@pytest.mark.parametrize(
    ("body", "claim"),
    [
        ("():\n    assert twice(1) == 2", "twice(1) returns 2"),
        (
            '():\n    """Doc."""\n    n = [1]\n    got = twice(n)\n    assert got == [1, 1]',
            "twice([1]) returns [1, 1]",
        ),
        ("():\n    with pytest.raises(TypeError):\n        twice(None)", "twice(None) raises TypeError"),
        ("():\n    n = [1]\n    n[0] = 2\n    assert twice(n) == [2, 2]", "None"),
        ("():\n    first = twice(5)\n    assert twice(1) == 2", "None"),
        ("(faked):\n    assert twice(1) == 2", "None"),
    ],
)
def test_a_claim_is_all_that_its_test_does(body, claim):
    assert [str(case.claim) for case in cases_in(f"def test_a{body}")] == [claim]


def test_a_heading_or_a_name_gives_the_kind():
    source = "assert twice(1)\n# edge\nassert twice(0) == 0\nassert twice(-1)\ndef test_huge(): twice(9)"
    assert [case.kind for case in cases_in(source)] == ["basic", "edge", "edge", "large"]


def test_a_corrected_test_keeps_the_helpers_of_its_suite():
    [old] = cases_in("import math\ndef want(): return math.e\ndef test_a(): assert twice(1) == want()")
    [new] = cases_in("def test_a(): assert twice(1) < want()", known=old.support)
    assert new.support == old.support == ("import math", "def want(): return math.e")


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("def run(): return 1", "def run(): return 2", "run"),
        ("import run", "from run import run", "run"),
        ("def run(): return 1", "def run():\n    return 1", None),
    ],
)
def test_one_name_with_two_meanings_is_a_clash(first, second, name):
    one, other = (cases_in(f"{helper}\ndef test_a(): twice(run)") for helper in (first, second))
    assert suites.clash(one[0], other, LANGUAGES["python"]) == name


def test_an_example_is_a_test_only_if_it_reaches_the_code():
    quote = "twice one and a half is 3"
    case = suites.example_case(
        Example(quote=quote, test="assert twice(Decimal('1.5')) == 3"), *about("python")
    )
    assert (case.kind, case.shown) == ("example", quote)
    assert "from decimal import Decimal" in delivered([case], "python")
    for test in (None, "assert 3 == 3", "assert twice("):
        assert suites.example_case(Example(quote=quote, test=test), *about("python")) is None


def test_a_claim_may_have_statements_before_its_call():
    case = suites.case_of(Claim(call="n = 1\ntwice(n)", expected="2"), "recorded", *about("python"))
    assert case.source == "def test_today_twice_n():\n    n = 1\n    assert twice(n) == 2"


@pytest.mark.parametrize(
    ("name", "test", "error", "result"),
    [
        (
            "python",
            "def test_it():\n    {}\n",
            "with pytest.raises(TypeError, match='no'): twice(None)",
            "\n    assert twice(1) > 1",
        ),
        (
            "javascript",
            'test("it", () => {{\n  {}\n}});',
            "assert.throws(() => twice(), /no/);",
            "\n  assert.ok(twice(1) > 1);",
        ),
    ],
)
def test_one_result_beside_an_error_is_more_than_errors(name, test, error, result):
    found = [cases_in(test.format(steps), name)[0] for steps in (error, error + result, result.strip())]
    assert [suites.expects_only_errors(case) for case in found] == [True, False, False]
