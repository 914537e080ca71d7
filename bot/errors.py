"""The errors that any part of the bot raises. Each message is one sentence with the cause and the fix."""


class UsageError(ValueError):
    """Bad usage, settings or input."""


class QueueFull(UsageError):
    """Too many tasks are waiting, so the request was not stored."""


class StoreError(OSError):
    """The database could not be reached or written. Trying again may help."""


class StoreDamaged(StoreError):
    """A part of the database cannot be read, and will not mend itself."""
