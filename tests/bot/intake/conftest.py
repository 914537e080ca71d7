import shutil

import pytest

from tests.servers.site import Site, certificate


@pytest.fixture(scope="session")
def loopback_certificate(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("missing: openssl")
    return certificate(tmp_path_factory.mktemp("tls"))


@pytest.fixture
async def site(loopback_certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(loopback_certificate))
    async with Site(loopback_certificate) as server:
        yield server


@pytest.fixture
async def elsewhere(loopback_certificate):
    """As reachable and as trusted as `site`, but on no list."""
    async with Site(loopback_certificate) as server:
        server.pages["/a.py"] = "x = 1"
        yield server
    assert server.connections == 0
