from agentcoder.agents.models.protocol import CallKey, Prompt
from agentcoder.agents.models.replay import RecordedSamples, Replay

SAMPLES = RecordedSamples(
    task_id="t", programs=[f"x = {n}" for n in range(8)], suites=[["assert a", "assert b"]]
)


async def draw(replay, purpose, **numbers):
    prompt = Prompt(key=CallKey(role="programmer", purpose=purpose, **numbers), turns=())
    return (await replay.complete(prompt)).text.strip("`\n")


async def test_every_program_is_drawn_once_and_then_none():
    replay = Replay(SAMPLES, 0)
    drawn = [await draw(replay, "write"), await draw(replay, "write", attempt=1)]
    drawn += [await draw(replay, "repair", candidate=n, round=n) for n in range(1, 8)]
    assert sorted(drawn) == ["", *SAMPLES.programs] and drawn[-1] == ""


async def test_the_seed_decides_and_the_order_of_calls_does_not():
    async def drawn(seed, order):
        replay = Replay(SAMPLES, seed)
        return {n: await draw(replay, "write", candidate=n) for n in order}

    assert await drawn(1, [0, 1, 2]) == await drawn(1, [2, 0, 1]) != await drawn(2, [0, 1, 2])


async def test_suites_run_out_and_a_review_cannot_tell():
    replay = Replay(SAMPLES, 0)
    assert [await draw(replay, "design", candidate=n) for n in (0, 1)] == ["assert a\nassert b", ""]
    assert await draw(replay, "review") == ""


async def test_no_witness_is_given_the_program_that_a_review_is_about():
    replay = Replay(SAMPLES, 3)
    drawn = [await draw(replay, "write", candidate=n) for n in range(1, 20, 2)]
    reviewed, *others = SAMPLES.shuffled(3)
    assert set(drawn) == {"", *others}
    assert await draw(replay, "write") == reviewed
