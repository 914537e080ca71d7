"""Running a result's tests again, in today's sandbox and with no model."""

from agentcoder.agents.languages import suites
from agentcoder.agents.result import Result, Verdict, Work
from agentcoder.agents.roles.executor import passed
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.spec import GoalName, Spec
from agentcoder.agents.task import Proposal, Task
from agentcoder.agents.verdict import conclude
from agentcoder.sandbox.protocol import Bundle


def spec_to_recheck(earlier: Result) -> Spec:
    work = _work(earlier)
    return work.spec.model_copy(update={"goal": GoalName.TEST, "given": work.files})


async def recheck(task: Task, earlier: Result) -> Result:
    """The verdict and the evidence are found anew: nothing of `earlier` is believed but its text."""
    work = _work(earlier)
    program = Program(work.files, reasoning=work.reasoning, explanation=earlier.explanation)
    await task.end_round(program, await task.executor.test(work.files, work.cases))
    result = await conclude(task, Proposal(program, work.cases), measure=False)
    kept: dict[str, object] = {"work": work, "diff": None, "assumptions": earlier.assumptions}
    passes = result.verdict in (Verdict.VERIFIED, Verdict.PARTIAL)
    if passes and earlier.verdict is Verdict.PARTIAL:  # its tests cannot say what they never reached
        not_run = tuple(dict.fromkeys((*earlier.not_run, *result.not_run)))
        kept |= {"verdict": Verdict.PARTIAL, "not_run": not_run}
    if passes and result.files != earlier.files and await _passes_as_stored(task, earlier):
        kept |= {"files": earlier.files, "tests": earlier.tests}
    return result.model_copy(update=kept)


async def _passes_as_stored(task: Task, earlier: Result) -> bool:
    """Another release, or a person, laid this test file out. If it passes as it is, it stays as it is."""
    interface, path = task.spec.brief.interface, earlier.test_file
    cases = suites.cases_in(earlier.tests or "", interface, task.language)
    _, names = suites.bundle(task.spec.given, interface, cases, task.language)
    if path is None or not names:
        return False
    session = await task.executor.bench.session(task.language.name)
    report = await session.test(
        Bundle(files=earlier.files, code_file=task.spec.given.main, test_file=path), names
    )
    return all(map(passed, report.outcomes))


def _work(result: Result) -> Work:
    if result.work is None:
        raise ValueError("Only a result with code can be checked again.")
    return result.work
