"""What every goal needs of a language that has a checker: no error of ours, and none that was reported."""

from agentcoder.agents.evidence import remarks
from agentcoder.agents.evidence.consensus import Standing
from agentcoder.agents.evidence.inquiry import Inquiry
from agentcoder.agents.files import Files
from agentcoder.agents.goals.goal import Gap
from agentcoder.agents.languages.checker import Remark
from agentcoder.agents.result import Failure
from agentcoder.agents.task import Findings, Task

MOST_SHOWN = 3
NOT_SEEN = "the error that you reported"


async def passes_checker(inquiry: Inquiry, standing: Standing, findings: Findings) -> Gap | None:
    """An error goes back until it is gone. A warning goes back once, and is shown if it stays."""
    task, files, checker = inquiry.task, standing.leader.files, inquiry.task.language.checker
    if checker is None:
        return None
    found = await remarks.remarks_on(task, files)
    if task.spec.goal == "fix" and remarks.reported_codes(task):
        findings.not_run += [] if await remarks.reported(task, task.spec.given) else [NOT_SEEN]
    if found is None:
        findings.shown += [checker.absent] if checker.absent else []
        return None
    if task.spec.goal == "review":
        if errors := await _errors(task, files):
            return Gap(remarks.refusal(task, errors))
        doubtful = [one for one in found if one.level != "note"]
    else:
        objections = await remarks.objections(task, files)
        # Where no test fails, not to compile is all that is wrong with the code.
        if task.spec.goal == "fix" and not inquiry.ledger.failed(task.original):
            left = [*await remarks.reported(task, files), *await _errors(task, files)]
            objections = list(dict.fromkeys([*objections, *map(str, left)]))
        if objections:
            return Gap(remarks.refusal(task, objections), repair=remarks.listed(task, objections))
        doubtful = [one for one in await remarks.introduced(task, files) if one.level == "warning"]
        if doubtful and inquiry.may_ask("warnings", 1):
            inquiry.asked["warnings"] += 1
            return Gap(repair=f"The tests pass. {remarks.listed(task, doubtful)}")
    findings.shown += [f"{checker.name} warns: {one}" for one in doubtful[:MOST_SHOWN]]
    return None


async def reproduced_by_checker(task: Task, *, failing: bool) -> Failure | None:
    """The remark that the user reported or, where no test is `failing`, an error beyond dispute."""
    if (checker := task.language.checker) is None:
        return None
    found = await remarks.reported(task, task.spec.given)
    if not found and not failing:
        found = await _errors(task, task.spec.given)
    return Failure(test=checker.name, message=str(found[0]), kind="example") if found else None


async def _errors(task: Task, files: Files) -> list[Remark]:
    return [one for one in await remarks.remarks_on(task, files) or () if one.level == "error"]
