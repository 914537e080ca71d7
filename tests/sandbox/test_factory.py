"""Choosing a backend, and saying what is wrong."""

import asyncio
import shutil
import sys
from uuid import uuid4

import docker
import pytest

from agentcoder.sandbox.docker import ABANDONED_SECONDS, Docker
from agentcoder.sandbox.factory import SandboxConfig, build_images, check_sandbox
from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.python import python_recipe, requirements
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import SandboxError
from tests.sandbox.backends import config_for


@pytest.fixture
def docker_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent")


async def test_without_docker_bubblewrap_is_used_and_named(docker_stopped):
    await config_for("bubblewrap")
    notices = []
    await build_images(SandboxConfig(), notices.append, languages=())
    assert notices == ["Docker is not running or not installed, so code runs in bubblewrap."]
    assert await check_sandbox(SandboxConfig()) == "bubblewrap"


@pytest.mark.parametrize("settings", [{"fallback": False}, {"backend": "docker"}, {"runtime": "runsc"}])
async def test_bubblewrap_never_stands_in_unless_it_may(docker_stopped, settings):
    with pytest.raises(SandboxError, match=r"Docker is not running.*systemctl start docker"):
        await check_sandbox(SandboxConfig(**settings))


async def test_with_neither_both_fixes_are_named(docker_stopped, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match=r"start docker.*apt install bubblewrap"):
        await check_sandbox(SandboxConfig())


async def test_a_denied_socket_is_told_from_a_stopped_docker(docker_stopped, monkeypatch):
    def deny(self):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("docker.transport.unixconn.UnixHTTPConnection.connect", deny)  # root is never denied
    with pytest.raises(SandboxError, match="usermod -aG docker"):
        await check_sandbox(SandboxConfig(backend="docker"))


@pytest.mark.parametrize(
    ("complaint", "fix"),
    [("setting up uid map: Permission denied", "sysctl"), ("Unknown option --size", "0.7 or newer")],
)
async def test_a_bubblewrap_that_cannot_work_is_explained(tmp_path, monkeypatch, complaint, fix):
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho 'bwrap: {complaint}' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match=f"{complaint}.*{fix}"):
        await check_sandbox(SandboxConfig(backend="bubblewrap"))


async def test_an_unknown_runtime_or_language_is_named():
    config = await config_for("docker")
    with pytest.raises(SandboxError, match="no runtime named 'absent'"):
        await check_sandbox(config.model_copy(update={"runtime": "absent"}))
    with pytest.raises(SandboxError, match="cannot run 'cobol': choose one of python"):
        await build_images(config, languages=["cobol"])


def test_the_list_of_packages_decides_the_image():
    assert python_recipe(["rich", "data"]).digest == python_recipe(["data", " rich ", "numpy"]).digest
    assert python_recipe(["rich"]).digest != python_recipe(["rich==14.0"]).digest
    assert python_recipe(["rich>=14"]).packages == ("rich",)
    assert [each for each in requirements(["data", "NumPy==2.2"]) if "numpy" in each.lower()] == [
        "NumPy==2.2"
    ]


@pytest.mark.parametrize("text", ["--index-url=x", "numpy; rm -rf /", "a b", "a\nRUN b", ""])
async def test_a_package_that_is_no_requirement_is_refused(text):
    with pytest.raises(SandboxError, match="is not a requirement"):
        await check_sandbox(SandboxConfig(packages=(text,)))


@pytest.fixture
async def backend(tmp_path):
    await config_for("docker")
    backend = Docker(tmp_path, None)
    yield backend
    backend.close()


@pytest.fixture
def client(backend):
    client = docker.from_env()
    yield client
    client.close()


async def test_an_image_is_built_once_from_the_host_and_others_can_build_on_it(backend, client):
    copies = []

    def copy_from_host(root):
        copies.append(root)
        (root / "tmp").mkdir(parents=True)
        shutil.copy(__file__, root)

    # No registry can have a name in capitals, so this pull fails without the network.
    first = Recipe("test", ("UNPULLABLE",), "", copy_from_host, uuid4().hex)
    [base] = set(await asyncio.gather(*(asyncio.to_thread(backend.build, first, print) for _ in range(3))))
    try:
        second = Recipe("test", (base,), f"FROM {base}\nLABEL built=yes", copy_from_host, "")
        derived = backend.build(second, print)
        assert client.images.get(derived).labels == {"built": "yes"}
        client.images.remove(derived)
    finally:
        client.images.remove(base)
    assert len(copies) == 1


async def test_only_abandoned_containers_are_swept(backend, client, monkeypatch):
    label = f"test.{uuid4().hex}"
    monkeypatch.setattr("agentcoder.sandbox.docker.LABEL", label)
    recipe = python_recipe([])
    client.containers.create(backend.build(recipe, print), "true", labels=[label], network_mode="none")
    for age, left in [(0, 1), (ABANDONED_SECONDS + 60, 0)]:
        monkeypatch.setattr("agentcoder.sandbox.docker.ABANDONED_SECONDS", ABANDONED_SECONDS - age)
        backend.build(recipe, print)
        assert len(client.containers.list(all=True, filters={"label": label})) == left


def test_a_build_runs_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "pip.py").write_text("print('theirs')")
    assert host.run([sys.executable, "-c", "import pip"]).stdout == ""
