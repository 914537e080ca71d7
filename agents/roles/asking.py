"""How every agent asks the model: within the budget, and again with the reason if a reply is of no use."""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from json import JSONDecoder
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError

from agentcoder.agents import prompts
from agentcoder.agents.budget import Budget
from agentcoder.agents.events import Delayed, Emit
from agentcoder.agents.models.protocol import Model, Prompt, Reply, Stalled, Unusable

T = TypeVar("T")
Decision = TypeVar("Decision", bound=BaseModel)

ATTEMPTS = 3
_DECLINED = re.compile(r"\W*DECLINED\W*:\W*(?P<reason>.*)")
_REFUSAL = re.compile(
    r"\W*(?:(?:I.m sorry|I am sorry|Sorry|I apologi[sz]e)\W+(?:but )?)?"
    r"I (?:can.?t|cannot|won.t|will not) (?:help|assist|provide|comply|support|fulfill?)\b",
    re.IGNORECASE,
)


class Declined(Exception):
    """The request must not be worked on. The message is the reason."""


@dataclass(frozen=True)
class Asker:
    model: Model
    budget: Budget
    seed: int
    emit: Emit | None = None

    async def ask(self, first: Prompt, read: Callable[[Reply], T], *, attempts: int = ATTEMPTS) -> T | None:
        """What `read` makes of the first reply that it does not call `Unusable`.

        A reply with a fallback is sent back once. None if nothing serves, or the budget is spent.
        """
        prompt, fallback = first, None
        for attempt in range(attempts):
            if self.budget.spent:
                break
            key = first.key.model_copy(update={"attempt": attempt})
            seed = zlib.crc32(f"{self.seed}/{key}".encode()) >> 1
            reply = await self._complete(prompt.model_copy(update={"key": key, "seed": seed}))
            self.budget.charge(reply)
            # Only who decides on the request, or would write its code, can decline it.
            if key.purpose in ("read", "write", "answer"):
                _heed_refusal(reply)
            try:
                return read(reply)
            except Unusable as problem:
                fallback = fallback if problem.fallback is None else problem.fallback
                if attempt and fallback is not None:
                    break
                reason = "Your reply was cut off: be briefer." if reply.cut_off else str(problem)
                prompt = prompts.again(first, reply, reason)
        return cast("T | None", fallback)

    async def _complete(self, prompt: Prompt) -> Reply:
        for _ in range(ATTEMPTS - 1):
            with suppress(Stalled):
                return await self.model.complete(prompt)
            if self.emit:
                await self.emit(Delayed(message="The model stopped sending its reply, so I am asking again."))
        return await self.model.complete(prompt)


@cache
def schema_of(kind: type[BaseModel]) -> dict[str, Any]:
    """Without titles, descriptions and defaults, which cost tokens and tell the endpoint nothing."""

    def bare(part: Any) -> Any:
        if isinstance(part, dict):
            return {
                key: bare(value)
                for key, value in part.items()
                if key not in ("title", "description", "default")
            }
        return [bare(item) for item in part] if isinstance(part, list) else part

    return cast(dict[str, Any], bare(kind.model_json_schema()))


def decision(reply: Reply, kind: type[Decision]) -> Decision:
    """The JSON object in a reply, whatever words or fences stand around it. A null is a key left out."""
    problem = "Your reply holds no JSON object."
    decoder = JSONDecoder(
        strict=False, object_hook=lambda data: {k: v for k, v in data.items() if v is not None}
    )
    for start in list(re.finditer(r'\{\s*"', reply.text))[:20]:
        try:
            with suppress(RecursionError):
                return kind.model_validate(decoder.raw_decode(reply.text, start.start())[0])
        except ValidationError as error:
            found = error.errors()[0]
            problem = f"In your JSON, {'.'.join(map(str, found['loc']))}: {found['msg']}."
            break
        except ValueError as error:
            problem = f"Your JSON is malformed: {error}."
            if reply.text.lstrip("`json \n").startswith("{"):
                break
    raise Unusable(problem)


def _heed_refusal(reply: Reply) -> None:
    if declined := _DECLINED.match(reply.text):
        raise Declined(declined["reason"].strip("`* ")[:300] or "The model declined this request.")
    if reply.refused or (_REFUSAL.match(reply.text) and "```" not in reply.text):
        raise Declined("The model refused this request.")
