"""Containers from bubblewrap, for Linux without Docker. It has namespaces, but no cgroups."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from agentcoder.sandbox.container import COMMAND, Notify, last_line
from agentcoder.sandbox.images.host import open_to_all
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.policy import ENVIRONMENT, NOBODY, Limits, bubblewrap_rules
from agentcoder.sandbox.protocol import SandboxError


class Bubblewrap:
    title = "bubblewrap"
    has_cgroups = False

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        if sys.platform != "linux":
            raise SandboxError("bubblewrap runs only on Linux: use Docker.")
        if not (program := shutil.which("bwrap")):
            raise SandboxError("bubblewrap is not installed: run `sudo apt install bubblewrap`.")
        self._program = program
        trial = subprocess.run(
            [*self._command(Path("/"), Limits()), "/bin/true"], capture_output=True, check=False
        )
        if trial.returncode:
            raise SandboxError(_refusal(last_line(trial.stderr)))

    def build(self, recipe: Recipe, notify: Notify) -> str:
        image = self._cache / f"{recipe.language}-{recipe.digest}"
        if image.exists():
            return str(image)
        recipe.check_host()
        notify(f"Building the sandbox's {recipe.language} image. This happens once.")
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            with FileLock(self._cache / f"{recipe.digest}.lock"):
                if not image.exists():
                    draft = image.with_suffix(".partial")
                    shutil.rmtree(draft, ignore_errors=True)
                    recipe.copy_from_host(draft)
                    open_to_all(draft)
                    draft.rename(image)
        except OSError as error:
            raise SandboxError(
                f"The sandbox's image could not be built ({error}): free 1 GB in {self._cache}."
            ) from error
        return str(image)

    def start(self, image: str, limits: Limits) -> "Child":
        return Child([*self._command(Path(image), limits), *COMMAND], limits.silence_seconds)

    def close(self) -> None:
        """Nothing outlives the containers."""

    def _command(self, root: Path, limits: Limits) -> list[str]:
        return [self._program, *bubblewrap_rules(limits, root, as_root=os.getuid() == 0)]


class Child:
    def __init__(self, command: list[str], timeout: float) -> None:
        # Without a user namespace the process limit counts a user's processes on the whole machine.
        self.user: int | None = 2**30 + secrets.randbelow(2**29) if _has_every_user() else NOBODY
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(timeout)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=self._errors,
                env=ENVIRONMENT,
                start_new_session=True,
            )

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self) -> bytes:
        return self._socket.recv(1 << 18)

    def complaint(self) -> str:
        with suppress(OSError, ValueError):
            return last_line(os.pread(self._errors.fileno(), 1 << 16, 0))
        return ""

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        if self._process.poll() is None:
            # Killing bubblewrap itself would leave the namespace running.
            pid = self._process.pid
            with suppress(OSError):
                for supervisor in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                    os.kill(int(supervisor), signal.SIGKILL)
        self._process.wait()
        self._socket.close()
        self._errors.close()


def _has_every_user() -> bool:
    """False for root in an unprivileged container, which has only a small range of user ids."""
    return os.getuid() == 0 and Path("/proc/self/uid_map").read_text().split()[2] == str(2**32 - 1)


def _refusal(reason: str) -> str:
    if "Unknown option" in reason:
        return f"bubblewrap is too old ({reason}): install version 0.7 or newer, or use Docker."
    return (
        f"bubblewrap may not create namespaces here ({reason}): allow them with `sudo sysctl "
        "kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu or `sudo sysctl "
        "user.max_user_namespaces=10000` elsewhere, or use Docker."
    )
