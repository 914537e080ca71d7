"""JavaScript and TypeScript, tested with `node:test`."""

import re
import shlex
from collections.abc import Sequence

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.calls import values_of
from agentcoder.agents.languages.javascript import compiler, layout, modules
from agentcoder.agents.languages.javascript.values import source_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.outline import name_of
from agentcoder.agents.languages.syntax import Description, Role, children, field, text, walk
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle

_ERRORS = ("Error", "TypeError", "RangeError", "SyntaxError", "ReferenceError", "URIError")
_PATTERNS = ("identifier", "shorthand_property_identifier_pattern")
_EQUALS = re.compile(r"assert\.(?:deep|deepStrict|strict)?[eE]qual|assertClose")
_WRAPPERS = ("expression_statement", "await_expression", "parenthesized_expression")
_IMPORTS = r"(?:import .*|require\()['\"](?:node:)?(?:{})['\"/]"


class JavaScript(Language):
    name = "javascript"
    title = "JavaScript"
    aliases: tuple[str, ...] = ("js", "node", "nodejs", "node.js", "mjs", "cjs")
    extensions: tuple[str, ...] = (".js", ".mjs", ".cjs")
    comment = "//"
    grammar = "tree_sitter_javascript:language"
    functions = frozenset(
        {
            "function_declaration", "generator_function_declaration", "function_expression",
            "generator_function", "arrow_function", "method_definition", "function_signature",
        }
    )  # fmt: skip
    starts = re.compile(
        r"(?:export |async )*(?:function[ *]+[\w$]+ ?[(<]|(?:class|interface) \w+[^.]*\{|type \w+.*=|"
        r"(?:const|let|var) (?:[\w$]+ ?[=:;]|[{\[]))|import .*['\"]|(?:for|if|while) ?\("
        r"|[\w$.]+(?:\(.*[{;]$| = )|[})\]]+;?$|return\b.*;$|/\*\*|export (?:default|\{)"
    )
    reads_input = re.compile(r"\bprocess\.(?:argv|stdin)|\breadFileSync\((?:0|['\"]/dev/stdin)")
    typed = re.compile(r"(?!)")
    test_files = re.compile(r"[._-](?:test|spec)\.[cm]?[jt]s$")
    slips = re.compile(
        r"ReferenceError|node:test found no test|Error: Cannot find (?:module|package)"
        r"|TypeError: (?:t|assert|test|it|mock)\.[\w.]+ is not"
    )
    script_runner = "runScript"
    script_call = "const ran = runScript();\nvoid process.stdout.write(ran.stdout + ran.stderr)"
    no_statement = ";"
    trap = "BigInt(0.5)"
    unset = "let {};"
    effects = {  # noqa: RUF012
        effects.NETWORK: _IMPORTS.format("https?|http2|net|dgram|dns|tls|axios|express|ws|node-fetch|undici")
        + r"|(?:new |globalThis\.|window\.)?(?:fetch|WebSocket|XMLHttpRequest)\(",
        effects.WINDOW: _IMPORTS.format("electron|react-dom") + r"|(?:document|window)\.|alert\(",
        effects.PROGRAMS: _IMPORTS.format("child_process"),
        effects.DELETES: r"[\w.]*\b(?:rm|rmdir|unlink)(?:Sync)?\(",
        effects.WRITES: r"[\w.]*\b(?:(?:writeFile|appendFile|mkdir|copyFile)(?:Sync)?"
        r"|renameSync|createWriteStream)\(",
        effects.EVALUATES: _IMPORTS.format("vm") + r"|(?:eval|(?:new )?Function)\(",
    }
    module_system = modules.system_of
    exports = modules.exports_of
    bundle = layout.bundle

    def describe(self, node: Node) -> Description:
        if node.type == "export_statement":
            node = field(node, "declaration") or field(node, "value") or node
        first = next(iter(children(node)), None)
        if node.type == "import_statement":
            return "import", "", set(self.imports(node))
        if node.type == "expression_statement" and first and first.type == "internal_module":
            node = first
        if node.type in ("internal_module", "module"):  # a namespace, whose members are reached as a class's
            return "class", text(field(node, "name")), {text(field(node, "name"))}
        if node.type == "expression_statement" and first:
            return self._assignment(first) if first.type == "assignment_expression" else self._call(first)
        if node.type in ("field_definition", "public_field_definition"):
            name = text(field(node, "property") or field(node, "name"))
            return self._named(name, field(node, "value")) or ("other", "", {name})
        if node.type in ("method_signature", "abstract_method_signature"):
            return "function", text(field(node, "name")), {text(field(node, "name"))}
        if node.type in ("lexical_declaration", "variable_declaration"):
            names = {name for part in children(node) for name in _names(field(part, "name"))}
            return self._named(text(field(first, "name")), field(first, "value")) or ("other", "", names)
        if node.type in ("interface_declaration", "type_alias_declaration", "enum_declaration"):
            return "type", text(field(node, "name")), {text(field(node, "name"))}
        return self._named(text(field(node, "name")), node) or (self._loose(node), "", set())

    def _named(self, name: str, value: Node | None) -> Description | None:
        if name and value and (value.type in self.functions or "class" in value.type):
            return "function" if value.type in self.functions else "class", name, {name}
        return None

    def _assignment(self, node: Node) -> Description:
        target, value = text(field(node, "left")), field(node, "right")
        if owner := re.fullmatch(r"([\w$]+)\.prototype\.[\w$]+", target):
            return "method", owner[1], set()
        if exported := modules.EXPORTS.fullmatch(target):
            parts = children(value) if value and value.type == "object" else []
            functions = [
                one for part in parts if (one := field(part, "value") or part).type in self.functions
            ]
            if names := [name_of(one) for one in functions]:
                return "function", names[0], set(names)
            return self._named(exported[1] or text(field(value, "name")), value) or ("other", "", set())
        return "other", "", set()

    def _call(self, node: Node) -> Description:
        call = _awaited(node)
        callee, given = text(field(call, "function")), children(field(call, "arguments"))
        if callee in ("test", "it") and isinstance(title := (values_of(given[:1], self) or [None])[0], str):
            return "test", title, set()
        if re.fullmatch(r"(?:test\.)?(?:before|after)(?:Each)?", callee):
            return "hook", "", set()
        return self._loose(node), "", set()

    def _loose(self, node: Node) -> Role:
        """A statement that defines nothing, such as a loop, may hold tests or assertions."""
        callees = (
            text(field(part, "function"))[:40] for part in walk(node) if part.type == "call_expression"
        )
        called = {callee.partition(".")[0] for callee in callees}
        if called & {"test", "it", "describe", "suite", "expect"}:
            return "group"
        return "assertion" if "assert" in called else "other"

    def imports(self, node: Node) -> dict[str, str]:
        found, source = {}, text(field(node, "source"))
        for part in walk(node, stop_at=("import_specifier", "namespace_import")):
            if part.type == "import_specifier":
                found[text(children(part)[-1])] = f"import {{ {text(part)} }} from {source};"
            elif part.type in ("identifier", "namespace_import"):
                found[text(part).split()[-1]] = f"import {text(part)} from {source};"
        return found

    def asserted(self, statement: Node) -> tuple[Node, Node | str] | None:
        call = _awaited(statement)
        method, given = text(field(call, "function")), children(field(call, "arguments"))
        if _EQUALS.fullmatch(method) and len(given) > 1:
            return _awaited(given[0]), given[1]
        if method == "assert.throws" and given and (body := field(given[0], "body")):
            error = text(given[1]) if len(given) > 1 else "Error"
            return (body, error) if error in _ERRORS else None
        return None

    def file_name(self, entry_point: str) -> str:
        return file_stem(entry_point).replace("_", "-") + self.extensions[0]

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        if text(field(function, "name")) == "constructor":
            return "{}", *["{ super(); }" if "super(" in text(function) else "{}"] * 2
        return "{}", "{ return undefined; }", "{ return globalThis; }"

    def literals(self, values: Sequence[object], function: Node | None, *, results: bool = False) -> str:
        slots = [text(slot) for slot in children(field(function, "parameters"))]
        needed = [slot for slot in slots if not re.search(r"^\.\.\.|^\w+\?|=(?!>)", slot)]
        endless = not slots or slots[-1].startswith("...")
        if not results and not (len(needed) <= len(values) and (endless or len(values) <= len(slots))):
            raise ValueError("another number of arguments")
        return ", ".join(map(source_of, values))

    def assertion(self, claim: Claim, function: Node | None) -> str:
        header, call = text(function).partition("{")[0], claim.call.removeprefix("await ")
        waits = header.startswith("async") or "): Promise<" in header or call != claim.call
        if claim.raises:
            error = claim.raises if claim.raises in _ERRORS else "Error"
            return (
                f"await assert.rejects(async () => {call}, {error});"
                if waits
                else f"assert.throws(() => {call}, {error});"
            )
        if function and "generator" in function.type and not waits:
            call = f"[...{call}]"
        # Strict equality tells 0 from -0, which no one means.
        numbers = (text(node) for node in walk(self.parse(f"[{claim.expected}]")) if node.type == "number")
        close = any(number == "0" or not number.isdecimal() for number in numbers)
        return (
            f"{'assertClose' if close else 'assert.deepEqual'}({'await ' * waits}{call}, {claim.expected});"
        )

    def test(self, title: Sequence[str], statements: str) -> str:
        waits = "async " * bool(re.search(r"\bawait\b", statements))
        context = "t" * bool(re.search(r"(?<![\w.])t\.\w", statements))
        return f'test("{" ".join(title)}", {waits}({context}) => {{\n{self.indented(statements, "  ")}\n}});'

    def test_command(self, bundle: Bundle) -> str:
        if compiler.HOOK not in bundle.files:
            return shlex.join(["node", "--test", bundle.test_file])
        tests = shlex.join(["node", "--import", f"./{compiler.HOOK}", "--test", bundle.test_file])
        return f"npm install --no-save typescript@5 && {tests}"


class TypeScript(JavaScript):
    name = "typescript"
    title = "TypeScript"
    aliases = ("ts", "mts")
    extensions = (".ts", ".mts")
    grammar = "tree_sitter_typescript:language_typescript"
    checker = compiler.CHECKER
    typed = re.compile(r"(?:async )?function \w+(?:<.*?>)?\((?>(?:\s*\w+\??: [^,()]++,?)*)\s*\): ")


def _awaited(node: Node) -> Node:
    while node.type in _WRAPPERS and children(node):
        node = children(node)[0]
    return node


def _names(pattern: Node | None) -> set[str]:
    """Default values are no part of a pattern."""
    names, stack = set(), [pattern] if pattern else []
    while stack:
        if (node := stack.pop()).type in _PATTERNS:
            names.add(text(node))
        inner = field(node, "left") or field(node, "value")
        stack += [inner] if inner else children(node)
    return names
