"""Code that was verified before: reused for a new request, or checked again."""

import pytest

from agentcoder.agents.request import Known, Request
from tests.agents.engine.stories import (
    BY_LIBRARY,
    MEAN_OF_TWO,
    MEDIAN,
    ODD_LISTS,
    THOROUGH,
    UPPER,
    UPPER_BY_LIBRARY,
    asserts,
    purposes,
    works_it_out,
)
from tests.scripted import ScriptedModel


@pytest.fixture
async def saved(run):
    return await run(MEDIAN, ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[THOROUGH]))


def knowing(result, text=MEDIAN, **more):
    return Request(text=text, known=(Known(id="saved", result=result),), **more)


def with_work(result, **changes):
    return result.model_copy(update={"work": result.work.model_copy(update=changes)})


async def test_known_code_is_reused_under_the_new_name(run, saved):
    model = ScriptedModel(design=[THOROUGH.replace("median", "middle")])
    result = await run(knowing(saved, MEDIAN.replace("median", "middle")), model)
    assert (result.verdict, result.reused, result.name) == ("verified", "saved", "middle")
    assert purposes(model) == ["design"]


async def test_known_code_that_fails_a_new_test_is_not_reused_and_the_tests_are_paid_for_once(run, saved):
    suite = asserts(*ODD_LISTS, "median([1, 2]) == 2")
    model = ScriptedModel(write=[UPPER, UPPER_BY_LIBRARY], design=[suite])
    result = await run(knowing(saved), model)
    assert (result.verdict, result.reused, len(model.asked("design"))) == ("verified", None, 1)
    assert result.code.strip() in UPPER


async def test_known_code_that_fails_a_new_example_is_not_reused(run, saved):
    model = ScriptedModel(write=[UPPER, UPPER_BY_LIBRARY], design=[asserts(*ODD_LISTS)])
    result = await run(knowing(saved, f"{MEDIAN}\nmedian([1, 2]) -> 2"), model)
    assert (result.verdict, result.reused) == ("verified", None)


async def test_a_test_that_its_designer_corrects_does_not_prevent_reuse(run, saved):
    model = ScriptedModel(design=[asserts(*ODD_LISTS, "median([1, 3]) == 77")], review=[works_it_out])
    result = await run(knowing(saved), model)
    assert (result.verdict, result.reused, len(result.set_aside)) == ("verified", "saved", 1)


async def test_a_recheck_needs_no_model_and_keeps_the_files(run, saved):
    model = ScriptedModel()
    result = await run(knowing(saved, "", recheck=True), model)
    assert (result.verdict, result.goal, result.files, model.prompts) == (
        "verified",
        "write",
        saved.files,
        [],
    )


async def test_a_recheck_believes_nothing_of_the_stored_verdict(run, saved):
    files = saved.work.files
    broken = with_work(saved, files=files.having(files.main, files.code.replace("~half", "half")))
    for stored in (broken, with_work(saved, cases=())):
        assert (await run(knowing(stored, "", recheck=True), ScriptedModel())).verdict == "unverified"
