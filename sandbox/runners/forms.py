"""Keeps the language-neutral form of a value, which `Observation` describes, in order and in bounds."""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from agentcoder.sandbox.runners.job import clip

LARGEST = 16_000  # characters of JSON
DEEPEST = 40  # JSON parsers refuse deep nesting
WIDEST = 10_000  # bits; Python refuses to print much longer integers
SURROGATE = re.compile("[\ud800-\udfff]")
OPAQUE = re.compile(r'\{"opaque": "([^"]{0,200})')


@contextmanager
def deep_recursion() -> Iterator[None]:
    """A linked list is deep, and that is not the code's fault."""
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(depth + 15_000)
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)


def bounded(form: Any) -> Any:
    with deep_recursion():
        form = _settled(form, 1)
    text = json.dumps(form)
    return form if len(text) <= LARGEST else _digest(text)


def small_integers(items: Any) -> bool:
    """The commonest large value, which needs no look at each item."""
    return set(map(type, items)) == {int} and max(max(items), -min(items)).bit_length() < WIDEST


def _settled(form: Any, depth: int) -> Any:
    if isinstance(form, str):
        return clip(form, len(form)) if SURROGATE.search(form) else form
    if isinstance(form, int) and form.bit_length() >= WIDEST:
        return _digest(hex(form))
    if isinstance(form, list) and not small_integers(form):
        form = [_settled(item, depth + 1) for item in form]
    elif isinstance(form, dict):
        form = {_settled(key, depth): _settled(form[key], depth + 1) for key in sorted(form)}
        if len(form) == 1 and isinstance(items := form.get("set", form.get("map")), list):
            _sort(items)
    else:
        return form
    return form if depth % DEEPEST else _digest(json.dumps(form))


def _sort(items: list[Any]) -> None:
    try:
        items.sort()
    except TypeError:
        items.sort(key=json.dumps)


def _digest(text: str) -> Any:
    if opaque := OPAQUE.search(text):  # equal digests would pass for equal values
        return {"opaque": opaque[1]}
    return {"digest": hashlib.sha256(text.encode()).hexdigest()}
