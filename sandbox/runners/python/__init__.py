"""Runs Python: real pytest, configured once in the supervisor and forked for each run."""

import importlib
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from agentcoder.sandbox.runners.job import Job, Reporter
from agentcoder.sandbox.runners.python import calls, modules, tests, tracing
from agentcoder.sandbox.runners.python.instrument import compile_tests

COMMON = "asyncio csv datetime decimal fractions hashlib heapq runpy statistics string unittest.mock"


def warm_up() -> None:
    for name in COMMON.split():
        importlib.import_module(name)
    tests.warm_up()
    for name in [name for name in sys.modules if name.partition(".")[0] == "agentcoder"]:
        del sys.modules[name]  # so that the code cannot import the runner


def prepare(job: Job) -> Callable[[Job, Reporter], None]:
    with warnings.catch_warnings(action="ignore"):
        files = modules.JobModules(job.files)
        if job.kind != "call":
            # Compiled here, the file is kept for later runs. A worker meets any error again, and reports it.
            with suppress(Exception):
                compile_tests(job.files[job.test_file], job.test_file)
    for name in sorted(files.imported):
        modules.preload(name)
    return partial(_work, files)


def _work(files: modules.JobModules, job: Job, reporter: Reporter) -> None:
    if problem := files.mistaken_import():
        reporter.load_failed(problem)
    files.install(job.code_file if job.kind == "call" else job.test_file)
    sys.argv = [job.code_file]
    run = partial((calls if job.kind == "call" else tests).run, files, job, reporter)
    if job.traced:
        reporter.measured(*tracing.measure(run, job))
    run()
