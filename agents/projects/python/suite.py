"""A Python project's own tests, run by the real pytest with the project's own settings."""

import base64
import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files

from agentcoder.agents.feedback import shortened
from agentcoder.agents.projects.drivers import SuiteDriver, SuiteReport
from agentcoder.agents.projects.layout import SuiteRun
from agentcoder.agents.projects.tree import folders_of
from agentcoder.sandbox.protocol import Session

MOST_ENTRIES = 8000  # files and folders
MOST_MEGABYTES = 60
TOO_LARGE = f"which run only up to {MOST_ENTRIES:,} files and folders and {MOST_MEGABYTES} MB"
_DRIVER = SuiteDriver("own_tests_driver.py", files(__package__).joinpath("driver.py").read_text(), 200)
_NO_TESTS = 5  # pytest's exit status
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)")
_NO_PLUGIN = re.compile(r"fixture '\w+' not found|async def functions are not natively supported")


def fits(tree: Mapping[str, bytes]) -> bool:
    folders = {folder for path in tree for folder in folders_of(path)}
    return len(tree) + len(folders) <= MOST_ENTRIES and sum(map(len, tree.values())) <= MOST_MEGABYTES << 20


def packed(tree: Mapping[str, bytes]) -> str:
    """One file, so that the sandbox's own runner has nothing to parse or to watch."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, contents in tree.items():
            archive.writestr(path, contents)
    return base64.b64encode(data.getvalue()).decode()


async def run_pytest(
    session: Session,
    archives: Sequence[str],
    roots: Sequence[str],
    seconds: float,
    owns: Callable[[str], bool],
) -> SuiteRun:
    """Each archive is laid over those before it."""
    named = {f"{number}.zip.txt": archive for number, archive in enumerate(archives)}
    report = await _DRIVER.report(session, named, f"run({list(named)}, {list(roots)})", seconds)
    return SuiteRun(problem=report) if isinstance(report, str) else _read(report, owns)


def _read(report: SuiteReport, owns: Callable[[str], bool]) -> SuiteRun:
    failures, passed = report.failures, report.passed
    is_whole = report.status in (0, 1, _NO_TESTS) and bool(report.having("finished"))
    errors = "\n".join(failures.values()) if is_whole else report.output
    missing = tuple(sorted({name for name in _NO_MODULE.findall(errors) if not owns(name)}))
    needs = f"need {', '.join(missing)}" if missing else ""
    if not is_whole:
        lines = [line.removeprefix("E ").strip() for line in report.output.strip().splitlines()] or [""]
        error = next((line for line in reversed(lines) if "rror" in line), lines[-1])
        return SuiteRun(
            problem=f"which {needs or f'pytest could not run ({shortened(error)})'}", missing=missing
        )
    if failures and not passed and missing:
        return SuiteRun(problem=f"which {needs}", missing=missing)
    plugin = _NO_PLUGIN.search(errors)
    lacks = (needs, plugin and f"need a plugin for pytest ({plugin[0]})")
    return SuiteRun(
        passed=passed,
        failures=failures,
        left_out=tuple(f"those of your project's own tests that {lack}" for lack in lacks if lack),
        missing=missing,
        examples=report.having("examples"),
        seconds=report.seconds,
    )
