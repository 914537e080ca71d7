"""Runs shell: a new bash for each test or call.

`bash TEST_FILE NAME` runs one test, and prints `ok - NAME` or `not ok - NAME: reason`. A call runs in an
empty folder once the code file is sourced. Its value is its output, and its status too if that is not 0.
A failure with a complaint and no output counts as the error `exit N`.
"""

import os
import re
import resource
import shlex
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.forms import bounded
from agentcoder.sandbox.runners.harness import HOME, limit_in
from agentcoder.sandbox.runners.job import Job, Json, Reporter, clip
from agentcoder.sandbox.runners.shell import commands
from agentcoder.sandbox.runners.shell.folder import files_in

BOX = Path("/tmp/call")
FOLDER = BOX / "my files"
START, TRACE, TIMES = HOME / "start.sh", HOME / "trace", BOX / "times"
_TRACING = f"exec {{BASH_XTRACEFD}}>> {TRACE}; PS4=$'+\\036${{BASH_SOURCE:-}}:$LINENO\\036'; set -x"
# Defining a function tells whether some lines parse, and costs no process.
_CALL = f"""source "$1"
if eval "parsed() {{ :\n$2\n}}" 2> /dev/null; then set -- "$2" "$3"; else set -- "" "$2\n$3"; fi
eval "parsed() {{ :\n$2\n}}" || exit
eval "$1"
times > {TIMES}
eval "$2"
"""


def warm_up() -> None:
    subprocess.run(["bash", "-c", ":"], check=True)


def prepare(job: Job) -> Callable[[Job, Reporter], None]:
    return _work


def _work(job: Job, reporter: Reporter) -> None:
    HOME.mkdir()
    START.write_text(f"FUNCNEST=500\n{commands.HANDLER}\n{_TRACING * job.traced}\n")
    _check_syntax(job, reporter)
    reporter.loaded()
    before = scratch.listing()
    for index, case in enumerate(job.cases):
        result = _call(job, case) if job.kind == "call" else _test(job, case, reporter)
        changed = scratch.changed_file(job.files)
        if changed and result["status"] == "passed":
            result |= {"status": "failed", "message": f"The code changed the file {changed}."}
        reporter.result(index, result)
        if changed or "limit" in result or (scratch.listing() - {str(BOX)} != before and not job.traced):
            reporter.start_afresh()
    if job.traced:
        reporter.measured(_reach(job) if job.kind == "call" else {})


def _check_syntax(job: Job, reporter: Reporter) -> None:
    for path, text in job.files.items():
        if path == job.code_file or path.endswith((".sh", ".bash")):
            if shell := commands.missing_interpreter(text):
                reporter.load_failed(f"{shell} is not installed.", shell)
            done = subprocess.run(["bash", "-nO", "extglob", "--", path], capture_output=True, check=False)
            if done.returncode:
                reporter.load_failed(clip(_text(done.stderr), 3000).strip())


def _bash(*arguments: str, folder: Path, errors: int | None) -> tuple[int, bytes, bytes, float]:
    """The status, both outputs and the CPU time. What it left running is ended."""
    started = _cpu_seconds()
    with subprocess.Popen(
        ["bash", *arguments],
        cwd=folder,
        env=os.environ | {"BASH_ENV": str(START)},
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=True,
    ) as process:
        output, complaints = process.communicate()
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output, complaints, _cpu_seconds() - started


def _test(job: Job, name: str, reporter: Reporter) -> Json:
    status, output, _, seconds = _bash("--", job.test_file, name, folder=scratch.WORK, errors=None)
    said, printed = clip(_text(output), 1500).strip(), _text(reporter.printed().encode())
    passed = status == 0 and said == f"ok - {name}"
    result: Json = {
        "cpu_seconds": seconds,
        "missing_package": commands.missing(job, printed, failed=not passed),
    }
    if passed:
        return result | {"status": "passed"}
    reason = said.removeprefix(f"not ok - {name}: ") or f"The tests ended with status {status}."
    slip = re.search(rf"(?m)^{re.escape(job.test_file)}: line \d+: .*", printed)
    result |= {"status": "failed", "message": clip((slip[0] if slip else reason).partition("\n")[0], 300)}
    result["detail"] = f"{reason}\nPrinted:\n{printed}" if printed.strip() else reason
    if crash := re.match(r"`(?:\w+=\"?\$\()?run_script\b.*` gave status (\d+)$", reason):
        result["raised"] = f"exit {crash[1]}"
    return result | _limit(printed)


def _call(job: Job, source: str) -> Json:
    BOX.mkdir(exist_ok=True)
    scratch.empty(BOX)
    FOLDER.mkdir()
    before, _, last = source.replace("\0", "").strip().rpartition("\n")
    arguments = ("-c", _CALL, "bash", str(scratch.WORK / job.code_file), before, last)
    status, output, errors, seconds = _bash(*arguments, folder=FOLDER, errors=subprocess.PIPE)
    text, complaint = _text(output), clip(_text(errors), 1000).strip()
    if command := commands.missing(job, complaint + text[-2000:], failed=status != 0):
        return {"status": "not_run", "shown": f"The command {command} is not installed in the sandbox."}
    if not TIMES.exists():
        return {"status": "not_run", "shown": complaint or "It ended before its last line."}
    set_up = sum(60 * int(m) + float(s) for m, s in re.findall(r"(\d+)m([\d.]+)s", TIMES.read_text()))
    result = {"files": files_in(FOLDER, job.files), "cpu_seconds": max(seconds - set_up, 0.0)}
    if status and complaint and not text:
        raised = {"status": "raised", "raised": f"exit {status}", "shown": complaint}
        return result | raised | _limit(complaint)
    shown = clip(shlex.quote(text.rstrip("\n")), 1000) + (f" with status {status}" if status else "")
    return result | {
        "status": "returned",
        "value": bounded([text, status] if status else text),
        "shown": shown,
    }


def _limit(printed: str) -> Json:
    limit = "recursion" if "maximum function nesting level" in printed else limit_in(printed.lower())
    return {"status": "limit", "limit": limit} if limit else {}


def _reach(job: Job) -> Json:
    """Only the lines that ran: it takes a grammar to tell which others could have."""
    ran: dict[str, set[int]] = {}
    for path, line in re.findall("\x1e([^\x1e\n]*):(\\d+)\x1e", TRACE.read_text(errors="replace")):
        ran.setdefault(os.path.normpath(path).removeprefix(f"{scratch.WORK}/"), set()).add(int(line))
    own = ran.keys() & job.files.keys() - {job.test_file}
    return {path: {"ran": sorted(ran[path]), "missed": []} for path in own}


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _text(data: bytes) -> str:
    return data.decode(errors="backslashreplace").replace(f"{scratch.WORK}/", "")
