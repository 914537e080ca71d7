import importlib.util

import pytest

from agentcoder.bot.store.database import open_store
from tests.bot.store.blank import blank_database
from tests.servers.disk import CannotMount, Disk
from tests.servers.postgres import Postgres, binaries


@pytest.fixture(scope="session")
def postgres():
    if binaries() is None or importlib.util.find_spec("psycopg") is None:
        pytest.skip("missing: PostgreSQL and the postgres extra")
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'agentcoder.db'}"
    return request.getfixturevalue("postgres").emptied()


@pytest.fixture
async def store(database_url, tmp_path):
    if database_url.startswith("sqlite"):
        blank_database(tmp_path)
    async with open_store(database_url) as store:
        yield store


@pytest.fixture
async def sqlite_store(tmp_path):
    """For tests that do not depend on the kind of database."""
    async with open_store(blank_database(tmp_path)) as store:
        yield store


@pytest.fixture
def disk():
    try:
        with Disk(128) as disk:
            yield disk
    except CannotMount as reason:
        pytest.skip(str(reason))
