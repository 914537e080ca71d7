"""What the programmer adds after its code is no part of the program, and its examples are run."""

from hypothesis import given
from hypothesis import strategies as st

from agentcoder.agents.roles.programmer import _without_advice
from tests.agents.reading.helpers import request
from tests.scripted import ALSO_RIGHT, REQUEST, RIGHT, TESTS, ScriptedModel, fenced, reading

INTERFACE = "def batches(items: list, size: int) -> list[list]: ..."


def advising(advice):
    return ScriptedModel(
        read=[reading("write", interface=INTERFACE)],
        write=[f"{RIGHT}\n**ADVICE:** {advice}", f"{ALSO_RIGHT}\n**ADVICE:** {advice}"],
        design=[TESTS],
    )


async def test_an_example_goes_on_from_the_delivered_code(run):
    advice = f"Call it like this:\n{fenced('print(batches([1, 2, 3], 2))')}"
    result = await run(REQUEST, advising(advice))
    assert (result.verdict, result.advice) == ("verified", advice)
    assert [(one.status, one.output) for one in result.samples] == [("ran", "[[1, 2], [3]]\n")]
    assert "print" not in result.code


async def test_an_example_that_opens_the_advice_makes_one_program_with_the_code(run):
    result = await run(REQUEST, advising(f"\n{fenced('print(batches([1, 2, 3], 2))')}\nIt slices."))
    [whole] = result.samples
    assert whole.code == f"{result.code}\n\nprint(batches([1, 2, 3], 2))" and "print" not in result.code
    assert whole.output == "[[1, 2], [3]]\n" and result.advice.endswith("It slices.")


async def test_advice_whose_example_fails_is_not_given(run):
    result = await run(REQUEST, advising(f"Try:\n{fenced('print(batches([1], 1)[5])')}"))
    assert (result.verdict, result.advice, result.samples) == ("verified", None, ())


async def test_a_teaching_channel_asks_for_no_advice(run):
    model = advising("none")
    result = await run(request(REQUEST).model_copy(update={"hints": True}), model)
    assert result.advice is None and "ADVICE" not in "".join(model.asked("write"))


_lines = st.lists(st.sampled_from(["x = 1", "ADVICE: no", "# ADVICE: no", ""]), min_size=1).map("\n".join)


@given(_lines, st.sampled_from(["ADVICE:", "**ADVICE**:", "## ADVICE:"]))
def test_the_program_and_its_notes_are_kept_whole(code, label):
    program = fenced(f"pass\n{code}")
    text, advice = _without_advice(f"{program}\n{label} Use it.\n{fenced('f()')}\nDISPUTES: test_a")
    assert (text.split(), advice) == (f"{program} DISPUTES: test_a".split(), f"Use it.\n{fenced('f()')}")
