"""Go, as one package that `go test` tests."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.go import layout
from agentcoder.agents.languages.go.values import source_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.syntax import Description, children, field, text, walk
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle

_COMPARABLE = re.compile(r"u?int\d*|string|bool|byte|rune")
_MUST_PANIC = 'defer func() {\n\tif recover() == nil {\n\t\tt.Fatal("got no panic")\n\t}\n}()'
_UNLIKELY = {"bool": "true", "string": '"hollow"', "any": "struct{}{}", "error": "nil"}


class Go(Language):
    name = "go"
    title = "Go"
    aliases = ("golang",)
    extensions = (".go",)
    comment = "//"
    grammar = "tree_sitter_go:language"
    trap = "func() bool { panic(0) }()"
    functions = frozenset({"function_declaration", "method_declaration", "func_literal"})
    starts = re.compile(
        r"package \w+$|import [(\"]|func (?:\(.*\) )?\w+[(\[]|type \w+\S* (?:struct|interface|[\[*=])"
        r"|(?:var|const) (?:\(|\w+ [\w\[\]*]* ?=)|[})]$|\w+(?:, \w+)* := |(?:for|if) .*\{$"
        r"|return\b.*[-+*/(\[]"
    )
    reads_input = re.compile(r"\bos\.(?:Args|Stdin)|\bflag\.|\bfmt\.Scan")
    typed = re.compile(r"func \w+")
    test_files = re.compile(r"_test\.go$")
    slips = re.compile(r"\S+_test\.go:\d+:\d+: |go test found no test")
    script_runner = "runScript"
    script_call = "main()"
    no_statement = ";"
    refuses_unused_imports = True
    tests_share_names = True
    effects = {  # noqa: RUF012
        effects.NETWORK: r'import .*"net/(?:http|smtp|rpc)"|net\.(?:Dial|Listen|Lookup)',
        effects.WINDOW: r"import .*(?:fyne\.io|gioui\.org|ebiten)",
        effects.PROGRAMS: r'import .*"os/exec"|os\.StartProcess|syscall\.Exec',
        effects.DELETES: r"os\.Remove",
        effects.WRITES: r"(?:os|ioutil)\.(?:WriteFile|Create|OpenFile|Mkdir|Rename)",
    }
    bundle = layout.bundle

    def describe(self, node: Node) -> Description:
        name = text(field(node, "name"))
        match node.type:
            case "package_clause":
                return "import", "", {"package"}
            case "import_declaration":
                return "import", "", set(self.imports(node))
            case "function_declaration" if name == "TestMain":
                return "hook", name, {name}
            case "function_declaration":
                is_test = re.match(r"Test(?![a-z])", name) and "*testing.T" in text(field(node, "parameters"))
                return "test" if is_test else "function", name, {name}
            case "method_declaration":
                owner = re.sub(r"^\*|\[.*", "", "".join(kind for _, kind in _slots(field(node, "receiver"))))
                return "method", owner, set()
        parts = walk(node, stop_at=self.functions) if node.type.endswith("_declaration") else ()
        specs = [part for part in parts if part.type.endswith(("_spec", "_alias"))]
        names = [
            text(part) for spec in specs for part in spec.children_by_field_name("name") if part.is_named
        ]
        if node.type in ("type_declaration", "const_declaration"):
            return "type", "".join(names[:1]), set(names)
        return "other", "", set(names)

    def imports(self, node: Node) -> dict[str, str]:
        found = {}
        for spec in (part for part in walk(node) if part.type == "import_spec"):
            path = re.sub(r"[/.]v\d+$", "", text(field(spec, "path"))[1:-1])
            found[text(field(spec, "name")) or path.rpartition("/")[2]] = f"import {text(spec)}"
        return found

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        return layout.whole_file(code, self), ()

    def module_system(self, code: str) -> str:
        return f"in the package `{layout.package_of(code)}`"

    def file_name(self, entry_point: str) -> str:
        """Go reads an ending such as `_linux` or `_js` as a condition for building the file."""
        return file_stem(file_stem(entry_point).replace("_", "")).replace("_", "") + ".go"

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        """Go has no value that equals nothing: unlikely ones stand for it, or else a panic."""
        results = _results(function)
        unlikely = [_unlikely(kind) for kind in results]
        other = (
            'panic("hollow")' if "" in unlikely or results == ["error"] else f"return {', '.join(unlikely)}"
        )
        return "{}", f"{{ return {', '.join(f'*new({kind})' for kind in results)} }}", f"{{ {other} }}"

    def literals(self, values: Sequence[object], function: Node | None, *, results: bool = False) -> str:
        kinds = [kind for kind in _results(function) if kind != "error"]
        if not results:
            kinds = [kind for _, kind in _slots(field(function, "parameters"))]
        elif len(kinds) > 1 and len(values) == 1 and isinstance(values[0], tuple | list):
            values = values[0]
        if kinds and kinds[-1].startswith("..."):
            kinds = kinds[:-1] + [kinds[-1][3:]] * (len(values) - len(kinds) + 1)
        for generic, _ in _slots(field(function, "type_parameters")):
            kinds = [re.sub(rf"\b{re.escape(generic)}\b", "T", kind) for kind in kinds]
        return ", ".join(source_of(*pair) for pair in zip(values, kinds, strict=True))

    def assertion(self, claim: Claim, function: Node | None) -> str:
        results = _results(function) if function else ["any"]
        fails = results[-1:] == ["error"]
        values = results[:-1] if fails else results
        if claim.raises and fails:
            return (
                f'if {"_, " * len(values)}err := {claim.call}; err == nil {{\n\tt.Fatal("got no error")\n}}'
            )
        if claim.raises:
            return f"{_MUST_PANIC}\n{claim.call}"
        got = ["got"] if len(values) == 1 else [f"got{number + 1}" for number in range(len(values))]
        receivers = ", ".join([*got, "err"] if fails else got)
        lines = [f"{receivers} := {claim.call}" if receivers else claim.call]
        if fails:
            lines.append("if err != nil {\n\tt.Fatal(err)\n}")
        if len(values) > 1:
            lines += [f"got := []any{{{', '.join(got)}}}", _comparison(f"[]any{{{claim.expected}}}", "")]
        elif values:
            lines.append(_comparison(claim.expected or "nil", values[0]))
        return "\n".join(lines)

    def test(self, title: Sequence[str], statements: str) -> str:
        body = self.indented(statements, "\t")
        return f"func Test{''.join(map(str.title, title))}(t *testing.T) {{\n{body}\n}}"

    def test_command(self, bundle: Bundle) -> str:
        folder = PurePosixPath(bundle.test_file).parent
        return shlex.join(["go", "test", *([f"./{folder}"] if folder.name else [])])


def _comparison(want: str, kind: str) -> str:
    if _COMPARABLE.fullmatch(kind):
        check = f"want := {want if kind in ('int', 'string', 'bool') else f'{kind}({want})'}; got != want"
    else:
        check = f"want := {'any(nil)' if want == 'nil' else want}; !testMatches(got, want)"
    return f'if {check} {{\n\tt.Fatalf("got %#v, want %#v", got, want)\n}}'


def _slots(parameters: Node | None) -> list[tuple[str, str]]:
    slots = []
    for slot in children(parameters):
        kind = "..." * slot.type.startswith("variadic") + text(field(slot, "type"))
        slots += [(name, kind) for name in [*map(text, slot.children_by_field_name("name"))] or [""]]
    return slots


def _results(function: Node | None) -> list[str]:
    result = field(function, "result")
    if result and result.type == "parameter_list":
        return [kind for _, kind in _slots(result)]
    return [text(result)] if result else []


def _unlikely(kind: str) -> str:
    if re.fullmatch(r"u?int\d*|float\d+|byte|rune", kind):
        return "113"
    if kind.startswith("[]"):
        return f"make({kind}, 113)"
    return (
        f"new({kind[1:]})" if kind.startswith("*") else _UNLIKELY.get(kind.replace("interface{}", "any"), "")
    )
