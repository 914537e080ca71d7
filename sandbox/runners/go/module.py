"""A job's files as a Go module: which of them make up a package, and which packages it imports."""

import platform
import posixpath
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

_CLAUSE = re.compile(r"^\ufeff?package (\w+)", re.MULTILINE)
_IMPORTS = re.compile(r'^import\s*(?:\([^)]*\)|[\w. ]*"[^"]*")', re.MULTILINE)
_CONSTRAINT = re.compile(r"^//go:build ([\w.!&|() ]+)\r?$", re.MULTILINE)
_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
_TAGS = re.compile(rf"linux|unix|gc|go1\.\d+|{_ARCHITECTURE}")
_SYSTEMS = (
    "aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows"
)
_MACHINES = "386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm"
_PLATFORM = re.compile(rf"(?:_({_SYSTEMS}))?(?:_({_MACHINES}))?(?:_test)?\.go$")


class Module:
    def __init__(self, files: Mapping[str, str], code_file: str) -> None:
        """The one that holds `code_file`."""
        self._files = files
        settings = (str(folder / "go.mod") for folder in PurePosixPath(code_file).parents)
        path = next(filter(files.__contains__, settings), "go.mod")
        name = re.search(r'^module "?([^\s"]+)', files.get(path, ""), re.MULTILINE)
        version = re.search(r"^go (\d+\.\d+)", files.get(path, ""), re.MULTILINE)
        self._root, self._name = posixpath.dirname(path), name[1] if name else "solution"
        self.version = f"go{version[1] if version else '1.22'}"

    def package(self, folder: str, *, tests: bool = False, outside: bool = False) -> dict[str, str]:
        """The folder's files that build here. `outside` asks for the tests that are a package apart."""
        names = (name for name in self._files if name.endswith(".go") and posixpath.dirname(name) == folder)
        files = {name: self._files[name] for name in names if tests or not name.endswith("_test.go")}
        return {
            name: text
            for name, text in files.items()
            if is_outside(name, text) == outside and _builds_here(name, text)
        }

    def imported_by(self, sources: Mapping[str, str]) -> dict[str, str]:
        """The folders of the module's own packages, by their import paths."""
        statements = "".join(found for text in sources.values() for found in _IMPORTS.findall(text))
        own = re.findall(rf'"({re.escape(self._name)})(/[^"]*)?"', statements)
        return {name + rest: (self._root + rest).lstrip("/") for name, rest in own}


def package_name(text: str) -> str:
    found = _CLAUSE.search(text)
    return found[1] if found else "solution"


def is_outside(name: str, text: str) -> bool:
    return name.endswith("_test.go") and package_name(text).endswith("_test")


def _builds_here(name: str, text: str) -> bool:
    ending, constraint = _PLATFORM.search(name), _CONSTRAINT.search(_CLAUSE.split(text, 1)[0])
    if not all(_TAGS.fullmatch(tag) for tag in (ending.groups() if ending else ()) if tag):
        return False
    return constraint is None or _holds(constraint[1])


def _holds(constraint: str) -> bool:
    rest = re.sub(r"[\w.]+", lambda tag: "1" if _TAGS.fullmatch(tag[0]) else "0", constraint).replace(" ", "")
    while inner := re.search(r"\(([^()]*)\)", rest):
        rest = rest.replace(inner[0], str(int(_flat(inner[1]))))
    return _flat(rest)


def _flat(constraint: str) -> bool:
    return any({*terms.split("&&")} <= {"1", "!0"} for terms in constraint.split("||"))
