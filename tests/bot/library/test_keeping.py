import pytest

from agentcoder.agents.events import Reproduced
from agentcoder.agents.result import Failure, Result, Verdict
from agentcoder.bot.core.card import Action
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.store import erase
from agentcoder.bot.store.tasks import TaskEvent
from tests.bot.conversation.office import ADA, BOB, DIRECT, GENERAL, HELP, MOD, SECRET, buttons, words
from tests.bot.library.samples import found, result, save

DISCORD = GENERAL.model_copy(update={"platform": "discord"})
FAILURE = Failure(test="slugify(' ') == ''", message="slugify(' ') gave ' ', expected ''", kind="example")


async def shown(office, **options):
    return await office.press(await office.command("search slugify", **options), "slugify", **options)


async def fail_first_round(office, *failures):
    event = TaskEvent(
        task_id=(await office.last()).id, revision=1, event=Reproduced(total=2, failures=failures)
    )
    await office.store.write(lambda session: session.add(event))


async def test_a_snippet_says_who_asked_what_it_does_and_outlives_its_task(any_office):
    office = any_office
    saved = result(beside={"shell.py": "import subprocess\nsubprocess.run('ls')\n"})
    await save(office, saved)
    await office.store.write(erase.expire, 0)
    assert await office.tasks() == []

    card = await shown(office, by=BOB)
    assert card.files == saved.files
    for part in ("Asked for by UADA", "In general", "Turn a title", "runs other programs", "last checked 20"):
        assert part in words(card)


async def test_only_results_that_pass_are_saved_or_shared(office):
    for verdict in set(Verdict) - {Verdict.VERIFIED, Verdict.PARTIAL}:
        refusal = await save(office, result().model_copy(update={"verdict": verdict}))
        assert "Only a verified or partly verified result" in words(refusal)
        assert await office.click(Action.SHARE, (await office.last()).id, channel="help") == refusal
    assert (await found(office, ""), office.notes) == ([], [])


async def test_a_later_change_is_a_new_version_with_a_diff(any_office):
    office = any_office
    root = await office.mention()
    first = await office.finish(result())
    await office.submit(await office.press(result_card(first), "Save"), name="url slug")
    await office.say("strip it too", under=root)
    second = await office.finish(result(intent="Make a permalink", body="text.lower().strip()"))

    form = await office.press(result_card(second), "Save")
    assert form.fields[0].initial == "url slug"
    assert "Somebody else's" in words(await office.submit(form, by=BOB, name="url slug"))
    saved = await office.submit(form, name="url slug")
    assert saved.headline == "Saved · url slug · version 2"
    assert (await office.submit(form, name="url slug")).headline.startswith("Already saved")
    history = await office.press(await office.press(saved, "Show"), "Versions")
    assert "+    return text.lower().strip()" in words(saved) and "-    return text.lower()" in words(history)
    assert (await found(office, "permalinks"), await found(office, "title")) == (["url slug"], [])


async def test_an_unrelated_result_is_not_offered_a_name_in_use(office):
    await save(office)
    await office.mention()
    form = await office.press(result_card(await office.finish(result(body="text"))), "Save")
    assert form.fields[0].initial == "slugify_2"


@pytest.mark.parametrize("name", [" ", "\0", "x" * 61])
async def test_a_bad_name_is_refused(office, name):
    assert "1 to 60 characters" in words(await save(office, name=name))


async def test_authors_and_moderators_rename_and_delete(any_office):
    office = any_office
    await save(office, name="taken")
    card = await office.press(await save(office), "Show")
    rename, delete = await office.press(card, "Rename"), await office.press(card, "Delete")
    for form in (rename, delete):
        assert "author and moderators" in words(await office.submit(form, by=BOB, name="slugify"))
    assert "Another snippet" in words(await office.submit(rename, name="taken"))

    await office.submit(rename, name="webAddress")
    assert await found(office, "web") == ["webAddress"]
    assert (await office.submit(delete, by=MOD, name="other")).headline == "Not deleted"
    await office.submit(delete, by=MOD, name="webAddress")
    assert await found(office, "title") == ["taken"]


async def test_sharing_posts_the_card_only_where_the_sharer_may_post(office):
    await save(office)
    form = await office.press(await shown(office, by=BOB), "Share", by=BOB)
    office.chat.closed = {"board"}
    await office.command("pause", by=MOD, at=SECRET)
    assert (await office.submit(form, by=BOB, channel="board", person=MOD.id)).headline == "Not shared"
    assert (await office.submit(form, by=BOB, channel="secret")).headline == "Paused"
    assert (await office.submit(form, by=BOB, channel="")).headline == "Not shared"
    assert office.notes == []

    await office.submit(form, by=BOB, channel="help", person=MOD.id)
    assert [place.channel for place, _ in office.chat.posts] == ["help", "dm-UMOD"]
    assert office.notes[0].files == result().files and "Shared by UBOB" in words(office.notes[0])


async def test_sharing_a_private_result_saves_it_for_everybody_and_hides_where_it_came_from(office):
    await save(office, by=BOB)
    await office.mention(at=SECRET)
    task = await office.finish(result(body="text.casefold()"))
    form = await office.press(result_card(task), "Share", at=SECRET)
    assert "everybody" in form.fields[0].hint
    office.chat.errors = [ChatError("Not in that channel."), ChatError("Too fast.", retry_after=0)]
    assert "Not in that channel." in words(await office.submit(form, at=SECRET, channel="help"))
    assert await found(office, "slugify", by=BOB) == ["slugify"]
    for _ in range(2):
        await office.submit(form, at=SECRET, channel="help")
    assert await found(office, "slugify", by=BOB) == ["slugify", "slugify_2"]
    assert "secret" not in words(office.notes[0])


async def test_on_discord_saving_can_take_a_role_and_nothing_is_shared_by_dm(office):
    office.restart(save_roles={"helpers"})
    assert (await save(office, at=DISCORD)).headline == "Not allowed"
    shared = await office.click(Action.SHARE, (await office.last()).id, at=DISCORD, channel="help")
    assert shared.headline == "Not allowed"

    await save(office, at=DISCORD, by=BOB.model_copy(update={"roles": frozenset({"helpers"})}))
    form = await office.press(await shown(office, at=DISCORD), "Share", at=DISCORD)
    assert [field.name for field in form.fields] == ["channel"]
    assert (await office.submit(form, at=DISCORD, person=BOB.id)).headline == "Not shared"


async def test_a_failed_recheck_marks_the_snippet_until_one_passes(office):
    await save(office)
    for ending, trusted in (
        (Result(verdict=Verdict.ERROR), True),
        (Result(verdict=Verdict.UNVERIFIED, failures=(FAILURE,)), False),
        (result(), True),
    ):
        await office.press(await shown(office), "Recheck", by=BOB)
        await office.finish(ending)
        assert (FAILURE.message not in words(await shown(office))) is trusted
        await office.mention("turn a title into a slug")
        assert bool((await office.last()).request.known) is trusted


async def test_only_a_counter_example_that_fails_disputes_the_snippet(office):
    await save(office)
    form = await office.press(await shown(office), "That's wrong", by=BOB)
    assert (await office.submit(form, by=BOB, example="I dislike it")).headline == "No example"
    await office.submit(form, by=BOB, example="slugify('B') -> 'b'")
    await fail_first_round(office)
    await office.finish(result())
    assert (await shown(office)).tone == "good"

    await office.submit(form, by=BOB, example="Spaces stay, sadly: slugify(' ') -> ''")
    await fail_first_round(office, FAILURE)
    fix = await office.finish(result(body="text.lower().strip()"))
    assert fix.request.parent.code == result().code
    assert f"Disputed {FAILURE.message}" in words(await shown(office))

    form = await office.press(result_card(fix), "Save")
    await office.submit(form, name=form.fields[0].initial)
    card = await shown(office)
    assert card.tone == "good" and "Changed by UBOB" in words(card)

    await office.store.write(erase.erase_person, "slack", BOB.id)
    assert (await shown(office)).files == result().files


async def test_thats_wrong_on_the_saved_result_disputes_it_and_its_author_may_dismiss_that(office):
    await save(office)
    await office.click(Action.WRONG, (await office.last()).id, by=BOB, example="slugify(' ') -> ''")
    await fail_first_round(office, FAILURE)
    await office.finish(Result(verdict=Verdict.ERROR))
    card = await shown(office)
    assert "author and moderators" in words(await office.press(card, "Dismiss the dispute", by=BOB))
    assert (await office.press(card, "Dismiss the dispute")).tone == "good"


async def test_reuse_does_not_get_round_a_channels_rules(office):
    await save(office)
    await office.command("config rules No graded homework.", by=MOD, at=HELP)
    for place in (GENERAL, HELP):
        await office.mention("turn a title into a slug", at=place)
        assert bool((await office.last()).request.known) is (place is GENERAL)


async def test_a_blocked_author_can_read_a_snippet_and_do_nothing_to_it(office):
    target = buttons(await save(office))["Show"].target
    await office.command(f"block @{ADA.id}", by=MOD)
    assert (await office.click(Action.SHOW, target)).files
    for action in (Action.RENAME, Action.REMOVE, Action.SHARE, Action.RECHECK, Action.DISPUTE):
        assert (await office.click(action, target, name="slugify")).headline == "Blocked"


async def test_write_a_new_one_passes_no_snippet(office):
    await save(office)
    await office.mention("make a slug from a title", by=BOB, at=HELP)
    [known] = (await office.last()).request.known
    task = await office.finish(result().model_copy(update={"reused": known.id}))
    assert "Ada" in known.origin and known.origin in words(result_card(task))
    await office.press(result_card(task), "Write a new one", by=BOB, at=HELP)
    assert (await office.last()).request == task.request.model_copy(update={"known": ()})


async def test_the_home_tab_lists_and_searches(office):
    await save(office)
    home = await office.listener.home(DIRECT, BOB)
    form = await office.press(home, "Search the library", by=BOB, at=DIRECT)
    assert "slugify" in buttons(home) and "slugify" in buttons(await office.submit(form, query="titles"))


async def test_erasing_a_person_takes_their_snippets(any_office):
    office = any_office
    await save(office)
    await save(office, name="bobs", by=BOB)
    await office.store.write(erase.erase_person, "slack", ADA.id)
    assert await found(office, "title") == ["bobs"]
