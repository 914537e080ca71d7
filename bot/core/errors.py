"""The errors that any part of the bot raises. Each message is one sentence with the cause and the fix."""


class UsageError(ValueError):
    """Bad usage, settings or input."""


class QueueFull(UsageError):
    """Too many tasks are waiting, so the request was not stored."""


class StoreError(OSError):
    """The database could not be reached or written. Trying again may help."""


class StoreDamaged(StoreError):
    """A part of the database cannot be read, and will not mend itself."""


class ChatError(Exception):
    """The platform refused or failed. The message names the cause and the fix.

    `retry_after` is set where trying again can help: a rate limit, an outage, a dropped connection.
    `throttled` marks a rate limit, where the platform surely did not act on the request that it refused.
    """

    def __init__(self, message: str, *, retry_after: float | None = None, throttled: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.throttled = throttled


def is_passing(error: Exception) -> bool:
    """Whether it is a platform's rate limit or outage."""
    return isinstance(error, ChatError) and error.retry_after is not None


def first_of(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def explain(error: BaseException) -> str:
    """For this process's own user, who may see any cause."""
    from agentcoder.agents.models.protocol import ModelError
    from agentcoder.sandbox.protocol import SandboxError

    error = first_of(error)
    if isinstance(error, UsageError | ModelError | SandboxError | ChatError | OSError):
        return str(error)
    cause = getattr(error, "orig", None) or error  # SQLAlchemy's own text has the statement
    return f"agentcoder failed unexpectedly ({type(error).__name__}: {cause})."
