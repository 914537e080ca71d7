"""The limits on one task's rounds, tokens and seconds. The sandbox heeds its clock."""

import time
from collections.abc import Iterator

from agentcoder.agents.models.protocol import Reply
from agentcoder.agents.request import Options
from agentcoder.agents.result import Usage
from agentcoder.sandbox.clock import Clock


class Budget:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._started = time.monotonic()
        self._replies: list[Reply] = []
        self.clock = Clock(options.max_seconds)
        self.round = 0

    def charge(self, reply: Reply) -> None:
        self._replies.append(reply)

    @property
    def usage(self) -> Usage:
        return Usage(
            calls=len(self._replies),
            prompt_tokens=sum(reply.prompt_tokens for reply in self._replies),
            completion_tokens=sum(reply.completion_tokens for reply in self._replies),
            seconds=round(time.monotonic() - self._started, 1),
        )

    @property
    def spent(self) -> str | None:
        """Which limit forbids another model call, if any does."""
        usage = self.usage
        if usage.prompt_tokens + usage.completion_tokens >= self._options.max_tokens:
            return f"The limit of {self._options.max_tokens:,} tokens was reached."
        return self.out_of_time if self.clock.left <= 0 else None

    @property
    def out_of_time(self) -> str:
        return f"The limit of {self._options.max_seconds:g} seconds was reached."

    @property
    def last_round(self) -> bool:
        return self.round >= self._options.rounds or self.spent is not None

    def rounds(self) -> Iterator[int]:
        """Counts from 1. What the model wrote before a limit was reached still gets its round."""
        while True:
            self.round += 1
            yield self.round
            if self.round >= self._options.rounds:
                return
