"""What docker-py raises beyond its own family of errors."""

import json
import sys
import uuid
from contextlib import closing
from types import SimpleNamespace

import docker
import pytest

from agentcoder.sandbox.docker import Docker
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
