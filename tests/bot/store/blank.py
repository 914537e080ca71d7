"""SQLite databases that start with their tables, since a copy is far quicker than the migrations."""

import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from dbos import DBOS

from agentcoder.bot.store.database import connect
from agentcoder.bot.store.schema import migrate


def blank_database(folder):
    """The URL of the folder's database, which is made unless it exists."""
    path = Path(folder, "agentcoder.db")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_migrated())
    return f"sqlite:///{path}"


@cache
def _migrated():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "blank.db")
        engine = connect(f"sqlite:///{path}")
        migrate(engine)
        engine.dispose()
        DBOS.migrate(f"sqlite:///{path}")
        with closing(sqlite3.connect(path)) as connection:
            return connection.serialize()
