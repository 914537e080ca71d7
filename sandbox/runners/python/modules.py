"""The job's files as modules, and what they import."""

import ast
import importlib
import sys
from contextlib import suppress
from functools import cache, lru_cache
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import PurePosixPath
from types import CodeType, ModuleType

from agentcoder.sandbox.runners import scratch

# Nothing that ordinary code does with these outlasts its own module. `random` is seeded anew.
STATELESS = """__future__ abc array base64 bisect calendar cmath collections contextlib copy dataclasses
datetime difflib enum fractions functools hashlib heapq io ipaddress itertools json math numbers operator
pytest random re statistics string struct textwrap time typing unicodedata unittest urllib"""


class JobModules(Loader):
    """Imports the job's files from the text that the bot sent, whatever has happened on disk.

    A standard or installed module always keeps its name, because pytest and the runner rely on it.
    """

    def __init__(self, files: dict[str, str]) -> None:
        self._sources = {path: text for path, text in files.items() if path.endswith(".py")}
        self._imports = {path: _imports(text) for path, text in self._sources.items()}
        self._code: dict[str, CodeType] = {}
        self._others: set[str] = set()
        self.imported = set[str]().union(*self._imports.values())
        self._taken = set(filter(_exists, {_parts(path)[0] for path in self._sources}))
        folders = {str(folder) for path in self._sources for folder in PurePosixPath(path).parents[:-1]}
        # As in Python, a package comes before a module of its name, and that before a bare folder.
        ranked = [*folders, *sorted(self._sources, key=lambda path: path.endswith("/__init__.py"))]
        self._paths = {self.name_of(path): path for path in ranked}

    def name_of(self, path: str) -> str:
        parts = _parts(path)
        return "@" * (parts[0] in self._taken) + ".".join(parts)

    def mistaken_import(self) -> str | None:
        """An import that is meant for a job's file would test the standard module in its place."""
        for name in sorted(self._taken):
            if (path := self._paths[f"@{name}"]) not in self._sources:
                continue
            for other, text in self._sources.items():
                if other != path and name in self._imports[other] and path not in text:
                    return (
                        f"{other} imports {name}, which is a standard or installed module and not {path}: "
                        "load that file by its path, or rename it."
                    )
        return None

    @property
    def stateless(self) -> bool:
        """Whether importing the files again is as good as a new process."""
        return self.imported <= {*STATELESS.split(), *self._paths}

    def install(self, first: str) -> None:
        """A script or a test file that is in no package can also import its neighbours."""
        folder = PurePosixPath(first).parent
        sys.path.append(str(scratch.WORK))
        if folder.name and f"{folder}/__init__.py" not in self._sources:
            sys.path.append(str(scratch.WORK / folder))
        sys.meta_path.insert(0, self)
        self._others = set(sys.modules)

    def forget(self) -> None:
        """Also the files that were loaded by path, under whatever name."""
        for name in sys.modules.keys() - self._others:
            file = getattr(sys.modules[name], "__file__", None)
            if name in self._paths or (file and (scratch.WORK / str(file)).is_relative_to(scratch.WORK)):
                del sys.modules[name]
            else:
                self._others.add(name)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if (found := self._paths.get(name)) is None:
            return None
        place = f"{scratch.WORK}/{found}"
        if found not in self._sources:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [place]
            return spec
        inside = [place.rpartition("/")[0]] if found.endswith("/__init__.py") else None
        return spec_from_file_location(name, place, loader=self, submodule_search_locations=inside)

    def get_code(self, name: str) -> CodeType:
        if name not in self._code:
            path = self._paths[name]
            source = scratch.encoded(self._sources[path])
            self._code[name] = compile(source, f"{scratch.WORK}/{path}", "exec", dont_inherit=True)
        return self._code[name]

    def exec_module(self, module: ModuleType) -> None:
        exec(self.get_code(module.__name__), vars(module))


def _parts(path: str) -> list[str]:
    """A dot in a file's name must not read as a package."""
    return path.removesuffix(".py").removesuffix("/__init__").replace(".", "@").split("/")


@lru_cache(maxsize=256)
def _imports(source: str) -> set[str]:
    """Top-level names."""
    names = set()
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(scratch.encoded(source))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def _exists(name: str) -> bool:
    """Whether the standard library or the image has a top-level module of this name."""
    return name in sys.stdlib_module_names or name in sys.modules or PathFinder.find_spec(name) is not None


@cache
def preload(name: str) -> None:
    """The image's packages are trusted, and some take a second to import: pay that once for a task.

    Only top-level packages, because importing a submodule such as `__main__` may run a program.
    """
    if name not in sys.stdlib_module_names and name not in sys.modules and PathFinder.find_spec(name):
        with suppress(Exception):
            importlib.import_module(name)
        scratch.wipe()
