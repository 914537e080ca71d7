"""A test that speaks against the code is not lost among those that are set aside."""

import pytest

from agentcoder.agents.roles.executor import Executor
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
    documented,
    function,
    generator,
    says,
    works_it_out,
)
from tests.scripted import ScriptedModel, fenced, reading, rulings

ODD_ONLY = generator("return f'median({rng.sample(range(50), 2 * size + 1)})'")


def starting_with(program, *steps):
    header, _, body = program.partition(":\n")
    return "\n    ".join((f"{header}:", *steps)) + f"\n{body}"


async def test_a_slip_in_the_code_is_not_blamed_on_the_test(run):
    program = starting_with(UPPER, "if len(numbers) % 2 == 0: return mean(numbers)")
    model = ScriptedModel(write=[program], design=[THOROUGH], review=[works_it_out])
    result = await run(MEDIAN, model, rounds=1)
    assert result.verdict == "unverified" and "NameError" in result.failures[0].message
    assert sum(result.evidence.passed.values()) == len(ODD_LISTS)


async def test_a_test_that_stumbles_over_a_wrong_result_is_not_broken(run):
    test = "def test_even():\n    assert median([1, 2]) + 1 == 2.5\n    assert median([2]) == 2"
    model = ScriptedModel(
        write=[starting_with(UPPER, "if len(numbers) % 2 == 0: return None")],
        design=[f"{THIN}\n{fenced(test)}"],
        review=[rulings(finding="settled", test=test, grounds="The middle of a list")],
    )
    result = await run(MEDIAN, model, rounds=1)
    assert result.verdict == "unverified" and "TypeError" in result.failures[0].message


async def test_a_test_that_only_the_old_code_cannot_run_counts(run):
    model = ScriptedModel(
        read=[reading("change", interface="def fee(total): ...\ndef tax(total): ...")],
        write=[function("tax(total)", "return total * 5")],
        design=[asserts("fee(3) == 6", "tax(3) == 15")],
    )
    result = await run(f"Add a tax:\n{function('fee(total)', 'return total * 2')}", model, rounds=1)
    assert (result.verdict, result.set_aside) == ("verified", ())


async def test_a_test_that_empty_code_passes_counts_once_a_repair_fails_it(run):
    untouched = fenced(
        "def test_untouched():\n    xs = [3, 1, 2]\n    median(xs)\n    assert xs == [3, 1, 2]"
    )
    model = ScriptedModel(
        read=[reading("fix")],
        write=[UPPER_BY_LIBRARY],
        repair=[starting_with(BY_LIBRARY, "numbers.sort()")],
        design=[f"{THOROUGH}\n{untouched}"],
        review=[works_it_out],
    )
    result = await run(f"Fix this:\n{documented(UPPER)}", model, rounds=2)
    assert result.verdict == "unverified" and result.failures


async def test_tests_that_empty_code_passes_do_not_outnumber_those_set_aside(run):
    void = (f"median([{n}]) != 99" for n in range(3))
    suite = asserts("median([1, 2]) == 1.5", "median([1, 3]) == 3", "median([2, 4]) == 4", *void)
    result = await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite]), rounds=1)
    assert result.verdict == "unverified" and "More than half" in result.message


async def test_the_original_overrules_a_generated_test_but_not_the_users_example(run):
    suite = asserts(*ODD_LISTS, "median([2, 4]) == 3")
    model = ScriptedModel(
        read=[reading("refactor")], write=[UPPER_BY_LIBRARY], design=[suite], inputs=[LISTS]
    )
    result = await run(f"Tidy this:\n{UPPER}\nmedian([1, 2]) -> 1.5", model, rounds=1)

    assert (result.verdict, [failure.kind for failure in result.failures]) == ("unverified", ["example"])
    assert [aside.test for aside in result.set_aside] == ["median([2, 4]) == 3"]
    assert not model.asked("review")


async def test_an_original_that_meets_a_limit_does_not_overrule_a_test(run):
    model = ScriptedModel(
        read=[reading("refactor")],
        write=[function("depth(n)", "return min(n, 999)")],
        design=[asserts("depth(2) == 2", "depth(5000) == 5000")],
        inputs=[generator("return f'depth({rng.randint(0, 99)})'")],
        review=[says("5000")],
    )
    original = function("depth(n)", "return 1 + depth(n - 1) if n else 0")
    result = await run(f"Tidy this:\n{original}", model, rounds=1)
    assert result.verdict == "unverified" and "5000" in result.failures[0].message


async def test_an_example_that_passes_only_sometimes_is_never_set_aside(run):
    leaky = function("median(numbers, seen=[])", "seen += numbers", "return sorted(seen)[len(seen) // 2]")
    request = f"{MEDIAN}\nmedian([9]) -> 9\nmedian([1]) -> 1"
    result = await run(request, ScriptedModel(write=[leaky], design=[THIN]), rounds=1)

    assert result.verdict == "unverified" and "example" in {failure.kind for failure in result.failures}
    assert {aside.reason for aside in result.set_aside} == {"It passes only sometimes."}


@pytest.mark.parametrize("where", ["code", "test"])
async def test_what_uses_chance_is_run_seven_more_times(run, monkeypatch, where):
    real, runs = Executor.run, []

    async def counted(self, files, cases, **how):
        runs.append(not how)
        return await real(self, files, cases, **how)

    monkeypatch.setattr(Executor, "run", counted)
    program = starting_with(MEAN_OF_TWO, "import random") if where == "code" else MEAN_OF_TWO
    suite = THOROUGH + ("\n" + asserts("median(list(set([4]))) == 4")) * (where == "test")
    await run(MEDIAN, ScriptedModel(write=[program], design=[suite]), rounds=1)
    assert sum(runs) >= 7


@pytest.mark.parametrize("value", ["3", "'ab'"])
async def test_a_fix_that_singles_out_the_users_example_is_not_verified(run, value):
    body = "return n + n"
    model = ScriptedModel(
        read=[reading("fix")],
        write=[function("twice(n)", f"if n == {value}: return 0", body)],
        design=[asserts(f"twice({value} * 2) == {value} * 4")],
    )
    request = f"twice({value}) should return 0\n{function('twice(n)', body)}"
    result = await run(request, model, rounds=1)
    assert result.verdict == "unverified" and "singles out" in result.failures[0].message


async def test_a_doubted_test_that_only_the_witness_passes_holds_up_a_review(run):
    model = ScriptedModel(read=[reading("review")], write=[BY_LIBRARY], design=[THOROUGH], inputs=[ODD_ONLY])
    result = await run(f"Is this right?\n{UPPER}", model, rounds=1)
    assert result.verdict == "unverified" and "An independent program passes" in result.message


async def test_programs_that_answer_no_generated_input_for_lack_of_a_service_are_partial(run):
    programs = [starting_with(one, "if not numbers: raise OSError") for one in (MEAN_OF_TWO, BY_LIBRARY)]
    model = ScriptedModel(
        read=[reading("write", interface="def median(numbers): ...", not_run=["the service"])],
        write=programs,
        design=[THOROUGH],
        inputs=[generator("return 'median([])'")],
    )
    result = await run("A median, which asks a service where it has no numbers.", model, rounds=1)
    assert (result.verdict, result.not_run) == (
        "partial",
        ("the service", "a comparison with another program"),
    )


async def test_programs_that_all_single_out_the_users_example_are_not_verified(run):
    program = starting_with(UPPER, "if numbers == [4, 8]: return 6")
    result = await run(
        f"{MEDIAN}\nmedian([4, 8]) -> 6", ScriptedModel(write=[program], design=[THIN]), rounds=1
    )
    assert result.verdict == "unverified" and "singles out" in result.failures[0].message


async def test_a_third_program_is_heard_where_two_part_at_an_edge(run):
    model = ScriptedModel(
        write=[function("size(n)", "return n"), function("size(n)", "return n or 1")],
        design=[asserts("size(2) == 2", "size(5) == 5", "size(7) == 7", "size(9) == 9", "size(4) == 4")],
    )
    await run("def size(n: int) -> int:\n    '''The size of a positive number.'''", model, rounds=2)
    assert "share a misreading" in model.asked("write")[2]


@pytest.mark.parametrize(("test", "heard"), [("median([1, 3]) == 3", 3), ("median([]) == 0", 4)])
async def test_it_takes_one_more_program_to_overrule_a_test_by_crashing(run, test, heard):
    programs = [MEAN_OF_TWO.replace("half", name) for name in ("half", "mid", "at", "centre")]
    model = ScriptedModel(write=programs, design=[asserts(*ODD_LISTS, test)], inputs=[LISTS])
    result = await run(MEDIAN, model)
    assert (result.verdict, len(model.asked("write"))) == ("verified", heard)


async def test_a_threshold_that_is_also_the_users_example_is_not_singled_out(run):
    model = ScriptedModel(
        read=[reading("fix")],
        write=[function("fee(total)", "return 5 if total < 50 else 0")],
        design=[asserts("fee(10) == 5", "fee(49) == 5", "fee(70) == 0")],
    )
    result = await run(f"fee(50) should return 0\n{function('fee(total)', 'return 5')}", model, rounds=1)
    assert result.verdict == "verified"


async def test_a_test_that_keeps_its_file_from_loading_is_set_aside(run):
    broken = fenced("from statistics import middle\ndef test_same():\n    assert median([1]) == middle([1])")
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[f"{THOROUGH}\n{broken}"])
    result = await run(MEDIAN, model, rounds=1)
    assert result.verdict == "verified" and "cannot run" in result.set_aside[0].reason


async def test_too_few_valid_inputs_are_asked_for_again_before_programs_are_said_to_agree(run):
    few = generator("return f'median([{size}])' if size < 1 else f'median({rng.randint(0, 999)})'")
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO], design=[THIN], inputs=[few, LISTS])
    result = await run(MEDIAN, model, rounds=2)
    assert "Too few of its inputs are valid" in model.asked("inputs")[1]
    assert result.verdict != "verified"
