"""What `fix` and `change` need: the edit does what was asked, and nothing else."""

import pytest

from agentcoder.agents.goals.edits import UNCHANGED, UNTESTED_CHANGE
from agentcoder.agents.request import Attachment, Request
from agentcoder.agents.verdict import NO_REAL_TEST
from tests.agents.engine.stories import (
    BY_LIBRARY,
    LISTS,
    MEAN_OF_TWO,
    MEDIAN,
    ODD_LISTS,
    THIN,
    THOROUGH,
    UPPER,
    asserts,
    documented,
    function,
    generator,
    of_type,
    purposes,
    works_it_out,
)
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading


def editor(goal, **script):
    return ScriptedModel(**{"read": [reading(goal)], "inputs": [LISTS]} | script)


def traceback(error):
    return f'Traceback (most recent call last):\n  File "stats.py", line 2, in median\n{error}'


async def test_a_fix_shows_the_failing_test_and_changes_the_users_own_code(run, events):
    model = editor("fix", write=[f"{MEAN_OF_TWO}\nCAUSE: An even count has two middles."], design=[THOROUGH])
    result = await run(f"Fix my median:\n{UPPER}", model)

    assert (result.verdict, result.goal, result.rounds) == ("verified", "fix", 1)
    assert result.evidence.reproduced.message == "median([1, 2, 3, 6]) gave 3, expected 2.5"
    assert result.cause == "An even count has two middles."
    assert [line[0] for line in result.diff.splitlines()[3:] if line[0] in "+-"] == ["-", "+"]
    assert len(of_type(events, "reproduced")[0].failures) == 1
    assert purposes(model) == ["design", "inputs", "read", "write"]


@pytest.mark.parametrize("edit", [MEAN_OF_TWO, BY_LIBRARY], ids=["unchanged", "reworded"])
@pytest.mark.parametrize("report", ["Fix my median.", traceback("IndexError: index")], ids=["words", "error"])
async def test_a_failure_that_is_not_reproduced_is_not_verified(run, report, edit):
    result = await run(f"{MEAN_OF_TWO}\n{report}", editor("fix", write=[edit], design=[THOROUGH]))
    assert (result.verdict, result.evidence.reproduced) == ("unverified", None)
    assert "could not make your code fail" in result.message


@pytest.mark.parametrize(
    ("report", "shown"),
    [("Fix my median.", "gave 3, expected 2.5"), (traceback("TypeError: no list"), "raised TypeError")],
    ids=["words", "error"],
)
async def test_a_crash_on_an_odd_input_is_shown_only_to_one_who_reported_it(run, report, shown):
    edit = MEAN_OF_TWO.replace("sorted(numbers)", "sorted(numbers or [0])")
    tests = fenced(
        "# basic\nassert median([1, 2]) % 1\nassert median([1, 2, 3, 6]) == 2.5\n"
        "# edge\nassert median(None) == 0"
    )
    result = await run(f"{UPPER}\n{report}", editor("fix", write=[edit], design=[tests]))
    assert shown in result.evidence.reproduced.message


async def test_where_the_tests_miss_the_fault_the_inputs_on_which_the_edit_differs_find_it(run):
    model = editor("fix", write=[MEAN_OF_TWO], design=[THIN], review=[works_it_out])
    result = await run(f"Fix my median:\n{documented(UPPER)}", model)
    assert result.verdict == "verified" and result.evidence.reproduced


async def test_an_edit_that_mends_nothing_is_not_verified(run):
    reworded = UPPER.replace("ordered[half]", "ordered[len(ordered) // 2]")
    model = editor("fix", write=[reworded], design=[THOROUGH], review=[works_it_out])
    result = await run(f"Fix my median:\n{documented(UPPER)}", model, rounds=2)
    assert (result.verdict, len(result.failures)) == ("unverified", 1)


@pytest.mark.parametrize(("error", "verdict"), [("IndexError", "verified"), ("KeyError", "partial")])
async def test_a_fix_is_verified_only_if_a_test_met_the_error_that_was_reported(run, error, verdict):
    buggy = function("median(numbers)", "return sorted(numbers)[1]")
    model = editor("fix", write=[MEAN_OF_TWO], design=[THIN])
    assert (await run(f"Fix my median:\n{buggy}\n{traceback(f'{error}: 1')}", model)).verdict == verdict


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("return numbers[0]", "AssertionError"),
        ("return median(numbers)", "RecursionError: maximum recursion depth exceeded"),
        ("return sorted(numbers)[1", "SyntaxError: '[' was never closed"),
    ],
)
async def test_a_wrong_result_a_limit_or_a_failure_to_load_can_be_the_reported_error(run, body, error):
    model = editor("fix", write=[MEAN_OF_TWO], design=[THIN], inputs=[""])
    result = await run(f"Fix my median:\n{function('median(numbers)', body)}\n{traceback(error)}", model)
    assert result.verdict == "verified"


def fee(postage, free_from):
    return function(
        "fee(total)",
        f"postage = {postage}",
        f"free_from = {free_from}",
        "return postage if total < free_from else 0",
    )


@pytest.mark.parametrize(("repair", "shown"), [(fee(4, 50), False), (fee(4, 60), True)])
async def test_a_difference_that_nobody_asked_for_is_repaired_or_shown(run, repair, shown):
    model = editor(
        "fix",
        write=[fee(4, 60)],
        repair=[repair],
        design=[asserts("fee(10) == 4", "fee(100) == 0")],
        inputs=[generator("return f'fee({rng.randint(1, 99)})'")],
    )
    result = await run(f"The postage should be 4:\n{fee(5, 50)}", model)

    [feedback] = model.asked("repair")
    assert "returns 4; before the edit: 0" in feedback
    assert result.verdict == "verified" and result.code.strip() in repair
    assert any(line.startswith("Also changed: fee(5") for line in result.assumptions) == shown


async def test_a_missing_package_is_not_the_users_bug_and_costs_no_round(run):
    before, after = (
        code.replace("def ", "from no_such_package import sorted\n\ndef ") for code in (UPPER, MEAN_OF_TWO)
    )
    model = editor("fix", write=[after], design=[THOROUGH])
    result = await run(f"Fix my median:\n{before}", model)

    assert (result.verdict, result.rounds, result.failures) == ("unverified", 0, ())
    assert result.not_run and "AGENTCODER_SANDBOX_PACKAGES" in result.message
    assert result.code.strip() in after and not result.evidence.reproduced
    assert not model.asked("repair", "review")


CHANGE = f"For an even count, take the upper one instead:\n{MEAN_OF_TWO}"


async def test_a_change_is_verified_by_a_test_that_the_old_code_fails(run):
    model = editor("change", write=[UPPER], design=[asserts(*ODD_LISTS, "median([1, 2]) == 2")])
    result = await run(CHANGE, model)
    assert (result.verdict, result.goal, result.rounds) == ("verified", "change", 1)
    assert "+    return ordered[half]" in result.diff


async def test_a_change_that_no_test_checks_is_not_verified(run):
    result = await run(CHANGE, editor("change", write=[UPPER], design=[THIN]))
    assert (result.verdict, result.failures) == ("unverified", ())
    assert "none of them checks the change" in result.message


async def test_an_untested_change_first_brings_tests_of_the_inputs_on_which_it_shows(run):
    model = editor("change", write=[UPPER], design=[THIN, asserts("median([1, 2]) == 2")])
    result = await run(CHANGE, model)
    assert (result.verdict, result.rounds) == ("verified", 2)
    assert "would miss a fault" in model.asked("design")[1]


@pytest.mark.parametrize("edit", [MEAN_OF_TWO, BY_LIBRARY], ids=["unchanged", "reworded"])
async def test_a_change_that_was_never_made_is_not_verified(run, edit):
    result = await run(CHANGE, editor("change", write=[edit], design=[THIN]), rounds=2)
    assert result.verdict != "verified"


async def test_a_new_function_that_no_test_calls_is_not_verified(run):
    added = fenced("def largest(numbers):\n    return min(numbers)")
    model = editor("change", write=[added], design=[THOROUGH])
    result = await run(f"Add a function for the largest number:\n{MEAN_OF_TWO}", model, rounds=2)
    assert result.verdict != "verified" and "def largest" in result.code


ODDS = "nums = [2, 4, 5]\nfor n in nums:\n    if n % 2 == 0:\n        nums.remove(n)\nprint(nums)"
FROM_ENVIRONMENT = "import json, os\n" + ODDS.replace("[2, 4, 5]", "json.loads(os.getenv('N', '[2, 4, 5]'))")
FROM_FILE = "import json, os\n" + ODDS.replace(
    " = [", " = json.load(open('n')) if os.path.exists('n') else ["
)
FROM_ARGUMENTS = "import sys\n" + ODDS.replace(" = [", " = [*map(int, sys.argv[1:])] or [")
ONE_WAY = "'run_script().stdout'"


def script_fixer(code, case=ONE_WAY, **script):
    example = {"quote": "be [5]", "test": "assert run_script().stdout.strip() == '[5]'"}
    usual = {
        "read": [reading("fix", name="odds", interface="# Prints the odd numbers.", examples=[example])],
        "write": [fenced(code.replace("in nums:", "in nums.copy():"))],
        "design": [fenced("def test_skips_none():\n    assert '4' not in run_script().stdout")],
        "inputs": [generator(f"return {case}") if case else ""],
    }
    return ScriptedModel(**usual | script)


@pytest.mark.parametrize("strategy", ["careful", "paper"])
async def test_an_example_is_all_that_a_script_without_input_can_be_held_to(run, strategy):
    result = await run(f"It should be [5].\n{fenced(ODDS)}", script_fixer(ODDS), strategy=strategy)
    assert (result.verdict, result.showing.text) == ("verified", "[5]\n")


@pytest.mark.parametrize(
    "script",
    [
        {"read": [reading("fix", name="odds", interface="# Prints the odd numbers.")]},
        {"design": [fenced("def test_ends_well():\n    assert run_script().returncode == 0")]},
    ],
    ids=["no example", "no blind test sees the fault"],
)
async def test_a_script_without_input_needs_an_example_and_a_blind_test(run, script):
    result = await run(f"It should be [5].\n{fenced(ODDS)}", script_fixer(ODDS, **script), rounds=1)
    assert (result.verdict, result.failures) == ("unverified", ())


@pytest.mark.parametrize(
    ("code", "case"),
    [
        (FROM_ENVIRONMENT, """f'__import__("os").environ.update(N="[{size}]") or run_script().stdout'"""),
        (FROM_FILE, """'open("n", "w").write("[1]")\\nrun_script().stdout'"""),
        (FROM_FILE, ""),
        (FROM_ARGUMENTS, ONE_WAY),
    ],
    ids=["varied", "set up", "no generator", "seen in the code"],
)
async def test_one_example_does_not_verify_a_script_that_may_take_input(run, code, case):
    wrong = fenced(code.replace("in nums:", "in nums[:2]:"))
    result = await run(
        f"It should be [5].\n{fenced(code)}", script_fixer(code, case, write=[wrong]), rounds=1
    )
    assert (result.verdict, result.message) == ("unverified", NO_REAL_TEST)


async def test_an_edit_does_not_escape_its_tests_by_dropping_the_scripts_input(run):
    request = f"It should be [5].\n{fenced(FROM_ARGUMENTS)}"
    model = script_fixer(FROM_ARGUMENTS.replace("[*map(int, sys.argv[1:])] or ", ""))
    assert (await run(request, model, rounds=1)).message == NO_REAL_TEST


async def test_attached_data_is_a_scripts_input(run):
    files = (Attachment(name="odds.py", text=FROM_FILE), Attachment(name="n", text="[2, 4, 5]"))
    result = await run(
        Request(text="It should be [5].", attachments=files), script_fixer(FROM_FILE), rounds=1
    )
    assert result.message == NO_REAL_TEST


async def test_a_script_without_input_needs_the_users_example_and_not_a_weak_test_in_its_place(run):
    tests = "def test_skips_none():\n    assert '4' not in run_script().stdout\n"
    tests += "def test_prints():\n    assert run_script().stdout"
    read = reading("fix", name="odds", interface="# Prints the odd numbers.")
    model = script_fixer(ODDS, read=[read], design=[fenced(tests)])
    result = await run(f"It should be [5].\n{fenced(ODDS)}", model, rounds=1)
    assert (result.verdict, result.failures) == ("unverified", ())


async def test_an_example_that_the_old_code_meets_does_not_excuse_an_untested_change(run):
    result = await run(
        f"{CHANGE}\nmedian([7]) -> 7", editor("change", write=[UPPER], design=[THIN]), rounds=1
    )
    assert (result.verdict, result.message) == ("unverified", UNTESTED_CHANGE)


async def test_an_earlier_example_does_not_excuse_a_change_that_was_never_made(run):
    first = await run(f"{MEDIAN}\nmedian([7]) -> 7", ScriptedModel(write=[MEAN_OF_TWO], design=[THOROUGH]))
    model = editor("change", write=[MEAN_OF_TWO], design=[THIN])
    result = await run("For an even count, take the upper one.", model, parent=first, rounds=1)
    assert (first.verdict, result.verdict, result.message) == ("verified", "unverified", UNCHANGED)


@pytest.mark.parametrize("goal", ["fix", "change"])
@pytest.mark.parametrize(
    "slip", ["4 + 0 // (total < 30)", "4 + (total > 30 and fee(total))"], ids=["crash", "limit"]
)
async def test_a_failure_that_the_needed_part_of_an_edit_brings_is_shown(run, goal, slip):
    model = editor(
        goal,
        write=[function("fee(total)", f"return {slip}")],
        design=[asserts("fee(10) == 4", "fee(29) == 4")],
        inputs=[generator("return f'fee({rng.randint(1, 32)})'")],
    )
    result = await run(f"The postage should be 4:\n{function('fee(total)', 'return 5')}", model, rounds=1)
    assert any(line.startswith("Also changed: fee(3") for line in result.assumptions)


async def test_a_package_that_only_the_sandbox_lacks_reproduces_no_fault(run, sandbox):
    await require(sandbox, "javascript")
    old = 'import { add } from "no-such-package";\n\nexport function twice(n) {\n  return add(n, n);\n}'
    model = editor(
        "fix",
        read=[reading("fix", language="javascript")],
        write=[fenced("export function twice(n) {\n  return n + n;\n}", "javascript")],
        design=[fenced('test("two", () => { assert.equal(twice(2), 4); });', "javascript")],
        inputs=[""],
    )
    result = await run(f"Fix this:\n{fenced(old, 'javascript')}", model, rounds=1)
    assert (result.verdict, result.evidence.reproduced) == ("unverified", None)
    assert "could not make your code fail" in result.message


async def test_code_that_cannot_run_and_gets_no_edit_is_not_verified(run):
    code = UPPER.replace("def ", "from no_such_package import sorted\n\ndef ")
    result = await run(f"Fix my median:\n{code}", editor("fix", write=["No code today."]))
    assert result.verdict == "unverified" and "no usable program" in result.message
