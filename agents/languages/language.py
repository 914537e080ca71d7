"""What the method needs to know about a programming language. Nothing here runs any code."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pkgutil import resolve_name

import tree_sitter
from tree_sitter import Node

from agentcoder.agents.files import Files
from agentcoder.agents.languages.checker import Checker
from agentcoder.agents.languages.literals import value_at
from agentcoder.agents.languages.syntax import (
    COMMENTS,
    Description,
    Unit,
    children,
    field,
    outside,
    rows,
    text,
    walk,
)
from agentcoder.agents.spec import Claim, Interface
from agentcoder.sandbox.protocol import Bundle, Observation, Reach

_LONGEST_SOURCE = 400_000
_BLOCKS = ("block", "compound_statement", "constructor_body")
_STRINGS = ("string", "template_string", "string_literal", "raw_string_literal")


@dataclass(frozen=True)
class Suite:
    """The parts of a test file, as their authors wrote them."""

    imports: Sequence[tuple[str, str]]  # each name, with a statement that gives it alone
    helpers: Sequence[str]
    tests: Sequence[str]
    free: frozenset[str]  # the names that they use and do not define


class Language(ABC):
    name: str  # "python": the key in settings, results and the sandbox, and the tag of its fences
    title: str  # "Python"
    aliases: tuple[str, ...]  # other fence tags and names, such as "py"
    extensions: tuple[str, ...]  # the usual one first
    headers: tuple[str, ...] = ()  # the endings of files that mostly declare what others define
    comment: str  # what starts a line comment
    grammar: str  # the function that gives it, as "module:name"; it is loaded at first use
    functions: frozenset[str]  # the types of nodes with a body to run
    starts: re.Pattern[str]  # a line that starts a statement, and is no sentence
    reads_input: re.Pattern[str]
    typed: re.Pattern[str]  # a function's header that gives every type
    test_files: re.Pattern[str]  # the paths that its test runner collects
    slips: re.Pattern[str]  # failures that show a test to be broken, unless they come from the code
    effects: Mapping[str, str]  # what a reader should know before running code, and the pattern that shows it
    script_runner: str  # the helper through which tests run a script
    script_call: str  # a call that runs the script, and prints its output
    no_statement: str  # what can stand where a statement must
    trap = ""  # an expression that can stand in a condition, and fails as it runs
    connectives = ("&&", "||")
    unset = ""  # a statement that defines the variable `{}`, with no value
    misread: re.Pattern[bytes] | None = None  # sound code that the grammar refuses, and can do without
    checker: Checker | None = None
    is_compiled = False  # then a program starts in `main`, and each run of calls costs a build
    refuses_unused_imports = False
    keeps_imports = False  # whether an import may serve code that never names it
    trusts_margins = True  # whether a line that is indented more than its neighbours belongs to a body
    tests_join_code = False  # whether a test file shares the scope of the code itself
    tests_share_names = False  # whether the test files of one module have one scope
    taken_names: frozenset[str] = frozenset()  # in that scope, by the tests of a project

    # Reading

    @abstractmethod
    def describe(self, node: Node) -> Description: ...

    @abstractmethod
    def imports(self, node: Node) -> dict[str, str]:
        """An import statement as one for each name that it gives."""

    def value(self, node: Node) -> object:
        """A literal as a plain Python value. Raises ValueError for anything else."""
        return value_at(node)

    def asserted(self, statement: Node) -> tuple[Node, Node | str] | None:
        """Where a statement only checks a result: what it calls, and the value or the type of error."""
        return None

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        """The file that a paste stands for, and the imports that it leaves to its platform."""
        return code, ()

    def housed(self, declarations: str) -> str:
        """A contract, inside whatever its functions cannot stand without."""
        return declarations

    def required_name(self, code: str) -> str | None:
        """The only name under which this file compiles."""
        return None

    def loose_tests(self, source: str) -> str:
        """A test file without what its author wrapped around the tests, and `bundle` will provide."""
        return source

    def parts(self, parent: Node) -> Iterator[Sequence[Node]]:
        """The comments and statements in a node. Some statements are several nodes."""
        return ([node] for node in parent.named_children)

    def class_body(self, unit: Unit) -> Node | None:
        inner = (node for node in walk(unit.node, stop_at=self.functions) if "class" in node.type)
        bodies = (body for node in inner if (body := field(node, "body")))
        return next(bodies, None) if unit.role in ("class", "test") else None

    def needs_body(self, function: Node) -> bool:
        """False where a finished program may leave it empty, as in an interface or a constructor."""
        return True

    def sole_method(self, unit: Unit) -> str | None:
        """How to call the one method of a class that only wraps it."""
        return None

    def expanded(self, root: Node) -> Iterator[Node]:
        """Every node, and those of any code that the grammar leaves unparsed."""
        return walk(root)

    def module_system(self, code: str) -> str:
        """In words, how other files load this one."""
        return "a module"

    def exports(self, code: str) -> dict[str, str]:
        """Where a file must say what it offers: each such name, and the one under which others get it."""
        return {}

    # Writing

    @abstractmethod
    def file_name(self, entry_point: str) -> str: ...

    @abstractmethod
    def bodies_for(self, function: Node) -> tuple[str, ...]:
        """Bodies that do nothing: one that only declares the function, then some that run."""

    @abstractmethod
    def literals(self, values: Sequence[object], function: Node | None, *, results: bool = False) -> str:
        """Plain values as a function's arguments or results. Raises ValueError where they do not fit."""

    def spelled(self, seen: Observation, function: Node | None) -> str:
        """As source, what a call of that function returned."""
        return seen.shown

    @abstractmethod
    def assertion(self, claim: Claim, function: Node | None) -> str:
        """A statement that checks a claim about one expression, which calls that function."""

    @abstractmethod
    def test(self, title: Sequence[str], statements: str) -> str:
        """A test that is named by these words."""

    @abstractmethod
    def bundle(self, files: Files, interface: Interface, suite: Suite | None) -> Bundle:
        """The files beside a test file that reaches them. With no suite, they are made ready for calls."""

    @abstractmethod
    def test_command(self, bundle: Bundle) -> str:
        """The ordinary shell command that runs the bundle's tests, in its folder."""

    # Evidence

    def faults(self, node: Node) -> Iterable[tuple[Node, str]]:
        """Changes at this node for mutants, beyond those that suit most languages."""
        return ()

    def hollows(self, code: str) -> tuple[str, str] | None:
        """Two versions of the code that do nothing, where emptying its bodies is not the way."""
        return None

    def whole_reach(self, code: str, reach: Reach) -> Reach:
        """Adds the lines that calls missed, where the runner knows only those that ran."""
        return reach

    # For a language that its grammar does not describe, or that runs on a stand-in. None keeps the usual way.

    trusts_grammar = True  # false where only running the code finds its syntax errors

    @property
    def tester(self) -> "Language":
        """The language of its tests and calls."""
        return self

    def outline(self, code: str) -> str | None:
        """What the test designer may see of a file."""
        return None

    def described(self, usage: str) -> str | None:
        """A script's contract, from the reader's words. May raise Unusable."""
        return None

    def merged(self, old: str, new: str) -> str | None:
        """Somebody's file after a reply's block. May raise Unusable."""
        return None

    def mutants(self, code: str) -> list[tuple[int, str]] | None:
        """The code with one small change each, and its line."""
        return None

    def obstacle(self, failure: str) -> str | None:
        """The reason, where a failure shows only that the code cannot run here."""
        return None

    def disclosures(self, interface: Interface) -> tuple[str, ...]:
        """Sentences for the card, on what the code is run with."""
        return ()

    def not_run(self, interface: Interface, code: str = "") -> tuple[str, ...]:
        """The platform that the code is for, where another stands in, and parts that no test can see."""
        return ()

    # The same for all

    @cached_property
    def _grammar(self) -> tree_sitter.Language:
        return tree_sitter.Language(resolve_name(self.grammar)())

    @lru_cache(maxsize=512)  # noqa: B019 (a language lives as long as the process)
    def parse(self, code: str) -> Node:
        """The tree, errors and all."""
        source = code.encode(errors="replace") + b"\n" if len(code) <= _LONGEST_SOURCE else b""
        ranges = outside(source, self.misread) if self.misread else []
        return tree_sitter.Parser(self._grammar, included_ranges=ranges).parse(source).root_node

    @lru_cache(maxsize=512)  # noqa: B019
    def units(self, code: str) -> Sequence[Unit]:
        return tuple(self._units_in(self.parse(code)))

    @lru_cache(maxsize=512)  # noqa: B019
    def members(self, unit: Unit) -> Sequence[Unit]:
        """Those of a class."""
        body = self.class_body(unit)
        return tuple(self._units_in(body)) if body else ()

    def _units_in(self, parent: Node) -> list[Unit]:
        units, above, taken = [], list[Node](), -1
        source = parent.text or b""

        def between(start: int, end: int) -> str:
            return source[start - parent.start_byte : end - parent.start_byte].decode(errors="replace")

        for nodes in [*([node] for node in _comments_before(parent)), *self.parts(parent)]:
            first, last = nodes[0], nodes[-1]
            if above and rows(above[-1]).stop < rows(first).start - 1:
                above = []
            if first.type not in (*COMMENTS, "hash_bang_line"):
                node = next((one for one in nodes if one.type not in (*COMMENTS, "attribute_item")), last)
                role, name, binds = self.describe(node)
                comments = "\n".join(text(one).rstrip("\n") for one in above)
                around = between(first.start_byte, node.start_byte), between(node.end_byte, last.end_byte)
                units.append(Unit(node, role, name, frozenset(binds), comments, *around))
                above, taken = [], rows(last)[-1]
            elif first.type in COMMENTS and rows(first).start > taken:
                above.append(first)
        return units

    def outermost(self, node: Node) -> list[Node]:
        """The functions in a node that are inside no other."""
        return [part for part in walk(node, stop_at=self.functions) if part.type in self.functions]

    def statements(self, function: Node) -> list[Node]:
        body = field(function, "body")
        if body and not body.type.endswith(_BLOCKS):
            return [body]
        inner = children(body)
        return children(inner[0]) if inner and inner[0].type == "statement_list" else inner

    def is_source(self, path: str) -> bool:
        return path.lower().endswith(self.extensions) and not self.test_files.search(path)

    def sources(self, files: Files) -> dict[str, str]:
        """The main file first."""
        others = {path: code for path, code in files.texts.items() if self.is_source(path)}
        return {files.main: files.code} | others

    def quoted_rows(self, code: str) -> set[int]:
        """The lines that start inside a string, where white space is part of the value."""
        nodes = walk(self.parse(code), stop_at=_STRINGS)
        return {row for node in nodes if node.type in _STRINGS for row in rows(node)[1:]}

    def indented(self, code: str, margin: str) -> str:
        kept = self.quoted_rows(code)
        lines = enumerate(code.split("\n"))
        return "\n".join(line if row in kept or not line.strip() else margin + line for row, line in lines)


def _comments_before(block: Node) -> list[Node]:
    """Python's grammar puts the comments above a block's first statement outside that block."""
    siblings = block.parent.children if block.parent else []
    return [node for node in siblings if node.type == "comment" and node.start_byte < block.start_byte]
