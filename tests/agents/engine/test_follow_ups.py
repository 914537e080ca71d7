"""What a later message keeps of the last result, and what it overrules."""

import pytest

from agentcoder.agents.evidence.ledger import MOST_DELIVERED
from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.reading import follow_up, inherited_tests
from tests.agents.engine.stories import asserts, function
from tests.agents.reading.helpers import MEAN, read, read_by, request, result_of
from tests.scripted import ScriptedModel, fenced, reading, rulings

DOUBLE = function("double(n)", "return n + n")
TESTS = ("double(1) == 2", "double(5) == 10", "double(-3) == -6")
NEVER_BELOW_ZERO = function("double(n)", "return max(0, n + n)")
_parents = []


@pytest.fixture
async def parent(run):
    if not _parents:
        read = reading("write", interface="def double(n): ...", assumptions=["It takes whole numbers."])
        model = ScriptedModel(read=[read], write=[DOUBLE], design=[asserts(*TESTS)])
        text = "Double a number: double(2) -> 4, double(-1) -> -2"
        _parents.append(await run(request(text, {"numbers.csv": "1\n"}), model))
    return _parents[0]


def shown(result):
    return {case.shown for case in result.work.cases}


async def test_a_change_keeps_the_examples_and_tests_that_still_apply(run, parent):
    model = ScriptedModel(
        read=[reading("change")],
        write=[NEVER_BELOW_ZERO],
        design=[asserts("double(-9) == 0")],
        review=[rulings({"double(-3)": {"result": "0", "grounds": "Never go below zero"}})],
    )
    result = await run("Never go below zero, so double(-1) -> 0", model, parent=parent)
    kept, changed = {"double(2) == 4", *TESTS[:2]}, {f"double({n}) == 0" for n in (-1, -3, -9)}
    assert (result.verdict, shown(result)) == ("verified", kept | changed)
    assert "It takes whole numbers." in result.assumptions


async def test_a_change_that_breaks_an_earlier_example_is_not_verified(run, parent):
    model = ScriptedModel(
        read=[reading("change")], write=[NEVER_BELOW_ZERO], design=[asserts("double(0) == 0")]
    )
    result = await run("Add a comment", model, parent=parent, rounds=1)
    assert (result.verdict, result.failures[0].test) == ("unverified", "double(-1) == -2")


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("double( -1 ) -> 0", {}),
        ("minus one gives none", {"examples": [{"quote": "minus one", "test": "assert double(-1) == 0"}]}),
        ("never negative", {"outdated": ["double(-1) returns -2"]}),
    ],
)
async def test_a_later_message_overrules_an_example(parent, text, keys):
    examples = [*map(str, (await read(request(text, parent=parent), "change", **keys)).brief.examples)]
    assert "double(2) returns 4" in examples
    assert "double(-1) returns -2" not in examples


async def test_examples_and_tests_follow_a_new_name(run, parent):
    renamed = function("twice(n)", "return n + n")
    model = ScriptedModel(
        read=[reading("change", interface="def twice(n): ...")],
        write=[f"{renamed}\nREMOVES: double"],
        design=[asserts("twice(0) == 0")],
    )
    result = await run("rename it to twice", model, parent=parent)
    assert (result.verdict, fenced(result.code)) == ("verified", renamed)
    assert shown(result) > {test.replace("double", "twice") for test in shown(parent)}


async def test_what_a_new_signature_refuses_is_let_go(parent):
    asked = request("add a factor, so double(2, 3) -> 6", parent=parent)
    spec = await read(asked, "change", interface="def double(n, factor): ...")
    assert ([one.call for one in spec.brief.examples], inherited_tests(asked, spec)) == (["double(2, 3)"], ())


async def test_the_number_of_an_option_settles_a_question_without_a_reading(run):
    first = ScriptedModel(write=[DOUBLE], design=[asserts(*TESTS[:2])])
    asked = await run("Double it: double(-1) -> -2, double(-1) -> 0", first)
    model = ScriptedModel(write=[NEVER_BELOW_ZERO], design=[asserts("double(-4) == 0")])
    result = await run("2", model, parent=asked)
    assert (asked.question.options, result.verdict, model.asked("read")) == (("-2", "0"), "verified", [])
    assert [str(example) for example in result.work.spec.brief.examples] == ["double(-1) returns 0"]


@pytest.mark.parametrize(
    ("text", "goal", "code"),
    [("Now average a list", "write", ""), (f"Now fix this\n{fenced(MEAN)}", "fix", MEAN)],
)
async def test_an_unrelated_request_inherits_nothing(run, parent, text, goal, code):
    model = ScriptedModel(
        read=[reading(goal, interface="def mean(values): ...")],
        write=[fenced(MEAN.replace("//", "/"))],
        design=[asserts("mean([1, 2]) == 1.5")],
    )
    result = await run(text, model, parent=parent)
    assert (result.verdict, set(result.files)) == ("verified", {"mean.py", "test_mean.py"})
    assert (shown(result), result.work.spec.given.code) == ({"mean([1, 2]) == 1.5"}, code)
    assert not any("ouble" in one or "whole numbers" in one for one in model.asked("write", "design"))


async def test_new_code_that_builds_on_the_last_result_hears_of_it(parent):
    asked = request("Now the inverse of double", parent=parent)
    spec = await read(asked, "write", interface="def half(n): ...")
    assert ("Double a number" in spec.brief.intent, list(spec.given.texts)) == (True, ["numbers.csv"])
    assert (spec.brief.examples, inherited_tests(asked, spec)) == ((), ())


async def test_a_long_thread_stays_bounded(run, parent):
    """Each follow-up adds an example and a test. Only the last is worked on, since that takes time."""
    sizes = []
    for turn in range(100, 140):
        asked = request(f"Mind this one too: double({turn}) -> {turn * 2}", parent=parent)
        model = ScriptedModel(read=[reading("change")])
        spec = await read_by(model, asked)
        new = suites.cases_in(
            f"assert double(-{turn}) == -{turn * 2}", spec.brief.interface, LANGUAGES["python"]
        )
        parent = result_of(spec, cases=(*new, *inherited_tests(asked, spec)))
        sizes.append(len(model.asked("read")[0]) + len(spec.brief.model_dump_json()))
    assert sizes[-1] == sizes[-5]
    model = ScriptedModel(read=[reading("change")], write=[function("double(n)", "return 2 * (n or 0)")])
    result = await run("Now double(None) -> 0", model, parent=parent)
    assert (result.verdict, "double(139) == 278" in shown(result)) == ("verified", True)
    assert len(result.work.cases) == 1 + follow_up.MOST_EXAMPLES + MOST_DELIVERED
    for prompt in model.asked("write", "design"):
        assert ("Double a number" in prompt, "double(101) ->" in prompt) == (True, False)
