"""One test file under pytest: collecting it, and running a test of it."""

import sys
import time
import unittest
from collections.abc import Generator
from contextlib import suppress
from functools import cache
from types import ModuleType

import pytest
from _pytest.assertion import util as assertion
from _pytest.config import _prepareconfig

from agentcoder.sandbox.runners.job import Json, clip
from agentcoder.sandbox.runners.python import errors
from agentcoder.sandbox.runners.python.honesty import Guard, Witness
from agentcoder.sandbox.runners.python.instrument import GUARD, WITNESS, compile_tests
from agentcoder.sandbox.runners.scratch import WORK

UNUSED_PLUGINS = """assertion cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan
stepwise terminalprogress threadexception unraisableexception"""
SKIPS = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)


class Watcher:
    """A plugin that keeps each report and exception, those of subtests and fixtures included."""

    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self.reports: list[pytest.TestReport] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, object, object]:
        report = yield
        if call.excinfo:
            self.errors.append(call.excinfo.value)
        return report


@cache
def session() -> pytest.Session:
    """Configured and started, with nothing collected. Each worker inherits its own copy."""
    plugins = [f"-pno:{name}" for name in UNUSED_PLUGINS.split()]
    options = ["--noconftest", "--capture=no", "-c/dev/null", f"--rootdir={WORK}", "--basetemp=/tmp/pytest"]
    config = _prepareconfig([*plugins, *options])
    config._do_configure()
    config.pluginmanager.unregister(name="terminalreporter")
    config.pluginmanager.register(Watcher(), "watcher")
    started = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=started)
    # pytest's own account of a failure parses every file in the traceback, and would not be used.
    pytest.Function.repr_failure = pytest.Item._repr_failure_py = lambda *_, **__: ""  # type: ignore[method-assign,assignment]
    return started


class LoadedSuite:
    def __init__(self, source: str, file: str, name: str, only: str | None = None) -> None:
        """Imports the test file, and so the code. Raises whatever they raise.

        `only` saves collecting the functions that will not run.
        """
        self._guard = Guard(source, name)
        self._witness = Witness()
        self._watcher: Watcher = session().config.pluginmanager.getplugin("watcher")
        self._compared: tuple[str, str, str] | None = None

        path = WORK / file
        module = sys.modules[name] = ModuleType(name)
        module.__package__ = name.rpartition(".")[0]
        vars(module).update({"__file__": str(path), GUARD: self._guard, WITNESS: self._witness})
        exec(compile_tests(source, file), vars(module))
        collector = pytest.Module.from_parent(session(), path=path)
        collector.obj = module
        if only and only.startswith("test"):
            collector.funcnamefilter = only.__eq__  # type: ignore[method-assign,assignment]
        self._items: dict[str, list[pytest.Function]] = {}
        self._collect(collector, ())

    def _collect(self, collector: pytest.Collector, classes: tuple[str, ...]) -> None:
        for node in collector.collect():
            if isinstance(node, pytest.Collector):
                self._collect(node, (*classes, node.name))
            elif isinstance(node, pytest.Function):
                for name in {*classes, node.originalname, "::".join((*classes, node.originalname))}:
                    self._items.setdefault(name, []).append(node)

    def run(self, name: str, following: str | None = None) -> Json:
        """Fixtures that the `following` test shares stay set up."""
        if name not in self._items:
            return {"status": "failed", "message": f"pytest found no test named {clip(name, 200)}."}
        started = time.process_time()
        items = self._items[name]
        after = self._items[following][0] if following in self._items and following != name else None
        results = [self._run(*pair) for pair in zip(items, [*items[1:], after], strict=True)]
        worst = min(
            results, key=lambda result: ("limit", "failed", "skipped", "passed").index(result["status"])
        )
        return worst | {"cpu_seconds": time.process_time() - started}

    def _run(self, item: pytest.Function, following: pytest.Item | None) -> Json:
        self._watcher.errors.clear()
        reports = self._watcher.reports = []
        self._witness.finished.clear()
        self._guard.reset()
        self._compared = None
        assertion._reprcompare = self._compare
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except BaseException as error:  # pytest lets KeyboardInterrupt and its own exit through
            with suppress(BaseException):
                session()._setupstate.teardown_exact(None)
            return self._failure(error)
        if any(hasattr(report, "wasxfail") for report in reports):
            return {"status": "skipped", "message": "The test is marked as expected to fail."}
        if self._watcher.errors:
            return self._failure(self._watcher.errors[0])
        if self._guard.tripped:
            return {"status": "failed", "message": "A result that equals everything proves nothing."}
        if not all(report.passed for report in reports) or item.originalname not in self._witness.finished:
            return {"status": "failed", "message": "The test did not run to its end."}
        return {"status": "passed"}

    def _compare(self, operator: str, left: object, right: object) -> str | None:
        if operator != "==":
            return None
        summary = f"{errors.show(left, 120)} == {errors.show(right, 120)}".replace("\n", "\\n")
        self._compared = (summary, errors.show(left), errors.show(right))
        return summary.replace("%", "%%")

    def _failure(self, error: BaseException) -> Json:
        if isinstance(error, SKIPS):
            return {"status": "skipped", "message": errors.headline(error)}
        result: Json = {"status": "failed", "message": errors.headline(error), "detail": errors.trace(error)}
        if not isinstance(error, AssertionError | pytest.fail.Exception):
            result |= {"raised": type(error).__name__, "missing_package": errors.missing_package(error)}
            if limit := errors.limit_behind(error):
                result |= {"status": "limit", "limit": limit}
        elif sides := self._sides(error):
            result["actual"], result["expected"] = sides
        return result

    def _sides(self, error: BaseException) -> tuple[str, str] | None:
        trace = error.__traceback__
        while trace:
            frame, trace = trace.tb_frame, trace.tb_next
            if frame.f_code is unittest.TestCase.assertEqual.__code__:
                return errors.show(frame.f_locals["first"]), errors.show(frame.f_locals["second"])
        if self._compared and f"assert {self._compared[0]}"[:40] in errors.text_of(error, 100_000):
            return self._compared[1:]
        return None
