"""The user's code runs as it was sent, and changes only where the request needs it."""

import json

import pytest

from tests.agents.engine.stories import asserts, function, generator, says
from tests.agents.reading.helpers import MEAN, pointing_at, request
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading, rulings

MEAN_CONTRACT = 'def mean(values: list[float]) -> float:\n    """The average."""'
MEAN_TESTS = asserts("mean([1, 2]) == 1.5", "mean([4]) == 4")
FIXED = MEAN.replace("//", "/")


def fixing_mean(reply=FIXED, **keys):
    read = reading("fix", interface=MEAN_CONTRACT, **keys)
    return ScriptedModel(read=[read], write=[fenced(reply)], design=[MEAN_TESTS])


def changed_lines(result):
    return [line for line in result.patch.split("\n")[2:] if line.startswith(("-", "+"))]


async def test_a_fix_leaves_the_lines_around_the_function(run):
    code = f'{MEAN}\n\nunit = "kg"\nprint(mean([1, 2]))\n'
    result = await run(request("Fix mean", {"stats.py": code}), fixing_mean(code.replace("//", "/")))
    assert (result.verdict, result.files["stats.py"]) == ("verified", code.replace("//", "/"))
    assert len(changed_lines(result)) == 2


async def test_a_function_that_the_reply_abridges_stays_intact(run):
    other = "\n\ndef spread(values):\n    return max(values) - min(values)\n"
    model = fixing_mean(f"{FIXED}\n\ndef spread(values):\n    # ... unchanged ...\n    pass")
    result = await run(f"Fix mean\n{fenced(MEAN + other)}", model)
    assert (result.verdict, result.code) == ("verified", FIXED + other)


async def test_a_crash_is_reproduced_and_patched_among_files_that_import_each_other(run):
    money = "def cents(amount):\n    return round(amount * 100)\n"
    invoice = 'from money import cents\n\n\ndef line(amount):\n    return "Total: " + cents(amount)\n'
    fixed = invoice.replace("cents(amount)", "str(cents(amount))")
    error = 'TypeError: can only concatenate str (not "int") to str'
    model = ScriptedModel(
        read=[reading("fix", interface="def line(amount: float) -> str: ...")],
        write=[fenced(fixed)],
        design=[asserts("line(1.5) == 'Total: 150'", "line(0) == 'Total: 0'")],
    )
    result = await run(request(f"It crashes:\n{error}", {"money.py": money, "invoice.py": invoice}), model)
    assert (result.verdict, result.files["invoice.py"], result.files["money.py"]) == (
        "verified",
        fixed,
        money,
    )
    assert result.patch.startswith("--- a/invoice.py\n")
    assert "TypeError" in result.evidence.reproduced.message


async def test_a_commonjs_file_is_tested_as_it_is(run, sandbox):
    await require(sandbox, "javascript")
    code = 'function stem(name) {\n  return name.split(".")[0];\n}\n\nmodule.exports = stem;\n'
    tests = 'test("cuts", () => { assert.equal(stem("a.txt"), "a"); });'
    read = reading("test", language="javascript", interface="function stem(name) {}")
    result = await run(
        request("Write tests", {"stem.js": code}), ScriptedModel(read=[read], design=[fenced(tests, "js")])
    )
    assert (result.verdict, result.files["stem.js"], result.patch) == ("verified", code, None)


async def test_the_code_cells_of_a_notebook_are_tested_and_their_bug_is_reported(run):
    cells = [
        {"cell_type": "code", "source": source, "outputs": []} for source in ("%matplotlib inline", MEAN)
    ]
    model = ScriptedModel(
        read=[reading("test", interface=MEAN_CONTRACT)],
        design=[MEAN_TESTS],
        review=[says("1.5", grounds="mean")],
    )
    result = await run(request("Write tests for mean", {"stats.ipynb": json.dumps({"cells": cells})}), model)
    assert (result.verdict, result.files["stats.py"].endswith(MEAN)) == ("unverified", True)
    assert [failure.message for failure in result.failures] == ["mean([1, 2]) gave 1, expected 1.5"]
    assert "cell_type" not in model.asked("design")[0]


async def test_code_that_fails_only_the_readers_contract_is_neither_accused_nor_verified(run):
    model = ScriptedModel(
        read=[reading("test", interface='def mean(values):\n    """The exact average."""')],
        design=[MEAN_TESTS],
        review=[says("1.5", grounds="The exact average")],
    )
    result = await run(f"Write tests for this:\n{fenced(MEAN)}", model)
    assert (result.verdict, result.failures) == ("unverified", ())
    assert "mean([1, 2]) gave 1, expected 1.5" in result.message


SESSION = ">>> def mean(values):\n...     return sum(values) // len(values)\n...\n>>> mean([1, 2])\n1"
CRASH = '>>> mean([])\nTraceback (most recent call last):\n  File "<stdin>", line 1\nZeroDivisionError: no'


@pytest.mark.parametrize(
    ("paste", "points"),
    [(fenced(SESSION), False), (SESSION, True), (fenced(f"%matplotlib inline\n{MEAN}"), False)],
    ids=["session", "unfenced session", "magic"],
)
async def test_code_from_a_console_runs_and_its_wrong_output_is_no_example(run, paste, points):
    model = fixing_mean(code=pointing_at(SESSION) if points else [])
    result = await run(f"Why is this off?\n{paste}", model)
    assert (result.verdict, result.work.spec.brief.examples) == ("verified", ())
    assert result.evidence.reproduced.message == "mean([1, 2]) gave 1, expected 1.5"
    assert (">>> mean([1, 2])\n1" in model.asked("write")[0]) == (SESSION in paste)


async def test_a_call_that_crashed_in_a_console_does_not_crash_every_test(run):
    model = ScriptedModel(
        read=[reading("fix", interface=MEAN_CONTRACT)],
        write=[function("mean(values)", "return sum(values) // len(values) if values else 0")],
        design=[asserts("mean([]) == 0", "mean([4]) == 4")],
    )
    result = await run(f"It should give 0\n```\n{SESSION}\n{CRASH}\n```", model)
    assert (result.verdict, CRASH in model.asked("write")[0]) == ("verified", True)
    assert result.evidence.reproduced.message.startswith("mean([]) raised ZeroDivisionError")


@pytest.mark.parametrize("points", [False, True])
async def test_a_line_with_a_syntax_error_stays_in_an_unfenced_script(run, points):
    code = 'age = int(input())\nif age >= 18\n    print("adult")\nelse:\n    print("minor")\n'
    fixed = code.replace("18", "18:")
    model = ScriptedModel(
        read=[reading("fix", interface="# Reads an age.", code=pointing_at(code) if points else [])],
        write=[f"{fenced(fixed)}\nCAUSE: The `if` line lacks its colon."],
        design=[
            asserts("'adult' in run_script(stdin='18').stdout", "'minor' in run_script(stdin='17').stdout")
        ],
    )
    result = await run(f"my code wont run\n{code}can someone help me", model)
    assert (result.verdict, result.work.spec.given.code, result.code) == ("verified", code, fixed)
    assert "colon" in result.cause


async def test_in_a_refactoring_the_original_outranks_every_guess(run):
    code = function(
        "fee(order)", 'if order["member"]:', '    if order["total"] > 50:', "        return 0", "return 5"
    )
    edit = function("fee(order)", 'return 0 if order["member"] and order["total"] > 50 else 5')
    model = ScriptedModel(
        read=[reading("refactor", interface='def fee(order: dict) -> int:\n    """Keys: member, total."""')],
        write=[edit, edit.replace("50", "100")],
        design=[
            asserts("fee({'member': True, 'total': 75}) == 5", "fee({'member': False, 'total': 1}) == 5")
        ],
        inputs=[generator("return f'fee({dict(member=rng.random() < 0.7, total=rng.randint(40, 110))})'")],
    )
    result = await run(f"Refactor this, don't change behaviour\n{code}", model)
    assert (result.verdict, fenced(result.code), len(model.asked("write"))) == ("verified", edit, 1)
    assert result.evidence.agreement.inputs > 20


RETRY = '''\
def retry(times: int):
    """Call the function again after an OSError."""
    if times < 1:
        raise ValueError("times must be positive")

    def decorate(function):
        def wrapper():
            for _ in range(times - 1):
                try:
                    return function()
                except OSError:
                    pass
            return function()

        return wrapper

    return decorate
'''
RETRY_TESTS = """
def test_tries_as_often_as_told():
    flaky = mock.Mock(side_effect=[OSError, OSError, 7])
    assert retry(3)(flaky)() == 7

def test_gives_up():
    with pytest.raises(OSError):
        retry(2)(mock.Mock(side_effect=[OSError, OSError, 7]))()

def test_needs_one_try():
    assert retry(1)(lambda: 1)() == 1
    with pytest.raises(ValueError):
        retry(0)
"""
CALLBACK_TEST = """
def test_reports_each_retry():
    told = mock.Mock()
    assert retry(3, on_retry=told)(mock.Mock(side_effect=[OSError, 7]))() == 7
    assert told.call_count == 1
"""


async def test_a_follow_up_is_the_smallest_edit_and_a_rewrite_is_sent_back(run):
    imports = "from unittest import mock\nimport pytest\n"
    first = ScriptedModel(write=[fenced(RETRY)], design=[fenced(imports + RETRY_TESTS)])
    parent = await run("Write a retry decorator", first)
    edit = RETRY.replace("int)", "int, on_retry=lambda: None)").replace("pass", "on_retry()")
    rewrite = "def retry(times, on_retry=lambda: None):\n" + edit.partition('positive")\n\n')[2]
    model = ScriptedModel(
        read=[reading("change", interface="def retry(times: int, on_retry=lambda: None): ...")],
        write=[fenced(rewrite)],
        repair=[fenced(edit)],
        design=[fenced(imports + CALLBACK_TEST)],
        review=[rulings(finding="settled")],
    )
    result = await run("also add an on_retry callback", model, parent=parent)
    assert (parent.verdict, result.verdict, result.code) == ("verified", "verified", edit)
    assert RETRY.strip() in model.asked("write")[0]


async def test_tests_know_the_shape_of_a_result_and_accuse_nothing_without_grounds(run):
    code = 'def bounds(xs):\n    return {"low": min(xs), "high": max(xs)}\n'
    shape = 'def bounds(xs: list[int]) -> dict:\n    """The keys are low and high."""'
    tests = ("bounds([2, 1]) == {'low': 1, 'high': 2}", "bounds([3])['low'] == 3", "bounds([5, 9]) == (5, 9)")
    model = ScriptedModel(read=[reading("test", interface=shape)], design=[asserts(*tests)])
    result = await run(f"Write tests for this\n{fenced(code)}", model)
    assert (result.verdict, result.failures, result.code) == ("verified", (), code)
    assert "The keys are low and high." in model.asked("design")[0]
    assert [aside.test for aside in result.set_aside] == [tests[2]]


JOIN = """def join(users, orders):
    return [(u["id"], o["n"]) for o in orders for u in users if u["id"] == o["id"]]
"""
FAST_JOIN = """def join(users, orders):
    ids = {u["id"] for u in users}
    return [(o["id"], o["n"]) for o in orders if o["id"] in ids]
"""
JOIN_INPUT = (
    "users = [dict(id=i) for i in range({size})]\\n"
    "orders = [dict(id=i * {rng.randint(1, 9)} % {size + 2}, n=i) for i in range({size})]\\n"
    "join(users, orders)"
)
PUZZLE = "class Solution:\n    def distinct(self, nums: List[int]) -> int:\n        return {}\n"
PUZZLE_INPUT = (
    "nums = [i * {rng.randint(1, 9)} % {size + 2} for i in range({size})]\\nSolution().distinct(nums)"
)


@pytest.mark.parametrize(
    ("slow", "fast", "test", "case"),
    [
        (JOIN, FAST_JOIN, "join([{'id': 1}], [{'id': 1, 'n': 5}]) == [(1, 5)]", JOIN_INPUT),
        (
            PUZZLE.format("sum(n not in nums[:i] for i, n in enumerate(nums))"),
            PUZZLE.format("len(set(nums))"),
            "Solution().distinct([1, 1, 2]) == 2",
            PUZZLE_INPUT,
        ),
    ],
    ids=["records", "puzzle"],
)
async def test_faster_code_agrees_with_the_original_and_is_timed(run, slow, fast, test, case):
    model = ScriptedModel(
        read=[reading("optimise", interface=slow)],
        write=[fenced(fast)],
        design=[asserts(test)],
        inputs=[generator(f"return f'{case}'")],
    )
    result = await run(f"Make it faster\n{fenced(slow)}", model)
    assert (result.verdict, result.code, result.set_aside) == ("verified", fast, ())
    assert result.evidence.agreement.inputs > 20
    assert result.evidence.speedup > 2


async def test_a_beginners_script_gets_one_new_line(run):
    code = 'secret = 7\nguess = input("guess: ")\nif guess == secret:\n    print("you win")\n'
    fixed = code.replace('input("guess: ")', 'int(input("guess: "))')
    model = ScriptedModel(
        read=[reading("fix", interface="# Reads a guess, and prints 'you win' for 7.")],
        write=[fenced(fixed)],
        design=[
            asserts("'win' in run_script(stdin='7').stdout", "'win' not in run_script(stdin='3').stdout")
        ],
    )
    result = await run(f"it never says i win\n{fenced(code)}", model)
    assert (result.verdict, result.code, len(changed_lines(result))) == ("verified", fixed, 2)


async def test_the_error_that_a_script_prints_is_the_failure_that_is_shown(run):
    code = "total = 0\n\n\ndef add():\n    total += 1\n    print(total)\n\n\nadd()\n"
    model = ScriptedModel(
        read=[reading("fix", interface="# Prints 1.")],
        write=[fenced(code.replace("    total +=", "    global total\n    total +="))],
        design=[asserts("run_script().stdout.split() == ['1']")],
    )
    result = await run(f"{fenced(code)}\nUnboundLocalError: cannot access local variable 'total'", model)
    assert result.verdict == "verified"
    assert "UnboundLocalError: " in result.evidence.reproduced.message


async def test_the_lines_of_a_script_for_node_count_as_reached(run, sandbox):
    await require(sandbox, "javascript")
    code = "for (var i = 0; i < 3; i++) {\n  setTimeout(() => console.log(i), 1);\n}\n"
    test = 'test("counts", () => {\n  assert.equal(runScript().stdout, "0\\n1\\n2\\n");\n});'
    model = ScriptedModel(
        read=[reading("fix", language="javascript", interface="// Prints 0, 1 and 2.")],
        write=[fenced(code.replace("var", "let"), "js")],
        design=[fenced(test, "js")],
    )
    result = await run(f"it prints 3 3 3\n{fenced(code, 'js')}", model)
    assert (result.verdict, result.not_run) == ("verified", ())


async def test_an_attached_test_file_shows_the_fault_and_is_left_alone(run):
    theirs = "from stats import mean\n\n\ndef test_thirds():\n    assert mean([0, 0, 1]) > 0\n"
    result = await run(request("My test fails", {"test_stats.py": theirs, "stats.py": MEAN}), fixing_mean())
    assert (result.verdict, result.files["test_stats.py"]) == ("verified", theirs)
    assert result.evidence.reproduced.kind == "example"


GO = 'package main\n\nimport "fmt"\n\nfunc main() {{\n\tfmt.Println(7 / 2)\n\t{}\n}}'


@pytest.mark.parametrize(
    ("language", "code", "parts"),
    [
        ("python", "items = [2, 1]\nprint(items.sort())", ["None\n"]),
        ("python", "print('before')\nprint([][0])", ["before\n", "IndexError"]),
        ("python", "print('before'", ["SyntaxError"]),
        ("python", "for n in range(3000):\n    print(n)", ["0\n1\n2\n"]),
        ("javascript", "console.log([10, 9, 1].sort());", ["[ 1, 10, 9 ]\n"]),
        ("javascript", "console.log('before');\nnull.size;", ["before\n", "TypeError"]),
        ("go", GO.format(""), ["3\n"]),
        ("go", GO.format('panic("no more")'), ["3\n", "no more"]),
        ("go", GO.format("unused := 1"), ["declared and not used"]),
    ],
)
async def test_a_run_shows_what_the_code_really_printed(run, sandbox, language, code, parts):
    await require(sandbox, language)
    model = ScriptedModel(read=[reading("run")], answer=["Because."])
    result = await run(f"What does this output?\n{fenced(code, language)}", model)
    assert (result.verdict, result.goal, result.message) == ("answer", "run", "Because.")
    assert [part for part in parts if part in result.output] == parts
    assert result.output.strip() in model.asked("answer")[0]
