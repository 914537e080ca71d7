"""A started container of either backend, and the stream to its supervisor. Every call here blocks."""

import io
import json
import marshal
import secrets
import zipfile
from collections.abc import Callable
from functools import cache
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel

from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.policy import Limits
from agentcoder.sandbox.protocol import SandboxError

Notify = Callable[[str], None]

# The runners arrive over the stream, so an upgrade of the bot needs no new image and no mount.
BOOTSTRAP = """
import gc, os, sys
gc.disable()
def read(size):
    data = bytearray()
    while len(data) < size:
        data += os.read(0, min(size - len(data), 1 << 16)) or sys.exit()
    return data
with open("/tmp/runners.zip", "wb") as file:
    file.write(read(int.from_bytes(read(4))))
sys.path.append(file.name)
from agentcoder.sandbox.runners.supervisor import main
main()
"""
COMMAND = ["/usr/local/bin/python3", "-P", "-c", BOOTSTRAP]


class Died(Exception):
    """The container is gone, or its stream makes no sense."""


class Stream(Protocol):
    user: int | None  # set where no cgroup counts processes, so that a limit on this user must

    def send(self, data: bytes) -> None: ...

    def receive(self) -> bytes:
        """Some of the supervisor's output; nothing once it has ended, and TimeoutError after a silence."""

    def complaint(self) -> str:
        """The end of what the supervisor wrote to its standard error."""

    def close(self) -> None:
        """Destroy the container, and wake any thread that is waiting for it."""


class Backend(Protocol):
    title: str
    has_cgroups: bool

    def build(self, recipe: Recipe, notify: Notify) -> str:
        """The name of the recipe's image, which is built unless it exists."""

    def start(self, image: str, limits: Limits) -> Stream: ...

    def close(self) -> None: ...


class Observed(BaseModel, frozen=True):
    """What the supervisor finds to be true of its container."""

    root: bool
    capabilities: bool
    read_only: bool
    network: bool
    disk: int
    memory: int | None
    processes: int | None


class Container:
    def __init__(self, stream: Stream, limits: Limits) -> None:
        self._stream = stream
        self._limits = limits
        self._unread = bytearray()
        self._token = secrets.token_hex(16)

    def boot(self, language: str, has_cgroups: bool) -> None:
        setup = {"language": language, "limits": self._limits.model_dump(), "user": self._stream.user}
        setup["token"] = self._token
        found = Observed.model_validate_json(self.exchange(_runners(), json.dumps(setup).encode()))
        limits = self._limits
        holds = {
            "a user other than root": not found.root,
            "dropping capabilities": not found.capabilities,
            "a read-only root": found.read_only,
            "cutting off the network": not found.network,
            "the disk limit": found.disk <= limits.disk,
            "the memory limit": not has_cgroups or 0 < (found.memory or 0) <= limits.container_memory,
            "the process limit": not has_cgroups or 0 < (found.processes or 0) <= limits.processes,
        }
        if missing := [rule for rule, held in holds.items() if not held]:
            raise SandboxError(
                f"The sandbox does not apply {' or '.join(missing)}, so no code will run in it: "
                "use a Docker with working cgroups (rootless Docker and Podman need cgroup v2)."
            )

    def exchange(self, *messages: bytes) -> bytes:
        try:
            self._stream.send(b"".join(len(message).to_bytes(4) + message for message in messages))
            while not (size := int.from_bytes(self._read(4))):
                pass  # a sign of life during a long run
            if size > self._limits.reply:
                raise Died("its reply was too long")
            token, reply = self._read(len(self._token)), size - len(self._token)
            if token != self._token.encode() or reply < 0:
                raise Died("something other than its supervisor answered")
            return self._read(reply)
        except TimeoutError:
            raise Died("it stopped answering") from None
        except (OSError, ValueError) as error:
            raise Died(self._stream.complaint() or "its stream broke") from error

    def close(self) -> None:
        self._stream.close()

    def _read(self, size: int) -> bytes:
        while len(self._unread) < size:
            if not (data := self._stream.receive()):
                raise Died(self._stream.complaint() or "it ended")
            self._unread += data
        data, self._unread = bytes(self._unread[:size]), self._unread[size:]
        return data


def last_line(output: bytes) -> str:
    line = output.decode(errors="replace").strip().rpartition("\n")[2][-300:]
    return "".join(filter(str.isprintable, line)).rstrip(".")


@cache
def _runners() -> bytes:
    package = Path(__file__).parent
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        archive.writestr("agentcoder/__init__.py", "")
        archive.writestr("agentcoder/sandbox/__init__.py", "")
        for path in (package / "runners").rglob("*"):
            if path.is_file() and path.suffix != ".pyc":
                name = f"agentcoder/sandbox/{path.relative_to(package).as_posix()}"
                archive.write(path, name)
                if path.suffix == ".py":
                    archive.writestr(f"{name}c", _bytecode(path.read_bytes(), f"/tmp/runners.zip/{name}"))
    return buffer.getvalue()


def _bytecode(source: bytes, name: str) -> bytes:
    """Compiling was a quarter of a container's start. Another version of Python passes over this."""
    unchecked = (1).to_bytes(4, "little") + bytes(8)  # PEP 552
    return MAGIC_NUMBER + unchecked + marshal.dumps(compile(source, name, "exec", optimize=0))
