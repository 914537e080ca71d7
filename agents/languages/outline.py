"""What code shows of itself without its logic: signatures, types and documentation."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import snake_case
from agentcoder.agents.languages.syntax import (
    COMMENTS,
    DEFINITIONS,
    Unit,
    children,
    field,
    identifiers,
    is_docstring,
    name_in,
    needed_by,
    replaced,
    rows,
    text,
    walk,
    words,
)
from agentcoder.agents.languages.text import one_line
from agentcoder.agents.spec import Interface

_PLACEHOLDER = re.compile(r"(?:pass|\.\.\.|(?:import|from) .*);?")
_GIVES_UP = re.compile(r"raise\b|throw\b|(?:panic!?|todo!|unimplemented!)\(")
_BODILESS = re.compile(r"(?m)^((?:export |async |pub ){0,2}(?:def|function|func|fn) .*[^{}:;,(\s]);?$")
# What a C++ constructor sets, and what C makes of a body that has lost its brace.
_BEFORE_BODY = ("field_initializer_list", "declaration")
_STARTERS = ("main", "init")


def is_empty(function: Node, language: Language) -> bool:
    """Whether it only waits to be filled in."""
    steps = language.statements(function)
    steps = [step for step in steps if not (is_docstring(step) or _PLACEHOLDER.fullmatch(text(step)))]
    return not steps or (len(steps) == 1 and bool(_GIVES_UP.match(text(steps[0]))))


def is_unfinished(unit: Unit, language: Language) -> bool:
    functions = language.outermost(unit.node) if unit.role in DEFINITIONS else []
    return any(is_empty(function, language) and language.needs_body(function) for function in functions)


def implements(units: Sequence[Unit], language: Language) -> bool:
    """Whether some function among the units has a body."""
    functions = (one for unit in units if unit.role in DEFINITIONS for one in language.outermost(unit.node))
    return any(not is_empty(function, language) for function in functions)


def completed(code: str, language: Language) -> str:
    """People and models cut a signature off before its body, or put dots in its place."""
    if not language.parse(code).has_error:
        return code
    bare = re.sub(r"\{\s*\.\.\.\s*\}", "{}", code).rstrip()
    endings = [bare + ending for ending in ("", "\n}", "\n}\n}", ":")]
    tries = (*endings, _BODILESS.sub(r"\1:", bare), _BODILESS.sub(r"\1 {}", bare))
    return next((whole + "\n" for whole in tries if not language.parse(whole).has_error), code)


def outline(code: str, language: Language) -> str:
    """Definitions without their bodies, beside the imports and aliases that they mention."""
    if (own := language.outline(code)) is not None:
        return own
    code = completed(code.removeprefix("\ufeff").replace("\r\n", "\n"), language)
    margins = [
        len(line) - len(line.lstrip()) if line.strip() else len(code) for line in f"{code}\n".split("\n")
    ]
    if not (language.trusts_margins or language.parse(code).has_error):
        margins = [0] * len(margins)
    units = _aligned(language.units(code), margins)
    shown = {
        unit: _declared(unit, margins, language) for unit in units if unit.role in (*DEFINITIONS, "type")
    }
    mentioned = {name for part in shown.values() for name in _mentioned(part, language)}
    plain = [unit for unit in units if unit not in shown and not language.outermost(unit.node)]
    needed = needed_by({*mentioned, "package"}, plain)
    needed += [unit for unit in plain if unit.role == "import" and language.keeps_imports]
    shown |= {one: one.text for one in needed if not one.node.has_error}
    if units and is_docstring(units[0].node):
        shown[units[0]] = units[0].text
    parts = (shown[unit] + ("\n" if unit.role == "import" else "\n\n") for unit in units if shown.get(unit))
    return "".join(parts).strip()


def _aligned(units: Sequence[Unit], margins: Sequence[int]) -> list[Unit]:
    """After a stray bracket, the rest of a body parses as if it stood outside. Only its margin tells."""
    own = {unit: margins[unit.node.start_point[0]] for unit in units}
    least = min(own.values(), default=0)
    return [unit for unit in units if own[unit] == least]


def _mentioned(declaration: str, language: Language) -> set[str]:
    """The names that it takes from elsewhere. Those of its parameters and fields are its own."""
    root, own = language.parse(declaration), set()
    for node in walk(root):
        if node.type.endswith("parameters"):
            own |= {next(identifiers(slot), None) for slot in children(node)}
        own |= {field(node, "left")} if node.type == "assignment" else set()
    return {text(node) for node in identifiers(root) if node not in own}


def _declared(unit: Unit, margins: Sequence[int], language: Language) -> str:
    """Empty where the parser may have taken a part of a body for a header."""
    changes = dict(_hidden(unit, margins, language))
    stack = [unit.node]
    while stack:
        if (node := stack.pop()).is_error:
            return ""
        if node.type in COMMENTS and node not in changes:
            changes[node] = documentation(text(node), language) + "\n" * text(node).endswith("\n")
        elif node not in changes:
            stack += node.children
    shown = re.sub(r"(?m)^[ \t]+\n", "", unit.before + replaced(unit.node, changes.items()) + unit.after)
    return f"{documentation(unit.comments, language)}\n{shown}".strip()


def _hidden(unit: Unit, margins: Sequence[int], language: Language) -> Iterator[tuple[Node, str]]:
    """Each part of a definition that is logic, and what stands in its place."""
    for function in language.outermost(unit.node):
        if (body := field(function, "body")) and (function.has_error or not is_empty(function, language)):
            yield body, language.bodies_for(function)[0]
            colon = next((part.end_byte for part in function.children if part.type == ":"), body.start_byte)
            yield from ((c, "") for c in function.children if c.type in COMMENTS and c.start_byte >= colon)
        yield from ((part, "") for part in function.children if part.type in _BEFORE_BODY)
    members = language.members(unit)
    aligned = set(_aligned(members, margins))
    if members and unit.node.has_error:  # the class may have run on into the next definition
        first, last = rows(members[0].node).start, rows(unit.node).stop
        end = next((row for row in range(first, last) if margins[row] < margins[first]), last)
        aligned = {member for member in aligned if rows(member.node).start < end}
    for member in members:
        # Beside an error, what looks like a field may be a line of a method.
        is_field = member.names and not unit.node.has_error
        declares = is_field or member.role in (*DEFINITIONS, "type") or member.node.type == "decorator"
        if member not in aligned or not (declares or is_docstring(member.node) or member.text == "..."):
            yield member.node, language.no_statement
        elif member.role == "class":
            yield from _hidden(member, margins, language)
    if len(aligned) < len(members) or unit.node.has_error:
        yield from ((node, "") for node in walk(unit.node) if node.type in COMMENTS)


def documentation(comments: str, language: Language) -> str:
    """Without commented-out code, which is an implementation too."""
    kept, in_code = [], False
    for comment in (text(node).rstrip("\n") for node in language.parse(comments).named_children):
        if comment.startswith(language.comment):
            indented = comment.removeprefix(language.comment).startswith(("  ", "\t", " \t"))
            in_code = _is_code(comment, language) or (in_code and indented)
        else:
            lines = comment.removeprefix("/*").split("\n")
            in_code = not comment.startswith("/**") and any(_is_code(line, language) for line in lines)
        if not in_code:
            kept.append(comment)
    return "\n".join(kept)


def _is_code(comment: str, language: Language) -> bool:
    """A call is more likely an example."""
    line = comment.strip().removeprefix(language.comment).strip()[:300]
    return bool(language.starts.match(line)) and not re.match(r"[\w.]+\(|assert|>>>", line)


def interface_of(code: str, language: Language, prose: str = "") -> Interface | None:
    """None where the code defines nothing to call.

    The entry point is the unfinished definition, else the one that the prose names, else the first that
    no other uses.
    """
    units = [unit for unit in language.units(completed(code, language)) if unit.role in DEFINITIONS]
    units = [one for one in units if set(map(name_of, language.outermost(one.node))) != {"main"}]
    parts: dict[str, list[Unit]] = {}
    for unit in units:
        for name in sorted(unit.binds) or [unit.name]:
            parts.setdefault(name, []).append(unit)
    if not parts.keys() - {*_STARTERS}:
        return None
    used = {name for unit in units if unit.name != "main" for name in unit.needs - {unit.name}}
    set_up = {*_STARTERS, *(f"New{unit.name}" for unit in units if unit.role == "method")}
    mentioned, exported = words(prose), language.exports(code)

    def is_public(name: str) -> bool:
        return name in exported if exported else not (name.startswith("_") or name in _STARTERS)

    def rank(name: str) -> tuple[bool, ...]:
        ordinary = name not in set_up and any(language.outermost(unit.node) for unit in parts[name])
        unfinished = any(is_unfinished(unit, language) for unit in parts[name])
        return ordinary, unfinished, name in mentioned, name in exported, name not in used, is_public(name)

    entry = max(parts, key=rank)
    return Interface(
        shape="function" if all(unit.role == "function" for unit in parts[entry]) else "class",
        name=entry,
        names=tuple(name for name in parts if name == entry or is_public(name)),
        signature=_signature(entry, parts[entry], language),
        declaration=outline(code, language) + "\n",
    )


def script_interface(name: str, usage: str, language: Language) -> Interface:
    """`usage` describes the script's arguments, input and output. Any code in it is left out."""
    if (own := language.described(usage)) is not None:
        usage = "\n".join(line for line in own.split("\n") if line.startswith(language.comment))
    unquoted = re.sub(r"\"{3}|'{3}", "", usage)  # a docstring's
    lines = (line.strip().removeprefix(language.comment).strip() for line in unquoted.split("\n"))
    said = [line for line in lines if line and not _is_code(line, language)]
    name = snake_case(re.sub(r"\.\w{1,3}$", "", name)) or "script"
    return Interface(
        shape="script",
        name=name,
        names=(),
        signature=(one_line(" ".join(said)) if own is None else "") or name,
        declaration="".join(f"{language.comment} {line}\n" for line in said) if own is None else own,
    )


def waits_for_input(code: str, language: Language) -> bool:
    """Whether merely loading the file reads input, so that it can only be run as a script."""
    units = language.units(code)
    loose = [unit for unit in units if unit.role == "other" and not is_main_guard(unit)]
    started = needed_by({name for unit in loose for name in unit.needs}, units)
    return any(language.reads_input.search(unit.text) for unit in (*loose, *started) if unit.role != "import")


def has_main(code: str, language: Language) -> bool:
    return any(name_of(function) == "main" for function in language.outermost(language.parse(code)))


def is_main_guard(unit: Unit) -> bool:
    return bool(re.match(r"if\W+(?:__name__|require\.main|import\.meta)\b", unit.text))


@lru_cache(maxsize=256)  # asked for every generated input
def declared(interface: Interface, name: str, language: Language) -> Node | None:
    """The function that a call of this name reaches. Of a class with one method, that method."""
    owner, member = [*re.split(r"(?:\(\))?(?:\.|::)", name.removeprefix("new "), maxsplit=1), ""][:2]
    for unit in language.units(interface.declaration):
        found = [one for one in language.members(unit) if one.name == member] if member else [unit]
        if unit.name == owner and found and found[0].role == "function":
            return next(iter(language.outermost(found[0].node)), None)
    return None


def _signature(name: str, parts: Sequence[Unit], language: Language) -> str:
    functions = [function for part in parts for function in language.outermost(part.node)]
    if any(part.role != "function" for part in parts):
        members = [re.split(r"\.|::", name_of(function))[-1] for function in functions]
        public = dict.fromkeys(
            one for one in members if one not in ("constructor", name) and one[:1].isalpha()
        )
        kind = "class" if parts[0].role == "class" else "type"
        return one_line(f"{kind} {name}" + (f": {', '.join(public)}" if public else ""))
    function = next((one for one in functions if name_of(one) == name), functions[0])
    cut = [field(function, "body"), *(part for part in walk(function) if part.type in COMMENTS)]
    if field(function, "type"):  # which stands before the name
        header = replaced(function, [(part, "") for part in cut if part])
        return one_line(" ".join(header.split()).rstrip("; "), 400)
    header = replaced(function, [(part, "") for part in (*cut, field(function, "name")) if part]).strip()
    rest = re.sub(
        r"^(?:pub )?(?:async\b ?)?(?:def\b|lambda\b|function\b ?\*?|func\b|fn\b)? ?| ?(?:=>|[:;])$",
        "",
        " ".join(header.split()),
    )
    rest = re.sub(r"(?<=\() |,? (?=\))", "", rest if rest[:1] in ("(", "<", "[") else f"({rest})")
    return one_line(f"{'async ' * header.startswith('async')}{name}{rest}", 400)


def name_of(function: Node) -> str:
    """Its own, or that of the variable or the key which it is the value of."""
    places = (field(function.parent, key) for key in ("name", "key", "left"))
    return text(name_in(function) or next(filter(None, places), None))
