"""Builds one program for a job. A test or call that does not compile is left out, and costs only itself."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from agentcoder.sandbox.runners import scratch
from agentcoder.sandbox.runners.go import syntax, toolchain
from agentcoder.sandbox.runners.go.module import Module, is_outside, package_name
from agentcoder.sandbox.runners.harness import HOME
from agentcoder.sandbox.runners.job import Job

GLUE = "runner-glue.go"
TEST = re.compile(r"^func (Test(?![a-z])\w*)\(\s*\w*\s*\*testing\.T\s*\)(?:.*\}[ \t\r]*$|(?s:.*?)^\})", re.M)
ERROR = re.compile(r"^(\S.*?\.go):(\d+):(?:\d+:)? .*(?:\n\t.*)*", re.MULTILINE)
UNUSED = re.compile(r'("[^"]+") imported (?:as \w+ )?and not used')
UNDEFINED = re.compile(r": undefined: (\w+)")
MAIN = """package main
import ("runner"; solution "solution")
func main() { runner.Main(solution.Tests_, solution.Main_) }
"""


class GoBuildError(Exception):
    """The files do not compile."""


class GoBuild:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._module = module = Module(job.files, job.code_file)
        self._folder, tests = posixpath.dirname(job.code_file), job.kind == "test"
        entry = job.test_file if tests else job.code_file
        outside = is_outside(entry, job.files[entry])
        own = [entry] if outside else [job.code_file, entry]
        self._sources = module.package(self._folder, tests=tests, outside=outside)
        self._sources |= {name: job.files[name] for name in own}
        self._version, self._package = module.version, package_name(job.files[own[0]])
        self._archives: dict[str, str] = {}  # of the module's packages that it imports, by their import paths
        self.left_out: dict[str, str] = {}  # each with its compiler errors

    def run(self) -> None:
        self._compile_imports(self._sources)
        if self._job.kind == "test":
            self._compile_tests()
        else:
            self._compile_calls()
        (HOME / "main.go").write_text(MAIN)
        if errors := toolchain.compile_package("main", [HOME / "main.go"]) or toolchain.link(self._archives):
            raise GoBuildError(errors)

    def _compile_imports(self, sources: dict[str, str], within: tuple[str, ...] = ()) -> None:
        for path, folder in self._module.imported_by(sources).items():
            package = self._module.package(folder, tests=self._job.kind == "test" and folder == self._folder)
            if path in within:
                raise GoBuildError(f"import cycle not allowed: {' imports '.join([*within, path])}")
            if package and path not in self._archives:
                self._compile_imports(package, (*within, path))
                archive = HOME / "source" / f"{len(self._archives)}.a"
                files, version = _written(package), self._version
                if errors := toolchain.compile_package(path, files, version, self._archives, archive):
                    raise GoBuildError(errors)
                self._archives[path] = str(archive)

    def _compile_tests(self) -> None:
        file, first_errors = self._job.test_file, ""
        while errors := self._check_tests():
            first_errors = first_errors or errors
            before = source = self._sources[file]
            for error in ERROR.finditer(errors):
                if error[1] == file and (unused := UNUSED.search(error[0])) and self.left_out:
                    source = re.sub(
                        rf"(?:\b(?!import)\w+ )?{re.escape(unused[1])}", f"_ {unused[1]}", source, count=1
                    )
                elif error[1] == file and (test := _test_at(before, int(error[2]))):
                    self.left_out[test[1]] = f"{self.left_out.get(test[1], '')}\n{error[0]}".strip()
                    source = source.replace(test[0], "\n" * test[0].count("\n"))
                elif error[1] != GLUE and not UNUSED.search(error[0]):
                    raise GoBuildError(first_errors)
            if source == before or (self.left_out and not TEST.search(source)):
                raise GoBuildError(first_errors)
            self._sources[file] = source

    def _check_tests(self) -> str:
        source = self._sources[self._job.test_file]
        tests = "".join(f'"{test[1]}": {test[1]}, ' for test in TEST.finditer(source))
        main = (
            "TestMain" if re.search(r"^func TestMain\(\s*\w+ \*testing\.M", source, re.MULTILINE) else "nil"
        )
        errors = self._compile({}, tests, main)
        files = [HOME / "source" / name for name in self._sources]
        return errors or toolchain.vet(files, self._version, self._archives)

    def _compile_calls(self) -> None:
        """Each call has a file, so that it has its own imports and a stray bracket harms no other."""
        calls = {f"runner-call-{n}.go": _Call(text) for n, text in enumerate(dict.fromkeys(self._job.cases))}
        while errors := self._compile({name: call.file(self._package) for name, call in calls.items()}):
            complaints: dict[str, list[str]] = {}
            for error in ERROR.finditer(errors):
                complaints.setdefault(error[1], []).append(error[0])
            if not complaints or complaints.keys() - calls.keys():
                raise GoBuildError(errors)
            for name, found in complaints.items():
                if not calls[name].adjust("\n".join(found), self._archives):
                    self.left_out[calls.pop(name).text] = found[0].partition(" ")[2]

    def _compile(self, calls: dict[str, str], tests: str = "", main: str = "nil") -> str:
        glue = f"""package {self._package}; import runner_ "runner"
            var Tests_ = runner_.Tests{{{tests}}}; var Main_ runner_.TestMain = {main}"""
        files = _written(self._sources | calls | {GLUE: glue})
        return toolchain.compile_package("solution", files, self._version, self._archives)


def _written(sources: dict[str, str]) -> list[Path]:
    paths = [HOME / "source" / name for name in sources]
    for path, text in zip(paths, sources.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(scratch.encoded(text))
    return paths


class _Call:
    def __init__(self, text: str) -> None:
        self.text = text
        self._bodies = syntax.bodies(text)
        self._imports: set[str] = set()

    def file(self, package: str) -> str:
        imports = "".join(f'import "{path}"; ' for path in sorted(self._imports))
        entry = f'runner_.Add("{key(self.text)}", func() []any {{ {self._bodies[0]} }})'
        return f'package {package}; import runner_ "runner"; {imports}var _ = {entry}\n'

    def adjust(self, errors: str, own: Iterable[str]) -> bool:
        """Whether there is more to try. Only the compiler can tell a package from a variable of its name."""
        known = toolchain.packages_by_name() | {path.rpartition("/")[2]: path for path in own}
        names = [name for name in UNDEFINED.findall(errors) if name in known and f"{name}." in self.text]
        if missing := {known[name] for name in names} - self._imports:
            self._imports |= missing
        else:
            del self._bodies[0]
        return bool(self._bodies)


def _test_at(source: str, line: int) -> re.Match[str] | None:
    for test in TEST.finditer(source):
        if source.count("\n", 0, test.start()) < line <= source.count("\n", 0, test.end()) + 1:
            return test
    return None


def key(call: str) -> str:
    return scratch.encoded(call).hex()
