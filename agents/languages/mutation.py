"""Programs that are wrong on purpose, to find out whether tests can fail."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import islice, zip_longest

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import is_main_guard
from agentcoder.agents.languages.syntax import (
    CALLS,
    COMMENTS,
    DEFINITIONS,
    Unit,
    children,
    edited,
    field,
    identifiers,
    is_docstring,
    text,
    walk,
)

_GOLDEN_RATIO = 0.6180339887  # its multiples fill an interval evenly, however early one stops
_PAIRS = {
    "<": "<=", ">": ">=", "==": "!=", "===": "!==", "&&": "||", "and": "or", "in": "not in", "is": "is not",
    "+": "-", "+=": "-=", "++": "--", "<<": ">>", "&": "|", "true": "false", "True": "False",
    "break": "continue", "min": "max", "any": "all", "lower": "upper", "startswith": "endswith",
    "floor": "ceil", "toLowerCase": "toUpperCase", "ToLower": "ToUpper", "tolower": "toupper",
    "to_lowercase": "to_uppercase", "..": "..=",
}  # fmt: skip
_CHANGED = _PAIRS | {new: old for old, new in _PAIRS.items()}
_CHANGED |= {"*": "+", "/": "*", "//": "*", "%": "*", "*=": "+=", "**": "*", "^": "|", "strip": "lstrip"}
_OPERATIONS = (
    "binary_expression", "binary_operator", "boolean_operator", "comparison_operator", "augmented_assignment",
    "augmented_assignment_expression", "assignment_statement", "update_expression", "inc_statement",
    "dec_statement", "break_statement", "continue_statement", "assignment_expression",
    "compound_assignment_expr", "range_expression", "break_expression", "continue_expression",
)  # fmt: skip
_NO_BEHAVIOUR = (
    "raise_statement", "throw_statement", "assert_statement", "type", "type_annotation", "array_type",
    "import_declaration", "literal_type", "decorator", "string", "case_pattern", "array_declarator",
    "template_argument_list", "attribute_item",
)  # fmt: skip
_RUNS = (*CALLS, "new_expression")
_INTEGERS = (
    "integer",
    "number",
    "int_literal",
    "number_literal",
    "integer_literal",
    "decimal_integer_literal",
)
_JOINING = ("+", "+=", "<<", ">>")
_LAYOUT = (*COMMENTS, ";", ",", "\n", '"', "'", "string_start", "string_end")


def mutants(code: str, language: Language, lines: Container[int], most: int) -> list[tuple[int, str]]:
    """The code with one small change each, and its line. No line gets a second before each has had one."""
    if (own := language.mutants(code)) is not None:
        own = [mutant for mutant in own if mutant[0] in lines]
        return [own[at] for at in sorted(range(len(own)), key=lambda at: at * _GOLDEN_RATIO % 1)[:most]]
    by_line: dict[int, list[tuple[Node, str]]] = defaultdict(list)
    for unit in language.units(code):
        nodes = walk(unit.node, stop_at=_NO_BEHAVIOUR) if not unit.node.has_error else ()
        changes = (one for part in nodes for one in (*_changes(part, language), *language.faults(part)))
        for node, new in changes:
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
    elif node.type in _INTEGERS and re.fullmatch(r"\d{1,15}", text(node)):
        yield node, str(int(text(node)) + 1)
    elif node.type in ("unary_expression", "unary_operator", "not_operator"):
        if node.children[0].type in ("!", "-", "not"):
            yield node.children[0], ""
    elif node.type in _OPERATIONS:
        tokens = (token for token in node.children if not token.is_named and token.type in _CHANGED)
        tokens = (token for token in tokens if not (token.type in _JOINING and _joins_text(node)))
        yield from ((token, _CHANGED[token.type]) for token in tokens)
    elif node.type in (*CALLS, "macro_invocation") and (function := _function_in(node)):
        name = (children(function) or [function])[-1]
        if text(name) in _CHANGED:
            yield name, _CHANGED[text(name)]
        elif text(name) == "sorted" and len(children(field(node, "arguments"))) == 1:
            yield name, "list"
        elif node.parent and node.parent.type == "expression_statement":
            yield node.parent, language.no_statement


def _function_in(call: Node) -> Node | None:
    return field(call, "function") or field(call, "name") or field(call, "macro")


def _joins_text(operation: Node) -> bool:
    """With another operator it would not compile, and the mutant would be wasted."""
    parts = islice(walk(operation, stop_at=CALLS), 50)
    return any(part.type == "string_literal" or text(part) in ("cin", "cout", "endl") for part in parts)


@lru_cache(maxsize=256)
def hollows(code: str, language: Language) -> tuple[str, str]:
    """The code with every body emptied, in two ways. A test that passes on both proves nothing."""
    return language.hollows(code) or (_hollow(code, language, 1), _hollow(code, language, 2))


def _hollow(code: str, language: Language, variant: int) -> str:
    units, changes = language.units(code), list[tuple[Node, str]]()
    own = {unit.name for unit in units if unit.role in DEFINITIONS}
    gone: set[str] = set()  # variables that have lost their values
    for unit in units:
        if unit.role in ("other", "assertion") and not _can_stay(unit, own, gone, language):
            changes.append((unit.node, _unset(unit, language)))
            gone |= unit.binds or _assigned(unit.node)
        for node in walk(unit.node, stop_at=language.functions):
            if node.type == "decorator" and {*map(text, identifiers(node))} & (own | gone):
                changes.append((node, ""))
            elif node.type in language.functions and (body := field(node, "body")):
                changes.append((body, language.bodies_for(node)[variant]))
    hollow = edited(code, changes)
    return _without_unused_imports(hollow, language) if language.refuses_unused_imports else hollow


def _can_stay(statement: Unit, own: set[str], gone: set[str], language: Language) -> bool:
    """What only acts is logic too. What calls emptied code would fail, and with it even a void test."""
    nodes = list(walk(statement.node, stop_at=language.functions))
    calls = (
        node for node in walk(statement.node, stop_at={*language.functions, *_RUNS}) if node.type in _RUNS
    )
    if is_main_guard(statement) or any(text(name) in own for call in calls for name in identifiers(call)):
        return False
    if language.exports(statement.text) and not statement.binds:
        return True
    defines = any(node.type.startswith("import") or node.type.endswith("_definition") for node in nodes)
    return bool(statement.binds or defines) and not statement.needs & gone


def _unset(variables: Unit, language: Language) -> str:
    lead = "export " if variables.text.startswith("export ") else ""
    return "\n".join(lead + language.unset.format(name) for name in sorted(variables.binds))


def _assigned(statement: Node) -> set[str]:
    return {text(field(node, "left")) for node in walk(statement) if node.type == "assignment"}


def _without_unused_imports(code: str, language: Language) -> str:
    units = language.units(code)
    used = {"_"}.union(*(unit.needs for unit in units if unit.role != "import"))
    imports = {unit.node: language.imports(unit.node) for unit in units if unit.role == "import"}
    needed = {
        node: [lines[name] for name in lines if name in used] for node, lines in imports.items() if lines
    }
    return edited(code, [(node, "\n".join(lines)) for node, lines in needed.items()])


@lru_cache(maxsize=256)
def fingerprint(code: str, language: Language) -> str:
    """Equal for programs that differ only in comments, documentation and layout."""
    documentation = [(node, "") for node in walk(language.parse(code)) if is_docstring(node)]
    root = language.parse(edited(code, documentation))
    nodes = [node for node in walk(root, stop_at=COMMENTS) if node.type not in _LAYOUT]
    tokens = [
        f"{node.type}{len(children(node))}"
        if node.child_count and node.type != "string_content"
        else text(node)
        for node in nodes
    ]
    return hashlib.sha256("\0".join(tokens).encode()).hexdigest()


def renamed(code: str, old: str, new: str, language: Language) -> str:
    """Members and strings keep their spelling."""
    members = (member.node for unit in language.units(code) for member in language.members(unit))
    methods = {field(method, "name") for member in members for method in language.outermost(member)}
    names = (node for node in identifiers(language.parse(code)) if node not in methods)
    return edited(code, [(node, new) for node in names if text(node) == old])
