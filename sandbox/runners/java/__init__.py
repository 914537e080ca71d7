"""Runs Java: real JUnit 5, one method at a time. The server's classes are compiled into the image."""

import re
from functools import cache
from pathlib import PurePosixPath

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.compiled import CompiledRunner
from agentcoder.sandbox.runners.compiled.compiler import (
    OUT,
    CallsFile,
    Compiler,
    Ending,
    Error,
    Watched,
    as_argument,
    in_bundle,
    run,
    sources,
)
from agentcoder.sandbox.runners.compiled.source import NAME, Call, masked, outermost, outline
from agentcoder.sandbox.runners.harness import HOME, limit_in
from agentcoder.sandbox.runners.job import Job, Json

JAR = "../../usr/local/java/runner.jar"  # as the archive of classes names it
JVM = (
    "/usr/local/java/bin/java",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-XX:SharedArchiveFile=/usr/local/java/runner.jsa",
    "-Xlog:disable",
    "-cp",
    JAR,
)
JAVAC = ("com.sun.tools.javac.Main", "-g", "-proc:none", "-nowarn", "-Xmaxerrs", "9999", "-encoding", "UTF-8")
COMMON = "io math nio.file time util util.function util.stream"
PACKAGE = re.compile(r"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
IMPORT = re.compile(r"\bimport\s[^;]+;")
TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+(\w+)[^{;]*\{")
MEMBER = re.compile(r"\b(?:class|interface|enum|record)\s+(\w+)|(\w+)\s*\(0*\)[\w\s,.]*\{|(\w+)\s*=")
ERROR = re.compile(
    r"^(\S.*\.java):(\d+): error: .*(?:\n(?!\S.*\.java:\d+: |\d+ errors?$|Note: ).*)*", re.MULTILINE
)
MISSING = re.compile(r"package (?!java\.)(\S+) does not exist\n.*\bimport\s+(?:static\s+)?\1\.")
LIMITS = {"java.lang.StackOverflowError": "recursion", "java.lang.OutOfMemoryError": "memory"}


class JavaCompiler(Compiler):
    test = re.compile(r"@[\w.]*Test\b[^;]*?\bvoid\s+(\w+)\s*\([^{;]*\{")
    failing = "throw new Error();"
    note = 'runner.Server.note("{key}", {value});'
    nothing = "null"

    def compile(self, job: Job, root: str | None, limits: Json) -> list[Error]:
        names = [name for name in sources(job, ".java") if not name.endswith("module-info.java")]
        paths = {as_argument(name) for name in ((*names, root) if root else {*names} - {job.test_file})}
        said = run(*JVM, _heap(limits), *JAVAC, "-d", OUT, *sorted(paths))
        return [_error(found) for found in ERROR.finditer(said)] or [Error(said, [])] if said else []

    def unit(self, job: Job, numbers: list[int], imports: bool) -> CallsFile:
        code = job.files[job.code_file]
        package = f"package {name[:-1]};" if (name := _package(code)) else ""
        common = [f"import java.{name}.*;" for name in COMMON.split() if imports]
        return CallsFile(
            str(HOME / "Calls.java"), " ".join([package, *IMPORT.findall(outline(code)), *common]), ""
        )

    def watch(self, argument: str, spare_name: str) -> Watched | None:
        if argument.startswith("new "):
            return Watched(spare_name, spare_name, f"var {spare_name} = {argument};")
        return Watched(argument, argument) if NAME.fullmatch(argument) else None

    def forms(self, job: Job, number: int, call: Call) -> list[str]:
        call = Call.parse(_qualified(call.statements + call.expression, job.files[job.code_file]))
        before, watched, after = self.watching(call)
        ways = [f"{before} runner.Server.observe(() -> {watched}); {after}"]
        if call.statements:  # a lambda cannot use a variable that they change
            ways.append(f"{call.statements} runner.Server.value({call.expression});")
            ways.append(f"{call.statements} {call.expression}; runner.Server.value(null);")
        heading = f"class Call_{number} implements runner.Server.Action"
        return [f"{heading} {{ public void run() throws Throwable {{ {way} }} }}" for way in ways]

    def command(self, job: Job, limits: Json) -> list[str]:
        if job.kind == "call":
            subject = f"{_package(job.files[job.code_file])}Call_"
        else:
            subject = _package(job.files[job.test_file]) + _test_class(job.files[job.test_file])
        state = "apart" if job.apart or job.kind == "call" else "together"
        return [*JVM, _heap(limits), "-ea", "runner.Server", str(OUT), job.kind, subject, state]

    def failure(self, job: Job, ending: Ending) -> Json | None:
        if "thrown" not in ending.facts:
            return None
        name, said, frames, sides = ending.facts["thrown"][0]
        said = (said or "").strip()
        if name == "org.opentest4j.TestAbortedException":
            return {"status": "skipped", "message": said or "The test was skipped."}
        paths = {PurePosixPath(path).name: path for path in job.files}
        own = [
            (f"{paths[file]}:{line}", f"{owner}.{method}")
            for file, line, owner, method in frames
            if file in paths and not owner.startswith(("java.", "jdk.", "org.junit.", "runner."))
        ]
        kind = name and re.split(r"[.$]", name)[-1]
        what = ": ".join(filter(None, (kind, said))) or "assertion failed"
        result = {
            "message": (f"{own[0][0]}: " if own else "") + " ".join(what.split()),
            "detail": "\n".join(
                [what, *(f"  at {place} in {where}" for place, where in [*dict.fromkeys(own)][:10])]
            ),
            "limit": "processes"
            if "create native thread" in said
            else LIMITS.get(name) or limit_in(said.lower()),
        }
        return (
            result
            | dict(zip(("actual", "expected"), sides, strict=False))
            | ({"raised": kind} if kind else {})
        )


def _error(found: re.Match[str]) -> Error:
    missing = MISSING.search(found[0])
    first, _, rest = found[0].strip().replace(f"{scratch.WORK}/", "").partition("\n")
    symbol = re.search(r"^ +symbol: +(.*)", rest, re.MULTILINE)
    text = f"{first}{f': {symbol[1]}' if symbol else ''}\n{rest}"
    return Error(text, [(in_bundle(found[1]), int(found[2]))], missing[1] if missing else None)


def _heap(limits: Json) -> str:
    return f"-Xmx{limits['memory'] * 3 // 5 >> 20}m"


def _package(source: str) -> str:
    found = PACKAGE.search(masked(source))
    return f"{found[1]}." if found else ""


def _test_class(source: str) -> str:
    classes = outermost(source, TYPE)
    tested = (name for name, start, end in classes if JavaCompiler.test.search(masked(source[start:end])))
    return next(tested, classes[0][0] if classes else "Object")


@cache
def _owners(code: str) -> dict[str, str]:
    """What to put before each member of the code's classes. A method's key ends in a bracket."""
    owners: dict[str, str] = {}
    classes = outermost(code, TYPE)
    for owner, start, end in classes:
        shape = outline(code[start:end])
        for member in MEMBER.finditer(shape):
            modifiers = shape[max(shape.rfind(mark, 0, member.start()) for mark in ";}") + 1 : member.start()]
            static = "static" in modifiers.split()
            if member[2]:
                owners.setdefault(f"{member[2]}(", f"{owner}." if static else f"new {owner}().")
            elif member[1] or (static and member[3].isupper()):
                owners.setdefault(member[1] or member[3], f"{owner}.")
    return {name: owner for name, owner in owners.items() if name[:-1] not in {it[0] for it in classes}}


def _qualified(call: str, code: str) -> str:
    """Java cannot import from a class that has no package, so its members are named in full."""
    owners = _owners(code)
    for use in reversed(list(re.finditer(r"(?<![\w.])(?<!::)(\w+)\s*(\(?)", masked(call)))):
        if owner := owners.get(use[1] + use[2]) or owners.get(use[1]):
            call = call[: use.start()] + owner + call[use.start() :]
    return call


RUNNER = CompiledRunner(JavaCompiler())
