from tests.bot.scenarios.helpers import BUGGY, BUGGY_BODY, Model
from tests.scripted import reading


async def test_verify_this_holds_posted_code_to_its_authors_words(chat, start):
    model = Model(read=[reading("fix")])  # the action outranks the reading
    await start(model)
    posted = await chat.say(f"This splits a list into batches.\n{BUGGY}", user="bob")
    await chat.act_on(posted, "Verify this")

    found = await chat.card("Bug found · batches", under=posted, files=True)
    assert "batches([], 3) gave [[]], expected []" in found.text
    assert BUGGY_BODY in found.files["batches.py"].decode() and not model.asked("repair")
    assert model.asked("write") and BUGGY_BODY not in "".join(model.asked("design", "write"))

    await chat.click(found, "Fix it")
    fixed = await chat.card("Verified · batches · fixed", under=posted, files=True)
    assert "batches([], 3) gave [[]], expected []" in fixed.text and "Fix it" not in fixed.buttons
    assert BUGGY_BODY not in fixed.files["batches.py"].decode()
