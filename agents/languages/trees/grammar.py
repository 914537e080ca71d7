"""Parsing with tree-sitter, and top-level code as a list of units."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from tree_sitter import Language, Node, Parser

from agentcoder.agents.languages.spreading import Edit, edited
from agentcoder.agents.languages.text import STRING, straighten

Role = Literal["import", "function", "class", "method", "type", "other"]

PARENTHESES = r"\((?>(?:[^()]|\([^()]{0,200}\)){0,400})\)"
TEMPLATE = r"`(?>(?:\\[\s\S]|[^`\\])*)`"
_TOKENS = re.compile(rf"{STRING}|{TEMPLATE}|//.*|/\*[\s\S]*?(?:\*/|\Z)|[()\[\]{{}}]")
_LONGEST_SOURCE = 200_000
_DEEPEST_BRACKETS = 100
_MOST_FAILURES = 100


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node | None, *path: str) -> Node | None:
    for name in path:
        node = node and node.child_by_field_name(name)
    return node


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def walk(node: Node, *, stop_at: Container[str] = ()) -> Iterator[Node]:
    """The node and all below it, in the order of the source."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        if node.type not in stop_at:
            stack += reversed(node.children)


def replaced(node: Node, changes: Iterable[tuple[Node, str]]) -> str:
    """The node's text with parts replaced. A change within another is left out."""
    edits: list[Edit] = []
    for part, new in sorted(changes, key=lambda change: (change[0].start_byte, -change[0].end_byte)):
        if not edits or part.start_byte - node.start_byte >= edits[-1].end:
            edits.append(Edit(part.start_byte - node.start_byte, part.end_byte - node.start_byte, new))
    return edited(text(node), edits)


def _depths(code: str) -> list[int]:
    """How many brackets are open after each bracket."""
    return list(accumulate((token in "([{") - (token in ")]}") for token in _TOKENS.findall(code)))


def unclosed(code: str, opening: str = "([{", closing: str = ")]}") -> int:
    return sum((token in opening) - (token in closing) for token in _TOKENS.findall(code))


def with_margin(code: str, margin: str) -> str:
    """A statement whose first line has lost its indentation, moved to the margin. Its strings stay."""
    line_starts = re.compile(rf"{STRING}|//.*|{TEMPLATE}|\n([ \t]*)(?=\S)")
    old = min((len(found[1]) for found in line_starts.finditer(code) if found[1] is not None), default=0)
    old = old if code.rpartition("\n")[2].lstrip().startswith((")", "]", "}")) else max(0, old - len(margin))
    return margin + line_starts.sub(lambda f: f[0] if f[1] is None else f"\n{margin}{f[1][old:]}", code)


@dataclass(frozen=True, eq=False)
class Unit:
    """One top-level statement."""

    node: Node
    role: Role
    name: str  # for a method, that of its type
    binds: set[str]
    changes: set[str]
    needs: set[str]
    comments: str

    @property
    def text(self) -> str:
        return text(self.node)

    @property
    def documented(self) -> str:
        return f"{self.comments}\n{self.text}".lstrip()


class Grammar(ABC):
    functions: frozenset[str]  # the types of nodes with a body to run
    identifiers: frozenset[str]
    starts: re.Pattern[str]  # a line that starts a statement, and is no prose
    header: re.Pattern[str]  # a function's first line, up to its brace

    def __init__(self, grammar: object) -> None:
        self._language = Language(grammar)

    @abstractmethod
    def describe(self, node: Node) -> tuple[Role, str]:
        """What a top-level statement is, and its name."""

    @abstractmethod
    def declared(self, node: Node) -> set[str]:
        """The names that this node alone declares."""

    @abstractmethod
    def changed(self, node: Node) -> set[str]:
        """The names whose values a top-level statement alters."""

    def parse(self, code: str) -> Node:
        """The tree, errors and all. It is empty where the code is too large or too deep."""
        too_much = len(code) > _LONGEST_SOURCE or max(map(abs, _depths(code)), default=0) > _DEEPEST_BRACKETS
        source = b"" if too_much else code.replace("\0", "").encode(errors="replace") + b"\n"
        return Parser(self._language).parse(source).root_node

    def units(self, code: str) -> list[Unit]:
        """Every whole statement, in order. Prose and broken statements are passed over."""
        root = self.parse(code.replace("\r\n", "\n"))
        if not root.has_error:
            return self.units_of(root.named_children)
        return self.units_of(list(self._salvaged(straighten(code))))

    def units_of(self, nodes: Sequence[Node]) -> list[Unit]:
        units, comments, last = [], list[str](), None
        for node in nodes:
            if node.type != "comment":
                units.append(self._unit(node, "\n".join(comments)))
                comments, last = [], node
            elif not (last and last.next_sibling == node and last.end_point.row == node.start_point.row):
                comments.append(text(node).rstrip())
        return units

    def _unit(self, node: Node, comments: str) -> Unit:
        role, name = self.describe(node)
        parts = list(walk(node))
        used = {text(part) for part in parts if part.type in self.identifiers}
        # A name that is declared inside is taken for local only where no use comes before that.
        local, seen = set(), set[str]()
        for part in parts:
            local |= self.declared(part) - seen
            if part.type in self.identifiers:
                seen.add(text(part))
        outermost = walk(
            node,
            stop_at={*self.functions, "class_body", "statement_block", "for_statement", "for_in_statement"},
        )
        binds = (
            {name}
            if role in ("function", "class")
            else {n for part in outermost if part.type not in self.functions for n in self.declared(part)}
        )
        changes = {name} if role == "method" else self.changed(node)
        return Unit(node, role, name, binds, changes, used - local, comments)

    def _salvaged(self, code: str) -> Iterator[Node]:
        lines, index, failures = code.split("\n"), 0, 0
        while index < len(lines) and failures < _MOST_FAILURES:
            start, index = index, index + 1
            if not (self.starts.match(lines[start][:300]) or lines[start].lstrip().startswith(("//", "/*"))):
                continue
            end = _statement_end(lines, start)
            root = self.parse("\n".join(lines[start:end]))
            if root.has_error:
                failures += 1
                index = end if self.header.match(lines[start][:300]) else index
            else:
                yield from root.named_children
                index = end

    def bodies(self, node: Node) -> list[Node]:
        """The bodies of the outermost functions."""
        functions = (part for part in walk(node, stop_at=self.functions) if part.type in self.functions)
        return [body for function in functions if (body := field(function, "body"))]

    def function(self, node: Node) -> Node | None:
        return next((part for part in walk(node) if part.type in self.functions), None)


def _statement_end(lines: Sequence[str], start: int) -> int:
    """Told by layout, which survives a missing bracket."""
    if lines[start].lstrip().startswith("/*"):
        return next((i + 1 for i in range(start, len(lines)) if "*/" in lines[i]), start + 1)
    margin = len(lines[start]) - len(lines[start].lstrip())
    end = start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if line[: margin + 1].strip() and not line.lstrip().startswith((")", "]", "}", "{")):
            break
        end = index + 1 if line.strip() else end
    return end


def module_text(units: Sequence[Unit]) -> str:
    parts = []
    for unit, following in zip(units, [*units[1:], None], strict=False):
        packed = following and unit.role == following.role and unit.role in ("import", "other")
        parts.append(unit.documented + ("\n" if packed or not following else "\n\n"))
    return "".join(parts)
