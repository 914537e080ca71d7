"""Verified results, and a library that holds them."""

from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, suites
from agentcoder.agents.languages.outline import interface_of
from agentcoder.agents.result import Agreement, Evidence, Result, Verdict, Work
from agentcoder.agents.spec import Brief, Claim, GoalName, Spec
from agentcoder.bot.core.card import Action, Step
from tests.bot.conversation.office import ADA, GENERAL

PYTHON = LANGUAGES["python"]


def result(
    name="slugify",
    intent="Turn a title into a slug for a URL",
    body="text.lower()",
    gives="'a'",
    *,
    path=None,
    beside=None,
):
    """A function of one text, and a test of what it `gives` for 'A'. `beside` are more files."""
    code = f"def {name}(text):\n    return {body}\n"
    interface = interface_of(code, PYTHON)
    path = path or PYTHON.file_name(name)
    files = Files(main=path, texts={path: code, **(beside or {})})
    cases = (suites.case_of(Claim(call=f"{name}('A')", expected=gives), "basic", interface, PYTHON),)
    bundle, _ = suites.bundle(files, interface, cases, PYTHON)
    brief = Brief(intent=intent, language="python", interface=interface, path=path)
    spec = Spec(goal=GoalName.WRITE, brief=brief, said=(intent,), given=Files(main=path, texts={}))
    return Result(
        verdict=Verdict.VERIFIED,
        goal=spec.goal,
        language="python",
        name=name,
        code=code,
        tests=bundle.files[bundle.test_file],
        files=bundle.files,
        evidence=Evidence(passed={"basic": 1}, agreement=Agreement(inputs=200, independent=True)),
        work=Work(spec=spec, files=files, cases=cases),
    )


async def save(office, saved=None, *, name=None, by=ADA, at=GENERAL):
    """Ask, get the result and save it. Gives the response to the form."""
    saved = saved or result()
    await office.mention("write it", by=by, at=at)
    task = await office.finish(saved)
    return await office.click(Action.SAVE, task.id, by=by, at=at, name=name or saved.name)


async def found(office, query, **options):
    card = await office.command(f"search {query}", **options)
    return [block.label for block in card.blocks if isinstance(block, Step)]
