"""A model behind any OpenAI-compatible endpoint."""

import asyncio
import base64
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from math import inf
from typing import Any, Self

import httpx2
import openai

from agentcoder.agents.models.config import ModelConfig
from agentcoder.agents.models.failures import Complaint, not_an_api, unreachable
from agentcoder.agents.models.protocol import CallKey, Compact, ModelError, Prompt, Reply, Role, Stalled, Turn
from agentcoder.agents.models.replies import CHARACTERS_PER_TOKEN, PartialReply, estimated_prompt_tokens
from agentcoder.agents.retrying import retried
from agentcoder.sandbox.protocol import Picture

CALL_HEADER = "X-Agentcoder-Call"  # names the call in a gateway's logs
TRIES = 3
FIRST_PAUSE = 0.75
MAX_PAUSE = 60.0
CONNECT_SECONDS = 10
MAX_REPLY_CHARACTERS = 200_000
LEAST_CAP = 1000  # tokens; a shorter reply is not worth asking for
SLOW_START = 3  # a reply may take this many stalls' time to begin, since some models think in silence
# What a request can do without, and how an endpoint that refuses it says so.
_DISPENSABLE = {
    "response_format": "response.?format|schema|structured.output|json.mode|grammar"
    "|contains an invalid argument",  # all that Gemini says of some schemas
    "reasoning_effort": "reasoning.effort|support thinking",
    "max_tokens": "max_completion_tokens|unsupported.{0,40}max_tokens",  # it goes under that name instead
    "stream_options": "stream_options|include_usage",
    "stream": r"\bstream(ing)?\b",
}

log = logging.getLogger(__name__)


class Endpoint:
    """Sends only what every provider accepts, except to the embedded server, which it steers."""

    def __init__(self, config: ModelConfig, *, embedded: bool = False) -> None:
        key = config.api_key.get_secret_value() if config.api_key else "none"
        if not (key.isascii() and key.isprintable()):
            raise ModelError("OPENAI_API_KEY holds a character that no key has: copy it again.")
        if not config.url.lower().startswith(("http://", "https://")):
            raise ModelError("OPENAI_BASE_URL is not a URL: write it like http://localhost:11434/v1.")
        self._embedded = embedded
        self._config = config
        self._only_model: str | None = None
        self._refused: set[tuple[str, str]] = set()  # a model, and a part of the request
        self._turn = asyncio.Semaphore(calls) if (calls := config.parallel_calls) else nullcontext()
        self._start_seconds = SLOW_START * config.stall_seconds
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=config.url,
            max_retries=0,  # the SDK would retry an empty account, and not a broken stream
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),  # its timeout is per read; ours is overall
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not embedded),  # no proxy to our child
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def complete(self, prompt: Prompt) -> Reply:
        seconds = self._config.deadline_seconds
        try:
            async with self._turn, asyncio.timeout(seconds):
                return await retried(
                    lambda: self._adapting(prompt), _may_pass, first=FIRST_PAUSE, tries=TRIES
                )
        except TimeoutError:
            raise ModelError(
                f"The model did not finish a reply in {seconds:g} s: "
                "use a faster model, or raise AGENTCODER_MODEL_SECONDS.",
                transient=True,
            ) from None

    async def probe(self) -> list[str]:
        """Asks each configured model for one word, and gives their names."""
        turns = (Turn(role="user", content="Reply with the word ok."),)
        seats: tuple[tuple[Role, bool], ...] = (
            ("reader", False),
            ("programmer", False),
            ("tester", False),
            ("programmer", True),
        )
        answered: dict[str | None, str] = {}
        for role, witness in seats:
            if (name := self._config.model_for(role, witness=witness)) not in answered:
                prompt = Prompt(key=CallKey(role=role, purpose="answer"), turns=turns, witness=witness)
                await self.complete(prompt)
                answered[name] = await self._model_for(prompt)
        return list(answered.values())

    async def _adapting(self, prompt: Prompt) -> Reply:
        """Asks again at once without what the endpoint refuses, or for as much as it can afford."""
        call = self._call(prompt)
        cap = call.max_tokens or self._config.reply_tokens
        while True:
            model = ""
            body: dict[str, Any] = {}
            try:
                model = await self._model_for(prompt)
                body = self._body(model, call, prompt, cap)
                return await self._ask(prompt.key, call, body)
            except Complaint as complaint:
                if complaint.filtered:
                    return Reply(text="The model's provider refused this request.", refused=True)
                if not self._embedded and (part := _refused_part(body, complaint)):
                    self._refused.add((model, part))
                    continue
                # Less than is offered, because other calls spend the same credit meanwhile.
                if LEAST_CAP <= (less := complaint.affordable * 4 // 5) < (cap or inf):
                    cap = less
                    continue
                if prompt.picture and complaint.refuses_picture:
                    log.warning("%s refused an image: %s.", model, complaint.quote(self._config))
                    return Reply(text="")
                error = complaint.explain(self._config, model)
                error.retry_after = complaint.pause
                raise error from None
            except Stalled:
                log.warning("reply stalled")
                raise

    async def _model_for(self, prompt: Prompt) -> str:
        own = self._config.vision_model if prompt.picture else None
        if name := own or self._config.model_for(prompt.key.role, witness=prompt.witness) or self._only_model:
            return name
        names = await self._models()
        if len(names) != 1:
            choice = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
            fix = f"set AGENTCODER_MODEL to one of {choice}" if names else "load one there"
            raise ModelError(f"{self._config.host} offers {len(names) or 'no'} models: {fix}.")
        self._only_model = names[0]
        return names[0]

    async def _models(self) -> list[str]:
        try:
            with self._translated():
                listing = (await self._client.get("/models", cast_to=httpx2.Response)).json()
                entries = listing if isinstance(listing, list) else listing["data"] or []
                return sorted(str(entry["id"]) for entry in entries)
        except Complaint as complaint:
            # Anthropic refuses, for this list alone, a key that it takes for calls.
            if complaint.status in (400, 401, 403) and self._config.api_key:
                raise ModelError(
                    f"{self._config.host} would not list its models: set AGENTCODER_MODEL to the name of one."
                ) from None
            raise

    async def _ask(self, key: CallKey, call: Compact, body: dict[str, Any]) -> Reply:
        draft = PartialReply()
        create = self._client.chat.completions.with_streaming_response.create
        # Without a stream, and while llama.cpp reads a prompt on a CPU, silence says nothing.
        watched = "stream" in body and not self._embedded
        timeout = httpx2.Timeout(None, connect=CONNECT_SECONDS, read=self._start_seconds if watched else None)
        with self._translated(), self._noticing_stalls(draft):
            async with create(extra_headers={CALL_HEADER: str(key)}, timeout=timeout, **body) as response:
                if "event-stream" in response.headers.get("content-type", ""):
                    await self._drain(await response.parse(), draft, watched)
                else:
                    draft.add(_whole(await response.read()))
        if draft.finish_reason in (None, "error"):
            raise Complaint(None, "its reply broke off")
        reply = draft.reply(call.turns, call.opening)
        if 1000 < reply.prompt_tokens < estimated_prompt_tokens(call.turns) / 2:
            log.warning(
                "%s read only part of a prompt: raise its context size (OLLAMA_CONTEXT_LENGTH).",
                body["model"],
            )
        return reply

    async def _drain(
        self, stream: openai.AsyncStream[openai.BaseModel], draft: PartialReply, watched: bool
    ) -> None:
        """Once the text has begun only more of it counts, since a gateway keeps a dead stream alive."""
        most = max(MAX_REPLY_CHARACTERS, (self._config.reply_tokens or 0) * 2 * CHARACTERS_PER_TOKEN)
        async with asyncio.timeout(None) as silence:
            async for chunk in stream:
                size = draft.size
                draft.add(chunk.to_dict(warnings=False) if isinstance(chunk, openai.BaseModel) else chunk)
                if draft.size > most:
                    draft.finish_reason = "length"
                    return
                if watched and draft.text and draft.size > size:
                    silence.reschedule(asyncio.get_running_loop().time() + self._config.stall_seconds)

    @contextmanager
    def _noticing_stalls(self, draft: PartialReply) -> Iterator[None]:
        waited = self._start_seconds
        try:
            yield
        except (TimeoutError, httpx2.ReadTimeout, openai.APITimeoutError) as error:
            if isinstance(error.__cause__, httpx2.ConnectTimeout):
                raise
            if draft.finish_reason:  # only its usage is missing
                return
            if not draft.size:  # it may be a model that always takes this long
                self._start_seconds = max(self._start_seconds, 2 * waited)
            raise Stalled(self._config.host) from None

    def _call(self, prompt: Prompt) -> Compact:
        """What is really sent. For a hosted model, that is the full turns with no steering."""
        if self._embedded and prompt.compact:
            return prompt.compact
        return Compact(turns=prompt.turns, json_schema=prompt.json_schema)

    def _body(self, model: str, call: Compact, prompt: Prompt, cap: int | None) -> dict[str, Any]:
        opening = [Turn(role="assistant", content=call.opening)] if call.opening else []
        # Strict mode would require every key, where ours have defaults.
        schema = {"name": "reply", "schema": call.json_schema, "strict": False}
        body = {
            "model": model,
            "messages": _messages([*call.turns, *opening], prompt.picture),
            "stream": True,
            "stream_options": None if (model, "stream") in self._refused else {"include_usage": True},
            "response_format": {"type": "json_schema", "json_schema": schema} if call.json_schema else None,
            "stop": list(call.stop) or None,
            "max_completion_tokens" if (model, "max_tokens") in self._refused else "max_tokens": cap,
            "reasoning_effort": self._config.effort,
            "temperature": call.temperature,
            "seed": prompt.seed % 2**31 if self._embedded and prompt.seed is not None else None,
        }
        return {
            part: value
            for part, value in body.items()
            if value is not None and (model, part) not in self._refused
        }

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            raise Complaint(error.status_code, error.body, _retry_after(error.response)) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.RemoteProtocolError | httpx2.ReadError):
                raise Complaint(None, "the connection broke") from None
            raise unreachable(self._config, error.__cause__) from None
        except openai.APIError as error:
            raise _complaint_within(error.body) from None
        except httpx2.HTTPError:
            raise Complaint(None, "the connection broke") from None
        except (ValueError, KeyError, TypeError):
            raise not_an_api(self._config) from None


def _messages(turns: list[Turn], picture: Picture | None) -> list[dict[str, Any]]:
    messages = [turn.model_dump() for turn in turns]
    if picture:
        asking = next(message for message in messages if message["role"] == "user")
        url = f"data:{picture.media_type};base64,{base64.b64encode(picture.data).decode()}"
        words = {"type": "text", "text": asking["content"]}
        asking["content"] = [words, {"type": "image_url", "image_url": {"url": url}}]
    return messages


def _whole(body: bytes) -> object:
    data = json.loads(body)
    if isinstance(data, dict) and data.get("error"):
        raise _complaint_within(data["error"])
    return data


def _complaint_within(error: object) -> Complaint:
    """An error that came with HTTP 200 often holds the status that it stands for."""
    code = error.get("code") if isinstance(error, dict) else None
    return Complaint(code if isinstance(code, int) and 400 <= code < 600 else None, error)


def _may_pass(error: Exception) -> bool:
    if not isinstance(error, ModelError) or isinstance(error, Stalled):
        return False
    return error.transient and error.retry_after <= MAX_PAUSE


def _refused_part(body: dict[str, Any], complaint: Complaint) -> str | None:
    if complaint.status not in (400, 422):
        return None
    named = (part for part, words in _DISPENSABLE.items() if part in body and complaint.mentions(words))
    return next(named, None)


def _retry_after(response: httpx2.Response) -> float:
    with suppress(ValueError):
        return max(0.0, float(response.headers.get("retry-after", "")))
    return 0.0
