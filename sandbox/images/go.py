"""The Go image: the Python image, Go's compiler, vet and linker, and the standard library compiled."""

import json
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import MissingToolchain, SandboxError

BASE = "golang:1.26"
OLDEST = (1, 23)
# Fills the folder that is its argument.
EXPORT = """set -e
export CGO_ENABLED=0 GOTOOLCHAIN=local GOFLAGS=
mkdir -p "$1" && cd "$1"
for tool in compile link vet; do cp "$(go tool -n $tool)" $tool; done
go list -export -f '{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}' std > packages
while read -r name file; do install -D -m 644 "$file" "pkg/$name.a"; done < packages
rm packages
"""


def go_recipe(packages: Sequence[str]) -> Recipe:
    python = python_recipe(())
    export = f"FROM {BASE} AS go\nRUN {json.dumps(['sh', '-c', EXPORT, 'sh', '/export'])}"
    return Recipe(
        language="go",
        bases=(BASE, *python.bases),
        dockerfile=f"{export}\n{python.dockerfile}\nCOPY --from=go /export /usr/local/go",
        copy_from_host=partial(_copy_from_host, python),
        host_version=f"{python.host_version} {host.identity('go')}",
    )


def _copy_from_host(python: Recipe, root: Path) -> None:
    ask = [shutil.which("go") or "false", "version"]
    version = re.search(
        r"go(\d+)\.(\d+)", subprocess.run(ask, capture_output=True, text=True, check=False).stdout
    )
    if not version or tuple(map(int, version.groups())) < OLDEST:
        raise MissingToolchain(
            f"Go needs Docker with {BASE}, or Go 1.23 or newer on the PATH: provide either."
        )
    python.copy_from_host(root)
    folder = root / "usr/local/go"
    done = subprocess.run(["sh", "-c", EXPORT, "sh", folder], capture_output=True, text=True, check=False)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise SandboxError(
            f"Go's standard library did not build ({reason}): check that `go build std` works."
        )
    host.copy_libraries([folder / tool for tool in ("compile", "link", "vet")], root)
