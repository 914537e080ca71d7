"""What code shows of itself without its logic: signatures, types and documentation."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import snake_case
from agentcoder.agents.languages.syntax import (
    DEFINITIONS,
    Unit,
    field,
    needed_by,
    replaced,
    text,
    walk,
    words,
)
from agentcoder.agents.languages.text import one_line
from agentcoder.agents.spec import Interface

_PLACEHOLDER = re.compile(r"pass|\.\.\.|[rbu]?['\"].*['\"]|(?:import|from) .*", re.DOTALL)
_GIVES_UP = re.compile(r"raise\b|throw\b|panic\(")


def is_empty(function: Node, language: Language) -> bool:
    """Whether it only waits to be filled in."""
    steps = [step for step in language.statements(function) if not _is_placeholder(step)]
    return not steps or (len(steps) == 1 and bool(_GIVES_UP.match(text(steps[0]))))


def _is_placeholder(step: Node) -> bool:
    return (
        step.named_child_count <= 2
        and bool(_PLACEHOLDER.fullmatch(text(step)))
        and not any(
            "call" in node.type or "operator" in node.type for node in walk(step, stop_at=("string",))
        )
    )


def is_unfinished(unit: Unit, language: Language) -> bool:
    functions = language.outermost(unit.node) if unit.role in DEFINITIONS else []
    return any(is_empty(function, language) for function in functions)


def implements(units: Sequence[Unit], language: Language) -> bool:
    """Whether some function among the units has a body."""
    functions = (one for unit in units if unit.role in DEFINITIONS for one in language.outermost(unit.node))
    return any(not is_empty(function, language) for function in functions)


def completed(code: str, language: Language) -> str:
    """People and models cut a signature off before its body, or put dots in its place."""
    if not language.parse(code).has_error:
        return code
    bare = re.sub(r"\{\s*\.\.\.\s*\}", "{}", code).rstrip()
    header = re.compile(r"(?m)^((?:export |async )*(?:def|function|func) .*[^{}:;,(\s]);?$")
    tries = (bare, bare + "\n}", bare + "\n}\n}", header.sub(r"\1:", bare), header.sub(r"\1 {}", bare))
    return next((whole + "\n" for whole in tries if not language.parse(whole).has_error), code)


def outline(code: str, language: Language) -> str:
    """Definitions without their bodies, beside the imports and aliases that they mention."""
    units = language.units(completed(code, language))
    declared = {unit: _declared(unit, language) for unit in units if unit.role in (*DEFINITIONS, "type")}
    mentioned = {name for shown in declared.values() for unit in language.units(shown) for name in unit.needs}
    plain = [unit for unit in units if unit not in declared and not language.outermost(unit.node)]
    shown = {unit: unit.text for unit in needed_by(mentioned, plain)} | declared
    if units and units[0].role == "other" and _is_placeholder(units[0].node):
        shown[units[0]] = units[0].text  # the module's documentation
    parts = (shown[unit] + ("\n" if unit.role == "import" else "\n\n") for unit in units if shown.get(unit))
    return "".join(parts).replace("\r\n", "\n").strip()


def _declared(unit: Unit, language: Language) -> str:
    functions = [one for one in language.outermost(unit.node) if not is_empty(one, language)]
    bodies = {body: language.bodies_for(one)[0] for one in functions if (body := field(one, "body"))}
    outside = list(_outside(unit.node, bodies))
    if any(node.is_error for node in outside):
        return ""  # the parser may have taken a part of the body for the header
    remarks = {node: "" for node in outside if node.type == "comment" and _is_code(text(node), language)}
    comments = [line for line in unit.comments.split("\n") if not _is_code(line, language)]
    return "\n".join([*comments, replaced(unit.node, (bodies | remarks).items())]).strip()


def _outside(root: Node, bodies: Container[Node]) -> Iterator[Node]:
    stack = [root]
    while stack:
        if (node := stack.pop()) not in bodies:
            yield node
            stack += node.children


def _is_code(comment: str, language: Language) -> bool:
    """Commented-out code is an implementation. A call is more likely an example."""
    line = comment.strip().removeprefix(language.comment).strip()
    return bool(language.starts.match(line)) and not re.match(r"[\w.]+\(|assert", line)


def interface_of(code: str, language: Language, prose: str = "") -> Interface | None:
    """None where the code defines nothing to call.

    The entry point is the unfinished definition, else the one that the prose names, else the first that
    no other uses.
    """
    units = [unit for unit in language.units(completed(code, language)) if unit.role in DEFINITIONS]
    parts: dict[str, list[Unit]] = {}
    for unit in units:
        parts.setdefault(unit.name, []).append(unit)
    callable_names = [n for n, own in parts.items() if any(language.outermost(unit.node) for unit in own)]
    if not set(parts) - {"main", "init"}:
        return None
    used = {name for unit in units if unit.name != "main" for name in unit.needs - {unit.name}}
    constructors = {f"New{unit.name}" for unit in units if unit.role == "method"}
    mentioned = words(prose)

    def rank(name: str) -> tuple[bool, ...]:
        unfinished = any(is_unfinished(unit, language) for unit in parts[name])
        ordinary = name not in ("main", "init", *constructors) and name in callable_names
        return ordinary, unfinished, name in mentioned, name not in used, not name.startswith("_")

    name = max(parts, key=rank)
    return Interface(
        shape="function" if parts[name][0].role == "function" else "class",
        name=name,
        names=tuple(n for n in parts if n == name or not (n.startswith("_") or n in ("main", "init"))),
        signature=_signature(name, parts[name], language),
        declaration=outline(code, language) + "\n",
    )


def script_interface(name: str, usage: str, language: Language) -> Interface:
    """`usage` describes the script's arguments, input and output. Any code in it is left out."""
    lines = (line.strip().strip("\"'").removeprefix(language.comment).strip() for line in usage.split("\n"))
    said = [line for line in lines if line and not _is_code(line, language)]
    name = snake_case(re.sub(r"\.\w{1,3}$", "", name)) or "script"
    return Interface(
        shape="script",
        name=name,
        names=(),
        signature=one_line(" ".join(said)) or name,
        declaration="".join(f"{language.comment} {line}\n" for line in said),
    )


def waits_for_input(code: str, language: Language) -> bool:
    """Whether merely loading the file reads input, so that it can only be run as a script."""
    units = language.units(code)
    loose = [unit for unit in units if unit.role == "other" and not is_main_guard(unit)]
    started = needed_by({name for unit in loose for name in unit.needs}, units)
    return any(language.reads_input.search(unit.text) for unit in (*loose, *started) if unit.role != "import")


def is_main_guard(unit: Unit) -> bool:
    return bool(re.match(r"if\W+(?:__name__|require\.main|import\.meta)\b", unit.text))


@lru_cache(maxsize=256)  # asked for every generated input
def declared(interface: Interface, name: str, language: Language) -> Node | None:
    """The function that a call of this name reaches. Of a class with one method, that method."""
    for unit in language.units(interface.declaration):
        owner, _, member = name.partition("().")
        found = [one for one in language.members(unit) if one.name == member] if member else [unit]
        if unit.name == owner and found and found[0].role == "function":
            return next(iter(language.outermost(found[0].node)), None)
    return None


def _signature(name: str, parts: Sequence[Unit], language: Language) -> str:
    functions = [function for part in parts for function in language.outermost(part.node)]
    if parts[0].role != "function":
        members = [text(field(function, "name")) for function in functions]
        public = dict.fromkeys(one for one in members if one != "constructor" and one[:1].isalpha())
        kind = "class" if parts[0].role == "class" else "type"
        return one_line(f"{kind} {name}" + (f": {', '.join(public)}" if public else ""))
    cut = [part for key in ("name", "body") if (part := field(functions[0], key))]
    cut += [part for part in functions[0].children if part.type == "comment"]
    header = replaced(functions[0], [(part, "") for part in cut]).strip()
    rest = re.sub(
        r"^(?:async\b\s*)?(?:def\b|lambda\b|function\b\s*\*?|func\b)?\s*|\s*(?:=>|[:;])$", "", header
    )
    rest = re.sub(r"(?<=\()\s+|,?\s+(?=\))", "", rest if rest[:1] in "(<[" else f"({rest})")
    return one_line(f"{'async ' * header.startswith('async')}{name}{rest}", 400)
