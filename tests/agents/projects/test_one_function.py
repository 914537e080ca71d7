"""A review of one function, which leaves the rest of its file standing."""

import pytest

from agentcoder.agents.request import Request, Target
from tests.agents.projects.shop import CART, INTERFACE, MENDED, SHOP
from tests.agents.projects.test_other_languages import GO, node_project
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading

PATH = "src/shop/cart.py"
IDLE = "\n    def report(self):\n" + "".join(f"        x{n} = {n} + 1\n" for n in range(20))
FILES = SHOP | {
    PATH: CART.replace("DISCOUNTS[code]", "DISCOUNTS.get(code, 0)")
    + IDLE
    + "\n\ndef empty():\n    return Cart([])\n",
    "src/shop/__init__.py": "from .cart import Cart, empty\n",
}
SET_UP = "class Cart:\n    def __init__(self, prices):\n        self.prices = list(prices)\n"
WITNESS = f"{SET_UP}\n    def total(self, code=None):\n        return {MENDED} + 0\n"
TESTS = "assert Cart([10, 20]).total('HALF') == 15\nassert Cart([0.333]).total() == 0.33\n"
TESTS += "assert Cart([5]).total('NOPE') == 5"


def checking(name):
    return Request(text=f"Check {name}.", goal="review", target=Target(path=PATH, name=name))


def judge(**script):
    usual = {
        "read": [reading("review", interface=INTERFACE, unspecified=True)],
        "write": [fenced(WITNESS)],
        "design": [fenced(TESTS)],
        "inputs": [
            fenced("def case(rng, size):\n    return f'Cart([{rng.randint(1, 999)}]).total(\"TEN\")'")
        ],
    }
    return ScriptedModel(**usual | script)


async def test_a_method_answers_only_for_its_own_lines(run):
    result = await run(checking("Cart.total"), FILES, model := judge())

    assert (result.verdict, result.patch) == ("verified", None) and result.evidence.agreement.inputs > 50
    assert not model.asked("find") and "DISCOUNTS.get" not in "".join(model.asked("design", "write"))


async def test_a_witness_that_leaves_the_method_out_does_not_borrow_the_original(run):
    result = await run(checking("Cart.total"), FILES, judge(write=[fenced(SET_UP)]), rounds=1)
    assert (result.verdict, result.evidence.agreement) == ("unverified", None)


async def test_tests_of_another_method_verify_nothing(run):
    model = judge(read=[reading("review", interface=INTERFACE)])
    result = await run(checking("Cart.report"), FILES, model, rounds=1)
    assert result.verdict != "verified" and "def report" in model.asked("design")[0]


async def test_a_function_that_has_gone_is_named(run):
    result = await run(checking("Cart.gone"), FILES, model := judge())
    assert "no longer defines Cart.gone" in result.message and not model.prompts


@pytest.mark.parametrize(
    ("language", "texts", "path", "witness", "tests"),
    [
        (
            "typescript",
            node_project("ts"),
            "src/price.ts",
            "export function price(net: number): number {\n  return 2 + net;\n}",
            'test("five", () => {\n  assert.equal(price(5), 7);\n});',
        ),
        (
            "go",
            GO,
            "till/price.go",
            "package till\n\nfunc Price(net int) int {\n\treturn 2 + net\n}",
            'func TestFive(t *testing.T) {\n\tif Price(5) != 7 {\n\t\tt.Error("no fee")\n\t}\n}',
        ),
    ],
    ids=["typescript", "go"],
)
async def test_a_function_is_checked_in_other_languages(run, sandbox, language, texts, path, witness, tests):
    await require(sandbox, language)
    name = "Price" if language == "go" else "price"
    model = ScriptedModel(
        read=[reading("review", language=language)],
        write=[fenced(witness, language)],
        design=[fenced(tests, language)],
    )
    request = Request(text="It adds a fee of 2.", goal="review", target=Target(path=path, name=name))
    result = await run(request, texts, model)
    assert (result.verdict, result.patch) == ("verified", None) and result.evidence.agreement.independent
