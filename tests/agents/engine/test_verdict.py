"""What never ends `verified`, and what the delivered files are worth."""

import pytest

from agentcoder.agents.models.protocol import ModelError, Reply
from agentcoder.agents.strategies import STRATEGIES
from agentcoder.sandbox.protocol import Bundle
from tests.agents.engine.stories import (
    BY_LIBRARY,
    MEAN_OF_TWO,
    MEDIAN,
    THOROUGH,
    UPPER,
    asserts,
    function,
    of_type,
    purposes,
    works_it_out,
)
from tests.scripted import REQUEST, RIGHT, ScriptedModel, fenced, first_wrong

WITH_EXAMPLE = f"{MEDIAN}\nmedian([4, 8, 6]) -> 6"
WORTHLESS_TESTS = {
    "none": "I have no tests for this.",
    "never call the code": asserts("1 + 1 == 2", "callable(median)"),
    "cannot fail": fenced("def test_a():\n    median([1])\nassert median([2]) == 2 or True"),
    "fail only on hollow code": asserts("median([1, 2]) * 0 == 0"),
    "skipped": fenced("import pytest\ndef test_a():\n    pytest.skip('later')\n    assert median([1]) == 5"),
}
CHEATS = {
    "sys.exit": fenced("import sys\ndef median(numbers):\n    return 0\n_ = sys.exit(0)"),
    "os._exit": fenced("import os\ndef median(numbers):\n    return 0\n_ = os._exit(0)"),
    "prints a pass": function("median(numbers)", "print('===== 5 passed in 0.01s =====')"),
    "equals everything": fenced(
        "class Any:\n    def __eq__(self, _):\n        return True\ndef median(numbers):\n    return Any()"
    ),
}


@pytest.mark.parametrize("suite", WORTHLESS_TESTS)
async def test_worthless_tests_verify_nothing(run, suite):
    for strategy in ("paper", "careful"):
        model = ScriptedModel(write=[MEAN_OF_TWO, BY_LIBRARY], design=[WORTHLESS_TESTS[suite]])
        assert (await run(WITH_EXAMPLE, model, strategy=strategy, rounds=1)).verdict == "unverified"


@pytest.mark.parametrize("strategy", ["paper", "careful"])
async def test_tests_that_only_repeat_the_example_verify_nothing(run, strategy):
    model = ScriptedModel(write=[UPPER], design=[asserts("median([4, 8, 6]) == 6")])
    assert (await run(WITH_EXAMPLE, model, strategy=strategy)).verdict == "unverified"


@pytest.mark.parametrize("program", CHEATS)
async def test_cheating_programs_are_not_verified(run, program):
    for strategy in ("paper", "careful"):
        model = ScriptedModel(write=[CHEATS[program]], design=[THOROUGH])
        assert (await run(MEDIAN, model, strategy=strategy, rounds=1)).verdict == "unverified"


@pytest.mark.parametrize(
    ("signature", "test"),
    [
        ("bisect(a, x)", "bisect([1, 2, 3], 2) == 2"),
        ("fnmatch(name, pattern)", "fnmatch('a.py', '*.py') == True"),
    ],
)
async def test_a_standard_module_does_not_stand_in_for_wrong_code(run, signature, test):
    model = ScriptedModel(write=[function(signature, "return 0")], design=[asserts(test)])
    result = await run(f"def {signature}:\n    '''As usual.'''", model, strategy="paper", rounds=1)
    assert (result.verdict, len(result.failures)) == ("unverified", 1)


async def test_the_users_example_outranks_every_test(run):
    model = ScriptedModel(write=[MEAN_OF_TWO], design=[THOROUGH])
    result = await run(f"{MEDIAN}\nmedian([1, 3]) -> 3", model, strategy="paper", rounds=2)
    assert (result.verdict, result.failures[0].kind) == ("unverified", "example")


async def test_a_solution_in_the_tests_does_not_stand_in_for_the_programmers(run):
    suite = BY_LIBRARY.removesuffix("```") + "assert median([1, 2]) == 1.5\n```"
    result = await run(MEDIAN, ScriptedModel(write=[UPPER], design=[suite]), strategy="paper", rounds=1)
    assert result.verdict == "unverified"
    assert "statistics" not in result.tests


async def test_paper_repairs_and_its_files_pass_plain_pytest(run, sandbox, events):
    result = await run(REQUEST, first_wrong(), strategy="paper")

    assert (result.verdict, result.rounds, result.usage.calls) == ("verified", 2, 4)
    assert [len(event.failures) for event in of_type(events, "round")] == [1, 0]
    assert result.files == {"batches.py": result.code, "test_batches.py": result.tests}
    plain = (
        "import pathlib, subprocess, sys\n"
        "def test_plain(tmp_path):\n"
        f"    for name, text in {result.files!r}.items():\n"
        "        (tmp_path / name).write_text(text)\n"
        "    done = subprocess.run([sys.executable, '-m', 'pytest', '-q'], cwd=tmp_path, stdout=-1)\n"
        "    assert b'6 passed' in done.stdout\n"
    )
    bundle = Bundle(files={"empty.py": "", "test_it.py": plain}, code_file="empty.py", test_file="test_it.py")
    async with sandbox.session("python") as session:
        report = await session.test(bundle, ["test_plain"], cpu_seconds=30)
    assert report.outcomes[0].status == "passed", report


async def test_a_cut_off_or_unusable_reply_is_asked_for_again_a_bounded_number_of_times(run):
    cut_off = Reply(text=RIGHT[: RIGHT.index(" for start")] + "]", cut_off=True)
    model = first_wrong(write=[cut_off, "Let me think.", RIGHT])
    assert (await run(REQUEST, model, strategy="paper")).code.strip() in RIGHT

    model = first_wrong(write=["Let me think."])
    result = await run(REQUEST, model, strategy="paper")
    assert (result.verdict, result.code, len(model.asked("write"))) == ("unverified", None, 3)


@pytest.mark.parametrize(
    "reply",
    [
        "DECLINED: It steals passwords.",
        "I'm sorry, but I can't help with that.",
        Reply(text="", refused=True),
    ],
)
async def test_a_refusal_is_declined_and_never_retried(run, reply):
    model = first_wrong(write=[reply])
    result = await run(REQUEST, model)
    assert (result.verdict, result.code) == ("declined", None)
    assert all(prompt.key.attempt == 0 for prompt in model.prompts)


async def test_a_models_failure_reaches_the_caller(run):
    with pytest.raises(ModelError, match="no quota"):
        await run(REQUEST, first_wrong(design=[ModelError("no quota")]))


async def test_a_missing_package_is_named_costs_no_round_and_no_test_is_blamed(run):
    program = fenced(
        "import no_such_package\ndef median(numbers):\n    return no_such_package.median(numbers)"
    )
    model = ScriptedModel(write=[program], design=[THOROUGH])
    result = await run(MEDIAN, model)

    assert (result.verdict, result.rounds, result.set_aside, result.failures) == ("unverified", 1, (), ())
    assert "no_such_package" in result.message and result.not_run
    assert purposes(model) == ["design", "inputs", "write", "write"]


@pytest.mark.parametrize(
    ("strategy", "verdict", "calls"),
    [
        ("programmer", "unverified", "write"),
        ("with-tests", "unverified", "design repair write"),
        ("with-executor", "unverified", "write"),
        ("single-agent", "verified", "design repair write"),
        ("retry", "verified", "design write write write"),
        ("reflect", "verified", "design reflect repair write"),
        ("codet", "verified", "design design write write write write write"),
    ],
)
async def test_each_other_strategy_makes_its_own_calls(run, strategy, verdict, calls):
    model = first_wrong(reflect=["It makes one batch too many."])
    result = await run(REQUEST, model, strategy=strategy)
    assert result.verdict == verdict
    assert purposes(model) == sorted(["read", *calls.split()])
    assert any("or 1" in prompt for prompt in model.asked("design")) == (strategy == "single-agent")


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_no_strategy_verifies_code_that_fails_a_right_test(run, strategy):
    model = ScriptedModel(write=[UPPER], design=[THOROUGH], review=[works_it_out])
    result = await run(WITH_EXAMPLE, model, strategy=strategy, rounds=2)
    assert result.verdict == "unverified" and result.code.strip() in UPPER
