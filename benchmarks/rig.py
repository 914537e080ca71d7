"""What the benchmarks of the whole bot share: a steady model, and the bot's processes."""

import asyncio
import re
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager

from agentcoder.agents.models.protocol import Reply
from tests.bot.large import doctested_functions, documented_class
from tests.bot.processes import BotProcess
from tests.scripted import ALSO_RIGHT, REQUEST, RIGHT, TESTS, fenced, reading, text_of
from tests.servers.model import ModelServer

QUESTION = "What is a closure?"
ENDLESS = {"It sleeps.": "time.sleep(9999)", "It spins.": "sum(iter(int, 1))"}
LARGE = "Is this right?"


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


class BurdenedModel(SteadyModel):
    """Also serves `slow_users`. Where a request says so, each program is endless and unlike the rest."""

    async def complete(self, prompt):
        reply, text, key = await super().complete(prompt), text_of(prompt), prompt.key
        endless = next((line for words, line in ENDLESS.items() if words in text), None)
        if endless and key.purpose in ("write", "repair"):
            code = f"import time\n\ndef batches(items, size):\n    return [{endless}, {str(key)!r}]"
            return reply.model_copy(update={"text": fenced(code)})
        if LARGE in text and key.purpose == "read":
            return reply.model_copy(update={"text": reading("review")})
        return reply


def slow_users():
    """The requests of each. The code of two sleeps, that of two spins, and one sends 100 kB messages."""
    large = [f"{LARGE}\n{fenced(code(99_000))}" for code in (documented_class, doctested_functions)]
    return {f"{words} {n}": [f"{REQUEST}\n{words}"] for words in ENDLESS for n in (1, 2)} | {LARGE: large}


@asynccontextmanager
async def running(model, chats, *, workers=0, beat=None, prelude="", serve=None, **settings):
    """`serve` and then the workers, all started. Keywords are settings, and `serve` holds its own.

    `model` may be a `ModelServer`, which is started here.
    """
    async with AsyncExitStack() as stack:
        env = {"AGENTCODER_HOME": stack.enter_context(tempfile.TemporaryDirectory(prefix="agentcoder-"))}
        server = model if isinstance(model, ModelServer) else ModelServer(model)
        env |= (await stack.enter_async_context(server)).env | _variables(settings)
        tokens = {name: value for chat in chats for name, value in chat.env.items()}
        processes = [BotProcess("serve", env | tokens | _variables(serve or {}), beat=beat, prelude=prelude)]
        processes += [BotProcess("worker", env, beat=beat, prelude=prelude) for _ in range(workers)]
        for process in processes:
            await stack.enter_async_context(process)
        for process in processes:
            await process.logged("worker started")
        for chat in chats:
            await processes[0].logged("connected", platform=chat.platform)
        yield processes


def is_final(post):
    return bool(
        re.search(r"[Vv]erified|Answer|Not run|question ·|Error|Stopped", post.text.partition("\n")[0])
    )


def _variables(settings):
    return {f"AGENTCODER_{name.upper()}": value for name, value in settings.items() if value is not None}
