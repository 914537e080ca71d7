"""Small tools over tree-sitter's trees, for every language."""

import re
from bisect import bisect
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tree_sitter import Node, Range

Role = Literal[
    "import",
    "function",
    "class",
    "method",  # one that stands outside its type
    "type",
    "test",
    "group",  # tests in a form that cannot be run one by one, such as `describe`
    "assertion",  # outside any test
    "hook",  # runs around every test
    "other",
]
Description = tuple[Role, str, set[str]]  # what a statement is, its name, and the names that it defines
CALLS = ("call", "call_expression", "method_invocation")
COMMENTS = ("comment", "line_comment", "block_comment")
DEFINITIONS = ("function", "class", "method")
_MEMBERS = ("property_identifier", "private_property_identifier", "field_identifier")
_LABELS = {"attribute": "attribute", "keyword_argument": "name"}


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node | None, *path: str) -> Node | None:
    for name in path:
        node = node and node.child_by_field_name(name)
    return node


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def walk(node: Node, *, stop_at: Container[str] = ()) -> Iterator[Node]:
    """The node and all below it, in the order of the source."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if node.type not in stop_at:
            stack += reversed(node.children)


def rows(node: Node) -> range:
    (first, _), (last, column) = node.start_point, node.end_point
    return range(first, last + (column > 0 or first == last))


def is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [part.type for part in children(node)] == ["string"]


def declarators(node: Node | None) -> list[Node]:
    """C and its kin wrap a name in what it is: a pointer, an array, a function. The name comes last."""
    found, part = [], field(node, "declarator")
    while part:
        found.append(part)
        inner = children(part)[-1:] if part.type.startswith(("reference_", "parenthesized_")) else []
        part = field(part, "declarator") or next(iter(inner), None)
    return found


def name_in(definition: Node | None) -> Node | None:
    return field(definition, "name") or next(reversed(declarators(definition)), None)


def parameters(function: Node | None) -> list[Node]:
    lists = (field(node, "parameters") for node in (function, *reversed(declarators(function))))
    return [slot for slot in children(next(filter(None, lists), None)) if text(slot) != "void"]


def called(call: Node | None) -> str:
    """All that stands before a call's arguments."""
    if call is None or call.type != "method_invocation":
        return text(field(call, "function"))
    return ".".join(text(part) for key in ("object", "name") if (part := field(call, key)))


def identifiers(root: Node) -> Iterator[Node]:
    """Where names stand below a node, but for those of members and of keyword arguments."""
    labels = set()
    for node in walk(root):
        if node.type in _LABELS:
            labels.add(field(node, _LABELS[node.type]))
        elif _is_name(node.type) and node not in labels:
            yield node


def _is_name(kind: str) -> bool:
    return (kind.endswith("identifier") and kind not in _MEMBERS) or kind in ("word", "variable_name")


def replaced(node: Node, changes: Iterable[tuple[Node, str]]) -> str:
    """The node's text with parts replaced. A change within another is left out."""
    return _spliced(node.text or b"", node.start_byte, changes)


def edited(code: str, changes: Iterable[tuple[Node, str]]) -> str:
    """The same for a whole file, whose root node leaves out the white space at its start."""
    return _spliced(code.encode(errors="replace"), 0, changes)


def _spliced(source: bytes, offset: int, changes: Iterable[tuple[Node, str]]) -> str:
    parts, position = [], 0
    for part, new in sorted(changes, key=lambda change: (change[0].start_byte, -change[0].end_byte)):
        if (start := part.start_byte - offset) >= position:
            parts += [source[position:start], new.encode(errors="replace")]
            position = part.end_byte - offset
    return b"".join([*parts, source[position:]]).decode(errors="replace")


def outside(source: bytes, gaps: re.Pattern[bytes]) -> list[Range]:
    """All of the source but the pattern's last group in each match."""
    edges = [
        0,
        *(edge for gap in gaps.finditer(source) for edge in gap.span(gap.lastindex or 0)),
        len(source),
    ]
    starts = [0, *(line.end() for line in re.finditer(b"\n", source))]
    points = [(row := bisect(starts, edge) - 1, edge - starts[row]) for edge in edges]
    return [Range(points[at], points[at + 1], edges[at], edges[at + 1]) for at in range(0, len(edges), 2)]


def words(source: str) -> set[str]:
    return set(re.findall(r"[\w$]+", source))


@dataclass(frozen=True, eq=False)
class Unit:
    """One statement at the top of a file or of a class."""

    node: Node
    role: Role
    name: str  # for a method, that of its type
    binds: frozenset[str]
    comments: str = ""  # those right above it
    before: str = ""  # what belongs to it, though the grammar puts it outside the node
    after: str = ""

    @cached_property
    def text(self) -> str:
        return f"{self.before}{text(self.node)}{self.after}".rstrip()

    @cached_property
    def rows(self) -> range:
        own = rows(self.node)
        return range(own.start - self.before.count("\n"), own.stop + self.after.count("\n"))

    @cached_property
    def needs(self) -> set[str]:
        """The names that it mentions."""
        macro = field(self.node, "value") if self.node.type.startswith("preproc") else None
        return set(map(text, identifiers(self.node))) | words(text(macro))

    @cached_property
    def names(self) -> frozenset[str]:
        """What tells it from its neighbours, where anything does."""
        if self.role == "method":
            assigned = field(next(iter(children(self.node)), None), "left", "property")
            own = text(name_in(self.node) or field(self.node, "trait") or assigned)
            return frozenset({f"{self.name}.{own.rpartition('::')[2]}"})
        return self.binds or frozenset({self.name} if self.name else ())


def needed_by(names: Iterable[str], pool: Sequence[Unit]) -> list[Unit]:
    """The units of the pool that define these names, and all that those need in turn, in order."""
    providers: dict[str, list[Unit]] = {}
    for unit in pool:
        for name in unit.binds or ([unit.name] if unit.role == "method" else ()):
            providers.setdefault(name, []).append(unit)
    chosen = [unit for name in names for unit in providers.pop(name, ())]
    for unit in chosen:
        chosen += [other for name in unit.needs for other in providers.pop(name, ())]
    found = set(chosen)
    return [unit for unit in pool if unit in found]
