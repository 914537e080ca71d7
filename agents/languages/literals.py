"""Literals as plain values, without running anything."""

import ast
import json
import math
import operator
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from agentcoder.agents.languages.syntax import children, field, text

_PARSING = threading.Lock()  # the filters of warnings are shared by all threads
_WORDS = {"true": True, "false": False, "none": None, "null": None, "nil": None}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
}
_CONSTANTS = {"undefined": None, "NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
_LONGEST_NUMBER = 400
_PLAIN_TYPE = re.compile(
    r"(?:\[\d*\]|map\[[\w{}]+\])+(?:u?int\d*|float\d+|string|bool|byte|rune|any|interface ?\{\})"
)
_BYTE_ESCAPE = re.compile(r"\\(?:[0-7a]|x[89a-fA-F])")  # these mean something else in Go
_ESCAPE = re.compile(r"\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|U([\da-fA-F]{8})|x([\da-fA-F]{2})|([\s\S]))")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


def value_of(source: str, *, loosely: bool = False) -> Any:
    """A Python literal, which may hold arithmetic such as `10**9 + 7`. Raises ValueError for the rest.

    `loosely` reads `true` and `null` as what Python calls them.
    """
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"({source}\n)", mode="eval")
        return ast.literal_eval(_Folding(loosely).visit(tree))
    except (SyntaxError, TypeError, ArithmeticError, RecursionError, MemoryError) as error:
        raise ValueError("not a literal") from error


class _Folding(ast.NodeTransformer):
    def __init__(self, loosely: bool) -> None:
        self._loosely = loosely

    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Name(name) if self._loosely and name.lower() in _WORDS:
                return ast.Constant(_WORDS[name.lower()])
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return ast.Constant(-number)
            case ast.Call(ast.Name("float"), [ast.Constant(str(spelled))], []):
                return ast.Constant(float(spelled))
            case ast.BinOp(
                ast.Constant(int() | float() as left), sign, ast.Constant(int() | float() as right)
            ):
                small = abs(left) < 1e100 and abs(right) < (130 if isinstance(sign, ast.Pow) else 1e100)
                if small and type(sign) in _OPERATORS:
                    return ast.Constant(_OPERATORS[type(sign)](left, right))
            case ast.Constant(value) if value is ...:
                raise ValueError("an ellipsis stands for something left out")
        return node


def typed_values(typed: str) -> list[object] | None:
    """Values between commas, in the notation of Python and JSON."""
    try:
        values = value_of(f"[{typed}]", loosely=True)
    except ValueError:
        return None
    return values if isinstance(values, list) else None


def value_at(node: Node | None) -> object:
    """A literal of JavaScript or Go, which spell numbers as Python does. Raises ValueError for the rest."""
    parts, source = children(node), text(node)
    match node and node.type:
        case "true" | "false" | "null" | "nil":
            return _WORDS[source]
        case "undefined" | "identifier" | "unary_expression" if source in _CONSTANTS:
            return _CONSTANTS[source]
        case "number" | "int_literal" | "float_literal" | "unary_expression" | "binary_expression":
            if len(source) <= _LONGEST_NUMBER:
                return value_of(source)
        case "string" | "template_string" if not any(part.type == "template_substitution" for part in parts):
            return unquoted(source)
        case "interpreted_string_literal" | "rune_literal" if not _BYTE_ESCAPE.search(source):
            return unquoted(source)
        case "raw_string_literal":
            return source[1:-1]
        case "parenthesized_expression" | "as_expression" | "literal_element":
            return value_at(parts[0])
        case "composite_literal" if _PLAIN_TYPE.fullmatch(kind := text(field(node, "type"))):
            return value_at(field(node, "body")) or ({} if kind.startswith("map") else [])
        case "literal_value" if parts and all(part.type == "keyed_element" for part in parts):
            return {value_at(children(part)[0]): value_at(children(part)[1]) for part in parts}
        case "array" | "literal_value":
            return [value_at(part) for part in parts]
        case "object":
            return {_key(field(pair, "key")): value_at(field(pair, "value")) for pair in parts}
        case "new_expression" if text(field(node, "constructor")) == "Set":
            items = [value_at(part) for part in children(field(node, "arguments"))] or [[]]
            if isinstance(items[0], list):
                return set(items[0])
    raise ValueError("not a literal")


def _key(node: Node | None) -> str:
    return text(node) if node and node.type == "property_identifier" else str(value_at(node))


def unquoted(literal: str) -> str:
    """Raises ValueError for half a surrogate pair."""

    def character(escape: re.Match[str]) -> str:
        return (
            _LETTERS.get(escape[5], escape[5]) if escape[5] else chr(int(escape[escape.lastindex or 1], 16))
        )

    return _ESCAPE.sub(character, literal[1:-1]).encode("utf-16-le", "surrogatepass").decode("utf-16-le")


def quoted(value: str) -> str:
    """Raises ValueError for half a surrogate pair."""
    plain = json.dumps(value.encode().decode(), ensure_ascii=False)
    return "".join(c if c.isprintable() or ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in plain)
