"""A task goes to the sandbox early and seldom, and still runs all that its verdict rests on."""

import asyncio

import pytest

from agentcoder.sandbox.session import ContainerSession
from tests.scripted import REQUEST, right_at_once


@pytest.fixture
def visits(monkeypatch):
    """Each run's kind, files and options."""
    made, run = [], ContainerSession._run

    async def recording(session, kind, bundle, cases, seconds, **options):
        made.append((kind, bundle.files, options))
        return await run(session, kind, bundle, cases, seconds, **options)

    monkeypatch.setattr(ContainerSession, "_run", recording)
    return made


async def test_each_program_meets_all_its_inputs_in_one_run_and_the_delivered_files_run_again(run, visits):
    result = await run(REQUEST, right_at_once())
    assert result.verdict == "verified" and result.evidence.agreement.inputs > 100
    assert [kind for kind, *_ in visits].count("call") == 2
    delivered = [how for _, files, how in visits if files == result.files]
    # Apart, together to see that it is steady, together as delivered, and traced.
    assert [(bool(how.get("apart")), bool(how.get("traced"))) for how in delivered] == [
        (True, False),
        (False, False),
        (False, False),
        (False, True),
    ]


async def test_a_program_is_tested_while_the_other_is_still_being_written(run, visits, monkeypatch):
    model = right_at_once()
    complete = model.complete

    async def witness_last(prompt):
        async with asyncio.timeout(60):  # only a failure waits it out
            while prompt.witness and not visits:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return await complete(prompt)

    monkeypatch.setattr(model, "complete", witness_last)
    assert (await run(REQUEST, model)).verdict == "verified"
