"""A new test file as the project would write it: its place, its name, its imports and its framework."""

import builtins
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.naming import free_path, snake_case
from agentcoder.agents.languages.python.layout import bound
from agentcoder.agents.languages.python.modules import usual_imports
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.projects.python.modules import Modules
from agentcoder.agents.projects.tree import Texts, folder_of, inside, is_code, nearest_test, subject_of
from agentcoder.agents.spec import Interface
from agentcoder.sandbox.protocol import Bundle

_CALLS = """\
import importlib

for _name in {modules}:
    _names = vars(importlib.import_module(_name))
    globals().update({{key: _names[key] for key in _names if not key.startswith("__")}})"""
_LOOSE_TEST = re.compile(r"def (test\w*)\(\)")


@dataclass
class NewTests:
    """For one main file and its interface."""

    texts: Texts
    modules: Modules
    language: Language
    main: str
    interface: Interface
    taken: Iterable[str] = ()  # paths of new tests that an earlier result brought

    def __post_init__(self) -> None:
        self._home_of = cache(self._defining)

    @cached_property
    def path(self) -> str:
        """Two test files of one name cannot be collected together, even from two folders."""
        model = self._model or "tests/test_"
        stem = snake_case("_".join(dict.fromkeys([subject_of(self.main), snake_case(self.interface.name)])))
        lead, ending = ("", "_test.py") if model.endswith("_test.py") else ("test_", ".py")
        names = {path.rpartition("/")[2] for path in (*self.texts, *self.taken)}
        return inside(folder_of(model), free_path(lead + stem, ending, names))

    @cached_property
    def uses_unittest(self) -> bool:
        model = self.texts[self._model] if self._model else ""
        return "TestCase" in model and "pytest" not in model and "\ndef test" not in model

    def bundle(self, files: Files, suite: Suite | None) -> Bundle:
        path = self.path if suite else free_path("calls", ".py", {*self.texts, *files.texts})
        suite = self._with_imports(files, self._in_style(suite)) if suite else self._for_calls(files)
        # The plain layout is told of no code, so it adds only the usual imports and what runs a script.
        nothing = Files(main=posixpath.relpath(files.main, folder_of(path) or "."), texts={})
        plain = self.language.bundle(
            nothing, self.interface.model_copy(update={"names": (), "ambient": ()}), suite
        )
        texts = files.texts | {path: plain.files[plain.test_file]}
        return Bundle(files=texts, code_file=files.main if path == self.path else path, test_file=path)

    def _for_calls(self, files: Files) -> Suite:
        sources = [] if self.interface.shape == "script" else reversed(self.language.sources(files))
        needed = self._with_imports(files, Suite([], [], [], frozenset(words(self.interface.declaration))))
        imports = [(name, line) for name, line in needed.imports if name not in self.interface.names]
        modules = [self.modules.name_of(path) for path in sources if path in self.texts or path == files.main]
        return Suite(imports, [_CALLS.format(modules=modules)], [], frozenset({self.language.script_runner}))

    def _in_style(self, suite: Suite) -> Suite:
        """Under unittest, the tests that the engine made of examples become methods too."""
        loose = [test for test in suite.tests if self.uses_unittest and _LOOSE_TEST.match(test)]
        if not loose:
            return suite
        methods = (_LOOSE_TEST.sub(r"def \1(self)", test, count=1) for test in loose)
        body = re.sub(r"pytest\.raises(\(\w+\):)", r"self.assertRaises\1", "\n\n".join(methods))
        title = snake_case(self.interface.name).title().replace("_", "")
        group = f"class {title}Examples(unittest.TestCase):\n{self.language.indented(body, '    ')}"
        tests = [group, *(test for test in suite.tests if test not in loose)]
        free = suite.free & words("\n".join([*suite.helpers, *tests])) | {"unittest"}
        return replace(suite, tests=tests, free=free)

    def _with_imports(self, files: Files, suite: Suite) -> Suite:
        local = bound(self.language.parse("\n".join([*suite.helpers, *suite.tests]))) - {
            *self.interface.names
        }
        imports = dict(self._imports(files, sorted(suite.free - local)))
        # pytest would take an imported name that starts with "test" for a test.
        marks = [f"{name}.__test__ = False" for name in imports if name.lower().startswith("test")]
        return replace(
            suite,
            imports=[*suite.imports, *imports.items()],
            helpers=[*marks, *suite.helpers],
            free=suite.free - imports.keys(),
        )

    def _imports(self, files: Files, names: list[str]) -> Iterator[tuple[str, str]]:
        """For the names that are the project's."""
        homes = dict.fromkeys(self.interface.names, files.main)
        for path, code in reversed(self.language.sources(files).items()):
            units = (unit for unit in self.language.units(code) if unit.role != "import")
            if path != files.main or self.interface.shape != "script":
                homes |= {name: path for unit in units for name in unit.binds}
        declared = (unit for unit in self.language.units(self.interface.declaration) if unit.role == "import")
        absolute = {name for unit in declared if not unit.text.startswith("from .") for name in unit.binds}
        for name in names:
            if name not in self.interface.names and (hasattr(builtins, name) or name in absolute):
                continue
            if name not in homes and self.modules.owns(name):
                yield name, f"import {name}"
            elif home := homes.get(name) or (not usual_imports([name]) and self._home_of(name)):
                yield name, f"from {self._offering(home, name)} import {name}"

    def _defining(self, name: str) -> str | None:
        pattern = re.compile(rf"^(?:class|def|async def) {re.escape(name)}\b", re.MULTILINE)
        code = (path for path in self.texts if path.endswith(".py") and name in self.texts[path])
        found = (path for path in code if is_code(path) and pattern.search(self.texts[path]))
        return next(found, None)

    def _offering(self, path: str, name: str) -> str:
        """The module, or its package if that passes the name on and the project's tests import from it."""
        module, init = self.modules.name_of(path), inside(folder_of(path), "__init__.py")
        package, _, own = module.rpartition(".")
        model = self.texts[self._model] if self._model else ""
        passed_on = rf"(?m)^from (?:{re.escape(package)})?\.{re.escape(own)} import (\([^)]*\)|.*)"
        lists = re.findall(passed_on, self.texts.get(init, ""))
        source = self.texts.get(path, "")
        listed = re.search(r"(?ms)^__all__ = [\[(].*?[\])]", source)
        starred = not name.startswith("_") and (not listed or name in words(listed[0]))
        is_offered = any(name in words(one) or (one.startswith("*") and starred) for one in lists)
        is_usual = re.search(rf"(?m)^(?:from|import) {re.escape(package)}\s", model)
        return package if package and is_offered and is_usual else module

    @cached_property
    def _model(self) -> str | None:
        return nearest_test(self.main, filter(self.language.test_files.search, self.texts), self.texts)
