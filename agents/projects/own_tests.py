"""The project's own tests, before and after an edit. What passed before must pass after."""

import re
from dataclasses import dataclass, field, replace

from agentcoder.agents.feedback import shortened
from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.projects.layout import Layout, SuiteRun
from agentcoder.agents.projects.tree import Texts, is_test
from agentcoder.agents.result import Failure
from agentcoder.agents.roles.executor import Bench

SUITE_SECONDS = 120.0  # of CPU, for one run of them all
_MOST_RERUNS = 4
_RERUN_SECONDS = 20.0  # a slow suite is run again fewer times
_MOST_LISTED = 10
_OWN = "your project's own tests"
_REWRITTEN = "its examples were changed or deleted, and they are tests"


@dataclass(frozen=True)
class Kept:
    """What became of them."""

    passed: int | None = None  # before and after
    broken: dict[str, str] = field(default_factory=dict)
    doubt: str | None = None
    not_run: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    failing: tuple[str, ...] = ()  # before and after

    @property
    def notes(self) -> tuple[str, ...]:
        """Such a test guards nothing, and may well pass outside the sandbox."""
        names = ", ".join(shortened(name, 80) for name in self.failing[:3]) + ", …" * (len(self.failing) > 3)
        fail = f"{len(self.failing)} of {_OWN} fail{'s' * (len(self.failing) == 1)}"
        return (f"Note: {fail} here with and without this edit: {names}",) if self.failing else ()

    @property
    def failures(self) -> tuple[Failure, ...]:
        lines = {name: shortened(said.partition("\n")[0]) for name, said in self.broken.items()}
        listed = list(lines.items())[:_MOST_LISTED]
        return tuple(Failure(test=name, message=f"{name}: {line}", kind="example") for name, line in listed)

    @property
    def report(self) -> str:
        """For the programmer."""
        shown = (f"Failed: {name}\n{fenced(shortened(said, 1500))}" for name, said in self.broken.items())
        advice = "Those tests and their settings stay as they are: mend the code."
        return "\n".join([f"{self.doubt} {advice}", *list(shown)[:3]])


@dataclass
class OwnTests:
    bench: Bench
    layout: Layout
    must_pass: tuple[str, ...] = ()  # names of failing tests that the user wants mended
    carried: Texts = field(default_factory=dict)  # new test files of earlier results
    _before: list[SuiteRun] = field(default_factory=list)
    _kept: dict[object, Kept] = field(default_factory=dict)

    async def after(self, texts: Texts) -> Kept:
        """With these files laid over the project. New test files among them must pass too."""
        laid = {**self.carried, **texts}
        changed = {path: text for path, text in laid.items() if text != self.layout.texts.get(path)}
        if (key := frozenset(changed.items())) not in self._kept:
            self._kept[key] = await self._compared(changed)
        return self._kept[key]

    async def _compared(self, changed: Texts) -> Kept:
        before = await self._original(0)
        if before.problem:
            return Kept(not_run=(f"{_OWN}, {before.problem}",), missing=before.missing)
        seconds = 3 * before.seconds + 20
        after = await self.layout.run_tests(self.bench, changed, seconds) if changed else before
        held, unsteady = before.passed | self._asked(before), set[str]()
        lost = _lost(held, before, after)
        for again in range(1, max(1, min(_MOST_RERUNS, int(_RERUN_SECONDS / (before.seconds + 1)))) + 1):
            if not lost or after.problem:
                break
            if not (original := await self._original(again)).problem:
                held -= before.passed - original.passed  # flaky
            unsteady |= lost - _lost(held, before, await self.layout.run_tests(self.bench, changed, seconds))
            lost &= held
        new = tuple(path for path in changed if is_test(path))
        broken = {name: _reason(name, after) for name in sorted(lost - unsteady)}
        misfits = {name: said for name, said in after.failures.items() if name.startswith(new)}
        unseen = [path for path in new if not any(name.startswith(path) for name in after.passed)]
        failing = tuple(sorted(after.failures.keys() - before.passed - misfits.keys()))
        unguarded = failing and not before.left_out and all(name.startswith(new) for name in after.passed)
        kept = Kept(
            passed=len(held & before.passed & after.passed - before.builds) or None,
            not_run=(
                *before.left_out,
                *([f"{_OWN}, none of which passes here"] if unguarded else []),
                *(
                    f"{name}, which passes only sometimes with this edit"
                    for name in sorted(lost & unsteady)[:3]
                ),
                *(f"{path} under your project's own command, which does not collect it" for path in unseen),
            ),
            missing=before.missing,
            failing=failing,
        )
        if broken or after.problem:
            doubt = f"{len(broken)} of {_OWN} fail{'s' * (len(broken) == 1)} with this edit."
            stopped = {"the test run": f"It worked before the edit, and is now one {after.problem}"}
            return Kept(broken=stopped if after.problem else broken, doubt=doubt)
        if misfits:
            doubt = "The new tests fail under your project's own command."
            return replace(kept, broken=misfits, doubt=doubt, not_run=())
        return kept

    async def _original(self, number: int) -> SuiteRun:
        while len(self._before) <= number:
            self._before.append(await self.layout.run_tests(self.bench, {}, SUITE_SECONDS))
        return self._before[number]

    def _asked(self, before: SuiteRun) -> set[str]:
        patterns = [re.compile(rf"(?<!\w){re.escape(name)}(?!\w)") for name in self.must_pass if name]
        return {name for name in before.failures if any(pattern.search(name) for pattern in patterns)}


def _lost(held: frozenset[str], before: SuiteRun, after: SuiteRun) -> set[str]:
    """A file that did not load stands for its tests, whose names were not known."""
    rewritten = {name for name, old in before.examples.items() if {*old} - {*after.examples.get(name, ())}}
    gone = {name for name in held - after.passed if name in before.passed or not _now_loads(name, after)}
    return gone | (rewritten & held)


def _now_loads(path: str, run: SuiteRun) -> bool:
    def has_tests(names: frozenset[str] | dict[str, str]) -> bool:
        return any(name.startswith(f"{path}::") for name in names)

    return has_tests(run.passed) and not has_tests(run.failures)


def _reason(name: str, run: SuiteRun) -> str:
    if name in run.passed:
        return _REWRITTEN
    return run.failures.get(name) or run.failures.get(name.partition("::")[0]) or "it no longer runs"
