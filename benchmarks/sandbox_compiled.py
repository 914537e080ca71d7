"""A warm round of 20 tests in each compiled language, beside the same compile and run with no sandbox.

    python -m benchmarks.sandbox_compiled [--rounds 9] [--backend docker] [LANGUAGE ...]

Without a sandbox, this machine's compiler builds the same files with the same checks, and the ordinary
command runs all the tests in one process. The two ways take turns, and every round has a new test file. The
code is this file's own, which is why it may run outside. Compiles are counted from outside, by watching this
machine's processes during one more round, so the sandbox must be on this machine, and alone there.
"""

import argparse
import asyncio
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from agentcoder.sandbox.factory import SandboxConfig, open_sandbox
from agentcoder.sandbox.protocol import Bundle, MissingToolchain
from agentcoder.sandbox.runners.c.gcc import OPTIONS, SANITIZERS
from tests.sandbox.programs import java, rust

MOST = 1.3
NAMES = [f"test_{n}" for n in range(20)]
CHECKED = " ".join((*OPTIONS, *SANITIZERS))
JUNIT = "/usr/share/java/junit-platform-console-standalone.jar"
BARE = {
    "c": f"gcc {CHECKED} test_subject.c -lm && ASAN_OPTIONS=detect_leaks=0 ./a.out",
    "cpp": f"g++ -std=gnu++20 -D_GLIBCXX_ASSERTIONS {CHECKED} test_subject.cpp"
    " && ASAN_OPTIONS=detect_leaks=0 ./a.out",
    "java": f"javac -cp {JUNIT} *.java && java -jar {JUNIT} -cp . -c SubjectTest",
    "rust": "rustc --edition 2021 --test subject_test.rs && ./subject_test",
}
COMPILER = re.compile(rb"^\S*/cc1(plus)?\0|javac\.Main\0|^rustc\0")
serial = count()


def bundle(language):
    first = next(serial)

    def tests(form):
        return "\n".join(form.format(name=name, n=first + n) for n, name in enumerate(NAMES))

    if language == "java":
        code = "static List<Integer> pair(int n) { return List.of(n, n); }"
        return java.files(
            code, tests("@Test void {name}() {{ assertEquals({n}, Subject.pair({n}).get(1)); }}")
        )
    if language == "rust":
        code = "fn pair(n: i32) -> Vec<i32> { vec![n, n] }"
        return rust.files(code, tests("#[test] fn {name}() {{ assert_eq!(pair({n})[1], {n}); }}"))
    code = {
        "c": "#include <stdlib.h>\n"
        "int *pair(int n) { int *both = malloc(2 * sizeof n); both[0] = both[1] = n; return both; }",
        "cpp": "#include <vector>\nstd::vector<int> pair(int n) { return {n, n}; }",
    }[language]
    code_file, test_file = f"subject.{language}", f"test_subject.{language}"
    cases = tests("void {name}(void) {{ assert(pair({n})[1] == {n}); }}")
    main = f"int main(void) {{ {tests('{name}();')} }}"
    files = {code_file: code, test_file: f'#include "{code_file}"\n#include <assert.h>\n{cases}\n{main}\n'}
    return Bundle(files=files, code_file=code_file, test_file=test_file)


def bare(language):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in bundle(language).files.items():
            Path(folder, name).write_text(text)
        started = time.perf_counter()
        subprocess.run(BARE[language], shell=True, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started


async def ours(session, files):
    started = time.perf_counter()
    report = await session.test(files, NAMES)
    assert all(outcome.status == "passed" for outcome in report.outcomes), report
    return time.perf_counter() - started


def compilers():
    """Those that run in a sandbox now, each with its parent."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if COMPILER.search(command := (process / "cmdline").read_bytes()) and b"/.runner/" in command:
                found[process.name] = (process / "stat").read_text().rpartition(")")[2].split()[1]
    return found


async def compiles(work):
    """One that another starts is only its fork, on the way to the linker."""
    seen, task = {}, asyncio.create_task(work)
    while not task.done():
        seen |= await asyncio.to_thread(compilers)
    await task
    return sum(parent not in seen for parent in seen.values())


async def main(languages, rounds, backend):
    met = True
    print(f"{'':6}{'sandbox':>10}{'none':>10}{'ratio':>7}{'compiles':>10}{'same files again':>19}")
    async with open_sandbox(SandboxConfig(backend=backend, warm=0), print) as pool:
        for language in languages:
            try:
                await pool.warm_up(language)
            except MissingToolchain as error:
                print(error)
                continue
            async with pool.session(language) as session:
                times = []
                for _ in range(rounds + 1):
                    files = bundle(language)
                    times.append((await ours(session, files), bare(language), await ours(session, files)))
                inside, outside, again = map(statistics.median, zip(*times[1:], strict=True))
                compiled = await compiles(ours(session, bundle(language)))
            met &= compiled == 1 and inside <= MOST * outside
            figures = f"{inside * 1000:7.0f} ms{outside * 1000:7.0f} ms{inside / outside:7.2f}{compiled:10}"
            print(f"{language:6}{figures}{again * 1000:16.0f} ms")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=list(BARE))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--backend", default="docker")
    arguments = parser.parse_args()
    if not asyncio.run(main(arguments.languages, arguments.rounds, arguments.backend)):
        sys.exit(f"A round must compile once, and take at most {MOST} times as long as with no sandbox.")
