"""The shapes of Go's declarations."""

import re
from functools import lru_cache
from typing import NamedTuple

import tree_sitter_go
from tree_sitter import Node

from agentcoder.agents.languages.trees.grammar import PARENTHESES, Grammar, Role, children, field, text
from agentcoder.agents.requirement import Interface

_TYPE = r"(?:\[\d*\]|\*|map\[\w+\])*(?:interface ?\{\}|[\w.]+(?:\[[\w, ]+\])?)"
_RESULT = rf" ?{PARENTHESES}| (?!(?:that|which|to|in|for|with|and|should)\b){_TYPE}"
SIGNATURE = rf"(?:\[[\w, |~.]{{1,80}}\])?{PARENTHESES}(?:{_RESULT})?"
_SPECS = (
    "var_spec",
    "const_spec",
    "type_spec",
    "type_alias",
    "parameter_declaration",
    "variadic_parameter_declaration",
)


class GoGrammar(Grammar):
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})
    identifiers = frozenset({"identifier", "type_identifier", "package_identifier"})
    starts = re.compile(
        r"\s*(?:package \w+\s*$|import [(\"\w]|func [\w(]|type (?:\(|\w+\S* [\w\[*=])|(?:var"
        r"|const) (?:\(|\w+ [\w\[*=]))"
    )
    header = re.compile(rf"[ \t]{{0,40}}\bfunc (?:\([\w *\[\],]+\) )?\w+{SIGNATURE}")

    def describe(self, node: Node) -> tuple[Role, str]:
        match node.type:
            case "package_clause" | "import_declaration":
                return "import", ""
            case "function_declaration":
                return "function", text(field(node, "name"))
            case "method_declaration":
                receiver = children(field(node, "receiver"))
                return "method", re.sub(r"^\*|\[.*", "", text(field(receiver[0], "type")) if receiver else "")
            case "type_declaration":
                return "type", "".join(text(field(spec, "name")) for spec in children(node)[:1])
            case "const_declaration":
                return "type", ""  # signatures and their documentation speak of constants as they do of types
        return "other", ""

    def declared(self, node: Node) -> set[str]:
        if node.type in _SPECS:
            return {text(name) for name in node.children_by_field_name("name")}
        if node.type in ("short_var_declaration", "range_clause"):
            return {text(name) for name in children(field(node, "left"))}
        return set()

    def changed(self, node: Node) -> set[str]:
        return set()


GRAMMAR = GoGrammar(tree_sitter_go.language())


class Signature(NamedTuple):
    names: list[str]
    types: list[str]  # the last one may start with "..."
    results: list[str]


def _slots(parameters: Node | None) -> list[tuple[str, str]]:
    slots = []
    for slot in children(parameters):
        kind = "..." * slot.type.startswith("variadic") + text(field(slot, "type"))
        slots += [(name, kind) for name in [*map(text, slot.children_by_field_name("name"))] or [""]]
    return slots


def results_of(function: Node | None) -> list[str]:
    result = field(function, "result")
    if result and result.type == "parameter_list":
        return [kind for _, kind in _slots(result)]
    return [text(result)] if result else []


@lru_cache(maxsize=256)  # asked for every generated input
def signature_of(interface: Interface, name: str) -> Signature | None:
    for unit in GRAMMAR.units(interface.declaration):
        if unit.role == "function" and unit.name == name:
            generic = "|".join(re.escape(name) for name, _ in _generic_slots(unit.node)) or "any"
            slots = [
                (n, re.sub(rf"\b(?:{generic})\b", "T", k) if generic != "any" else k)
                for n, k in _slots(field(unit.node, "parameters"))
            ]
            results = [
                re.sub(rf"\b(?:{generic})\b", "T", k) if generic != "any" else k
                for k in results_of(unit.node)
            ]
            return Signature([name for name, _ in slots], [kind for _, kind in slots], results)
    return None


def _generic_slots(function: Node) -> list[tuple[str, str]]:
    return _slots(field(function, "type_parameters"))


def expression(source: str) -> Node | None:
    """One expression, or a list of several."""
    root = GRAMMAR.parse(f"var _ = {source}")
    declarations = children(root)
    if root.has_error or len(declarations) != 1:
        return None
    values = field(children(declarations[0])[0], "value")
    return children(values)[0] if len(children(values)) == 1 else values


def statements(block: Node | None) -> list[Node]:
    inner = children(block)
    return children(inner[0]) if inner and inner[0].type == "statement_list" else inner
