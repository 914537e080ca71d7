"""A Go module with no outside dependencies."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import Files
from agentcoder.agents.languages.go.layout import package_of
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.projects.layout import Layout, SuiteRun, with_bundle
from agentcoder.agents.projects.tree import Texts, folder_of, folders_of, inside
from agentcoder.agents.roles.executor import Bench
from agentcoder.agents.spec import Brief, Interface
from agentcoder.sandbox.protocol import Bundle

_TEST = re.compile(r"(?m)^func (Test(?![a-z])\w*)\(\s*\w*\s*\*testing\.T\s*\)")
_OTHER_TEST = re.compile(r"(?m)^func Fuzz\w*\(|^\s*// (?:Unordered output|Output):")
_NO_PACKAGE = re.compile(r'could not import "?([^\s"]+)')
_CONSTRAINED = re.compile(r"(?m)^//go:build ")
_BUILDS = 'package {}\n\nimport "testing"\n\nfunc TestBuilds(t *testing.T) {{}}\n'


class GoLayout(Layout):
    _folders: frozenset[str] = frozenset()  # of the files that the task may change

    def language(self, brief: Brief, taken: Sequence[str]) -> Language:
        self._folders, plain = frozenset(map(folder_of, (brief.path, *brief.files))), self.plain
        path = free_path(brief.path.removesuffix(".go"), "_test.go", {*self.texts, *taken})

        def bundle(files: Files, interface: Interface, suite: Suite | None) -> Bundle:
            made = plain.bundle(files, interface, suite)
            tests = {path: made.files[made.test_file]} if suite else {}
            return Bundle(files=files.texts | tests, code_file=files.main, test_file=path)

        tests = (name for name in self._packages[folder_of(brief.path)] if name.endswith("_test.go"))
        units = (unit for name in tests for unit in plain.units(self.texts[name]) if unit.role != "import")
        language = with_bundle(plain, bundle)
        language.taken_names = frozenset(name for unit in units for name in unit.names)
        return language

    def beneath(self, bundle: Bundle, calls: Sequence[str] = ()) -> Bundle:
        files = self._needed_by(folder_of(bundle.code_file), bundle.files)
        return bundle.model_copy(update={"files": files})

    async def run_tests(self, bench: Bench, changed: Texts, seconds: float) -> SuiteRun:
        """Of the packages that an edit can reach. One that has no tests must still compile."""
        session, spent = await bench.session(self.plain.name), 0.0
        passed, builds, failures = set(), set(), {}
        for bundle in self._bundles(changed):
            file, names = bundle.test_file, _TEST.findall(bundle.files[bundle.test_file])
            report = await session.test(bundle, names, cpu_seconds=max(seconds - spent, 1))
            if (spent := spent + sum(one.cpu_seconds for one in report.outcomes)) > seconds:
                return SuiteRun(problem=f"which did not finish within {seconds:.0f} seconds, in {file}")
            if not (is_real := file in self.texts or file in changed):
                builds.add(file := inside(folder_of(file), "*.go"))
            if report.load_error:
                failures[file] = report.load_error
            for one in () if report.load_error else report.outcomes:
                name = f"{file}::{one.name}" if is_real else file
                if one.status == "passed":
                    passed.add(name)
                elif one.status != "skipped":
                    failures[name] = f"{one.message}\n{one.detail}"
        unbuilt = {name: said for name, said in failures.items() if "::" not in name}
        missing = tuple(sorted(set(_NO_PACKAGE.findall("\n".join(unbuilt.values())))))
        left_out = tuple(self._left_out(unbuilt))
        return SuiteRun(
            frozenset(passed), failures, "", left_out, missing, seconds=spent, builds=frozenset(builds)
        )

    def _bundles(self, changed: Texts) -> Iterator[Bundle]:
        """One for each test file that has no build tag."""
        for folder in sorted({*self._reached, *map(folder_of, changed)}):
            files = self._needed_by(folder, changed)
            own = sorted(name for name in files if name.endswith(".go") and folder_of(name) == folder)
            own = [name for name in own if not _CONSTRAINED.search(files[name])]
            tests = [name for name in own if name.endswith("_test.go") and _TEST.search(files[name])]
            code = [name for name in own if not name.endswith("_test.go")]
            if code and self.texts.keys().isdisjoint(tests):
                tests.append(free_path(inside(folder, "builds"), "_test.go", files))
                files[tests[-1]] = _BUILDS.format(package_of(files[code[0]]))
            yield from (Bundle(files=files, code_file=test, test_file=test) for test in tests)

    def _left_out(self, unbuilt: Texts) -> Iterator[str]:
        for name, error in list(unbuilt.items())[:1]:
            yield f"your project's own {name}, which does not build here ({shortened(error)})"
        paths = (path for folder in self._reached for path in self._packages[folder])
        tests = {path: self.texts[path] for path in paths if path.endswith("_test.go")}
        if any(map(_OTHER_TEST.search, tests.values())):
            yield "your project's own examples and fuzz tests"
        if any(map(_CONSTRAINED.search, tests.values())):
            yield "those of your project's own tests that have a build tag"

    def _needed_by(self, folder: str, own: Texts) -> dict[str, str]:
        """These files over the folder's package, with its tests and data, and all that they import."""
        data = (path for path in self.texts if path.startswith(inside(folder, "testdata/")))
        found = {path: self.texts[path] for path in (*self._modules, *self._packages[folder], *data)}
        found.update(own)
        queue = list(found)
        for path in queue:
            for other in (one for to in self._imported(path, found[path]) for one in self._packages[to]):
                if other not in found and other.endswith(".go") and not other.endswith("_test.go"):
                    found[other] = self.texts[other]
                    queue.append(other)
        return found

    def _imported(self, path: str, text: str) -> Iterable[str]:
        """The folders of the module's own packages that a file names."""
        settings = (inside(folder, "go.mod") for folder in folders_of(path))
        if not path.endswith(".go") or not (own := next(filter(self._modules.get, settings), None)):
            return ()
        paths = re.findall(rf'"{re.escape(self._modules[own])}(/[^"]*)?"', text)
        return [(folder_of(own) + below).lstrip("/") for below in paths]

    @cached_property
    def _reached(self) -> list[str]:
        """The task's packages, and those that import them at any depth."""
        importers = defaultdict(set)
        for path in (path for path in self.texts if "testdata" not in path.split("/")):
            for folder in self._imported(path, self.texts[path]):
                importers[folder].add(folder_of(path))
        reached = sorted(self._folders)
        for folder in reached:
            reached += sorted(importers[folder].difference(reached))
        return reached

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The files in each folder."""
        packages = defaultdict(list)
        for path in self.texts:
            packages[folder_of(path)].append(path)
        return packages

    @cached_property
    def _modules(self) -> dict[str, str]:
        """The name that each go.mod gives."""
        settings = (path for path in self.texts if path.rpartition("/")[2] == "go.mod")
        names = {path: re.search(r'(?m)^module "?([^\s"]+)', self.texts[path]) for path in settings}
        return {path: name[1] for path, name in names.items() if name}
