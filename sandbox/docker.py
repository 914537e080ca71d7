"""Containers from Docker, or from anything that speaks its API."""

import io
import re
import socket
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import docker
from docker.credentials.errors import StoreError
from docker.errors import APIError, BuildError, DockerException
from filelock import FileLock

from agentcoder.sandbox.container import COMMAND, Notify, last_line
from agentcoder.sandbox.images.host import open_to_all
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.policy import ENVIRONMENT, NOBODY, Limits, docker_rules
from agentcoder.sandbox.protocol import SandboxError

LABEL = "agentcoder.sandbox"
FAILURES = (DockerException, OSError, StoreError)  # its own, those of `requests`, and a credential helper's
ABANDONED_SECONDS = 600
FROM_HOST = "-host"  # ends the tag of an image that was made from this machine's files


class Docker:
    def __init__(self, cache: Path, runtime: str | None) -> None:
        self._cache = cache
        self._runtime = runtime
        try:
            self._client = docker.from_env(max_pool_size=32)
            info = self._client.info()
        except FAILURES as error:
            raise SandboxError(_unreachable(error), transient=True) from error
        self._podman = "BuildahVersion" in info
        engine = "Podman" if self._podman else "Docker"
        self.title = f"{engine} {info['ServerVersion']}" + (f" with {runtime}" if runtime else "")
        # Another runtime may keep its cgroups out of the container's sight.
        self.has_cgroups = runtime is None
        if problem := _unfit(info, runtime):
            self.close()
            raise SandboxError(problem)

    def build(self, recipe: Recipe, notify: Notify) -> str:
        image = f"agentcoder-sandbox-{recipe.language}:{recipe.digest}"
        with _explained("build the sandbox's image"):
            self._sweep()
            if built := self._built(recipe, image):
                return built
            self._cache.mkdir(parents=True, exist_ok=True)
            with FileLock(self._cache / f"{recipe.digest}.lock"):
                return self._built(recipe, image) or self._build(recipe, image, notify)

    def start(self, image: str, limits: Limits) -> "Attached":
        api = self._client.api
        with _explained("start a container"):
            container = api.create_container(
                image,
                entrypoint=COMMAND,
                user=f"{NOBODY}:{NOBODY}",
                hostname="sandbox",
                environment=ENVIRONMENT,
                use_config_proxy=False,
                labels=[LABEL],
                stdin_open=True,  # without `detach`, input ends when the bot does, and so does the container
                host_config=api.create_host_config(**docker_rules(limits, self._runtime, self._podman)),
            )["Id"]
            stream = Attached(api, container)
            try:
                stream.attach(limits.silence_seconds)
                api.start(container)
            except BaseException:
                stream.close()
                raise
        return stream

    def close(self) -> None:
        self._client.close()

    def _has(self, image: str) -> bool:
        try:
            self._client.images.get(image)
        except APIError as error:
            if error.is_server_error():
                raise
            return False
        return True

    def _built(self, recipe: Recipe, image: str) -> str | None:
        """A copy of this machine's files serves only while the official image cannot be had."""
        if self._has(image):
            return image
        stands_in = self._has(image + FROM_HOST) and not all(map(self._has, recipe.bases))
        return image + FROM_HOST if stands_in else None

    def _build(self, recipe: Recipe, image: str, notify: Notify) -> str:
        @cache
        def announce() -> None:
            """Only once there is something to wait for."""
            notify(f"Building the sandbox's {recipe.language} image. This happens once.")

        try:
            for base in recipe.bases:
                if not self._has(base):
                    for _ in self._client.api.pull(base, stream=True):
                        announce()
            announce()
            self._client.images.build(fileobj=io.BytesIO(recipe.dockerfile.encode()), tag=image, forcerm=True)
            return image
        except (DockerException, StoreError) as error:
            failed = _failed_step(error)
            if sys.platform != "linux":
                raise failed or error from error.__cause__
        try:
            recipe.check_host()
        except SandboxError as lacking:
            raise failed or lacking from None
        if not self._has(image + FROM_HOST):
            announce()
            notify("Could not build on the official image, so this one is made from this machine's files.")
            self._import(recipe, image + FROM_HOST)
        return image + FROM_HOST

    def _import(self, recipe: Recipe, image: str) -> None:
        with tempfile.TemporaryDirectory(prefix="agentcoder-") as folder:
            root, archive = Path(folder, "root"), Path(folder, "root.tar")
            recipe.copy_from_host(root)
            open_to_all(root)
            with tarfile.open(archive, "w") as tar:
                tar.add(root, ".", filter=_owned_by_root)
            self._client.api.import_image_from_file(str(archive), image)  # Podman ignores a separate tag
        self._client.images.get(image)

    def _sweep(self) -> None:
        """A started container ends with its owner. One that was never started has outlived its owner."""
        api = self._client.api
        for container in api.containers(all=True, filters={"label": LABEL, "status": ["created", "exited"]}):
            if time.time() - container["Created"] > ABANDONED_SECONDS:
                with suppress(APIError):
                    api.remove_container(container["Id"])


class Attached:
    """A container's standard streams. Docker interleaves the two outputs in frames."""

    user: int | None = None

    def __init__(self, api: docker.APIClient, container: str) -> None:
        self._api = api
        self.container = container
        self._errors = b""
        self._attachment: Any = None
        self._socket: Any = None

    def attach(self, timeout: float) -> None:
        streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
        self._attachment = self._api.attach_socket(self.container, streams)
        # A Unix or TCP socket comes wrapped for reading only. TLS, SSH and Windows pipes come bare.
        self._socket = getattr(self._attachment, "_sock", self._attachment)
        self._socket.settimeout(timeout)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self) -> bytes:
        while header := self._read(8):
            data = self._read(int.from_bytes(header[4:]))
            if header[0] != 1:
                self._errors = (self._errors + data)[-2000:]
            elif data:
                return data
        return b""

    def complaint(self) -> str:
        return last_line(self._errors)

    def close(self) -> None:
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            with suppress(OSError, ValueError):
                self._attachment._response.close()
            self._attachment.close()
            self._socket.close()
        with suppress(*FAILURES):
            self._api.remove_container(self.container, force=True)
        with suppress(*FAILURES):  # Docker's own removal may have begun first
            self._api.wait(self.container, timeout=30, condition="removed")

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._socket.recv(size - len(data))):
                return b""
            data += more
        return data


def _owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mtime = int(entry.mtime)
    return entry


def _failed_step(error: Exception) -> SandboxError | None:
    """What pip or apt said, where Docker itself gives only the step's exit code."""
    if not isinstance(error, BuildError):
        return None
    log = "".join(str(entry.get("stream", "")) for entry in error.build_log if isinstance(entry, dict))
    if not (said := re.findall(r"\b(?:ERROR|E): (.+)", log.replace("\x1b[91m", "\n"))):
        return None
    return SandboxError(
        f"The sandbox's image could not be built ({last_line(said[-1].encode())}): "
        "correct AGENTCODER_SANDBOX_PACKAGES, or let Docker's containers reach the network."
    )


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        reason = last_line(str(getattr(error, "explanation", None) or error).encode())
        if isinstance(error, StoreError) or isinstance(error.__cause__, StoreError):
            fix = "repair that credential helper, or remove it from ~/.docker/config.json"
            raise SandboxError(f"Docker could not {action} ({reason}): {fix}.") from error
        message = f"Docker could not {action} ({reason}): check that it is running and has free disk space."
        raise SandboxError(message, transient=True) from error


def _unreachable(error: Exception) -> str:
    if "Permission denied" in str(error):
        return (
            "This user may not use Docker's socket: "
            "run `sudo usermod -aG docker $USER` and log in again, or use rootless Docker."
        )
    if sys.platform != "linux":
        return "Docker is not running: install Docker Desktop if need be, and start it."
    return "Docker is not running or not installed: start it with `sudo systemctl start docker`."


def _unfit(info: dict[str, Any], runtime: str | None) -> str | None:
    if info.get("OSType") == "windows":
        return "Docker is set to Windows containers: switch it to Linux containers."
    if runtime and runtime not in info.get("Runtimes", {}):
        return f"Docker has no runtime named {runtime!r}: add it to Docker's daemon.json, or unset it."
    if not (info.get("MemoryLimit", True) and info.get("PidsLimit", True)):
        return "Docker cannot limit memory and processes here: enable cgroup v2, which rootless Docker needs."
    return None
