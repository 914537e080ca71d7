"""Go's compiler, vet and linker, called as `go test` would call them but without its planning and cache."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path

from agentcoder.sandbox.runners.harness import HOME

ROOT = Path("/usr/local/go")
PROGRAM = HOME / "solution.test"
# The checks whose findings make `go test` fail.
CHECKS = "atomic bools buildtag directive errorsas ifaceassert nilfunc printf stringintconv tests"


@cache
def standard_library() -> dict[str, str]:
    return {str(path.relative_to(ROOT / "pkg"))[:-2]: str(path) for path in (ROOT / "pkg").rglob("*.a")}


@cache
def packages_by_name() -> dict[str, str]:
    """Of two with one name the shorter wins, as math/rand does, and text/template wins its tie."""
    paths = sorted(_public().keys() & standard_library(), key=lambda path: (-len(path), path))
    return {path.rpartition("/")[2]: path for path in paths}


def compile_package(
    name: str,
    sources: list[Path],
    version: str | None = None,
    own: dict[str, str] | None = None,
    archive: Path | None = None,
) -> str:
    """The errors, if any. A job's package may import the public ones, and those of its `own` module."""
    options = ["-e", "-complete", "-dwarf=false", "-pack", *([f"-lang={version}"] if version else [])]
    imports = _import_file(_packages() if own is None else _public() | own)
    target = archive or HOME / f"{name}.a"
    return _run("compile", *options, "-p", name, "-importcfg", imports, "-o", target, *sources)


def link(own: dict[str, str]) -> str:
    imports = _import_file(_packages() | own)
    return _run("link", "-s", "-w", "-importcfg", imports, "-o", PROGRAM, HOME / "main.a")


def vet(sources: list[Path], version: str, own: dict[str, str]) -> str:
    packages = _public() | own
    unit = {
        "ID": "solution",
        "Compiler": "gc",
        "ImportPath": "solution",
        "GoVersion": version,
        "GoFiles": list(map(str, sources)),
        "ImportMap": {name: name for name in (*packages, "unsafe")},
        "PackageFile": packages,
        "VetxOutput": str(HOME / "facts"),
    }
    (HOME / "vet.cfg").write_text(json.dumps(unit))
    return _run("vet", *(f"-{check}" for check in CHECKS.split()), HOME / "vet.cfg")


def _packages() -> dict[str, str]:
    return standard_library() | {path.stem: str(path) for path in HOME.glob("*.a")}


def _public() -> dict[str, str]:
    hidden = re.compile(r"(^|/)(internal|vendor)(/|$)|^(solution|main)$")
    return {name: path for name, path in _packages().items() if not hidden.search(name)}


def _import_file(packages: dict[str, str]) -> Path:
    (HOME / "importcfg").write_text(
        "".join(f"packagefile {name}={path}\n" for name, path in packages.items())
    )
    return HOME / "importcfg"


def _run(tool: str, *arguments: str | Path) -> str:
    done = subprocess.run([ROOT / tool, *arguments], capture_output=True, check=False)
    output = (done.stdout + done.stderr).decode(errors="replace").strip()
    return re.sub(r"/tmp/\.runner/(source/)?", "", output or f"{tool} failed") if done.returncode else ""
