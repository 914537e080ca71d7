"""The shapes of JavaScript's and TypeScript's statements."""

import re
from functools import lru_cache

from tree_sitter import Node

from agentcoder.agents.languages.trees.grammar import (
    PARENTHESES,
    Grammar,
    Role,
    children,
    field,
    replaced,
    text,
    walk,
)
from agentcoder.agents.requirement import Interface

_RESULT = r"(?:: ?(?:[\w.]+(?:<[^{}=\n`]{0,80}>)?(?:\[\])*|\[[\w, \[\]]*\](?:\[\])*)(?: ?\| ?[\w\[\]]+)*)?"
SIGNATURE = rf"(?:<[\w, ]{{1,40}}>)?{PARENTHESES}{_RESULT}"
_VARIABLES = ("lexical_declaration", "variable_declaration")
_PATTERNS = ("identifier", "shorthand_property_identifier_pattern")


class ScriptGrammar(Grammar):
    functions = frozenset(
        {
            "function_declaration", "generator_function_declaration", "function_expression",
            "generator_function", "arrow_function", "method_definition", "function_signature",
        }
    )  # fmt: skip
    identifiers = frozenset({*_PATTERNS, "type_identifier", "shorthand_property_identifier"})
    starts = re.compile(
        r"\s*(?:(?:export|await|async) \S|function[ *]+[\w$]+ ?[(<]|(?:class|interface) \w+[^.]*\{"
        r"|type \w+.*="
        r"|(?:const|let|var) (?:[\w$]+ ?[=:;]|[{\[])|import .*['\"{]|(?:for|if|while) ?\(|[\w$.]+(?:\("
        r"|\[| = ))"
    )
    header = re.compile(
        rf"[ \t]{{0,40}}\b(?:export )?(?:default )?(?:(?:async )?function[ *]+[\w$]+ ?{SIGNATURE}"
        rf"|(?:const|let|var) [\w$]+ ?= ?(?:async ?)?(?:function ?{SIGNATURE}|(?:{SIGNATURE}|[\w$]+) ?=>)"
        r"|class \w+(?: extends [\w.]+)?(?= ?\{))"
    )

    def describe(self, node: Node) -> tuple[Role, str]:
        node = unexported(node)
        name = text(field(node, "name"))
        if node.type == "import_statement":
            return "import", ""
        if node.type in self.functions and name:
            return "function", name
        if node.type in ("class_declaration", "abstract_class_declaration"):
            return "class", name
        if node.type in ("interface_declaration", "type_alias_declaration", "enum_declaration"):
            return "type", name
        if node.type in _VARIABLES and len(declarators := children(node)) == 1:
            value = field(declarators[0], "value")
            if value and (value.type in self.functions or value.type == "class"):
                return "class" if value.type == "class" else "function", text(field(declarators[0], "name"))
        return "other", ""

    def declared(self, node: Node) -> set[str]:
        match node.type:
            case "variable_declarator":
                return _pattern_names(field(node, "name"))
            case "for_in_statement" if field(node, "kind") and node.parent and node.parent.type != "program":
                return _pattern_names(field(node, "left"))
            case "formal_parameters":
                return _pattern_names(node)
            case "arrow_function" | "catch_clause":
                return _pattern_names(field(node, "parameter"))
            case "import_specifier":
                return {text(field(node, "alias") or field(node, "name"))}
            case "import_clause" | "namespace_import":
                return {text(child) for child in children(node) if child.type == "identifier"}
        return {text(field(node, "name"))} - {""} if node.type.endswith("_declaration") else set()

    def changed(self, node: Node) -> set[str]:
        changed = set()
        for part in walk(node, stop_at=self.functions):
            target = None
            if part.type.endswith("assignment_expression"):
                target = field(part, "left")
            elif part.type == "expression_statement":
                target = field(awaited(part.named_children[0]), "function", "object")
            changed |= set(re.findall(r"^[\w$]+", text(target)))
        return changed - {"assert", "console", "test", "it"}


def unexported(node: Node) -> Node:
    return (field(node, "declaration") if node.type == "export_statement" else None) or node


def awaited(node: Node) -> Node:
    while node.type in ("await_expression", "parenthesized_expression") and children(node):
        node = children(node)[0]
    return node


def _pattern_names(pattern: Node | None) -> set[str]:
    """Default values and types are no part of a pattern."""
    if pattern is None:
        return set()
    if pattern.type in _PATTERNS:
        return {text(pattern)}
    inner = field(pattern, "left") or field(pattern, "pattern") or field(pattern, "value")
    return set[str]().union(*map(_pattern_names, [inner] if inner else children(pattern)))


def parameters(function: Node | None) -> list[Node]:
    single = field(function, "parameter")
    return [single] if single else children(field(function, "parameters"))


@lru_cache(maxsize=256)  # asked for every generated input
def declared(grammar: Grammar, interface: Interface, name: str) -> Node | None:
    units = [unit for unit in grammar.units(interface.declaration) if unit.name == name]
    return grammar.function(units[-1].node) if units and units[-1].role == "function" else None


def joined(node: Node) -> str:
    """The source on one line, unless a template would change by that."""
    comments = [(part, "") for part in walk(node) if part.type == "comment"]
    source = replaced(node, comments)
    return source if "`" in source else re.sub(r"\s*\n\s*", " ", source)
