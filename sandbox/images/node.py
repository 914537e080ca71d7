"""The image for JavaScript and TypeScript: the Python image, Node, and TypeScript's compiler."""

import json
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import MissingToolchain

BASE = "node:24-slim"
OLDEST = (22, 18)  # the first to strip types unasked
OLDEST_COMPILER = (5, 4)
COMPILER = "usr/local/lib/node/typescript"  # where `require` looks without being told


def node_recipe(packages: Sequence[str]) -> Recipe:
    python, compiler = python_recipe(()), _compiler()
    steps = (
        f"FROM {BASE} AS tools",
        "RUN npm install --global --ignore-scripts typescript@5.9",
        python.dockerfile,
        "COPY --from=tools /usr/local/bin/node /usr/local/bin/node",
        f"COPY --from=tools /usr/local/lib/node_modules/typescript /{COMPILER}",
    )
    return Recipe(
        language="javascript",
        bases=(BASE, *python.bases),
        dockerfile="\n".join(steps),
        copy_from_host=partial(_copy_from_host, python, compiler),
        host_version=f"{python.host_version} {host.identity('node')} {compiler and _version(compiler)}",
        check_host=_check_host,
    )


def _check_host() -> None:
    _node()


def _node() -> Path:
    ask = [shutil.which("node") or "false", "-p", "`${process.versions.node} ${process.execPath}`"]
    version, _, path = host.run(ask).stdout.partition(" ")
    if not path or tuple(map(int, version.split(".")[:2])) < OLDEST:
        raise MissingToolchain(
            f"JavaScript and TypeScript need Docker with {BASE}, or Node 22.18 or newer on the PATH: "
            "provide either."
        )
    return Path(path.strip())


def _compiler() -> Path | None:
    """The host's `typescript` package, if it has one that can be used as a library."""
    prefixes = [
        Path(found).resolve().parent.parent for name in ("tsc", "node") if (found := shutil.which(name))
    ]
    places = (prefix / within for prefix in prefixes for within in ("", "lib/node_modules/typescript"))
    found_in = (place for place in places if (place / "lib/typescript.js").is_file())
    return next((place for place in found_in if _version(place) >= OLDEST_COMPILER), None)


def _version(package: Path) -> tuple[int, ...]:
    return tuple(map(int, json.loads((package / "package.json").read_bytes())["version"].split(".")[:2]))


def _copy_from_host(python: Recipe, compiler: Path | None, root: Path) -> None:
    node = _node()
    python.copy_from_host(root)
    host.copy(node, root / "usr/local/bin/node")
    host.copy_libraries([node], root, own=node.parents[1] / "lib")
    if compiler:
        host.copy(compiler, root / COMPILER, without=("_ts*.js", "diagnosticMessages.*"))
