"""SQL is tested from Python, through a helper that is among the job's files."""

from agentcoder.sandbox.runners.python import prepare, warm_up

__all__ = ["prepare", "warm_up"]
