"""What every tool call shares: progress, cancellation, and errors in one sentence."""

import asyncio
from collections.abc import Callable, Coroutine
from itertools import count
from typing import Any, TypeVar

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from agentcoder.bot.core.card import Step
from agentcoder.bot.core.errors import explain
from agentcoder.bot.delivery.progress import progress_card
from agentcoder.bot.platforms.mcp.engine import Tell
from agentcoder.bot.store.tasks import Progress

T = TypeVar("T")

HEARTBEAT_SECONDS = 10  # a client gives up on a call that stays silent for long


async def answered(context: Context[Any, Any], work: Callable[[Tell], Coroutine[Any, Any, T]]) -> T:
    """The SDK cancels every await of a cancelled call, so the work is a task apart, which can clean up."""
    news, said = asyncio.Queue[str | None](), set[str]()

    def tell(line: str) -> None:
        if line not in said:
            said.add(line)
            news.put_nowait(line)

    task = asyncio.create_task(work(tell))
    task.add_done_callback(lambda _: news.put_nowait(None))
    try:
        await _report(context, news)
        return task.result()
    except ToolError:
        raise
    except Exception as error:
        raise ToolError(explain(error)) from error
    finally:
        task.cancel()


def steps_to(tell: Tell) -> Callable[[Progress], None]:
    """The lines that the terminal shows."""

    def watch(progress: Progress) -> None:
        card = progress_card(progress)
        tell(card.headline)
        for step in (block for block in card.blocks if isinstance(block, Step)):
            tell(f"{step.label}: {step.text}")

    return watch


async def _report(context: Context[Any, Any], news: "asyncio.Queue[str | None]") -> None:
    for number in count(1):
        try:
            async with asyncio.timeout(HEARTBEAT_SECONDS):
                line = await news.get()
        except TimeoutError:
            line = "Still working."
        if line is None:
            return
        await context.report_progress(number, message=line)
