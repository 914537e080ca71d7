"""The image for JavaScript and TypeScript: the Python image, and Node."""

import shutil
import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import MissingToolchain

BASE = "node:24-slim"
OLDEST = (22, 18)  # the first to strip types unasked


def node_recipe(packages: Sequence[str]) -> Recipe:
    python = python_recipe(())
    return Recipe(
        language="javascript",
        bases=(BASE, *python.bases),
        dockerfile=f"{python.dockerfile}\nCOPY --from={BASE} /usr/local/bin/node /usr/local/bin/node",
        copy_from_host=partial(_copy_from_host, python),
        host_version=f"{python.host_version} {host.identity('node')}",
    )


def _copy_from_host(python: Recipe, root: Path) -> None:
    found = shutil.which("node")
    ask = [found or "false", "-p", "`${process.versions.node} ${process.execPath}`"]
    version, _, path = subprocess.run(ask, capture_output=True, text=True, check=False).stdout.partition(" ")
    if not path or tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise MissingToolchain(
            f"JavaScript and TypeScript need Docker with {BASE}, or Node 22.18 or newer on the PATH: "
            "provide either."
        )
    python.copy_from_host(root)
    node = Path(path.strip())
    host.copy(node, root / "usr/local/bin/node")
    host.copy_libraries([node], root, own=node.parents[1] / "lib")
