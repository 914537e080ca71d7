"""Stand-ins for tests of the queue, whose requests are plain questions and so run no code."""

import asyncio

from agentcoder.agents.models.protocol import Reply
from tests.scripted import reading, text_of


class NoSandbox:
    languages = ()

    def packages(self, language):
        return ()


class Answering:
    """Answers at once, unless the request says "hold-on": that waits for `release`."""

    def __init__(self, answer="Yes"):
        self.answer = answer
        self.release = asyncio.Event()
        self.asked = []
        self.cancelled = 0

    async def complete(self, prompt):
        self.asked.append(text := text_of(prompt))
        try:
            if "hold-on" in text:
                await self.release.wait()
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        return Reply(text=reading("answer", answer=self.answer), prompt_tokens=7, completion_tokens=3)

    def calls(self, words):
        return sum(words in text for text in self.asked)
