"""Runs Rust: the real test harness of `rustc --test`, started once for each test."""

import json
import os
import re
import signal
import subprocess
from functools import cache
from importlib.resources import files
from typing import Any

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.compiled import CompiledRunner
from agentcoder.sandbox.runners.compiled.compiler import (
    PROGRAM,
    CallsFile,
    Compiler,
    Ending,
    Error,
    Watched,
    as_argument,
    in_bundle,
    run,
)
from agentcoder.sandbox.runners.compiled.objects import SERVER, Objects
from agentcoder.sandbox.runners.compiled.source import NAME, Call, masked, outline
from agentcoder.sandbox.runners.harness import limit_in
from agentcoder.sandbox.runners.job import Job, Json
from agentcoder.sandbox.runners.rust.debug import form_of

VALUES = (files(__name__) / "values.rs").read_text()
RUSTC = ("rustc", "--sysroot=/usr/local", "--crate-name=program", "--error-format=json", "-Awarnings")
# The shared standard library links in a fraction of the time.
OPTIONS = (
    "-Coverflow-checks=on",
    "-Cprefer-dynamic",
    "-Crpath",
    "-Cembed-bitcode=no",
    "--force-warn=unsafe_code",
)
COMMON = """cell::RefCell rc::Rc collections::BTreeMap collections::BTreeSet collections::BinaryHeap
collections::HashMap collections::HashSet collections::VecDeque"""
MISSING = re.compile(r"(?:unlinked|undeclared|missing|find|no external) crate (?:or module |for )?`(\w+)`")
PANIC = re.compile(
    r"\n?thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):\d+:\n((?s:.*?))\n(?:note: run with .*\n|\Z)"
)
SIDES = re.compile(r"\n +left: (.*)\n +right: (.*)")
OPENING = re.compile(r"\A\nrunning \d+ tests?\n?(?:test .*? \.\.\. )?")
CLOSING = re.compile(
    r"(?:ok|FAILED|ignored.*)?\n*(?:failures:\n(?s:.*))?test result: \w+\. (\d+) passed.*\n+\Z"
)


class RustCompiler(Compiler):
    test = re.compile(r"#\[test\][^{;]*?\bfn\s+(\w+)[^{;]*\{")
    failing = "panic!()"
    note = 'runner_note!("{key}", {value});'
    nothing = "()"

    def __init__(self) -> None:
        self._objects = Objects(SERVER)

    def warm_up(self) -> None:
        self._objects.compile()

    def compile(self, job: Job, root: str | None, limits: Json) -> list[Error]:
        edition = re.search(r'^edition\s*=\s*"(20\d\d)"', job.files.get("Cargo.toml", ""), re.MULTILINE)
        command = [
            *RUSTC,
            f"--edition={edition[1] if edition else 2021}",
            as_argument(root or job.code_file),
            f"-o{PROGRAM}",
        ]
        if root is None:
            said = run(*command, "--crate-type=lib", "--emit=metadata")
        else:
            linked = [f"-Clink-arg={argument}" for argument in self._objects.lay_out()]
            said = run(*command, *OPTIONS, *linked, *(["--test"] if job.kind == "test" else []))
        if not said:
            return []
        found = [json.loads(line) for line in said.splitlines() if line.startswith('{"')]
        errors = [
            _error(it) for it in found if it["level"] == "error" and "aborting due" not in it["message"]
        ]
        return errors or [Error(said, [])]

    def unit(self, job: Job, numbers: list[int], imports: bool) -> CallsFile:
        """The calls are a module in the crate's root, and so may use what is private."""
        code = job.files[job.code_file]
        main = "" if re.search(r"\bfn\s+main\b", outline(code)) else "fn main() {}"
        own = set(re.findall(r"\b(?:struct|enum|type|trait|as)\s+(\w+)", masked(code)))
        common = [path for path in COMMON.split() if imports and path.partition("::")[2] not in own]
        uses = "".join(f"use std::{path};" for path in common)
        arms = "".join(f'b"{n}" => runner_call_{n}, ' for n in numbers)
        return CallsFile(
            job.code_file,
            f"{code}\n{main}\n#[allow(warnings)] mod runner_calls {{\n{uses}\n{VALUES}",
            f"fn runner_find(name: &[u8]) -> fn() {{ match name {{ {arms}_ => || () }} }} }}",
        )

    def watch(self, argument: str, spare_name: str) -> Watched | None:
        borrowed = re.fullmatch(r"&\s*mut\s+(.*)", argument, re.DOTALL)
        if not borrowed:
            return None
        if NAME.fullmatch(borrowed[1]):
            return Watched(borrowed[1], argument)
        return Watched(spare_name, f"&mut *{spare_name}", f"let {spare_name} = {argument};")

    def forms(self, job: Job, number: int, call: Call) -> list[str]:
        def form(before: str, expression: str, after: str) -> str:
            return f"fn runner_call_{number}() {{ {before} runner_value!({expression}); {after} }}"

        return [form(*self.watching(call)), form(call.statements, call.expression, "")]

    def command(self, job: Job, limits: Json) -> list[str]:
        return [
            str(PROGRAM),
            *(["NAME", "--exact", "--nocapture", "--test-threads=1"] * (job.kind == "test")),
        ]

    def selector(self, job: Job, test: str) -> str:
        """The test file's own test, if a module of the code has one of the same name."""
        return min((name for name in _listed() if f"::{name}".endswith(f"::{test}")), key=len, default=test)

    def form(self, job: Job, fact: Any) -> Any:
        return form_of(fact[0], fact[1], _structs(tuple(job.files.values())))

    def failure(self, job: Job, ending: Ending) -> Json | None:
        summary = CLOSING.search(ending.printed[-5000:]) if job.kind == "test" else None
        if job.kind == "test":
            ending.printed = OPENING.sub("", ending.printed.removesuffix(summary[0] if summary else ""))
        if ending.facts.get("finished") == [0] and "panicked" not in ending.facts:
            return _unrun(summary) if job.kind == "test" else _returned_error(ending)
        if "overflowed its stack" in ending.printed or (ending.status == -signal.SIGSEGV and _is_safe(job)):
            return {"limit": "recursion", "message": "stack overflow"}
        if ending.status == -signal.SIGABRT and (found := re.search("memory allocation.*", ending.printed)):
            return {"limit": "memory", "message": found[0]}
        if panic := PANIC.search(ending.printed):
            ending.printed = ending.printed.replace(panic[0], "")
            return _panic(job, panic)
        if summary:
            said = re.search(r"(?:^Error|note): .*", ending.printed + summary[0], re.MULTILINE)
            return {"message": said[0] if said else "The test failed."}
        return None


def _error(found: Json) -> Error:
    places, spans = [], sorted(found["spans"], key=lambda span: not span["is_primary"])[:1]
    while spans:
        span = spans.pop()
        places.append((in_bundle(span["file_name"]), span["line_start"]))
        spans += [span["expansion"]["span"]] if span["expansion"] else []
    own = [place for place in places if not place[0].startswith("/")] or places
    text = found["rendered"].strip().replace(f"{scratch.WORK}/", "")
    # `io::stdin()` without its `use` reads the same, but comes with that advice.
    missing = (
        MISSING.search(text) if "consider importing" not in text and "similar name" not in text else None
    )
    return Error("{}:{}: {}".format(*own[0], text) if own else text, own, missing[1] if missing else None)


def _is_safe(job: Job) -> bool:
    """Then a segmentation fault can only be the stack's. Rust itself says so only under its own main."""
    return not any(re.search(r"\bunsafe\b", masked(text)) for text in job.files.values())


def _panic(job: Job, panic: re.Match[str]) -> Json:
    file, said = in_bundle(panic[1]), panic[3].strip()
    message = f"{file}:{panic[2]}: " * (file in job.files) + said.partition("\n")[0]
    result = {"message": message, "detail": f"{file}:{panic[2]}: {said}", "limit": limit_in(said.lower())}
    if sides := SIDES.search(said):
        result |= {"actual": sides[1], "expected": sides[2], "message": f"{message}: {sides[1]}, {sides[2]}"}
    asserted = job.kind == "test" and (
        said.startswith("assertion") or (file == job.test_file and "called `" not in said)
    )
    return result if asserted else result | {"raised": "panic"}


def _unrun(summary: re.Match[str] | None) -> Json | None:
    if summary and summary[1] == "1":
        return None
    if summary and "1 ignored" in summary[0]:
        return {"status": "skipped", "message": "The test is ignored."}
    return {"message": "There is no test of that name."}


def _returned_error(ending: Ending) -> Json | None:
    kind, shown = ending.facts.get("value", [["", ""]])[0]
    if kind.startswith("core::result::Result<") and (shown or "").startswith("Err("):
        return {"raised": "Err", "message": shown[4:-1]}
    ending.facts["shown"] = [shown or f"<{kind}>"]
    return None


@cache
def _listed() -> list[str]:
    listed = subprocess.run([PROGRAM, "--list"], capture_output=True, check=False).stdout
    return re.findall(r"^(.*): test$", os.fsdecode(listed), re.MULTILINE)


@cache
def _structs(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for text in texts for name in re.findall(r"\bstruct\s+(\w+)", text))


RUNNER = CompiledRunner(RustCompiler())
