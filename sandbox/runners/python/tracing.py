"""Which lines and branches of the job's files run."""

import re
from collections.abc import Callable
from contextlib import suppress
from unittest import mock

import coverage

from agentcoder.sandbox.runners.job import Job, Json
from agentcoder.sandbox.runners.scratch import WORK


def measure(run: Callable[[], None], job: Job) -> tuple[Json, Json | None]:
    """A `Reach` for each file but the test file, and the `Coverage` of the code file."""
    others = {name for name in job.files if name.endswith(".py") and name != job.test_file}
    names = sorted({job.code_file, *others})
    patterns = [re.sub(r"[][*]", "?", f"{WORK}/{name}") for name in names]
    tracer = coverage.Coverage(data_file=None, config_file=False, branch=True, include=patterns)
    tracer.clear_exclude()  # a comment in the code must not hide lines
    tracer.set_option("report:partial_branches", [])
    with mock.patch("inspect.stack", list):  # for a debugging note, it would look up every module's file
        tracer.start()
    run()
    tracer.stop()
    reach, counts = {}, None
    for name in names:
        with suppress(coverage.CoverageException, SyntaxError, ValueError):  # a file that does not parse
            _, lines, _, missed, _ = tracer.analysis2(f"{WORK}/{name}")
            exits = tracer.branch_stats(f"{WORK}/{name}")
            ran = set(lines) - set(missed)
            untaken = [line for line, (total, taken) in exits.items() if taken < total and line in ran]
            if name != job.test_file or job.kind == "call":
                reach[name] = {"ran": sorted(ran), "missed": missed, "untaken": sorted(untaken)}
            # A script that ran only in other processes was not measured, which is not the same as not run.
            if name == job.code_file and ran:
                counts = {
                    "lines_run": len(ran),
                    "lines": len(lines),
                    "branches_run": sum(taken for _, taken in exits.values()),
                    "branches": sum(total for total, _ in exits.values()),
                }
    return reach, counts
