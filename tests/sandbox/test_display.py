"""Pictures and tables leave the sandbox as bounded, untrusted data."""

import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.sandbox.session import LARGEST_PICTURE, MOST_PICTURES, read_display, read_reply
from tests.sandbox.backends import tree

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.fixture
async def show(sandbox):
    async with sandbox.session("python") as session:
        yield lambda call: session.show(tree({"code.py": "from pathlib import Path", "in.csv": "a\n"}), call)


async def test_as_many_pictures_as_are_allowed_come_out_at_their_largest(show):
    picture = f"{PNG!r}.ljust({LARGEST_PICTURE}, b'x')"
    shown = await show(
        f"for n in range({MOST_PICTURES}):\n    open(f'{{n}}.png', 'wb').write({picture})\nNone"
    )
    assert [len(one.data) for one in shown.pictures] == [LARGEST_PICTURE] * MOST_PICTURES


async def test_only_small_regular_files_that_are_pictures_come_out(show):
    shown = await show(
        f"Path('@everyone <b>.png').write_bytes({PNG!r} + b'ok')\n"
        f"Path('huge.png').write_bytes({PNG!r} + bytes(50_000_000))\n"
        "Path('page.png').write_text('<svg onload=x>')\n"
        f"Path('/tmp/outside').write_bytes({PNG!r})\nPath('link.png').symlink_to('/tmp/outside')"
    )
    assert [(one.name, one.data) for one in shown.pictures] == [("everyone-b.png", PNG + b"ok")]


@pytest.mark.parametrize(
    ("call", "columns", "first", "total"),
    [
        ("[{'n': n, 'half': n / 2} for n in range(1, 50_001)]", ("n", "half"), ("1", "0.5"), 50_000),
        ("{'b': 0.1 + 0.2, 'a': 1}", (), ("b", "0.3"), 2),
        ("{'b': {'n': 1}}", ("", "n"), ("b", "1"), 1),
        ("[('b', 2)]", (), ("b", "2"), 1),
        ("Path('out.csv').write_text('x,y\\n' + '\"1,5\",2\\n' * 99)", ("x", "y"), ("1,5", "2"), 99),
    ],
)
async def test_a_table_keeps_its_order_and_only_its_start(show, call, columns, first, total):
    table = (await show(call)).table
    assert (table.columns, table.rows[0], table.total) == (columns, first, total)
    assert len(table.rows) == min(total, 10)


def test_a_runner_that_ignores_the_limits_is_held_to_them():
    def sent(*sizes):
        files = [
            {"name": f"{n}.png", "data": base64.b64encode(PNG + bytes(size)).decode()}
            for n, size in enumerate(sizes)
        ]
        table = {"columns": [], "rows": [["x"]] * 100_000, "total": 1}
        return read_display(
            read_reply(json.dumps({"results": [{"pictures": files, "table": table}]}).encode())
        )

    assert len(sent(*[1] * 50).pictures) == MOST_PICTURES
    assert (sent(LARGEST_PICTURE).pictures, sent().table) == ((), None)


_keys = st.sampled_from(["pictures", "table", "name", "data", "rows", "columns", "total"])
_anything = st.recursive(
    st.none() | st.integers() | st.text(max_size=4) | st.just(base64.b64encode(PNG).decode()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_keys, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(_keys, _anything))
def test_any_reply_gives_a_display(result):
    shown = read_display(read_reply(json.dumps({"results": [result]}).encode()))
    assert all(picture.data.startswith(PNG) for picture in shown.pictures)
