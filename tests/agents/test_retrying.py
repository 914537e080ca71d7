import asyncio

import pytest

from agentcoder.agents.retrying import retried


class Busy(Exception):
    def __init__(self, retry_after=None):
        self.retry_after = retry_after


def failing(*errors):
    left = list(errors)

    async def call():
        if left:
            raise left.pop(0)
        return "done"

    return call


def is_busy(error):
    return isinstance(error, Busy)


@pytest.fixture
def pauses(monkeypatch):
    slept = []

    async def sleep(seconds):
        slept.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    return slept


async def test_pauses_double_up_to_the_longest_and_a_named_one_is_obeyed(pauses):
    call = failing(Busy(), Busy(), Busy(), Busy(), Busy(retry_after=30))
    assert await retried(call, is_busy, first=1, longest=5) == "done"
    assert [int(pause) for pause in pauses] == [1, 2, 4, 5, 30]


async def test_the_last_error_comes_out_with_no_pause_after_it(pauses):
    with pytest.raises(Busy) as raised:
        await retried(failing(Busy(), Busy(7)), is_busy, first=1, tries=2)
    assert (raised.value.retry_after, len(pauses)) == (7, 1)


@pytest.mark.parametrize("error", [KeyError, asyncio.CancelledError])
async def test_another_error_or_a_cancellation_is_not_tried_again(pauses, error):
    with pytest.raises(error):
        await retried(failing(error()), lambda error: not isinstance(error, KeyError), first=1)
    assert pauses == []
