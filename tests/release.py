"""Freezes what this release offers and stores, for every later one to be tested against. Run it once.

    python -m tests.release HOME

HOME is a data folder in which this release has been used for every goal, with snippets saved in the terminal.
All that it holds is committed, so it must hold nothing private.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from sqlmodel import select

from agentcoder.bot.core.settings import Settings
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.tasks import TaskRow
from tests.bot.store.make_release import RELEASES, live_a_little, packed
from tests.scripted import REQUEST, first_wrong
from tests.servers.model import ModelServer
from tests.surfaces import SURFACES, surface_today

VERSION = version("agentcoder")
USED = RELEASES / f"{VERSION}-used"


def write_json(path, data):
    with path.open("x", encoding="utf-8") as file:
        print(json.dumps(data, indent=1, ensure_ascii=False), file=file)


def agentcoder(*arguments, **variables):
    command = Path(sys.executable).with_name("agentcoder")
    subprocess.run([command, *arguments], env=os.environ | variables, check=True)


async def freeze_use(home, scratch):
    async with open_store(Settings(home=home).database) as store:
        tasks = await store.read(lambda session: list(session.exec(select(TaskRow))))
    write_json(USED / "results.json", [Solution.of(task).model_dump(mode="json") for task in tasks])
    (USED / "agentcoder.db.gz").write_bytes(packed(home))
    agentcoder("snippets", "export", export := scratch / "export", AGENTCODER_HOME=str(home))
    files = sorted(path for path in export.rglob("*") if path.is_file())
    write_json(
        USED / "export.json",
        {path.relative_to(export).as_posix(): path.read_bytes().decode() for path in files},
    )


def freeze_evaluation(scratch):
    task = {"id": "batches", "request": REQUEST, "tests": "assert batches([], 2) == []"}
    (USED / "tasks.jsonl").write_text(json.dumps(task) + "\n")
    with ModelServer(first_wrong()) as model:
        files = ("--record", USED / "recording.jsonl", "--out", scratch / "out")
        agentcoder("eval", USED / "tasks.jsonl", *files, **model.env, AGENTCODER_HOME=str(scratch))
    for name in ("records.jsonl", "summary.jsonl"):
        shutil.copy(scratch / "out" / name, USED)


async def main(home):
    USED.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        write_json(SURFACES / f"{VERSION}.json", await surface_today())
        await freeze_use(home, scratch)
        freeze_evaluation(scratch)
        await live_a_little(scratch / "home")
        (RELEASES / f"{VERSION}.db.gz").write_bytes(packed(scratch / "home"))


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
