"""What docker-py raises beyond its own family of errors."""

import json
import sys
import uuid
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import docker
import pytest

from agentcoder.sandbox.docker import Docker
from agentcoder.sandbox.images.python import python_recipe
from agentcoder.sandbox.images.recipe import Recipe
from agentcoder.sandbox.protocol import SandboxError
from tests.sandbox.backends import config_for

pytestmark = pytest.mark.filterwarnings("ignore:docker-credential-absent")


@pytest.fixture(params=[{"credsStore": "absent"}, {"credHelpers": {"registry.invalid": "absent"}}])
async def without_its_helper(request, tmp_path, monkeypatch):
    """docker-py asks every credential helper before a build, even for one that needs no registry."""
    (tmp_path / "config.json").write_text(json.dumps(request.param))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    await config_for("docker")
    with closing(Docker(tmp_path, None)) as backend:
        yield backend


@pytest.fixture
def recipe():
    return Recipe(
        "tiny", (), "FROM scratch", lambda root: (root / "tmp").mkdir(parents=True), uuid.uuid4().hex
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files to make an image from")
def test_a_broken_credential_helper_leaves_the_image_to_this_machines_files(without_its_helper, recipe):
    notices = []
    image = without_its_helper.build(recipe, notices.append)
    with closing(docker.from_env()) as client:
        client.images.remove(image)
    assert "made from this machine's files" in notices[-1]


def test_elsewhere_a_broken_credential_helper_is_named(without_its_helper, recipe, monkeypatch):
    monkeypatch.setattr("agentcoder.sandbox.docker.sys", SimpleNamespace(platform="darwin"))
    with pytest.raises(SandboxError, match=r"docker-credential-absent.*config\.json") as caught:
        without_its_helper.build(recipe, print)
    assert not caught.value.transient


async def test_a_step_that_fails_is_reported_in_pips_words_and_nothing_is_cached(tmp_path, monkeypatch):
    await config_for("docker")
    with closing(Docker(tmp_path, None)) as backend, closing(docker.from_env()) as client:
        base = backend.build(python_recipe([]), print)
        step = "RUN echo 'ERROR: No matching distribution found for nmupy' >&2; false"
        mistyped = Recipe("tiny", (base,), f"FROM {base}\n{step}", print, uuid.uuid4().hex)
        monkeypatch.setattr("agentcoder.sandbox.docker.sys", SimpleNamespace(platform="darwin"))
        with pytest.raises(SandboxError, match=r"\(No matching distribution found for nmupy\)") as caught:
            backend.build(mistyped, print)
        assert not caught.value.transient
        assert not [image for image in client.images.list() if mistyped.digest in str(image.tags)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files to make an image from")
async def test_a_copy_of_the_host_gives_way_once_the_official_image_is_there(tmp_path, recipe):
    await config_for("docker")
    official = f"agentcoder-test-base:{uuid.uuid4().hex}"
    recipe = replace(recipe, bases=(official,), dockerfile=f"FROM {official}\nLABEL official=yes")

    def unreachable(*_, **__):
        raise docker.errors.APIError("no registry")

    with closing(Docker(tmp_path, None)) as backend, closing(docker.from_env()) as client:
        backend._client.api.pull = unreachable
        copy = backend.build(recipe, print)
        assert backend.build(recipe, print) == copy
        client.images.get(copy).tag(official)
        built = backend.build(recipe, print)
        assert client.images.get(built).labels == {"official": "yes"}
        for image in (built, official, copy):
            client.images.remove(image)
