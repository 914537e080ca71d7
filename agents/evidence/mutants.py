"""How many small, deliberate faults the tests notice."""

import re
from dataclasses import dataclass

from agentcoder.agents.evidence.focus import focus
from agentcoder.agents.files import Files
from agentcoder.agents.languages import mutation
from agentcoder.agents.result import Mutants
from agentcoder.agents.roles.executor import Outcomes, passed
from agentcoder.agents.task import Task
from agentcoder.sandbox.protocol import Report

MOST = 10
_EQUALITY = re.compile(r"[=!]=|[eE]qual|allclose| is (?:True|False|None)")
_QUICK_SECONDS = 0.05  # slower tests are left out, and a mutant that takes four times this is stuck


@dataclass(frozen=True)
class Mutant:
    files: Files
    path: str
    line: int


def mutants_of(task: Task, files: Files) -> list[Mutant]:
    places = focus(task, files).items()
    found = (
        (path, mutation.mutants(files.texts[path], task.language, lines, MOST)) for path, lines in places
    )
    return [Mutant(files.having(path, code), path, line) for path, many in found for line, code in many][
        :MOST
    ]


async def is_caught(task: Task, mutant: Mutant, outcomes: Outcomes) -> bool | None:
    """None where the compiler or a stand-in stops it, and not a test."""
    report = await _run(task, mutant, outcomes)
    stopped = report.load_error or any(task.language.obstacle(one.message) for one in report.outcomes)
    return None if stopped else not all(map(passed, report.outcomes))


async def count_mutants(task: Task, files: Files, outcomes: Outcomes) -> Mutants | None:
    """None where the code offers nothing to change."""
    found = [await is_caught(task, mutant, outcomes) for mutant in mutants_of(task, files)]
    total = len(found) - found.count(None)
    return Mutants(caught=found.count(True), total=total) if total else None


async def can_fail(task: Task, files: Files, outcomes: Outcomes) -> bool:
    """False if some mutants run to their end, and no assertion minds any. A crash would fail any test.

    Where the code offers nothing to change, some test must at least compare for equality.
    """
    survived, mutants = False, mutants_of(task, files)
    for mutant in mutants:
        report = await _run(task, mutant, outcomes)
        if not report.load_error and any(
            one.status == "failed" and not one.raised for one in report.outcomes
        ):
            return True
        survived |= all(map(passed, report.outcomes))
    return not survived and bool(mutants or any(_EQUALITY.search(case.text) for case in outcomes))


async def _run(task: Task, mutant: Mutant, outcomes: Outcomes) -> Report:
    cases = [
        case
        for case, outcome in outcomes.items()
        if outcome.cpu_seconds < _QUICK_SECONDS or case.kind != "large"
    ]
    slowest = max([_QUICK_SECONDS, *(outcomes[case].cpu_seconds for case in cases or outcomes)])
    return await task.executor.measure(
        mutant.files, cases or list(outcomes), first_failure=True, cpu_seconds=4 * slowest
    )
