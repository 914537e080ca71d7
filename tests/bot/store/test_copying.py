"""`data copy` gives a whole backup or none."""

import secrets
import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import inspect

from agentcoder.bot.core.errors import StoreError, UsageError
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.service.housekeeping import copy_database
from agentcoder.bot.store.database import connect, open_store
from tests.bot.store.blank import blank_database
from tests.bot.store.damage import damage
from tests.bot.store.full_release import raw_rows, unpack_database
from tests.bot.store.samples import Tables
from tests.bot.test_housekeeping import finished


def column(path, query):
    """From the file alone, as after it was moved to another machine."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        return [value for (value,) in database.execute(query)]


async def test_a_copy_to_either_database_and_back_loses_nothing(database_url, tmp_path):
    settings = Settings(home=tmp_path / "home")
    async with open_store(settings.database) as store:
        tables = Tables(store)
        ids = [(await finished(tables, "é \0")).id, (await tables.submit()).id]
        before = [await tables.progress(task_id) for task_id in ids]
        assert (await copy_database(settings, database_url))["task"] == 2
    await copy_database(Settings(database_url=database_url), str(tmp_path / "back up.db"))
    async with open_store(f"sqlite:///{tmp_path / 'back up.db'}") as store:
        after = [await Tables(store).progress(task_id) for task_id in ids]
    assert [(p.task.model_dump(), p.events) for p in after] == [
        (p.task.model_dump(), p.events) for p in before
    ]
    for taken in (database_url, settings.database):
        with pytest.raises(UsageError, match="already holds data"):
            await copy_database(settings, taken)


async def test_a_backup_that_does_not_fit_leaves_no_file(sqlite_store, tmp_path, disk):
    await Tables(sqlite_store).submit(secrets.token_hex(500_000))
    settings, backup = Settings(home=tmp_path), disk.folder / "backup.db"
    with disk.full(but=800_000), pytest.raises(StoreError, match=r"backup\.db .* disk is full"):
        await copy_database(settings, str(backup))
    assert not list(disk.folder.iterdir())
    with disk.full(but=1_600_000):  # room for it once, but not also for a write-ahead log
        await copy_database(settings, str(backup))
    assert column(backup, "SELECT count(*) FROM task") == [1]


async def test_a_damaged_source_is_named_and_leaves_no_tables(database_url, home):
    blank_database(home)
    damage(home / "agentcoder.db", "task_event")
    with pytest.raises(StoreError, match=r"home/agentcoder\.db .* it is damaged"):
        await copy_database(Settings(home=home), database_url)
    assert not list(home.parent.glob("*.db*"))
    engine = connect(database_url)
    assert not inspect(engine).get_table_names()
    engine.dispose()


async def test_a_folder_without_a_database_gives_no_empty_backup(home, tmp_path):
    with pytest.raises(UsageError, match="holds nothing to copy"):
        await copy_database(Settings(home=home), "backup.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("left", [(), ("-wal",), ("-wal", "-shm")], ids=["closed", "log", "crashed"])
async def test_a_read_only_folder_is_backed_up(left, tmp_path, disk):
    async with open_store(blank_database(tmp_path)) as store:
        task = await Tables(store).submit()
        for ending in ("", *left) if left else ():
            shutil.copy(tmp_path / f"agentcoder.db{ending}", disk.folder)
    if not left:
        shutil.copy(tmp_path / "agentcoder.db", disk.folder)
    disk.make_read_only()
    await copy_database(Settings(home=disk.folder), "backup.db")
    assert column(tmp_path / "backup.db", "SELECT id FROM task") == [task.id]


async def test_a_backup_before_an_upgrade_upgrades_neither_side(home, tmp_path):
    unpack_database(home)
    await copy_database(Settings(home=home), "backup.db")
    for path in (home / "agentcoder.db", tmp_path / "backup.db"):
        assert column(path, "SELECT version_num FROM alembic_version") == ["0004"]
        assert set(column(path, "SELECT request FROM task")) == {row["request"] for row in raw_rows("task")}
