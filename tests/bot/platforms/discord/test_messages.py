"""What people type on Discord, as the listener hears it."""

import pytest

from agentcoder.bot.core.card import Card, Code
from agentcoder.bot.core.incoming import MAX_UPLOAD_BYTES, Upload, UploadProblem
from agentcoder.bot.core.place import Visibility
from agentcoder.bot.platforms.discord import messages
from tests.bot.platforms.discord.conftest import connected, place

pytestmark = pytest.mark.usefixtures("chat")


async def heard_nothing(server, listener):
    """Events arrive in order, so whatever came before would be heard before this."""
    marker = await server.mention("marker", channel="secret")
    return (await listener.next()).post.id == marker.id


async def test_a_mention_arrives_with_its_place_and_author(server, listener):
    sent = await server.say(
        f"<@{server.id_of('agentcoder')}>\xa0ask <@!{server.id_of('bob')}> in <#{server.id_of('help')}>"
    )
    message = await listener.next()
    assert (message.post.id, message.post.text) == (sent.id, "ask @bob in #help")
    assert (message.place, message.addressed, message.opens_topic) == (place(server), True, True)
    assert server.id_of("devs") in message.author.roles
    assert (message.author.name, message.author.moderator) == ("ada", False)


async def test_private_channels_and_moderators_are_known_by_their_permissions(server, listener):
    await server.mention("hello", user="mod", channel="secret")
    message = await listener.next()
    assert (message.place.visibility, message.author.moderator) == (Visibility.PRIVATE, True)


async def test_only_the_bots_own_role_counts_as_a_mention(server, listener):
    for text, expected in (
        (f"<@&{server.id_of('agentcoder in team')}> write fizzbuzz", (True, "write fizzbuzz")),
        (f"<@&{server.id_of('devs')}> write fizzbuzz", (False, "@devs write fizzbuzz")),
        ("@everyone write fizzbuzz", (False, "@everyone write fizzbuzz")),
    ):
        await server.say(text, mention_everyone="@everyone" in text)
        message = await listener.next()
        assert (message.addressed, message.post.text) == expected


async def test_files_arrive_as_bytes_or_with_their_problem(server, listener):
    files = {
        "a.py": b"\xff\xfex\0",
        "big.txt": b"x" * (MAX_UPLOAD_BYTES + 1),
        "shot.png": b"\x89PNG" * 200_000,
        "shot.tiff": b"\x89PNG",
    }
    expired = server.world.attach(server.url, "old.py", b"x")
    server.world.files.clear()
    await server.mention("", files=files, message_snapshots=[{"message": forwarded("", [expired])}])
    assert (await listener.next()).post.uploads == (
        Upload(name="a.py", data=files["a.py"]),
        Upload(name="big.txt", problem=UploadProblem.TOO_LARGE),
        Upload(name="shot.png", data=files["shot.png"]),
        Upload(name="shot.tiff", problem=UploadProblem.BINARY),
        Upload(name="old.py", problem=UploadProblem.UNREACHABLE),
    )


def forwarded(content, attachments=()):
    times = {"timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None}
    return {"type": 0, "content": content, "embeds": [], "attachments": attachments, **times}


async def test_a_forwarded_message_counts_as_typed(server, listener):
    await server.say("", channel="dm", message_snapshots=[{"message": forwarded("write fizzbuzz")}])
    assert (await listener.next()).post.text == "write fizzbuzz"


async def test_a_reply_carries_what_it_answers_and_addresses_the_bot_if_that_is_the_bots(
    server, chat, listener
):
    code = await server.say("```py\nx = 1```", user="bob", files={"a.py": "y"})
    await listener.next()
    await server.say("why?", reply_to=code)
    reply = await listener.next()
    assert (reply.addressed, reply.opens_topic) == (False, False)
    assert (reply.replied_to.text, reply.replied_to.uploads[0].data) == ("```py\nx = 1\n```", b"y")
    await chat.post(place(server), Card(headline="Verified", blocks=(Code(code="z = 2"),)), key="k")
    await server.say("why?", reply_to=server.posts()[0])
    reply = await listener.next()
    assert reply.addressed and reply.replied_to.from_bot and "z = 2" in reply.replied_to.text


async def test_a_direct_message_belongs_to_a_served_server_of_its_author(server, listener):
    await server.say("hello", channel="dm")
    message = await listener.next()
    assert (message.place.workspace, message.place.visibility) == (server.workspace, Visibility.DIRECT)
    assert message.addressed and not message.author.outsider
    await server.say("hello", channel="dm", user="guest")
    assert (await listener.next()).author.outsider
    listener.served = set()
    await server.say("hello", channel="dm", user="bob")
    assert (await listener.next()).author.outsider


async def test_a_forum_post_opens_a_topic_with_its_title_and_its_replies_do_not(server, listener):
    post = await server.open_post("Reverse a list", "in place")
    await server.reply(post, "me too", user="bob")
    first, second = await listener.next(), await listener.next()
    assert (first.post.text, first.opens_topic) == ("Reverse a list\n\nin place", True)
    assert (second.post.text, second.opens_topic) == ("me too", False)
    assert first.place == second.place == place(server, "forum", post.id)


async def test_talk_that_is_not_wanted_notices_and_bots_are_not_passed_on(server, listener):
    await server.mention("pinned", type=6)
    await server.say("a loop", user="agentcoder", mention=True)
    listener.wanted = False
    await server.say("lunch?")
    assert await heard_nothing(server, listener)


async def test_a_message_with_a_file_is_not_overtaken(server, listener):
    start = await server.say("start")
    await listener.next()
    await server.reply(start, "first", files={"a.py": "x"})
    await server.reply(start, "second")
    assert [(await listener.next()).post.text for _ in range(2)] == ["first", "second"]


@pytest.mark.parametrize("channel", ["general", "dm"])
async def test_edits_and_deletions_name_the_same_place(server, listener, channel):
    sent = await server.mention("one", channel=channel)
    where = (await listener.next()).place
    await server.edit(sent, "two")
    await server.delete(sent)
    kind, edited = await listener.next()
    assert (kind, edited.place, edited.post.text) == ("edit", where, "two")
    assert await listener.next() == ("delete", where, sent.id)


async def test_deleting_a_forum_post_deletes_its_request(server, listener):
    post = await server.open_post("Reverse a list", "in place")
    await listener.next()
    await server.gateway.send("THREAD_DELETE", server.world.channels.pop(post.id))
    assert await listener.next() == ("delete", place(server, "forum", post.id), post.id)


async def test_a_new_thread_is_no_edit_of_its_message(server, chat, listener):
    sent = await server.mention("one")
    await listener.next()
    await chat.open_thread(place(server), sent.id, "one")
    assert await heard_nothing(server, listener)


async def test_where_the_bot_cannot_write_it_says_so_directly(server, listener):
    await server.permit("general", deny=["Send Messages"])
    await server.mention("write fizzbuzz")
    note = await server.card("I lack the permission Send Messages in #general")
    assert note.channel == server.world.direct(server.id_of("ada"))["id"]
    assert await heard_nothing(server, listener)


async def test_nothing_is_lost_or_repeated_when_the_socket_drops(server, listener):
    await server.drop_sockets()
    sent = await server.mention("while away")
    assert (await listener.next()).post.id == sent.id
    assert await heard_nothing(server, listener)
    assert len(server.gateway.sessions) == 1


async def test_a_failing_store_is_tried_again_and_then_admitted(server, listener, monkeypatch):
    monkeypatch.setattr(messages, "FIRST_PAUSE", 0)
    failures = [OSError("down")] * (messages.TRIES + 1)

    async def fail():
        if failures:
            raise failures.pop()

    listener.before = fail
    await server.mention("lost")
    await server.card("Please send it again")
    await server.mention("taken")
    assert (await listener.next()).post.text == "taken"


class TestAtStart:
    @pytest.fixture
    def chat(self):
        """These tests connect the bot themselves."""

    async def test_what_was_asked_during_a_restart_is_picked_up_once(self, server, listener):
        async with connected(server, listener) as chat:
            before = await server.mention("before")
            await listener.next()
            await chat.open_thread(place(server), before.id, "before")
        await server.mention("meanwhile", user="mod")
        await server.reply(before, "and in a thread")
        async with connected(server, listener):
            heard = [await listener.next(), await listener.next()]
            assert await heard_nothing(server, listener)
        assert [(m.post.text, m.author.moderator) for m in heard] == [
            ("meanwhile", True),
            ("and in a thread", False),
        ]

    async def test_a_request_that_a_later_one_overtook_before_a_crash_is_picked_up(self, server, listener):
        async with connected(server, listener) as chat:
            await server.mention("slow", user="bob")
            quick = await server.mention("quick")
            await listener.next(), await listener.next()
            await chat.open_thread(place(server), quick.id, "quick")
        async with connected(server, listener):
            assert (await listener.next()).post.text == "slow"
            assert await heard_nothing(server, listener)

    async def test_without_the_intent_what_addresses_the_bot_still_arrives(self, server, listener):
        server.message_content = False
        async with connected(server, listener):
            await server.open_post("A title alone", "would be half a request")
            await server.say("unreadable")
            await server.mention("mention", files={"a.py": "x"})
            assert (await listener.next()).post.uploads[0].data == b"x"
            await server.say("direct", channel="dm")
            assert (await listener.next()).post.text == "direct"
            await server.say(f"<@&{server.id_of('agentcoder in team')}> write fizzbuzz")
            await server.card("Message Content Intent")
            assert await heard_nothing(server, listener)
