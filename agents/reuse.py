"""Trying code that was verified before, so that no new program need be paid for."""

from agentcoder.agents import feedback
from agentcoder.agents.languages.mutation import renamed
from agentcoder.agents.request import Known
from agentcoder.agents.result import SetAside
from agentcoder.agents.roles.programmer import Program
from agentcoder.agents.roles.test_designer import Doubt
from agentcoder.agents.task import Proposal, Task

MOST_DOUBTS = 4


async def try_known(task: Task, known: Known) -> Proposal | None:
    """Only if it passes the new examples and new blind tests. Any doubt means writing new code."""
    program = _adapted(task, known)
    if program is None or feedback.failing(await task.executor.test(program.files, task.examples)):
        return None
    cases = await task.designer.suite()
    failing = feedback.failing(await task.executor.test(program.files, cases))
    if len(failing) > min(MOST_DOUBTS, len(cases) // 4):
        return None
    doubts = [Doubt.about(case) for case in failing]
    rulings = await task.designer.review(doubts) if doubts else []
    if not all(ruling.case or ruling.finding == "invalid" for ruling in rulings):
        return None
    corrected = [ruling.case for ruling in rulings if ruling.case]
    kept = [*task.examples, *(case for case in cases if case not in failing), *corrected]
    if feedback.failing(await task.executor.test(program.files, kept)):
        return None
    reason = "On a second look, the test designer withdrew it."
    aside = tuple(SetAside(test=case.shown, reason=reason) for case in failing)
    return Proposal(
        program, list({case.essence: case for case in reversed(kept)}.values())[::-1], set_aside=aside
    )


def _adapted(task: Task, known: Known) -> Program | None:
    """The known code under the name that is wanted now."""
    spec, work = task.spec, known.result.work
    if spec.goal != "write" or work is None or work.spec.brief.language != spec.brief.language:
        return None
    offered, wanted = work.spec.brief.interface, spec.brief.interface
    if offered.shape != wanted.shape or len(task.language.sources(work.files)) > 1:
        return None
    code = (
        work.files.code
        if wanted.shape == "script"
        else renamed(work.files.code, offered.name, wanted.name, task.language)
    )
    return Program(spec.given.having(spec.given.main, code), "repair", explanation=known.result.explanation)
