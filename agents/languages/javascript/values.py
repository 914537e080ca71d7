"""JavaScript's literals, to plain values and back."""

import math
import re

from tree_sitter import Node

from agentcoder.agents.languages.literals import arithmetic, negative, number, quoted, unquoted
from agentcoder.agents.languages.syntax import children, field, text

_WORDS = {
    "true": True,
    "false": False,
    "null": None,
    "undefined": None,
    "NaN": math.nan,
    "Infinity": math.inf,
}


def value_of(node: Node | None) -> object:
    parts = children(node)
    match node and node.type:
        case "true" | "false" | "null" | "undefined" | "identifier" if text(node) in _WORDS:
            return _WORDS[text(node)]
        case "number":
            return number(text(node))
        case "string" | "template_string" if not any(part.type == "template_substitution" for part in parts):
            return unquoted(text(node))
        case "parenthesized_expression" | "as_expression":
            return value_of(parts[0])
        case "unary_expression" if text(field(node, "operator")) == "-":
            return negative(value_of(parts[0]))
        case "binary_expression":
            return arithmetic(value_of(parts[0]), text(field(node, "operator")), value_of(parts[1]))
        case "array":
            return [value_of(part) for part in parts]
        case "object":
            return {_key(field(pair, "key")): value_of(field(pair, "value")) for pair in parts}
        case "new_expression" if text(field(node, "constructor")) == "Set":
            items = [value_of(part) for part in children(field(node, "arguments"))] or [[]]
            if isinstance(items[0], list):
                return set(items[0])
    raise ValueError("not a literal")


def _key(node: Node | None) -> str:
    return text(node) if node and node.type == "property_identifier" else str(value_of(node))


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
