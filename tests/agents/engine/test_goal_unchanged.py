"""What `test` and `review` need. The user's code is never changed, and is accused only with grounds."""

import pytest

from agentcoder.agents.goals.promises import UNSPECIFIED
from agentcoder.agents.request import Attachment, Request
from tests.agents.engine.stories import (
    BY_LIBRARY,
    LISTS,
    MEAN_OF_TWO,
    THIN,
    THOROUGH,
    UPPER,
    asserts,
    documented,
    function,
    generator,
    purposes,
    says,
    works_it_out,
    works_out,
)
from tests.scripted import ScriptedModel, fenced, reading, rulings


def judge(goal, **script):
    return ScriptedModel(**{"read": [reading(goal)], "write": [BY_LIBRARY], "inputs": [LISTS]} | script)


@pytest.mark.parametrize("goal", ["test", "review"])
async def test_a_bug_that_the_documentation_bears_out_is_reported_and_left(run, goal):
    model = judge(goal, design=[THOROUGH], review=[works_it_out])
    result = await run(f"Check this:\n{documented(UPPER)}", model)

    assert (result.verdict, result.diff, result.patch) == ("unverified", "", None)
    assert "median([1, 2, 3, 6]) gave 3, expected 2.5" in [failure.message for failure in result.failures]
    assert "The middle of a list" in result.cause
    assert result.code.strip() in documented(UPPER) and not model.asked("repair")


@pytest.mark.parametrize("goal", ["test", "review"])
@pytest.mark.parametrize("grounds", ["", "the mean of the two middle ones"], ids=["none", "invented"])
async def test_a_guess_of_the_designer_accuses_nobody(run, goal, grounds):
    review = rulings({"[1, 2, 3, 6]": {"result": "2.5", "grounds": grounds}}, finding="free")
    result = await run(f"Check this:\n{UPPER}", judge(goal, design=[THOROUGH], review=[review]))

    assert (result.failures, result.question, result.cause) == ((), None, None)
    assert "nothing that you wrote says" in result.set_aside[0].reason


@pytest.mark.parametrize("goal", ["test", "review"])
async def test_a_crash_needs_no_grounds(run, goal):
    code = function("median(numbers)", "return sorted(numbers)[1]")
    result = await run(f"Check this:\n{code}", judge(goal, design=[THIN], review=[says("5")]))
    assert result.verdict == "unverified" and "IndexError" in result.failures[0].message


async def test_where_nothing_says_what_is_right_tests_record_what_the_code_does(run):
    code = function("fee(total)", "if total < 50:", "    return 5", "return total // 10")
    inputs = generator("return f'fee({rng.randint(40, 99)})'")
    model = judge("test", design=[asserts("fee(1) == 5")], inputs=[inputs])
    result = await run(f"Write tests for this:\n{code}", model, measure=True)

    assert result.verdict == "verified" and result.code.strip() in code
    assert result.evidence.passed["recorded"] == result.tests.count("def test_today") > 0
    assert result.evidence.mutants.caught > result.evidence.mutants.total / 2
    assert purposes(model) == ["design", "inputs", "read"]


async def test_code_that_the_tests_mostly_never_reach_is_not_verified(run):
    idle = "def spread(numbers):\n" + "".join(f"    x{n} = {n}\n" for n in range(9)) + "    return x1\n```"
    model = judge("test", design=[THOROUGH])
    result = await run("Write tests for this:\n" + MEAN_OF_TWO.removesuffix("```") + idle, model)
    assert result.verdict in ("partial", "unverified") and not result.failures


async def test_right_code_passes_a_review_with_the_evidence_of_new_code(run):
    model = judge("review", design=[THOROUGH])
    result = await run(f"Is this right?\n{MEAN_OF_TWO}", model)

    assert (result.verdict, result.goal, result.diff) == ("verified", "review", "")
    assert result.evidence.agreement.independent and result.evidence.agreement.inputs > 100
    assert purposes(model) == ["design", "inputs", "read", "write"]


async def test_a_witness_finds_the_bug_that_the_tests_miss(run):
    model = judge("review", design=[THIN], review=[works_it_out])
    result = await run(f"Is this right?\n{documented(UPPER)}", model)
    assert result.verdict == "unverified" and result.failures and result.code.strip() in documented(UPPER)


@pytest.mark.parametrize(("finding", "verdict"), [("open", "verified"), ("unsure", "unverified")])
async def test_a_review_never_asks_and_witnesses_never_outvote_the_users_code(run, finding, verdict):
    model = judge("review", write=[MEAN_OF_TWO, BY_LIBRARY], design=[THIN], review=[rulings(finding=finding)])
    result = await run(f"Is this right?\n{UPPER}", model, rounds=3)
    assert (result.verdict, result.question, result.failures) == (verdict, None, ())
    assert result.code.strip() in UPPER


async def test_code_that_crashes_where_others_answer_does_not_pass_a_review(run):
    code = function("median(numbers)", "return sorted(numbers)[len(numbers) // 2] // (len(numbers) % 2)")
    result = await run(f"Is this right?\n{code}", judge("review", design=[THIN]), rounds=2)
    assert (result.verdict, result.question) == ("unverified", None)


@pytest.mark.parametrize("goal", ["review", "test", "fix"])
@pytest.mark.parametrize(
    "review",
    [rulings(finding="open", question="What does a pear cost?"), works_out(lambda call: "4")],
    ids=["open", "guessed"],
)
async def test_nothing_is_asked_that_the_users_code_settles(run, goal, review):
    def price(table):
        return function("price(fruit)", f"prices = {table}", "return prices.get(fruit, 0)")

    theirs = price({"apple": 3, "pear": 5})
    model = judge(
        goal,
        write=[theirs if goal == "fix" else price({"apple": 3, "pear": 4})],
        design=[asserts("price('apple') == 3", "price('stone') == 0", "price('pear') == 4")],
        inputs=[generator('return f\'price({rng.choice(["apple", "pear", "fig"])!r})\'')],
        review=[review],
    )
    result = await run(f"Check this:\n{theirs}", model, rounds=2)
    assert (result.question, result.failures) == (None, ()) and result.code.strip() in theirs


def reviewed(**files):
    attachments = tuple(Attachment(name=f"{name}.py", text=text) for name, text in files.items())
    return Request(text="", goal="review", attachments=attachments)


def doubler():
    return judge(
        "review",
        read=[reading("review", name="twice", interface="# Prints twice the number that it reads.")],
        write=[fenced("n = int(input())\nprint(n + n)")],
        design=[asserts("run_script(stdin='4').stdout == '8\\n'")],
        inputs=[generator("return f'run_script(stdin=\"{rng.randint(1, 99)}\").stdout'")],
    )


@pytest.mark.parametrize(
    ("first", "verdict"),
    [
        ("", "unverified"),
        ("#!/usr/bin/env python\n", "unverified"),
        ("# Doubles a number.\n", "verified"),
        ('"""Doubles a number."""\n', "verified"),
    ],
)
async def test_a_script_is_reviewed_only_against_its_comments(run, first, verdict):
    result = await run(reviewed(twice=f"{first}print(2 * int(input()))\n"), doubler(), rounds=1)
    assert (result.verdict, result.message == UNSPECIFIED) == (verdict, verdict == "unverified")


async def test_a_review_names_a_declared_function_that_no_test_reached_and_no_helper(run):
    stats = "from helpers import middle\n\ndef median(numbers):\n    return middle(numbers) / 2\n\n"
    stats += "def top(numbers):\n    return numbers.pop()\n"
    helpers = "import statistics\n\ndef middle(numbers):\n    return 2 * statistics.median(numbers)\n"
    read = reading("review", interface="def median(numbers): ...\ndef top(numbers): ...")
    request = reviewed(stats=stats, helpers=helpers).model_copy(
        update={"text": "The middle and the largest."}
    )
    witness = BY_LIBRARY.removesuffix("```") + "def top(numbers):\n    return max(numbers)\n```"
    result = await run(request, judge("review", read=[read], write=[witness], design=[THOROUGH]), rounds=1)
    assert (result.verdict, result.not_run) == ("partial", ("top, which no test reached",))
