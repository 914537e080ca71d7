"""Java, tested with JUnit 5."""

import re
import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.compiled import Compiled, Notation, compact, signed
from agentcoder.agents.languages.java import layout
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.outline import name_of
from agentcoder.agents.languages.syntax import (
    Description,
    Role,
    Unit,
    called,
    children,
    edited,
    field,
    text,
    walk,
    words,
)
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle

_ROLES: dict[str, Role] = {
    "Test": "test",
    **dict.fromkeys(("BeforeEach", "AfterEach", "BeforeAll", "AfterAll"), "hook"),
    **dict.fromkeys(("ParameterizedTest", "RepeatedTest", "TestFactory"), "group"),
}
# What two hollow methods return.
_HOLLOW = {
    r"[bB]oolean": ("false", "true"),
    r"int|Integer|short|Short|byte|Byte|char|Character": ("0", "113"),
    r"long|Long": ("0L", "113L"),
    r"float|Float": ("0f", "113f"),
    r"double|Double": ("0.0", "113.0"),
    r"String|Object": ("null", '"hollow"'),
    r"(?:List|Collection)<.*": ("null", "java.util.Collections.nCopies(113, null)"),
    r"Set<.*": ("null", "java.util.Collections.singleton(null)"),
    r"Map<.*": ("null", "java.util.Collections.singletonMap(null, null)"),
    r"([a-z]+|String)\[\]((?:\[\])*)": ("null", r"new \1[113]\2"),
}


class Java(Compiled):
    name = "java"
    title = "Java"
    aliases = ()
    extensions = (".java",)
    grammar = "tree_sitter_java:language"
    trap = "1 / 0 > 0"
    functions = frozenset(
        {
            "method_declaration", "constructor_declaration", "compact_constructor_declaration",
            "lambda_expression",
        }
    )  # fmt: skip
    starts = re.compile(
        r"(?:import (?:static )?|package )[\w.]+\*?;$|(?:public|private|protected|static) .*[{;]$"
        r"|public (?:class \w+|static .*\))$|System\.out\.|[A-Z]\w*(?:<.*>|\[\])? \w+ = .*;$"
        r"|@(?:Override|Test)$"
    )
    reads_input = re.compile(r"\bSystem\.in\b")
    typed = re.compile(r"(?!)")
    test_files = re.compile(r"^(?!(?:.*/)?main/).*\wTests?\.java$")
    slips = re.compile(r"\S+Test\.java:\d+: error")
    script_runner = "runScript"
    script_call = "startProgram()"
    forms = (
        Notation(r"int|Integer", signed(32)),
        Notation(r"long|Long", signed(64), "$L"),
        Notation(r"double|Double", "float"),
        Notation(r"float|Float", "float", "$f"),
        Notation(r"boolean|Boolean", "bool"),
        Notation(r"char|Character", "char"),
        Notation(r"String", "text"),
        Notation(r"([\w\[\]]+)\[\]", "items", "new @{$}"),
        Notation(r"(?:List|ArrayList|Collection)<(.+)>", "items", "new ArrayList<>(List.of($))"),
    )
    effects = {  # noqa: RUF012
        effects.NETWORK: r"import java\.net\.(?:http|\*|Socket|ServerSocket|HttpURL)|import java\.sql",
        effects.WINDOW: r"import (?:javax\.swing|java\.awt|javafx)",
        effects.PROGRAMS: r"new ProcessBuilder|Runtime\.getRuntime\(\)\.exec",
        effects.DELETES: r"Files\.delete|.*\.delete\(\)",
        effects.WRITES: r"new File(?:Writer|OutputStream)"
        r"|Files\.(?:write|copy|move|create|newBufferedWriter)",
    }
    bundle = layout.bundle

    def parts(self, parent: Node) -> Iterator[Sequence[Node]]:
        for node in parent.named_children:
            yield from super().parts(node) if node.type == "enum_body_declarations" else [[node]]

    def describe(self, node: Node) -> Description:
        name = text(field(node, "name"))
        if node.type in ("import_declaration", "package_declaration"):
            return "import", "", set(self.imports(node))
        if node.type in layout.CLASSES:
            return "class", name, {name}
        if node.type in self.functions:
            marks = sorted(layout.modifiers(node) & _ROLES.keys())
            return _ROLES[marks[0]] if marks else "function", name, {name}
        if names := {text(field(part, "name")) for part in node.children_by_field_name("declarator")}:
            return "other", "", names
        if node.type == "enum_constant":
            return "other", "", {name}
        checks = any(called(part).startswith("assert") for part in walk(node, stop_at=self.functions))
        return "assertion" if checks else "other", "", set()

    def imports(self, node: Node) -> dict[str, str]:
        path = text(node).rstrip("; ").rpartition(" ")[2]
        name = path if path.endswith("*") else path.rpartition(".")[2]
        return {"package" if node.type == "package_declaration" else name: text(node)}

    def class_body(self, unit: Unit) -> Node | None:
        return field(unit.node, "body") if unit.role == "class" else None

    def needs_body(self, function: Node) -> bool:
        """An empty method that gives nothing may be meant so, as may one that overrides."""
        is_plain = "Override" not in layout.modifiers(function) and name_of(function) != "main"
        return bool(field(function, "type") and field(function, "body")) and is_plain

    def sole_method(self, unit: Unit) -> str | None:
        members = [one for one in self.members(unit) if one.role == "function" and one.name != "main"]
        methods = [one for one in members if "private" not in layout.modifiers(one.node)]
        if len(methods) != 1 or methods[0].name == unit.name:
            return None
        owner = unit.name if "static" in layout.modifiers(methods[0].node) else f"new {unit.name}()"
        return f"{owner}.{methods[0].name}"

    def type_of(self, declaration: Node | None) -> str:
        kind = text(field(declaration, "type")) + text(field(declaration, "dimensions"))
        return compact(kind, r"\bjava\.\w+\.")

    def composite(self, node: Node) -> object:
        """Bare braces are an array only where a variable is declared."""
        is_nested = node.parent is not None and node.parent.type == "array_initializer"
        if node.type == "array_creation_expression" and field(node, "value"):
            return self.items(field(node, "value"))
        if node.type == "array_initializer" and is_nested:
            return self.items(node)
        if called(node) in ("List.of", "Arrays.asList"):
            return self.items(field(node, "arguments"))
        if text(field(node, "type")).startswith("ArrayList<"):
            items = self.items(field(node, "arguments")) or [[]]
            if isinstance(items[0], list):
                return items[0]
        raise ValueError("not a literal")

    def asserted(self, statement: Node) -> tuple[Node, Node | str] | None:
        call = next(iter(children(statement)), None)
        method, given = called(call).rpartition(".")[2], children(field(call, "arguments"))
        if method in ("assertEquals", "assertArrayEquals") and len(given) > 1:
            return given[1], given[0]
        if method in ("assertTrue", "assertFalse") and given:
            answer = self.parse(f"{method.removeprefix('assert').lower()};")
            return given[0], children(children(answer)[0])[0]
        if method == "assertThrows" and len(given) > 1 and (body := field(given[1], "body")):
            return body, text(given[0]).removesuffix(".class")
        return None

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        return layout.whole_file(code, self), ()

    def housed(self, declarations: str) -> str:
        has_methods = any(unit.role == "function" for unit in self.units(declarations))
        return layout.whole_file(declarations, self) if has_methods else declarations

    def loose_tests(self, source: str) -> str:
        suites = [unit for unit in self.units(source) if unit.role == "class" and "@Test" in unit.text]
        bodies = [(unit.node, textwrap.dedent(text(field(unit.node, "body"))[1:-1])) for unit in suites]
        return self.loose_tests(edited(source, bodies)) if bodies else source

    def required_name(self, code: str) -> str | None:
        """Read from the text, since the file may not parse."""
        found = re.search(r"(?m)^ ?public +(?:\w+ +)*?(?:class|interface|enum|record) +([\w$]+)", code)
        return found and (f"{found[1]}.java" if "Test" in words(code) else self._source_path(found[1]))

    def module_system(self, code: str) -> str:
        package = layout.package_of(code)
        return f"in the package `{package}`" if package else "in no package"

    def file_name(self, entry_point: str) -> str:
        is_class = re.fullmatch(r"[A-Z][\w$]{0,99}", entry_point)
        return self._source_path(entry_point if is_class else file_stem(entry_point).title().replace("_", ""))

    def _source_path(self, name: str) -> str:
        """Beginners call a program `ArrayTest`. As in Maven's layout, the folder says that it is none."""
        return f"{name}.java" if self.is_source(f"{name}.java") else f"main/{name}.java"

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        owner = function.parent and function.parent.parent
        fills_record = function.type == "constructor_declaration" and field(owner, "parameters")
        if function.type == "lambda_expression" or fills_record:
            return "{}", *[text(field(function, "body"))] * 2
        if function.type == "constructor_declaration":
            return "{}", *[f"{{ {self._least_construction(function)} }}"] * 2
        if (kind := self.type_of(function)) in ("void", ""):
            return "{}", "{}", "{}"
        steps = (f"return {value};" if value else "throw new Error();" for value in _hollow_values(kind))
        return "{}", *(f"{{ {step} }}" for step in steps)

    def _least_construction(self, constructor: Node) -> str:
        """Another constructor must be called, and every final field set."""
        first = [one for one in self.statements(constructor)[:1] if one.type.endswith("_invocation")]
        fields = [one for one in children(constructor.parent) if "final" in layout.modifiers(one)]
        unset = [
            f"this.{name_of(part)} = {_hollow_values(self.type_of(one))[0]};"
            for one in fields
            for part in one.children_by_field_name("declarator")
            if not field(part, "value") and "static" not in layout.modifiers(one)
        ]
        return " ".join([*map(text, first), *([] if first and text(first[0]).startswith("this") else unset)])

    def assertion(self, claim: Claim, function: Node | None) -> str:
        call, expected = claim.call, self.expected(claim, function)
        if claim.raises:
            error = claim.raises if claim.raises.endswith("Exception") else "Exception"
            return f"assertThrows({error}.class, () -> {call});"
        expected = re.sub(r"^new ArrayList<>\((.*)\)$", r"\1", expected)
        is_array = re.match(r"new \w+ ?\[", expected)
        is_number = re.match(r"[-\d.]|new (?:double|float) ?\[\] ?\{", expected)
        delta = ", 1e-6f" if is_number and self.has_fraction(expected) else ""
        return f"{'assertArrayEquals' if is_array else 'assertEquals'}({expected}, {call}{delta});"

    def test(self, title: Sequence[str], statements: str) -> str:
        name = f"test{''.join(map(str.title, title))}"
        return f"@Test\nvoid {name}() throws Exception {{\n{self.indented(statements, '    ')}\n}}"

    def test_command(self, bundle: Bundle) -> str:
        sources = sorted({bundle.code_file, bundle.test_file, *filter(self.is_source, bundle.files)})
        suite = layout.qualified(PurePosixPath(bundle.test_file).stem, bundle.files[bundle.test_file])
        launch = ["-cp", "lib/*:classes", "org.junit.platform.console.ConsoleLauncher", "-c", suite]
        build = ["-cp", "lib/*", "-d", "classes", *sources]
        return f"javac {shlex.join(build)} && java -ea {shlex.join(launch)}  # JUnit 5 is in lib/"


def _hollow_values(kind: str) -> tuple[str, str]:
    for pattern, (zero, unlikely) in _HOLLOW.items():
        if found := re.fullmatch(pattern, kind):
            return zero, found.expand(unlikely)
    return "null", ""
