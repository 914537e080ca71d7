"""People and platforms. From Python: `result = await solve("a function that reverses words")`."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agentcoder.bot.local.solution import Solution

__all__ = ["solve"]


async def solve(
    text: str,
    *,
    files: Mapping[str, str | bytes] | None = None,
    project: str | PathLike[str] | None = None,
    goal: str | None = None,
    language: str | None = None,
    strategy: str | None = None,
    rounds: int | None = None,
    parent_id: str | None = None,
) -> "Solution":
    """Do what `agentcoder ask --json` does, with the same settings, and give the same fields.

    `files` maps paths to source text, or to the bytes of a file, a screenshot or a zip. `project` is a
    folder to work in, which is only read. `goal` is as for `ask --goal`, and `parent_id` is the id of a
    result to follow up. Bad input or settings raise ValueError.
    A model, sandbox or database that fails gives the verdict `error`.
    """
    # Every command imports this package, and most need none of the following.
    import asyncio

    from agentcoder.bot.core.settings import load_settings
    from agentcoder.bot.local.calling import make_request, solve_request

    settings = load_settings(strategy=strategy, rounds=rounds)
    request = await asyncio.to_thread(make_request, settings, text, files or {}, language, goal, project)
    return await solve_request(settings, request, parent_id)
