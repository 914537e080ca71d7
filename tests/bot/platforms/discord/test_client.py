"""What the bot does on Discord, through discord.py and the local server."""

import asyncio

import pytest

from agentcoder.bot.core.card import Action, Button, Buttons, Card, Code, Text
from agentcoder.bot.core.errors import ChatError, UsageError
from agentcoder.bot.core.place import Person, Visibility
from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.platforms.discord.client import DiscordChat
from tests.bot.platforms.discord.conftest import place

CODE = "# area\ny = a**2 + b**2\n"
RESULT = Card(
    headline="Verified · area",
    tone="good",
    blocks=(
        Code(code=CODE, language="python"),
        Buttons(buttons=(Button(label="Save", action=Action.SAVE, target="t1"),)),
    ),
    files={"area.py": CODE, "test_area.py": "def test_é():\r\n    pass"},
)
WORKING = Card(headline="Working", tone="working")


@pytest.fixture
async def asked(server, chat):
    """A request, and the thread that the bot opened for it."""
    request = await server.mention("area")
    return request, await chat.open_thread(place(server), request.id, "area " * 50)


async def test_a_result_reaches_the_thread_with_its_exact_files(server, chat, asked):
    request, thread = asked
    await chat.post(thread, RESULT, key="result")
    [post] = server.posts(request)
    assert post.code == (CODE.rstrip(),)
    assert post.files == {name: text.encode() for name, text in RESULT.files.items()}
    assert post.buttons == ("Save",)


async def test_opening_a_thread_twice_gives_the_same_one(server, chat, asked):
    request, thread = asked
    assert await chat.open_thread(place(server), request.id, "area") == thread
    assert await chat.open_thread(thread, "1", "area") == thread


async def test_a_command_gets_a_message_to_start_its_thread_from(server, chat):
    thread = await chat.open_thread(place(server), None, "**area** @everyone")
    [opener] = server.posts()
    assert (opener.id, opener.text) == (thread.thread, "**area** @everyone")


async def test_a_repeat_finds_a_commands_thread_and_another_command_gets_its_own(server, chat):
    first, repeat, other = [await chat.open_thread(place(server), None, "area", key) for key in "aab"]
    assert first == repeat != other
    assert len(server.posts()) == 2


async def test_neither_posts_nor_edits_notify(server, chat, asked):
    request, thread = asked
    output = f"``` @everyone <@{server.id_of('bob')}> <!channel>"
    card = Card(headline=output, blocks=(Text(text=output), Code(code=output)))
    await chat.edit(thread, await chat.post(thread, card, key="progress"), card)
    [post] = server.posts(request)
    assert [code.replace("\u200b", "") for code in post.code] == [output]
    assert len(post.earlier) == 1
    assert server.notified == []


async def test_a_repeated_post_makes_no_copy_even_once_the_nonce_is_forgotten(server, chat, asked):
    request, thread = asked
    first = await chat.post(thread, RESULT, key="result")
    assert await chat.post(thread, RESULT, key="result") == first
    server.api.nonces.clear()
    assert await chat.post(thread, RESULT, key="result", again=True) == first
    assert await chat.post(thread, RESULT, key="another", again=True) != first
    assert len(server.posts(request)) == 2


async def test_a_deleted_post_is_gone_and_may_be_deleted_again(server, chat, asked):
    request, thread = asked
    posted = await chat.post(thread, RESULT, key="result")
    await chat.delete(thread, posted)
    await chat.delete(thread, posted)
    assert server.posts(request) == []


async def test_a_status_reaction_replaces_the_last(server, chat, asked):
    request, _ = asked
    for tone in ("working", "bad", "working", "good"):
        await chat.react(place(server), request.id, tone)
    assert server.current(request).reactions == ("✅",)


async def test_an_archived_thread_is_reopened_for_a_post_an_edit_or_a_reaction(server, chat, asked):
    request, thread = asked
    progress = await chat.post(thread, WORKING, key="progress")
    for act in (
        lambda: chat.edit(thread, progress, Card(headline="Done")),
        lambda: chat.react(thread, progress, "good"),
        lambda: chat.post(thread, RESULT, key="result"),
    ):
        await server.close_thread(request)
        await act()
        assert not server.thread(request)["thread_metadata"]["archived"]
    assert [(post.text[:4], post.reactions) for post in server.posts(request)] == [
        ("Done", ("✅",)),
        ("Veri", ()),
    ]


async def test_a_message_in_an_archived_thread_is_deleted(server, chat, asked):
    request, thread = asked
    result = await chat.post(thread, RESULT, key="result")
    await server.close_thread(request)
    await chat.delete(thread, result)
    assert server.posts(request) == []


@pytest.mark.parametrize("archived", [True, False])
async def test_a_locked_thread_is_named_and_not_tried_again(server, chat, asked, archived):
    request, thread = asked
    progress = await chat.post(thread, WORKING, key="progress")
    await server.close_thread(request, archived=archived, locked=True)
    for attempt in (chat.edit(thread, progress, WORKING), chat.post(thread, RESULT, key="result")):
        with pytest.raises(ChatError, match="thread is locked") as caught:
            await attempt
        assert caught.value.retry_after is None


async def deny(server, listener, *names):
    await server.permit("general", deny=names)
    await server.mention("marks the point where the bot knows", channel="help")
    while (await listener.next()).place.channel != server.id_of("help"):
        pass


async def test_a_missing_permission_is_named(server, chat, listener, asked):
    request, thread = asked
    await deny(server, listener, "Send Messages in Threads", "Add Reactions")
    with pytest.raises(ChatError, match="permission Send Messages in Threads in #general"):
        await chat.post(thread, WORKING, key="progress")
    with pytest.raises(ChatError, match="permission Add Reactions in #general"):
        await chat.react(place(server), request.id, "good")


async def test_without_threads_the_answer_goes_to_the_channel(server, chat, listener):
    request = await server.mention("area")
    await deny(server, listener, "Create Public Threads")
    for _ in range(2):
        assert await chat.open_thread(place(server), request.id, "area") == place(server)
    [note] = server.posts()
    assert "Create Public Threads" in note.text


async def test_without_attachments_the_files_are_inline(server, chat, listener, asked):
    request, thread = asked
    await deny(server, listener, "Attach Files")
    await chat.post(thread, RESULT, key="result")
    [post] = server.posts(request)
    assert post.code == (CODE.rstrip(), "def test_é():\n    pass")
    assert "Attach Files" in post.text


async def test_the_solved_tag_replaces_the_unsolved_one_and_needs_manage_threads(server, chat):
    post = await server.open_post("Area", "of a circle", tags=["Python", "Unsolved"])
    where = place(server, "forum", post.id)
    with pytest.raises(ChatError, match="Manage Threads in #forum"):
        await chat.mark_solved(where)
    await server.permit("forum", allow=["Manage Threads"])
    await server.close_thread(post)
    await chat.mark_solved(where)
    assert server.tags(post) == ["Python", "Solved"]


async def test_a_thread_outside_a_forum_has_nothing_to_mark(server, chat, asked):
    await chat.mark_solved(asked[1])
    assert not [call for call in server.api.calls if call[0] == "PATCH"]


async def test_history_holds_the_first_and_the_latest_messages(server, chat):
    first = await server.say("first")
    post = await server.open_post("Title", "first")
    for number in range(5):
        await server.reply(first, str(number), user="bob")
        await server.reply(post, str(number), user="bob")
    thread = place(server, thread=first.id)
    assert [post.text for post in await chat.history(thread, 3)] == ["first", "3", "4"]
    assert [post.text for post in await chat.history(thread, 50)] == ["first", *"01234"]
    in_forum = await chat.history(place(server, "forum", post.id), 50)
    assert [post.text for post in in_forum] == ["Title\n\nfirst", *"01234"]
    await server.permit("general", deny=["Read Message History"])
    assert await chat.history(thread, 50) == []


async def test_sharing_reaches_only_where_the_sharer_may_post(server, chat):
    ada, bob = (Person(id=server.id_of(name)) for name in ("ada", "bob"))
    here, secret = place(server), server.id_of("secret")
    elsewhere = server.world.add_channel(server.world.add_guild("others"), "theirs")["id"]
    assert (await chat.reach(here, ada, channel=secret)).visibility is Visibility.PRIVATE
    assert await chat.reach(here, bob, channel=server.id_of("help")) == place(server, "help")
    for channel in (secret, elsewhere, server.id_of("forum"), "../x", ""):
        assert await chat.reach(here, bob, channel=channel) is None
    for user in ("guest", "agentcoder"):
        assert await chat.reach(here, ada, user=server.id_of(user)) is None
    direct = await chat.reach(here, ada, user=bob.id)
    await chat.post(direct, RESULT, key="share")
    assert server.posts()[0].channel == server.world.direct(bob.id)["id"]
    server.api.closed_to_direct_messages.add(bob.id)
    with pytest.raises(ChatError, match="does not accept direct messages"):
        await chat.post(direct, RESULT, key="second share")


async def test_a_rate_limit_is_waited_out_and_an_outage_asks_for_another_try(server, chat, asked):
    request, thread = asked
    server.fail(429, times=2)
    await chat.post(thread, RESULT, key="result")
    server.fail(503)
    with pytest.raises(ChatError) as caught:
        await chat.post(thread, WORKING, key="progress")
    assert caught.value.retry_after
    assert [post.files["area.py"] for post in server.posts(request)] == [CODE.encode()]


async def test_a_burst_keeps_to_the_documented_rates(server, chat, asked):
    request, thread = asked
    server.enforce_rates(speed=25)
    await asyncio.gather(*(chat.post(thread, WORKING, key=str(number)) for number in range(12)))
    assert len(server.posts(request)) == 12


async def test_a_wrong_token_ends_the_run_with_the_fix(server, listener):
    chat = DiscordChat(parse_settings(server.env | {"DISCORD_TOKEN": "wrong"}))
    with pytest.raises(UsageError, match="Reset Token"):
        await chat.run(listener)
