"""Any text gives a payload that Slack accepts, and that notifies nobody."""

from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View

from agentcoder.bot.core.card import Action, Button, Buttons, Card, Code, Field, Form, Mention, Step, Text
from agentcoder.bot.core.place import Place
from agentcoder.bot.platforms.slack import blocks, files, views
from tests.servers.slack.blockkit import check_message, check_view, nodes, pings, read, read_line

PLACE = Place(platform="slack", workspace="T1", channel="C1")
seeded = settings(derandomize=True, deadline=None, max_examples=60)

_TRAPS = st.sampled_from(
    ["<!channel>", "<@U1>", "@everyone", "```", "`", "&lt;", "*", "\n", " ", "😀", "\x01", "\r\n"]
)
_SHORT = st.lists(_TRAPS | st.text(max_size=5), max_size=6).map("".join)
TEXT = st.builds(lambda text, times: text * times, _SHORT, st.sampled_from([1, 1, 30, 3000]))
_TONE = st.sampled_from(list(blocks.MARKS))
_BUTTON = st.builds(Button, label=TEXT, target=st.sampled_from(["", "k3f9:1"]))
_BLOCK = st.one_of(
    st.builds(Text, text=TEXT, quiet=st.booleans()),
    st.builds(Code, code=TEXT, language=_SHORT),
    st.builds(Step, tone=_TONE, label=TEXT, text=TEXT),
    st.builds(Mention, text=TEXT, id=st.just("U1")),
    st.builds(lambda button, times: Buttons(buttons=(button,) * times), _BUTTON, st.sampled_from([0, 3, 30])),
)
_BODY = st.builds(
    lambda body, times: tuple(body * times), st.lists(_BLOCK, max_size=5), st.sampled_from([1, 1, 60])
)
CARDS = st.builds(Card, headline=TEXT, tone=_TONE, blocks=_BODY, footer=TEXT)


@seeded
@given(CARDS, TEXT)
def test_any_card_is_a_valid_and_silent_message(card, name):
    payload = blocks.message(card, {"U1": name})
    check_message(payload["blocks"])
    assert 0 < len(payload["text"].encode()) <= 4000
    assert pings(payload["text"], payload["blocks"], linked=payload["parse"] != "none") == []
    for block in payload["blocks"]:
        Block.parse(block).validate_json()


@seeded
@given(CARDS)
def test_any_card_is_a_valid_window(card):
    view = views.modal(card, PLACE, {})
    check_view(view)
    View(**view).validate_json()


@seeded
@given(TEXT, TEXT, st.sampled_from(["line", "text", "channel", "person"]))
def test_any_form_is_a_valid_window(label, initial, kind):
    field = Field(name="a", label=label, hint=label, initial=initial, kind=kind)
    view = views.modal(
        Form(title=label, submit=label, action=Action.ASK, target="t", fields=(field,)), PLACE, {}
    )
    check_view(view)
    View(**view).validate_json()


@seeded
@given(TEXT)
def test_a_file_shown_inline_is_whole(text):
    payloads = [blocks.message(card, {})["blocks"] for card in files.inline("a.py", f"#{text}")]
    for payload in payloads:
        check_message(payload)
    assert "".join(map(read_line, nodes(payloads, "rich_text_preformatted"))) == f"#{text}"


def test_code_is_highlighted_and_unchanged():
    code = "# area\ny = a**2 + b**2 < c & d"
    [shown] = nodes(
        blocks.message(Card(headline="h", blocks=(Code(code=code, language="python"),)), {}),
        "rich_text_preformatted",
    )
    assert (shown["language"], read_line(shown)) == ("python", code)


def test_long_code_gives_way_to_the_rest_and_says_so():
    stop = Buttons(buttons=(Button(label="Stop", action=Action.STOP, target="t"),))
    card = Card(headline="h", blocks=(Code(code="x = 1\n" * 5000), Text(text="All 11 tests pass."), stop))
    payload = blocks.message(card, {})["blocks"]
    [shown] = map(read_line, nodes(payload, "rich_text_preformatted"))
    assert read(payload).endswith(
        f"x = 1\n\nShortened by {30_000 - len(shown):,} characters\nAll 11 tests pass."
    )
    assert payload[-1]["elements"][0]["text"]["text"] == "Stop"


def test_a_person_appears_by_name_and_never_as_a_link():
    card = Card(headline="h", blocks=(Mention(text="Shared by", kind="person", id="U1"),))
    assert read(blocks.message(card, {"U1": "Ada"})["blocks"]) == "h\nShared by Ada"


def test_small_print_and_labels_are_cut_to_fit():
    wide = Buttons(buttons=(Button(label="x" * 100, action=Action.STOP, target="t"),))
    for body in (
        (Text(text="x" * 3000, quiet=True),) * 10,
        (wide,),
        (Buttons(buttons=wide.buttons * 25),) * 20,
    ):
        check_message(blocks.message(Card(headline="h", blocks=body), {})["blocks"])
