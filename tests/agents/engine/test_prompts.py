"""Providers cache the start of a prompt, so what every task shares comes first."""

from agentcoder.agents.request import Request
from tests.scripted import REQUEST, first_wrong, text_of


def shared_start(one, other):
    return next(n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b) / len(one)


async def test_two_tasks_prompts_share_their_instructions_before_they_differ(run):
    one, other = first_wrong(), first_wrong()
    await run(REQUEST, one)
    await run(Request(text=f"Hello. {REQUEST}", rules="No homework."), other)
    texts = {prompt.key: text_of(prompt) for prompt in other.prompts}
    shares = {prompt.key.purpose: shared_start(text_of(prompt), texts[prompt.key]) for prompt in one.prompts}
    assert shares.keys() == {"read", "write", "design", "inputs", "review", "repair"}
    assert min(shares.values()) > 0.4, shares
    assert shares["read"] > 0.9
