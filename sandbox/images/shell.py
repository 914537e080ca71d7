"""The image for shell: the Python image, bash, the usual text tools and ShellCheck."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.images.toolchain import Toolchain

PACKAGES = ("coreutils", "grep", "sed", "awk", "findutils", "diffutils", "tar", "gzip", "jq")
# Any that the host lacks is a missing package for the script that needs it.
TOOLS = """[ awk base32 base64 basename bc bzip2 chgrp chmod chown cksum cmp column comm csplit dd df diff
dirname du egrep expand expr factor fgrep find flock fmt fold gawk getopt gunzip hexdump hostname id install
join jq kill link ln md5sum mkfifo mktemp nice nl nohup nproc numfmt od paste patch pr printenv printf pwd
readlink realpath rev rmdir seq sha1sum sha256sum sha512sum shellcheck shred shuf split stat stdbuf sync tac
tee test timeout truncate tsort tty uname unexpand uniq unlink unzip which whoami xargs xz yes zcat
zgrep zip"""


def _found() -> dict[str, Path]:
    places = f"{os.defpath}:{os.environ.get('PATH', '')}"
    return {name: Path(path) for name in TOOLS.split() if (path := shutil.which(name, path=places))}


def _copy(root: Path) -> None:
    for name, tool in (tools := _found()).items():
        host.copy(tool, root / "usr/bin" / name)
    host.copy_libraries(tools.values(), root)


_SHELL = Toolchain(
    "shell",
    missing="Shell needs Docker with Debian's packages, or bash 4.4 or newer on the PATH: provide either.",
    version=("bash", "--version"),
    oldest=(4, 4),
    debian=("bc", "bsdextrautils", "bzip2", "gawk", "jq", "patch", "shellcheck", "unzip", "xz-utils", "zip"),
    copy=_copy,
)


def shell_recipe(packages: Sequence[str]) -> Recipe:
    recipe = _SHELL.recipe(packages)
    return replace(recipe, packages=PACKAGES, host_version=f"{recipe.host_version} {' '.join(_found())}")
