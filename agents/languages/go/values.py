"""Plain values as Go's literals."""

import re
from collections.abc import Iterable

from agentcoder.agents.languages.literals import quoted

_RANGES = {
    **{f"int{bits}": range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": range(2**bits) for bits in (8, 16, 32, 64)},
    "int": range(-(2**63), 2**63),
    "uint": range(2**64),
    "byte": range(256),
    "rune": range(-(2**31), 2**31),
}
_FLOATS = {"float32": 3e38, "float64": 1.79e308}
_ANY = ("any", "interface{}")


def source_of(value: object, kind: str, *, nested: bool = False) -> str:
    """The value as one of that type, where `T` is a type parameter. Raises ValueError if it does not fit."""
    kind = kind.replace(" ", "")
    if kind.endswith("T") and not kind.removesuffix("T")[-1:].isalnum():
        kind = _type_of(value) if value or kind == "T" else kind.removesuffix("T") + "int"
    if kind in _ANY:
        return "nil" if value is None else source_of(value, _type_of(value))
    container = re.fullmatch(r"\[(\d*)\](.+)|map\[([\w{}]+)\](.+)", kind)
    prefix = "" if nested else kind
    match value:
        case None if (container and not container[1]) or kind.startswith("*"):
            return "nil"
        case bool() if kind == "bool":
            return str(value).lower()
        case bool():
            pass
        case int() if value in _RANGES.get(kind, ()):
            return str(value)
        case int() | float() if abs(value) < _FLOATS.get(kind, 0):
            return repr(float(value))
        case str() if kind == "string":
            return quoted(value)
        case str() if kind in ("rune", "byte") and len(value) == 1 and ord(value) in _RANGES[kind]:
            return {"'": r"'\''", '"': "'\"'"}.get(value) or f"'{quoted(value)[1:-1]}'"
        case list() | tuple() if container and container[2] and container[1] in ("", str(len(value))):
            return f"{prefix}{{{', '.join(source_of(item, container[2], nested=True) for item in value)}}}"
        case dict() if container and container[3]:
            pairs = (
                f"{source_of(k, container[3])}: {source_of(v, container[4], nested=True)}"
                for k, v in value.items()
            )
            return f"{prefix}{{{', '.join(pairs)}}}"
    raise ValueError(f"no {kind}")


def _type_of(value: object) -> str:
    def common(items: Iterable[object]) -> str:
        kinds = {"any" if item is None else _type_of(item) for item in items}
        return kinds.pop() if len(kinds) == 1 else "any"

    if isinstance(value, list | tuple):
        return f"[]{common(value)}"
    if isinstance(value, dict):
        return f"map[{common(value)}]{common(value.values())}"
    kind = {bool: "bool", int: "int", float: "float64", str: "string"}.get(type(value))
    if kind is None:
        raise ValueError(f"Go has no such {type(value).__name__}")
    return kind
