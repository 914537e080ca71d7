"""A Python project: flat or with `src`, and tested by pytest."""

import re
import shlex
import tomllib
import weakref
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language, Suite
from agentcoder.agents.languages.python import Python
from agentcoder.agents.languages.syntax import edited, field
from agentcoder.agents.obstacles import Obstacle, Workshop, lacking
from agentcoder.agents.projects.layout import Layout, SuiteRun
from agentcoder.agents.projects.python import suite
from agentcoder.agents.projects.python.modules import Modules
from agentcoder.agents.projects.python.new_tests import NewTests
from agentcoder.agents.projects.tree import Texts
from agentcoder.agents.roles.executor import Bench
from agentcoder.agents.spec import Brief, Interface
from agentcoder.sandbox.protocol import Bundle

_FUTURE = re.compile(r"(?:from __future__ .*\n)*")
_STYLE = (
    "The code is in the module `{module}` of a project. The import of the contract's names is added for you: "
    "import only what else you need, from the project too. Use none of the project's fixtures. "
)
_BY_NAME = "Each test must itself name one of the contract's top-level names, or it is left out. "
_PYTEST = "Write plain pytest functions. Use `pytest.approx` for floats, `tmp_path` for files"
_UNITTEST = "Write one `unittest.TestCase` class, as the project does, and nothing of pytest. Use `tempfile`"
_STAND_INS = ", `asyncio.run` for coroutines and `unittest.mock.patch` in place of a service."
_PROBE = "import os, {module}\nstr({module}.__file__).startswith(os.getcwd())"


class PythonLayout(Layout):
    _new_tests: NewTests | None = None

    def language(self, brief: Brief, taken: Sequence[str]) -> Language:
        self._new_tests = NewTests(self.texts, self._modules, self.plain, brief.path, brief.interface, taken)
        return _InProject(weakref.proxy(self._new_tests))

    def style(self, brief: Brief) -> str:
        if self._new_tests is None or brief.interface.shape == "script":
            return ""
        framework = _UNITTEST if self._new_tests.uses_unittest else _PYTEST
        place = _STYLE.format(module=self._modules.name_of(brief.path))
        return place + _BY_NAME * (not brief.interface.packages) + framework + _STAND_INS

    def beneath(self, bundle: Bundle, calls: Sequence[str] = ()) -> Bundle:
        roots = self._roots(bundle.files)
        texts = self._metadata | self._modules.needed_by(bundle.files, "\n".join(calls), roots)
        if others := roots[1:]:  # as if the project were installed
            path = f"import os as _os, sys as _sys; _sys.path[:0] = map(_os.path.abspath, {others})\n"
            texts[bundle.test_file] = _FUTURE.sub(lambda top: top[0] + path, texts[bundle.test_file], count=1)
        return bundle.model_copy(update={"files": texts})

    def owns(self, package: str) -> bool:
        return self._modules.owns(package)

    async def obstacle(self, workshop: Workshop, files: Files) -> Obstacle | None:
        """Only an import tells which packages the code cannot do without. Any other error may be the bug."""
        module = self._modules.name_of(files.main)
        probe = Files(main="probe.py", texts=files.texts | {"probe.py": ""})
        call, executor = _PROBE.format(module=module), workshop.for_scripts(self.plain)
        seen = (await executor.observe_again(probe, [call], cpu_seconds=5))[call]
        lacks = re.fullmatch(r"No module named '(\w+)'", seen.shown)
        if lacks and not self._modules.owns(lacks[1], self._roots(files.texts)):
            return lacking([lacks[1]], self.plain)
        if seen.value is False:
            top = module.partition(".")[0]
            return Obstacle(f"The sandbox has a {top} of its own, which would be tested in place of yours.")
        if seen.status == "not_run" and seen.shown.startswith(("There are more", "The files and calls")):
            return Obstacle(f"This code imports too much of the project to run here. {seen.shown}")
        return None

    async def run_tests(self, bench: Bench, changed: Texts, seconds: float) -> SuiteRun:
        if self._packed is None:
            return SuiteRun(problem=suite.TOO_LARGE)
        archives = [self._packed, suite.packed(self._encoded(changed))]
        session = await bench.session("python")
        return await suite.run_pytest(session, archives, self._roots(changed), seconds, self.owns)

    def _roots(self, texts: Texts) -> list[str]:
        own = (self._modules.root_of(path) for path in texts if self.plain.is_source(path))
        return list(dict.fromkeys([*self._modules.roots, *own]))

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self.texts)

    @cached_property
    def _packed(self) -> str | None:
        files = {**self._encoded({**self._metadata, **self.texts}), **self.fixtures}
        return suite.packed(files) if suite.fits(files) else None

    def _encoded(self, texts: Texts) -> dict[str, bytes]:
        encoding = self.encodings.get
        return {
            path: text.encode(encoding(path, "utf-8"), "backslashreplace") for path, text in texts.items()
        }

    @cached_property
    def _metadata(self) -> dict[str, str]:
        """Many a package asks for its own version as it loads, which only an installed one has."""
        declared = dict(re.findall(r"(?m)^(Name|Version): (\S+)", self.texts.get("PKG-INFO", "")[:500]))
        with suppress(ValueError, KeyError, TypeError):
            settings = tomllib.loads(self.texts.get("pyproject.toml", ""))
            project = settings.get("project") or settings["tool"]["poetry"]
            declared = {"Name": project["name"], "Version": project.get("version", "0")} | declared
        name = re.sub(r"[^A-Za-z0-9]+", "_", str(declared.get("Name", "")))[:100]
        fields = "".join(f"{key}: {value}\n" for key, value in declared.items())
        return {f"{name}-0.dist-info/METADATA": f"Metadata-Version: 2.1\n{fields}"} if name else {}


class _InProject(Python):
    def __init__(self, new_tests: NewTests) -> None:
        """`new_tests` is a weak reference: caches keep a language, and must not keep the project."""
        self._new_tests = new_tests
        self.parse, self.units = new_tests.language.parse, new_tests.language.units

    def bundle(self, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
        return self._new_tests.bundle(files, suite)

    def hollows(self, code: str) -> tuple[str, str] | None:
        """Only what the tests are about is emptied, since the project must still load."""
        interface = self._new_tests.interface
        units = (unit for unit in self.units(code) if unit.name in interface.names)
        functions = [function for unit in units for function in self.outermost(unit.node)]

        def hollow(variant: int) -> str:
            bodies = ((field(one, "body"), self.bodies_for(one)[variant]) for one in functions)
            return edited(code, [(body, empty) for body, empty in bodies if body])

        return (hollow(1), hollow(2)) if interface.names else None

    def test_command(self, bundle: Bundle) -> str:
        root, runner = self._new_tests.modules.root_of(bundle.code_file), self._new_tests.uses_unittest
        command = shlex.join(["python", "-m", "unittest" if runner else "pytest", bundle.test_file])
        return f"PYTHONPATH={shlex.quote(root)} {command}" if root else command
