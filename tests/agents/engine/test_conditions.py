"""Each condition of `verified`, with all the others met."""

import pytest

from agentcoder.agents.evidence.mutants import Mutant
from agentcoder.agents.verdict import NO_REAL_TEST
from tests.agents.engine.stories import (
    BY_LIBRARY,
    MEAN_OF_TWO,
    MEDIAN,
    ODD_LISTS,
    THOROUGH,
    UPPER,
    UPPER_BY_LIBRARY,
    asserts,
    function,
    generator,
    says,
)
from tests.scripted import ScriptedModel, fenced, reading, rulings


def extended(program, more):
    return f"{program.removesuffix('```')}{more}\n```"


async def test_a_reply_without_a_program_is_not_verified_and_says_so(run):
    result = await run(MEDIAN, ScriptedModel(write=["No code today."], design=[THOROUGH]))
    assert (result.verdict, result.code) == ("unverified", None)
    assert "no usable program" in result.message


async def test_agreement_does_not_make_up_for_a_designer_that_wrote_nothing(run):
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=["No tests today."])
    result = await run(f"{MEDIAN}\nmedian([4, 8, 6]) -> 6", model, rounds=1)
    assert result.verdict == "unverified"
    assert "No generated test" in result.message


async def test_agreement_on_a_few_inputs_does_not_make_up_for_tests_that_repeat_the_example(run):
    request = "def flip(on: bool) -> bool:\n    '''The opposite.'''\nflip(True) -> False"
    programs = [function("flip(on)", "return not on"), function("flip(on)", "return on is False")]
    result = await run(request, ScriptedModel(write=programs, design=[asserts("flip(True) == False")]))
    assert result.verdict == "unverified"


async def test_tests_that_only_expect_errors_verify_nothing(run):
    suite = fenced("import pytest\ndef test_none():\n    with pytest.raises(ValueError):\n        median([])")
    model = ScriptedModel(write=[function("median(numbers)", "return max(numbers)")], design=[suite])
    result = await run(MEDIAN, model, strategy="paper")
    assert (result.verdict, result.message) == ("unverified", NO_REAL_TEST)

    model = ScriptedModel(write=[BY_LIBRARY], design=[extended(suite, "assert median([1, 3]) == 2")])
    assert (await run(MEDIAN, model, strategy="paper")).verdict == "verified"


async def test_tests_that_pass_apart_must_also_pass_together(run):
    leaky = function("median(numbers, seen=[])", "seen += numbers", "return sorted(seen)[len(seen) // 2]")
    result = await run(MEDIAN, ScriptedModel(write=[leaky], design=[asserts(*ODD_LISTS)]), strategy="paper")
    assert result.verdict == "unverified"
    assert result.failures


async def test_a_crash_where_the_designer_twice_expected_a_result_is_not_verified(run):
    suite = asserts(*ODD_LISTS, "median([]) == 0")
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite], review=[says("1")])
    result = await run(MEDIAN, model, rounds=1)
    assert result.verdict == "unverified"
    assert "median([]) raises" in result.message


@pytest.mark.parametrize(("wrong", "verdict"), [(3, "verified"), (4, "unverified")])
async def test_half_of_the_tests_may_be_set_aside_and_no_more(run, wrong, verdict):
    suite = asserts(*ODD_LISTS, *(f"median([{n}, {n + 2}]) == 99" for n in range(wrong)))
    result = await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[suite]), rounds=1)
    assert result.verdict == verdict


async def test_a_program_that_fails_the_users_example_cannot_vouch_for_a_test(run):
    suite = asserts(*ODD_LISTS, "median([1, 3]) == 3")
    model = ScriptedModel(write=[UPPER, MEAN_OF_TWO, BY_LIBRARY], design=[suite])
    result = await run(f"{MEDIAN}\nmedian([2, 4]) -> 3", model)
    assert result.verdict == "verified"
    assert [aside.test for aside in result.set_aside] == ["median([1, 3]) == 3"]


async def test_a_function_that_was_asked_for_and_never_called_makes_it_partial(run):
    request = fenced(f"{MEDIAN}\n\ndef largest(numbers):\n    '''The largest.'''")
    program = extended(MEAN_OF_TWO, "def largest(numbers):\n    return max(numbers)")
    result = await run(request, ScriptedModel(write=[program], design=[THOROUGH]), strategy="paper")
    assert (result.verdict, result.not_run) == ("partial", ("largest, which no test calls",))


async def test_code_that_reaches_for_the_network_is_partial_though_the_request_never_said_so(run):
    program = function(
        "median(numbers)",
        "import statistics, urllib.request",
        "if not numbers: urllib.request.urlopen('http://example.invalid')",
        "return statistics.median(numbers)",
    )
    result = await run(MEDIAN, ScriptedModel(write=[program], design=[THOROUGH]), strategy="paper")
    assert (result.verdict, result.not_run) == ("partial", ("the live network service",))


@pytest.mark.parametrize(
    ("test", "review"),
    [("median([]) == 0", rulings()), ("median([1, 3]) == 0", says("1"))],
)
async def test_one_doubt_of_the_designer_or_two_that_name_other_results_do_not_block(run, test, review):
    model = ScriptedModel(
        write=[MEAN_OF_TWO, BY_LIBRARY], design=[asserts(*ODD_LISTS, test)], review=[review]
    )
    assert (await run(MEDIAN, model, rounds=1)).verdict == "verified"


async def test_a_third_program_is_heard_before_two_overrule_a_test(run):
    programs = [UPPER, UPPER_BY_LIBRARY, MEAN_OF_TWO, BY_LIBRARY]
    result = await run(MEDIAN, ScriptedModel(write=programs, design=[THOROUGH]))
    assert (result.verdict, result.set_aside) == ("verified", ())
    assert result.code.strip() in MEAN_OF_TWO + BY_LIBRARY

    model = ScriptedModel(
        write=[MEAN_OF_TWO, BY_LIBRARY], design=[asserts(*ODD_LISTS, "median([1, 3]) == 3")]
    )
    assert (await run(MEDIAN, model)).verdict == "verified"
    assert len(model.asked("write")) == 4  # two more are asked for at most, even if they bring nothing new


@pytest.mark.parametrize(("shape", "verdict"), [("function", "verified"), ("class", "partial")])
async def test_only_code_of_several_parts_is_partial_for_lines_that_no_test_reached(run, shape, verdict):
    idle = "".join(f"        x{n} = {n}\n" for n in range(9))
    request, program, test = {
        "function": (
            "def size(a):\n    '''Its length.'''",
            f"def size(a):\n    if a is None:\n{idle}    return len(a)",
            "size([1]) == 1",
        ),
        "class": (
            "class Box:\n    def size(self):\n        '''One.'''",
            f"class Box:\n    def size(self):\n        return 1\n    def other(self):\n{idle}",
            "Box().size() == 1",
        ),
    }[shape]
    model = ScriptedModel(read=[reading("write")], write=[fenced(program)], design=[asserts(test)])
    assert (await run(request, model, strategy="paper", measure=shape == "function")).verdict == verdict


@pytest.mark.parametrize(
    "first", [asserts("median([1, 3]) == 3", "median([2, 4]) == 4"), asserts("median([7]) == 7")]
)
async def test_another_suite_is_written_where_too_few_tests_remain(run, first):
    model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[first, THOROUGH])
    result = await run(f"{MEDIAN}\nmedian([7]) -> 7", model)
    assert (result.verdict, len(model.asked("design"))) == ("verified", 2)


async def test_a_part_that_cannot_run_makes_it_partial(run):
    contract = "def median(numbers):\n    '''The middle.'''\ndef main():\n    '''Show it.'''"
    window = (
        "def main():\n    import tkinter\n    tkinter.Tk().mainloop()\nif __name__ == '__main__':\n    main()"
    )
    model = ScriptedModel(
        read=[reading("write", interface=contract, not_run=["the window"])],
        write=[extended(program, window) for program in (MEAN_OF_TWO, BY_LIBRARY)],
        design=[THOROUGH],
    )
    result = await run("Show a list's median in a window", model)

    assert (result.verdict, result.not_run) == ("partial", ("the window",))
    assert "__main__" in result.code


def in_a_test(*steps):
    return fenced("\n    ".join(("import pytest\ndef test_it():", *steps)))


@pytest.mark.parametrize(
    "suite",
    [
        in_a_test("with pytest.raises(ValueError):", "    median([])"),
        in_a_test("with pytest.raises(ValueError):", "    median([])") + asserts("median([1]) * 0 == 0"),
        in_a_test("numbers = [1, 2]", "assert median(numbers) * 0 == 0"),
        in_a_test("numbers = [1, 2]", "assert abs(median(numbers) * 0) == 0"),
        in_a_test("numbers = [1, 2]", "for _ in numbers:", "    assert median(numbers) * 0 == 0"),
    ],
    ids=["an error", "an error and no result", "thrown away", "thrown away in a call", "in a loop"],
)
async def test_a_test_that_names_no_result_does_not_verify_wrong_code(run, suite):
    wrong = function("median(numbers)", "if numbers:", "    return numbers[0] + 1", "return max(numbers)")
    result = await run(MEDIAN, ScriptedModel(write=[wrong], design=[suite]), strategy="paper")
    assert (result.verdict, result.failures) == ("unverified", ())


async def test_a_fix_is_not_verified_by_the_example_and_tests_that_the_old_code_passes_too(run):
    wrong = UPPER.replace("ordered[half]", "ordered[half] - 0.5")
    model = ScriptedModel(read=[reading("fix")], write=[wrong], design=[asserts("median([1, 2]) * 0 == 0")])
    result = await run(f"median([1, 2]) should return 1.5\n{UPPER}", model, rounds=1)
    assert (result.verdict, result.message) == ("unverified", NO_REAL_TEST)


def unreached(count, margin="    "):
    return "".join(f"{margin}x{n} = {n}\n" for n in range(count))


@pytest.mark.parametrize(("idle", "verdict"), [(1, "verified"), (2, "partial")])
async def test_the_tests_must_reach_three_in_five_lines_of_an_edit(run, idle, verdict):
    edit = f"def size(a):\n    if a is None:\n{unreached(idle, ' ' * 8)}    return len(a)"
    model = ScriptedModel(read=[reading("fix")], write=[fenced(edit)], design=[asserts("size([1]) == 1")])
    result = await run(f"Fix this:\n{function('size(a)', 'return 0')}", model, rounds=1)
    assert result.verdict == verdict


async def test_two_new_functions_are_partial_for_lines_that_no_test_reached(run):
    request = fenced(
        "def size(a: list) -> int:\n    '''Its length.'''\ndef top(a: list) -> int:\n    '''Its top.'''"
    )
    program = f"def size(a):\n    if a is None:\n{unreached(9, ' ' * 8)}    return len(a)\n"
    program += "def top(a):\n    return max(a)"
    model = ScriptedModel(write=[fenced(program)], design=[asserts("size([1]) == 1", "top([2]) == 2")])
    result = await run(request, model, strategy="paper")
    assert result.verdict == "partial" and "no test reached" in result.not_run[0]


GRADE = function(
    "grade(n)", "'''Points for a score.'''", "if n < 10:", "    return 0", "return n * 3 + n // 7 - 2"
)
SAME_GRADE = GRADE.replace("n * 3", "3 * n")
MANY_GRADES = generator("return f'grade({rng.randint(0, 99)})'")
ONE_GRADE = generator("return 'grade(2)'")


@pytest.mark.parametrize("inputs", ["", MANY_GRADES], ids=["near", "made"])
@pytest.mark.parametrize("goal", ["write", "change", "review"])
async def test_tests_that_miss_most_deliberate_faults_verify_nothing(run, goal, inputs):
    given = {"write": "", "change": function("grade(n)", "return -1"), "review": GRADE}[goal]
    suite = asserts("grade(1) == 0", "grade(50) * 0 == 0")
    read = reading(goal, interface="def grade(n): ...")
    model = ScriptedModel(read=[read], write=[GRADE, SAME_GRADE], design=[suite], inputs=[inputs])
    result = await run(f"Points for a score.\n{given}", model, rounds=1)
    assert result.verdict == "unverified" and "too weak" in result.message


@pytest.mark.parametrize("goal", ["fix", "change", "test", "review"])
async def test_the_users_code_is_not_verified_either_with_most_tests_set_aside(run, goal):
    given = UPPER if goal in ("fix", "change") else BY_LIBRARY
    suite = asserts("median([1, 2]) == 1.5", "median([1, 3]) == 99", "median([2, 4]) == 99")
    model = ScriptedModel(read=[reading(goal)], write=[MEAN_OF_TWO], design=[suite])
    result = await run(f"The median:\n{given}", model, rounds=1)
    assert result.verdict == "unverified" and "More than half" in result.message


@pytest.mark.parametrize(
    ("inputs", "caught", "verdict"),
    [
        (MANY_GRADES, 2, "unverified"),
        (MANY_GRADES, 3, "verified"),
        (ONE_GRADE, 2, "unverified"),
    ],
    ids=["two", "three", "two, with few inputs"],
)
async def test_the_tests_must_catch_three_in_five_deliberate_faults(
    run, monkeypatch, inputs, caught, verdict
):
    def five_faults(task, files):
        wrong = ["return 1"] * caught + [f"return 0 if n < 10 else {n}" for n in range(5 - caught)]
        return [Mutant(files.having(files.main, f"def grade(n): {one}"), files.main, 1) for one in wrong]

    monkeypatch.setattr("agentcoder.agents.goals.tests.mutants_of", five_faults)
    model = ScriptedModel(write=[GRADE, SAME_GRADE], design=[asserts("grade(1) == 0")], inputs=[inputs])
    assert (await run("Points for a score.", model, rounds=1)).verdict == verdict


@pytest.mark.parametrize("times", [1, 2])
async def test_tests_of_errors_alone_do_not_verify_code_that_refuses_on_purpose(run, times):
    wrong = function("median(numbers)", "if len(numbers) < 1:", "    raise ValueError", "return 0")
    suite = in_a_test(*["with pytest.raises(ValueError):", "    median([])"] * times)
    result = await run(MEDIAN, ScriptedModel(write=[wrong], design=[suite]), strategy="paper")
    assert (result.verdict, result.message) == ("unverified", NO_REAL_TEST)


@pytest.mark.parametrize(
    "steps",
    [
        ("with pytest.raises(ValueError):", "    median([])"),
        ("with pytest.raises(ValueError, match='few'):", "    median([])"),
        ("for none in ([], ()):", "    with pytest.raises(ValueError):", "        median(none)"),
        ("with pytest.raises(ValueError) as caught:", "    median([])", "assert 'few' in str(caught.value)"),
    ],
    ids=["plain", "its words", "in a loop", "caught"],
)
async def test_tests_of_errors_alone_do_not_verify_a_fix_that_refuses_too_much(run, steps):
    wrong = MEAN_OF_TWO.replace(":\n", ":\n    if len(numbers) < 3: raise ValueError('too few')\n", 1)
    model = ScriptedModel(read=[reading("fix")], write=[wrong], design=[in_a_test(*steps)])
    result = await run(f"An empty list should be refused:\n{MEAN_OF_TWO}", model, rounds=1)
    assert (result.verdict, result.message) == ("unverified", NO_REAL_TEST)


async def test_faults_on_a_line_that_nothing_reaches_count_against_the_tests(run):
    program = function(
        "grade(n)", "if n == 123456:", "    return n * 3 + n // 7 - 2 * (n - 5)", "return n + 1"
    )
    model = ScriptedModel(
        write=[program, program.replace("n * 3", "3 * n")],
        design=[asserts("grade(1) == 2", "grade(50) == 51")],
        inputs=[MANY_GRADES],
    )
    result = await run("Points for a score.", model, rounds=1)
    assert result.verdict == "unverified" and "too weak" in result.message
