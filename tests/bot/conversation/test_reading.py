"""Files, secrets and earlier messages, on their way into a request."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.request import MAX_REQUEST_BYTES
from agentcoder.bot.conversation.drafts import MAX_CONTEXT_BYTES, compose
from agentcoder.bot.core.attachments import AttachmentError, read_attachment, read_text
from agentcoder.bot.core.incoming import Post, Upload
from agentcoder.bot.core.masking import MASK, mask

quick = settings(derandomize=True, max_examples=100, deadline=None)
SOURCE = "def café():\n    return “€”\n"
# Built from parts, so that no scanner takes this file for a leak.
TOKENS = [
    "xoxb-" + "1234567890-abcdefghij",
    "xapp-" + "1-A0123456789-abc",
    "M" + "T" * 24 + ".Gabcde." + "x" * 30,
    "sk-" + "proj-" + "a_b-" * 10,
    "ghp_" + "a1" * 18,
    "AKIA" + "A1" * 8,
    "AIza" + "b" * 35,
    "sk_live_" + "c" * 24,
    "eyJ" + "a" * 12 + ".eyJ" + "b" * 12 + "." + "c" * 12,
]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved_and_keeps_its_bytes(encoding, ending):
    data = SOURCE.replace("\n", ending).encode(encoding)
    file = read_attachment("a.py", data)
    assert (read_text("a.py", data), file.text.encode(file.encoding)) == (SOURCE, data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("t = '20°C ±1'\n", "utf-8"),
        ("print('┌──┐')\n", "utf-8"),
        ("\x1b[31merror\x1b[0m\a\n", "utf-8"),
        ("# coding: latin-1\né = 1\n", "utf-8"),
        ("", "utf-8"),
        ("# café\n", "cp1252"),
        ("s = '€5 — “ok”'\n", "cp1252"),
        ("x = '\x81'\n", "latin-1"),
        ("\ufeff\r\n", "utf-16-le"),
        ("\ufeff日本語\n", "utf-16-be"),
        ("\ufeff# 😀\n", "utf-32-le"),
    ],
)
def test_a_short_file_that_gives_a_detector_little_to_go_on_is_read_right(text, encoding):
    file = read_attachment("a.py", text.encode(encoding))
    assert (file.text, file.text.encode(file.encoding)) == (text, text.encode(encoding))


@quick
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert read_attachment("a.py", f"x = {text}".encode()).text == f"x = {text}"


def test_a_long_paste_that_came_as_a_file_is_message_text():
    request, _ = compose("", [Upload(name="message.txt", data="\ufeffa\r\nb\r\n".encode())])
    assert (request.text, request.attachments) == ("a\nb", ())


def test_a_long_traceback_at_either_end_of_a_discussion_stays_whole():
    first, middle, last = (letter * 2 * MAX_CONTEXT_BYTES for letter in "abc")
    posts = [Post(id="1", author_id="U", text=text) for text in (first, middle, last)]
    assert compose("fix it", earlier=posts)[0].context == (first, last)


@pytest.mark.parametrize(
    "data", [b"\xff\xd8\xff\xe0\0\x10JFIF", b"PK\x03\x04\x14\0", b"%PDF-1.7\n", b"GIF89a\x01\0", bytes(64)]
)
def test_a_binary_file_is_called_so(data):
    with pytest.raises(AttachmentError, match="binary"):
        read_attachment("a", data)


@quick
@given(st.binary())
def test_any_bytes_are_text_or_a_clear_error(data):
    try:
        file = read_attachment("a.py", data)
    except AttachmentError as error:
        assert str(error).startswith("a.py is")
    else:
        assert file.text.encode(file.encoding) == data and "\0" not in file.text


@quick
@given(st.sampled_from(TOKENS), st.text(), st.sampled_from([" ", "'", "=", "\\n", "%3D", "\n"]), st.text())
def test_a_token_is_masked_wherever_it_stands(token, before, gap, after):
    masked = mask(f"{before}{gap}{token} {after}")
    assert masked == f"{before}{gap}{MASK} {after}"
    assert mask(masked) == masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgresql://app:hunter2hunter2@db/x", f"postgresql://app:{MASK}@db/x"),
        (
            "https://hooks.slack.com/services/" + "T0/B0/" + "x" * 24,
            f"https://hooks.slack.com/services/{MASK}",
        ),
        (
            "-----BEGIN RSA PRIVATE KEY-----\n" + "A" * 64 + "\nQQ==\n-----END",
            f"-----BEGIN RSA PRIVATE KEY-----{MASK}\n-----END",
        ),
    ],
)
def test_a_secrets_label_stays(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "task-scheduler_for_all_of_the_workers",
        "sk-learn",
        "http://user:password1@host",
        "mysql://u:${PASSWORD}@h",
    ],
)
def test_ordinary_code_is_not_masked(text):
    assert mask(text, ["none", "user"]) == text


@quick
@given(st.integers(1, MAX_REQUEST_BYTES // 2), st.lists(st.integers(0, 20_000), max_size=6))
def test_earlier_messages_never_push_a_request_over_the_limit(length, lengths):
    posts = [
        Post(id="1", author_id="U", text="é" * size, uploads=(Upload(name=f"{size}.py", data=b"x" * size),))
        for size in lengths
    ]
    request, _ = compose("é" * length, earlier=posts)
    context = len("".join(request.context).encode())
    assert request.text == "é" * length
    assert len("".join(request.context[1:-1]).encode()) <= MAX_CONTEXT_BYTES
    assert 2 * length + context + sum(len(file.text) for file in request.attachments) <= MAX_REQUEST_BYTES
