"""A project's files as Python modules: where they are imported from, and which of them some code can need."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from agentcoder.agents.projects.tree import Texts, folder_of, folders_of, inside, is_test

_MOST_GUESSED = 500  # files that no import names: data, and modules that may be loaded by a computed name
_MOST_GUESSED_SIZE = 8 << 20
_MARKS_A_ROOT = ("pyproject.toml", "setup.py", "setup.cfg")
_TOP_IMPORT = re.compile(r"\n[ \t]*(?:from|import) (\w+)")
_FROM = re.compile(r"\bfrom[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*\)|(?:\\\r?\n|.)*)")
_IMPORT = re.compile(r"\bimport[ \t]+([\w., \t]+)")
_QUOTED = re.compile(r"""['"]([\w./-]{1,200})['":]""")
_COMPUTED = re.compile(r"import_module|__import__|pkgutil|spec_from_file_location")


class Modules:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._root_of = cache(self._root_for)
        self._mentions = cache(self._mentioned)

    def root_of(self, path: str) -> str:
        """The folder that it is imported from, such as `src`."""
        return self._root_of(path.removesuffix(".py").removesuffix("/__init__"))

    def name_of(self, path: str) -> str:
        below = path.removeprefix(f"{self.root_of(path)}/")
        return below.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    @cached_property
    def roots(self) -> list[str]:
        """Those that some import needs. The top comes first, as under `python -m`."""
        code = (path for path in self._texts if path.endswith(".py") and not is_test(path))
        needed = (path for path in code if self.name_of(path).partition(".")[0] in self._imported)
        return sorted({"", *map(self.root_of, needed)}, key=lambda root: (len(root), root))

    def owns(self, name: str, roots: Iterable[str] = ()) -> bool:
        return any(self._holds(root, name) for root in (*self.roots, *roots))

    def needed_by(self, own: Texts, calls: str, roots: list[str]) -> dict[str, str]:
        """All that these files and calls import, at any depth, and some of what they may also load."""
        found, guessed = {"": calls, **own}, dict[str, None]()
        queue = list(found)
        room, size = _MOST_GUESSED, _MOST_GUESSED_SIZE
        for path in queue:
            certain, likely = self._mentions(path, found[path], tuple(roots))
            for other in (*certain, *likely):
                if other not in found and other not in certain and other not in guessed:
                    guessed[other] = None
                    room, size = room - 1, size - len(self._texts[other])
                if other not in found and (other in certain or min(room, size) >= 0):
                    found[other] = self._texts[other]
                    queue += [other] * other.endswith(".py")
        return {path: text for path, text in found.items() if path}

    def _mentioned(self, path: str, text: str, roots: tuple[str, ...]) -> tuple[dict[str, None], list[str]]:
        """The files that one file imports, and those that it may need too."""
        above, quoted = folders_of(path), dict.fromkeys(_QUOTED.findall(text))
        places = [*roots, above[0]]
        names = [
            part.split()[0] for found in _IMPORT.findall(text) for part in found.split(",") if part.split()
        ]
        certain = [inside(folder, "__init__.py") for folder in above[:-1]]
        for dots, module, members in _FROM.findall(text):
            full = [module, *(f"{module}.{name}".lstrip(".") for name in re.findall(r"\w+", members))]
            if not dots:
                names += full
            elif len(dots) <= len(above):
                certain += [file for name in full for file in _files_of(above[len(dots) - 1], name)]
        names += [name for name in quoted if "." in name and "/" not in name]
        own = (name for name in names if name.partition(".")[0] not in sys.stdlib_module_names)
        certain += [file for name in own for root in places for file in _files_of(root, name)]

        likely = [file for name in quoted for file in self._data.get(name.rpartition("/")[2], ())[:5]]
        if path.endswith("/__init__.py") or (above[0] and "__file__" in text):
            likely += [file for file in self._below[above[0]] if not file.endswith((".py", ".pyi"))]
        if _COMPUTED.search(text) and path in self._texts:
            likely += self._below[above[0]]
        return dict.fromkeys(file for file in certain if file in self._texts), likely

    def _root_for(self, module: str) -> str:
        """The nearest folder that is no package, and from which this module is meant to be imported."""
        for folder in folders_of(module)[:-1]:
            top = module.removeprefix(f"{folder}/").partition("/")[0]
            if f"{folder}/__init__.py" in self._texts:
                continue
            marked = any(f"{folder}/{name}" in self._texts for name in _MARKS_A_ROOT)
            is_usual = folder.rpartition("/")[2] == "src" and "src" not in self._imported
            is_free = top not in sys.stdlib_module_names and not self._holds("", top)
            in_namespace = folder.rpartition("/")[2] in self._imported
            if marked or is_usual or (top in self._imported and is_free and not in_namespace):
                return folder
        return ""

    def _holds(self, root: str, name: str) -> bool:
        return inside(root, f"{name}.py") in self._texts or inside(root, name) in self._code_folders

    @cached_property
    def _imported(self) -> set[str]:
        code = (text for path, text in self._texts.items() if path.endswith(".py"))
        return {name for text in code for name in _TOP_IMPORT.findall(f"\n{text}")}

    @cached_property
    def _code_folders(self) -> set[str]:
        return {folder for path in self._texts if path.endswith(".py") for folder in folders_of(path)}

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        """The files under each folder but the top, without the tests."""
        below = defaultdict(list)
        for path in (path for path in self._texts if not is_test(path)):
            for folder in folders_of(path)[:-1]:
                below[folder].append(path)
        return below

    @cached_property
    def _data(self) -> dict[str, list[str]]:
        """The files that are not Python, by their names."""
        named = defaultdict(list)
        for path in (path for path in self._texts if not path.endswith(".py")):
            named[path.removeprefix(f"{folder_of(path)}/")].append(path)
        return named


def _files_of(root: str, module: str) -> Iterator[str]:
    """Each file that importing the module may run."""
    parts = module.split(".")
    for end in range(1, len(parts) + 1):
        path = inside(root, "/".join(parts[:end]))
        yield from (f"{path}.py", f"{path}/__init__.py")
