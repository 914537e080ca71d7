"""The machine's clock is set back, so what is stored seems to come from the future."""

from datetime import timedelta

import pytest
from sqlmodel import select

from agentcoder.bot.store.tasks import TaskRow
from tests.bot.conversation.office import DIRECT, GENERAL


async def set_back(office, **span):
    def shift(session):
        for task in session.exec(select(TaskRow)):
            task.created_at += timedelta(**span)

    await office.store.write(shift)


@pytest.mark.parametrize("place", [GENERAL, DIRECT], ids=["in a thread", "in direct messages"])
async def test_a_follow_up_continues_the_latest_task(office, place):
    first = await office.mention(at=place)
    where = {"at": place} if place is DIRECT else {"under": first}
    await office.finish()
    await set_back(office, hours=1)
    for text in ("keep digits", "and dashes"):
        await office.mention(text, **where)
        [task] = [task for task in await office.tasks() if task.request.text == text]
        await office.listener._desk.stop(place, lambda _: True)
    parents = {one.id: one.request.text for one in await office.tasks()}
    assert parents[task.parent_id] == "keep digits"


async def test_talk_is_not_added_to_a_request_of_an_hour_ago(office):
    office.restart(gather_seconds=20)
    await office.mention()
    await set_back(office, hours=1)
    await office.say("who is coming to lunch?")
    assert await office.texts() == ["write slug"]
