"""C and C++, tested by a plain program that includes the code and asserts."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.c import headers, layout
from agentcoder.agents.languages.compiled import Compiled, Notation, compact, compared, signed
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.outline import name_of
from agentcoder.agents.languages.syntax import (
    COMMENTS,
    Description,
    Unit,
    called,
    children,
    declarators,
    edited,
    field,
    name_in,
    parameters,
    text,
    walk,
)
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle

_RECORDS = ("struct_specifier", "class_specifier", "union_specifier", "enum_specifier")
_DECLARATIONS = ("declaration", "field_declaration")
# What they hold belongs to the file as if they were not there.
_WRAPPERS = (
    "preproc_ifdef", "preproc_if", "preproc_else", "preproc_elif", "namespace_definition",
    "linkage_specification", "declaration_list",
)  # fmt: skip
_TYPE = r"(?:(?:static|const|unsigned|struct) )*(?:void|int|char|float|double|long|short|bool|size_t)\b"
_STARTS = (
    rf"# ?(?:include ?[<\"]|define [A-Z_]|ifndef |pragma )|typedef .*[{{;]$|struct \w+ ?\{{"
    rf"|{_TYPE}[\w *&]*[(=;\[]"
    r"(?:.*[{;)])?$|(?:printf|scanf|free)\(.*;$"
)
_SCALARS = (
    Notation(r"int|int32_t", signed(32)),
    Notation(r"long(?: long)?(?: int)?|int64_t", signed(64)),
    Notation(r"unsigned(?: int)?|uint32_t", range(2**32), "$u"),
    Notation(r"size_t|unsigned long(?: long)?|uint64_t", range(2**64), "$u"),
    Notation(r"float|double", "float"),
    Notation(r"bool", "bool"),
    Notation(r"char", "char"),
    Notation(r"const char\*", "text"),
)


class C(Compiled):
    name = "c"
    title = "C"
    aliases: tuple[str, ...] = ("h", "c99", "c11")
    extensions: tuple[str, ...] = (".c", ".h")
    headers = (".h", ".hpp", ".hh")
    grammar = "tree_sitter_c:language"
    trap = "(__builtin_abort(), 0)"
    functions = frozenset({"function_definition", "lambda_expression"})
    starts = re.compile(_STARTS)
    reads_input = re.compile(r"\b(?:scanf|getchar|gets)\(|\b(?:stdin|cin)\b")
    typed = re.compile(r"(?![^(]*\bmain\b)")
    test_files = re.compile(r"(?:^|/)test_[^/]*\.c\w*$|_test\.c\w*$")
    slips = re.compile(r"\S*test_\S+:\d+:\d+: (?:fatal )?error")
    script_runner = "run_script"
    script_call = 'const char *given[] = {"program", 0};\n(void)start_program(1, given)'
    misread = re.compile(rb'(?m)^#include.{1,200}?[>"]([ \t]+)$|\w( ?= ?\{\})(?=[,)])')
    tests_join_code = True
    forms: Sequence[Notation] = (*_SCALARS, Notation(r"char\*", "text", "(char[]){$}"))
    effects = {  # noqa: RUF012
        effects.NETWORK: r"#include ?<(?:sys/socket|netdb|winsock|curl/|boost/asio)",
        effects.WINDOW: r"#include ?[<\"](?:SDL|SFML/|GL|gtk/|raylib|graphics\.h|Q[A-Z])",
        effects.PROGRAMS: r"(?:std::)?(?:system|popen|exec[lv]p?e?)\(",
        effects.DELETES: r"(?:unlink|rmdir|(?:std::)?(?:filesystem|fs)::remove\w*)\("
        r"|(?:std::)?remove\([^,]*$",
        effects.WRITES: r"fopen\(.*\"[wa][b+]*\"|(?:rename|mkdir)\(",
    }
    compiler: tuple[str, ...] = ("gcc",)
    bundle = layout.bundle

    def parts(self, parent: Node) -> Iterator[Sequence[Node]]:
        found: list[list[Node]] = []
        stack = parent.children[::-1]
        while stack:
            if (node := stack.pop()).type in _WRAPPERS:
                opening, inside = _opened(node)
                found.append(opening)
                stack += [one for one in inside[::-1] if one.type != "\n"]
            elif node.type in (";", ":") and found and found[-1][-1].type not in COMMENTS:
                found[-1].append(node)
            elif node.is_named or (node.parent != parent and node.type in ("#endif", "}")):
                found.append([node])
        return iter(found)

    def describe(self, node: Node) -> Description:
        node = _bare(node)
        name = text(name_in(node))
        if node.type in ("preproc_include", "using_declaration"):
            return "import", "", set(self.imports(node))
        if node.type == "function_definition" or _is_prototype(node):
            if "::" in name:
                return "method", re.split("<|::", name)[0], set()
            is_test = name.startswith("test") and self.type_of(node) == "void" and not parameters(node)
            return "test" if is_test and field(node, "body") else "function", name, {name}
        if node.type.startswith("preproc") and name:
            return "other" if field(node, "parameters") else "type", name, {name}
        if names := _type_names(node):
            return "class" if self.outermost(node) else "type", names[0], set(names)
        if node.type in _DECLARATIONS:
            return "other", "", set(_declared(node))
        if not node.is_named or node.type in ("preproc_call", "access_specifier", "friend_declaration"):
            return "type", "", set()
        checks = any(called(part) == "assert" for part in walk(node, stop_at=self.functions))
        return "assertion" if checks else "other", "", set()

    def imports(self, node: Node) -> dict[str, str]:
        if node.type == "preproc_include":
            return {text(field(node, "path")): f"#include {text(field(node, 'path'))}"}
        return {text(node): text(node)}

    def outermost(self, node: Node) -> list[Node]:
        parts = walk(node, stop_at=self.functions)
        return [part for part in parts if part.type in self.functions or _is_prototype(part)]

    def class_body(self, unit: Unit) -> Node | None:
        node = _bare(unit.node)
        return field(field(node, "type") or node, "body") if unit.role == "class" else None

    def needs_body(self, function: Node) -> bool:
        """A prototype has its body elsewhere, and a constructor may have nothing left to do."""
        return bool(field(function, "type") and field(function, "body")) and name_of(function) != "main"

    def type_of(self, declaration: Node | None) -> str:
        marks = "".join(
            _MARKS.get(part.type.removeprefix("abstract_"), "") for part in declarators(declaration)
        )
        is_constant = any(text(part) == "const" for part in children(declaration))
        kind = compact(text(field(declaration, "type")), r"\bstd::")
        if declaration and declaration.type not in ("function_definition", *_DECLARATIONS):  # a parameter
            return f"const {kind}*" if is_constant and marks == "*" else kind + marks.strip("&" * is_constant)
        return f"const {kind}*" if marks == "*" else kind + marks.strip("&")

    def composite(self, node: Node) -> object:
        if node.type == "compound_literal_expression" and (inner := field(node, "value")):
            items = self.items(inner)
            return items[0] if text(field(node, "type")) == "char[]" and len(items) == 1 else items
        if node.type == "initializer_list":
            return self.items(node)
        raise ValueError("not a literal")

    def asserted(self, statement: Node) -> tuple[Node, Node | str] | None:
        call = next(iter(children(statement)), None)
        given = children(field(call, "arguments")) if called(call) == "assert" else []
        sides = compared(given[0]) if given else None
        if sides and called(sides[0]).endswith("strcmp") and text(sides[1]) == "0":
            texts = children(field(sides[0], "arguments"))
            return (texts[0], texts[-1]) if texts else None
        return sides

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        return headers.whole_file(code, self), ()

    def file_name(self, entry_point: str) -> str:
        return file_stem(entry_point) + self.extensions[0]

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        kind = self.type_of(function)
        if kind == "void" or name_of(function) == "main":
            return "{}", "{}", "{}"
        if kind.endswith("*"):  # a test may well free it
            return "{}", "{ return 0; }", "{ return __builtin_memset(__builtin_calloc(999, 1), 113, 3); }"
        result = f"static {text(field(function, 'type')) or 'int'} hollow;"
        filled = f"__builtin_memset(&hollow, {1 if kind == 'bool' else 113}, sizeof hollow);"
        return "{}", f"{{ {result} return hollow; }}", f"{{ {result} {filled} return hollow; }}"

    def assertion(self, claim: Claim, function: Node | None) -> str:
        call, expected = claim.call, self.expected(claim, function)
        if claim.raises:
            return f'_Static_assert(0, "C raises no errors");\n{call};'
        if expected.startswith('"'):
            return f"assert(strcmp({call}, {expected}) == 0);"
        if self.has_fraction(expected):
            return f"assert(fabs({call} - ({expected})) <= 1e-6 * fabs({expected}) + 1e-12);"
        return f"assert({call} == {expected});"

    def test(self, title: Sequence[str], statements: str) -> str:
        return f"void test_{'_'.join(title)}(void) {{\n{self.indented(statements, '    ')}\n}}"

    def test_command(self, bundle: Bundle) -> str:
        program = f"./{PurePosixPath(bundle.test_file).stem}"
        return f"{shlex.join([*self.compiler, bundle.test_file, '-lm', '-o', program[2:]])} && {program}"


class Cpp(C):
    name = "cpp"
    title = "C++"
    aliases = ("c++", "cc", "cxx", "hpp", "c++17", "c++20")
    extensions = (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h")
    grammar = "tree_sitter_cpp:language"
    starts = re.compile(
        rf"{_STARTS}|using namespace \w+;|template ?<|(?:public|private):$|std::\w+.*[{{;)]$"
        r"|c(?:out ?<<|in ?>>)|(?:vector<|string \w+ ?[(=;]).*[{;)]$"
    )
    forms = (
        *_SCALARS,
        Notation(r"string(?:_view)?", "text"),
        Notation(r"vector<(.+)>", "items", "@{$}"),
        Notation(r"(?:pair|tuple)<(.+)>", "fields", "@{$}"),
    )
    compiler = ("g++", "-std=c++20")

    def loose_tests(self, source: str) -> str:
        """`assert` is a macro, which would take the comma in `{1, 2}` for the end of its argument."""
        calls = (node for node in walk(self.parse(source)) if called(node) == "assert")
        lists = [one for call in calls if (one := field(call, "arguments")) and len(children(one)) == 1]
        bare = (one for one in lists if children(one)[0].type != "parenthesized_expression")
        return edited(source, [(one, f"({text(one)})") for one in bare if _has_bare_comma(one)])

    def sole_method(self, unit: Unit) -> str | None:
        """Puzzle sites give the class this name."""
        members = self.members(unit) if unit.name == "Solution" else []
        methods = [member.name for member in members if member.role == "function"]
        return f"Solution().{methods[0]}" if len(methods) == 1 else None

    def in_full(self, kind: str) -> str:
        return re.sub(r"\b(?=(?:vector|string|string_view|pair|tuple)\b)", "std::", kind).replace(",", ", ")

    def composite(self, node: Node) -> object:
        given = children(field(node, "arguments"))
        wraps = re.match(r"(?:std::)?(?:string$|vector<)", called(node)) and len(given) == 1
        if wraps and given[0].type in ("string_literal", "initializer_list"):
            return self.value(given[0])
        return super().composite(node)

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        kind, written = self.type_of(function), text(field(function, "type"))
        if kind in ("auto", "") and function.type == "lambda_expression":
            return "{}", *[text(field(function, "body"))] * 2
        if kind in ("void", "") or name_of(function) == "main":
            return "{}", "{}", "{}"
        if kind.endswith("*"):
            return "{}", "{ return nullptr; }", "{ throw 113; }"
        values = next((pair for pattern, pair in _HOLLOW.items() if re.match(pattern, kind)), None)
        if any(part.type == "reference_declarator" for part in declarators(function)):
            form = f"{{ return *new {written}($); }}"
        else:
            form = f"{{ return ({written}){{$}}; }}" if "<" not in kind else f"{{ return {written}($); }}"
        return "{}", *(form.replace("$", one) if one != "!" else "{ throw 113; }" for one in values or "!!")

    def assertion(self, claim: Claim, function: Node | None) -> str:
        call, expected = claim.call, self.expected(claim, function)
        if claim.raises:
            error = claim.raises.removeprefix("std::")
            caught = f"const std::{error} &" if error in headers.ERRORS else "..."
            lines = ["bool threw = false;", "try {", f"    {call};", f"}} catch ({caught}) {{"]
            return "\n".join([*lines, "    threw = true;", "}", "assert(threw);"])
        if self.has_fraction(expected) or expected.startswith("{"):
            check = "test_close(got, want)" if self.has_fraction(expected) else "got == want"
            return f"auto got = {call};\n{_declaring(expected)} want = {expected};\nassert({check});"
        return (
            f"assert(({call} == {expected}));" if "{" in call + expected else f"assert({call} == {expected});"
        )

    def test(self, title: Sequence[str], statements: str) -> str:
        return super().test(title, statements).replace("(void)", "()", 1)


_MARKS = {"pointer_declarator": "*", "array_declarator": "*", "reference_declarator": "&"}
# What two hollow functions pass to the constructor of their result. At "!" they throw.
_HOLLOW = {
    r"bool$": ("", "true"),
    r"(?:unsigned|int|long|short|char|float|double|size_t|u?int\d+_t)\b": ("", "113"),
    r"string": ("", '"hollow"'),
    r"(?:vector|list|deque)<": ("", "113"),
    r"(?:unordered_)?(?:map|set)<|optional<|pair<|tuple<|array<|\w+_ptr<|T$": ("", "!"),
}


def _declaring(expected: str) -> str:
    return "decltype(got)" if expected.startswith("{") else "auto"


def _opened(wrapper: Node) -> tuple[list[Node], list[Node]]:
    """The nodes that open it, and those that follow."""
    body = field(wrapper, "body")
    nodes = [part for one in wrapper.children for part in (one.children if one == body else [one])]
    if body and body.type == "declaration_list":
        count = [node.type for node in nodes].index("{") + 1
    elif body:
        return wrapper.children[:-1], [body]
    else:
        count = max(1, len([*takewhile(lambda one: one.end_point[0] == wrapper.start_point[0], nodes)]))
    return nodes[:count], nodes[count:]


def _bare(node: Node) -> Node:
    return children(node)[-1] if node.type == "template_declaration" and children(node) else node


def _is_prototype(node: Node) -> bool:
    """A variable that points to a function has its name in parentheses."""
    kinds = [part.type for part in declarators(node)] if node.type in _DECLARATIONS else []
    return kinds[-2:-1] == ["function_declarator"] and "init_declarator" not in kinds


def _declared(node: Node) -> list[str]:
    return [text(name_in(part) or _innermost(part)) for part in node.children_by_field_name("declarator")]


def _innermost(declarator: Node) -> Node:
    return next((node for node in walk(declarator) if node.type.endswith("identifier")), declarator)


def _type_names(node: Node) -> list[str]:
    """Those that it gives to a type, and to the members of an enumeration."""
    record = node if node.type in _RECORDS else field(node, "type")
    names = _declared(node) if node.type == "type_definition" else []
    if record and record.type in _RECORDS and (field(record, "body") or record == node):
        members = (part for part in children(field(record, "body")) if part.type == "enumerator")
        names += [text(field(part, "name")) for part in (record, *members)] + _declared(node)
    return [name for name in [*names, text(name_in(node)) * (node.type == "alias_declaration")] if name]


def _has_bare_comma(arguments: Node) -> bool:
    inner = walk(children(arguments)[0], stop_at=("argument_list", "parenthesized_expression"))
    return any(node.type == "," for node in inner)
