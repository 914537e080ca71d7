"""Which of JavaScript's module systems a file uses, and what it offers."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import Unit, children, field, text, walk

EXPORTS = re.compile(r"(?:module\.)?exports(?:\.([\w$]+))?")
DEFAULT = "default"  # also for the whole of `module.exports`


def is_module(language: Language, code: str) -> bool:
    return any(unit.node.type in ("export_statement", "import_statement") for unit in language.units(code))


def is_enum(unit: Unit) -> bool:
    """The one kind of type that is a value too."""
    return (field(unit.node, "declaration") or unit.node).type == "enum_declaration"


def system_of(language: Language, code: str) -> str:
    assigns = any(_assignments(language, unit) for unit in language.units(code))
    if is_module(language, code):
        return "a mix of an ES module and CommonJS" if assigns else "an ES module"
    return "a CommonJS module" if assigns else "a file that exports nothing"


def exports_of(language: Language, code: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for unit in language.units(code):
        if unit.node.type == "export_statement" and (unit.role != "type" or is_enum(unit)):
            found |= _declared(unit)
        for name, value in _assignments(language, unit):
            found |= _assigned(name, value)
    return {own: offered for own, offered in found.items() if re.fullmatch(r"[\w$]+", own) and own != DEFAULT}


def _declared(unit: Unit) -> Iterator[tuple[str, str]]:
    if any(part.type == DEFAULT for part in unit.node.children):
        yield unit.name or text(field(unit.node, "value")), DEFAULT
        return
    yield from ((name, name) for name in sorted(unit.binds))
    if not unit.text.startswith("export type"):
        for part in (part for clause in children(unit.node) for part in children(clause)):
            if part.type == "export_specifier" and not text(part).startswith("type "):
                offered = text(field(part, "alias") or field(part, "name"))
                yield from ((offered, offered), (text(field(part, "name")), offered))


def _assignments(language: Language, unit: Unit) -> list[tuple[str, Node]]:
    """Each name that the statement gives to CommonJS, and its value."""
    nodes = (
        node for node in walk(unit.node, stop_at=language.functions) if node.type == "assignment_expression"
    )
    sides = ((EXPORTS.fullmatch(text(field(node, "left"))), field(node, "right")) for node in nodes)
    return [(target[1] or DEFAULT, value) for target, value in sides if target and value]


def _assigned(name: str, value: Node) -> Iterator[tuple[str, str]]:
    if name == DEFAULT and value.type == "object":
        for part in children(value):
            key = text(field(part, "key") or field(part, "name") or part)
            yield from _assigned(key, field(part, "value") or part) if key != DEFAULT else ()
    else:
        yield name, name
        yield text(value if value.type == "identifier" else field(value, "name")), name
