"""Plain values as JavaScript's literals."""

import re

from agentcoder.agents.languages.literals import quoted


def source_of(value: object) -> str:
    """Raises ValueError for what JavaScript cannot hold."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case int() if abs(value) <= 2**53:
            return str(value)
        case float():
            return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}.get(repr(value), repr(value))
        case str():
            return quoted(value)
        case list() | tuple():
            return f"[{', '.join(map(source_of, value))}]"
        case set():
            return f"new Set([{', '.join(sorted(map(source_of, value)))}])"
        case dict() if all(type(key) in (str, int) and key != "__proto__" for key in value):
            pairs = ", ".join(f"{_property(str(key))}: {source_of(item)}" for key, item in value.items())
            return f"{{ {pairs} }}" if pairs else "{}"
    raise ValueError(f"JavaScript has no such {type(value).__name__}")


def _property(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z_]\w*", key, re.A) else quoted(key)
