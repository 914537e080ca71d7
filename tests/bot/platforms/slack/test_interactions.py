import pytest

from agentcoder.bot.core.card import Action, Button, Buttons, Card, Code, Field, Form
from agentcoder.bot.platforms.slack import responses
from tests.bot.platforms.slack.conftest import thread_of

pytestmark = pytest.mark.usefixtures("chat")

BUTTONS = Buttons(
    buttons=tuple(Button(label=f"Option {n}", action=Action.ANSWER, target=f"t:{n}") for n in (0, 1))
)
CARD = Card(headline="Pick", blocks=(BUTTONS,))
FORM = Form(
    title="Share",
    action=Action.SHARE,
    target="t",
    fields=(
        Field(name="note", label="Note", kind="text", initial="hi"),
        Field(name="channel", label="Channel", kind="channel"),
        Field(name="person", label="Person", kind="person", required=False),
    ),
)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a busy machine, a prompt listener must not count as a slow one."""
    monkeypatch.setattr(responses, "PATIENCE_SECONDS", 20)


@pytest.fixture
def slow_down(slack, heard, monkeypatch):
    """From this call on, the listener responds only once the person has been told to wait."""
    shown = slack.state.responses[slack.id_of("ada")]

    def start():
        monkeypatch.setattr(responses, "PATIENCE_SECONDS", 0)
        heard.before = lambda: slack.until(lambda: shown and "Working" in str(shown[-1]["blocks"]))

    return start


async def test_a_command_is_decoded_and_answered_in_private(slack, heard):
    heard.response = Card(headline="Done")
    response = await slack.command("block <@U0BOB> if a < b")
    assert (heard.commands[0].text, response.text, slack.posts()) == ("block @U0BOB if a < b", "Done", [])


async def test_a_command_where_the_bot_cannot_reply_asks_for_an_invitation(slack, heard):
    slack.state.channel("secret")["is_member"] = False
    response = await slack.command("sort a list", channel="secret")
    assert "/invite" in response.text
    assert (response.code, heard.commands) == (("sort a list",), [])
    slack.state.channel("secret")["is_member"] = True
    await slack.command("sort a list", channel="secret")
    assert len(heard.commands) == 1


async def test_a_message_action_carries_the_message(slack, heard):
    posted = await slack.say("```x = 1```", user="bob", files={"a.py": b"y = 2"})
    await slack.act_on(posted, "Write tests")
    [command] = heard.commands
    assert (command.name, command.author.name, command.about.author_id) == ("test", "ada", slack.id_of("bob"))
    assert (command.about.text, command.about.uploads[0].data) == ("```\nx = 1\n```", b"y = 2")


async def test_each_click_reads_the_rights_afresh(slack, chat, heard):
    asked = await slack.say("hi")
    await chat.post(thread_of(slack, asked), CARD, key="k")
    await slack.click(slack.posts()[0], "Option 0", user="mod")
    slack.state.user("mod")["is_admin"] = False
    await slack.click(slack.posts()[0], "Option 1", user="mod")
    assert [
        (click.action, click.target, click.author.moderator, click.place.thread) for click in heard.clicks
    ] == [
        (Action.ANSWER, "t:0", True, asked.id),
        (Action.ANSWER, "t:1", False, asked.id),
    ]


async def test_a_form_comes_back_with_its_values_and_its_place(slack, heard):
    heard.response = FORM
    form = await slack.command("", channel="secret")
    heard.response = Card(headline="Shared")
    assert (await slack.submit(form, channel="C0HELP")).text == "Shared"
    [click] = heard.clicks
    assert click.values == {"note": "hi", "channel": "C0HELP", "person": ""}
    assert (click.action, click.target, click.place) == (Action.SHARE, "t", heard.commands[0].place)


async def test_a_long_response_opens_a_window_whose_buttons_work(slack, heard):
    code = "x = 1\n" * 3000
    heard.response = Card(headline="Details", blocks=(Code(code=code), BUTTONS))
    window = await slack.command("details")
    assert window.code == (code,)
    heard.response = FORM
    assert (await slack.click(window, "Option 1")).title == "Share"


async def test_the_files_of_a_response_go_to_direct_messages(slack, heard):
    heard.response = Card(headline="Code", files={"a.py": "x = 1\n"})
    assert "direct messages" in (await slack.command("show")).text
    await slack.card(files=True)
    assert [(post.channel, post.files) for post in slack.posts()] == [("D0ADA", {"a.py": b"x = 1\n"})]


async def test_the_home_tab_is_shown_and_redrawn_after_a_click(slack, heard):
    heard.home_card = CARD
    home = await slack.home()
    heard.home_card, heard.response = Card(headline="Nothing running"), Card(headline="Stopped")
    assert (await slack.click(home, "Option 0")).text == "Stopped"
    await slack.until(lambda: "Nothing running" in str(slack.state.homes[slack.id_of("ada")]))


async def test_a_slow_form_and_its_slow_result_each_fill_a_window_that_says_to_wait(slack, heard, slow_down):
    slow_down()
    heard.response = FORM
    form = await slack.command("share")
    heard.response = Card(headline="Not shared", tone="bad")
    assert "Not shared" in (await slack.submit(form, channel="C0HELP")).text
    assert not slack.state.responses[slack.id_of("ada")][-1].get("clear_on_close")  # back to the form
    heard.response = Card(headline="Shared", files={"a.py": "x = 1\n"})
    assert "Shared" in (await slack.submit(form, channel="C0HELP")).text
    assert slack.state.responses[slack.id_of("ada")][-1]["clear_on_close"]
    assert (await slack.card(files=True)).channel == "D0ADA"
    heard.response = None
    assert await slack.command("stop") is None


async def test_a_slow_failure_gets_a_sentence_and_its_message_is_not_logged(slack, heard, slow_down, caplog):
    slow_down()
    wait = heard.before

    async def fail():
        await wait()
        raise ValueError("a private matter")

    heard.before = fail
    assert "Please try again" in (await slack.command("help")).text
    assert caplog.messages == ["Could not take a Slack event: ValueError"]


async def test_a_late_card_goes_to_the_conversation_if_its_window_was_closed(
    slack, heard, slow_down, monkeypatch
):
    monkeypatch.setattr(responses, "FILL_TRIES", 1)
    slow_down()
    wait = heard.before

    async def close():
        await wait()
        slack.state.modals.clear()

    heard.before, heard.response = close, Card(headline="Not allowed")
    response = await slack.command("help")
    assert (response.text, response.channel) == ("Not allowed", "C0GENERAL")


@pytest.mark.parametrize("slow", [False, True])
async def test_a_full_stack_of_windows_has_its_top_replaced(slack, heard, slow_down, slow):
    heard.response = Card(headline="Details", blocks=(Code(code="x = 1\n" * 3000), BUTTONS))
    window = await slack.command("details")
    if slow:
        slow_down()
    for _ in range(3):
        window = await slack.click(window, "Option 0")
    heard.response = FORM
    form = await slack.click(window, "Option 0")
    heard.response = Card(headline="Not shared", tone="bad")
    assert "Not shared" in (await slack.submit(form, channel="C0HELP")).text
    assert [depth for _, depth, _ in slack.state.modals.values()] == [1, 2, 3]
