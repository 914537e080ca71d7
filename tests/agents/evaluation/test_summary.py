import pytest

from agentcoder.agents.evaluation.record import Record
from agentcoder.agents.evaluation.summary import summarise


def record(task, right, verdict="verified", seed=0, **more):
    return Record(task_id=str(task), strategy="paper", seed=seed, verdict=verdict, right=right, **more)


def test_an_error_is_no_wrong_answer_and_false_verified_is_a_share_of_the_verified():
    records = [record(0, True), record(1, False), record(2, True, "unverified"), record(3, None, "error")]
    summary = summarise("paper", records, planned=5)
    assert (summary.tasks, summary.errors, summary.unfinished) == (3, 1, 1)
    assert (summary.pass_at_1, summary.verified, summary.false_verified) == (2 / 3, 2 / 3, 1 / 2)
    assert (summary.right_verified, summary.wrong_verified) == (1 / 2, 1)


@pytest.mark.parametrize("seeds", [1, 20])
def test_seeds_that_repeat_each_other_do_not_narrow_the_interval(seeds):
    records = [record(task, task < 80, seed=seed) for task in range(100) for seed in range(seeds)]
    intervals = summarise("paper", records, len(records)).intervals
    assert intervals["pass_at_1"] == pytest.approx((0.7112, 0.8666), abs=1e-4)  # Wilson's, for 80 of 100
    assert intervals["verified"] == pytest.approx((0.9630, 1), abs=1e-4)


def test_seeds_that_differ_do():
    records = [record(task, seed < 14 + task % 5, seed=seed) for task in range(100) for seed in range(20)]
    low, high = summarise("paper", records, len(records)).intervals["pass_at_1"]
    assert 0.77 < low < 0.8 < high < 0.83


def test_no_records_claim_nothing():
    assert summarise("paper", [], 3).intervals["false_verified"] == (0, 1)
