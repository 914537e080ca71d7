import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.bot.library.search import search
from agentcoder.bot.store import full_text, transfer
from agentcoder.bot.store.database import open_store
from benchmarks import search as benchmark
from tests.bot.conversation.office import ADA, GENERAL, Office
from tests.bot.library.samples import found, result, save

LIBRARY = {
    "parseHTTPHeader": "Read one line of a response",
    "merge_intervals": "Merges overlapping ranges in a list",
    "top_scores": "The largest values of a list",
    "once": "Call only the first time, with a list",
    "menu": "The café's 菜单 as a list",
}
SYNTAX = [
    '"',
    "'",
    "\0",
    "\\",
    "%",
    "_",
    "*",
    ":",
    "(",
    ")",
    "&",
    "|",
    "!",
    "^",
    " OR ",
    "NEAR",
    "scope:",
    "list",
]


async def fill(office):
    for name, intent in LIBRARY.items():
        await save(office, result(name, intent))


async def test_words_are_stemmed_split_and_ranked(any_office):
    await fill(any_office)
    for query, name in {
        "http headers": "parseHTTPHeader",
        "parse_http_header": "parseHTTPHeader",
        "merging a list of intervals": "merge_intervals",
        "mergeIntervals": "merge_intervals",
        "biggest in an array": "top_scores",
        "once": "once",
        "CAFE": "menu",
        "菜单": "menu",
        "erge_int": "merge_intervals",
    }.items():
        assert (await found(any_office, query))[0] == name, query
    assert await found(any_office, "zebra") == []
    assert await any_office.listener.suggest(GENERAL, ADA, "PARSEh") == ["parseHTTPHeader"]


async def test_common_words_still_find_where_rare_ones_do_not(any_office, monkeypatch):
    monkeypatch.setattr(full_text, "_RANKED", 2)
    await fill(any_office)
    names = await found(any_office, "overlapping lists")
    assert (names[0], len(names)) == ("merge_intervals", 4)


async def test_any_text_is_a_valid_query(any_office):
    await save(any_office, result("menu", "a list"))
    loop = asyncio.get_running_loop()

    @settings(max_examples=60)
    @given(st.lists(st.sampled_from(SYNTAX) | st.text(st.characters(), max_size=5), max_size=6).map("".join))
    def check(query):
        asking = any_office.store.read(search, benchmark.READER, f"list {query}", 5)
        assert [snippet.name for snippet in asyncio.run_coroutine_threadsafe(asking, loop).result()] == [
            "menu"
        ]

    await asyncio.to_thread(check)
    assert await found(any_office, "list \ud800" + "x " * 60_000) == ["menu"]


async def test_one_shared_word_is_not_worth_a_try(office):
    await fill(office)
    await office.mention("shuffle a list with a seeded random generator")
    await office.mention("combine ranges that overlap")
    chance, likely = (task.request.known for task in (await office.tasks())[-2:])
    assert (chance, [known.result.name for known in likely]) == ((), ["merge_intervals"])


async def test_a_copied_database_can_be_searched(any_office, tmp_path):
    async with open_store(f"sqlite:///{tmp_path / 'old.db'}") as old:
        await save(Office(old))
        await asyncio.to_thread(transfer.copy, old.engine.url, any_office.store.engine.url)
    assert await found(any_office, "titles") == ["slugify"]


async def test_rewordings_find_their_mbpp_task(store, shared_data):
    tasks = benchmark.mbpp(shared_data / "benchmarks" / "sanitized-mbpp.json")
    await benchmark.add(store, benchmark.real_rows(tasks))
    assert len(await benchmark.misses(store, benchmark.rewordings())) <= 10
