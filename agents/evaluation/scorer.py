"""Judges programs by the hidden tests, and generated tests by the reference solution."""

from collections.abc import Callable, Iterator, Sequence

from pydantic import BaseModel

from agentcoder.agents.concurrency import together
from agentcoder.agents.evaluation.problem import Problem
from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.spec import Brief, Case
from agentcoder.sandbox.protocol import Sandbox, Session


class TestQuality(BaseModel, frozen=True):
    """How the generated tests fare on the reference solution."""

    tests: int
    passed: int
    line_coverage: float | None


async def failure(session: Session, problem: Problem, code: str | None) -> str | None:
    """Why the program fails the hidden tests, or None where it passes them all."""
    if not code:
        return "no program"
    prepared = problem.hidden(code)
    if prepared is None:
        return "no hidden test calls this program"
    report = await session.test(*prepared, first_failure=True, cpu_seconds=problem.cpu_seconds)
    failures = (one.message or one.status for one in report.outcomes if one.status != "passed")
    return report.load_error or next(failures, None)


async def test_quality(
    session: Session, problem: Problem, brief: Brief, cases: Sequence[Case]
) -> TestQuality | None:
    if not problem.reference or not cases:
        return None
    files = Files(main=brief.path, texts={brief.path: problem.reference})
    bundle, names = suites.bundle(files, brief.interface, cases, LANGUAGES[problem.language])
    report = await session.test(bundle, names, coverage=True)
    reach = report.reach.get(brief.path)
    lines = len(reach.ran) + len(reach.missed) if reach else 0
    return TestQuality(
        tests=len(cases),
        passed=sum(outcome.status == "passed" for outcome in report.outcomes),
        line_coverage=len(reach.ran) / lines if reach and lines else None,
    )


async def surprises(
    sandbox: Sandbox, problems: Sequence[Problem], concurrency: int, advance: Callable[[], None]
) -> dict[str, str]:
    """The tasks whose reference solution fails, or whose buggy solution passes."""
    found: dict[str, str] = {}

    async def work(language: str, queue: Iterator[Problem]) -> None:
        async with sandbox.session(language) as session:
            for problem in queue:
                if why := await failure(session, problem, problem.reference):
                    found[problem.id] = f"the reference fails ({why})"
                elif problem.buggy and await failure(session, problem, problem.buggy) is None:
                    found[problem.id] = "the buggy solution passes"
                advance()

    for language in {problem.language for problem in problems}:
        queue = iter([problem for problem in problems if problem.language == language])
        await together(work(language, queue) for _ in range(concurrency))
    return {problem.id: found[problem.id] for problem in problems if problem.id in found}
