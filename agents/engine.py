"""One request in, one result out."""

from difflib import unified_diff

from agentcoder.agents.asking import Asker, Declined
from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Emit, Understood
from agentcoder.agents.executor import Executor
from agentcoder.agents.intake import Answer, Assignment, Reader, understand
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.protocol import Model
from agentcoder.agents.programmer import Programmer
from agentcoder.agents.recheck import as_assigned, recheck
from agentcoder.agents.request import Options, Request
from agentcoder.agents.requirement import Kind, Requirement
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.reuse import try_known
from agentcoder.agents.strategies import STRATEGIES
from agentcoder.agents.task import Task
from agentcoder.agents.test_designer import Designer
from agentcoder.agents.verdict import conclude
from agentcoder.sandbox.protocol import Sandbox


async def solve(request: Request, options: Options, *, model: Model, sandbox: Sandbox, emit: Emit) -> Result:
    """The same replies give the same result. A `ModelError` or a `SandboxError` is left to the caller."""
    asker = Asker(model, Budget(options), options.seed)
    reader = Reader(asker, sandbox.packages, request.rules)
    try:
        earlier = request.known[0].result if request.recheck else None
        understood = as_assigned(earlier) if earlier else await understand(request, reader)
        if isinstance(understood, Answer):
            result = Result(verdict=Verdict.ANSWER, message=understood.text)
        else:
            result = await _work_on(understood, request, options, reader, sandbox, emit)
    except Declined as refusal:
        result = Result(verdict=Verdict.DECLINED, message=str(refusal))
    return result.model_copy(update={"strategy": options.strategy, "usage": asker.budget.usage})


async def _work_on(
    assignment: Assignment, request: Request, options: Options, reader: Reader, sandbox: Sandbox, emit: Emit
) -> Result:
    requirement, asker = assignment.requirement, reader.asker
    brief = requirement.brief
    language, packages = LANGUAGES[brief.language], sandbox.packages(brief.language)
    await emit(Understood(brief=brief, kind=requirement.kind))
    async with sandbox.session(language.name) as session:
        task = Task(
            requirement=requirement,
            inheritance=assignment.inheritance,
            language=language,
            programmer=Programmer(asker, requirement, language, packages, request.rules, emit),
            designer=Designer(asker, brief, language, packages, requirement.not_run, emit),
            executor=Executor(session, language, brief.interface),
            sandbox=sandbox,
            budget=asker.budget,
            emit=emit,
        )
        if request.recheck:
            return await recheck(task, request.known[0].result)
        result = await _reused(task, request, options)
        result = result or await conclude(
            task, await STRATEGIES[options.strategy](task), measure=options.measure
        )
    explanation = result.explanation
    works = not result.failures and result.verdict is not Verdict.UNVERIFIED
    if result.code and works and options.measure and asker.compact:
        explanation = explanation or await reader.explain(result.code, language)
    return result.model_copy(update={"explanation": explanation, "diff": _diff(requirement, result)})


async def _reused(task: Task, request: Request, options: Options) -> Result | None:
    for known in request.known if request.parent is None else ():
        if proposal := await try_known(task, known):
            result = await conclude(task, proposal, measure=options.measure)
            if result.verdict is Verdict.VERIFIED:
                return result.model_copy(update={"reused": known.id})
    return None


def _diff(requirement: Requirement, result: Result) -> str | None:
    before, language = requirement.code, LANGUAGES[requirement.brief.language]
    foreign = requirement.kind is Kind.TRANSLATE or requirement.code_language not in (None, language.name)
    if not before or result.code is None or foreign:
        return None
    if requirement.kind is Kind.WRITE and language.unfinished(before):
        return None
    old, new = (code.strip("\n").splitlines() for code in (before, result.code))
    return "\n".join(unified_diff(old, new, "before", "after", lineterm=""))
