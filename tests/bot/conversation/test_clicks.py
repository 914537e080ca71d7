import pytest

from agentcoder.agents.result import Result, Verdict
from agentcoder.bot.core.card import Action
from agentcoder.bot.delivery.results import result_card
from tests.bot.conversation.office import BOB, DIRECT, ELSEWHERE, HELP, MOD, SECRET, VERIFIED, words
from tests.bot.conversation.test_messages import ASKED

STEERING = (Action.STOP, Action.DELETE, Action.ANSWER, Action.FIX, Action.RETRY, Action.REWRITE)


@pytest.mark.parametrize("action", STEERING)
async def test_a_teammate_cannot_steer(office, action):
    await office.mention()
    task = await office.last()
    assert (await office.click(action, f"{task.id}:0", by=BOB)).headline == "Not your task"
    assert [task.verdict for task in await office.tasks()] == [None]


async def test_a_moderator_can_stop_after_a_restart(office):
    await office.mention()
    office.restart()
    task = await office.last()
    assert await office.click(Action.STOP, task.id, by=MOD) is None
    assert (await office.last()).verdict is Verdict.STOPPED
    assert (await office.click(Action.STOP, task.id)).headline == "Nothing to stop"


async def test_a_task_does_not_exist_for_other_workspaces_and_channels(any_office):
    office = any_office
    await office.mention(at=SECRET)
    task = await office.finish(ASKED)
    missing = await office.click(Action.DETAILS, "no\0such")
    assert missing.headline == "Not found"
    for action in (*STEERING, Action.DETAILS, Action.REVEAL, Action.WRONG):
        assert await office.click(action, task.id, by=MOD, at=HELP) == missing
        assert await office.click(action, task.id, at=ELSEWHERE) == missing


async def test_an_answer_is_one_follow_up_in_the_thread(office):
    root = await office.mention()
    task = await office.finish(ASKED)
    await office.press(result_card(task), "None", by=MOD)
    assert (await office.press(result_card(task), "None")).headline == "Already started"
    assert (await office.click(Action.ANSWER, f"{task.id}:7")).headline == "Not found"
    _, answer = await office.tasks()
    assert (answer.request.text, answer.parent_id, answer.author) == ("None", task.id, task.author)
    assert answer.reply_thread == root.post.id


async def test_thats_wrong_asks_for_an_example_and_is_the_clickers_task(office):
    await office.mention()
    task = await office.finish()
    form = await office.press(result_card(task), "That's wrong", by=BOB)
    assert (await office.submit(form, by=BOB, example=" ")).headline == "Nothing to do"
    await office.submit(form, by=BOB, example="slug('A') -> 'a'")
    _, fix = await office.tasks()
    assert (fix.request.text, fix.parent_id, fix.author) == ("slug('A') -> 'a'", task.id, BOB.id)


async def test_try_again_repeats_the_request_from_the_same_start(office):
    root = await office.mention()
    first = await office.finish()
    await office.mention("keep digits", under=root)
    failed = await office.finish(Result(verdict=Verdict.ERROR))
    await office.press(result_card(failed), "Try again")
    again = await office.last()
    assert (again.request, again.parent_id) == (failed.request, first.id)
    assert again.options.seed != failed.options.seed


async def test_a_declined_request_is_never_retried(office):
    await office.mention()
    task = await office.finish(Result(verdict=Verdict.DECLINED))
    assert (await office.click(Action.RETRY, task.id)).headline == "Declined"
    assert len(await office.tasks()) == 1


async def test_hints_first_keeps_the_code_behind_a_button(office):
    await office.command("config hints on", by=MOD)
    await office.mention()
    card = result_card(await office.finish())
    assert VERIFIED.code not in words(card)
    assert VERIFIED.code in words(await office.press(card, "Show the code"))


async def test_a_moderator_deletes_a_result_after_confirming(office):
    await office.mention()
    task = await office.finish()
    await office.posted(task, "card")
    asked = await office.press(result_card(task), "Delete", by=MOD)
    assert "Not your task" in words(await office.press(asked, "Yes, delete", by=BOB))
    assert office.chat.deleted == []
    await office.press(asked, "Yes, delete", by=MOD)
    assert office.chat.deleted == ["card"]


async def test_the_home_tab_lists_only_ones_own_tasks(office):
    await office.mention("write mine", at=SECRET)
    await office.mention("write his", by=BOB)
    home = await office.listener.home(DIRECT, (await office.mention("👍")).author)
    assert "write mine" in words(home) and "write his" not in words(home)
    await office.press(home, "Stop", at=DIRECT)
    assert [task.verdict for task in await office.tasks()] == [Verdict.STOPPED, None]


async def test_a_button_elsewhere_does_not_get_round_a_pause(office):
    await office.mention()
    task = await office.finish(Result(verdict=Verdict.ERROR))
    await office.command("pause", by=MOD)
    assert (await office.click(Action.RETRY, task.id, at=DIRECT)).headline == "Paused"
