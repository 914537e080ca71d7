"""Tables fit a phone, and pictures fit a platform."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from agentcoder.agents.result import Showing
from agentcoder.bot.cli.terminal.pictures import write_pictures
from agentcoder.bot.core.card import Card
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.delivery.tables import PHONE
from agentcoder.sandbox.protocol import Picture, Table
from tests.bot.delivery.samples import CODE, lines, result, task
from tests.bot.platforms.discord.test_cards import payload
from tests.servers.discord import limits

seeded = settings(derandomize=True, deadline=None, max_examples=40)
PNG = b"\x89PNG\r\n\x1a\n"


def picture(name="plot.png", data=PNG):
    return Picture(name=name, media_type="image/png", data=data)


def test_a_table_stands_under_the_code_in_place_of_the_example():
    table = Table(columns=("region", "total"), rows=(("north", "1200.5"), ("south", "80")), total=40)
    assert lines(result_card(task(result(showing=Showing(source="sales.csv", table=table)))))[2:6] == [
        CODE,
        "Result on sales.csv (first 2 of 40 rows):",
        "region   total\n------  ------\nnorth   1200.5\nsouth       80",
        "Your example and 3 tests pass. An independent solution agrees on 200 inputs.",
    ]


_ROW = st.lists(st.text("a1 \n\t界", max_size=50), min_size=1, max_size=12).map(tuple)


@seeded
@given(_ROW | st.just(()), st.lists(_ROW, min_size=1, max_size=10))
def test_any_table_fits_a_phone(columns, rows):
    showing = Showing(table=Table(columns=columns, rows=rows, total=len(rows)))
    shown = lines(result_card(task(result(showing=showing))))[4].split("\n")
    assert max(map(cell_len, shown)) <= PHONE and len(shown) <= 21


_PICTURE = st.builds(
    lambda name, start, size: picture(name, start + bytes(size)),
    st.sampled_from(["../../a.png", "a.png", "a-2.png", "SPOILER_a.exe", "", "\x1b.png"]) | st.text(),
    st.sampled_from([PNG, PNG, b"\xff\xd8\xff", b"<svg>"]),
    st.sampled_from([1, 1, 5_000_000, 11_000_000]),
)


@seeded
@given(st.lists(_PICTURE, max_size=14), st.integers(0, 10))
def test_any_pictures_can_be_posted(pictures, files):
    card = Card(
        headline="h", pictures=pictures, files={f"{n}.py": "x" for n in range(files)} | {"a.png": "x"}
    )
    body, sent = payload(card)
    limits.check_message(body, sent)
    for one in card.pictures:
        assert re.fullmatch(r"[a-z0-9][a-z0-9-]*\.(png|jpeg)", one.name) and sent[one.name] == one.data


def test_a_picture_that_cannot_be_shown_is_owned_up_to():
    card = result_card(task(result(showing=Showing(pictures=(picture(), picture(data=b"<svg>"))))))
    assert card.pictures == (picture(),)
    assert "It drew 1 picture that cannot be shown here." in lines(card)


def test_a_hint_shows_the_screenshot_and_nothing_that_the_solution_made():
    made = result(showing=Showing(text="secret", pictures=(picture(),)), transcribed={"shot.png": "x = 1"})
    card = result_card(task(made, hints=True))
    assert "x = 1" in lines(card) and "secret" not in str(card) and not card.pictures


def test_a_picture_replaces_nobody_s_file(tmp_path):
    (tmp_path / "plot.png").write_text("mine")
    (tmp_path / "plot-2.png").symlink_to(tmp_path / "elsewhere")
    for _ in range(2):
        assert write_pictures([picture()], tmp_path) == f"What it drew is in {tmp_path / 'plot-3.png'}."
    assert (tmp_path / "plot.png").read_text() == "mine" and not (tmp_path / "elsewhere").exists()
