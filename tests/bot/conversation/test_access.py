import asyncio
from datetime import timedelta

import pytest

from agentcoder.bot.store import conversation
from agentcoder.bot.store.columns import now
from agentcoder.bot.store.tasks import TaskRow
from tests.bot.conversation.office import ADA, BOB, DIRECT, ELSEWHERE, GENERAL, HELP, MOD, words

STAFF = BOB.model_copy(update={"roles": frozenset({"staff"})})
GUEST = BOB.model_copy(update={"outsider": True})


@pytest.mark.parametrize(
    ("policy", "person", "place", "allowed"),
    [
        ({}, GUEST, GENERAL, False),
        ({"outsiders": True}, GUEST, GENERAL, True),
        ({"workspaces": {"T1"}}, ADA, GENERAL, True),
        ({"workspaces": {"T1"}}, MOD, ELSEWHERE, False),
        ({"channels": {"help"}}, ADA, GENERAL, False),
        ({"channels": {"help"}}, ADA, HELP, True),
        ({"channels": {"help"}}, ADA, DIRECT, True),
        ({"users": {ADA.id}}, STAFF, GENERAL, False),
        ({"users": {ADA.id}, "roles": {"staff"}}, STAFF, GENERAL, True),
        ({"roles": {"staff"}}, ADA, GENERAL, False),
    ],
)
async def test_allow_lists_hold_for_every_way_in(office, policy, person, place, allowed):
    form = await office.command("")
    office.restart(**policy)
    await office.mention(by=person, at=place)
    await office.command("write slug", by=person, at=place)
    await office.submit(form, by=person, at=place, text="write slug")
    assert len(await office.tasks()) == (3 if allowed else 0)
    assert office.headlines == ([] if allowed else ["Not allowed"])
    assert (await office.listener.home(place, person)).headline == (
        "Your tasks" if allowed else "Not allowed"
    )


@pytest.mark.parametrize(("limit", "started"), [("user_tasks", 4), ("workspace_tasks", 2)])
async def test_requests_at_the_same_moment_keep_to_the_limit(any_office, limit, started):
    office = any_office
    office.restart(**{limit: 2})
    await asyncio.gather(*(office.mention(by=person) for person in (ADA, BOB) * 3))
    assert len(await office.tasks()) == started


async def test_a_request_over_the_limit_waits_behind_a_button(office):
    office.restart(user_tasks=1)
    await office.mention()
    await office.mention("write more")
    [refusal] = office.notes
    assert "Come back when" in words(refusal)
    assert (await office.press(refusal, "Start")).headline == "Too many at once"
    await office.finish()
    await office.press(refusal, "Start")
    assert await office.texts() == ["write slug", "write more"]


async def test_messages_during_a_run_have_room_but_not_without_end(office):
    office.restart(user_tasks=1)
    root = await office.mention()
    for number in range(6):
        await office.mention(f"change {number}", under=root)
    assert (len(await office.tasks()), office.headlines) == (6, ["Too many at once"])


@pytest.mark.parametrize(("limit", "bob_gets"), [("user_tokens", "On it"), ("workspace_tokens", "Daily")])
async def test_daily_tokens_run_out_and_come_back(any_office, limit, bob_gets):
    office = any_office
    office.restart(**{limit: 1000})
    await office.mention()
    task = await office.finish(tokens=1200)
    assert "come back at 00:00 UTC, in " in words(await office.command("write more"))
    assert "1 task and 1,200 of 1,000 tokens" in words(await office.command("usage"))
    assert (await office.command("write more", by=BOB)).headline.startswith(bob_gets)

    def age(session):
        session.get(TaskRow, task.id).created_at -= timedelta(days=1)

    await office.store.write(age)
    assert (await office.command("write more")).headline == "On it"


@pytest.mark.parametrize(
    "forget",
    [
        lambda session: conversation.erase_offers(session, "slack", ADA.id),
        lambda session: conversation.expire(session, now()),
    ],
    ids=["erased", "expired"],
)
async def test_a_full_queue_keeps_the_request_until_it_is_forgotten(office, forget):
    office.queue.limit = 0
    await office.mention()
    assert (await office.press(office.notes[0], "Start")).headline == "The queue is full"
    await office.store.write(forget)
    assert (await office.press(office.notes[0], "Start")).headline == "Not found"
