"""All that release 0.1.0 could leave behind, in `releases/0.1.0-full/`. None of these files is ever changed.

The release itself wrote them, at commit a056af0, with a scripted model and the real sandbox. Requests came
from `ask` and through the local Slack and Discord servers, all with `careful` but for two with `paper`.

- `agentcoder.db.gz` was copied while the bot ran, so it is what a crash leaves. One task waits for a repair,
  with its journal, and a follow-up waits for that task.
- `results.json` holds, under a label for each ended task, what `ask --continue ID --json` printed. `ask`
  shows no task from a chat, so those went through the same serialiser directly.
- `export.json` holds the paths and texts that `snippets export` wrote of the terminal's library.
- `recording.jsonl`, `records.jsonl` and `summary.jsonl` come from
  `eval tasks.jsonl --strategy careful,paper --test-quality --record recording.jsonl --out DIR`.
"""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Boolean, MetaData

from agentcoder.bot.store.database import connect
from agentcoder.bot.store.schema import MIGRATIONS

FOLDER = Path(__file__).with_name("releases") / "0.1.0-full"
RESULTS = json.loads((FOLDER / "results.json").read_bytes())
EXPORT = json.loads((FOLDER / "export.json").read_bytes())
TABLES = (
    *("task", "task_event", "task_reply", "delivery", "worker", "snippet", "snippet_version"),
    *("channel", "blocked_user", "offer", "sent_note", "crowded_thread"),
)


def lines_of(name):
    return [json.loads(line) for line in (FOLDER / name).read_bytes().splitlines()]


def unpack_database(home):
    home.mkdir(parents=True, exist_ok=True)
    (home / "agentcoder.db").write_bytes(gzip.decompress((FOLDER / "agentcoder.db.gz").read_bytes()))


def unpack_export(folder):
    for name, text in EXPORT.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def raw_rows(table):
    """As the release wrote them, read with none of today's code."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(gzip.decompress((FOLDER / "agentcoder.db.gz").read_bytes()))
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(f"SELECT * FROM {table}")]


def fill_postgres(url):
    """What the release would have left in PostgreSQL: its own schema, and its JSON texts unchanged."""
    [revision] = raw_rows("alembic_version")
    engine, schema = connect(url), MetaData()
    with engine.begin() as connection:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        connection.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, revision["version_num"])
        schema.reflect(connection)
        for name in TABLES:
            columns = [column for column in schema.tables[name].columns if column.computed is None]
            names = ", ".join(f'"{column.name}"' for column in columns)
            values = [
                tuple(bool(row[c.name]) if isinstance(c.type, Boolean) else row[c.name] for c in columns)
                for row in raw_rows(name)
            ]
            places = ", ".join(["%s"] * len(columns))
            connection.exec_driver_sql(f"INSERT INTO {name} ({names}) VALUES ({places})", values)
    engine.dispose()
