"""When two observations count as the same result."""

import json
import math
from collections.abc import Iterable

from pydantic import JsonValue

from agentcoder.sandbox.protocol import Observation


def same_result(
    one: Observation, other: Observation, *, any_order: bool = False, strict: bool = False
) -> bool | None:
    """For two calls that returned. None where they cannot be compared, which is no agreement.

    A changed argument counts where the call returns nothing else, or where `strict` says so.
    """
    identical = one.value == other.value and "opaque" not in repr(one.value)  # the usual case, and quick
    value = identical or _same(one.value, other.value, any_order)
    effects = [one.printed == other.printed, one.files == other.files]
    if strict or (one.value is None and other.value is None):
        return _all([value, *effects, _same(one.arguments, other.arguments, any_order)])
    return _all([value, *effects])


def _all(findings: Iterable[bool | None]) -> bool | None:
    found = set(findings)
    return False if False in found else None if None in found else True


def _same(one: JsonValue, other: JsonValue, any_order: bool) -> bool | None:
    if isinstance(one, list) and isinstance(other, list):
        if any_order:
            one, other = sorted(one, key=_unordered), sorted(other, key=_unordered)
        return len(one) == len(other) and _all(
            _same(a, b, any_order) for a, b in zip(one, other, strict=True)
        )
    if any(isinstance(form, dict) and "opaque" in form for form in (one, other)):
        return None if isinstance(one, dict) and isinstance(other, dict) else False
    if isinstance(one, dict) and isinstance(other, dict):
        fields = one.get("object"), other.get("object")
        if (
            isinstance(fields[0], dict)
            and isinstance(fields[1], dict)
            and fields[0].keys() != fields[1].keys()
        ):
            # Each program may keep fields of its own.
            shared = fields[0].keys() & fields[1].keys()
            return _all([None, *(_same(fields[0][name], fields[1][name], any_order) for name in shared)])
        # A pair of a map, or a row of a table, has its order whatever the request says of the result's.
        free = any_order and "map" not in one and "table" not in one
        return one.keys() == other.keys() and _all(_same(one[key], other[key], free) for key in one)
    if isinstance(one, int | float) and isinstance(other, int | float) and float in (type(one), type(other)):
        try:
            return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)
        except OverflowError:
            return False
    return one == other


def _unordered(value: JsonValue) -> str:
    return str(sorted(map(_unordered, value))) if isinstance(value, list) else json.dumps(value)
