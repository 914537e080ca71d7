"""The executor: no model. It runs tests and calls in the sandbox, and remembers how they ended."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any

from agentcoder.agents.concurrency import together
from agentcoder.agents.files import Files
from agentcoder.agents.languages import mutation, suites
from agentcoder.agents.languages.checker import Remark
from agentcoder.agents.languages.language import Language
from agentcoder.agents.spec import Case, Interface
from agentcoder.sandbox.protocol import Observation, Outcome, Reach, Report, Sandbox, Session

CALL_SECONDS = 0.5  # of CPU; generated inputs are small, so a call that needs more is stuck
SMALL_TEST_SECONDS = 2.0  # a large test gets the sandbox's own, longer limit
PATIENCE = 3  # small tests that may run out of time before a program is spared the rest

Outcomes = dict[Case, Outcome]


class Bench(AsyncExitStack):
    """A task's one place in the sandbox, for one language at a time: holding two could starve the pool."""

    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__()
        self._sandbox = sandbox
        self._open: dict[str, Session] = {}
        self._switching = asyncio.Lock()

    async def session(self, language: str) -> Session:
        async with self._switching:
            if language not in self._open:
                await self.aclose()
                self._open = {language: await self.enter_async_context(self._sandbox.session(language))}
            return self._open[language]


@dataclass
class Executor:
    bench: Bench
    language: Language
    interface: Interface
    seed: int = 0  # of what chance gives in a call
    missing_packages: dict[Files, str] = field(default_factory=dict)  # by the files that import one
    remarks: dict[Files, list[Remark] | None] = field(default_factory=dict)  # of the language's checker
    obstacles: dict[Files, str] = field(default_factory=dict)  # any other reason why files cannot run here
    _outcomes: dict[Files, Outcomes] = field(default_factory=dict)
    _observations: dict[Files, dict[str, Observation]] = field(default_factory=dict)
    _reports: dict[object, Report] = field(default_factory=dict)
    _others: dict[object, "Executor"] = field(default_factory=dict)

    def for_another(self, language: Language, interface: Interface, seed: int = 0) -> "Executor":
        """One with a memory of its own, on the same bench."""
        return self._others.setdefault(
            (language, interface, seed), Executor(self.bench, language, interface, seed)
        )

    async def test(self, files: Files, cases: Sequence[Case], patience: int = PATIENCE) -> Outcomes:
        """Each case on its own, so that no test's fault or state costs another.

        Once `patience` of them have run out of time, the rest are `not_run`, with that limit.
        They run when they are asked for without those.
        """
        known = self._outcomes.setdefault(files, {})
        new = sorted((c for c in dict.fromkeys(cases) if c not in known), key=lambda c: c.kind == "large")
        if new and (left := patience - len(time_outs(self.known(files, cases)))) > 0:
            outcomes = await self._apart(files, new, left)
            known.update({case: one for case, one in outcomes.items() if one.status != "not_run"})
        limit = next((one.limit for one in time_outs(self.known(files, cases))), None)
        spared = Outcome(name="", status="not_run", limit=limit)
        return {case: known.get(case, spared) for case in cases}

    def known(self, files: Files, cases: Sequence[Case]) -> Outcomes:
        """Of those that have run so far."""
        known = self._outcomes.get(files, {})
        return {case: known[case] for case in cases if case in known}

    async def explained(self, files: Files, cases: Sequence[Case]) -> Outcomes:
        """As `test`, with what the code gave where a plain `assert` does not tell."""
        outcomes = await self.test(files, cases)
        silent = {
            case: case.claim.call
            for case, one in outcomes.items()
            if case.claim and case.claim.expected and one.status == "failed" and one.loaded
            if one.actual is None and not one.raised
        }
        seen = await self.observe(files, list(silent.values()))
        for case, call in silent.items():
            if seen[call].status == "returned":
                self._outcomes[files][case] = outcomes[case].model_copy(update={"actual": seen[call].shown})
        return await self.test(files, cases)

    async def run(
        self, files: Files, cases: Sequence[Case], *, cpu_seconds: float | None = None, **how: Any
    ) -> Report:
        """One new run of the very files that a user would get. `how` is as for `Session.test`."""
        bundle, names = suites.bundle(files, self.interface, cases, self.language)
        large = [name for name, case in zip(names, cases, strict=True) if case.kind == "large"]
        if cpu_seconds is None and (how.get("apart") or not large):
            cpu_seconds, how = SMALL_TEST_SECONDS, how | {"large": large}
        session = await self.bench.session(self.language.name)
        return await session.test(bundle, names, cpu_seconds=cpu_seconds, **how)

    async def measure(
        self, files: Files, cases: Sequence[Case], *, cpu_seconds: float | None = None, **how: bool
    ) -> Report:
        """The same, but only once for the same files and tests."""
        if (key := (files, frozenset(cases), *how)) not in self._reports:
            self._reports[key] = await self.run(files, cases, cpu_seconds=cpu_seconds, **how)
        return self._reports[key]

    async def rerun(self, files: Files, cases: Sequence[Case], *, traced: bool) -> Report:
        """A new run. Measuring coverage begins with one too, so this can serve for both."""
        if traced and (files, frozenset(cases), "coverage") not in self._reports:
            return await self.measure(files, cases, coverage=True)
        return await self.run(files, cases)

    async def observe(
        self, files: Files, calls: Sequence[str], *, also: Sequence[str] = ()
    ) -> dict[str, Observation]:
        """`also` will be asked for soon, and so shares the run if there is one."""
        known = self._observations.setdefault(files, {})
        if new := [call for call in dict.fromkeys(calls) if call not in known]:
            more = [call for call in dict.fromkeys(also) if call not in known and call not in new]
            seen = await self.observe_again(files, new + more)
            known.update({c: one for c, one in seen.items() if c not in more or one.status != "not_run"})
        return {call: known[call] for call in calls}

    async def observe_twice(self, files: Files, calls: Sequence[str]) -> dict[str, Observation]:
        """What a second run gave, which tells results that depend on chance or on the time."""
        return await self.for_another(self.language, self.interface, seed=1).observe(files, calls)

    async def observe_again(
        self, files: Files, calls: Sequence[str], cpu_seconds: float = CALL_SECONDS, patience: int = 3
    ) -> dict[str, Observation]:
        session = await self.bench.session(self.language.name)
        bundle = self.language.bundle(files, self.interface, None)
        seen = await session.call(bundle, calls, cpu_seconds=cpu_seconds, patience=patience, seed=self.seed)
        return dict(zip(calls, seen, strict=True))

    async def reach(self, files: Files, calls: Sequence[str]) -> dict[str, Reach]:
        session = await self.bench.session(self.language.name)
        found = await session.reach(
            self.language.bundle(files, self.interface, None), calls, cpu_seconds=CALL_SECONDS
        )
        return {
            path: self.language.whole_reach(files.texts.get(path, ""), one) for path, one in found.items()
        }

    async def void(self, files: Files, cases: Sequence[Case]) -> list[Case]:
        """The cases that still pass once the code does nothing, and so prove nothing."""
        passing, sources = list(cases), self.language.sources(files)
        for variant in range(2):
            emptied = {path: mutation.hollows(code, self.language)[variant] for path, code in sources.items()}
            hollow = Files(main=files.main, texts=files.texts | emptied)
            outcomes = await self.test(hollow, passing, patience=len(passing))
            passing = [case for case in passing if passed(outcomes[case])]
        return passing

    def cannot_run(self, files: Files) -> bool:
        """Whether a test has met a lack of the sandbox's, which is no fault of the files."""
        return files in self.missing_packages or files in self.obstacles

    async def loads(self, files: Files) -> bool:
        """Whether the files import or compile, whatever the tests do."""
        return (await self.measure(files, [])).load_error is None

    async def _apart(self, files: Files, cases: Sequence[Case], patience: int) -> Outcomes:
        report = await self.run(files, cases, apart=True, patience=patience)
        package = report.missing_package
        if package and (
            any(package in code for code in self.language.sources(files).values())
            or not any(package in case.text for case in cases)
        ):
            self.missing_packages[files] = package
        for reason in filter(None, (self.language.obstacle(one.message) for one in report.outcomes)):
            self.obstacles.setdefault(files, reason)
        if report.load_error is None:
            return dict(zip(cases, report.outcomes, strict=True))
        # One test with a bad import or a compiler error takes the whole file down, so look for it.
        if len(cases) > 1 and await self.loads(files):
            middle = len(cases) // 2
            first, second = await together(
                self._apart(files, half, patience) for half in (cases[:middle], cases[middle:])
            )
            return first | second
        lines = report.load_error.strip().splitlines() or [""]
        reason = next((line for line in lines if re.match(r"(?! ).*(?:Error|\berror\b)", line)), lines[0])
        failure = Outcome(
            name="",
            status="failed",
            message=f"did not load: {reason}",
            detail=report.load_error,
            loaded=False,
        )
        return dict.fromkeys(cases, failure)


def passed(outcome: Outcome) -> bool:
    return outcome.status == "passed"


def time_outs(outcomes: Outcomes) -> list[Outcome]:
    """A large input may be too much for right code, so only those of the small tests."""
    return [one for case, one in outcomes.items() if one.timed_out and case.kind != "large"]


def is_stuck(outcomes: Outcomes) -> bool:
    return len(time_outs(outcomes)) >= PATIENCE
