"""Which programs may bear another out, and which differences between them count."""

import re

import pytest

from tests.agents.engine.stories import MEAN_OF_TWO, MEDIAN, THIN, UPPER, asserts, function, of_type
from tests.scripted import REQUEST, RIGHT, WRONG, ScriptedModel, first_wrong, reading, rulings


def if_empty(step):
    return MEAN_OF_TWO.replace("    ordered =", f"    if not numbers:\n        {step}\n    ordered =")


async def test_a_program_that_is_wrong_at_an_edge_and_differs_elsewhere_is_no_witness(run):
    stranger = WRONG.replace("    return", "    size -= size == 4\n    return")
    result = await run(REQUEST, first_wrong(write=[stranger]), rounds=3)
    assert (result.verdict, result.failures) == ("unverified", ())


@pytest.mark.parametrize(("example", "verdict"), [("", "unverified"), ("batches([], 3) -> []", "verified")])
async def test_a_program_that_fails_an_edge_test_is_a_witness_only_if_that_test_is_sure(
    run, example, verdict
):
    result = await run(
        f"{REQUEST}\n{example}", first_wrong(write=[RIGHT, WRONG], review=[rulings()]), rounds=2
    )
    assert result.verdict == verdict


async def test_a_repair_is_no_witness_for_a_later_repair(run):
    result = await run(
        REQUEST,
        first_wrong(write=[function("batches(items, size)", "return [items]")], repair=[WRONG, RIGHT]),
        rounds=3,
    )
    assert (result.verdict, result.failures) == ("unverified", ())


@pytest.mark.parametrize(
    ("other", "review", "verdict"),
    [
        ("return None", "invalid", "verified"),
        ("return None", "unsure", "question"),
        ("return numbers[0]", "unsure", "verified"),
        ("return numbers[0]", "open", "question"),
        ("raise ValueError", "unsure", "question"),
    ],
)
async def test_a_difference_is_excused_outside_the_request_or_where_one_program_crashes(
    run, other, review, verdict
):
    model = ScriptedModel(
        write=[if_empty(other), if_empty("return 0")], design=[THIN], review=[rulings(finding=review)]
    )
    result = await run(MEDIAN, model, rounds=1)
    assert result.verdict == verdict
    if (review, verdict) == ("unsure", "verified"):
        assert "return 0" in result.code


async def test_a_difference_is_excused_where_the_designers_own_test_allows_both_results(run):
    either = {"finding": "settled", "test": "def test_empty():\n    assert not median([])"}
    model = ScriptedModel(
        write=[if_empty("return None"), if_empty("return 0")], design=[THIN], review=[rulings(**either)]
    )
    assert (await run(MEDIAN, model, rounds=1)).verdict == "verified"


async def test_a_fresh_witness_is_shown_the_confirmed_test_that_the_last_one_failed(run):
    even = "def test_even():\n    assert median([10, 20]) == 15"
    model = ScriptedModel(
        write=[MEAN_OF_TWO, UPPER],
        design=[THIN],
        review=[rulings(finding="settled", test=even, grounds=MEDIAN)],
    )
    await run(MEDIAN, model, rounds=2)
    assert "median([10, 20]) == 15" in model.asked("write")[2]


async def test_code_that_never_ends_on_a_small_test_is_not_put_to_the_generated_inputs(run, events):
    model = ScriptedModel(
        read=[reading("review")],
        write=[MEAN_OF_TWO],
        design=[asserts("median([1]) == 1")],
        review=[rulings(finding="settled", result="1", grounds="the median")],
    )
    endless = function("median(numbers)", "while numbers:", "    pass")
    result = await run(f"Does this give the median?\n{endless}", model)
    assert (result.verdict, len(result.failures), of_type(events, "compared")) == ("unverified", 1, [])


async def test_an_excused_input_does_not_excuse_the_ordinary_ones(run):
    review = rulings({"median([])": {"finding": "invalid"}})
    model = ScriptedModel(write=[UPPER, if_empty("return 0")], design=[THIN], review=[review])
    assert (await run(MEDIAN, model, rounds=1)).verdict == "question"


@pytest.mark.parametrize(("words", "verdict"), [(3, "question"), (7, "verified")])
async def test_a_difference_on_a_space_is_asked_or_where_many_inputs_lack_one_shown(run, words, verdict):
    request = "def variety(text: str) -> int:\n    '''How many different characters it has.'''"
    programs = [
        function("variety(text)", "return len(set(filter(str.isalnum, text)))"),
        function("variety(text)", "return len(set(text))"),
    ]
    suite = asserts(*(f"variety({'abcdefg'[:size]!r}) == {size}" for size in range(1, words + 1)))
    result = await run(request, ScriptedModel(write=programs, design=[suite]), rounds=1, measure=True)
    assert result.verdict == verdict
    assert re.search(
        r"variety\('\w* \w*'\)", result.question.input if result.question else result.assumptions[0]
    )


async def test_a_program_that_is_wrong_on_every_negative_number_is_no_witness(run):
    request = "def size(n: int) -> int:\n    '''The distance from zero.'''\nsize(-3) -> 3"
    programs = [function("size(n)", "return abs(n)"), function("size(n)", "return n")]
    model = ScriptedModel(write=programs, design=[asserts("size(2) == 2", "size(5) == 5")])
    result = await run(request, model, rounds=1)
    assert (result.verdict, result.failures) == ("unverified", ())
