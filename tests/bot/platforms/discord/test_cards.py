"""Any card or form gives a payload that Discord takes, with its text inert and its files exact."""

import io
import zipfile

from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.bot.core.card import Action, Button, Buttons, Card, Code, Field, Form, Mention, Step, Text
from agentcoder.bot.platforms.discord.cards import FULL_TEXT, read_custom_id, render
from agentcoder.bot.platforms.discord.forms import modal
from tests.bot.platforms.discord.conftest import place
from tests.servers.discord import limits, screen
from tests.servers.discord.world import LAYOUT

seeded = settings(max_examples=60)

TRAPS = [
    "```",
    "`",
    "@everyone",
    "@here",
    "<@123>",
    "<@&4>",
    "**",
    "_",
    "||",
    "\\",
    "\n",
    "\r\n",
    "# ",
    "-# ",
    "> ",
]
TRAPS += ["[a](https://example.com)", "😀", "\u202e", "\x00", " ", "1. ", "def f(x):", "é"]
short = st.lists(st.sampled_from(TRAPS) | st.text(max_size=4), max_size=6).map("".join)
texts = st.builds(lambda text, times: text * times, short, st.sampled_from([1, 1, 1, 30, 900]))
tones = st.sampled_from(["good", "bad", "unsure", "working", "neutral"])
targets = st.sampled_from(["", "t:0", "x" * 60])
buttons = st.builds(Button, label=texts, action=st.sampled_from(Action), target=targets)
blocks = st.one_of(
    st.builds(Text, text=texts, quiet=st.booleans()),
    st.builds(Code, code=texts, language=short),
    st.builds(Step, tone=tones, label=texts, text=texts),
    st.builds(Mention, text=texts, kind=st.sampled_from(["person", "channel"]), id=st.just("123") | short),
    st.builds(Buttons, buttons=st.lists(buttons, max_size=7).map(tuple)),
)
names = st.from_regex(r"[a-z_é ]{1,6}\.py", fullmatch=True)
cards = st.builds(
    Card,
    headline=texts,
    tone=tones,
    blocks=st.builds(
        lambda some, times: tuple(some * times), st.lists(blocks, max_size=5), st.sampled_from([1, 1, 20])
    ),
    files=st.dictionaries(names, texts, max_size=11),
    footer=texts,
)
kinds = st.sampled_from(["line", "text", "channel", "person"])
fields = st.builds(
    Field, name=names, label=texts, kind=kinds, initial=texts, hint=texts, required=st.booleans()
)


def payload(card, **options):
    view, files = render(card, **options)
    body = {"content": "", "flags": LAYOUT, "components": view.to_components()}
    return body, {file.filename: file.fp.read() for file in files}


def unpacked(files):
    if "files.zip" not in files:
        return {name: data for name, data in files.items() if name != FULL_TEXT}
    with zipfile.ZipFile(io.BytesIO(files["files.zip"])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def exact(card):
    return {name: text.encode() for name, text in card.files.items()}


@seeded
@given(cards, st.booleans())
def test_any_card_fits_and_is_inert_and_keeps_its_files(card, attach):
    body, files = payload(card, attach=attach)
    limits.check_message(body, files)
    assert screen.live_markup(body) == []
    assert unpacked(files) == (exact(card) if attach else {})
    assert all(read_custom_id(button["custom_id"]) for button in screen.buttons(body))


async def test_any_card_is_taken_as_a_post_and_as_an_edit_and_notifies_nobody(server, chat):
    examples = []
    settings(max_examples=12)(given(cards)(lambda card: examples.append(card)))()
    for number, card in enumerate(examples):
        await chat.edit(place(server), await chat.post(place(server), card, key=str(number)), card)
    assert [unpacked(post.files) for post in server.posts()] == [exact(card) for card in examples]
    assert server.notified == []


@seeded
@given(short.filter(lambda text: text.replace("\n", "").isprintable() and text.strip()))
def test_short_text_reads_as_it_was_given(text):
    body, _ = payload(Card(headline="Title", blocks=(Text(text=text),)))
    assert screen.text(body) == f"Title\n{text.strip()}"


@settings(max_examples=20)
@given(texts, st.lists(fields, min_size=1, max_size=5, unique_by=lambda field: field.name))
def test_any_form_fits(title, fields):
    data = modal(Form(title=title, action=Action.SHARE, target="x" * 60, fields=tuple(fields))).to_dict()
    limits.check_modal(data)
    limits.check_against_spec(
        "POST", "/interactions/{interaction_id}/{interaction_token}/callback", {"type": 9, "data": data}
    )
    assert read_custom_id(data["custom_id"]) == (Action.SHARE, "x" * 60)


def test_long_code_gives_way_to_the_verdict_and_points_to_its_file():
    code = "".join(f"line_{number} = {number}\n" for number in range(400))
    evidence = Text(text="11 tests pass.")
    body, files = payload(Card(headline="Verified", blocks=(Code(code=code), evidence), files={"a.py": code}))
    assert files == {"a.py": code.encode()}
    assert screen.text(body).endswith("The code (400 lines) is in the attached `a.py`.\n11 tests pass.")


def test_what_does_not_fit_is_attached_and_the_latest_steps_and_the_button_stay():
    steps = [Step(tone="bad", label=f"Round {number}", text="x" * 200) for number in range(100)]
    stop = Buttons(buttons=(Button(label="Stop", action=Action.STOP, target="t"),))
    body, files = payload(Card(headline="Working", blocks=(*steps, stop)))
    assert "Round 99" in screen.text(body) and FULL_TEXT in screen.text(body)
    assert [button["label"] for button in screen.buttons(body)] == ["Stop"]
    assert files[FULL_TEXT].count(b"x" * 200) == 100


def test_one_long_text_is_cut_and_attached():
    body, files = payload(Card(headline="h", blocks=(Text(text="x" * 5000),)))
    limits.check_message(body, files)
    assert b"x" * 5000 in files[FULL_TEXT]
