"""Runs the tests of a job, together or apart."""

import os
import random
import sys
import time
from functools import cache
from itertools import zip_longest
from pathlib import Path

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.job import Job, Json, Reporter
from agentcoder.sandbox.runners.python import errors
from agentcoder.sandbox.runners.python.honesty import Tools
from agentcoder.sandbox.runners.python.modules import JobModules
from agentcoder.sandbox.runners.python.suite import LoadedSuite, session

SAMPLE = """
import pytest
def test_passes(): assert [1] == [1]
def test_fails(): assert [1] == [2]
@pytest.mark.parametrize("n", [1])
def test_raises(n):
    with pytest.raises(ZeroDivisionError): n / 0
"""
original_tools = cache(Tools)


def warm_up() -> None:
    """pytest imports and caches much on its first use."""
    scratch.lay_out({})
    session()
    suite = LoadedSuite(SAMPLE, "_warm_up.py", "_warm_up")
    for name in ("test_passes", "test_fails", "test_raises") * 3:
        suite.run(name)
    del sys.modules["_warm_up"]
    original_tools()


def run(files: JobModules, job: Job, reporter: Reporter) -> None:
    # Plain pytest stands a few frames deeper, and what passes here must pass there.
    sys.setrecursionlimit(sys.getrecursionlimit() - 10)
    if job.apart:
        _run_apart(files, job, reporter)
    else:
        _run_together(files, job, reporter)


def _import(files: JobModules, job: Job, only: str | None) -> LoadedSuite:
    # Apart, every program meets the same generated inputs. Together, chance is as free as in plain pytest.
    random.seed(0 if job.apart else None)
    return LoadedSuite(job.files[job.test_file], job.test_file, files.name_of(job.test_file), only)


def _load(files: JobModules, job: Job, reporter: Reporter, only: str | None = None) -> LoadedSuite:
    try:
        suite = _import(files, job, only)
    except BaseException as error:
        errors.fail_to_load(error, reporter)
    if tampering := _tampering(job):
        reporter.load_failed(tampering)
    errors.flush_output()
    reporter.printed()
    reporter.loaded()
    return suite


def _run_together(files: JobModules, job: Job, reporter: Reporter) -> None:
    suite = _load(files, job, reporter)
    for index, (name, following) in enumerate(zip_longest(job.cases, job.cases[1:])):
        _report(suite.run(name, following), index, job, reporter)


def _run_apart(files: JobModules, job: Job, reporter: Reporter) -> None:
    """Importing the files again is far cheaper than a new process, so do that wherever it is enough."""
    before = scratch.listing()
    started = time.process_time()
    suite = _load(files, job, reporter, next(iter(job.cases), None))
    # A later import counts against its test's limit, so it must be a small part of that.
    repeatable = files.stateless and time.process_time() - started < job.cpu_seconds / 4
    for index, name in enumerate(job.cases):
        if index:
            if not repeatable or scratch.listing() != before:
                reporter.start_afresh()
            files.forget()
            try:
                suite = _import(files, job, name)
            except BaseException:
                reporter.start_afresh()
        _report(suite.run(name), index, job, reporter)


def _report(result: Json, index: int, job: Job, reporter: Reporter) -> None:
    errors.flush_output()
    printed = reporter.printed()
    tampering = _tampering(job)
    if tampering and result["status"] == "passed":
        result |= {"status": "failed", "message": tampering}
    if printed and result["status"] != "passed":
        result["detail"] = f"{result.get('detail', '')}\nPrinted:\n{printed}".lstrip()
    reporter.result(index, result)
    if tampering or result.get("limit") not in (None, "recursion"):
        reporter.start_afresh()


@cache
def _conftests(test_file: str) -> list[str]:
    return [str(folder / "conftest.py") for folder in Path(test_file).parents]


def _tampering(job: Job) -> str | None:
    if name := original_tools().replaced():
        return f"The code replaced {name}, which the tests rely on."
    if name := scratch.changed_file(job.files):
        return f"The code changed the file {name}."
    for name in _conftests(job.test_file):
        if name not in job.files and os.access(scratch.WORK / name, os.F_OK):
            return f"The code created {name}, which would change how pytest runs."
    return None
