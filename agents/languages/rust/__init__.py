"""Rust, as one file that `rustc --test` tests."""

import re
import shlex
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.compiled import Compiled, Notation, compact, compared, signed
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.outline import name_of
from agentcoder.agents.languages.rust import layout
from agentcoder.agents.languages.syntax import (
    COMMENTS,
    Description,
    Unit,
    called,
    children,
    edited,
    field,
    identifiers,
    text,
    walk,
)
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle

_TYPES = ("struct_item", "enum_item", "union_item", "type_item", "const_item")
_WRAPS = re.compile(r"Some|String::from|Vec::from")
_CONVERTS = re.compile(r"to_string|to_owned|to_vec|into")
_DEEPEST_MACRO = 4
_DEFAULT = "Default::default()"
# What two hollow functions return. `$` stands for the same of the type in the group.
_HOLLOW = {
    r"|\(\)": ("()", "()"),
    r"bool": ("false", "true"),
    r"[iuf](?:\d+|size)|char": (_DEFAULT, "113u8 as _"),
    r"String|&str|Cow<.*": (_DEFAULT, '"hollow".into()'),
    r"Option<(.+)>": ("None", "Some($)"),
    r"(?:\w+::)*Result<([^,<]+(?:<.*?>)?)(?:,.+)?>": ("Ok($)", "Ok($)"),
    r"(?:\w+::)*Result": ("Ok(())", "Ok(())"),
    r"Vec<(.+)>": (_DEFAULT, "vec![$]"),
    r"&\[.*\]|(?:Hash|BTree)(?:Map|Set)<.*|VecDeque<.*": (_DEFAULT, "unimplemented!()"),
    r"impl Iterator<.*": ("std::iter::empty()", "std::iter::from_fn(|| unimplemented!())"),
}


class Rust(Compiled):
    name = "rust"
    title = "Rust"
    aliases = ("rs",)
    extensions = (".rs",)
    grammar = "tree_sitter_rust:language"
    trap = "panic!()"
    functions = frozenset({"function_item", "function_signature_item", "closure_expression"})
    starts = re.compile(
        r"(?:pub )?(?:fn \w+[(<]|(?:struct|enum|trait|mod) \w+\S* ?[{;]$)|use \w+::.*[{;]$|impl\b.*\{$"
        r"|#!?\[\w|let (?:mut \w+|\w+(?:: .*)? = .*(?:::|[!&]|\.unwrap).*;$)|\w+!\(.*;$"
    )
    reads_input = re.compile(r"\bstdin\(")
    typed = re.compile(r"(?:pub )?fn (?!main\b)")
    test_files = re.compile(r"_test\.rs$|(?:^|/)tests/")
    slips = re.compile(r"\S+_test\.rs:\d+:\d+: error")
    script_runner = "run_script"
    script_call = "drop(std::process::Termination::report(main()))"
    tests_join_code = True
    forms = (
        *(Notation(f"i{bits}", signed(bits)) for bits in (8, 16, 32, 64, 128)),
        *(Notation(f"u{bits}", range(2**bits)) for bits in (8, 16, 32, 64, 128)),
        Notation(r"isize", signed(64)),
        Notation(r"usize", range(2**64)),
        Notation(r"f32|f64", "float"),
        Notation(r"bool", "bool"),
        Notation(r"char", "char"),
        Notation(r"&str", "text"),
        Notation(r"String", "text", "$.to_string()"),
        Notation(r"&String", "text", "&$.to_string()"),
        Notation(r"Vec<(.+)>", "items", "vec![$]"),
        Notation(r"&Vec<(.+)>", "items", "&vec![$]"),
        Notation(r"&\[([^;]+)\]", "items", "&[$]"),
        Notation(r"\((.+,.+)\)", "fields", "($)"),
        Notation(r"Option<(.+)>", "option", "Some($)"),
    )
    effects = {  # noqa: RUF012
        effects.NETWORK: r"use (?:std::net|reqwest|hyper|tokio::net)|(?:std::net::)?(?:Tcp|Udp)\w+::",
        effects.WINDOW: r"use (?:winit|egui|eframe|iced|bevy|macroquad)",
        effects.PROGRAMS: r"(?:\w+::)*Command::new",
        effects.DELETES: r"(?:\w+::)*remove_(?:file|dir)",
        effects.WRITES: r"(?:\w+::)*(?:File::create|OpenOptions::new|fs::(?:write|rename|copy|create_dir))",
    }
    bundle = layout.bundle

    def parts(self, parent: Node) -> Iterator[Sequence[Node]]:
        """An item starts at its first attribute."""
        waiting: list[Node] = []
        for node in parent.named_children:
            waiting.append(node)
            if node.type != "attribute_item" and not (node.type in COMMENTS and waiting[1:]):
                yield waiting
                waiting = []
        yield from ([node] for node in waiting)

    def describe(self, node: Node) -> Description:
        name = text(field(node, "name"))
        match node.type:
            case "function_item" | "function_signature_item":
                return "test" if "#[test]" in _attributes(node) else "function", name, {name}
            case "impl_item":
                owner = field(node, "type", "type") or field(node, "type")
                return "method", text(owner), set()
            case "mod_item" if field(node, "body"):
                return "group" if "#[test]" in text(node) else "class", name, {name}
            case "use_declaration" | "mod_item" | "extern_crate_declaration":
                return "import", "", set(self.imports(node))
            case "trait_item":
                return "class", name, {name}
            case "inner_attribute_item" | "associated_type":
                return "type", "", set()
            case "let_declaration" if pattern := field(node, "pattern"):
                return "other", "", set(map(text, identifiers(pattern)))
        if node.type in _TYPES:
            return "type", name, {name}
        checks = any(text(field(part, "macro")).startswith("assert") for part in walk(node))
        return "assertion" if checks and not name else "other", "", {name} - {""}

    def imports(self, node: Node) -> dict[str, str]:
        if node.type != "use_declaration":
            return {text(field(node, "name")): text(node)}
        found, lead = {}, text(node).partition("use")[0]
        stack = [("", field(node, "argument"))]
        while stack:
            prefix, part = stack.pop()
            if part and part.type == "scoped_use_list":
                stack.append((f"{prefix}{text(field(part, 'path'))}::", field(part, "list")))
            elif part and part.type == "use_list":
                stack += [(prefix, one) for one in reversed(children(part))]
            elif path := f"{prefix}{text(part)}".removesuffix("::self"):
                found[path if path.endswith("*") else re.split("::| ", path)[-1]] = f"{lead}use {path};"
        return found

    def class_body(self, unit: Unit) -> Node | None:
        return field(unit.node, "body") if unit.role in ("class", "method", "group") else None

    def needs_body(self, function: Node) -> bool:
        owner = function.parent and function.parent.parent
        return name_of(function) != "main" and not (owner and owner.type == "trait_item")

    def expanded(self, root: Node, depth: int = 0) -> Iterator[Node]:
        for node in walk(root, stop_at=("token_tree",)):
            yield node
            if node.type == "macro_invocation" and depth < _DEEPEST_MACRO:
                yield from (one for part in self._given(node) for one in self.expanded(part, depth + 1))

    def _given(self, macro: Node) -> list[Node]:
        """Its arguments, where they are expressions. The grammar leaves them as mere tokens."""
        root = self.parse(f"[{text(macro.children[-1])[1:-1]}];")
        array = next((node for node in walk(root) if node.type == "array_expression"), None)
        return [array] if array and field(array, "length") else [] if root.has_error else children(array)

    def type_of(self, declaration: Node | None) -> str:
        kind = field(declaration, "return_type") or field(declaration, "type")
        return compact(text(kind), r"'\w+,?|\bstd::collections::")

    def composite(self, node: Node) -> object:
        given, function = children(field(node, "arguments")), field(node, "function")
        if node.type == "reference_expression" and (inner := field(node, "value")):
            return self.value(inner)
        if node.type in ("array_expression", "tuple_expression") and not field(node, "length"):
            return self.items(node) if node.type == "array_expression" else tuple(self.items(node))
        if text(field(node, "macro")) == "vec" and (self._given(node) or len(text(node)) == len("vec![]")):
            return [self.value(part) for part in self._given(node)]
        if _WRAPS.fullmatch(called(node)) and len(given) == 1:
            return self.value(given[0])
        if _CONVERTS.fullmatch(text(field(function, "field"))) and (inner := field(function, "value")):
            return self.value(inner)
        raise ValueError("not a literal")

    def asserted(self, statement: Node) -> tuple[Node, Node | str] | None:
        macro = next(iter(children(statement)), statement) if not field(statement, "macro") else statement
        name = text(field(macro, "macro"))
        given = self._given(macro) if name in ("assert", "assert_eq") else []
        if name == "assert_eq" and len(given) > 1:
            return given[0], given[1]
        return compared(given[0]) if given else None

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        return layout.whole_file(code, self), ()

    def loose_tests(self, source: str) -> str:
        modules = [unit for unit in self.units(source) if unit.role == "group"]
        bodies = [(unit.node, textwrap.dedent(text(field(unit.node, "body"))[1:-1])) for unit in modules]
        return edited(source, bodies).replace("#[cfg(test)]", "") if bodies else source

    def file_name(self, entry_point: str) -> str:
        return f"{file_stem(entry_point)}.rs"

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        """With no value of the type to return, no test could get as far as the methods."""
        kind = self.type_of(function)
        if function.type == "closure_expression" or name_of(function) in ("new", "default"):
            return "{}", *[text(field(function, "body"))] * 2
        return "{}", *(f"{{ {_hollow_value(kind, variant)} }}" for variant in range(2))

    def assertion(self, claim: Claim, function: Node | None) -> str:
        call, expected = claim.call, self.expected(claim, function)
        if claim.raises and "Result<" in self.type_of(function) and claim.raises != "panic":
            return f"assert!({call}.is_err());"
        if claim.raises:
            return f"assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {call})).is_err());"
        if self.has_fraction(expected):
            return f'assert_eq!(format!("{{:.6?}}", {call}), format!("{{:.6?}}", {expected}));'
        if re.fullmatch(r"(?:vec!|&)?\[\]", expected):  # which would have no type
            return f"assert!({call}.is_empty());"
        return f"assert_eq!({call}, {re.sub(r'(?<=.)[.]to_string[(][)]$', '', expected)});"

    def test(self, title: Sequence[str], statements: str) -> str:
        return f"#[test]\nfn test_{'_'.join(title)}() {{\n{self.indented(statements, '    ')}\n}}"

    def test_command(self, bundle: Bundle) -> str:
        build = ["rustc", "--edition", "2021", "--test", bundle.test_file]
        return f"{shlex.join(build)} && ./{PurePosixPath(bundle.test_file).stem}"


def _attributes(item: Node) -> list[str]:
    found, node = [], item.prev_named_sibling
    while node and node.type in ("attribute_item", *COMMENTS):
        found.append(text(node))
        node = node.prev_named_sibling
    return found


def _hollow_value(kind: str, variant: int) -> str:
    for pattern, values in _HOLLOW.items():
        if found := re.fullmatch(pattern, kind[:200]):
            inner = _hollow_value(found[1], variant) if found.groups() else ""
            return values[variant].replace("$", inner)
    return "unimplemented!()"
