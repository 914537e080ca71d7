"""What the benchmarks of the whole bot share: a steady model, and the bot's processes."""

import asyncio
import re
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager

from agentcoder.agents.models.protocol import Reply
from tests.bot.processes import BotProcess
from tests.scripted import ALSO_RIGHT, RIGHT, TESTS, reading, text_of
from tests.servers.model import ModelServer

QUESTION = "What is a closure?"


class SteadyModel:
    """Answers `tests.scripted.REQUEST` rightly, however many ask at once. Anything else is a question."""

    def __init__(self, delay):
        self.delay = delay
        self.called_at = []

    async def complete(self, prompt):
        self.called_at.append(time.time())
        await asyncio.sleep(self.delay)
        program = ALSO_RIGHT if prompt.key.candidate % 2 else RIGHT
        wants_code = "Write `def batches" in text_of(prompt)
        read = reading("write", interface=RIGHT) if wants_code else reading("answer", answer="Yes")
        text = {"read": read, "design": TESTS, "write": program, "repair": program}.get(
            prompt.key.purpose, ""
        )
        return Reply(text=text, prompt_tokens=400, completion_tokens=100)


@asynccontextmanager
async def running(model, chats, *, workers=0, beat=None, prelude="", serve=None, **settings):
    """`serve` and then the workers, all started. Keywords are settings, and `serve` holds its own."""
    async with AsyncExitStack() as stack:
        env = {"AGENTCODER_HOME": stack.enter_context(tempfile.TemporaryDirectory(prefix="agentcoder-"))}
        env |= (await stack.enter_async_context(ModelServer(model))).env | _variables(settings)
        tokens = {name: value for chat in chats for name, value in chat.env.items()}
        processes = [BotProcess("serve", env | tokens | _variables(serve or {}), beat=beat, prelude=prelude)]
        processes += [BotProcess("worker", env, beat=beat) for _ in range(workers)]
        for process in processes:
            await stack.enter_async_context(process)
        for process in processes:
            await process.logged("worker started")
        for chat in chats:
            await processes[0].logged("connected", platform=chat.platform)
        yield processes


def is_final(post):
    return bool(
        re.search(r"Verified|verified|Answer ·|question ·|Error|Stopped", post.text.partition("\n")[0])
    )


def _variables(settings):
    return {f"AGENTCODER_{name.upper()}": value for name, value in settings.items() if value is not None}
