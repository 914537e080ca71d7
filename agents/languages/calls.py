"""Calls with literal arguments: finding them in tests, reading them, and writing them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import declared
from agentcoder.agents.languages.syntax import CALLS, called, children, field, is_docstring, text, walk
from agentcoder.agents.spec import Case, Claim, Interface

_ASSIGNMENTS = ("assignment", "variable_declarator", "short_var_declaration")
_LITERALS = (
    "string", "integer", "float", "number", "list", "tuple", "set", "dictionary", "array", "object",
    "literal", "unary_operator", "unary_expression", "initializer_list", "array_creation_expression",
    "array_expression",
)  # fmt: skip


def values_of(nodes: Iterable[Node], language: Language) -> list[object] | None:
    try:
        return [language.value(node) for node in nodes]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None


@lru_cache(maxsize=256)  # asked for every test and example
def callee(interface: Interface, language: Language) -> str:
    """How the entry point is called. Puzzle sites wrap one function in a class."""
    units = (unit for unit in language.units(interface.declaration) if unit.name == interface.name)
    methods = (language.sole_method(unit) for unit in units if unit.role == "class")
    return next(filter(None, methods), interface.name)


def arguments(call: str, language: Language) -> list[object] | None:
    """The arguments of a text that is one call, as plain values. None unless all are literals."""
    language = language.tester
    root = language.parse(f"{call};")
    node = next((node for node in walk(root) if node.type in CALLS), None)
    whole = node and not root.has_error and text(node) == call
    return values_of(children(field(node, "arguments")), language) if whole else None


def call_of(name: str, values: Sequence[object], interface: Interface, language: Language) -> str | None:
    """None where the values do not fit the function."""
    try:
        return f"{name}({language.literals(values, declared(interface, name, language))})"
    except (ValueError, RecursionError):
        return None


def function_of(call: str, interface: Interface, language: Language) -> Node | None:
    """The declared function that an expression ends in calling."""
    node = next((node for node in walk(language.parse(f"{call};")) if node.type in CALLS), None)
    return declared(interface, called(node), language)


@lru_cache(maxsize=1024)
def calls_in(case: Case, interface: Interface, language: Language) -> tuple[str, ...]:
    root, name = language.parse(f"{case.group}\n{case.source}"), callee(interface, language)
    variables = _variables(root)
    found = (_literal_call(node, [name], variables, language) for node in language.expanded(root))
    return tuple(dict.fromkeys(filter(None, found)))


def claim_in(test: Node, scope: Node, interface: Interface, language: Language) -> Claim | None:
    """What a test claims, where it only names some literals and checks one result."""
    *before, last = language.statements(test) or [test]
    sides, variables = language.asserted(last), _variables(scope)
    fixtures = {*map(text, children(field(test, "parameters")))} - {"self", "t"}
    if not sides or fixtures or any(node.type == "decorator" for node in walk(scope)):
        return None
    actual, expected = sides
    actual = variables.get(text(actual), actual)
    names = [callee(interface, language), *interface.names * (interface.shape == "function")]
    call = _literal_call(actual, names, variables, language)
    if not call or not all(_only_names(step, actual, language) for step in before):
        return None
    if isinstance(expected, str):
        return Claim(call=call, raises=expected)
    expected = variables.get(text(expected), expected)
    return Claim(call=call, expected=text(expected)) if values_of([expected], language) else None


def _only_names(step: Node, call: Node, language: Language) -> bool:
    """Whether a statement does no more than give a name to a literal, or to the result of the call."""
    values = [value for value in _variables(step).values() if text(value) != text(call)]
    assigns = any(part.type in _ASSIGNMENTS for part in (step, *children(step)))
    return is_docstring(step) or (
        assigns and bool(_variables(step)) and values_of(values, language) is not None
    )


def constants(code: str, language: Language) -> list[object]:
    """The literal values in the code, whole and in parts."""
    nodes = [node for node in walk(language.parse(code)) if node.is_named and node.type.endswith(_LITERALS)]
    return [value for node in nodes[:2000] for value in values_of([node], language) or ()]


def _variables(root: Node) -> dict[str, Node]:
    """The value of each variable that is set once, and has no part set."""
    pairs = []
    for node in walk(root):
        if node.type in _ASSIGNMENTS and (value := field(node, "right") or field(node, "value")):
            single = value.type == "expression_list" and len(children(value)) == 1
            pairs.append(
                (text(field(node, "left") or field(node, "name")), children(value)[0] if single else value)
            )
    times = Counter(name[:end] for name, _ in pairs for end, mark in enumerate(f"{name}.") if mark in ".[")
    return {name: value for name, value in pairs if times[name] == 1}


def _literal_call(
    node: Node, names: Sequence[str], variables: dict[str, Node], language: Language
) -> str | None:
    if node.type not in CALLS or (name := called(node)) not in names:
        return None
    given = [variables.get(text(part), part) for part in children(field(node, "arguments"))]
    return None if values_of(given, language) is None else f"{name}({', '.join(map(text, given))})"
