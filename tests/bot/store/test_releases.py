"""What each release stored must stay usable. `tests.release` writes these files, and none is ever changed."""

import gzip
from importlib.metadata import version

import pytest
from sqlalchemy import select, text

from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.core.place import Place
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.service.housekeeping import copy_database
from agentcoder.bot.store import full_text, transfer
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.words import words
from tests.bot.jobs.models import Answering, NoSandbox
from tests.bot.running import running_bot
from tests.bot.store.make_release import RELEASES


def every_row(session):
    return {table.name: session.execute(select(table)).all() for table in transfer.tables().sorted_tables}


def test_this_release_has_its_database():
    assert (RELEASES / f"{version('agentcoder')}.db.gz").exists()


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.db.gz")), ids=lambda path: path.name)
@pytest.mark.parametrize("moved", [False, True], ids=["in place", "moved to PostgreSQL"])
async def test_a_release_s_data_is_read_and_its_task_resumed(release, moved, home, request):
    home.mkdir()
    (home / "agentcoder.db").write_bytes(gzip.decompress(release.read_bytes()))
    url = request.getfixturevalue("postgres").emptied() if moved else None
    if url:
        await copy_database(Settings(home=home), url)
    model = Answering()
    model.release.set()
    async with running_bot(model, NoSandbox(), home=home, database_url=url, retention_days=0) as bot:
        rows = await bot.store.read(every_row)
        verified, cut_off = sorted(rows["task"], key=lambda task: task.created_at)
        assert verified.result.verdict == "verified" and "def batches" in verified.result.files["batches.py"]
        assert all(rows[table] for table in ("task_event", "delivery", "channel", "blocked_user"))
        [snippet] = rows["snippet"]
        place = Place(platform="slack", workspace=snippet.workspace, channel="any")
        assert await bot.store.read(
            full_text.best_matches, place, [snippet.audience], words("batches", 1), 5
        ) == [snippet.id]
        assert (await bot.jobs.result(cut_off.id)).message == "Yes"


async def test_the_database_of_a_later_release_is_refused(store, database_url):
    await store.write(
        lambda session: session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    )
    with pytest.raises(UsageError, match="later release"):
        async with open_store(database_url):
            pass


async def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "notes.db").write_text("Dear diary. " * 100)
    with pytest.raises(StoreError, match=r"notes\.db failed \(file is not a database\)"):
        async with open_store(f"sqlite:///{path}"):
            pass
    assert path.read_text() == "Dear diary. " * 100
