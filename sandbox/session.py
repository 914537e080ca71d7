"""Turns runs into requests for the supervisor, and its replies, which are untrusted, into reports."""

import asyncio
import base64
import json
import re
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from agentcoder.sandbox import clock
from agentcoder.sandbox.policy import MB, Limits
from agentcoder.sandbox.protocol import (
    Bundle,
    Coverage,
    Display,
    Limit,
    Observation,
    Outcome,
    Picture,
    Reach,
    Report,
    SandboxError,
    Table,
)

FORBIDDEN_IN_PATH = re.compile(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]")
PAGE = 4096  # the least that a file takes on disk
GARBLED = "The code wrote to the test runner's own stream."
CALLS_AT_ONCE = 400  # keeps a reply within its limit
TRACING_SLOWDOWN = 5
TRACING_PATIENCE = 3
MOST_PICTURES = 4
LARGEST_PICTURE = 2_000_000  # bytes; four of them fit in one post on every platform
LARGEST_TABLE = 20_000  # characters of JSON
_SIGNATURES = {"png": b"\x89PNG\r\n\x1a\n", "jpeg": b"\xff\xd8\xff", "gif": b"GIF8"}


class LoadFailure(BaseModel, frozen=True):
    error: str
    package: str | None = None
    limit: Limit | None = None


class RunnerReply(BaseModel, frozen=True):
    results: tuple[dict[str, Any], ...] = ()
    load_failure: LoadFailure | None = None
    coverage: Coverage | None = None
    reach: dict[str, Reach] = Field(default_factory=dict)
    stopped_at: int | None = None  # the case that ended a traced run, whose measurements are then lost
    worked: float = 0.0  # seconds of CPU and of sleep
    out_of_time: bool = False


class ContainerSession:
    def __init__(self, exchange: Callable[[bytes], Awaitable[bytes]], limits: Limits) -> None:
        self._exchange = exchange
        self._limits = limits
        self._turn = asyncio.Lock()  # so that no run can touch another

    async def test(
        self,
        bundle: Bundle,
        names: Sequence[str],
        *,
        apart: bool = False,
        coverage: bool = False,
        first_failure: bool = False,
        cpu_seconds: float | None = None,
        large: Collection[str] = (),
        patience: int | None = None,
    ) -> Report:
        seconds = cpu_seconds or self._limits.cpu_seconds
        how = {"apart": apart, "first_failure": first_failure, "large": list(large), "patience": patience}
        reply = await self._run("test", bundle, names, seconds, **how)
        report = read_report(reply, names)
        ran = [outcome.name for outcome in report.outcomes if outcome.status in ("passed", "failed")]
        if coverage and ran and not report.load_error:
            # A run of its own, so that the cost of tracing cannot change an outcome.
            traced = await self._run("test", bundle, ran, seconds * TRACING_SLOWDOWN, traced=True)
            return report.model_copy(update={"coverage": traced.coverage, "reach": traced.reach})
        return report

    async def call(
        self,
        bundle: Bundle,
        calls: Sequence[str],
        *,
        cpu_seconds: float | None = None,
        patience: int = 3,
        seed: int = 0,
    ) -> tuple[Observation, ...]:
        seconds = cpu_seconds or self._limits.cpu_seconds
        seen: list[Observation] = []
        while len(seen) < len(calls) and patience > 0:
            batch = calls[len(seen) : len(seen) + CALLS_AT_ONCE]
            reply = await self._run("call", bundle, batch, seconds, patience=patience, seed=seed)
            observations = read_observations(reply, len(batch))
            seen += observations
            patience -= sum(observation.status == "limit" for observation in observations)
            if reply.load_failure:
                break
        return (*seen, *[Observation(status="not_run")] * (len(calls) - len(seen)))

    async def show(self, bundle: Bundle, call: str, *, cpu_seconds: float | None = None) -> Display:
        seconds = cpu_seconds or self._limits.cpu_seconds
        return read_display(await self._run("call", bundle, [call], seconds, pictures=True))

    async def reach(
        self, bundle: Bundle, calls: Sequence[str], *, cpu_seconds: float | None = None
    ) -> dict[str, Reach]:
        seconds = (cpu_seconds or self._limits.cpu_seconds) * TRACING_SLOWDOWN
        for patience in reversed(range(TRACING_PATIENCE + 1)):
            reply = await self._run("call", bundle, calls, seconds, traced=True)
            if (at := reply.stopped_at) is None:
                break
            calls = [*calls[:at], *calls[at + 1 :]] if patience > 1 else calls[:at]
        return reply.reach

    async def _run(
        self, kind: str, bundle: Bundle, cases: Sequence[str], seconds: float, **options: object
    ) -> RunnerReply:
        job = {"kind": kind, **dict(bundle), "cases": list(cases), "cpu_seconds": seconds, **options}
        async with self._turn:
            timed = clock.current.get()
            left = timed.left if timed else 0
            if timed and timed.allowance <= 0:
                raise clock.OutOfTime
            request = json.dumps(job | {"allowance": timed and timed.allowance}).encode()
            if problem := _unfit(bundle, kind, len(request), self._limits):
                return RunnerReply(load_failure=LoadFailure(error=problem))
            reply = read_reply(await self._exchange(request))
            if timed:
                timed.record(left, reply.worked)
        if reply.out_of_time:
            raise clock.OutOfTime
        return reply


def _unfit(bundle: Bundle, kind: str, size: int, limits: Limits) -> str | None:
    for name in (bundle.code_file,) if kind == "call" else (bundle.code_file, bundle.test_file):
        if name not in bundle.files:
            raise SandboxError(f"The bundle lacks its file {name!r}: add it.")
    for name in bundle.files:
        if not _is_plain(name):
            return f"{name[:100]!r} is not a plain relative path."
    folders = {str(folder) for name in bundle.files for folder in PurePosixPath(name).parents}
    if both := folders & bundle.files.keys():
        return f"{min(both)[:100]!r} is both a file and a folder."
    if len(bundle.files) + len(folders) > (most := min(limits.files // 2, limits.disk // 4 // PAGE)):
        return f"There are more than {most} files and folders."
    if size > min(limits.request, limits.disk // 2):
        return f"The files and calls are larger than {min(limits.request, limits.disk // 2) // MB} MB."
    return None


def _is_plain(path: str) -> bool:
    if FORBIDDEN_IN_PATH.search(path) or len(path) > 500:
        return False
    return all(part not in ("", ".", "..") and len(part.encode()) <= 255 for part in path.split("/"))


def read_reply(data: bytes) -> RunnerReply:
    try:
        return RunnerReply.model_validate_json(data)
    except ValidationError:
        return RunnerReply(load_failure=LoadFailure(error=GARBLED, limit=Limit.CRASH))


def read_report(reply: RunnerReply, names: Sequence[str]) -> Report:
    outcomes = [_outcome(name, result) for name, result in zip(names, reply.results, strict=False)]
    rest: dict[str, Any] = {"status": "not_run"}
    packages = [result.get("missing_package") for result in reply.results]
    if failure := reply.load_failure:
        packages.append(failure.package)
        rest = {
            "status": "limit" if failure.limit else "failed",
            "limit": failure.limit,
            "message": _headline(failure.error),
            "detail": failure.error,
        }
    return Report(
        outcomes=(*outcomes, *(Outcome(name=name, **rest) for name in names[len(outcomes) :])),
        load_error=failure.error if failure and not outcomes else None,
        missing_package=next((name for name in packages if isinstance(name, str)), None),
    )


def read_observations(reply: RunnerReply, count: int) -> list[Observation]:
    observations = [_observation(result) for result in reply.results[:count]]
    rest = Observation(status="not_run", shown=reply.load_failure.error if reply.load_failure else "")
    return observations + [rest] * (count - len(observations))


def read_display(reply: RunnerReply) -> Display:
    """The runner keeps to these limits too, but the code shares its process."""
    [seen], made = read_observations(reply, 1), next(iter(reply.results), {})
    table, pictures = None, []
    with suppress(ValidationError):
        if len(json.dumps(made.get("table"))) <= LARGEST_TABLE:
            table = Table.model_validate(made.get("table"))
    with suppress(ValueError, TypeError, KeyError):
        pictures = list(_pictures(made["pictures"][:MOST_PICTURES]))
    return Display(seen=seen, table=table, pictures=tuple({one.name: one for one in pictures}.values()))


def _pictures(files: Sequence[dict[str, str]]) -> Iterator[Picture]:
    """Each is named after what its first bytes say that it is."""
    for file in files:
        data, stem = base64.b64decode(file["data"]), PurePosixPath(file["name"]).stem
        stem = re.sub(r"[^A-Za-z0-9]+", "-", stem).strip("-")[:40] or "picture"
        for kind, signature in _SIGNATURES.items():
            if data.startswith(signature) and len(data) <= LARGEST_PICTURE:
                yield Picture(name=f"{stem}.{kind}", media_type=f"image/{kind}", data=data)


def _headline(error: str) -> str:
    """A traceback's first line that is no frame."""
    lines = error.splitlines() or [""]
    return next((line for line in lines if not re.match(r"\s|.+\.py:\d+ in \S+$", line)), lines[-1])[:300]


def _outcome(name: str, result: dict[str, Any]) -> Outcome:
    try:
        return Outcome.model_validate(result | {"name": name})
    except ValidationError:
        return Outcome(name=name, status="limit", limit=Limit.CRASH, message=GARBLED)


def _observation(result: dict[str, Any]) -> Observation:
    try:
        return Observation.model_validate(result)
    except ValidationError:
        return Observation(status="limit", limit=Limit.CRASH, shown=GARBLED)
