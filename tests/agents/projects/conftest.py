import pytest

from agentcoder.agents.engine import solve
from agentcoder.agents.files import Project
from agentcoder.agents.request import Options, Request

SHOWN_ON_FAILURE = {"verdict", "rounds", "patch", "message", "failures", "not_run", "set_aside", "evidence"}


@pytest.fixture
def run(sandbox):
    """Solve a request, or its text, about these files, in the real sandbox."""

    async def emit(event):
        pass

    async def run(request, texts, model, *, parent=None, **options):
        if isinstance(request, str):
            request = Request(text=request, parent=parent)
        options, project = Options(**{"measure": False} | options), Project(name="shop", texts=texts)
        result = await solve(request, options, model=model, sandbox=sandbox, emit=emit, project=project)
        print(result.model_dump_json(include=SHOWN_ON_FAILURE, exclude_defaults=True))
        return result

    return run
