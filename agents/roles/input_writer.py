"""The writer of inputs: gives a generator of inputs, never their results, and so may see any code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from agentcoder.agents import prompts
from agentcoder.agents.languages import LANGUAGES, fences
from agentcoder.agents.models.protocol import CallKey, Reply, Unusable
from agentcoder.agents.roles.asking import Asker


@dataclass
class InputWriter:
    asker: Asker
    setting: Mapping[str, Any]  # for the prompts
    _calls: "count[int]" = field(default_factory=count)

    async def generator(self, *, earlier: str = "", problem: str = "") -> str:
        """Python source that defines `case(rng, size)`, or nothing. `problem` is that of an `earlier` one."""
        key = CallKey(
            role="reader", purpose="inputs", candidate=next(self._calls), round=self.asker.budget.round
        )
        prompt = prompts.prompt(key, {**self.setting, "earlier": earlier, "problem": problem})
        return await self.asker.ask(prompt, _generator, attempts=2) or ""


def _generator(reply: Reply) -> str:
    for code in reversed([block.code for block in fences.blocks(reply.text)] or [reply.text]):
        if not code or any(unit.name == "case" for unit in LANGUAGES["python"].units(code)):
            return code
    raise Unusable("Your reply holds no fenced Python block that defines `case`.")
