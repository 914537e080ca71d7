"""Runs JavaScript and TypeScript: real node:test, one test at a time."""

import subprocess
from collections.abc import Callable, Sequence
from importlib.resources import files

from agentcoder.sandbox.runners.harness import HOME, Harness, fail_to_load, relay
from agentcoder.sandbox.runners.job import Job, Reporter

SOURCES = {file.name: file.read_bytes() for file in files(__name__).iterdir() if file.name.endswith(".mjs")}
NODE = ["node", "--no-warnings", "--v8-pool-size=1"]


def warm_up() -> None:
    """Brings Node's files into the page cache."""
    subprocess.run([*NODE, "-e", "require('node:test')"], check=True, capture_output=True)


def prepare(job: Job) -> Callable[[Job, Reporter], None]:
    return _work


def _work(job: Job, reporter: Reporter) -> None:
    HOME.mkdir()
    for name, source in SOURCES.items():
        (HOME / name).write_bytes(source)

    def start(cases: Sequence[str]) -> Harness:
        # Every program meets the same generated inputs.
        seed = [f"--random-seed={job.seed + 1}"] if job.apart or job.kind == "call" else []
        command = [*NODE, *seed, f"--test-reporter={HOME}/events.mjs", f"{HOME}/main.mjs"]
        harness = Harness(command, job, cases, reporter)
        if failure := harness.load_error():
            place = _syntax_error(job) if str(failure["error"]).startswith("SyntaxError") else ""
            fail_to_load(reporter, f"{failure['error']}\n{place}", failure.get("package"))
        return harness

    relay(job, reporter, start)


def _syntax_error(job: Job) -> str:
    """Node tells an importing module what is wrong, but not where."""
    for name in job.files:
        if name.endswith((".js", ".mjs", ".cjs")):
            checked = subprocess.run([*NODE, "--check", f"./{name}"], capture_output=True, check=False)
            if checked.returncode:
                return checked.stderr.decode(errors="replace").partition("\n\n")[0]
    return ""
