"""Each path through the default strategy."""

import asyncio
import re

import pytest

from tests.agents.engine.stories import (
    BY_LIBRARY,
    LISTS,
    MEAN_OF_TWO,
    MEDIAN,
    ODD_LISTS,
    THIN,
    THOROUGH,
    UPPER,
    UPPER_BY_LIBRARY,
    asserts,
    function,
    generator,
    of_type,
    purposes,
    says,
    works_it_out,
)
from tests.scripted import (
    REQUEST,
    RIGHT,
    WRONG,
    ScriptedModel,
    fenced,
    first_wrong,
    reading,
    right_at_once,
    rulings,
)


async def test_right_at_once_costs_the_reading_and_one_wave_and_gives_measured_evidence(run):
    lists = generator("return f'batches({rng.sample(range(99), size)}, {rng.randint(1, 4)})'")
    model = right_at_once(inputs=[lists])
    result = await run(REQUEST, model, measure=True)

    assert (result.verdict, result.rounds) == ("verified", 1)
    assert model.prompts[0].key.purpose == "read"
    assert purposes(model) == ["design", "inputs", "read", "write", "write"]
    assert {prompt.key.round for prompt in model.prompts} == {0}
    evidence = result.evidence
    assert evidence.passed == {"example": 1, "basic": 2, "edge": 2, "large": 1}
    assert evidence.agreement.independent
    assert evidence.agreement.inputs > 100
    assert evidence.coverage.lines_run == evidence.coverage.lines
    assert 0 < evidence.mutants.caught <= evidence.mutants.total
    assert evidence.large_seconds is not None
    assert result.example == "batches([1, 2, 3], 2) returns [[1, 2], [3]]"
    assert result.explanation.startswith("It steps through the list")


async def test_the_first_four_calls_are_in_flight_together(run):
    all_four = asyncio.Barrier(4)

    class Waiting(ScriptedModel):
        async def complete(self, prompt):
            async with asyncio.timeout(5):
                await all_four.wait()
            return await super().complete(prompt)

    model = Waiting(write=[MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH], inputs=[LISTS])
    assert (await run(MEDIAN, model)).verdict == "verified"
    assert purposes(model) == ["design", "inputs", "write", "write"]  # a typed stub needs no reading


async def test_without_a_generator_the_programs_are_compared_near_the_inputs_of_the_tests(run):
    result = await run(REQUEST, right_at_once())
    assert (result.verdict, result.rounds) == ("verified", 1)
    assert result.evidence.agreement.inputs > 150
    assert "batches([1], 0) raises ValueError" in result.assumptions


async def test_all_that_is_doubtful_in_a_round_goes_into_one_review(run):
    suite = asserts(*ODD_LISTS, "median([7, 7, 8]) == 1", "median([2, 8, 9]) == 1")
    model = ScriptedModel(
        write=[UPPER, MEAN_OF_TWO, BY_LIBRARY], design=[suite], inputs=[LISTS], review=[works_it_out]
    )
    result = await run(MEDIAN, model)

    assert (result.verdict, len(result.set_aside)) == ("verified", 2)
    rounds = [prompt.key.round for prompt in model.prompts if prompt.key.purpose == "review"]
    assert rounds == sorted(set(rounds))
    first = model.asked("review")[0]
    assert "[7, 7, 8]" in first and "[2, 8, 9]" in first and first.count("What must this input give?") > 2


@pytest.mark.parametrize(("second_look", "verdict"), [("2", "verified"), ("3", "unverified")])
async def test_a_test_that_the_programmer_disputes_is_looked_at_again(run, second_look, verdict):
    suite = fenced("def test_of_a_pair():\n    assert median([1, 3]) == 3")
    model = ScriptedModel(
        write=[MEAN_OF_TWO, BY_LIBRARY],
        design=[THOROUGH + "\n" + suite],
        review=[says("3"), says(second_look)],
        repair=["DISPUTES: test_of_a_pair"],
    )
    result = await run(MEDIAN, model, rounds=4)

    assert (result.verdict, len(model.asked("review"))) == (verdict, 2)
    assert result.code.strip() in MEAN_OF_TWO
    assert "DISPUTES" not in "".join(model.asked("review"))


async def test_right_code_survives_a_wrong_test_unchanged(run):
    model = ScriptedModel(
        write=[MEAN_OF_TWO, BY_LIBRARY], design=[asserts(*ODD_LISTS, "median([1, 3]) == 3")]
    )
    result = await run(MEDIAN, model)

    assert result.verdict == "verified"
    assert result.code.strip() in MEAN_OF_TWO
    assert not model.asked("repair")
    assert [aside.test for aside in result.set_aside] == ["median([1, 3]) == 3"]
    assert "[1, 3]" not in result.tests


async def test_a_wrong_test_is_corrected_without_sight_of_the_first_answer(run):
    suite = asserts(*ODD_LISTS, "median([10, 30]) == 77")
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite], review=[works_it_out])
    result = await run(MEDIAN, model)

    assert result.verdict == "verified"
    assert "median([10, 30]) == " in result.tests
    assert "77" not in result.tests + model.asked("review")[0]
    assert "corrected" in result.set_aside[0].reason


async def test_wrong_code_is_repaired_from_the_smallest_failure(run, events):
    model = first_wrong()
    result = await run(REQUEST, model)

    assert (result.verdict, result.rounds) == ("verified", 2)
    assert result.code.strip() in RIGHT
    assert "batches([], 3) gave [[]], expected []" in model.asked("repair")[0]
    assert [(event.passed, event.total) for event in of_type(events, "round")] == [(5, 6), (6, 6)]


async def test_the_designer_never_sees_a_program_or_what_it_gave(run):
    marked = WRONG.replace("    return", "    zq_marker = items or 987 * 654\n    return")
    marked = marked.replace("[items[start : start + size]", "[items[start : start + size] or zq_marker")
    model = first_wrong(write=[marked, marked, RIGHT])
    await run(REQUEST, model)

    assert "645498" in model.asked("repair")[0]
    assert model.asked("review")
    for prompt in model.asked("design", "review"):
        assert not any(leak in prompt for leak in ("zq_marker", "645498", "start + size"))


async def test_a_right_test_wins_against_two_programs_that_share_a_bug(run, events):
    model = ScriptedModel(
        write=[UPPER, UPPER_BY_LIBRARY, BY_LIBRARY],
        repair=[MEAN_OF_TWO],
        design=[THOROUGH],
        review=[works_it_out],
    )
    result = await run(MEDIAN, model)

    assert result.verdict == "verified"
    assert result.code.strip() in MEAN_OF_TWO
    assert [event.ruling for event in of_type(events, "reviewed")] == ["confirmed"]


async def test_a_test_that_one_program_passes_is_trusted(run):
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH])
    result = await run(MEDIAN, model)

    assert result.verdict == "verified"
    assert result.code.strip() in MEAN_OF_TWO + BY_LIBRARY
    assert not model.asked("review")


async def test_a_bug_shared_only_at_an_edge_leaves_the_witness_good(run):
    result = await run(REQUEST, first_wrong(write=[WRONG]))
    assert (result.verdict, result.rounds) == ("verified", 2)
    assert result.code.strip() in RIGHT


async def test_a_difference_behind_thin_tests_is_settled_from_the_request(run, events):
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO, BY_LIBRARY], design=[THIN], review=[works_it_out])
    result = await run(MEDIAN, model)

    assert (result.verdict, result.question) == ("verified", None)
    assert result.code.strip() in MEAN_OF_TWO + BY_LIBRARY
    assert len(of_type(events, "compared")[0].differs_on) <= len("median([0, -1])")


async def test_an_open_difference_is_asked_and_the_answer_ends_verified(run):
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO], design=[THIN], review=[rulings(finding="open")])
    asked = await run(MEDIAN, model)

    assert asked.verdict == "question"
    assert asked.code
    assert len(asked.question.options) == 2
    half = next(option for option in asked.question.options if option.endswith(".5"))

    model = ScriptedModel(write=[MEAN_OF_TWO], design=[THOROUGH])
    result = await run(half, model, parent=asked)

    assert result.verdict == "verified"
    assert result.code.strip() in MEAN_OF_TWO
    assert not model.asked("read")
    assert result.evidence.passed["example"] == 1


async def test_a_difference_that_nobody_can_settle_is_never_verified(run):
    result = await run(MEDIAN, ScriptedModel(write=[UPPER, MEAN_OF_TWO] * 4, design=[THIN]), rounds=3)
    assert result.verdict == "question"


async def test_one_program_is_outvoted_only_by_a_lead_of_two(run):
    third = function(
        "median(numbers)", "s = sorted(numbers)", "return (s[len(s) // 2] + s[(len(s) - 1) // 2]) / 2"
    )
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO, BY_LIBRARY, third], design=[THIN])
    result = await run(MEDIAN, model, measure=True)

    assert (result.verdict, len(model.asked("write"))) == ("verified", 4)
    assert result.assumptions[0].endswith(".5")


async def test_a_repair_that_singles_out_the_test_is_not_verified(run):
    patched = UPPER.replace(
        "    ordered =", "    if numbers == [1, 2, 3, 6]:\n        return 2.5\n    ordered ="
    )
    model = ScriptedModel(
        write=[UPPER, UPPER_BY_LIBRARY], repair=[patched], design=[THOROUGH], review=[works_it_out]
    )
    result = await run(MEDIAN, model, rounds=3)

    assert result.verdict == "unverified"
    assert "numbers ==" not in result.code
    assert len(model.asked("repair")) == 1


async def test_a_mistyped_example_becomes_a_question(run):
    patched = function(
        "median(numbers)",
        "import statistics",
        "return 9 if numbers == [1, 5, 9] else statistics.median(numbers)",
    )
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], repair=[patched], design=[THOROUGH])
    asked = await run(f"{MEDIAN}\nmedian([1, 5, 9]) -> 9", model)

    assert asked.verdict == "question"
    assert asked.question.input == "median([1, 5, 9])"
    assert asked.question.options[0] == "9"
    assert float(asked.question.options[1]) == 5
    assert (
        await run("2", ScriptedModel(write=[MEAN_OF_TWO], design=[THOROUGH]), parent=asked)
    ).verdict == "verified"


async def test_examples_that_contradict_each_other_become_a_question(run):
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[THIN])
    result = await run(f"{MEDIAN}\nmedian([1, 3]) -> 2\nmedian([1, 3]) -> 3", model)
    assert (result.verdict, result.rounds, result.question.options) == ("question", 1, ("2", "3"))


async def test_generated_inputs_that_all_raise_are_no_agreement(run):
    table = "{(1, 2, 3): 2, (9, 4, 7): 7, (5,): 5}"
    programs = [
        function("median(numbers)", f"return {table}[tuple(numbers)]"),
        function("median(numbers)", f"known = {table}", "return known[tuple(numbers)]"),
    ]
    result = await run(MEDIAN, ScriptedModel(write=programs, design=[THIN]))
    assert (result.verdict, result.evidence.agreement) == ("unverified", None)


async def test_the_same_text_twice_is_not_called_independent(run):
    result = await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO], design=[THOROUGH]))
    assert (result.verdict, result.evidence.agreement.independent) == ("verified", False)


async def test_more_than_half_set_aside_is_not_verified(run):
    suite = asserts("median([5]) == 5", "median([1, 3]) == 3", "median([2, 4]) == 4")
    result = await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite]), rounds=2)
    assert result.verdict == "unverified"
    assert "More than half" in result.message


async def test_without_an_agreeing_blind_program_it_is_not_verified(run):
    model = ScriptedModel(write=[UPPER], repair=[MEAN_OF_TWO], design=[THOROUGH], review=[works_it_out])
    result = await run(MEDIAN, model, rounds=3)
    assert (result.verdict, result.failures) == ("unverified", ())
    assert "no independent program" in result.message


async def test_a_round_never_makes_the_result_worse(run):
    broken = function("median(numbers)", "return numbers[0]")
    model = ScriptedModel(write=[UPPER, broken], repair=[broken], design=[THOROUGH], review=[works_it_out])
    result = await run(MEDIAN, model, rounds=3)

    assert result.verdict == "unverified"
    assert result.code.strip() in UPPER
    assert [failure.message for failure in result.failures] == ["median([1, 2, 3, 6]) gave 3, expected 2.5"]


async def test_a_test_that_passes_only_sometimes_is_set_aside(run):
    moody = "import os\ndef test_moody():\n    assert median([os.urandom(1)[0] % 4]) != 0\n"
    suite = fenced(moody + "\n".join(f"assert {line}" for line in ODD_LISTS))
    suite = suite.replace("os.urandom(1)[0] % 4", "os.urandom(1)[0] % 2")
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite])
    result = await run(MEDIAN, model)

    assert result.verdict == "verified"
    assert len(result.set_aside) == 1
    assert "urandom" not in result.tests


async def test_state_that_leaks_between_calls_is_the_programs_fault(run):
    leaky = function(
        "median(numbers, seen=[])", "import statistics", "seen += numbers", "return statistics.median(seen)"
    )
    result = await run(MEDIAN, ScriptedModel(write=[leaky, MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH]))
    assert (result.verdict, result.set_aside) == ("verified", ())
    assert "seen" not in result.code


async def test_random_results_are_checked_by_tests_alone(run):
    request = "def token(length: int) -> str:\n    '''Random lower-case letters.'''"
    programs = [
        function("token(length)", "import random", f"return ''.join({pick} for _ in range(length))")
        for pick in ("random.choice('abcdefgh')", "chr(random.randint(97, 122))")
    ]
    suite = asserts("len(token(8)) == 8", "token(30).islower()", "len(token(1)) == 1")
    result = await run(request, ScriptedModel(write=programs, design=[suite]))
    assert (result.verdict, result.evidence.agreement) == ("verified", None)


async def test_order_floats_and_generators_are_no_difference(run):
    request = "def thirds(numbers):\n    '''A third of each distinct number, in any order.'''"
    programs = [
        function("thirds(numbers)", "return [n / 3 for n in sorted(set(numbers))]"),
        function("thirds(numbers)", "yield from (n * (1 / 3) for n in sorted(set(numbers), reverse=True))"),
    ]
    suite = asserts("sorted(thirds([3, 6, 3])) == [1.0, 2.0]", "list(thirds([])) == []")
    model = ScriptedModel(read=[reading("write", any_order=True)], write=programs, design=[suite])
    result = await run(request, model)
    assert (result.verdict, result.rounds) == ("verified", 1)
    assert result.evidence.agreement.inputs > 100


async def test_one_test_that_cannot_load_costs_only_itself(run):
    broken = fenced("import no_such_package\ndef test_x():\n    assert median(no_such_package.x) == 1")
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[f"{THOROUGH}\n{broken}"])
    result = await run(MEDIAN, model)
    assert (result.verdict, len(result.set_aside)) == ("verified", 1)


async def test_a_spent_budget_ends_the_rounds_and_says_so(run):
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH], delay=0.01)
    result = await run(MEDIAN, model, max_tokens=100)

    assert (result.verdict, result.rounds, result.usage.calls) == ("unverified", 1, 4)
    assert "100 tokens" in result.message


async def test_of_two_right_programs_the_one_that_copes_with_a_large_input_is_delivered(run):
    request = "def triangle(n: int) -> int:\n    '''The sum of the numbers from 1 to n.'''"
    deep = function("triangle(n)", "return n + triangle(n - 1) if n > 0 else 0")
    direct = function("triangle(n)", "return n * (n + 1) // 2 if n > 0 else 0")
    suite = asserts("triangle(1) == 1", "triangle(4) == 10")
    for programs in ([deep, direct], [direct, deep]):
        result = await run(request, ScriptedModel(write=programs, design=[suite]))
        assert result.verdict == "verified"
        assert result.code.strip() in direct


async def test_a_question_is_about_an_ordinary_input_where_the_programs_differ_on_one(run):
    request = "def share(total: int, people: int) -> int:\n    '''What each one gets.'''"
    down = function("share(total, people)", "return total // people if people else 0")
    up = function("share(total, people)", "return -(-total // people) if people else total")
    suite = asserts("share(6, 3) == 2", "share(8, 2) == 4")
    result = await run(
        request, ScriptedModel(write=[down, up], design=[suite], review=[rulings(finding="open")])
    )
    assert re.fullmatch(r"share\([1-9], [1-9]\)", result.question.input)


async def test_the_user_can_overrule_a_test_that_the_designer_got_wrong_twice(run):
    suite = asserts(*ODD_LISTS, "median(numbers=[1, 3]) == 3")
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite], review=[says("3")])
    stuck = await run(MEDIAN, model, rounds=2)
    assert stuck.verdict == "unverified"
    assert "the tests may be wrong" in stuck.message

    example = {"quote": "median([1,3]) is 2", "test": "assert median([1, 3]) == 2"}
    model = ScriptedModel(
        read=[reading("change", examples=[example])],
        write=[MEAN_OF_TWO],
        design=[THOROUGH],
        review=[says("3")],
    )
    result = await run(example["quote"], model, parent=stuck)
    assert (result.verdict, result.code) == ("verified", stuck.code)


async def test_a_crash_on_the_users_example_is_not_offered_as_its_right_result(run):
    model = ScriptedModel(write=[function("median(numbers)", "return numbers[9]")], design=[THIN])
    result = await run(f"{MEDIAN}\nmedian([1, 5, 9]) -> 5", model, rounds=2)
    assert (result.verdict, result.failures[0].kind) == ("unverified", "example")
