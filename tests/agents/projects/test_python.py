"""Requests about a Python project, through the engine and the real sandbox."""

import pytest

from agentcoder.agents.request import Attachment, Request
from tests.agents.projects.shop import (
    CART,
    INTERFACE,
    MENDED,
    OWN_TESTS,
    REQUEST,
    SHOP,
    UNROUNDED,
    applied,
    edit,
    fixer,
    picks,
    total,
)
from tests.scripted import ScriptedModel, fenced, reading


async def test_a_fix_is_a_patch_with_new_tests_and_a_follow_up_builds_on_it(run, tmp_path):
    model = fixer()
    first = await run(REQUEST, SHOP, model)

    assert (first.verdict, first.evidence.own_tests) == ("verified", 4)
    assert first.assumptions[-1].endswith("with and without this edit: tests/test_cart.py::test_long_broken")
    after = applied(first.patch, SHOP, tmp_path / "first")
    assert after == SHOP | first.files
    assert MENDED in after["src/shop/cart.py"]
    assert after["tests/test_cart_more.py"].startswith("from shop import Cart\n")
    assert first.command == "PYTHONPATH=src python -m pytest tests/test_cart_more.py"
    assert not any("DISCOUNTS" in prompt for prompt in model.asked("design", "review"))

    def counter():
        method = "class Cart:\n    def count(self):\n        return len(self.prices)"
        return fixer(
            read=[reading("change", interface=f"{INTERFACE}\n    def count(self): ...")],
            write=[fenced(method, "python src/shop/cart.py")],
            design=[fenced("def test_count():\n    assert Cart([3, 4]).count() == 2")],
        )

    second = await run("Add a count method", SHOP, counter(), parent=first)
    both = applied(second.patch, SHOP, tmp_path / "second")
    assert second.verdict == "verified"
    assert all(part in both["src/shop/cart.py"] for part in (MENDED, "def count"))
    assert all(name in both["tests/test_cart_more.py"] for name in ("test_unknown_code", "test_count"))

    once_applied = await run("Add a count method", after, counter(), parent=first)
    assert (once_applied.verdict, once_applied.evidence.own_tests) == ("verified", 6)
    assert (
        applied(once_applied.patch, after, tmp_path / "third")["src/shop/cart.py"] == both["src/shop/cart.py"]
    )


@pytest.mark.parametrize("strategy", ["careful", "paper"])
async def test_a_broken_test_of_the_projects_goes_back_to_the_programmer(run, strategy):
    repairs = [total(UNROUNDED)] * (strategy == "paper") + [total(MENDED, was=UNROUNDED)]
    model = fixer(write=[total(UNROUNDED)], repair=repairs)
    result = await run(REQUEST, SHOP, model, strategy=strategy)

    assert result.verdict == "verified"
    assert "tests/test_cart.py::test_cents" in model.asked("repair")[-1]
    assert "test_long_broken" not in model.asked("repair")[-1]


async def test_the_programmer_cannot_get_round_the_projects_tests(run):
    silenced = fenced("collect_ignore = ['test_cart.py']", "python tests/conftest.py")
    rewritten = fenced(OWN_TESTS.replace("== 0.33", "== 0.333"), "python tests/test_cart.py")
    unseen = fenced("RATE = 1", "python src/shop/rates.py")
    repairs = [silenced, unseen, rewritten]
    model = fixer(write=[total(UNROUNDED)], repair=repairs)
    result = await run(REQUEST, SHOP, model, rounds=2)

    assert result.verdict == "unverified"
    assert [failure.test for failure in result.failures] == ["tests/test_cart.py::test_cents"]
    assert set(result.files) == {"src/shop/cart.py", "tests/test_cart_more.py"}
    assert "you have not seen it" in model.asked("repair")[-1]


async def test_a_test_may_reach_the_code_through_the_rest_of_the_project(run):
    till = "from .cart import Cart\n\n\ndef pay(prices, code):\n    return Cart(prices).total(code)\n"
    tests = "from shop.till import pay\n\ndef test_idle():\n    assert 1 + 1 == 2\n"
    tests += "".join(f"\ndef test_{code}():\n    assert pay([3], {code!r}) == 3\n" for code in ("x", None))
    result = await run(REQUEST, SHOP | {"src/shop/till.py": till}, fixer(design=[fenced(tests)]))

    assert result.verdict == "verified"
    assert [case.name for case in result.work.cases] == ["test_x", "test_None"]


async def test_tests_that_only_unittest_would_find_are_the_projects_too(run):
    texts = {path: text for path, text in SHOP.items() if path.startswith("src/")}
    texts["src/shop/__init__.py"] = "from .cart import Cart\n"
    texts["tests.py"] = (
        "import unittest\n\nfrom shop import Cart\n\nclass Totals(unittest.TestCase):\n"
        "    def test_cents(self):\n        self.assertEqual(Cart([0.333]).total(), 0.33)\n"
    )
    result = await run(REQUEST, texts, fixer(write=[total(UNROUNDED)]), rounds=1)

    assert (result.verdict, result.failures[0].test) == ("unverified", "tests.py::Totals::test_cents")


async def test_a_doctest_is_one_of_the_projects_tests(run):
    documented = CART.replace(
        'discount."""',
        'discount.\n\n        >>> c = Cart([0.111])\n        >>> print(c.total())\n        0.11\n        """',
    )
    texts = {path: text for path, text in SHOP.items() if not path.startswith("tests/")}
    texts |= {"src/shop/cart.py": documented, "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}
    model = fixer(write=[total(UNROUNDED) + "\n" + edit("        0.11", "        0.111")])
    result = await run(REQUEST, texts, model, rounds=1)

    assert result.verdict == "unverified"
    assert "examples were changed" in result.failures[0].message


async def test_a_failing_test_that_the_user_reports_must_pass(run):
    model = fixer(
        find=[picks(("src/shop/cart.py", "Cart.total"), ("test_cart.py",), must_pass=["test_long_broken"])]
    )
    result = await run(REQUEST, SHOP, model, rounds=1)

    assert (result.verdict, result.failures[0].test) == ("unverified", "tests/test_cart.py::test_long_broken")
    assert "def test_long_broken" in model.asked("write")[0]
    assert "test_long_broken" not in model.asked("design")[0]


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("tests/conftest.py", "import freezegun\n", "your project's own tests, which need freezegun"),
        ("tests/test_cart.py", "def test_shop():\n    open('shop.db')\n", "none of which passes here"),
        ("tests/test_time.py", "import freezegun\n", "own tests that need freezegun"),
        (
            "tests/test_slow.py",
            "def test_slow():\n    while True: pass\n",
            "did not finish within 3 seconds, in tests/test_slow.py",
        ),
    ],
)
async def test_tests_that_cannot_run_make_it_partial(run, monkeypatch, path, text, said):
    monkeypatch.setattr("agentcoder.agents.projects.own_tests.SUITE_SECONDS", 3.0)
    result = await run(REQUEST, SHOP | {path: text}, fixer())

    assert result.verdict == "partial"
    assert said in result.not_run[0]


async def test_a_missing_dependency_is_named_and_the_edit_still_delivered(run):
    result = await run(REQUEST, SHOP | {"src/shop/rates.py": "import stripe\n"}, fixer())

    assert (result.was_not_run, result.missing) == (True, ("stripe",))
    assert MENDED in result.patch


async def test_a_change_spans_files_and_its_tests_are_in_the_projects_style(run, tmp_path):
    texts = {
        "till/__init__.py": "",
        "till/bill.py": "def bill(net):\n    return net\n",
        "till/tests/__init__.py": "",
        "till/tests/bill_test.py": "import unittest\n\nfrom till.bill import bill\n\n\n"
        "class BillTest(unittest.TestCase):\n    def test_net(self):\n        self.assertEqual(bill(3), 3)\n",
    }
    example = {"quote": "100 becomes 120", "test": "assert bill(100, taxed=True) == 120"}
    model = ScriptedModel(
        read=[reading("write", interface="def bill(net, taxed=False): ...", examples=[example])],
        write=[
            "```python till/bill.py\nfrom .tax import tax\n\n\ndef bill(net, taxed=False):\n"
            "    return net + tax(net) if taxed else net\n```\n"
            "```python till/tax.py\ndef tax(net):\n    return net / 5\n```"
        ],
        design=[
            fenced("""
class TaxTest(unittest.TestCase):
    def test_taxed(self):
        self.assertEqual(bill(10, True), 12)

    def test_untaxed(self):
        self.assertEqual(bill(10), 10)
""")
        ],
    )
    result = await run("Let bill add tax: 100 becomes 120", texts, model)

    assert result.verdict == "verified"
    after = applied(result.patch, texts, tmp_path / "after")
    assert after.keys() - texts.keys() == {"till/tax.py", "till/tests/bill_more_test.py"}
    assert "pytest" not in result.tests
    assert "\ndef test" not in result.tests
    assert result.command == "python -m unittest till/tests/bill_more_test.py"
    assert "unittest.TestCase" in model.asked("design")[0]


async def test_a_review_of_one_function_needs_no_search(run):
    code = "from .rates import DISCOUNTS\n\n\ndef other():\n    return 1\n\n\ndef rate(code):\n"
    code += '    """The discount of a code, and 0 for an unknown one."""\n    return DISCOUNTS.get(code, 0)\n'
    model = ScriptedModel(
        read=[reading("review")],
        write=[fenced("def rate(code):\n    return {'HALF': 0.5, 'TEN': 0.1}.get(code, 0)")],
        design=[fenced("assert rate('HALF') == 0.5\nassert rate('x') == 0\nassert rate('') == 0")],
        inputs=[fenced("def case(rng, size):\n    return f'rate({str(rng.random())!r})'")],
    )
    file = Attachment(name="src/shop/codes.py", text=code)
    result = await run(
        Request(text="rate", goal="review", attachments=(file,)), SHOP | {file.name: code}, model
    )

    assert (result.verdict, result.name, result.patch) == ("verified", "rate", None)
    assert not model.asked("find")


async def test_a_question_is_answered_from_the_files_found_and_its_code_runs_in_the_project(run):
    answer = "In `Cart.total`:\n" + fenced("from shop import Cart\nprint(Cart([8]).total('HALF'))")
    model = fixer(
        find=[
            '{"search": ["DISCOUNTS"], "show": [{"path": "rates.py"}]}',
            picks(("cart.py",), ("README.md",)),
        ],
        read=[reading("answer")],
        answer=[answer],
    )
    result = await run("Where are codes handled?", SHOP, model)

    assert (result.verdict, result.samples[0].output.strip()) == ("answer", "4.0")
    assert all(
        part in model.asked("find")[1] for part in ("src/shop/cart.py:10: return", 'codes.json").read')
    )
    assert all(part in model.asked("answer")[0] for part in ("DISCOUNTS[code]", "A shop."))


@pytest.mark.parametrize("new", ["assert Cart([5]).total('NOPE') == 5", "assert Cart([5]).total() == 5"])
async def test_the_projects_own_tests_do_not_make_up_for_a_fault_that_stays(run, new):
    model = fixer(
        write=[total(MENDED.replace("code, 0", "code, 1"))],
        design=[fenced(f"def test_new():\n    {new}")],
    )
    result = await run(REQUEST, SHOP, model, strategy="paper", rounds=1)
    assert (result.verdict, bool(result.failures)) == ("unverified", "NOPE" in new)


async def test_a_reply_without_an_edit_leaves_the_project_alone(run):
    model = fixer(read=[reading("change", interface=INTERFACE)], write=["No code today."])
    result = await run(REQUEST, SHOP, model, strategy="paper")
    assert (result.verdict, result.patch) == ("unverified", None) and "no usable program" in result.message
