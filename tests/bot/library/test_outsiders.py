"""Every way to a snippet, tried by those whom it does not belong to."""

from sqlmodel import select

from agentcoder.bot.conversation.snippets import ACTIONS
from agentcoder.bot.core.card import Action
from agentcoder.bot.store.snippets import Snippet
from tests.bot.conversation.office import ADA, BOB, DIRECT, ELSEWHERE, GENERAL, MOD, SECRET, buttons
from tests.bot.library.samples import found, result, save

OTHER_PLATFORM = GENERAL.model_copy(update={"platform": "discord"})
GUEST = BOB.model_copy(update={"outsider": True})
VALUES = {"name": "slugify", "channel": "help", "person": BOB.id, "example": "slugify('') -> 1"}


async def rows(office):
    return await office.store.read(
        lambda session: [row.model_dump() for row in session.exec(select(Snippet))]
    )


async def assert_out_of_reach(office, target, task_id, person, place):
    who = {"by": person, "at": place}
    before, tasks = await rows(office), len(await office.tasks())

    for query in ("slugify", "slug", "title url", "", "%", target):
        assert await found(office, query, **who) == []
        assert await office.listener.suggest(place, person, query) == []
        assert "slugify" not in buttons(await office.click(Action.SEARCH, "all", query=query or " ", **who))
    assert "slugify" not in buttons(await office.listener.home(place, person))
    for action in ACTIONS - {Action.SEARCH}:
        for values in ({}, VALUES):
            missing = await office.click(action, "s:000000000000", **who, **values)
            for aim in (target, f"{target}:dismiss"):
                assert await office.click(action, aim, **who, **values) == missing
    for action in (Action.SAVE, Action.SHARE):
        await office.click(action, task_id, **who, **VALUES)
    assert (await rows(office), len(await office.tasks()), office.notes) == (before, tasks, [])

    await office.command("slugify: turn a title into a slug for a URL", **who)
    assert all(task.request.known == () for task in await office.tasks())


async def test_a_snippet_does_not_exist_outside_its_workspace(any_office):
    office = any_office
    target = buttons(await save(office))["Show"].target
    task = await office.last()
    for person, place in ((ADA, ELSEWHERE), (MOD, ELSEWHERE), (ADA, OTHER_PLATFORM), (GUEST, GENERAL)):
        await assert_out_of_reach(office, target, task.id, person, place)

    await save(office, result(body="text"), at=ELSEWHERE)
    assert (await office.click(Action.SHOW, target)).files == result().files


async def test_a_private_snippet_is_its_authors_until_they_share_it(any_office):
    office = any_office
    target = buttons(await save(office, at=SECRET))["Show"].target
    task = await office.last()
    for person, place in ((BOB, GENERAL), (BOB, SECRET), (MOD, SECRET), (MOD, DIRECT)):
        await assert_out_of_reach(office, target, task.id, person, place)
    assert await found(office, "title") == ["slugify"]

    assert (await save(office, result(body="text"), by=BOB)).headline == "Saved · slugify · version 1"
    await office.click(Action.SHARE, target, channel="help")
    assert await found(office, "slugify", by=BOB) == ["slugify", "slugify_2"]


async def test_the_bot_shows_a_private_snippet_to_no_one_on_its_authors_behalf(any_office):
    office = any_office
    target = buttons(await save(office, at=DIRECT))["Show"].target
    for place in (GENERAL, SECRET, DIRECT):
        await office.command("turn a title into a slug", at=place)
        assert bool((await office.last()).request.known) is (place is DIRECT)

    await office.mention("/search slugify")
    assert office.notes == []
    await office.command("config rules Only for this channel.", by=MOD)
    await office.click(Action.RECHECK, target)
    assert (await office.last()).request.rules == ""
    await office.click(Action.DISPUTE, target, example="slugify('') -> 1")
    assert [task.channel for task in (await office.tasks())[-2:]] == ["dm-UADA"] * 2
