"""SQL is tested from Python, through a helper that is among the job's files."""

import importlib
import re
from collections.abc import Callable
from contextlib import suppress

from agentcoder.sandbox.runners import python
from agentcoder.sandbox.runners.job import Job, Reporter


def warm_up() -> None:
    importlib.import_module("sqlite3")
    python.warm_up()


def prepare(job: Job) -> Callable[[Job, Reporter], None]:
    """sqlglot loads a dialect at its first use, which would take half of a call's time limit."""
    for dialect in re.findall(r'DuckDB\("([a-z]*)"\)', job.files.get(job.test_file, ""))[:1]:
        for name in ("duckdb", dialect):
            with suppress(ImportError, ValueError):
                importlib.import_module(f"sqlglot.dialects.{name}")
    return python.prepare(job)
