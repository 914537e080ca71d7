"""Programs that are wrong on purpose, to find out whether tests can fail."""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import zip_longest

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import is_main_guard
from agentcoder.agents.languages.syntax import DEFINITIONS, children, edited, field, replaced, text, walk

_GOLDEN_RATIO = 0.6180339887  # its multiples fill an interval evenly, however early one stops
_PAIRS = {
    "<": "<=", ">": ">=", "==": "!=", "===": "!==", "&&": "||", "and": "or", "in": "not in", "is": "is not",
    "+": "-", "+=": "-=", "++": "--", "<<": ">>", "&": "|", "true": "false", "True": "False",
    "break": "continue", "min": "max", "any": "all", "lower": "upper", "startswith": "endswith", "floor": "ceil",
    "toLowerCase": "toUpperCase", "ToLower": "ToUpper",
}  # fmt: skip
_CHANGED = _PAIRS | {new: old for old, new in _PAIRS.items()}
_CHANGED |= {"*": "+", "/": "*", "//": "*", "%": "*", "*=": "+=", "**": "*", "^": "|", "strip": "lstrip"}
_OPERATIONS = (
    "binary_expression", "binary_operator", "boolean_operator", "comparison_operator", "augmented_assignment",
    "augmented_assignment_expression", "assignment_statement", "update_expression", "inc_statement",
    "dec_statement", "break_statement", "continue_statement",
)  # fmt: skip
_NO_BEHAVIOUR = (
    "raise_statement", "throw_statement", "assert_statement", "type", "type_annotation", "array_type",
    "import_declaration", "literal_type", "decorator", "string", "case_pattern",
)  # fmt: skip
_LAYOUT = ("comment", ";", ",", "\n", '"', "'", "string_start", "string_end")


def mutants(code: str, language: Language, lines: Container[int], most: int) -> list[tuple[int, str]]:
    """The code with one small change each, and its line. No line gets a second before each has had one."""
    by_line: dict[int, list[tuple[Node, str]]] = defaultdict(list)
    for unit in language.units(code):
        nodes = walk(unit.node, stop_at=_NO_BEHAVIOUR) if not unit.node.has_error else ()
        for node, new in (change for node in nodes for change in _changes(node, language)):
            if (line := node.start_point[0] + 1) in lines and not (is_main_guard(unit) and new == "!="):
                by_line[line].append((node, new))
    places = sorted(by_line)
    order = sorted(range(len(places)), key=lambda index: index * _GOLDEN_RATIO % 1)
    turns = zip_longest(*(by_line[places[index]] for index in order))
    chosen = [change for turn in turns for change in turn if change][:most]
    return [(node.start_point[0] + 1, edited(code, [(node, new)])) for node, new in chosen]


def _changes(node: Node, language: Language) -> Iterator[tuple[Node, str]]:
    if node.type in ("true", "false"):
        yield node, _CHANGED[text(node)]
    elif (
        node.type in ("integer", "number", "int_literal") and text(node).isdecimal() and len(text(node)) < 16
    ):
        yield node, str(int(text(node)) + 1)
    elif node.type in ("unary_expression", "unary_operator", "not_operator"):
        if node.children[0].type in ("!", "-", "not"):
            yield node.children[0], ""
    elif node.type in _OPERATIONS:
        tokens = (token for token in node.children if not token.is_named and token.type in _CHANGED)
        yield from ((token, _CHANGED[token.type]) for token in tokens)
    elif node.type in ("call", "call_expression") and (function := field(node, "function")):
        name = (children(function) or [function])[-1]
        if text(name) in _CHANGED:
            yield name, _CHANGED[text(name)]
        elif text(name) == "sorted" and len(children(field(node, "arguments"))) == 1:
            yield name, "list"
        elif node.parent and node.parent.type == "expression_statement":
            yield node.parent, "pass" if language.comment == "#" else ";"


@lru_cache(maxsize=256)
def hollows(code: str, language: Language) -> tuple[str, str]:
    """The code with every body emptied, in two ways. A test that passes on both proves nothing."""
    units = language.units(code)
    own = {unit.name for unit in units if unit.role in DEFINITIONS}

    def emptied(variant: int) -> Iterator[str]:
        for unit in units:
            functions = language.outermost(unit.node)
            # A statement that uses emptied code would fail at import, and with it even a void test.
            calls = (
                n for n in walk(unit.node, stop_at=language.functions) if n.type.startswith(("call", "new"))
            )
            if unit.role in ("other", "assertion", "test") and (
                any(own & {text(part) for part in walk(call)} for call in calls)
                or not (unit.binds or "export" in unit.text)
            ):
                continue
            marks = [
                (node, "")
                for node in children(unit.node)
                if node.type == "decorator" and text(node)[1:].partition("(")[0] in own
            ]
            bodies = [
                (body, language.bodies_for(one)[variant]) for one in functions if (body := field(one, "body"))
            ]
            yield replaced(unit.node, [*marks, *bodies])

    first, second = (language.pasted("\n".join(emptied(variant)) + "\n")[0] for variant in (1, 2))
    return first, second


@lru_cache(maxsize=256)
def fingerprint(code: str, language: Language) -> str:
    """Equal for programs that differ only in comments, documentation and layout."""
    root = language.parse(code)
    loose = (node for node in walk(root) if node.type == "expression_statement")
    documentation = [(node, "") for node in loose if [part.type for part in children(node)] == ["string"]]
    nodes = [node for node in walk(language.parse(edited(code, documentation))) if node.type not in _LAYOUT]
    tokens = [
        f"{node.type}{len(children(node))}"
        if node.child_count and node.type != "string_content"
        else text(node)
        for node in nodes
    ]
    return hashlib.sha256("\0".join(tokens).encode()).hexdigest()


def renamed(code: str, old: str, new: str, language: Language) -> str:
    """Members and strings keep their spelling."""
    nodes = (node for node in walk(language.parse(code)) if text(node) == old and not node.child_count)
    kinds = ("identifier", "type_identifier", "shorthand_property_identifier")
    return edited(code, [(n, new) for n in nodes if n.type in kinds and field(n.parent, "attribute") != n])
