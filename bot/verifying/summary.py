"""What became of a project's changes: the object that `verify --since --json` prints, and its card."""

from collections import Counter
from collections.abc import Iterator
from typing import Self

from pydantic import BaseModel

from agentcoder.agents.request import Target
from agentcoder.agents.result import Failure, Result, Usage, Verdict
from agentcoder.bot.core.card import Block, Card, Step, Text, Tone
from agentcoder.bot.core.prices import Prices
from agentcoder.bot.core.text import count, listed
from agentcoder.bot.delivery.plainly import plain_failure
from agentcoder.bot.delivery.wording import clip, cost, dotted

OVER_THE_LIMIT = "over the limit on functions"


class Checked(BaseModel, frozen=True):
    path: str
    name: str
    id: str | None  # of the whole result; None where an error came before it was stored
    verdict: Verdict
    cause: str | None
    failures: tuple[Failure, ...]
    message: str | None
    not_run: tuple[str, ...]
    usage: Usage

    @classmethod
    def of(cls, target: Target, result: Result, task_id: str | None = None) -> Self:
        """The answer that takes the place of a run is of no use here, but why there was none is."""
        own = {"id": task_id, "message": result.obstacle or result.message, **dict(target)}
        return cls.model_validate({key: (dict(result) | own)[key] for key in cls.model_fields})

    @property
    def outcome(self) -> str:
        if self.failures:
            return "bug found"
        return _OUTCOMES.get(self.verdict, "not verified")

    @property
    def step(self) -> Step:
        tone = _TONES.get(self.outcome, "unsure")
        return Step(tone=tone, label=f"{self.path}: {self.name}", text=self.outcome)


class Skipped(BaseModel, frozen=True):
    path: str
    name: str | None  # None for a file, or a part of one that is no function
    reason: str


class ChangesSummary(BaseModel, frozen=True):
    passed: bool
    since: str  # the commit
    checked: tuple[Checked, ...]
    skipped: tuple[Skipped, ...]

    @property
    def has_error(self) -> bool:
        return any(one.verdict is Verdict.ERROR for one in self.checked)


_OUTCOMES = {
    Verdict.VERIFIED: "verified",
    Verdict.PARTIAL: "partly verified",
    Verdict.ANSWER: "not run",
    Verdict.ERROR: "error",
}
_TONES: dict[str, Tone] = {"verified": "good", "bug found": "bad", "error": "bad"}


def summary_card(summary: ChangesSummary, prices: Prices) -> Card:
    """It never says "verified" of the whole, since that may hold changes that were skipped."""
    tally = Counter(one.outcome for one in summary.checked) + Counter(skipped=len(summary.skipped))
    outcomes = [f"{number} {outcome}" for outcome, number in tally.items()]
    usages = [one.usage for one in summary.checked]
    tokens = Usage(
        prompt_tokens=sum(one.prompt_tokens for one in usages),
        completion_tokens=sum(one.completion_tokens for one in usages),
    )
    tone: Tone = "bad" if not summary.passed else "unsure" if summary.skipped else "good"
    return Card(
        headline=dotted(f"Since {summary.since[:10]}", *outcomes or ["no function has changed"]),
        tone=tone if outcomes else "neutral",
        blocks=(*(block for one in summary.checked for block in _checked(one)), *_skipped(summary)),
        footer=cost(tokens, prices),
    )


def _checked(checked: Checked) -> Iterator[Block]:
    yield checked.step
    failure = [plain_failure(one) or one.message for one in checked.failures[:1]]
    never_ran = [f"Never ran: {listed(checked.not_run)}."] if checked.verdict is Verdict.PARTIAL else []
    for said in filter(None, [*failure, checked.cause, checked.message, *never_ran]):
        yield Text(text=f"    {clip(said, 800)}")


def _skipped(summary: ChangesSummary) -> Iterator[Block]:
    for one in summary.skipped:
        label = f"{one.path}: {one.name}" if one.name else one.path
        yield Step(tone="neutral", label=label, text=f"skipped: {one.reason}")
    if over := sum(one.reason == OVER_THE_LIMIT for one in summary.skipped):
        whole = over + len(summary.checked)
        yield Text(text=f"The limit left out {count(over, 'function')}: --limit {whole} checks them all.")
