"""Opens what an evaluation needs, runs it, and keeps its place."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from agentcoder.agents.evaluation import datasets, scorer
from agentcoder.agents.evaluation.caching import CachingSandbox
from agentcoder.agents.evaluation.files import append, appended
from agentcoder.agents.evaluation.memory import digest, open_memory
from agentcoder.agents.evaluation.meters import MeteredModel
from agentcoder.agents.evaluation.outputs import write_outputs
from agentcoder.agents.evaluation.problem import Problem
from agentcoder.agents.evaluation.record import Record
from agentcoder.agents.evaluation.recordings import (
    Models,
    RecordedCall,
    Recording,
    Tape,
    read_programs,
    read_recording,
)
from agentcoder.agents.evaluation.runner import Experiment, Experimenter
from agentcoder.agents.evaluation.summary import summarise
from agentcoder.agents.models.factory import open_model
from agentcoder.bot.cli.evaluation import view
from agentcoder.bot.cli.exits import Exit
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.settings import Settings
from agentcoder.sandbox.cores import usable_cores
from agentcoder.sandbox.factory import open_sandbox
from agentcoder.sandbox.protocol import Sandbox

HOSTED_CONCURRENCY = 8


def problems_of(
    dataset: str, replay: Path | None, limit: int | None, *, fix: bool, programs: Path | None
) -> tuple[list[Problem], Recording | None]:
    problems = datasets.load(dataset, _cache(), fix=fix)
    recording = read_recording(replay) if replay else None
    if recording:
        problems = [problem for problem in problems if problem.id in recording.task_ids]
        if not problems:
            raise UsageError(f"{replay} holds no task of {dataset}: give the data set that it was made on.")
    if programs:
        samples = read_programs(programs)
        problems = [replace(one, to_review=samples[one.id]) for one in problems if one.id in samples]
        if not problems:
            raise UsageError(f"{programs} holds no program for these tasks: give one made on {dataset}.")
    return problems[:limit], recording


@dataclass
class Evaluation:
    settings: Settings
    recording: Recording | None
    record: Path | None
    budget: int | None
    concurrency: int | None
    out: Path | None
    as_json: bool

    async def run(
        self, problems: Sequence[Problem], strategies: Sequence[str], seeds: range, *, test_quality: bool
    ) -> Exit:
        experiment = Experiment(problems, strategies, seeds, self.settings.options(), test_quality)
        trials = [trial for problem in problems for trial in experiment.trials(problem)]
        if self.out:
            self.out.mkdir(parents=True, exist_ok=True)
        # A replay needs no bookmark: the cache of sandbox outcomes takes it back to where it was.
        bookmark = None if self.recording else self._bookmark(experiment)
        done = {record.trial: record for record in appended(bookmark, Record)} if bookmark else {}
        if done:
            view.say(f"Going on from {len(done)} of {len(trials)} runs. To start afresh, delete {bookmark}.")
        with view.Bars(len(trials), len(done)) as bars:

            async def report(records: list[Record]) -> None:
                done.update((record.trial, record) for record in records)
                if bookmark:
                    await asyncio.to_thread(append, bookmark, *(r for r in records if r.right is not None))
                bars.advance(len(records))

            async with self._opened(bookmark, bars) as (models, sandbox, scoring):
                runner = Experimenter(experiment, models, sandbox, scoring, report)
                await runner.run(self.concurrency or self._usual_concurrency, set(done))
        exit_code = self._conclude(
            experiment, [done[trial] for trial in trials if trial in done], runner.stopped
        )
        if bookmark and exit_code is Exit.OK:
            bookmark.unlink(missing_ok=True)
            bookmark.with_suffix(".replies").unlink(missing_ok=True)
        return exit_code

    @asynccontextmanager
    async def _opened(
        self, bookmark: Path | None, bars: view.Bars
    ) -> AsyncIterator[tuple[Models, Sandbox, Sandbox]]:
        """The models, the engine's sandbox and the scorer's. A live engine gets no cache, as in the bot."""
        config = self.settings.models
        tape = bookmark and Tape(self.record or bookmark.with_suffix(".replies"), config.name)
        async with (
            open_sandbox(self.settings.sandbox_config, view.say) as sandbox,
            open_memory(_cache() / "outcomes.db") as memory,
        ):
            cached = CachingSandbox(sandbox, memory)
            if self.recording:
                yield self.recording.models, cached, cached
            elif tape:
                async with open_model(config, bars.prepare) as model:
                    yield tape.recording(MeteredModel(model, self.budget)), sandbox, cached

    @property
    def _usual_concurrency(self) -> int:
        if self.recording:
            return _cores()
        return 1 if self.settings.models.embedded else HOSTED_CONCURRENCY

    def _bookmark(self, experiment: Experiment) -> Path:
        """The same for the same command, and for no other."""
        name = digest(
            [
                (one.id, one.request.text, repr((one.hidden(""), one.to_review)))
                for one in experiment.problems
            ],
            [list(experiment.strategies), list(experiment.seeds), experiment.test_quality],
            experiment.options.model_dump(),
            [
                self.settings.models.name,
                self.settings.models.host,
                self.settings.models.witness_model,
                RecordedCall.model_fields["format"].default,  # which changes with the prompts
                str(self.record and self.record.resolve()),
            ],
        )
        return self.settings.home / "eval" / f"{name}.jsonl"

    def _conclude(self, experiment: Experiment, records: list[Record], stopped: str | None) -> Exit:
        planned = len(experiment.problems) * len(experiment.seeds)
        summaries = [summarise(strategy, records, planned) for strategy in experiment.strategies]
        errors = [record for record in records if record.right is None]
        if errors and len(errors) == len(records):
            view.say(errors[0].message or "")
            return Exit.ERROR
        if self.as_json:
            print(*(summary.model_dump_json() for summary in summaries), sep="\n")
        else:
            view.show(summaries)
        if self.out and not write_outputs(self.out, records, summaries):
            view.say("The plots need matplotlib: install agentcoder with its `eval` extra.")
        if errors:
            view.say(f"{len(errors)} runs failed and are left out. {errors[0].task_id}: {errors[0].message}")
        if errors or stopped:
            view.say(f"{stopped or ''} Give the same command again to go on.".strip())
            return Exit.NOT_VERIFIED
        return Exit.OK


async def check_solutions(settings: Settings, problems: Sequence[Problem], *, as_json: bool) -> Exit:
    """Every reference solution should pass its hidden tests, and every buggy one fail."""
    known = [problem for problem in problems if problem.reference]
    if not known:
        raise UsageError('This data set has no solutions to check: give its tasks a "reference".')
    async with open_sandbox(settings.sandbox_config, view.say) as sandbox:
        with view.Bars(len(known), 0) as bars:
            surprises = await scorer.surprises(sandbox, known, _cores(), lambda: bars.advance(1))
    if as_json:
        print(json.dumps({"tasks": len(known), "surprises": surprises}))
    else:
        view.show_surprises(len(known), surprises)
    return Exit.NOT_VERIFIED if surprises else Exit.OK


def _cores() -> int:
    return min(usable_cores(), HOSTED_CONCURRENCY)


def _cache() -> Path:
    return user_cache_path("agentcoder") / "eval"
