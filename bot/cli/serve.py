"""`agentcoder serve`."""


def serve() -> None:
    """Answer on each platform that has tokens, and run a worker."""
    import asyncio

    from agentcoder.bot.core.errors import UsageError
    from agentcoder.bot.core.settings import load_settings

    settings = load_settings()

    from agentcoder.bot.platforms import PLATFORMS, connections
    from agentcoder.bot.service import server

    if not (chats := connections(settings)):
        commands = " or ".join(f"`agentcoder setup {name}`" for name in PLATFORMS)
        raise UsageError(f"No platform has tokens: run {commands}.")
    asyncio.run(server.serve(settings, chats))
