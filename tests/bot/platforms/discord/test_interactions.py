"""Commands, buttons and forms."""

import asyncio

import pytest

from agentcoder.bot.core.card import Action, Button, Buttons, Card, Field, Form
from agentcoder.bot.core.incoming import Upload
from agentcoder.bot.platforms.discord import interactions
from tests.bot.platforms.discord.conftest import connected, place

NOTE = Card(headline="Noted", files={"a.py": "x = 1\n"})
FORM = Form(
    title="Share this snippet with a channel or with one person",
    action=Action.SHARE,
    target="s:1",
    fields=(
        Field(name="note", label="Note", kind="text", initial="Look", hint="Why " * 50),
        Field(name="channel", label="Channel", kind="channel", required=False),
        Field(name="person", label="Person", kind="person", required=False),
    ),
)
CHOICES = Card(
    headline="Which?",
    blocks=(
        Buttons(buttons=tuple(Button(label=label, action=Action.ANSWER, target="t:0") for label in "AB")),
    ),
)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a busy machine, a prompt listener must not count as a slow one."""
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 30)


async def test_each_subcommand_arrives_by_name_and_its_response_is_private(server, chat, listener):
    listener.response = NOTE
    bob = server.id_of("bob")
    typed = ["ask sort a list", "ask", "help", "usage", "stop", "config", "config pickup auto", "search lru"]
    for text in (*typed, "pause", "resume", f"block {bob}", f"unblock {bob}"):
        response = await server.command(text, user="mod")
        command = await listener.next()
        assert f"{command.name} {command.text}".strip() == text
        assert (command.place, command.author.moderator) == (place(server), True)
        assert (response.text, response.files) == ("Noted", {"a.py": b"x = 1\n"})
    assert server.posts() == []


async def test_a_command_brings_its_file_and_may_have_no_response(server, chat, listener):
    assert await server.command("ask fix this", channel="dm", file=("a.py", b"x")) is None
    command = await listener.next()
    assert (command.uploads[0].data, command.place.workspace) == (b"x", server.workspace)


async def test_a_message_action_brings_the_message_even_without_the_intent(server, listener):
    server.message_content = False
    async with connected(server, listener):
        code = await server.say("```def f(): pass```", user="bob")
        for label, name in (("Fix and verify", "fix"), ("Write tests", "test")):
            await server.act_on(code, label)
            command = await listener.next()
            assert (command.name, command.about.text) == (name, "```\ndef f(): pass\n```")


async def test_a_message_action_on_a_card_brings_its_files(server, chat, listener):
    await chat.post(place(server), NOTE, key="k")
    await server.act_on(server.posts()[0], "Write tests")
    assert (await listener.next()).about.uploads == (Upload(name="a.py", data=b"x = 1\n"),)


async def test_autocomplete_offers_as_many_names_as_discord_takes(server, chat):
    assert await server.suggestions("search lru") == [f"lru_{number}" for number in range(25)]
    assert await server.suggestions("search " + "x" * 100) == []


async def test_buttons_and_forms_work_after_a_restart(server, listener):
    async with connected(server, listener) as chat:
        await chat.post(place(server), CHOICES, key="k")
        listener.response = FORM
        form = await server.click(server.posts()[0], "A")
        assert (await listener.next()).values is None
    listener.response = None
    async with connected(server, listener):
        assert await server.click(server.posts()[0], "B", user="bob") is None
        click = await listener.next()
        assert (click.action, click.target, click.author.name) == (Action.ANSWER, "t:0", "bob")
        await server.submit(form, channel=server.id_of("help"))
        click = await listener.next()
    assert (click.action, click.target) == (Action.SHARE, "s:1")
    assert click.values == {"note": "Look", "channel": server.id_of("help"), "person": ""}


async def test_a_slow_response_is_deferred_and_a_slow_form_waits_behind_a_button(
    server, chat, listener, monkeypatch
):
    monkeypatch.setattr(interactions, "PATIENCE_SECONDS", 0)
    listener.before = lambda: server.until(
        lambda: all(e.responded for e in server.interactions.exchanges.values())
    )
    listener.response = NOTE
    assert (await server.command("help")).files == {"a.py": b"x = 1\n"}
    listener.response = FORM
    form = await server.click(await server.command("ask"), "Open the form")
    assert list(form.fields) == ["note", "channel", "person"]


async def test_a_form_in_response_to_a_form_waits_behind_a_button(server, chat, listener):
    listener.response = FORM
    response = await server.submit(await server.command("ask"))
    assert (await server.click(response, "Open the form")).fields["note"] == "Look"


async def test_a_failure_gets_a_sentence(server, chat, listener):
    listener.before = lambda: asyncio.to_thread(int, "not a number")
    assert "Please try again" in (await server.command("help")).text


async def test_no_task_starts_where_its_result_could_not_be_posted(server, chat, listener):
    await server.permit("general", deny=["Send Messages"])
    assert "Send Messages in #general" in (await server.command("ask sort a list")).text
    await server.command("help")
    assert (await listener.next()).name == "help"


async def test_no_task_starts_in_a_private_thread_until_the_bot_is_in_it(server, chat, listener):
    thread = server.open_private_thread()
    assert "Mention me here" in (await server.command("ask sort a list", under=thread)).text
    await server.mention("hello", under=thread)
    assert (await listener.next()).post.text == "hello"
    await server.command("ask sort a list", under=thread)
    assert (await listener.next()).place.thread == thread.id


async def test_a_channel_whose_name_discord_hides_goes_unnamed(server, chat):
    await server.permit("general", deny=["View Channel"])
    assert "View Channel, Send Messages in that channel." in (await server.command("ask sort a list")).text
