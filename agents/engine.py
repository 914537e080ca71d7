"""One request in, one result out."""

from contextlib import suppress
from dataclasses import replace

from agentcoder.agents.answers import Answerer
from agentcoder.agents.answers.advice import with_advice_tried
from agentcoder.agents.answers.showing import showing
from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Emit, Understood
from agentcoder.agents.files import Files, Project
from agentcoder.agents.goals import GOALS
from agentcoder.agents.goals.own_tests import held_to_own_tests
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.models.protocol import Model
from agentcoder.agents.obstacles import Obstacle, Workshop, lacking
from agentcoder.agents.projects.beneath import ProjectSandbox
from agentcoder.agents.projects.finding import Unrelated
from agentcoder.agents.projects.tree import MOST_FILES
from agentcoder.agents.projects.visit import ProjectWork, ProjectWorkshop
from agentcoder.agents.reading import Answer, Ignored, Reader, inherited_tests, told
from agentcoder.agents.recheck import recheck, spec_to_recheck
from agentcoder.agents.request import Options, Request
from agentcoder.agents.result import Result, Verdict
from agentcoder.agents.reuse import try_known
from agentcoder.agents.roles.asking import Asker, Declined
from agentcoder.agents.roles.executor import Bench, Executor
from agentcoder.agents.roles.input_writer import InputWriter
from agentcoder.agents.roles.programmer import Programmer
from agentcoder.agents.roles.test_designer import Designer
from agentcoder.agents.spec import GoalName, Spec
from agentcoder.agents.strategies import STRATEGIES
from agentcoder.agents.strategies.careful import careful, held_to_goal
from agentcoder.agents.task import Proposal, Task
from agentcoder.agents.verdict import conclude, out_of_time, without_running
from agentcoder.sandbox.clock import OutOfTime
from agentcoder.sandbox.protocol import Sandbox

NOTHING_ASKED = "I see nothing to do in that message."
TOO_LARGE = "The project has {:,} files, and I take up to {:,}: name one of its folders instead."


async def solve(
    request: Request,
    options: Options,
    *,
    model: Model,
    sandbox: Sandbox,
    emit: Emit,
    project: Project | None = None,
) -> Result:
    """The same replies give the same result. A `ModelError` or a `SandboxError` is left to the caller."""
    asker = Asker(model, Budget(options), options.seed, emit)
    try:
        result = None
        if project and not request.recheck:
            try:
                result = await _respond_in(project, request, options, asker, sandbox, emit)
            except Unrelated:
                project = None
                if request.parent and request.parent.project:  # it holds whole files of the project
                    request = request.model_copy(update={"parent": None})
        if result is None:
            async with Bench(sandbox) as bench:
                result = await _respond(request, options, asker, Workshop(sandbox, bench, emit))
    except Declined as refusal:
        result = Result(verdict=Verdict.DECLINED, goal=GoalName.DECLINE, message=str(refusal))
    except Ignored:
        result = Result(verdict=Verdict.DECLINED, goal=GoalName.DECLINE, message=NOTHING_ASKED, ignored=True)
    about = {"project": project.name, "commit": project.commit} if project else {}
    return result.model_copy(update={"strategy": options.strategy, "usage": asker.budget.usage, **about})


async def _respond(request: Request, options: Options, asker: Asker, workshop: Workshop) -> Result:
    """Whatever cannot run here is still answered, at once."""
    if request.recheck:
        earlier = request.known[0].result
        task = await _begin(spec_to_recheck(earlier), request, asker, workshop)
        return (await recheck(task, earlier)).model_copy(update={"goal": earlier.goal})
    spec, answerer = (
        await Reader(asker, request, workshop.languages).read(),
        Answerer(asker, request, workshop),
    )
    if isinstance(spec, Answer):
        return await answerer.answer(spec)
    language = LANGUAGES[spec.brief.language]
    if obstacle := await workshop.toolchain(language):
        return await answerer.answer(Answer(language=language.name), obstacle)
    if missing := await workshop.missing(language, spec.given, spec.packages):
        obstacle = lacking(missing, language)
    if spec.goal is GoalName.RUN:
        return await answerer.answer(Answer(), obstacle) if obstacle else await answerer.run(spec)
    if obstacle is None:
        return await _work_on(await _begin(spec, request, asker, workshop), request, options, workshop)
    if part := await workshop.pure_part(spec, missing):
        result = await _work_on(await _begin(part, request, asker, workshop), request, options, workshop)
        return result.model_copy(update={"obstacle": obstacle.reason, "missing": missing})
    if spec.goal is GoalName.REVIEW:
        return await answerer.answer(Answer(), obstacle)
    return await _unrun(await _begin(spec, request, asker, workshop), obstacle)


async def _respond_in(
    project: Project, request: Request, options: Options, asker: Asker, sandbox: Sandbox, emit: Emit
) -> Result:
    """The same steps, on the files that matter, with the rest of the project beneath them."""
    if len(project.texts) > MOST_FILES:
        raise Declined(TOO_LARGE.format(len(project.texts), MOST_FILES))
    visit = ProjectWork(project)
    request = await visit.prepared(request, asker)
    async with Bench(sandbox := ProjectSandbox(sandbox, visit.layout)) as bench:
        workshop = ProjectWorkshop(sandbox, bench, emit, visit)
        answerer = Answerer(asker, request, workshop)
        spec = await Reader(asker, request, workshop.languages, visit.amended).read()
        if isinstance(spec, Answer):
            return await answerer.answer(spec)
        spec, language = visit.settled(spec), LANGUAGES[spec.brief.language]
        if obstacle := await workshop.toolchain(language):
            return await answerer.answer(Answer(language=language.name), obstacle)
        obstacle = await visit.layout(language.name).obstacle(workshop, spec.given)
        if obstacle and spec.goal in (GoalName.RUN, GoalName.REVIEW):
            return await answerer.answer(Answer(), obstacle)
        if spec.goal is GoalName.RUN:
            return await answerer.run(spec)
        task = await _begin(spec, request, asker, workshop, visit)
        return visit.delivered(
            await (_unrun(task, obstacle) if obstacle else _work_on(task, request, options, workshop))
        )


async def _unrun(task: Task, obstacle: Obstacle) -> Result:
    if task.spec.goal is GoalName.TEST:
        return without_running(task, Proposal(task.original, await task.designer.suite()), obstacle)
    return without_running(task, Proposal(await task.programmer.write()), obstacle)


async def _begin(
    spec: Spec, request: Request, asker: Asker, workshop: Workshop, visit: ProjectWork | None = None
) -> Task:
    sandbox, bench, emit = workshop.sandbox, workshop.bench, workshop.emit
    await emit(Understood(brief=spec.brief, goal=spec.goal))
    brief, goal, language = spec.brief, GOALS[spec.goal], LANGUAGES[spec.brief.language]
    start, inherited = spec.given, inherited_tests(request, spec)
    if visit:
        language = visit.language(spec, inherits=bool(inherited), parent=request.parent)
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
        "reference": goal.reference,
        "only_checks": goal.only_checks,
        "language": language,
        "packages": sandbox.packages(language.name),
        "style": visit and visit.layout(language.name).style(brief),
    }
    sighted = blind | {
        "spec": spec.model_copy(update={"given": visit.shown(spec.given)}) if visit else spec,
        "request": told(spec.said),
        "instruction": goal.instruction,
        "rules": request.rules,
        "advises": not (visit or request.hints),
    }
    programmer = Programmer(asker, spec, language, start, goal.programmer == "edits", sighted, emit)
    if visit:
        programmer = replace(programmer, shown=visit.shown, vet=visit.vet, around=visit.around_witness(spec))
    return Task(
        spec=spec,
        inherited=inherited,
        language=language,
        programmer=programmer,
        designer=Designer(asker, brief, language, spec.goal in ("fix", "test", "review"), blind, emit),
        input_writer=InputWriter(asker, sighted),
        executor=Executor(bench, language, brief.interface),
        budget=asker.budget,
        emit=emit,
        in_project=bool(visit),
        own_tests=visit.own_tests(spec, bench) if visit else None,
    )


async def _work_on(task: Task, request: Request, options: Options, workshop: Workshop) -> Result:
    result = None
    with task.budget.clock.binding(), suppress(OutOfTime):
        result = await _reused(task, request, options) or await _made(task, options)
        if result.work and not (result.failures or result.was_not_run):
            shown = await showing(task, result.work.files)
            result = await with_advice_tried(result.model_copy(update={"showing": shown}), workshop)
        return result
    return result.model_copy(update={"advice": None}) if result else out_of_time(task)


async def _reused(task: Task, request: Request, options: Options) -> Result | None:
    for known in request.known if request.parent is None or task.spec.goal == "write" else ():
        if proposal := await try_known(task, known):
            result = await conclude(task, proposal, measure=options.measure)
            if result.verdict is Verdict.VERIFIED:
                return result.model_copy(update={"reused": known.id})
    return None


async def _made(task: Task, options: Options) -> Result:
    strategy = STRATEGIES[options.strategy]
    proposal = await strategy(task)
    if strategy is not careful:
        proposal = await held_to_goal(task, await held_to_own_tests(task, proposal))
    return await conclude(task, proposal, measure=options.measure)
