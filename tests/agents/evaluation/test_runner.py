from contextlib import asynccontextmanager

from agentcoder.agents.evaluation.formats import problem_from
from agentcoder.agents.evaluation.runner import Experiment, Runner
from agentcoder.agents.request import Options
from tests.agents.evaluation.test_datasets import ROWS, WRONG
from tests.scripted import ScriptedModel, fenced, text_of


class Logged:
    """A sandbox that logs, under its name, all that it is given."""

    def __init__(self, name, sandbox, log):
        self.name, self.sandbox, self.log = name, sandbox, log
        self.packages = sandbox.packages

    @asynccontextmanager
    async def session(self, language):
        async with self.sandbox.session(language) as self.real:
            yield self

    async def test(self, bundle, names, **options):
        self.log.append((self.name, repr(bundle)))
        return await self.real.test(bundle, names, **options)

    async def call(self, bundle, calls, **options):
        self.log.append((self.name, repr((bundle, calls))))
        return await self.real.call(bundle, calls, **options)


async def test_hidden_tests_reach_the_scorer_only_and_only_after_the_last_answer(sandbox):
    log, records = [], []

    class Model(ScriptedModel):
        async def complete(self, prompt):
            log.append(("model", text_of(prompt)))
            return await super().complete(prompt)

    async def report(some):
        records.extend(some)

    model = Model(write=[fenced(WRONG)], design=[fenced("assert twice(0) == 0\nassert twice(1) == 2")])
    problem = problem_from(ROWS["mbpp-plus"], 1, fix=False)
    experiment = Experiment([problem], ["careful", "paper"], [0], Options(rounds=2))
    engine, scoring = Logged("engine", sandbox, log), Logged("scorer", sandbox, log)
    await Runner(experiment, lambda trial: model, engine, scoring, report).run(concurrency=1)

    assert [record.right for record in records] == [False, False] and model.asked("repair")
    order = [name for name, _ in log]
    assert {"model", "engine"} == set(order[: order.index("scorer")])
    assert set(order[order.index("scorer") :]) == {"scorer"}
    assert {name for name, text in log if "9422" in text or "x + x" in text} == {"scorer"}


async def test_each_round_is_scored_by_the_program_that_would_be_delivered_then(sandbox):
    records = []

    async def report(some):
        records.extend(some)

    right, worse = (fenced(f"def twice(x):\n    return {result}") for result in ("2 * x", "-1"))
    one_wrong_test = fenced("assert twice(1) == 2\nassert twice(2) == 4\nassert twice(3) == 7")
    model = ScriptedModel(write=[right], repair=[worse], design=[one_wrong_test])
    experiment = Experiment(
        [problem_from(ROWS["mbpp-plus"], 1, fix=False)], ["paper"], [0], Options(rounds=3)
    )
    await Runner(experiment, lambda trial: model, sandbox, sandbox, report).run(concurrency=1)

    assert records[0].right_by_round == (True, True, True) and len(model.asked("repair")) == 2
