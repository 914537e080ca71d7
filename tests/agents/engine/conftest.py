import pytest

from agentcoder.agents.engine import solve
from agentcoder.agents.request import Options, Request

SHOWN_ON_FAILURE = {"verdict", "rounds", "code", "message", "failures", "not_run", "set_aside", "question"}


@pytest.fixture
def events():
    return []


@pytest.fixture
def run(sandbox, events):
    """Solve a request, or its text, in the real sandbox. Nothing is measured unless a test asks."""

    async def emit(event):
        events.append(event)

    async def run(request, model, *, parent=None, **options):
        if isinstance(request, str):
            request = Request(text=request, parent=parent)
        options = Options(**{"measure": False} | options)
        result = await solve(request, options, model=model, sandbox=sandbox, emit=emit)
        print(result.model_dump_json(include=SHOWN_ON_FAILURE, exclude_defaults=True))
        return result

    return run
