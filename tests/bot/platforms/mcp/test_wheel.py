"""The SDK's own client against `agentcoder mcp`, as pip installs it from the wheel."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from sqlmodel import select

from agentcoder.bot.core.settings import load_settings
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import TaskRow
from tests.bot.cli.test_verify import DOUBLE, PROJECT, commit, git, judge, save
from tests.bot.scenarios.helpers import Model
from tests.scripted import REQUEST, right_at_once
from tests.servers.model import ModelServer
from tests.test_package import built_wheel


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Its dependencies are this interpreter's. On the path, it comes before the checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", folder / "site", built_wheel(folder)], check=True)
    env = os.environ | {"PYTHONPATH": str(folder / "site")}
    where = [sys.executable, "-c", "import agentcoder.bot as bot; print(bot.__file__)"]
    assert subprocess.check_output(where, env=env, cwd=folder, text=True).startswith(str(folder / "site"))
    return folder / "site"


@pytest.fixture
def command(installed, home, quick_backend):
    def command(*arguments, **env):
        own = {"PYTHONPATH": str(installed), "AGENTCODER_SANDBOX": quick_backend}
        program = str(installed / "bin" / "agentcoder")
        return StdioServerParameters(command=program, args=[*arguments], env=os.environ | own | env)

    return command


async def run(command):
    process = await asyncio.create_subprocess_exec(command.command, *command.args, env=command.env)
    assert await process.wait() == 0


async def called(client, tool, progress=None, **arguments):
    async def note(number, total, message):
        progress.append((number, message))

    result = await client.call_tool(tool, arguments, progress_callback=None if progress is None else note)
    assert not result.is_error, result.content
    return result.structured_content


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def verdicts():
    async with open_store(load_settings().database) as store:
        return await store.read(lambda session: set(session.exec(select(TaskRow.verdict))))


async def test_a_client_lists_the_tools_calls_each_and_cancels_one(command, tmp_path, monkeypatch):
    async with ModelServer(right_at_once()) as server, Client(command("mcp", **server.env)) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == [
            "write_code",
            "verify_code",
            "verify_changes",
            "search_snippets",
            "get_snippet",
        ]
        assert all(tool.output_schema and tool.description for tool in tools.values())

        secret, progress = "ghp_" + "a" * 36, []
        written = await called(client, "write_code", progress, request=f"{REQUEST} (token: {secret})")
        assert (written["verdict"], written["name"]) == ("verified", "batches")
        assert [number for number, _ in progress] == list(range(1, len(progress) + 1))
        assert any(message.startswith("Round 1") for _, message in progress)
        assert secret not in json.dumps(server.requests) and "MASKED_SECRET" in json.dumps(server.requests)

        await run(command("snippets", "save", written["id"]))
        [listed] = (await called(client, "search_snippets", query="split a list"))["snippets"]
        assert (await called(client, "get_snippet", name=listed["name"]))["files"] == written["files"]
        assert "the nearest is batches" in await refused(client, "get_snippet", name="batch")

        server.model = held = Model(held=True)
        call = asyncio.create_task(called(client, "write_code", request=REQUEST))
        await held.called.wait()
        call.cancel()
        await held.cut_off.wait()
        assert await verdicts() == {"verified", "stopped"}

        server.model = judge()
        files = {"half.py": "def half(n):\n    return n // 2\n"}
        checked = await called(client, "verify_code", files=files, spec="Half of a number, exactly.")
        assert (checked["verdict"], checked["failures"][0]["test"]) == ("unverified", "half(1) == 0.5")
        assert "no code to verify" in await refused(client, "verify_code", files={})

        (folder := tmp_path / "sums").mkdir()
        monkeypatch.chdir(folder)
        git("init")
        commit(PROJECT)
        save({"sums/more.py": f"from .constants import FACTOR\n\n\n{DOUBLE}"})
        summary = await called(client, "verify_changes", project=str(folder))
        assert summary["passed"] and [one["name"] for one in summary["checked"]] == ["double"]


async def test_a_fault_in_the_settings_reaches_the_client_and_its_fix_needs_no_restart(command):
    save({".env": "AGENTCODER_ROUNDS=many\n"})
    async with (
        ModelServer(right_at_once()) as server,
        Client(command("mcp", **server.env), mode="legacy") as client,
    ):
        assert "AGENTCODER_ROUNDS is not valid" in await refused(client, "write_code", request=REQUEST)
        assert "AGENTCODER_ROUNDS is not valid" in await refused(client, "search_snippets", query="")
        Path(".env").unlink()  # noqa: ASYNC240
        server.fail("quota")
        assert "quota" in await refused(client, "write_code", request=REQUEST)


async def test_ctrl_c_stops_the_task_though_stdin_stays_open(command):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    messages = (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "write_code", "arguments": {"request": REQUEST}},
        },
    )
    async with ModelServer(held := Model(held=True)) as server:
        mcp, pipe = command("mcp", **server.env), subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            mcp.command, "mcp", env=mcp.env, stdin=pipe, stdout=pipe
        )
        for message in messages:
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        await held.called.wait()
        process.send_signal(signal.SIGINT)
        assert (await process.wait(), await verdicts()) == (-signal.SIGINT, {"stopped"})
