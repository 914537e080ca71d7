"""Runs the generator that the writer of inputs gave. It is generated code, so it runs in the sandbox."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agentcoder.agents.roles.executor import Bench
from agentcoder.sandbox.protocol import Bundle, Observation

INPUTS = 120
_EACH_SIZE = 10
_LONGEST = 3000  # characters
_PART = 2500  # of a long text, which the sandbox sends only in parts
_MOST_PARTS = 80
_DRIVER = f"""
import random as _random

def _made(name, seed, size):
    _random.seed(seed)
    return globals().get(name, lambda *_: "")(_random.Random(seed), size).strip()

def _part(size, number):
    return _made("case", 0, size)[number * {_PART} :][:{_PART}]
"""


@dataclass(frozen=True)
class Generated:
    source: str = ""
    calls: tuple[str, ...] = ()
    originals: dict[str, str] = field(default_factory=dict)  # in a translation: each call in the old language
    error: str = ""  # the generator's first


async def generate(bench: Bench, source: str, *, translating: bool = False) -> Generated:
    """From small sizes up."""
    if not source:
        return Generated()

    async def texts(name: str) -> Sequence[Observation]:
        return await _run(bench, source, [f"_made({name!r}, {n}, {n // _EACH_SIZE})" for n in range(INPUTS)])

    made = await texts("case")
    calls = [_text(one) for one in made]
    originals = dict(zip(calls, map(_text, await texts("original")), strict=True)) if translating else {}
    errors = (f"{one.raised or ''} {one.shown}".strip() for one in reversed(made) if one.status != "returned")
    return Generated(source, tuple(dict.fromkeys(filter(None, calls))), originals, next(errors, ""))


async def large_call(bench: Bench, source: str, size: int) -> str | None:
    """None where the generator fails at this size, or its text is too long."""
    [length] = await _run(bench, source, [f"len(_made('case', 0, {size}))"])
    if not isinstance(length.value, int) or not 0 < length.value <= _PART * _MOST_PARTS:
        return None
    parts = await _run(bench, source, [f"_part({size}, {n})" for n in range(-(-length.value // _PART))])
    return "".join(str(part.value) for part in parts)


async def _run(bench: Bench, source: str, calls: Sequence[str]) -> Sequence[Observation]:
    bundle = Bundle(files={"generator.py": f"{source}\n{_DRIVER}"}, code_file="generator.py", test_file="")
    return await (await bench.session("python")).call(bundle, calls, cpu_seconds=1)


def _text(one: Observation) -> str:
    return one.value if isinstance(one.value, str) and len(one.value) <= _LONGEST else ""
