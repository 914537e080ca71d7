"""The Python image: the bot's own version of Python, pytest, coverage and the admin's packages."""

import json
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from functools import partial
from importlib import metadata, util
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import SandboxError

REVISION = 1  # raise it when the copy from the host changes
VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
BASE = f"python:{VERSION}-slim"
RUNNER_NEEDS = ("pytest", "coverage", "tzdata")  # Debian 13 leaves out zones such as US/Eastern
DATA_SET = ("numpy", "pandas", "matplotlib", "scipy", "python-dateutil", "pydantic", "requests", "PyYAML")
# Wheels only, because building a package runs its code outside the sandbox.
INSTALL = ("install", "--quiet", "--only-binary=:all:")
UNUSED = ("site-packages", "dist-packages", "sitecustomize.*", "test", "idlelib", "ensurepip", "config-3*")


def python_recipe(packages: Sequence[str]) -> Recipe:
    wanted = requirements(packages)
    tools = [f"{name}=={metadata.version(name)}" for name in RUNNER_NEEDS]
    steps = (
        ["pip", *INSTALL, "--no-cache-dir", *tools, *wanted],
        ["python", "-c", "import compileall; compileall.compile_dir('/usr/local/lib', quiet=2)"],
    )
    return Recipe(
        language="python",
        bases=(BASE,),
        dockerfile="\n".join([f"FROM {BASE}", *(f"RUN {json.dumps(step)}" for step in steps)]),
        copy_from_host=partial(_copy_from_host, wanted),
        host_version=f"{REVISION} {sys.version}",
        packages=tuple(Requirement(text).name for text in wanted),
    )


def requirements(packages: Sequence[str]) -> list[str]:
    """The admin's list in one spelling, with "data" standing for the ready set."""
    chosen = {name.lower(): name for name in DATA_SET} if "data" in packages else {}
    for text in packages:
        try:
            requirement = Requirement(text)
        except InvalidRequirement:
            raise SandboxError(
                f"{text!r} in the sandbox's packages is not a requirement: write it like numpy or numpy==2.2."
            ) from None
        if text != "data":
            chosen[requirement.name.lower()] = str(requirement)
    return [chosen[name] for name in sorted(chosen)]


def _copy_from_host(packages: Sequence[str], root: Path) -> None:
    """Laid out under /usr/local like the official image, wherever the host keeps its Python."""
    prefix = root / "usr/local"
    interpreter = Path(sys.executable).resolve()
    if not interpreter.is_relative_to(Path(sys.base_prefix).resolve()):  # a venv made with copies
        interpreter = Path(sys.base_prefix, "bin", f"python{VERSION}")
    library = Path(sysconfig.get_path("stdlib"))
    site = prefix / f"lib/python{VERSION}/site-packages"

    host.copy_system(root)
    host.copy(interpreter, prefix / "bin/python3")
    (prefix / "bin/python").symlink_to("python3")
    host.copy(library, prefix / sys.platlibdir / library.name, without=(*UNUSED, "*.opt-?.pyc"))
    site.mkdir(parents=True)
    site.with_name("dist-packages").symlink_to(site.name)  # where Debian's Python looks
    if packages:
        _install(packages, site)
    for name in RUNNER_NEEDS:
        _copy_distribution(name, site)
    host.copy_libraries([interpreter, *library.glob("lib-dynload/*.so"), *site.rglob("*.so")], root)
    for shared in root.glob("**/libpython3*.so*"):  # some builds name it by its place beside the program
        if not (prefix / "lib" / shared.name).exists():
            (prefix / "lib" / shared.name).hardlink_to(shared)
    compile_all = [sys.executable, "-I", "-m", "compileall", "-qq", "-j0", "-p", "/", "-s"]
    host.run([*compile_all, root, prefix])


def _copy_distribution(name: str, site: Path) -> None:
    distribution = metadata.distribution(name)
    tops = {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}
    for top in tops:
        if not top.endswith(".pth") and not (site / top).exists():
            host.copy(Path(str(distribution.locate_file(top))), site / top)
    for needed in map(Requirement, distribution.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            _copy_distribution(needed.name, site)


def _install(packages: Sequence[str], site: Path) -> None:
    if util.find_spec("pip"):
        command = [sys.executable, "-m", "pip", *INSTALL, "--no-compile", "--disable-pip-version-check"]
    elif uv := shutil.which("uv"):
        command = [uv, "pip", *INSTALL, "--python", sys.executable, "--link-mode=copy"]
    else:
        raise SandboxError("The sandbox's packages need pip to be installed: run `python -m ensurepip`.")
    done = host.run([*command, "--target", site, *packages])
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ").rstrip(".")
        raise SandboxError(f"The sandbox's packages could not be installed ({reason}): correct their list.")
