from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from agentcoder.agents.evaluation.caching import CachingSandbox
from agentcoder.agents.evaluation.formats import problem_from
from agentcoder.agents.evaluation.memory import open_memory
from agentcoder.agents.evaluation.record import Trial
from agentcoder.agents.evaluation.recordings import Tape, read_recording
from agentcoder.agents.evaluation.runner import Experiment, Experimenter
from agentcoder.agents.models.replay import RecordedSamples, Replay
from agentcoder.agents.request import Options
from tests.agents.evaluation.test_datasets import RIGHT, ROWS, WRONG
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, text_of


class Logged:
    """A sandbox that logs, under its name, all that it is given, and has room for one session."""

    def __init__(self, name, sandbox, log):
        self.name, self.sandbox, self.log = name, sandbox, log
        self.packages, self.languages, self.ready = sandbox.packages, sandbox.languages, sandbox.ready
        self.real = None

    @asynccontextmanager
    async def session(self, language):
        assert self.real is None, "Tasks that each hold two sessions can starve the pool."
        async with self.sandbox.session(language) as self.real:
            yield self
        self.real = None

    async def test(self, bundle, names, **options):
        self.log.append((self.name, repr(bundle)))
        return await self.real.test(bundle, names, **options)

    async def call(self, bundle, calls, **options):
        self.log.append((self.name, repr((bundle, calls))))
        return await self.real.call(bundle, calls, **options)


async def records_of(experiment, models, sandbox, scoring=None):
    records = []

    async def report(some):
        records.extend(some)

    await Experimenter(experiment, models, sandbox, scoring or sandbox, report).run(concurrency=1)
    return records


async def test_hidden_tests_reach_the_scorer_only_and_only_after_the_last_answer(sandbox):
    log = []

    class Model(ScriptedModel):
        async def complete(self, prompt):
            log.append(("model", text_of(prompt)))
            return await super().complete(prompt)

    model = Model(write=[fenced(WRONG)], design=[fenced("assert twice(0) == 0\nassert twice(1) == 2")])
    problem = problem_from(ROWS["mbpp-plus"], 1, fix=False)
    experiment = Experiment([problem], ["careful", "paper"], [0], Options(rounds=2))
    engine, scoring = Logged("engine", sandbox, log), Logged("scorer", sandbox, log)
    records = await records_of(experiment, lambda trial: model, engine, scoring)

    assert [record.right for record in records] == [False, False] and model.asked("repair")
    order = [name for name, _ in log]
    assert {"model", "engine"} == set(order[: order.index("scorer")])
    assert set(order[order.index("scorer") :]) == {"scorer"}
    assert {name for name, text in log if "9422" in text or "x + x" in text} == {"scorer"}


async def test_each_round_is_scored_by_the_program_that_would_be_delivered_then(sandbox):
    right, worse = (fenced(f"def twice(x):\n    return {result}") for result in ("2 * x", "-1"))
    one_wrong_test = fenced("assert twice(1) == 2\nassert twice(2) == 4\nassert twice(3) == 7")
    model = ScriptedModel(write=[right], repair=[worse], design=[one_wrong_test])
    experiment = Experiment(
        [problem_from(ROWS["mbpp-plus"], 1, fix=False)], ["paper"], [0], Options(rounds=3)
    )
    [record] = await records_of(experiment, lambda trial: model, sandbox)

    assert record.right_by_round == (True, True, True) and len(model.asked("repair")) == 2


async def test_a_review_judges_the_recorded_program_by_the_tasks_request(sandbox):
    programs = RecordedSamples(task_id="H/1", programs=[RIGHT, WRONG])
    problem = replace(problem_from(ROWS["mbpp-plus"], 1, fix=False), to_review=programs)
    seeds = {problem.reviewed(seed): seed for seed in range(9)}
    model = ScriptedModel(
        read=[""],
        write=[fenced("def twice(x):\n    return 2 * x")],
        design=[fenced("assert twice(3) == 6\nassert twice(0) == 0")],
    )
    experiment = Experiment([problem], ["careful"], [seeds[RIGHT], seeds[WRONG]], Options(rounds=1))
    records = await records_of(experiment, lambda trial: model, sandbox)

    found = [(record.code, record.right, record.verdict) for record in records]
    assert found == [(RIGHT, True, "verified"), (WRONG, False, "unverified")]
    assert all("Doubles." in prompt and "x + x" not in prompt for prompt in model.asked("design", "write"))


async def test_a_replayed_review_has_no_witness_in_the_reviewed_program_itself(sandbox):
    samples = RecordedSamples(task_id="H/1", programs=[WRONG], suites=[["assert twice(0) == 0"]])
    problem = replace(problem_from(ROWS["mbpp-plus"], 1, fix=False), to_review=samples)
    experiment = Experiment([problem], ["careful"], [0], Options(rounds=2))
    [record] = await records_of(experiment, lambda trial: Replay(samples, trial.seed), sandbox)
    assert (record.verdict, record.calls) == ("unverified", 1)


async def test_a_buggy_solution_is_fixed_and_scored(sandbox):
    model = ScriptedModel(read=[""], write=[fenced(RIGHT)], design=[fenced("assert twice(3) == 6")])
    experiment = Experiment([problem_from(ROWS["pack"], 1, fix=True)], ["careful", "paper"], [0])
    records = await records_of(experiment, lambda trial: model, sandbox)
    assert [(record.verdict, record.right) for record in records] == [("verified", True)] * 2


TWICE = {
    "python": ("def twice(x: int) -> int:\n    return {}\n", "def test_it():\n    assert twice({}) == {}"),
    "javascript": (
        "export function twice(x) {{\n  return {};\n}}\n",
        'test("it", () => {{ assert.equal(twice({}), {}); }});',
    ),
    "go": (
        "package solution\n\nfunc twice(x int) int {{\n\treturn {}\n}}\n",
        "func TestIt(t *testing.T) {{\n\tif twice({}) != {} {{\n\t\tt.Fail()\n\t}}\n}}",
    ),
}


@pytest.mark.parametrize("language", TWICE)
async def test_a_recorded_run_replays_alike_and_then_from_the_cache_alone(sandbox, tmp_path, language):
    await require(sandbox, language)
    program, test = TWICE[language]
    row = {"request": "Double it.", "language": language, "tests": test.format(4711, 9422)}
    problem = problem_from(row | {"reference": program.format("x * 2")}, 1, fix=False)
    model = ScriptedModel(
        write=[fenced(program.format(result), language) for result in ("2 * x", "x + x")],
        design=[fenced(test.format(3, 6), language)],
        inputs=[fenced("def case(rng, size):\n    return f'twice({size})'")],
    )
    experiment, log = Experiment([problem], ["careful"], [0], test_quality=True), []
    live = Tape(tmp_path / "run.jsonl", "scripted").recording(model)
    async with open_memory(tmp_path / "db") as memory:
        cached = CachingSandbox(Logged("sandbox", sandbox, log), memory)
        [first] = await records_of(experiment, live, cached)
        log.clear()
        [again] = await records_of(experiment, read_recording(tmp_path / "run.jsonl").models, cached)

    assert (first.trial, first.verdict, first.right) == (Trial("1", "careful", 0), "verified", True), first
    coverage = None if language == "go" else 1
    assert first.test_quality.model_dump() == {"tests": 1, "passed": 1, "line_coverage": coverage}
    assert again.model_copy(update={"seconds": first.seconds}) == first and log == []
