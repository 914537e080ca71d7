"""Whatever a container sends is only data."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.sandbox.container import Container, Died
from agentcoder.sandbox.policy import MB, Limits
from agentcoder.sandbox.protocol import Bundle
from agentcoder.sandbox.session import ContainerSession, read_observations, read_reply, read_report

words = st.sampled_from(["passed", "failed", "limit", "returned", "cpu"])
values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5) | words, st.lists, max_leaves=3
)
keys = st.sampled_from(["status", "name", "limit", "value", "message", "missing_package", "error", "package"])
objects = st.dictionaries(keys, values, max_size=3)
replies = st.fixed_dictionaries(
    {"results": st.lists(objects, max_size=3)}, optional={"load_failure": objects}
)


@given(st.binary() | replies.map(lambda reply: json.dumps(reply).encode()))
def test_any_reply_gives_one_result_for_each_case(data):
    reply = read_reply(data)
    report = read_report(reply, ["a", "b"])
    assert [outcome.name for outcome in report.outcomes] == ["a", "b"]
    assert sum(outcome.status == "passed" for outcome in report.outcomes) <= data.count(b"passed")
    assert len(read_observations(reply, 2)) == 2


def test_a_deeply_nested_reply_passes_nothing():
    assert read_report(read_reply(b'{"results": ' + b"[" * 100_000), ["a"]).outcomes[0].status == "limit"


@pytest.mark.parametrize(("size", "told"), [(2**31, "too long"), (100, "other than its supervisor")])
def test_a_reply_that_is_too_long_or_lacks_the_token_is_refused(size, told):
    class Impostor:
        def send(self, data):
            self.chunks = [size.to_bytes(4) + b"{}".ljust(100)]

        def receive(self):
            return self.chunks.pop()

    with pytest.raises(Died, match=told):
        Container(Impostor(), Limits()).exchange(b"{}")


@pytest.mark.parametrize(
    ("name", "size", "told"),
    [
        *[(name, 0, "not a plain relative path") for name in ["../a.py", "/a.py", "a//b.py", "a/", "", ".."]],
        *[(name, 0, "not a plain relative path") for name in ["./a.py", "a\\b.py", "a\n.py", "é" * 200]],
        ("taken/a.py", 0, "both a file and a folder"),
        ("a/" * 100 + "a.py", 0, "more than 50 files"),
        ("a.py", MB, "larger than 1 MB"),
    ],
)
async def test_unfit_files_never_reach_a_container(name, size, told):
    bundle = Bundle(files={name: "x" * size, "taken": ""}, code_file=name, test_file=name)
    report = await ContainerSession(None, Limits(request=MB, files=100)).test(bundle, ["test_a"])
    assert told in report.load_error
    assert report.outcomes[0].status == "failed"
