"""What comes from a repository can be read only in the channels that are bound to it, by any path."""

import pytest

from agentcoder.agents.result import Question, Result, Verdict
from agentcoder.bot.core.card import Action
from agentcoder.bot.core.incoming import Post
from agentcoder.bot.library import moving
from agentcoder.bot.library.patron import Patron
from agentcoder.bot.store import lineage
from tests.bot.conversation.office import ADA, BOB, DIRECT, GENERAL, HELP, MOD, SECRET, buttons, words
from tests.bot.library.samples import result as verified
from tests.bot.projects.zips import zipped

TEAM = GENERAL.model_copy(update={"channel": "team"})
OTHER = GENERAL.model_copy(update={"channel": "other"})
ASKED = "round the tax rate"
ALONE = verified("tax_rate", ASKED)
PATCH = ALONE.model_copy(update={"project": "billing", "commit": "a" * 40})


@pytest.fixture
async def bound(office):
    office.restart(repositories=("billing", "docs"))
    for place, name in ((GENERAL, "billing"), (TEAM, "billing"), (SECRET, "billing"), (OTHER, "docs")):
        await office.command(f"config repository {name}", by=MOD, at=place)
    return office


async def done(office, result=PATCH, **where):
    message = await office.mention(ASKED, **where)
    return message, await office.finish(result)


async def saved(office, result=PATCH, at=GENERAL):
    _, task = await done(office, result, at=at)
    card = await office.click(Action.SAVE, task.id, at=at, name="tax_rate")
    return task, buttons(card)["Show"].target


async def as_run(office):
    return await office.store.read(lineage.in_context, await office.last())


async def finds(office, place, person=ADA):
    """By search, by autocomplete and on the Home tab, which must agree."""
    found = {
        "tax_rate" in words(await office.command("search tax", by=person, at=place)),
        "tax_rate" in await office.listener.suggest(place, person, "tax"),
        "tax_rate" in words(await office.listener.home(place, person)),
    }
    assert len(found) == 1
    return found.pop()


@pytest.mark.parametrize("typed", ["repository billing", "repo=Billing", "Repository: `billing`"])
async def test_a_moderator_binds_and_unbinds(office, typed):
    office.restart(repositories=("billing",))
    assert "you can bind billing" in words(await office.command("config", by=MOD))
    assert "billing" not in words(await office.command("config"))
    await office.mention(f"config {typed}", by=MOD)
    assert "repository billing" in words(await office.command("help"))
    await office.mention(ASKED)
    await office.command("config repository none", by=MOD)
    await office.mention(ASKED)
    assert [(task.request.repository, task.verdict) for task in await office.tasks()] == [
        ("billing", "stopped"),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("name", "person", "place", "said"),
    [
        ("billing", ADA, GENERAL, "Only moderators"),
        ("billing", ADA, DIRECT, "never to direct messages"),
        ("billing", MOD, DIRECT, "never to direct messages"),
        ("https://example.com/x.git", MOD, GENERAL, "Choose one of billing"),
        ("billing", MOD, GENERAL.model_copy(update={"platform": "discord"}), "AGENTCODER_ALLOW_WORKSPACES"),
    ],
)
async def test_nobody_else_binds_and_nothing_else_is_bound(office, name, person, place, said):
    office.restart(repositories=("billing",))
    assert said in words(await office.command(f"config repository {name}", by=person, at=place))
    await office.mention(ASKED, at=place)
    assert (await as_run(office)).origin is None


async def test_a_follow_up_stays_on_its_commit_and_a_retry_or_a_new_thread_does_not(bound):
    message, task = await done(bound)
    await bound.mention("and the fee", under=message)
    assert (await as_run(bound)).origin.commit == PATCH.commit
    for again in (bound.click(Action.RETRY, task.id), bound.mention("another thing", by=BOB)):
        await again
        assert ((request := await as_run(bound)).repository, request.origin.commit) == ("billing", None)


async def test_a_result_is_not_read_from_elsewhere_even_by_its_asker(bound):
    _, task = await done(bound)
    assert "Show" not in buttons(await bound.listener.home(DIRECT, ADA))
    for place in (HELP, OTHER, DIRECT):
        for action in (Action.REVEAL, Action.DETAILS, Action.SAVE, Action.SHARE, Action.WRONG, Action.RETRY):
            assert (await bound.click(action, task.id, at=place)).headline == "Not bound"
    assert (await bound.click(Action.REVEAL, task.id, at=TEAM)).headline == "Verified · tax_rate"


@pytest.mark.parametrize("change", ["repository none", "repository docs", "reset", None])
async def test_after_unbinding_nothing_of_it_is_left_to_reach(bound, change):
    task, snippet = await saved(bound)
    await bound.posted(task, "posted")
    question = Question(text="Which?", input="f()", options=("1", "2"))
    message, asking = await done(
        bound, PATCH.model_copy(update={"verdict": Verdict.QUESTION, "question": question})
    )
    if change:
        await bound.command(f"config {change}", by=MOD)
    else:
        bound.restart(repositories=("docs",))

    await bound.mention("show me the whole file", under=message)
    refusals = [
        bound.notes[-1],
        await bound.click(Action.ANSWER, f"{asking.id}:0"),
        await bound.command("", name="test", about=Post(id="posted", author_id="bot", text="Verified")),
        *[await bound.click(one, task.id) for one in (Action.REVEAL, Action.DETAILS, Action.RETRY)],
    ]
    assert {card.headline for card in refusals} == {"Not bound"} and len(await bound.tasks()) == 2
    assert not await finds(bound, GENERAL) and "no such" in words(await bound.click(Action.SHOW, snippet))
    assert "Yes, delete" in buttons(await bound.click(Action.DELETE, task.id))


async def test_a_zip_in_the_thread_takes_over_nothing_from_the_repository(bound):
    message, _ = await done(bound)
    await bound.mention("what does it hold?", under=message)
    await bound.finish(Result(verdict=Verdict.ANSWER, message="The rate is 0.2", project="billing"))
    await bound.mention("now this", under=message, files={"app.zip": zipped({"a.py": "a = 1"})})
    request = await as_run(bound)
    assert (request.origin.name, request.parent, request.context) == ("app.zip", None, ())

    for _ in range(2):
        await bound.finish(Result(verdict=Verdict.ANSWER, message="Yes"))
        await bound.mention("and then?", under=message)
        assert (await as_run(bound)).origin.files == {"a.py": "a = 1"}
        assert not (await bound.last()).request.origin.files


@pytest.mark.parametrize("result", [PATCH, ALONE])
async def test_a_snippet_stays_with_its_repository(bound, result):
    task, snippet = await saved(bound, result)
    for target in (task.id, snippet):
        for where in ({"channel": "help"}, {"channel": "other"}, {"person": BOB.id}):
            assert (await bound.click(Action.SHARE, target, **where)).headline == "Not shared"
    assert bound.chat.posts == []
    await bound.click(Action.SHARE, snippet, channel="team")
    assert [place.channel for place, _ in bound.chat.posts] == ["team"]

    assert await finds(bound, TEAM, BOB)
    for place in (HELP, OTHER, DIRECT):
        assert not await finds(bound, place)
        for action in (Action.SHOW, Action.VERSIONS, Action.SHARE, Action.RECHECK, Action.DISPUTE):
            assert "no such snippet" in words(await bound.click(action, snippet, at=place))
    assert await bound.store.read(moving.entries, Patron(GENERAL, MOD, in_company=True)) == []

    reused = {}
    for place in (TEAM, HELP, OTHER, DIRECT):
        await bound.mention(ASKED, at=place, by=BOB)
        reused[place.channel] = bool((await bound.last()).request.known)
    assert reused == {"team": result is ALONE, "help": False, "other": False, "dm": False}


async def test_a_private_snippet_does_not_follow_its_author_out(bound):
    _, snippet = await saved(bound, ALONE, at=SECRET)
    assert await finds(bound, GENERAL) and not await finds(bound, GENERAL, BOB)
    assert not await finds(bound, DIRECT)
    assert (await bound.click(Action.RECHECK, snippet, at=SECRET)).headline == "Not bound"
    await bound.click(Action.SHARE, snippet, at=SECRET, channel="team")
    assert await finds(bound, GENERAL, BOB) and not await finds(bound, HELP, BOB)


async def test_the_workspaces_snippets_serve_a_bound_channel_and_take_nothing_from_it(bound):
    _, snippet = await saved(bound, ALONE, at=HELP)
    await bound.click(Action.RECHECK, snippet)
    assert (await bound.last()).request.origin is None

    changed = verified("tax_rate", ASKED, "'from billing'")
    task, _ = await saved(bound, changed)
    assert task.request.known
    assert "from billing" not in words(await bound.click(Action.SHOW, snippet, at=HELP))


async def test_a_patch_is_not_rechecked_without_its_project(bound):
    _, snippet = await saved(bound)
    assert "Recheck" not in buttons(await bound.click(Action.SHOW, snippet))
    assert "only inside its project" in words(await bound.click(Action.RECHECK, snippet))
