import pytest
from hypothesis import HealthCheck, given, settings

from agentcoder.bot.core.card import Card, Code, Mention
from agentcoder.bot.core.errors import ChatError
from agentcoder.bot.core.place import Person, Visibility
from tests.bot.platforms.slack.conftest import thread_of
from tests.bot.platforms.slack.test_blocks import TEXT

FILES = {"area.py": "y = a**2\r\n# é\n", "test_area.py": "assert True\n" * 1000}
RESULT = Card(headline="Verified", blocks=(Code(code="y = a**2"),), files=FILES)
BYTES = {name: text.encode() for name, text in FILES.items()}


@pytest.fixture
async def asked(slack, chat):
    return await slack.say("write area")


@pytest.fixture
def thread(slack, asked):
    return thread_of(slack, asked)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(text=TEXT)
async def test_any_text_is_posted_and_edited_with_its_file_byte_exact(slack, chat, thread, text):
    card = Card(headline=text, blocks=(Code(code=text),), files={"a.py": f"{text}\n"})
    await chat.edit(thread, await chat.post(thread, card, key="k"), card)
    assert slack.posts()[-1].files == {"a.py": f"{text}\n".encode()}


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("method", ["chat.postMessage", "files.completeUploadExternal"])
async def test_a_second_try_leaves_one_card_with_its_files(slack, chat, thread, method, after):
    await chat.post(thread, RESULT, key="earlier")
    slack.fail(500, methods=[method], after=after)
    with pytest.raises(ChatError) as failure:
        await chat.post(thread, RESULT, key="k")
    assert failure.value.retry_after
    id_ = await chat.post(thread, RESULT, key="k", again=True)
    assert [post.files for post in slack.posts()] == [BYTES, BYTES]
    assert slack.posts()[1].id == id_


async def test_a_rate_limit_says_how_long_to_wait(slack, chat, thread):
    slack.enforce_rates(speed=0.01)
    with pytest.raises(ChatError) as failure:
        for n in range(10):
            await chat.post(thread, Card(headline="hi"), key=str(n))
    assert failure.value.throttled
    assert failure.value.retry_after > 10


async def test_a_refusal_names_its_fix_and_is_final(slack, chat, thread):
    slack.state.channel("general")["is_member"] = False
    with pytest.raises(ChatError, match="/invite") as failure:
        await chat.post(thread, RESULT, key="k")
    assert failure.value.retry_after is None


async def test_where_uploads_are_off_the_files_come_inline_and_once(slack, chat, thread):
    slack.state.uploads_allowed = False
    id_ = await chat.post(thread, RESULT, key="k")
    await chat.post(thread, RESULT, key="k", again=True)
    _, code, *tests = slack.posts()
    assert code.code == (FILES["area.py"],)
    assert "".join(part.code[0] for part in tests) == FILES["test_area.py"]
    await chat.delete(thread, id_)
    assert slack.posts() == []


async def test_an_empty_file_is_named_and_the_others_are_uploaded(slack, chat, thread):
    await chat.post(thread, Card(headline="h", files={"__init__.py": "", **FILES}), key="k")
    card, note = slack.posts()
    assert (card.files, note.text) == (BYTES, "__init__.py\nThis file is empty.")


@pytest.mark.parametrize("threaded", [True, False])
async def test_deleting_a_card_takes_its_files_and_no_others(slack, chat, thread, threaded):
    place = thread if threaded else thread.model_copy(update={"thread": None})
    first, second, third = [await chat.post(place, RESULT, key=key) for key in "abc"]
    await chat.edit(place, second, RESULT)
    await chat.delete(place, second)
    await chat.delete(place, second)
    assert [(post.id, post.files) for post in slack.posts()] == [(first, BYTES), (third, BYTES)]
    assert len(slack.state.files) == 4


async def test_a_command_gets_one_thread_of_its_own(slack, chat, thread):
    channel = thread.model_copy(update={"thread": None})
    opened = await chat.open_thread(channel, None, "ada asked")
    assert await chat.open_thread(channel, None, "ada asked") == opened
    assert await chat.open_thread(channel, None, "ada asked", "another task") != opened
    await chat.post(opened, RESULT, key="k")
    assert await chat.open_thread(channel, None, "ada asked") != opened


async def test_a_reaction_replaces_the_last(slack, chat, asked, thread):
    for tone in ("working", "bad", "working", "good", "good"):
        await chat.react(thread, asked.id, tone)
    assert slack.current(asked).reactions == ("✅",)


async def test_a_person_is_named_without_being_notified(slack, chat, thread):
    mention = Mention(text="Asked by", kind="person", id=slack.id_of("bob"))
    await chat.post(thread, Card(headline="h", blocks=(mention,)), key="k")
    assert slack.posts()[0].text == "h\nAsked by bob"


async def test_history_has_the_first_and_the_latest_of_a_long_thread(slack, chat, thread):
    for n in range(120):
        slack.state.add(thread.channel, thread.thread, user=slack.id_of("bob"), text=str(n))
    await chat.post(thread, Card(headline="hello"), key="k")
    posts = await chat.history(thread, 3)
    assert [(post.text, post.from_bot) for post in posts] == [
        ("write area", False),
        ("119", False),
        ("*hello*", True),
    ]
    slack.state.scopes.remove("channels:history")
    assert await chat.history(thread, 3) == []


async def test_a_person_reaches_only_where_they_may_post(slack, chat, thread):
    ada, bob = Person(id=slack.id_of("ada")), Person(id=slack.id_of("bob"))
    secret = slack.id_of("secret")
    slack.state.channel("help")["properties"] = {"posting_restricted_to": {"type": ["admin"]}}
    assert (await chat.reach(thread, ada, channel=secret)).visibility is Visibility.PRIVATE
    assert (await chat.reach(thread, ada, user=bob.id)).visibility is Visibility.DIRECT
    assert await chat.reach(thread, bob, channel=secret) is None
    assert await chat.reach(thread, ada, channel=slack.id_of("help")) is None
    assert await chat.reach(thread, ada, channel="C0NOWHERE") is None
    assert await chat.reach(thread, ada, user=slack.id_of("guest")) is None
    assert await chat.reach(thread.model_copy(update={"workspace": "T0OTHER"}), ada, channel=secret) is None
