"""The server, on the official SDK, which also keeps all else that the process prints off stdout."""

import asyncio
from importlib.metadata import version
from inspect import getdoc

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

from agentcoder.bot.library.patron import Patron
from agentcoder.bot.platforms.mcp.coding import Coding
from agentcoder.bot.platforms.mcp.engine import WarmEngine
from agentcoder.bot.platforms.mcp.library import Library

_INSTRUCTIONS = (
    "agentcoder tests code in a sandbox, with tests that are written from the specification alone. Search "
    "the snippets before you write a common helper, and verify your own code before you call it done. Only "
    'the verdict "verified" means that code passed. A call that tests code can take minutes.'
)


async def serve(patron: Patron) -> None:
    """Until the client closes stdin, or this is cancelled. Either stops every task that is under way."""
    engine = WarmEngine()
    try:
        await asyncio.shield(server_on(engine, patron).run_stdio_async())
    finally:
        await engine.close()


def server_on(engine: WarmEngine, patron: Patron) -> MCPServer[None]:
    server = MCPServer(
        "agentcoder", instructions=_INSTRUCTIONS, version=version("agentcoder"), log_level=None
    )
    coding, library = Coding(engine), Library(patron)
    # These send code to the model, and are paid for. The rest only read the database.
    for costly in (coding.write_code, coding.verify_code, coding.verify_changes):
        hints = ToolAnnotations(destructive_hint=False, open_world_hint=True)
        server.add_tool(costly, description=getdoc(costly), annotations=hints)
    for free in (library.search_snippets, library.get_snippet):
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
        server.add_tool(free, description=getdoc(free), annotations=hints)
    return server
