"""Literal values: from source to plain values and back, without running anything."""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from typing import Any

_WORDS = {"true": True, "false": False, "none": None, "null": None, "nil": None}
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
}


def value_of(source: str, *, loosely: bool = False) -> Any:
    """A literal's value, which may hold arithmetic such as `10**9 + 7`. Raises ValueError for the rest.

    `loosely` reads `true` and `null` as what Python calls them.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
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
            case ast.Call(ast.Name("float"), [ast.Constant(str(text))], []):
                return ast.Constant(float(text))
            case ast.BinOp(
                ast.Constant(int() | float() as left), sign, ast.Constant(int() | float() as right)
            ):
                small = abs(left) < 1e100 and abs(right) < (130 if isinstance(sign, ast.Pow) else 1e100)
                if small and type(sign) in _OPERATORS:
                    return ast.Constant(_OPERATORS[type(sign)](left, right))
            case ast.Constant(value) if value is ...:
                raise ValueError("an ellipsis stands for something left out")
        return node


def source_of(value: object) -> str:
    """Like `repr`, but the same in every process, and readable again. Raises ValueError for other objects."""
    match value:
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case None | int() | float() | complex() | str() | bytes():
            return repr(value)
        case list():
            return f"[{', '.join(map(source_of, value))}]"
        case tuple():
            return f"({', '.join(map(source_of, value))}{',' * (len(value) == 1)})"
        case set() | frozenset():
            return f"{{{', '.join(sorted(map(source_of, value)))}}}" if value else "set()"
        case dict():
            return f"{{{', '.join(f'{source_of(k)}: {source_of(v)}' for k, v in value.items())}}}"
    raise ValueError(f"{type(value).__name__} has no literal")


def approximately(value: object) -> str:
    """Each float is wrapped on its own, because `approx` refuses nested values."""
    match value:
        case float() if math.isfinite(value):
            # The default tolerance would let a large result be off by whole units.
            tolerance = ", rel=1e-12" if abs(value) > 1000 else ", abs=0" if 0 < abs(value) < 1e-6 else ""
            return f"pytest.approx({value!r}{tolerance})"
        case list():
            return f"[{', '.join(map(approximately, value))}]"
        case tuple():
            return f"({', '.join(map(approximately, value))}{',' * (len(value) == 1)})"
        case dict():
            return f"{{{', '.join(f'{source_of(k)}: {approximately(v)}' for k, v in value.items())}}}"
    return source_of(value)


def typed_values(typed: str) -> list[object] | None:
    """Values between commas, in the notation of Python and JSON."""
    try:
        values = value_of(f"[{typed}]", loosely=True)
    except ValueError:
        return None
    return values if isinstance(values, list) else None
