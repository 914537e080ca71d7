"""An OpenAI-compatible server for the real SDK to talk to, in front of any in-process model.

async with ModelServer(ScriptedModel(...)) as server:  # a plain `with` serves from a thread
    server.env, server.config, server.requests
    server.fail("outage", times=2)
"""

import asyncio
import base64
import json
import threading

from aiohttp import web

from agentcoder.agents.models.config import ModelConfig
from agentcoder.agents.models.endpoint import CALL_HEADER
from agentcoder.agents.models.protocol import CallKey, ModelError, Prompt
from agentcoder.sandbox.protocol import Picture

KEY = "sk-local-0123456789abcdef"


def error(status, message, code=None, param=None, headers=None):
    body = {"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}}
    return web.json_response(body, status=status, headers=headers)


def events(*chunks):
    lines = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return web.Response(text=lines + "data: [DONE]\n\n", content_type="text/event-stream")


def chunk(content=None, finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": {"content": content, **delta}, "finish_reason": finish_reason}]}


def stalling(*chunks, alive=False):
    """A stream that never ends. `alive` adds the comments that a gateway sends while it waits."""

    async def lines():
        for one in chunks:
            yield f"data: {json.dumps(one)}\n\n".encode()
        while True:
            await asyncio.sleep(0.02 if alive else 3600)
            yield b": waiting\n\n"

    return web.Response(body=lines(), content_type="text/event-stream")


FAULTS = {
    "quota": lambda: error(429, "You exceeded your current quota.", "insufficient_quota"),
    "rate_limit": lambda: error(429, "Slow down.", "rate_limit_exceeded", headers={"Retry-After": "0.01"}),
    "outage": lambda: error(503, "The server is overloaded.", headers={"Retry-After": "0.01"}),
    "context": lambda: error(400, "The maximum context length is 8192 tokens.", "context_length_exceeded"),
    "stall": lambda: stalling(chunk("def f("), alive=True),
    "broken_stream": lambda: events(chunk("def f(")),
}


class ModelServer:
    def __init__(
        self, model, *, models=("scripted",), key=KEY, refuses=("max_tokens", "temperature", "stop")
    ):
        """By default it refuses the parameters that OpenAI's reasoning models refuse."""
        self.model, self.models, self.key, self.refuses = model, models, key, refuses
        self.requests = []
        self._faults = []

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": self.key, "AGENTCODER_MODEL": self.models[0]}

    @property
    def config(self):
        return ModelConfig(base_url=self.url, api_key=self.key, model=self.models[0])

    def fail(self, fault, times=1):
        """The next calls get this: a name in FAULTS, or a function that gives a response."""
        self._faults += [FAULTS.get(fault, fault)] * times

    def recover(self):
        self._faults.clear()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**24)
        app.add_routes([web.get("/v1/models", self._list), web.post("/v1/chat/completions", self._complete)])
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return asyncio.run_coroutine_threadsafe(self.__aenter__(), self._loop).result()

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self.__aexit__(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wrong_key(self, request):
        given = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and given != self.key:
            return error(401, f"Incorrect API key provided: {given}.", "invalid_api_key")
        return None

    async def _list(self, request):
        if (refusal := self._wrong_key(request)) is not None:
            return refusal
        return web.json_response({"object": "list", "data": [{"id": name} for name in self.models]})

    async def _complete(self, request):
        body = await request.json()
        self.requests.append(body)
        if (refusal := self._wrong_key(request)) is not None:
            return refusal
        if self._faults:
            return self._faults.pop(0)()
        if body["model"] not in self.models:
            return error(404, f"The model `{body['model']}` does not exist.", "model_not_found")
        for name in self.refuses:
            if body.get(name) not in (None, False):
                return error(400, f"Unsupported parameter: '{name}'.", "unsupported_parameter", name)
        key = CallKey(**dict(zip(CallKey.model_fields, request.headers[CALL_HEADER].split("/"), strict=True)))
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        try:
            reply = await self.model.complete(Prompt(key=key, json_schema=schema, **_said(body["messages"])))
        except ModelError as failure:
            return error(503 if failure.transient else 400, str(failure), headers={"Retry-After": "0.01"})
        return _response(body, reply)


def _said(messages):
    turns, picture = [], None
    for message in messages:
        if isinstance(message["content"], list):
            words, image = message["content"]
            kind, data = image["image_url"]["url"].removeprefix("data:").split(";base64,")
            picture = Picture(name="", media_type=kind, data=base64.b64decode(data, validate=True))
            message = message | {"content": words["text"]}
        turns.append(message)
    return {"turns": turns, "picture": picture}


def _response(body, reply):
    finish = "length" if reply.cut_off else "stop"
    field = "refusal" if reply.refused else "content"
    usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
    if not body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", field: reply.text}, "finish_reason": finish}
        return web.json_response({"choices": [choice], "usage": usage})
    pieces = [chunk(**{field: reply.text[at : at + 64]}) for at in range(0, len(reply.text), 64)]
    counted = [{"choices": [], "usage": usage}] if body.get("stream_options", {}).get("include_usage") else []
    return events({"choices": []}, chunk(role="assistant"), *pieces, chunk(finish_reason=finish), *counted)
