"""From a request to a spec. Nothing here needs a sandbox."""

from agentcoder.agents.budget import Budget
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.reading import Reader
from agentcoder.agents.request import Attachment, Options, Request
from agentcoder.agents.result import Result, Work
from agentcoder.agents.roles.asking import Asker
from tests.scripted import ScriptedModel, reading

MEAN = "def mean(values):\n    return sum(values) // len(values)\n"
KOTLIN = "fun twice(n: Int): Int {\n    val doubled = n + n;\n    return doubled;\n}\n"


def request(text, files=None, **keys):
    attachments = tuple(Attachment(name=name, text=text) for name, text in (files or {}).items())
    return Request(text=text, attachments=attachments, **keys)


async def read_by(model, asked):
    asked = Request(text=asked) if isinstance(asked, str) else asked
    return await Reader(Asker(model, Budget(Options()), 0), asked, dict.fromkeys(LANGUAGES, ())).read()


async def read(asked, goal, **keys):
    return await read_by(ScriptedModel(read=[reading(goal, **keys)], answer=["In words."]), asked)


def result_of(spec, code=None, cases=(), **keys):
    """As if the spec had been worked on."""
    files = spec.given.having(spec.given.main, code or spec.given.code)
    return Result(**{"verdict": "verified"} | keys, work=Work(spec=spec, files=files, cases=tuple(cases)))


def pointing_at(code, path=""):
    lines = code.strip().split("\n")
    return [{"first": lines[0], "last": lines[-1], "path": path}]
