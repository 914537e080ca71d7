"""`agentcoder worker`."""


def worker() -> None:
    """Run one more worker. It needs PostgreSQL, and no chat tokens."""
    import asyncio

    from agentcoder.bot.core.errors import UsageError
    from agentcoder.bot.core.settings import load_settings

    settings = load_settings()
    if not settings.shared:
        raise UsageError("More workers need PostgreSQL: set AGENTCODER_DATABASE_URL here and for `serve`.")
    if settings.worker_slots == 0:
        raise UsageError("AGENTCODER_WORKER_SLOTS is 0, so this worker would run nothing: raise it.")

    from agentcoder.bot.service import server

    asyncio.run(server.serve(settings, chats=()))
