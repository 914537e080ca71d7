"""The figures of one strategy, from its records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import sqrt
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from agentcoder.agents.evaluation.record import Record
from agentcoder.agents.result import Verdict

Z = 1.96  # 95%


class Summary(BaseModel, frozen=True):
    """Runs in which the model or the sandbox failed are counted in `errors`, and nowhere else."""

    format: Literal[1] = 1
    strategy: str
    tasks: int
    runs: int
    errors: int
    unfinished: int
    pass_at_1: float
    verified: float
    false_verified: float  # of the verified runs
    right_verified: float  # of the runs whose program is right
    wrong_verified: float  # of the runs whose program is wrong
    intervals: dict[str, tuple[float, float]]
    pass_at_1_by_round: tuple[float, ...]
    verdicts: dict[Verdict, int]
    calls: float  # this and the next three are means per run
    reviews: float
    tokens: float
    seconds: float
    test_accuracy: float | None
    line_coverage: float | None


def summarise(strategy: str, records: Sequence[Record], planned: int) -> Summary:
    own = [record for record in records if record.strategy == strategy]
    scored = [record for record in own if record.right is not None]
    verified = [record for record in scored if _is_verified(record)]
    shares = {
        "pass_at_1": share(scored, lambda record: bool(record.right)),
        "verified": share(scored, _is_verified),
        "false_verified": share(verified, lambda record: not record.right),
        "right_verified": share([record for record in scored if record.right], _is_verified),
        "wrong_verified": share([record for record in scored if not record.right], _is_verified),
    }
    qualities = [record.test_quality for record in scored if record.test_quality]
    coverages = [one.line_coverage for one in qualities if one.line_coverage is not None]
    tests = sum(one.tests for one in qualities)
    return Summary(
        strategy=strategy,
        tasks=len({record.task_id for record in scored}),
        runs=len(scored),
        errors=len(own) - len(scored),
        unfinished=planned - len(own),
        pass_at_1=shares["pass_at_1"][0],
        verified=shares["verified"][0],
        false_verified=shares["false_verified"][0],
        right_verified=shares["right_verified"][0],
        wrong_verified=shares["wrong_verified"][0],
        intervals={name: interval for name, (_, interval) in shares.items()},
        pass_at_1_by_round=tuple(map(fmean, zip(*(record.right_by_round for record in scored), strict=True))),
        verdicts=dict(Counter(record.verdict for record in scored).most_common()),
        calls=_mean(record.calls for record in scored),
        reviews=_mean(record.reviews for record in scored),
        tokens=_mean(record.tokens for record in scored),
        seconds=_mean(record.seconds for record in scored),
        test_accuracy=sum(one.passed for one in qualities) / tests if tests else None,
        line_coverage=fmean(coverages) if coverages else None,
    )


def share(records: Sequence[Record], holds: Callable[[Record], bool]) -> tuple[float, tuple[float, float]]:
    """A share of runs, with Wilson's interval over tasks.

    Seeds of one task tend to end alike, so the spread between tasks decides the sample's size.
    """
    if not records:
        return 0.0, (0.0, 1.0)
    tasks: dict[str, list[bool]] = defaultdict(list)
    for record in records:
        tasks[record.task_id].append(holds(record))
    runs = len(records)
    mean = sum(map(sum, tasks.values())) / runs
    variance = sum((sum(task) - mean * len(task)) ** 2 for task in tasks.values()) / runs**2
    size = min(runs, mean * (1 - mean) / variance) if variance > 1e-12 else len(tasks)
    centre, scale = mean + Z**2 / (2 * size), 1 + Z**2 / size
    margin = Z * sqrt(mean * (1 - mean) / size + Z**2 / (4 * size**2))
    return mean, (max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale))


def _is_verified(record: Record) -> bool:
    return record.verdict == Verdict.VERIFIED


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0])
