"""`agentcoder mcp`: the tools of an editor's agent."""

from agentcoder.bot.cli.snippets import Workspace


def mcp(workspace: Workspace = None) -> None:
    """Serve an editor's agent over MCP, on stdin and stdout.

    Its tools write code, verify code and search the library. The client starts this command itself.
    """
    import asyncio
    import signal

    from agentcoder.bot.cli.terminal.shelf import patron_of
    from agentcoder.bot.cli.terminal.signals import unless_signalled
    from agentcoder.bot.platforms.mcp.server import serve

    # The SDK's wait for a line of stdin cannot be cancelled, so Ctrl-C too must end the process.
    asyncio.run(unless_signalled(serve(patron_of(workspace)), signal.SIGINT))
