"""Logs as one JSON object per line, with the task's id and without secrets or what people wrote."""

import json
import logging
import traceback
from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime

from agentcoder.bot.core.masking import mask

current_task: ContextVar[str | None] = ContextVar("current_task", default=None)

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}

# Until `configure` is called, as in `ask`, nothing is printed.
logging.getLogger("agentcoder").addHandler(logging.NullHandler())


class JsonLines(logging.Formatter):
    """An exception's own message may quote a request, so only `verbose` keeps it."""

    def __init__(self, secrets: Sequence[str], *, verbose: bool) -> None:
        super().__init__()
        self._secrets = secrets
        self._verbose = verbose

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if task_id := current_task.get():
            line["task"] = task_id
        line |= {name: value for name, value in vars(record).items() if name not in _STANDARD}
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = type(error).__name__
            frames = (
                traceback.format_exception(error)
                if self._verbose
                else traceback.format_tb(error.__traceback__)
            )
            line["traceback"] = "".join(frames)
        return json.dumps({name: self._clean(value) for name, value in line.items()})

    def _clean(self, value: object) -> object:
        return value if isinstance(value, int | float | None) else mask(str(value), self._secrets)


def configure(level: str, secrets: Sequence[str]) -> None:
    """Libraries stay at warnings whatever the level, since their debug output holds whole payloads."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines(secrets, verbose=level == "debug"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("agentcoder").setLevel(level.upper())
