"""After `data erase`, a search of every table finds nothing of the person."""

import re

import pytest
from sqlalchemy import inspect, text

from agentcoder.agents.result import Verdict
from agentcoder.bot.core.card import Action
from agentcoder.bot.core.place import Person
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.service import housekeeping
from agentcoder.bot.service.housekeeping import erase_person
from agentcoder.bot.store import tasks
from agentcoder.bot.store.database import open_store
from tests.bot.conversation.office import BOB, HELP, Office, buttons
from tests.bot.library.samples import result, save
from tests.bot.library.test_keeping import FAILURE, fail_first_round
from tests.bot.store.full_release import fill_postgres, unpack_database

ZOE = Person(id="UZOE", name="Zoe Quillfeather")
HERS = result("quokka_slug", "Turn a title into a quokka slug", "text.lower()  # quokka")


@pytest.fixture(autouse=True)
def no_wait_for_delivery(monkeypatch):
    monkeypatch.setattr(housekeeping, "_DELIVERY_SECONDS", 0)


def holding(session, pattern):
    """The table and the first column of each row that matches, in whatever tables there are."""
    found = set()
    for table in inspect(session.connection()).get_table_names():
        rows = session.execute(text(f"SELECT * FROM {table}"))
        found |= {(table, row[0]) for row in rows if re.search(pattern, repr(tuple(row)), re.I)}
    return found


async def test_nothing_is_left_in_any_table_or_in_other_people_s_requests(store, database_url, tmp_path):
    office, her = Office(store), "quokka|quillfeather|UZOE"
    office.restart(gather_seconds=60)
    show = buttons(await save(office, HERS, by=ZOE))["Show"].target
    bobs = buttons(await save(office, name="bobs", by=BOB))["Show"].target
    await office.mention("turn a title into a slug", by=BOB, at=HELP)
    asked = await office.finish(result())
    await office.click(Action.DISPUTE, bobs, by=ZOE, example="slugify('quokka') -> ''")
    await fail_first_round(office, FAILURE.model_copy(update={"message": "slugify('quokka') gave 'quokka'"}))
    await office.finish(HERS)
    first = await office.mention("why does my quokka fail:", by=ZOE, at=HELP)
    await office.say("```\nquokka(1)\n```", by=ZOE, under=first)

    await office.click(Action.RECHECK, show, by=BOB)
    rechecked = await office.finish(HERS)
    await office.click(Action.RECHECK, show, by=BOB)
    rechecking = await office.last()
    office.restart(user_tasks=1)
    await office.click(Action.RECHECK, show, by=BOB)  # which waits behind a button
    before = await store.read(holding, her)
    assert {"task", "piece", "offer", "snippet", "snippet_version"} <= {table for table, _ in before}
    assert {("task", task.id) for task in (asked, rechecked, rechecking)} <= before

    await erase_person(Settings(database_url=database_url), "slack", ZOE.id)
    assert not await store.read(holding, her)
    assert not any(re.search(her.encode(), path.read_bytes(), re.I) for path in tmp_path.glob("*.db*"))
    left = {task.id: task for task in await office.tasks()}
    assert [known.result.name for known in left[asked.id].request.known] == ["slugify"]
    assert left[asked.id].result == asked.result and left[rechecking.id].verdict is Verdict.STOPPED
    assert all(map(result_card, left.values()))


async def test_nothing_is_left_in_a_released_database_but_code_that_others_were_given(database_url, tmp_path):
    unpack_database(tmp_path) if database_url.startswith("sqlite") else fill_postgres(database_url)
    name, words = r"\bu1\b|U0U1|1586300551656636416", "sorts words by their length in ascending order"
    async with open_store(database_url) as store:
        assert ("task", "ekvnq505wjd3") in await store.read(holding, name)
        for platform, person in (("slack", "U0U1"), ("discord", "1586300551656636416")):
            await erase_person(Settings(database_url=database_url), platform, person)
        assert not await store.read(holding, name)
        left = await store.read(holding, words)
        # A teammate corrected each of two snippets, and such a follow-up quotes the request.
        assert {task_id for _, task_id in left} == {"dtgyan0ezyn5", "mwe3rt5texy7"}
        for _, task_id in left:
            assert words not in repr((await store.read(tasks.progress, task_id)).task.request)
