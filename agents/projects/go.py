"""A Go module with no outside dependencies. The sandbox builds one package at a time."""

import re
from collections.abc import Sequence

from agentcoder.agents.feedback import shortened
from agentcoder.agents.files import Files
from agentcoder.agents.languages.go.layout import package_of
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.obstacles import Obstacle, Workshop
from agentcoder.agents.projects.layout import Layout, Run, with_bundle
from agentcoder.agents.projects.tree import Texts, folder_of, inside
from agentcoder.agents.roles.executor import Bench
from agentcoder.agents.spec import Brief, Interface
from agentcoder.sandbox.protocol import Bundle

_TEST = re.compile(r"(?m)^func (Test(?![a-z])\w*)\(\s*\w*\s*\*testing\.T\s*\)")
_OTHER_TEST = re.compile(r"(?m)^func (?:Example|Fuzz)\w*\(")
_ONE_PACKAGE = "Go runs one package at a time here"


class GoLayout(Layout):
    _folder = ""  # of the package that the task is about

    def language(self, brief: Brief, taken: Sequence[str]) -> Language:
        self._folder, plain = folder_of(brief.path), self.plain
        path = free_path(brief.path.removesuffix(".go"), "_test.go", {*self.texts, *taken})

        def bundle(files: Files, interface: Interface, suite: Suite | None) -> Bundle:
            made = plain.bundle(files, interface, suite)
            tests = {path: made.files[made.test_file]} if suite else {}
            return Bundle(files=files.texts | tests, code_file=files.main, test_file=path)

        package = _package(self.texts, self._folder)
        tests = (text for name, text in package.items() if name.endswith("_test.go"))
        units = (unit for text in tests for unit in plain.units(text) if unit.role != "import")
        language = with_bundle(plain, bundle)
        language.taken_names = frozenset(name for unit in units for name in unit.names)
        return language

    def beneath(self, bundle: Bundle, calls: Sequence[str] = ()) -> Bundle:
        folder = folder_of(bundle.code_file)
        package = {inside(folder, name): text for name, text in _package(self.texts, folder).items()}
        return bundle.model_copy(update={"files": package | bundle.files | self._module})

    async def obstacle(self, workshop: Workshop, files: Files) -> Obstacle | None:
        package = _package({**self.texts, **files.texts}, folder_of(files.main))
        code = (text for name, text in package.items() if not name.endswith("_test.go"))
        if any(f'"{self._import_path("")}{end}' in text for text in code for end in '/"'):
            return Obstacle(f"{_ONE_PACKAGE}, and this one imports another of the project's.")
        return None

    async def run_tests(self, bench: Bench, changed: Texts, seconds: float) -> Run:
        """Of the task's package, which lies at the top so that its tests find their data."""
        texts, folder = {**self.texts, **changed}, self._folder
        if any(folder_of(path) != folder for path in changed):
            return Run(problem=f"which cannot show an edit of several packages: {_ONE_PACKAGE}")
        package, session = _package(texts, folder), await bench.session(self.plain.name)
        passed, failures, spent = set(), {}, 0.0
        for file in (name for name in package if name.endswith("_test.go") and "/" not in name):
            names = _TEST.findall(package[file])
            bundle = Bundle(files=package | self._module, code_file=file, test_file=file)
            report = await session.test(bundle, names, cpu_seconds=max(seconds - spent, 1))
            spent += sum(one.cpu_seconds for one in report.outcomes)
            if report.load_error or spent > seconds:
                error = report.load_error and f"do not build here ({shortened(report.load_error)})"
                return Run(problem=f"which {error or f'did not finish within {seconds:.0f} seconds'}")
            for one in (one for one in report.outcomes if one.status != "skipped"):
                name = f"{inside(folder, file)}::{one.name}"
                if one.status == "passed":
                    passed.add(name)
                else:
                    failures[name] = f"{one.message}\n{one.detail}"
        return Run(frozenset(passed), failures, left_out=self._left_out(package), seconds=spent)

    def _left_out(self, package: Texts) -> tuple[str, ...]:
        """Another package's tests can notice an edit only if some package imports this one."""
        imported = f'"{self._import_path(self._folder)}"'
        own = {inside(self._folder, name) for name in package}
        others = {path: text for path, text in self.texts.items() if path.endswith(".go") and path not in own}
        reached = any(imported in text for text in others.values())
        parts = {
            "your project's own tests in other packages": reached
            and any(map(self.plain.test_files.search, others)),
            "your project's own examples and fuzz tests": any(map(_OTHER_TEST.search, package.values())),
        }
        return tuple(part for part, applies in parts.items() if applies)

    def _import_path(self, folder: str) -> str:
        module = re.search(r"(?m)^module (\S+)", self.texts.get("go.mod", ""))
        return f"{module[1] if module else 'solution'}/{folder}".rstrip("/")

    @property
    def _module(self) -> dict[str, str]:
        return {path: self.texts[path] for path in ["go.mod"] if path in self.texts}


def _package(texts: Texts, folder: str) -> dict[str, str]:
    """Its code, the tests that are a part of it and their data, by their paths from the folder."""
    lead = inside(folder, "")
    below = {path.removeprefix(lead): text for path, text in texts.items() if path.startswith(lead)}
    own = (name for name in below if name.startswith("testdata/") or "/" not in name)
    return {name: below[name] for name in own if not (package_of(below[name]) or "").endswith("_test")}
