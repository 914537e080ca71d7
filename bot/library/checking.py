"""A recheck in this process. In chat it is a task like any other, so that a worker runs it."""

from agentcoder.agents.engine import solve
from agentcoder.agents.events import Event
from agentcoder.agents.models.protocol import ModelError, Prompt, Reply
from agentcoder.agents.request import Known, Options, Request
from agentcoder.agents.result import Result
from agentcoder.sandbox.protocol import Sandbox


class _NoModel:
    async def complete(self, prompt: Prompt) -> Reply:
        raise ModelError("A recheck has no model to ask.")


async def _unheard(event: Event) -> None:
    pass


async def check(result: Result, sandbox: Sandbox) -> Result:
    request = Request(text="", known=(Known(id="", result=result),), recheck=True)
    return await solve(request, Options(), model=_NoModel(), sandbox=sandbox, emit=_unheard)
