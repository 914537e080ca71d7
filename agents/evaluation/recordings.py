"""Where a trial's replies come from: a live model that is being recorded, or a recording."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from agentcoder.agents.evaluation.files import append, appended, read_rows
from agentcoder.agents.evaluation.problem import EvaluationError
from agentcoder.agents.evaluation.record import Trial
from agentcoder.agents.models.journal import Journal
from agentcoder.agents.models.protocol import Model, ModelError, Prompt, Reply
from agentcoder.agents.models.replay import RecordedSamples, Replay

Models = Callable[[Trial], Model]


class RecordedCall(BaseModel, frozen=True):
    """One call of a live run."""

    format: Literal[1, 2] = 2  # format 1 answers the prompts of release 0.1.0
    model: str
    task_id: str
    strategy: str
    seed: int
    key: str
    digest: str
    reply: Reply

    @property
    def trial(self) -> Trial:
        return Trial(self.task_id, self.strategy, self.seed)


@dataclass(frozen=True)
class Recording:
    task_ids: frozenset[str]
    models: Models


def read_recording(path: Path) -> Recording:
    """Either samples to draw from, or a live run to repeat."""
    rows = read_rows(path)
    try:
        if "digest" in rows[0]:
            entries = [RecordedCall.model_validate(row) for row in rows]
            replies = {(entry.trial, entry.key): entry.reply for entry in entries}
            older = {entry.trial for entry in entries if entry.format == 1}
            tasks = frozenset(entry.task_id for entry in entries)
            return Recording(tasks, lambda trial: _Repeat(trial, replies, outdated=trial in older))
        samples = {row.task_id: row for row in map(RecordedSamples.model_validate, rows)}
    except ValidationError:
        raise EvaluationError(
            f"{path} is no recording: give a file from --record, or one with task_id, programs and suites."
        ) from None
    return Recording(frozenset(samples), lambda trial: Replay(samples[trial.task_id], trial.seed))


def read_programs(path: Path) -> dict[str, RecordedSamples]:
    """By task, of the tasks that have any."""
    try:
        return {
            row.task_id: row for row in map(RecordedSamples.model_validate, read_rows(path)) if row.programs
        }
    except ValidationError:
        raise EvaluationError(
            f"{path} holds no programs to review: give --programs a file with task_id and programs."
        ) from None


class Tape:
    """The file in which a live run is recorded. A call that it already holds is not made again."""

    def __init__(self, path: Path, model_name: str) -> None:
        self._path = path
        self._model_name = model_name
        entries = appended(path, RecordedCall)
        if path.exists() and path.stat().st_size and {entry.model for entry in entries} != {model_name}:
            raise EvaluationError(
                f"{path} exists and is no recording of {model_name}: record to another file."
            )
        self._replies = {(entry.trial, entry.key, entry.digest): entry.reply for entry in entries}
        self._writing = asyncio.Lock()

    def recording(self, model: Model) -> Models:
        return lambda trial: Journal(model, _Track(self, trial))

    def find(self, trial: Trial, key: str, digest: str) -> Reply | None:
        return self._replies.get((trial, key, digest))

    async def add(self, trial: Trial, key: str, digest: str, reply: Reply) -> None:
        entry = RecordedCall(model=self._model_name, **trial._asdict(), key=key, digest=digest, reply=reply)
        async with self._writing:
            await asyncio.to_thread(append, self._path, entry)


@dataclass
class _Track:
    tape: Tape
    trial: Trial

    async def get(self, key: str, digest: str) -> Reply | None:
        return self.tape.find(self.trial, key, digest)

    async def put(self, key: str, digest: str, reply: Reply) -> None:
        await self.tape.add(self.trial, key, digest, reply)


@dataclass
class _Repeat:
    """Goes by the key alone, since a prompt may quote a memory address or a time."""

    trial: Trial
    replies: dict[tuple[Trial, str], Reply]
    outdated: bool

    async def complete(self, prompt: Prompt) -> Reply:
        reply = self.replies.get((self.trial, str(prompt.key)))
        if self.outdated and (reply is None or prompt.key.purpose in ("read", "review")):
            return Reply(text="")  # as in samples, only programs and tests are there to be had
        if reply:
            return reply
        raise ModelError(
            f"The recording has no reply to {prompt.key} for {self.trial.task_id}: "
            "replay it with the strategy, seed and rounds that it was made with."
        )
