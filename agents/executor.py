"""The executor: no model. It runs tests and calls in the sandbox, and remembers how they ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentcoder.agents.concurrency import together
from agentcoder.agents.languages.protocol import Language
from agentcoder.agents.requirement import Case, Interface
from agentcoder.sandbox.protocol import Observation, Outcome, Report, Session

CALL_SECONDS = 0.5  # of CPU; generated inputs are small, so a call that needs more is stuck
SMALL_TEST_SECONDS = 2.0  # where some test is large, the sandbox's own, longer limit applies

Outcomes = dict[Case, Outcome]


@dataclass
class Executor:
    session: Session
    language: Language
    interface: Interface
    missing_packages: dict[str, str] = field(default_factory=dict)  # by the code that imports one
    _outcomes: dict[str, Outcomes] = field(default_factory=dict)
    _observations: dict[str, dict[str, Observation]] = field(default_factory=dict)

    async def test(self, code: str, cases: Sequence[Case]) -> Outcomes:
        """Each case on its own, so that no test's fault or state costs another."""
        known = self._outcomes.setdefault(code, {})
        if new := [case for case in dict.fromkeys(cases) if case not in known]:
            known.update(await self._apart(code, new))
        return {case: known[case] for case in cases}

    async def run(
        self,
        code: str,
        cases: Sequence[Case],
        *,
        apart: bool = False,
        coverage: bool = False,
        first_failure: bool = False,
        cpu_seconds: float | None = None,
    ) -> Report:
        """One new run of the very files that a user would get."""
        bundle, names = self.language.bundle(self.interface, code, cases)
        if cpu_seconds is None and all(case.kind != "large" for case in cases):
            cpu_seconds = SMALL_TEST_SECONDS
        return await self.session.test(
            bundle,
            names,
            apart=apart,
            coverage=coverage,
            first_failure=first_failure,
            cpu_seconds=cpu_seconds,
        )

    async def observe(self, code: str, calls: Sequence[str]) -> dict[str, Observation]:
        known = self._observations.setdefault(code, {})
        if new := [call for call in dict.fromkeys(calls) if call not in known]:
            known.update(await self.observe_again(code, new))
        return {call: known[call] for call in calls}

    async def observe_again(
        self, code: str, calls: Sequence[str], cpu_seconds: float = CALL_SECONDS
    ) -> dict[str, Observation]:
        bundle, _ = self.language.bundle(self.interface, code, ())
        return dict(zip(calls, await self.session.call(bundle, calls, cpu_seconds=cpu_seconds), strict=True))

    async def void(self, code: str, cases: Sequence[Case]) -> list[Case]:
        """The cases that still pass once the code does nothing, and so prove nothing."""
        hollows = self.language.hollow(code)
        passing = list(cases)
        for hollow in hollows:
            passing = [
                case for case, outcome in (await self.test(hollow, passing)).items() if passed(outcome)
            ]
        return passing if hollows else []

    async def _apart(self, code: str, cases: Sequence[Case]) -> Outcomes:
        report = await self.run(code, cases, apart=True)
        if report.load_error is None:
            return dict(zip(cases, report.outcomes, strict=True))
        # One test with a bad import or a compiler error takes the whole file down, so look for it.
        if len(cases) > 1 and await self._some_case_loads(code, cases):
            middle = len(cases) // 2
            first, second = await together(
                self._apart(code, half) for half in (cases[:middle], cases[middle:])
            )
            return first | second
        if report.missing_package and report.missing_package in code:
            self.missing_packages[code] = report.missing_package
        lines = report.load_error.strip().splitlines() or [""]
        reason = lines[-1] if len(lines) > 2 else " ".join(lines)
        failure = Outcome(
            name="",
            status="failed",
            message=f"did not load: {reason}",
            detail=report.load_error,
            loaded=False,
        )
        return dict.fromkeys(cases, failure)

    async def _some_case_loads(self, code: str, cases: Sequence[Case]) -> bool:
        for case in dict.fromkeys((cases[0], cases[len(cases) // 2], cases[-1])):
            if (await self.run(code, [case], apart=True)).load_error is None:
                return True
        return False


def passed(outcome: Outcome) -> bool:
    return outcome.status == "passed"
