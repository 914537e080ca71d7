"""Runs only in the sandbox: unpacks a project, and runs its tests with pytest, whose plugin it is."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PAGE = 2500  # characters, as a call's value is bounded
_TREE, _EVENTS, _OUTPUT, _REPORT = (Path("/tmp", name) for name in ("project", "events", "output", "report"))
_OPTIONS = "-q --tb=short --color=no --maxfail=0 --continue-on-collection-errors -o cache_dir=/tmp/cache"
_TEST_CASE = re.compile(rb"(?m)^class \w+\(.*TestCase")
# Settings often name these, and no outcome depends on them. Each is a flag, or may take a value.
_OPTIONAL = {
    "pytest_cov": (
        "--cov-branch --cov-append --no-cov-on-fail",
        "--cov --cov-report --cov-config --cov-fail-under",
    ),
    "xdist": ("", "-n --numprocesses --dist"),
}
# Arguments of hooks that pytest has dropped and many a conftest.py still takes, with their successors.
_RENAMED = {
    "pytest_ignore_collect": ("path", "collection_path"),
    "pytest_collect_file": ("path", "file_path"),
    "pytest_pycollect_makemodule": ("path", "module_path"),
    "pytest_report_header": ("startdir", "start_path"),
}


def run(archives: list[str], roots: list[str]) -> None:
    for archive in archives:
        zipfile.ZipFile(io.BytesIO(base64.b64decode(Path(archive).read_text()))).extractall(_TREE)
    progress = os.dup(1)  # where the name of a test that never ends can be read
    paths = [*(str(_TREE / root) for root in roots), str(Path.cwd())]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "PROGRESS": str(progress)}
    environment.pop("PYTEST_DISABLE_PLUGIN_AUTOLOAD", None)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        Path(__file__).stem,
        f"--rootdir={_TREE}",
        *_OPTIONS.split(),
    ]
    _EVENTS.touch()
    started = time.monotonic()
    with _OUTPUT.open("wb") as output:
        ended = subprocess.run(
            command,
            cwd=_TREE,
            env=environment,
            stdout=output,
            stderr=output,
            pass_fds=[progress],
            check=False,
        )
    report = {
        "status": ended.returncode,
        "events": [json.loads(line) for line in _EVENTS.read_text().splitlines()],
        "output": _tidy(_OUTPUT.read_bytes()[-3000:].decode(errors="replace")),
        "seconds": time.monotonic() - started,  # not of CPU, since tests may sleep
    }
    _REPORT.write_bytes(base64.b64encode(zlib.compress(json.dumps(report).encode())))


def page(number: int) -> str:
    return _REPORT.read_text()[number * PAGE :][:PAGE]


def _tidy(text: str) -> str:
    return text.replace(f"{_TREE}/", "").encode(errors="replace").decode()


def _note(name: str, outcome: str, *said: str) -> None:
    """By descriptor, since a test may have replaced `open`."""
    line = json.dumps([_tidy(name), outcome, [*map(_tidy, said)]]) + "\n"
    os.write(_log[0], line.encode())


def _note_report(report: Any) -> None:
    if report.failed:
        text = report.longreprtext
        errors = [line[1:].strip() for line in text.split("\n") if line.startswith("E ")]
        crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
        headline = (crash or next(iter(errors), "it failed")).partition("\n")[0]
        _note(report.nodeid, "failed", headline[:300], text[-1200:])
    elif report.skipped or report.when == "call":
        _note(report.nodeid, report.outcome)


_log: list[int] = []


def _absent_options() -> Iterator[tuple[str, dict[str, str]]]:
    for plugin, (flags, valued) in _OPTIONAL.items():
        if not find_spec(plugin):
            yield from ((flag, {"action": "store_true"}) for flag in flags.split())
            yield from ((option, {"nargs": "?"}) for option in valued.split())


def pytest_addoption(parser: Any) -> None:
    _log.extend([os.open(_EVENTS, os.O_WRONLY | os.O_APPEND), int(os.environ["PROGRESS"])])
    for option, how in _absent_options():
        parser.getgroup("absent")._addoption(option, **how)


def pytest_addhooks(pluginmanager: Any) -> None:
    verify = pluginmanager._verify_hook

    def verify_renamed(hook: Any, own: Any) -> None:
        old, new = _RENAMED.get(hook.name, ("", ""))
        if old in own.argnames:
            function, at = own.function, own.argnames.index(old)
            own.argnames = (*own.argnames[:at], new, *own.argnames[at + 1 :])
            local = import_module("py").path.local
            own.function = lambda *given: function(*given[:at], local(given[at]), *given[at + 1 :])
        verify(hook, own)

    pluginmanager._verify_hook = verify_renamed


def pytest_configure(config: Any) -> None:
    """Unless the project says which files hold tests, those of unittest count too, such as tests.py."""
    if config.getini("python_files") == ["test_*.py", "*_test.py"]:
        for file in sorted(_TREE.rglob("*test*.py")):
            if file.name != "conftest.py" and _TEST_CASE.search(file.read_bytes()):
                config.addinivalue_line("python_files", str(file))


def pytest_itemcollected(item: Any) -> None:
    if documentation := getattr(item, "dtest", None):
        _note(item.nodeid, "examples", *(one.source + one.want for one in documentation.examples))


def pytest_runtest_logstart(nodeid: str) -> None:
    os.write(_log[1], f"{nodeid[:100]}\n".encode(errors="replace"))


def pytest_sessionfinish() -> None:
    _note("", "finished")


pytest_collectreport = pytest_runtest_logreport = _note_report
