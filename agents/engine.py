"""One request in, one result out."""

from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Emit, Understood
from agentcoder.agents.files import Files
from agentcoder.agents.goals import GOALS
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.protocol import Model
from agentcoder.agents.reading import Answer, Reader, inherited_tests, told
from agentcoder.agents.recheck import recheck, spec_to_recheck
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.reuse import try_known
from agentcoder.agents.roles.asking import Asker, Declined
from agentcoder.agents.roles.executor import Bench, Executor
from agentcoder.agents.roles.input_writer import InputWriter
from agentcoder.agents.roles.programmer import Programmer
from agentcoder.agents.roles.test_designer import Designer
from agentcoder.agents.running import run_for_them
from agentcoder.agents.spec import GoalName, Spec
from agentcoder.agents.strategies import STRATEGIES
from agentcoder.agents.strategies.careful import careful, held_to_goal
from agentcoder.agents.task import Task
from agentcoder.agents.verdict import conclude
from agentcoder.sandbox.protocol import Sandbox


async def solve(request: Request, options: Options, *, model: Model, sandbox: Sandbox, emit: Emit) -> Result:
    """The same replies give the same result. A `ModelError` or a `SandboxError` is left to the caller."""
    asker = Asker(model, Budget(options), options.seed)
    try:
        reader = Reader(asker, request, sandbox.packages)
        spec = spec_to_recheck(request.known[0].result) if request.recheck else await reader.read()
        async with Bench(sandbox) as bench:
            if isinstance(spec, Answer):
                result = Result(verdict=Verdict.ANSWER, goal=GoalName.ANSWER, message=spec.text)
            elif spec.goal is GoalName.RUN:
                result = await run_for_them(spec, asker, bench)
            else:
                await emit(Understood(brief=spec.brief, goal=spec.goal))
                result = await _work_on(_task(spec, request, asker, sandbox, bench, emit), request, options)
    except Declined as refusal:
        result = Result(verdict=Verdict.DECLINED, goal=GoalName.DECLINE, message=str(refusal))
    return result.model_copy(update={"strategy": options.strategy, "usage": asker.budget.usage})


def _task(spec: Spec, request: Request, asker: Asker, sandbox: Sandbox, bench: Bench, emit: Emit) -> Task:
    brief, goal, language = spec.brief, GOALS[spec.goal], LANGUAGES[spec.brief.language]
    start = spec.given
    if goal.programmer == "translates":
        data = {
            path: text
            for path, text in start.texts.items()
            if path != start.main and not path.endswith(start.main.rpartition(".")[2])
        }
        start = Files(main=brief.path, texts=data)
    # The test designer's prompts are given nothing else, which is what keeps it blind.
    blind = {
        "brief": brief,
        "goal": spec.goal,
        "language": language,
        "packages": sandbox.packages(language.name),
    }
    sighted = blind | {
        "spec": spec,
        "request": told(spec.said),
        "instruction": goal.instruction,
        "rules": request.rules,
    }
    return Task(
        spec=spec,
        inherited=inherited_tests(request, spec),
        language=language,
        programmer=Programmer(asker, spec, language, start, goal.programmer == "edits", sighted, emit),
        designer=Designer(asker, brief, language, spec.goal in ("fix", "test", "review"), blind, emit),
        input_writer=InputWriter(asker, sighted),
        executor=Executor(bench, language, brief.interface),
        budget=asker.budget,
        emit=emit,
    )


async def _work_on(task: Task, request: Request, options: Options) -> Result:
    if request.recheck:
        earlier = request.known[0].result
        return (await recheck(task, earlier)).model_copy(update={"goal": earlier.goal})
    goal = {"goal": task.spec.goal}
    for known in request.known if request.parent is None else ():
        if proposal := await try_known(task, known):
            result = await conclude(task, proposal, measure=options.measure)
            if result.verdict is Verdict.VERIFIED:
                return result.model_copy(update={**goal, "reused": known.id})
    strategy = STRATEGIES[options.strategy]
    proposal = await strategy(task)
    if strategy is not careful:
        proposal = await held_to_goal(task, proposal)
    return (await conclude(task, proposal, measure=options.measure)).model_copy(update=goal)
