"""A Python project's own tests, run by the real pytest with the project's own settings."""

import base64
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from importlib.resources import files

from pydantic import BaseModel

from agentcoder.agents.feedback import shortened
from agentcoder.agents.projects.layout import Run
from agentcoder.agents.projects.tree import Texts, folders_of
from agentcoder.sandbox.protocol import Bundle, Limit, Observation, Session

MOST_ENTRIES = 8000  # files and folders
MOST_MEGABYTES = 60
TOO_LARGE = f"which run only up to {MOST_ENTRIES:,} files and folders and {MOST_MEGABYTES} MB"
_DRIVER = "own_tests_driver.py"
_PAGES = 399
_NO_TESTS = 5  # pytest's exit status
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)")
_NO_PLUGIN = re.compile(r"fixture '\w+' not found|async def functions are not natively supported")


class _Report(BaseModel):
    status: int
    events: list[tuple[str, str, list[str]]]
    output: str
    seconds: float


def fits(texts: Texts) -> bool:
    folders = {folder for path in texts for folder in folders_of(path)}
    return len(texts) + len(folders) <= MOST_ENTRIES and sum(map(len, texts.values())) <= MOST_MEGABYTES << 20


def packed(texts: Texts) -> str:
    """One file, so that the sandbox's own runner has nothing to parse or to watch."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, text in texts.items():
            archive.writestr(path, text.encode(errors="surrogatepass"))
    return base64.b64encode(data.getvalue()).decode()


async def run_pytest(
    session: Session,
    archives: Sequence[str],
    roots: Sequence[str],
    seconds: float,
    owns: Callable[[str], bool],
) -> Run:
    """Each archive is laid over those before it."""
    named = {f"{number}.zip.txt": archive for number, archive in enumerate(archives)}
    driver = files(__package__).joinpath("driver.py").read_text()
    bundle = Bundle(files={_DRIVER: driver, **named}, code_file=_DRIVER, test_file="")
    calls = [f"run({list(named)}, {list(roots)})", *(f"page({number})" for number in range(_PAGES))]
    ran, *pages = await session.call(bundle, calls, cpu_seconds=seconds, patience=1)
    if ran.status != "returned":
        return Run(problem=_stopped(ran, seconds))
    try:
        data = base64.b64decode("".join(str(page.value) for page in pages))
        report = _Report.model_validate(json.loads(zlib.decompressobj().decompress(data, 64 << 20)))
    except (ValueError, zlib.error):
        return Run(problem="which gave a report that is too long or garbled")
    return _read(report, owns)


def _stopped(ran: Observation, seconds: float) -> str:
    last = "".join(f", in {name}" for name in ran.printed.splitlines()[-1:])
    if ran.limit in (Limit.CPU, Limit.WALL):
        return f"which did not finish within {seconds:.0f} seconds{last}"
    return f"which stopped{last} ({shortened(ran.shown).rstrip('.')})"


def _read(report: _Report, owns: Callable[[str], bool]) -> Run:
    def having(wanted: str) -> dict[str, list[str]]:
        return {name: said for name, outcome, said in reversed(report.events) if outcome == wanted}

    failures = {name: "\n".join(said) for name, said in sorted(having("failed").items())}
    passed = frozenset(having("passed").keys() - failures.keys())
    is_whole = report.status in (0, 1, _NO_TESTS) and bool(having("finished"))
    errors = "\n".join(failures.values()) if is_whole else report.output
    missing = tuple(sorted({name for name in _NO_MODULE.findall(errors) if not owns(name)}))
    needs = f"need {', '.join(missing)}" if missing else ""
    if not is_whole:
        lines = [line.removeprefix("E ").strip() for line in report.output.strip().splitlines()] or [""]
        error = next((line for line in reversed(lines) if "rror" in line), lines[-1])
        return Run(problem=f"which {needs or f'pytest could not run ({shortened(error)})'}", missing=missing)
    if failures and not passed and missing:
        return Run(problem=f"which {needs}", missing=missing)
    plugin = _NO_PLUGIN.search(errors)
    lacks = (needs, plugin and f"need a plugin for pytest ({plugin[0]})")
    return Run(
        passed=passed,
        failures=failures,
        left_out=tuple(f"those of your project's own tests that {lack}" for lack in lacks if lack),
        missing=missing,
        examples=having("examples"),
        seconds=report.seconds,
    )
