"""Runs every trial of an experiment through the engine, and only then through the scorer."""

import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from agentcoder.agents.concurrency import together
from agentcoder.agents.engine import solve
from agentcoder.agents.evaluation import scorer
from agentcoder.agents.evaluation.meters import BudgetSpent, MeteredModel
from agentcoder.agents.evaluation.problem import Problem
from agentcoder.agents.evaluation.record import Record, Trial
from agentcoder.agents.evaluation.recordings import Models
from agentcoder.agents.events import Designed, Event, RoundEnded, Understood
from agentcoder.agents.models.protocol import ModelError
from agentcoder.agents.request import Options
from agentcoder.agents.result import Verdict
from agentcoder.agents.roles.executor import Bench
from agentcoder.sandbox.protocol import Sandbox, SandboxError, Session, Tell

MAX_ERRORS_IN_A_ROW = 8


@dataclass(frozen=True)
class Experiment:
    problems: Sequence[Problem]
    strategies: Sequence[str]
    seeds: Sequence[int]
    options: Options = field(default_factory=Options)
    test_quality: bool = False

    def trials(self, problem: Problem) -> list[Trial]:
        return [Trial(problem.id, strategy, seed) for strategy in self.strategies for seed in self.seeds]


@dataclass
class _Answer:
    record: Record
    events: list[Event] = field(default_factory=list)


@dataclass
class Experimenter:
    experiment: Experiment
    models: Models
    sandbox: Sandbox
    scoring: Sandbox
    report: Callable[[list[Record]], Awaitable[None]]  # told of each task's records
    stopped: str | None = None  # why some trials were left out
    _errors_in_a_row: int = 0

    async def run(self, concurrency: int, done: Collection[Trial] = ()) -> None:
        problems = iter(self.experiment.problems)

        async def work() -> None:
            for problem in problems:
                trials = [trial for trial in self.experiment.trials(problem) if trial not in done]
                if trials and not self.stopped:
                    await self.report(await self._task(problem, trials))

        await together(work() for _ in range(concurrency))

    async def _task(self, problem: Problem, trials: list[Trial]) -> list[Record]:
        """A task's trials share one container. It is gone before the hidden tests enter another."""
        answers = []
        async with Bench(self.sandbox) as bench:
            sandbox = _Shared(self.sandbox, bench)
            for trial in trials:
                if not self.stopped and (answer := await self._answer(problem, trial, sandbox)):
                    answers.append(answer)
        async with self.scoring.session(problem.language) as session:
            return [await self._scored(session, problem, answer) for answer in answers]

    async def _answer(self, problem: Problem, trial: Trial, sandbox: Sandbox) -> _Answer | None:
        chosen = {"strategy": trial.strategy, "seed": trial.seed, "measure": False}
        options = self.experiment.options.model_copy(update=chosen)
        meter, started = MeteredModel(self.models(trial)), time.monotonic()
        events: list[Event] = []

        async def emit(event: Event) -> None:
            events.append(event)

        try:
            result = await solve(
                problem.request_at(trial.seed), options, model=meter, sandbox=sandbox, emit=emit
            )
        except Exception as error:
            return self._failed(trial, error)
        self._errors_in_a_row = 0
        record = Record(
            **trial._asdict(),
            verdict=result.verdict,
            message=result.message,
            code=problem.reviewed(trial.seed) or result.code,
            rounds=result.rounds,
            calls=meter.calls,
            reviews=meter.reviews,
            tokens=meter.tokens,
            seconds=round(time.monotonic() - started, 3),
        )
        return _Answer(record, events)

    def _failed(self, trial: Trial, error: BaseException) -> _Answer | None:
        if isinstance(error, BudgetSpent):
            self.stopped = "The token budget is spent."
            return None
        self._errors_in_a_row += 1
        if self._errors_in_a_row >= MAX_ERRORS_IN_A_ROW:
            self.stopped = f"{MAX_ERRORS_IN_A_ROW} runs in a row failed."
        return _Answer(Record(**trial._asdict(), verdict=Verdict.ERROR, message=_sentence(error)))

    async def _scored(self, session: Session, problem: Problem, answer: _Answer) -> Record:
        record, events = answer.record, answer.events
        if record.verdict == Verdict.ERROR:
            return record
        programs = _by_round(events, record.code, self.experiment.options.rounds)
        try:
            failures = {
                code: await scorer.failure(session, problem, code) for code in dict.fromkeys(programs)
            }
            quality = await _test_quality(session, problem, events) if self.experiment.test_quality else None
        except SandboxError as error:
            return record.model_copy(update={"verdict": Verdict.ERROR, "message": str(error)})
        scores = {
            "right": failures[record.code] is None,
            "failure": failures[record.code],
            "right_by_round": tuple(failures[code] is None for code in programs),
            "test_quality": quality,
        }
        return record.model_copy(update=scores)


def _by_round(events: Sequence[Event], final: str | None, rounds: int) -> list[str | None]:
    """The best program after each round. From the last round that ran, it is the delivered one."""
    ended = {event.round: event for event in events if isinstance(event, RoundEnded)}
    best = {number: ended[event.best_round or number].code for number, event in ended.items()}
    last = min(max(best, default=0), rounds)
    return [best.get(number) if number < last else final for number in range(1, rounds + 1)]


async def _test_quality(
    session: Session, problem: Problem, events: Sequence[Event]
) -> scorer.TestQuality | None:
    """Of the tests as they were designed, before any was corrected or set aside."""
    briefs = [event.brief for event in events if isinstance(event, Understood)]
    designed = (case for event in events if isinstance(event, Designed) for case in event.cases)
    cases = [case for case in dict.fromkeys(designed) if case.kind != "example"]
    return await scorer.test_quality(session, problem, briefs[-1], cases) if briefs else None


def _sentence(error: BaseException) -> str:
    if isinstance(error, ModelError | SandboxError):
        return str(error)
    # One fault must not cost a long run, so it is counted with the errors, along with its place.
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"agentcoder failed unexpectedly ({error!r} at {place.filename}:{place.lineno})."


@dataclass
class _Shared:
    """Keeps a session open from one trial to the next."""

    sandbox: Sandbox
    bench: Bench

    @property
    def languages(self) -> Sequence[str]:
        return self.sandbox.languages

    async def ready(self, language: str, tell: Tell) -> None:
        await self.sandbox.ready(language, tell)

    def packages(self, language: str) -> Sequence[str]:
        return self.sandbox.packages(language)

    @asynccontextmanager
    async def session(self, language: str) -> AsyncIterator[Session]:
        yield await self.bench.session(language)
