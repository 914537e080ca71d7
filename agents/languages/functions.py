"""The functions and methods of a file, and whether anything in it says what they should do."""

from dataclasses import dataclass

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import documentation, is_empty
from agentcoder.agents.languages.parts import SET_UP, parts_of
from agentcoder.agents.languages.syntax import (
    DEFINITIONS,
    Unit,
    children,
    edited,
    field,
    is_docstring,
    rows,
    walk,
    words,
)


@dataclass(frozen=True)
class Function:
    """Overloads, or a property and its setter, are one."""

    name: str  # such as `total` or `Cart.add`
    units: tuple[Unit, ...]
    language: Language
    is_documented: bool

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def top_name(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_public(self) -> bool:
        return not (self.own_name.startswith(("_", "#")) or self.own_name in ("main", *SET_UP))

    @property
    def is_stub(self) -> bool:
        return all(is_empty(node, self.language) for node in self.nodes)

    @property
    def nodes(self) -> list[Node]:
        return [node for unit in self.units for node in self.language.outermost(unit.node)]

    @property
    def text(self) -> str:
        """With the comments above it."""
        return "\n".join(f"{unit.comments}\n{unit.text}" for unit in self.units)

    @property
    def lines(self) -> set[int]:
        """Counted from 1."""
        return {row + 1 for unit in self.units for row in unit.rows}

    @property
    def body_lines(self) -> set[int]:
        steps = (step for node in self.nodes for step in self.language.statements(node))
        return {row + 1 for step in steps for row in rows(step)}


def functions_in(code: str, language: Language) -> list[Function]:
    """A class documents its constructor. A file documents its only definition, or those that it names."""
    found: dict[str, list[Unit]] = {}
    for part in parts_of(code, language):
        if part.unit.role in DEFINITIONS and language.outermost(part.unit.node):
            for name in sorted(part.names):
                found.setdefault(name, []).append(part.unit)
    units = language.units(code)
    opening = words(units[0].text) if units and is_docstring(units[0].node) else set()
    described = {one.name for one in units if one.role == "class" and _is_documented(one, language)}

    def is_documented(name: str) -> bool:
        owner, _, own = name.rpartition(".")
        return (
            any(_is_documented(unit, language) for unit in found[name])
            or (owner in described and own in (owner, *SET_UP))
            or own in opening
            or (bool(opening) and len(found) == 1)
        )

    return [Function(name, tuple(own), language, is_documented(name)) for name, own in found.items()]


def without_bodies(code: str, functions: list[Function]) -> str:
    bodies = ((one, node, field(node, "body")) for one in functions for node in one.nodes)
    return edited(code, [(body, one.language.bodies_for(node)[0]) for one, node, body in bodies if body])


def _is_documented(unit: Unit, language: Language) -> bool:
    """As the test designer will see it: commented-out code says nothing."""
    body = next(filter(None, (field(node, "body") for node in walk(unit.node))), None)
    above = documentation(unit.comments, language).split("\n")
    return any(map(is_docstring, children(body)[:1])) or any(
        words(line) and not line.startswith("#!") for line in above
    )
