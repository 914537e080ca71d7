"""Which addresses are links, and where their text is. Nothing here makes a connection."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from yarl import URL

from agentcoder.bot.core.settings import LINK_HOSTS
from agentcoder.bot.intake.fetching import Unread, check
from agentcoder.bot.intake.links import links_in
from agentcoder.bot.intake.sites import first_file_of, listed_files, source_of

LINK = "https://pastebin.com/aB3"


@pytest.mark.parametrize(
    "message",
    [
        "{}",
        "why does {} fail?",
        "it's here: {}. It doesn't work",
        "my code ({}), please",
        "see <{}>",
        "[my code]({})",
        "[{0}]({0})",
        "**{}**",
        "code:{}\n```\nKeyError: 'a'\n```",
        "my code -> {}",
        "看看{}哪里错了",
        "look at pastebin.com/aB3!",
    ],
)
def test_a_link_is_found_as_people_type_it(message):
    assert links_in(message.format(LINK), {"pastebin.com"}) == [LINK]


@pytest.mark.parametrize(
    "message",
    [
        "```\ncurl {}\n```",
        "what does `{}` match?",
        'the id of "{}" is aB3',
        "paste_id('{}') gives aB3",
        "paste_id({})",
        "{} -> aB3",
        "link(3) -> {}",
        "url={}",
        "fix it\ndef get():\n    # from {}\n    return 1",
        "and/or example.com/aB3",
    ],
)
def test_an_address_that_is_data_is_no_link(message):
    assert links_in(message.format(LINK), {"pastebin.com"}) == []


@pytest.mark.parametrize(
    ("page", "source", "name", "lines"),
    [
        (
            "github.com/o/r/blob/v1/a/b.py#L10-L20",
            "raw.githubusercontent.com/o/r/v1/a/b.py",
            "b.py",
            "lines 10 to 20",
        ),
        (
            "www.github.com/o/r/blob/x/a%20b.go?plain=1#L7C2",
            "raw.githubusercontent.com/o/r/x/a%20b.go",
            "a b.go",
            "line 7",
        ),
        ("raw.githubusercontent.com/o/r/x/b.py?token=T", "raw.githubusercontent.com/o/r/x/b.py", "b.py", ""),
        ("gitlab.com/g/s/r/-/blob/x/b.py#L3-5", "gitlab.com/g/s/r/-/raw/x/b.py", "b.py", "lines 3 to 5"),
        ("gist.github.com/o/0a1b2c#file-b-py-L2-L4", "api.github.com/gists/0a1b2c", "", "lines 2 to 4"),
        ("gist.github.com/o/0a1b2c/raw/b.py", "gist.githubusercontent.com/o/0a1b2c/raw/b.py", "b.py", ""),
        ("pastebin.com/aB3", "pastebin.com/raw/aB3", "", ""),
        ("pastebin.com/raw/aB3", "pastebin.com/raw/aB3", "", ""),
        ("hastebin.com/share/abc.python", "hastebin.com/raw/abc", "", ""),
        (
            "paste.pythondiscord.com/AB2Q#1L4-L6",
            "paste.pythondiscord.com/api/v1/paste/AB2Q",
            "",
            "lines 4 to 6",
        ),
        ("bpa.st/raw/AB2Q", "bpa.st/raw/AB2Q", "", ""),
        ("dpaste.com/AB2Q", "dpaste.com/AB2Q.txt", "", ""),
        ("dpaste.org/aB3", "dpaste.org/aB3/raw", "", ""),
        ("paste.rs/aB3.py", "paste.rs/aB3", "", ""),
        ("paste.debian.net/123/", "paste.debian.net/plain/123", "", ""),
    ],
)
def test_a_page_has_its_source_on_the_default_list(page, source, name, lines):
    found = source_of(URL(f"https://{page}"))
    assert (str(found.url), found.name, found.lines) == (f"https://{source}", name, lines)
    check(found.url, LINK_HOSTS)


@pytest.mark.parametrize(
    "page", ["github.com/o/r", "github.com/o/r/issues/1", "api.github.com/user", "bpa.st/remove/AB"]
)
def test_a_page_that_is_no_file_has_no_source(page):
    assert source_of(URL(f"https://{page}")) is None


@pytest.mark.parametrize(
    "url",
    [
        "http://a.test/",
        "https://a.test:8443/",
        "https://me@a.test/",
        "https://a.test.b.test/",
        "https://b.a.test/",
    ],
)
def test_only_the_listed_host_itself_passes(url):
    check(URL("https://A.test:443/"), {"a.test"})
    with pytest.raises(Unread):
        check(URL(url), {"a.test"})


def test_a_listing_gives_all_its_files_or_none():
    gist = {"files": {"a.py": {"content": "a"}, "b.py": {"content": "b"}}}
    assert listed_files(json.dumps(gist)) == [("a.py", "a"), ("b.py", "b")]
    assert listed_files(json.dumps({"files": [{"name": None, "content": "a"}]})) == [("", "a")]
    gist["files"]["b.py"]["truncated"] = True
    assert listed_files(json.dumps(gist)) is listed_files(b"<html>") is None
    assert str(first_file_of(source_of(URL("https://bpa.st/AB"))).url) == "https://bpa.st/raw/AB"


@given(
    st.lists(st.sampled_from([*"()[]<>'\"`\n @:/#?.a", "https://", "pastebin.com/", "->", "```"])).map(
        "".join
    )
)
def test_every_link_is_a_part_of_the_message(message):
    for link in links_in(message, {"pastebin.com"}):
        assert link.removeprefix("https://") in message
