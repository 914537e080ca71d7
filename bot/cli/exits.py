"""How a command ends."""

from enum import IntEnum

from agentcoder.bot.core.errors import UsageError, first_of


class Exit(IntEnum):
    OK = 0
    NOT_VERIFIED = 1
    USAGE = 2
    ERROR = 3
    INTERRUPTED = 130


def exit_for(error: BaseException) -> Exit:
    return Exit.USAGE if isinstance(first_of(error), UsageError) else Exit.ERROR
