"""Two ways to the same image: from official images, or from what this machine has installed."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    language: str
    bases: tuple[str, ...]  # the official images that the Dockerfile starts from
    dockerfile: str
    copy_from_host: Callable[[Path], None]  # fills an empty folder, which becomes the root
    host_version: str  # changes whenever that copy would
    packages: tuple[str, ...] = ()  # what code may import, beyond the standard library
    check_host: Callable[[], None] = lambda: None  # raises `MissingToolchain` where that copy cannot be made

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.dockerfile}\n{self.host_version}".encode()).hexdigest()[:16]
