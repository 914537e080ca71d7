import asyncio
import socket

import pytest
from aiohttp import web
from pydantic import SecretStr

from agentcoder.agents.models import endpoint
from agentcoder.agents.models.config import OPENAI_MODEL, ModelConfig
from agentcoder.agents.models.factory import check_model, open_model
from agentcoder.agents.models.protocol import CallKey, Compact, ModelError, Prompt, Reply, Turn
from tests.scripted import ScriptedModel
from tests.servers.model import KEY, ModelServer, chunk, error, events

CODE = "def f():\n    return 'é' * 100\n" * 5
SCHEMA = {"type": "object", "properties": {"goal": {"enum": ["write", "fix"]}}}


def prompt(role="programmer", text="Write f.", **changes):
    compact = Compact(
        turns=(Turn(role="user", content="f"),),
        opening="```python\n",
        stop=("```",),
        max_tokens=400,
        temperature=0.2,
    )
    key = CallKey(role=role, purpose="write", candidate=1)
    return Prompt(key=key, turns=(Turn(role="user", content=text),), seed=7, compact=compact, **changes)


@pytest.fixture
async def server(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_PAUSE", 0)
    script = ScriptedModel(write=[Reply(text=CODE, prompt_tokens=11, completion_tokens=22)], answer=["ok"])
    async with ModelServer(script) as server:
        yield server


async def ask(server, asked=None, **changes):
    async with open_model(server.config.model_copy(update=changes)) as model:
        return await model.complete(asked or prompt())


async def failure(server, **changes):
    with pytest.raises(ModelError) as caught:
        await ask(server, **changes)
    sentence = str(caught.value)
    assert sentence.endswith(".") and ": " in sentence and "\n" not in sentence and KEY not in sentence
    return caught.value


async def test_a_reply_is_streamed_and_counted_and_no_steering_is_sent(server):
    assert await ask(server) == Reply(text=CODE, prompt_tokens=11, completion_tokens=22)
    assert set(server.requests[0]) == {"model", "messages", "stream", "stream_options"}
    assert server.model.prompts == [Prompt(key=prompt().key, turns=prompt().turns)]


async def test_a_compact_model_is_steered_and_its_opening_appears_once(server):
    server.refuses = ()
    server.fail(lambda: events(chunk("```python\nx = 1", "stop")))
    server.fail(lambda: events(chunk("x = 1", "stop")))
    async with endpoint.Endpoint(server.config, embedded=True) as model:
        replies = [await model.complete(prompt(json_schema=SCHEMA)) for _ in "ab"]
    assert [(reply.text, reply.prompt_tokens) for reply in replies] == [("```python\nx = 1", 1)] * 2
    sent = server.requests[0]
    assert [tuple(turn.values()) for turn in sent["messages"]] == [
        ("user", "f"),
        ("assistant", "```python\n"),
    ]
    assert "response_format" not in sent
    assert (sent["stop"], sent["max_tokens"], sent["temperature"], sent["seed"]) == (["```"], 400, 0.2, 7)


async def test_each_role_has_its_model(server):
    server.models = ("scripted", "coder", "checker")
    for role in ("reader", "programmer", "tester"):
        await ask(server, prompt(role), programmer_model="coder", tester_model="checker")
    assert [request["model"] for request in server.requests] == list(server.models)


@pytest.mark.parametrize(("witness_model", "asked"), [("other", "other"), (None, "coder")])
async def test_a_witness_has_its_model_or_the_programmers(server, witness_model, asked):
    server.models = ("scripted", "coder", "other")
    for witness in (True, False):
        await ask(server, prompt(witness=witness), programmer_model="coder", witness_model=witness_model)
    assert [request["model"] for request in server.requests] == [asked, "coder"]


async def test_a_schema_is_sent_and_is_not_strict(server):
    await ask(server, prompt(json_schema=SCHEMA))
    assert server.requests[0]["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "reply", "schema": SCHEMA, "strict": False},
    }
    assert server.model.prompts[0].json_schema == SCHEMA


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "This response_format type is unavailable now"),
        (422, "response_format.type: unknown variant `json_schema`"),
        (400, 'Unknown name "$defs" at generation_config.response_schema'),
        (400, "response_format.json_schema.strict: Input should be True"),
        (400, "Request contains an invalid argument."),
        (400, "Failed to initialize samplers: failed to parse grammar"),
        (400, "This model does not support structured outputs."),
    ],
)
async def test_a_refused_schema_is_dropped_for_that_model_only(server, status, words):
    server.models = ("scripted", "checker")
    server.fail(lambda: error(status, words))
    async with open_model(server.config.model_copy(update={"tester_model": "checker"})) as model:
        for role in ("reader", "reader", "tester"):
            assert (await model.complete(prompt(role, json_schema=SCHEMA))).text == CODE
    assert ["response_format" in request for request in server.requests] == [True, False, False, True]


async def test_a_complaint_that_outlasts_the_schema_is_reported(server):
    server.fail(lambda: error(400, "Bad schema."), times=2)
    with pytest.raises(ModelError, match="Bad schema"):
        await ask(server, prompt(json_schema=SCHEMA))


async def test_without_a_name_the_only_model_is_used_and_several_are_listed(server):
    assert (await ask(server, model=None)).text == CODE
    server.models = ("b", "a")
    assert "set AGENTCODER_MODEL to one of a, b" in str(await failure(server, model=None))


def test_only_openai_has_a_default_model_and_a_host_shows_no_password():
    assert ModelConfig(api_key="k").model_for("tester") == OPENAI_MODEL
    elsewhere = ModelConfig(base_url="http://me:secret@localhost:1/v1")
    assert (elsewhere.model_for("tester"), elsewhere.host, elsewhere.embedded) == (None, "localhost:1", False)


@pytest.mark.parametrize("refused", [("stream_options",), ("stream_options", "stream"), ("stream",)])
async def test_what_an_endpoint_refuses_is_dropped_for_good(server, refused):
    server.refuses = refused
    async with open_model(server.config) as model:
        replies = [await model.complete(prompt()) for _ in "ab"]
    assert all(reply.text == CODE and reply.completion_tokens > 0 for reply in replies)
    assert len(server.requests) == len(refused) + 2


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (lambda: events(chunk("def f(", "length")), {"text": "def f(", "cut_off": True}),
        (
            lambda: events(chunk(reasoning_content="Hm."), chunk(None, "length")),
            {"text": "", "cut_off": True},
        ),
        (lambda: events(chunk("<think>x</th"), chunk("ink>\ny", "stop")), {"text": "y"}),
        (lambda: events(chunk(refusal="No."), chunk(None, "stop")), {"text": "No.", "refused": True}),
        (lambda: events(chunk(None, "content_filter")), {"refused": True}),
        (lambda: error(400, "The prompt was filtered.", "content_filter"), {"refused": True}),
        (lambda: error(400, "Access to this content is limited.", "bio_policy"), {"refused": True}),
        (
            lambda: events(chunk("x"), {"error": {"code": "cyber_policy", "message": "No."}}),
            {"refused": True},
        ),
        (lambda: events(chunk("\ud83d"), chunk("\ude00\ud83d", "stop")), {"text": "😀\ufffd"}),
        (lambda: events(chunk([{"type": "thinking"}, {"type": "text", "text": "y"}], "stop")), {"text": "y"}),
        (lambda: web.json_response({"choices": [{"message": {"content": "y"}}]}), {"text": "y"}),
        (lambda: events(*[chunk("x" * 50_000)] * 9), {"cut_off": True}),
    ],
)
async def test_replies_of_other_shapes(server, response, expected):
    server.fail(response)
    assert (await ask(server)).model_dump(include=set(expected)) == expected


@pytest.mark.parametrize(
    "fault",
    [
        "outage",
        "rate_limit",
        "broken_stream",
        lambda: events(chunk("def"), {"error": {"code": 502, "message": "Provider disconnected"}}),
        lambda: web.json_response({"error": {"message": "overloaded"}}),
        lambda: web.Response(status=502, text="<html>Bad gateway</html>"),
    ],
)
async def test_a_passing_fault_is_tried_three_times(server, fault):
    server.fail(fault, times=2)
    assert (await ask(server)).text == CODE
    server.fail(fault, times=3)
    assert (await failure(server)).transient


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("quota", "no quota left: add credit"),
        (lambda: error(402, "Payment required"), "no quota left"),
        (lambda: web.json_response({"error": {"code": 402, "message": "x"}}), "no quota left"),
        (lambda: error(429, "Add funds.", "credit_balance_exhausted"), "no quota left"),
        (lambda: error(429, "Limit reached.", "project_spend_limit_exceeded"), "raise its limit"),
        (lambda: error(429, "Request too large for scripted on tokens per min (TPM)."), "shorten it"),
        (lambda: error(404, "This model is only supported in v1/responses."), "'scripted' for chat"),
        ("context", "too long for the model's context"),
        (lambda: error(400, "request exceeds the available context size"), "too long"),
        (
            lambda: web.json_response([{"error": {"message": "API key not valid."}}], status=400),
            "OPENAI_API_KEY",
        ),
        (lambda: error(404, 'model "scripted" not found, try pulling it first'), "no model named 'scripted'"),
        (lambda: web.Response(text="<html>Sign in</html>", content_type="text/html"), "ends in /v1"),
        (lambda: error(403, f"Key {KEY} is\nbarred\x1b."), "(Key *** is barred)"),
    ],
)
async def test_a_lasting_fault_is_one_sentence_and_is_not_retried(server, fault, words):
    server.fail(fault)
    problem = await failure(server)
    assert words in str(problem) and not problem.transient and len(server.requests) == 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"api_key": SecretStr("wrong")}, "refused the API key: set OPENAI_API_KEY"),
        ({"api_key": None}, "needs an API key"),
        ({"api_key": SecretStr("“k”")}, "copy it again"),
        ({"model": "other"}, "no model named 'other': set AGENTCODER_MODEL"),
        ({"base_url": "localhost:1/v1"}, "not a URL"),
    ],
)
async def test_a_wrong_setting_is_named(server, changes, words):
    assert words in str(await failure(server, **changes))


@pytest.mark.parametrize("model", ["scripted", None])
async def test_a_url_without_its_path(server, model):
    assert "ends in /v1" in str(await failure(server, base_url=server.url.removesuffix("/v1"), model=model))


async def test_no_endpoint(server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        problem = await failure(server, base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
    assert "cannot be reached: start it or correct OPENAI_BASE_URL" in str(problem) and problem.transient


async def test_a_long_wait_is_not_sat_out(server):
    server.fail(lambda: error(429, "Slow down.", headers={"Retry-After": "3600"}))
    assert (await failure(server)).transient and len(server.requests) == 1


async def test_the_deadline_ends_a_reply_that_drips(server):
    async def drips():
        while True:
            yield b": still here\n\n"
            await asyncio.sleep(0.02)

    server.fail(lambda: web.Response(body=drips(), content_type="text/event-stream"))
    assert "did not finish a reply in 0.3 s" in str(await failure(server, deadline_seconds=0.3))


async def test_a_prompt_that_was_cut_is_warned_of(server, caplog):
    server.fail(lambda: events(chunk("y", "stop"), {"usage": {"prompt_tokens": 4096}}))
    await ask(server, prompt(text="word " * 10_000))
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text


async def test_the_check_asks_each_model_once(server):
    server.models = ("scripted", "checker", "other")
    changes = {"tester_model": "checker", "witness_model": "other"}
    sentence = await check_model(server.config.model_copy(update=changes))
    assert sentence.startswith("scripted and checker and other answered")
    assert [request["model"] for request in server.requests] == list(server.models)
