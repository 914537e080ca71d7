"""Turns a sanitizer's report, a failed assertion or an uncaught exception into a line of the user's code."""

import re
import signal
import subprocess
from functools import cache

from agentcoder.sandbox.runners.compiled.compiler import PROGRAM, Ending, in_bundle
from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job, Json

FRAME = re.compile(r"^ +#\d+ 0x\w+ +\((?:.*/program\+(0x\w+)|.*)\).*\n", re.MULTILINE)
ADDRESS = re.compile(
    r"(?: (?:at|on))?(?: unknown)?(?: address| pc| bp| sp)? [\[(]?0x[0-9a-f]{6,}(?:,0x\w+\))?|==\d+=="
)
MEMORY_ERROR = re.compile(r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)")
ACCESS = re.compile(r"(?:READ|WRITE) of size \d+|address points to the zero page")
UNDEFINED = re.compile(r"^(.*?):(\d+):\d+: runtime error: (.*)", re.MULTILINE)
ASSERTION = re.compile(r"(?:program: )?/.*: Assertion [`'](.*)' failed\.\n")
UNCAUGHT = re.compile(r"terminate called after throwing an instance of '(.*)'\n(?:  what\(\):  (.*)\n)?")
LIMITS = {"stack-overflow": "recursion", "requested": "memory", "allocator": "memory", "out": "memory"}
KINDS = {"SEGV": "segmentation fault", "free": "bad-free", "FPE": "arithmetic error", "ILL": "trap"}


def failure(job: Job, ending: Ending) -> Json | None:
    report = _take_report()
    if not _is_error(report) and ending.status != -signal.SIGABRT:  # a test may expect its child to abort
        return None
    ending.printed = ending.printed.replace("AddressSanitizer:DEADLYSIGNAL\n", "")
    frames = _frames(tuple(dict.fromkeys(filter(None, FRAME.findall(report)))))
    own = {address: frame for address, frame in frames.items() if frame[0].rpartition(":")[0] in job.files}
    place = next((frame[0] for frame in own.values()), None)
    result: Json = {}
    if found := MEMORY_ERROR.search(report):
        access = ACCESS.search(report)
        result["raised"] = what = KINDS.get(found[1], found[1])
        if limit := LIMITS.get(found[1]):
            result["limit"], what = limit, what if limit == "recursion" else "too large an allocation"
        what += (
            f" ({access[0].replace('address points to the zero page', 'a null pointer')})" if access else ""
        )
    elif found := UNDEFINED.search(report):
        result["raised"], what = "undefined-behavior", f"undefined behavior: {ADDRESS.sub('', found[3])}"
        place = f"{in_bundle(found[1])}:{found[2]}" if in_bundle(found[1]) in job.files else place
    elif found := ASSERTION.search(ending.printed[-5000:]):
        what, ending.printed = f"assertion failed: {found[1]}", ending.printed.replace(found[0], "")
        if "/c++/" in found[0]:
            result["raised"], what = "precondition", f"the standard library requires {found[1]}"
    elif found := UNCAUGHT.search(ending.printed):
        result["raised"], what = found[1], f"uncaught {found[1]}" + (f": {found[2]}" if found[2] else "")
        ending.printed = ending.printed.replace(found[0], "")
    else:
        result["raised"], what = "abort", "the program aborted"
    return result | {"message": f"{place}: {what}" if place else what, "detail": _detail(report, own)}


def _take_report() -> str:
    """The earliest, if a test's child left one too. Any abort leaves its stack."""
    # A file's time may move in ticks of 10 ms. Within one, the child has the higher process id.
    paths = sorted(
        HOME.glob("report*.[0-9]*"), key=lambda path: (path.stat().st_mtime_ns, -int(path.suffix[1:]))
    )
    texts = [path.read_bytes()[:100_000].decode(errors="replace") for path in paths]
    for path in paths:
        path.unlink()
    return next(filter(_is_error, texts), texts[0] if texts else "")


def _is_error(report: str) -> bool:
    return bool(MEMORY_ERROR.search(report) or UNDEFINED.search(report))


@cache
def _frames(addresses: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """The place and the function of each."""
    if not addresses:
        return {}
    found = subprocess.run(["addr2line", "-Cfe", PROGRAM, *addresses], capture_output=True, check=False)
    lines = found.stdout.decode(errors="replace").splitlines()
    places = [in_bundle(line.partition(" (discriminator")[0]) for line in lines[1::2]]
    return dict(zip(addresses, zip(places, lines[::2], strict=False), strict=False))


def _detail(report: str, own: dict[str, tuple[str, str]]) -> str:
    def named(frame: re.Match[str]) -> str:
        return "  at {} in {}\n".format(*own[frame[1]]) if frame[1] in own else ""

    lines = ADDRESS.sub("", FRAME.sub(named, report.partition("SUMMARY:")[0])).splitlines()
    kept = [
        line for line, last in zip(lines, ["", *lines], strict=False) if line.strip("= ") and line != last
    ]
    return "\n".join(kept[:25])
