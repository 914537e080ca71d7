"""Runs Go: the real `testing` package, in a program built from the job's files and a harness."""

import re
from collections.abc import Callable, Sequence
from contextlib import chdir
from importlib.resources import files
from pathlib import Path

from agentcoder.sandbox.runners.go import toolchain
from agentcoder.sandbox.runners.go.build import GoBuild, GoBuildError, key
from agentcoder.sandbox.runners.harness import HOME, Harness, fail_to_load, limit_in, relay
from agentcoder.sandbox.runners.job import Job, Json, Reporter

SOURCES = {file.name: file.read_bytes() for file in files(__name__).iterdir() if file.name.endswith(".go")}
PROGRESS = re.compile(r"^\s*(?:=== \w+ .*|--- \w+: .*|PASS|FAIL)\n", re.MULTILINE)
LOGGED = re.compile(r"^ +\S.*?\.go:\d+: (.*)\n(?: {8}.*\n)*", re.MULTILINE)
SIDES = re.compile(r"(?:\bgot:?| =) (.+?)[,;]? (?:want(?:ed)?|expected):? (.+)")
_harness = bytearray()


def warm_up() -> None:
    """Compiles the harness once, and keeps it where no run can change it."""
    HOME.mkdir()
    for name, source in SOURCES.items():
        (HOME / name).write_bytes(source)
    if errors := toolchain.compile_package("runner", [HOME / name for name in SOURCES]):
        raise RuntimeError(errors)
    _harness.extend((HOME / "runner.a").read_bytes())


def prepare(job: Job) -> Callable[[Job, Reporter], None]:
    return _work


def _work(job: Job, reporter: Reporter) -> None:
    if job.traced:
        fail_to_load(reporter, "Coverage is not measured in this language.")
    HOME.mkdir()
    (HOME / "runner.a").write_bytes(_harness)
    build = GoBuild(job)
    try:
        build.run()
    except GoBuildError as error:
        package = re.search(r'could not import "?([^\s"]+)', str(error))
        fail_to_load(reporter, error, package and package[1])

    def start(cases: Sequence[str]) -> Harness:
        names = [key(case) for case in cases] if job.kind == "call" else cases
        with chdir(Path(job.code_file).parent if job.kind == "test" else "."):  # as `go test` does
            harness = Harness([str(toolchain.PROGRAM), "-test.v"], job, names, reporter)
        if failure := harness.load_error():
            fail_to_load(reporter, failure["error"])
        return harness

    cases = iter(job.cases)

    def explain(result: Json, printed: str) -> str:
        if errors := build.left_out.get(next(cases)):
            first = errors.partition("\n")[0]
            result |= {"shown": first} if job.kind == "call" else {"message": first, "detail": errors}
        return printed if job.kind == "call" else _take_log(result, PROGRESS.sub("", printed))

    relay(job, reporter, start, explain)


def _take_log(result: Json, printed: str) -> str:
    """Go's tests say what went wrong only in what they print."""
    logged = list(LOGGED.finditer(printed))
    if result["status"] in ("failed", "skipped") and not result.get("message"):
        panic = re.search(r"^panic: .*", printed, re.MULTILINE)
        result["message"] = panic[0] if panic else logged[0][1] if logged else f"The test {result['status']}."
        result["detail"] = "".join(line[0].removeprefix("    ") for line in logged).strip()
        if sides := SIDES.search(result["message"]):
            result["actual"], result["expected"] = sides.groups()
        elif panic or limit_in(result["message"]):
            result["raised"] = "panic" if panic else "error"
        return LOGGED.sub("", printed)
    return printed
