"""New inputs near known ones, which cost no model call. They are plain values, in no language."""

import re
from collections.abc import Iterator
from random import Random
from string import ascii_lowercase, digits
from typing import Any

from agentcoder.agents.evidence.domain import Arguments

_LARGE_LENGTH = 2000
_LARGE_PRIME = 1_000_003  # no small factor ends a search early


def size(value: object) -> float:
    if isinstance(value, int | float):
        return min(abs(value), 10**9) / 100 + (value < 0) / 200 if value == value else 1
    if isinstance(value, str):
        return len(value)
    if isinstance(value, dict):
        return size(list(value.items()))
    if isinstance(value, list | tuple | set | frozenset):
        return sum(1 + size(item) for item in value)
    return 0


def neighbours(arguments: Arguments) -> Iterator[Arguments]:
    """An endless stream, always the same for the same arguments, that drifts further as it goes."""
    random = Random(repr(arguments))
    drift = 0
    while arguments:
        drift += 1
        changed = list(arguments)
        for _ in range(random.randint(1, min(1 + drift // 2, 6))):
            position = random.randrange(len(changed))
            changed[position] = _changed(changed[position], random)
        yield changed


def boundaries(arguments: Arguments) -> Iterator[Arguments]:
    """The arguments with one of them made empty, a single item, zero or negative, or a word made two."""
    for position, value in enumerate(arguments):
        if isinstance(value, bool) or value is None:
            continue
        edges: list[object] = (
            [type(value)(), -abs(value)] if isinstance(value, int | float) else [type(value)()]
        )
        if isinstance(value, str | list | tuple):
            edges.append(value[:1])
        if isinstance(value, str) and value.isalpha():
            edges.append(f"{value} {value[-1]}")
        for edge in edges:
            yield [*arguments[:position], edge, *arguments[position + 1 :]]


def grown(arguments: Arguments, factor: int) -> Arguments:
    """A larger input of the same form: longer sequences or, where there are none, larger numbers."""
    if not any(isinstance(value, list | tuple | str) for value in arguments):
        return [value * factor if type(value) is int else value for value in arguments]
    return [_longer(value, factor) if isinstance(value, list | tuple | str) else value for value in arguments]


def large(arguments: Arguments) -> Arguments:
    """An input on which a needless loop shows: long sequences or, where there are none, a large number."""
    if lengths := [len(value) for value in arguments if isinstance(value, list | tuple | str)]:
        return grown(arguments, _LARGE_LENGTH // max(*lengths, 1))
    first = next((place for place, value in enumerate(arguments) if type(value) is int), None)
    return [_LARGE_PRIME if place == first else value for place, value in enumerate(arguments)]


def _longer(value: Any, factor: int) -> object:
    if isinstance(value, str) or not value or not all(type(item) is int for item in value):
        return value * factor
    step = max(value) - min(value) + 1  # shifted copies keep a list sorted, or its items distinct
    return type(value)(item + copy * step for copy in range(factor) for item in value)


def _changed(value: Any, random: Random) -> Any:
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        reach = max(12, abs(value) * 2)
        near = value + random.choice((-2, -1, 1, 2))
        return random.choice((near, near, random.randint(0, reach), random.randint(0, reach), -value))
    if isinstance(value, float):
        step = random.choice((-1, -0.5, 0.5, 1, 2.5))
        return round(random.choice((value + step, value * random.uniform(0.3, 3), -value)), 3) + 0.0
    if isinstance(value, str):
        return _changed_text(value, random)
    if isinstance(value, list | tuple):
        return type(value)(_changed_items(list(value), random))
    if isinstance(value, set | frozenset):
        return type(value)(_changed_items(sorted(value, key=repr), random))
    if isinstance(value, dict) and value:
        key = random.choice(list(value))
        return {
            **value,
            key if random.random() < 0.8 else _changed(key, random): _changed(value[key], random),
        }
    return value


def _changed_items(items: list[Any], random: Random) -> list[Any]:
    if not items:
        return items
    here, there = random.randrange(len(items)), random.randrange(len(items))
    match random.randrange(8):
        case 0:
            del items[here]
        case 1:
            items.insert(there, items[here])
        case 2 | 3:
            items.insert(there, _changed(items[here], random))
        case 4:
            items[here], items[there] = items[there], items[here]
        case _:
            items[here] = _changed(items[here], random)
    return items


def _changed_text(text: str, random: Random) -> str:
    if not text:
        return text
    numbers = list(re.finditer(r"\d{1,9}", text))
    if numbers and random.random() < 0.4:
        number = random.choice(numbers)
        other = str(abs(_changed(int(number[0]), random))).zfill(len(number[0]) * number[0].startswith("0"))
        return text[: number.start()] + other + text[number.end() :]
    if " " in text and random.random() < 0.4:
        return " ".join(_changed_items(text.split(" "), random))
    here, there = random.randrange(len(text)), random.randrange(len(text) + 1)
    old = text[here]
    match random.randrange(7):
        case 0:
            return text[:here] + text[here + 1 :]
        case 1:
            return text[:there] + old + text[there:]
        case 2:
            return text[:there] + text[here : here + random.randint(2, 4)] + text[there:]
        case 3:
            new = random.choice(text)
        case 4:
            new = old.swapcase()
        case _:
            # A text of brackets or digits gets no letter: its request says nothing of one.
            letter = random.choice(ascii_lowercase if any(map(str.isalpha, text)) else text)
            new = random.choice(digits) if old.isdigit() else letter.upper() if old.isupper() else letter
    return text[:here] + new + text[here + 1 :]
