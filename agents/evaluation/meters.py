"""Wrappers that count what a model is asked."""

from agentcoder.agents.models.protocol import Model, Prompt, Reply


class BudgetSpent(Exception):
    """The run has used its tokens."""


class MeteredModel:
    """Counts calls and tokens, and makes no call once `budget` tokens are spent."""

    def __init__(self, model: Model, budget: int | None = None) -> None:
        self._model = model
        self._budget = budget
        self.calls = self.reviews = self.tokens = 0

    async def complete(self, prompt: Prompt) -> Reply:
        if self._budget is not None and self.tokens >= self._budget:
            raise BudgetSpent
        reply = await self._model.complete(prompt)
        self.tokens += reply.prompt_tokens + reply.completion_tokens
        if prompt.key.purpose == "review":
            self.reviews += 1
        elif reply.text or reply.prompt_tokens:  # a recording that has run out gives neither
            self.calls += 1
        return reply
