"""How a command ends: its exit code and, after an error, one plain sentence."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    NOT_VERIFIED = 1
    USAGE = 2
    ERROR = 3
    INTERRUPTED = 130


def explain(error: BaseException) -> tuple[str, Exit]:
    from agentcoder.agents.models.protocol import ModelError
    from agentcoder.bot.delivery.chat import ChatError
    from agentcoder.bot.errors import UsageError
    from agentcoder.sandbox.protocol import SandboxError

    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, UsageError):
        return str(error), Exit.USAGE
    if isinstance(error, ModelError | SandboxError | ChatError | OSError):
        return str(error), Exit.ERROR
    cause = getattr(error, "orig", None) or error  # SQLAlchemy's own text has the statement
    return f"agentcoder failed unexpectedly ({type(error).__name__}: {cause}).", Exit.ERROR
