"""The part of a language that its grammar alone decides."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from agentcoder.agents.languages import entry, fences
from agentcoder.agents.languages.dependencies import needed_by
from agentcoder.agents.languages.naming import heading_kind
from agentcoder.agents.languages.protocol import Parts
from agentcoder.agents.languages.splitting import split_message
from agentcoder.agents.languages.trees import interfaces
from agentcoder.agents.languages.trees.grammar import Grammar, Unit, children, field, replaced, text, walk
from agentcoder.agents.languages.trees.messages import unfenced
from agentcoder.agents.requirement import Case, Interface

_DEMONSTRATION = re.compile(r"(?:run)?(?:main|check|[tT]ests?|demo|[eE]xamples?|Benchmark)(?:[A-Z_]\w*)?")
_LAYOUT = {"comment", ";", ",", "\n", '"', "'"}
_MOST_CONSTANTS = 2000


class TreeLanguage(ABC):
    name: str
    aliases: tuple[str, ...]
    comment = "//"
    grammar: Grammar
    plainly: re.Pattern[str]  # code that can be in no other language
    traceback: re.Pattern[str]
    literals: frozenset[str]  # the types of nodes that `value` may read

    @abstractmethod
    def value(self, node: Node) -> object:
        """A literal as a plain value. Raises ValueError for anything else."""

    @abstractmethod
    def signature_in(self, prose: str) -> str | None:
        """A function without a body, where the prose shows one."""

    @abstractmethod
    def expression(self, source: str) -> Node | None: ...

    def resembles(self, text: str) -> bool:
        tags = {block.tag for block in fences.blocks(text)}
        return bool(tags & {self.name, *self.aliases} or self.plainly.search(text.replace("```", "\n")))

    def split(self, message: str) -> Parts:
        def looks_like_code(block: str) -> bool:
            return bool(self.plainly.search(block) or re.search(r"(?m)\) ?\{$|^\s*return\b", block))

        return split_message(
            message, self.traceback, looks_like_code, lambda text: unfenced(text, self.grammar, self.plainly)
        )

    def interface(self, code: str, prose: str = "") -> Interface | None:
        return interfaces.interface(code, prose, self.grammar, self.signature_in)

    def script(self, name: str, usage: str) -> Interface:
        return entry.script(name, usage, self.comment)

    def code_opening(self, interface: Interface) -> str:
        return ""  # documentation stands above the function here, where a model may leave it out

    def unfinished(self, code: str) -> bool:
        units = interfaces.outline(code, self.grammar)
        # Overloads are signatures without bodies, before the one that has it.
        last = {unit.name if unit.role == "function" else unit: unit for unit in units}
        return any(interfaces.lacks_body(unit, self.grammar) for unit in last.values())

    def blocks(self, reply: str, *, headed: bool = False) -> Iterator[list[str]]:
        """Ever looser ways to find the code in a reply. `headed` keeps headings as comments."""
        reply, fenced, headings = fences.without_reasoning(reply), [], ""
        for piece in fences.pieces(reply):
            if isinstance(piece, str):
                lines = piece.split("\n") if headed else []
                headings = "".join(f"// {line}\n\n" for line in lines if heading_kind(line))
            elif piece.tag in ("", self.name, *self.aliases):
                fenced.append(headings + piece.code)
        yield fenced
        yield [re.sub(r"`{3,}\w*", "\n", reply)]

    def module_in(self, reply: str, interface: Interface, given: Sequence[Unit]) -> list[Unit] | None:
        """The last block that defines the entry point, with what it takes from others and from the user."""
        public = {interface.name, *interface.names}
        for blocks in self.blocks(reply):
            parsed = [self.grammar.units(self.normalised(block)) for block in blocks]
            for block in reversed(parsed):
                if not any(self._defines(unit, interface.name) for unit in block):
                    continue
                body, theirs = _latest(block), {unit.text for unit in given}
                roots = [unit for unit in body if self._stands_alone(unit, public, theirs)]
                body = needed_by(roots, body)
                for source in ([unit for other in parsed if other is not block for unit in other], given):
                    taken = {key for unit in body for key in _keys(unit)}
                    pool = [unit for unit in _latest(source) if _keys(unit) and not _keys(unit) & taken]
                    pool = [unit for unit in pool if not (unit.role == "import" and unit.binds & public)]
                    added = needed_by([*body, *(unit for unit in pool if unit.name in public)], pool)
                    body = sorted([*added, *body], key=lambda unit: unit.role != "import")
                return body
        return None

    def normalised(self, code: str) -> str:
        return code

    def _defines(self, unit: Unit, name: str) -> bool:
        bodies = self.grammar.bodies(unit.node)
        return name in (unit.name, *unit.binds) and not all(map(interfaces.is_empty, bodies))

    def _stands_alone(self, unit: Unit, public: set[str], theirs: set[str]) -> bool:
        if unit.role in ("import", "other"):
            starts_program = "main" in public & unit.needs
            return unit.role == "other" and (starts_program or bool(unit.binds & public))
        return unit.name in public or unit.text in theirs or not _DEMONSTRATION.fullmatch(unit.name)

    def script_in(self, reply: str) -> str | None:
        """The longest block: the others show how to call it, or test it."""
        for blocks in self.blocks(reply):
            programs = [
                block for block in blocks if not re.search(r"\brunScript\(|func Test|node:test", block)
            ]
            if programs:
                longest = max(programs, key=len).strip()
                root = self.grammar.parse(longest)
                calls = any(node.type == "call_expression" for node in walk(root))
                return longest + "\n" if calls and not root.has_error else None
        return None

    def fingerprint(self, code: str) -> str:
        nodes = [node for node in walk(self.grammar.parse(code)) if node.type not in _LAYOUT]
        tokens = [node.type if node.child_count else text(node) for node in nodes]
        return hashlib.sha256("\0".join(tokens).encode()).hexdigest()

    def constants(self, code: str) -> list[object]:
        nodes = walk(self.grammar.parse(code), stop_at={"import_declaration", "import_statement"})
        literals = [node for node in nodes if node.is_named and node.type in self.literals]
        values = [value for node in literals[:_MOST_CONSTANTS] for value in self.values([node]) or ()]
        return list({repr(value): value for value in values}.values())

    def rename(self, code: str, old: str, new: str) -> str:
        root = self.grammar.parse(code)
        nodes = [node for node in walk(root) if node.type in self.grammar.identifiers and text(node) == old]
        changes = [(node, self.renamed(node, new)) for node in nodes]
        return (
            code[: len(code) - len(code.lstrip())]
            + replaced(root, changes).strip()
            + code[len(code.rstrip()) :]
            if nodes
            else code
        )

    def renamed(self, identifier: Node, new: str) -> str:
        return new

    def values(self, nodes: Sequence[Node]) -> list[object] | None:
        try:
            return [self.value(node) for node in nodes]
        except (ValueError, TypeError, OverflowError, RecursionError):
            return None

    def literal_call(self, node: Node | None, name: str) -> bool:
        given = field(node, "arguments")
        if not node or node.type != "call_expression" or text(field(node, "function")) != name or not given:
            return False
        return given.type != "template_string" and self.values(children(given)) is not None

    def calls(self, case: Case, interface: Interface) -> list[str]:
        nodes = walk(self.grammar.parse(case.source))
        return list(dict.fromkeys(text(node) for node in nodes if self.literal_call(node, interface.name)))

    def arguments(self, call: str, interface: Interface) -> list[object] | None:
        node = self.expression(call)
        is_literal = self.literal_call(node, text(field(node, "function")))
        return self.values(children(field(node, "arguments"))) if is_literal else None


def _keys(unit: Unit) -> set[str]:
    """What a unit defines."""
    return {f"{unit.name}.{text(field(unit.node, 'name'))}"} if unit.role == "method" else unit.binds


def _latest(units: Sequence[Unit]) -> list[Unit]:
    """Without what a later unit defines again. Signatures of overloads stay."""
    last = {key: unit for unit in units for key in _keys(unit)}
    return [
        unit
        for unit in units
        if all(last[key] is unit for key in _keys(unit))
        or (
            unit.role == "function"
            and unit.text.endswith(";")
            and "{" not in unit.text
            and "=" not in unit.text
        )
    ]
