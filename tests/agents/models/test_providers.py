"""What particular providers do, as their documentation and their users report it."""

import asyncio

import pytest
from aiohttp import web

from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Delayed
from agentcoder.agents.models import endpoint
from agentcoder.agents.models.config import ModelConfig
from agentcoder.agents.models.factory import open_model
from agentcoder.agents.models.protocol import Reply, Stalled
from agentcoder.agents.request import Options
from agentcoder.agents.roles.asking import Asker
from tests.agents.models.test_endpoint import CODE, ask, failure, prompt, server  # noqa: F401
from tests.servers.model import ModelServer, chunk, error, events, stalling

# ruff: noqa: F811


async def test_a_stalled_reply_is_told_of_and_asked_for_again(server):
    told = []

    async def emit(event):
        told.append(event)

    server.fail("stall", times=2)
    async with open_model(server.config.model_copy(update={"stall_seconds": 1})) as model:
        asker = Asker(model, Budget(Options()), 0, emit)
        assert await asker.ask(prompt(), lambda reply: reply.text) == CODE
        assert [type(event) for event in told] == [Delayed] * 2
        server.fail("stall", times=3)
        with pytest.raises(Stalled):
            await asker.ask(prompt(), lambda reply: reply.text)


async def test_a_reply_that_never_begins_is_a_stall_and_the_next_gets_longer(server):
    server.fail(lambda: stalling(chunk(role="assistant")))
    async with endpoint.Endpoint(server.config.model_copy(update={"stall_seconds": 0.1})) as model:
        with pytest.raises(Stalled):
            await model.complete(prompt())
        assert model._start_seconds == pytest.approx(0.6)


async def test_a_gateway_that_waits_for_a_thinking_model_has_not_stalled(server):
    server.fail(lambda: stalling(chunk(reasoning="Hm."), alive=True))
    assert "MODEL_SECONDS" in str(await failure(server, stall_seconds=0.7, deadline_seconds=2.5))


async def test_a_whole_reply_is_kept_though_its_stream_never_closes(server):
    server.fail(lambda: stalling(chunk("done", "stop")))
    assert (await ask(server, stall_seconds=1)).text == "done"


async def test_calls_take_turns_and_waiting_is_not_held_against_them():
    class OneAtATime:
        running = most = 0

        async def complete(self, prompt):
            self.running += 1
            self.most = max(self.most, self.running)
            await asyncio.sleep(0.1)
            self.running -= 1
            return Reply(text="ok")

    async with ModelServer(OneAtATime()) as server:
        config = server.config.model_copy(update={"calls": 1, "deadline_seconds": 2})
        async with open_model(config) as model:
            await asyncio.gather(*(model.complete(prompt()) for _ in range(25)))
    assert server.model.most == 1


def test_ollama_gets_one_call_at_a_time_unless_told():
    ollama = {"base_url": "http://localhost:11434/v1"}
    configs = [ModelConfig(**ollama), ModelConfig(**ollama, calls=4), ModelConfig(api_key="k")]
    assert [config.parallel_calls for config in configs] == [1, 4, None]


async def test_effort_and_a_cap_are_sent_under_the_name_that_the_endpoint_takes(server):
    await ask(server, effort="low", reply_tokens=900)
    first, second = server.requests
    assert (first["reasoning_effort"], first["max_tokens"]) == ("low", 900)
    assert second["max_completion_tokens"] == 900 and "max_tokens" not in second


async def test_a_model_that_does_not_reason_is_asked_without_effort(server):
    server.refuses = ("reasoning_effort",)
    assert (await ask(server, effort="low")).text == CODE


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_reasoning_is_charged_and_bounded(server, field):
    server.fail(lambda: events(chunk(**{field: "a" * 4000}), chunk("okay", "stop")))
    reply = await ask(server)
    assert (reply.text, reply.completion_tokens) == ("okay", 1001)
    server.fail(lambda: stalling(*[chunk(**{field: "a" * 50_000})] * 5))
    reply = await ask(server)
    assert reply.cut_off and reply.completion_tokens > 50_000


async def test_thinking_that_shows_only_in_the_total_is_charged(server):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 715}
    server.fail(lambda: events(chunk("ok", "stop"), {"usage": usage}))
    assert (await ask(server)).completion_tokens == 705


@pytest.mark.parametrize(("why", "cut_off"), [("RECITATION", True), ("PROHIBITED_CONTENT", False)])
async def test_a_filtered_reply_is_never_taken_as_whole(server, why, cut_off):
    server.fail(lambda: events(chunk("def f(", f"content_filter: {why}")))
    reply = await ask(server)
    assert (reply.cut_off, reply.refused) == (cut_off, not cut_off)


async def test_a_wait_that_is_named_in_the_body_is_read(server):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "175.5s"}]
    body = [{"error": {"code": 429, "message": "You exceeded your current quota.", "details": details}}]
    server.fail(lambda: web.json_response(body, status=429))
    assert (await failure(server)).transient
    assert len(server.requests) == 1  # it is too long to sit out


async def test_credit_that_running_calls_hold_is_waited_for(server):
    body = {"error": {"code": 402, "message": "Wait.", "metadata": {"reason": "in_flight_budget_exhausted"}}}
    server.fail(lambda: web.json_response(body, status=402, headers={"Retry-After": "0.01"}))
    assert (await ask(server)).text == CODE


def affords(tokens):
    return lambda: error(402, f"You requested up to 65536 tokens, but can only afford {tokens}.")


async def test_a_call_is_capped_at_what_the_account_can_afford(server):
    server.refuses = ()
    server.fail(affords(30_000))
    assert (await ask(server)).text == CODE
    assert [body.get("max_tokens") for body in server.requests] == [None, 24_000]


@pytest.mark.parametrize("tokens", [40, 30_000])
async def test_an_account_that_affords_no_reply_has_no_quota(server, tokens):
    server.fail(affords(tokens), times=5)
    assert "no quota" in str(await failure(server))
    assert len(server.requests) <= 2


async def test_an_endpoint_that_will_not_list_its_models_is_asked_for_a_name(server):
    server.key = "taken for calls alone"
    config = {"model": None, "api_key": ModelConfig(api_key="another").api_key}
    assert "set AGENTCODER_MODEL" in str(await failure(server, **config))
