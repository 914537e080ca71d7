"""The server in this process, where the engine's start can be held up."""

import asyncio
import threading

from mcp import Client

from agentcoder.bot.cli.terminal.shelf import patron_of
from agentcoder.bot.platforms.mcp import calls
from agentcoder.bot.platforms.mcp.engine import WarmEngine
from agentcoder.bot.platforms.mcp.server import server_on
from agentcoder.sandbox import factory
from agentcoder.sandbox.protocol import SandboxError
from tests.bot.processes import until


async def test_the_client_is_served_while_the_engine_starts_and_hears_why_it_failed(monkeypatch):
    going, said = threading.Event(), []

    def slow_backend(config):
        going.wait()
        raise SandboxError("The image did not build: free some space.")

    async def note(number, total, message):
        said.append(message)

    monkeypatch.setattr(calls, "HEARTBEAT_SECONDS", 0.05)
    monkeypatch.setattr(factory, "_choose", slow_backend)
    engine = WarmEngine()
    try:
        async with Client(server_on(engine, patron_of(None)), mode="legacy") as client:
            assert len((await client.list_tools()).tools) == 5
            call = asyncio.create_task(
                client.call_tool("write_code", {"request": "f"}, progress_callback=note)
            )
            await until(lambda: "Still working." in said)
            found = await client.call_tool("search_snippets", {"query": "anything"})
            assert found.structured_content == {"snippets": []} and said[0].startswith("Starting")
            assert not call.done()
            going.set()
            assert (await call).is_error and "free some space" in call.result().content[0].text
    finally:
        going.set()
        await engine.close()
