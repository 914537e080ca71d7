"""A language's image: the Python image and a toolchain, from official sources or from this machine."""

import json
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import MissingToolchain, SandboxError

INSTALL = """RUN apt-get update && mkdir -p /usr/share/man/man1 \
&& apt-get install -y --no-install-recommends {} && rm -rf /var/lib/apt/lists/*"""


def _nothing(root: Path) -> None:
    """The toolchain needs no copy beyond its export."""


@dataclass(frozen=True)
class Toolchain:
    language: str
    missing: str  # the sentence for a machine that cannot build the image
    version: tuple[str, ...]  # a command that prints the host's version, and fails where it is unfit
    oldest: tuple[int, ...] = ()
    also: tuple[str, ...] = ()  # other programs and files that the host must have
    debian: tuple[str, ...] = ()  # packages to install on the official Python image
    official: str | None = None  # the image in which `export` runs, if not that one
    export: str = ""  # a shell script that installs into the root "$1", there and on the host alike
    copy: Callable[[Path], None] = _nothing  # then gives a root from the host what Debian would have
    revision: int = 1  # raise it when `copy` changes

    def recipe(self, packages: Sequence[str]) -> Recipe:
        python = python_recipe(())
        steps = [python.dockerfile, *([INSTALL.format(" ".join(self.debian))] if self.debian else [])]
        if self.official:
            steps = [f"FROM {self.official} AS tools", self._run("/export"), *steps]
            steps.append("COPY --from=tools /export /")
        elif self.export:
            steps.append(self._run("/"))

        def copy_from_host(root: Path) -> None:
            python.copy_from_host(root)
            output_of("sh", "-ec", self.export, "sh", root)
            self.copy(root)

        return Recipe(
            language=self.language,
            bases=(self.official, *python.bases) if self.official else python.bases,
            dockerfile="\n".join(steps),
            copy_from_host=copy_from_host,
            host_version=f"{python.host_version} {self.revision} {host.identity(self.version[0])}",
            check_host=self._check_host,
        )

    def _run(self, root: str) -> str:
        return f"RUN {json.dumps(['sh', '-ec', self.export, 'sh', root])}"

    def _check_host(self) -> None:
        try:
            found = re.search(r"\d+(?:\.\d+)*", output_of(*self.version))
        except SandboxError:
            found = None
        present = all(shutil.which(name) or Path("/", name).is_file() for name in self.also)
        if not found or not present or tuple(map(int, found[0].split("."))) < self.oldest:
            raise MissingToolchain(self.missing)


def output_of(program: str | Path, *arguments: str | Path, given: str = "") -> str:
    """Runs one of this machine's tools, on the project's own input only."""
    done = host.run([shutil.which(program) or "false", *arguments], given)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2] or f"{program} failed"
        raise SandboxError(
            f"This machine's toolchain could not be copied ({reason}): repair it, or let Docker pull images."
        )
    return done.stdout
