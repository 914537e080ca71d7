"""The parts of the compiled languages' runner that only read text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.sandbox.runners.compiled.source import Call, bodies, is_whole, masked, outline
from agentcoder.sandbox.runners.rust.debug import form_of

SOURCE = st.lists(st.sampled_from([*"(){}[];,\"'\\\n é", "/*", "*/", "//", "f", "r#", "else"])).map("".join)
STRINGS = st.text("(){};,\"'\\/* \né", max_size=8).map(lambda text: json.dumps(text, ensure_ascii=False))
ARGUMENTS = st.recursive(
    STRINGS | st.sampled_from(["1", "x", "','", "'\\''", "')'"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["g({})", "{{{}}}", "[{}]"]), st.lists(inner).map(", ".join)
    ),
    max_leaves=6,
)


@given(SOURCE)
def test_masking_moves_nothing(source):
    assert [len(line) for line in masked(source).split("\n")] == [len(line) for line in source.split("\n")]
    assert len(outline(source)) == len(source)
    assert all(
        source[start - 1] + source[end] == "{}" for _, start, end in bodies(source, re.compile(r"(f)\{"))
    )


@given(st.lists(ARGUMENTS, max_size=4), st.sampled_from(["", "int x = 1;", "for (;;) { g(); }\n"]))
def test_a_call_comes_apart_as_it_was_put_together(arguments, statements):
    text = f"{statements} a.f({', '.join(arguments)}); // it's done)"
    call = Call.parse(text)
    assert is_whole(text)
    assert not is_whole(text.replace("a.f(", "a.f(("))
    assert (call.statements.strip(), call.function, call.arguments) == (statements.strip(), "a.f", arguments)


def debug(value):
    if isinstance(value, list):
        return f"[{', '.join(map(debug, value))}]"
    if isinstance(value, str):
        return '"{}"'.format(
            "".join(it if it.isalnum() or it in " ,'" else f"\\u{{{ord(it):x}}}" for it in value)
        )
    return "None" if value is None else json.dumps(value).replace("e+", "e")


SCALARS = (
    st.none() | st.booleans() | st.integers() | st.text() | st.floats(allow_nan=False, allow_infinity=False)
)


@given(st.recursive(SCALARS, st.lists, max_leaves=8))
def test_debug_text_gives_the_value_back(value):
    assert form_of("T", debug(value)) == value


@given(SOURCE)
def test_any_debug_text_has_a_form(text):
    assert json.loads(json.dumps(form_of("T", text))) == form_of("T", text)


@pytest.mark.parametrize("text", ["A { a: 1, .. }", "Cell { at: 0x7ffd5c3a1b20 }", None])
def test_text_that_does_not_tell_the_value_proves_nothing(text):
    assert form_of("program::A", text) == {"opaque": "A"}


def test_values_that_differ_keep_differing():
    texts = [
        "None",
        "Some(None)",
        "A { r: 1 }",
        "B { r: 1 }",
        "A(1)",
        "A",
        '"A"',
        "1..2",
        "1..3",
        "{1}",
        "[1]",
    ]
    assert len({json.dumps(form_of("T", text)) for text in texts}) == len(texts)
