"""A model's replies are taken as they were written."""

import re

import pytest

from agentcoder.agents.models.factory import open_model
from tests.agents.engine.stories import asserts, function
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading, rulings
from tests.servers.model import ModelServer

TWICE = function("twice(n)", "return n + n")


@pytest.fixture
def over_http(run):
    """Reasoning is taken off a reply as it arrives from an endpoint."""

    async def over_http(text, model):
        async with ModelServer(model) as server, open_model(server.config) as endpoint:
            return await run(text, endpoint)

    return over_http


async def test_a_test_may_hold_the_tags_of_reasoning(over_http):
    code = function("visible(text)", 'return text.rpartition("</think>")[2]')
    tests = asserts('visible("<think>a</think>b") == "b"', 'visible("c") == "c"')
    result = await over_http(
        "Drop the thinking", ScriptedModel(write=[code], design=[f"<think>Hm.</think>\n{tests}"])
    )
    assert (result.verdict, sum(result.evidence.passed.values())) == ("verified", 2)
    assert '"<think>a</think>b"' in result.tests


async def test_only_the_final_channel_counts(over_http):
    def channels(draft, final):
        return [
            f"<|channel|>analysis<|message|>{draft}<|end|><|start|>assistant<|channel|>final<|message|>{final}"
        ]

    model = ScriptedModel(
        read=channels(reading("decline"), reading("write", interface="def twice(n): ...")),
        write=channels(function("twice(n)", "return n * n"), TWICE),
        design=channels(asserts("twice(3) == 9"), asserts("twice(3) == 6")),
    )
    result = await over_http("Double a number", model)
    assert (result.verdict, fenced(result.code), result.set_aside) == ("verified", TWICE, ())


async def test_a_review_that_cannot_give_one_result_leaves_the_case_open(run):
    def review(prompt):
        return "I cannot provide a single result.\n" + rulings(finding="open", question="Is text doubled?")(
            prompt
        )

    tests = asserts("twice(3) == 6", "twice(0) == 0", "twice('1') == 2")
    result = await run("Double a number", ScriptedModel(write=[TWICE], design=[tests], review=[review]))
    assert (result.verdict, result.question.input) == ("question", "twice('1')")


NOW = "export async function stamp(text) {\n  return `${Date.now() + 1} ${text}`;\n}\n"
WITH_PARAMETER = """
function stub(t) {
  t.mock.method(Date, "now", () => 5);
}

test("stamps", async (t) => {
  stub(t);
  assert.equal(await stamp("a"), "6 a");
});
"""
EACH = 'it.each(["a", "b"])("ends in %s", async (text) => assert.ok((await stamp(text)).endsWith(text)));'


@pytest.mark.parametrize("suites", [[WITH_PARAMETER], [EACH, WITH_PARAMETER]], ids=["parameter", "each"])
async def test_a_test_runs_as_written_or_goes_back_to_the_designer(run, sandbox, suites):
    await require(sandbox, "javascript")
    model = ScriptedModel(read=[reading("test")], design=[fenced(suite, "js") for suite in suites])
    result = await run(f"Write tests\n{fenced(NOW, 'js')}", model)
    assert (result.verdict, result.failures) == ("verified", ())
    assert WITH_PARAMETER.partition("\n\n")[2] in result.tests


HELPED = "def run(n):\n    return [twice(n), twice(-n)]\n\n"


def suite(helper, **tests):
    return fenced(
        helper + "\n\n".join(f"def test_{name}():\n    assert {check}" for name, check in tests.items())
    )


async def test_a_corrected_test_keeps_the_helper_of_its_suite(run):
    corrected = "def test_signs():\n    assert run(2) == [4, -4]"
    model = ScriptedModel(
        write=[TWICE],
        design=[suite(HELPED, signs="run(2) == [4, 4]", zero="twice(0) == 0", one="twice(1) == 2")],
        review=[rulings({"test_signs": {"test": corrected}})],
    )
    result = await run("Double a number", model)
    assert (result.verdict, corrected in result.tests, HELPED.strip() in result.tests) == (
        "verified",
        True,
        True,
    )


async def test_two_suites_make_one_file_without_numbered_names(run):
    first = ScriptedModel(write=[TWICE], design=[suite(HELPED, edge="run(2) == [4, -4]")])
    parent = await run("Double a number", first)
    clashing = suite("def run(n):\n    return twice(n)\n\n", edge="run(None) == 0")
    model = ScriptedModel(
        write=[function("twice(n)", "return n + n if n else 0")],
        design=[clashing, suite("", none_counts_as_zero="twice(None) == 0")],
    )
    result = await run("None counts as zero", model, parent=parent)
    assert result.verdict == "verified"
    assert sorted(re.findall(r"def (\w+)", result.tests)) == ["run", "test_edge", "test_none_counts_as_zero"]
    assert HELPED.strip() in model.asked("design")[0]
