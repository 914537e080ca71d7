"""What C and C++ have in common: GCC, under the address and undefined-behaviour sanitizers."""

import os
import re
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

from agentcoder.sandbox.runners.c import gcov, reports
from agentcoder.sandbox.runners.c.errors import errors_in
from agentcoder.sandbox.runners.compiled.compiler import (
    PROGRAM,
    CallsFile,
    Compiler,
    Ending,
    Error,
    as_argument,
    run,
    sources,
    write,
)
from agentcoder.sandbox.runners.compiled.objects import SERVER, Objects
from agentcoder.sandbox.runners.compiled.source import outermost, outline
from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job, Json

SUPPORT = {name: (files(__package__) / name).read_bytes() for name in ("support.c", "values.h")}
SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".C")
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
OPTIONS = (
    *("-pipe", "-pthread"),
    *("-gdwarf-4", "-g1"),  # some versions of addr2line name the wrong file for DWARF 5
    *("-fno-pie", "-no-pie"),  # or older sanitizers crash at random on newer kernels
    "-fno-builtin",  # or the compiler answers for code that defines its own `strlen`
    "-ftrivial-auto-var-init=pattern",  # a variable that was never set must not be zero by luck
)
# Looking for what the sanitizers' own libraries need would take half of the linker's time.
LINKING = ("-lm", "-ldl", "-Wl,--unresolved-symbols=ignore-in-shared-libs")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](?:.*/)?(.+?)[">]', re.MULTILINE)
MACRO = re.compile(r"^\s*#\s*define\s+([A-Za-z]\w*)", re.MULTILINE)
FUNCTION = re.compile(r"[\w*&>]\s*?[\s*&](\w+)\s*\(0*\)[^;{}()]*\{")
TEST = re.compile(r"\bvoid\s+(test\w*)\s*\(\s*(?:void\s*)?\)\s*(?:noexcept\s*)?\{", re.IGNORECASE)
UNCHECKED = '__attribute__((no_sanitize("undefined")))'  # for a call's own text, which then compiles sooner
CALLS = str(HOME / "calls")


class Gcc(Compiler):
    test = TEST
    failing = "__builtin_trap();"
    measures_reach = reserves_memory = True
    driver: tuple[str, ...]
    dialect: str  # as -x takes it
    headers: str  # those that a call may use
    prelude: str  # what follows them

    def __init__(self, support: dict[str, bytes]) -> None:
        self._objects = Objects(SERVER | SUPPORT | support)

    def warm_up(self) -> None:
        self._objects.compile()

    def compile(self, job: Job, root: str | None, limits: Json) -> list[Error]:
        linked = self._objects.lay_out()
        folders = sorted({as_argument(str(PurePosixPath(name).parent)) for name in job.files})
        command = [*self.driver, *OPTIONS, *(f"-idirafter{folder}" for folder in folders)]
        if root is None:
            said = run(*command, "-fsyntax-only", "-x", self.dialect, as_argument(job.code_file))
        else:
            units = ["-x", self.dialect, self._with_tests(job) if job.kind == "test" else root]
            units += [word for other in self._others(job) for word in other]
            checks = ("--coverage", "-Wl,-u,__gcov_dump") if job.traced else SANITIZERS
            said = run(*command, *checks, *units, "-x", "none", *linked, *LINKING, "-o", PROGRAM)
        return errors_in(said) if said else []

    def unit(self, job: Job, numbers: list[int], imports: bool) -> CallsFile:
        """The headers follow the code, which must compile by its own, and are kept from its macros."""
        macros = _macros(job)
        before = [f'#include "{as_argument(job.code_file)}"']
        before += [f'#pragma push_macro("{macro}")\n#undef {macro}' for macro in macros]
        before += [*(f"#include <{header}>" for header in self.headers.split() if imports), self.prelude]
        before += [f"#undef {name}" for name in sorted(functions(job))]  # ctype.h has macros for its own
        before += [f'#pragma pop_macro("{macro}")' for macro in macros]
        return CallsFile(
            CALLS, "\n".join(before), _dispatch({str(n): f"runner_call_{n}" for n in numbers}, macros)
        )

    def command(self, job: Job, limits: Json) -> list[str]:
        os.environ["RUNNER_SEED"] = str(job.seed)
        os.environ["ASAN_OPTIONS"] = f"max_allocation_size_mb={limits['memory'] >> 20}"
        return [str(PROGRAM)]

    def failure(self, job: Job, ending: Ending) -> Json | None:
        if failure := reports.failure(job, ending):
            return failure
        if status := ending.facts.get("finished", [0])[0]:
            return {"message": f"main returned {status}." if status > 0 else "There is no test of that name."}
        return None

    def reach(self, job: Job) -> Json:
        # In C++ most branches are the compiler's own, for exceptions and temporaries.
        return gcov.reach(job, branches=self.dialect == "c")

    def _with_tests(self, job: Job) -> str:
        tests = {name: name for name, _, _ in outermost(job.files[job.test_file], TEST)}
        macros = _macros(job)
        write(str(HOME / "tests"), f'#include "{as_argument(job.test_file)}"\n', _dispatch(tests, macros))
        return str(HOME / "tests")

    def _others(self, job: Job) -> list[list[str]]:
        """The sources that nothing includes. One that includes another is a program of its own."""
        names = sources(job, *SUFFIXES)
        includes = {name: set(INCLUDE.findall(job.files[name])) for name in sources(job, "")}
        included = set[str]().union(*includes.values())
        basenames = {PurePosixPath(name).name for name in names}
        own = job.test_file if job.kind == "test" else job.code_file
        units = []
        for n, name in enumerate(names):
            if name != own and PurePosixPath(name).name not in included and not includes[name] & basenames:
                write(str(HOME / f"other-{n}"), f'#define main main_{n}\n#include "{as_argument(name)}"\n')
                units.append(["-x", "c" if name.endswith(".c") else "c++", str(HOME / f"other-{n}")])
        return units


def functions(job: Job) -> frozenset[str]:
    """Those that the code defines."""
    return _functions(tuple(job.files[name] for name in sources(job, *SUFFIXES, ".h", ".hpp")))


@cache
def _functions(texts: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for text in texts for name in FUNCTION.findall(outline(text)))


def _macros(job: Job) -> list[str]:
    return sorted({macro for name in sources(job, "") for macro in MACRO.findall(job.files[name])})


def _dispatch(functions: dict[str, str], macros: list[str]) -> str:
    lines = [*(f"#undef {macro}" for macro in macros), f'#include "{HOME}/values.h"']
    lines.append("int runner_case(const char *runner_name) {")
    for name, function in functions.items():
        lines.append(f'if (!__builtin_strcmp(runner_name, "{name}")) return {function}(), 0;')
    return "\n".join([*lines, "return runner_main(runner_name); }\n"])
