"""How well and how fast the library is searched, on SQLite and on PostgreSQL.

    python -m benchmarks.search PATH/sanitized-mbpp.json

Recall is measured with the MBPP tasks as the only snippets. The queries are model-written: rewordings.tsv
for `random.Random(0).sample(tasks, 100)`, before the search was tuned on them, and rewordings_held_out.tsv
for `random.Random(1).sample(the_rest, 100)`, after it. Never tune on the second.

For speed, the workspace is then filled with snippets spliced from two MBPP tasks each, so that every word
of a query is about as common as it is in MBPP.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

from sqlalchemy import insert, text

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.place import Person, Place
from agentcoder.bot.library.keeping import new_snippet
from agentcoder.bot.library.patron import Patron
from agentcoder.bot.library.search import search
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.database import open_store
from agentcoder.bot.store.snippets import Saved, Snippet
from tests.servers.postgres import Postgres, binaries

READER = Patron(Place(platform="slack", workspace="T1", channel="C1"), Person(id="U1"))
BATCH = 2000


def rewordings(name="rewordings.tsv"):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return {int(task_id): words for task_id, words in (line.split("\t") for line in lines)}


def mbpp(path):
    """Each task's function name and request, by its id."""
    tasks = {}
    for task in json.loads(Path(path).read_text()):
        names = re.findall(r"def\s+(\w+)", task["code"])
        tasks[task["task_id"]] = next(name for name in names if name in task["test_list"][0]), task["prompt"]
    return tasks


def row(snippet_id, name, request):
    result = Result(verdict=Verdict.VERIFIED, name=name, language="python")
    snippet = new_snippet(READER, name, "U2", "")
    snippet.adopt(
        1,
        Saved(
            request=request, result=result, author="U2", author_name="", place=READER.place, saved_at=now()
        ),
    )
    return snippet.model_dump() | {"id": snippet_id, "name": f"{name} {snippet_id}"}


def real_rows(tasks):
    return [row(f"t{task_id}", *task) for task_id, task in tasks.items()]


def spliced(real, count):
    choose = random.Random(0).choice
    for number in range(count):
        first, second = choose(real), choose(real)
        head, tail = first["words"].split(), second["words"].split()
        words = dict.fromkeys([*head[: len(head) // 2], "python", *tail[len(tail) // 2 :]])
        yield first | {"id": f"s{number}", "name": f"spliced {number}", "words": " ".join(words)}


async def add(store, rows):
    def write(session, batch):
        session.execute(insert(Snippet.__table__), batch)

    for start in range(0, len(rows), BATCH):
        await store.write(write, rows[start : start + BATCH])
    if store.shared:  # as autovacuum would, within a minute
        await store.write(lambda session: session.execute(text("ANALYZE snippet")))


async def misses(store, queries):
    """The queries whose snippet is not among the first five."""
    return [
        query
        for task_id, query in queries.items()
        if f"t{task_id}" not in [snippet.id for snippet in await store.read(search, READER, query, 5)]
    ]


async def milliseconds(store):
    taken = []
    for query in rewordings().values():
        start = time.perf_counter()
        await store.read(search, READER, query, 5)
        taken.append(1000 * (time.perf_counter() - start))
    return statistics.median(taken), statistics.quantiles(taken, n=20)[-1]


async def measure(label, url, real, sizes):
    async with open_store(url) as store:
        await add(store, real)
        for name in ("rewordings.tsv", "rewordings_held_out.tsv"):
            found = 100 - len(await misses(store, rewordings(name)))
            print(f"{label}: {found} of 100 in {name} find their snippet in the top 5 of {len(real)}")
        filler, held = list(spliced(real, max(sizes, default=0))), len(real)
        for size in sorted(sizes):
            await add(store, filler[held:size])
            held = size
            median, slow = await milliseconds(store)
            print(f"{label}: {size:,} snippets: median {median:.0f} ms, 95th percentile {slow:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mbpp", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000])
    arguments = parser.parse_args()
    real = real_rows(mbpp(arguments.mbpp))
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure("SQLite", f"sqlite:///{folder}/search.db", real, arguments.sizes))
    if binaries() is None:
        print("PostgreSQL is not installed, so it was not measured.")
        return
    with Postgres() as server:
        asyncio.run(measure("PostgreSQL", server.url, real, arguments.sizes))


if __name__ == "__main__":
    main()
