from tests.bot.cli.conftest import agentcoder, endpoint

__all__ = ["agentcoder", "endpoint"]
