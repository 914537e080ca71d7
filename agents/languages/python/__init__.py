"""Python, tested with pytest."""

import builtins
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.literals import value_of
from agentcoder.agents.languages.python import layout
from agentcoder.agents.languages.python.modules import module_name, usual_imports
from agentcoder.agents.languages.python.values import source_of
from agentcoder.agents.languages.syntax import (
    Description,
    Role,
    Unit,
    children,
    field,
    is_docstring,
    text,
    walk,
)
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle

_PROMPT = re.compile(r"(?:>>>|\.\.\.|In \[\d*\]:| +\.\.\.:)(?: |$)")
_MAGIC = re.compile(r"\s*(?:%{1,2}[a-z]|![a-z])")
_HOOKS = re.compile(r"(?:setup|teardown)_(?:function|module)|(?:setUp|tearDown)Module")
_ASSERTS = re.compile(r"with pytest\.raises|[\w.]*\bassert_?\w+\(")
_IMPORTS = r"(?:import|from) (?:{})\b"


class Python(Language):
    name = "python"
    title = "Python"
    aliases = ("py", "python3", "py3", "pycon", "ipython")
    extensions = (".py", ".pyw")
    comment = "#"
    grammar = "tree_sitter_python:language"
    functions = frozenset({"function_definition", "lambda"})
    starts = re.compile(
        r"(?:async )?def \w+ ?\(|class \w+(?:\(.*\))?:|from [\w.]+ import "
        r"|import [\w.]+(?: as \w+|(?:, [\w.]+)*)$"
        r"|(?:if|elif|for|while|with|except)\b.*(?::$|[<>=(\[].*[^.?!]$)|(?:else|try|finally|except):|@\w[\w.]*(?:\(|$)"
        r"|[\w.\[\]]+(?:, \w+)*(?:: [\w\[\], ]+)? ?(?:[-+*/%]|//)?=(?![=>])|[\w.]+\(.*\)$"
        r"|print\b ?[(\"']|return\b.*[-+*/(\[]"
        r"|>>> |In \[\d*\]:|%[a-z]"
    )
    reads_input = re.compile(r"\binput\(|\bsys\.(?:argv|stdin)|\bparse_args\(")
    typed = re.compile(r"(?:async )?def \w+\((?>(?:\s*\*{0,2}\w+:(?>(?:[^,\[()]|\[[^():]*\])+),?)*)\s*\) ?->")
    test_files = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$")
    slips = re.compile(
        r"NameError|UnboundLocalError|ImportError|ModuleNotFoundError|FixtureLookupError|Failed: async def"
        r"|AttributeError: <module .* does not have the attribute|pytest found no test"
    )
    script_runner = "run_script"
    script_call = "ran = run_script()\nprint(ran.stdout + ran.stderr, end='')"
    no_statement = "pass"
    trap = "1 / 0"
    connectives = ("and", "or")
    unset = "{} = None"
    effects = {  # noqa: RUF012
        effects.NETWORK: _IMPORTS.format(
            r"requests|httpx|aiohttp|urllib3|urllib(?:\.| import )request"
            r"|http(?:\.| import )(?:client|server)|socket|smtplib"
            r"|imaplib|poplib|ftplib|paramiko|websockets?|boto3|selenium|openai|discord|psycopg2?|pymongo|pymysql|redis"
        )
        + r"|asyncio\.(?:open_connection|start_server)",
        effects.WINDOW: _IMPORTS.format(
            r"tkinter|turtle|pygame|PyQt\d|PySide\d|wx|kivy|gradio|streamlit|webbrowser"
        )
        + r"|cv2\.imshow",
        effects.PROGRAMS: _IMPORTS.format("subprocess")
        + r"|os\.(?:system|popen|exec|spawn)|asyncio\.create_subprocess",
        effects.DELETES: r"(?:from )?(?:os|shutil)(?:\.| import )(?:remove|unlink|rmdir|rmtree)"
        r"|.*\.(?:unlink|rmdir)\(",
        effects.WRITES: r"[\w.]*open\(.*['\"](?:[wax][bt+]*|rb?\+b?)['\"]"
        r"|os\.(?:rename|replace|mkdir|makedirs)"
        r"|shutil\.(?:copy|move|make_archive)|.*\.(?:write_text|write_bytes|mkdir|to_excel|savefig|extractall)\(",
        effects.EVALUATES: r"(?:eval|exec|pickle\.loads?)\(",
    }
    bundle = layout.bundle

    def describe(self, node: Node) -> Description:
        inner = field(node, "definition") or node
        name, first = text(field(inner, "name")), next(iter(children(node)), None)
        match inner.type:
            case "import_statement" | "import_from_statement" | "future_import_statement":
                return "import", "", set(self.imports(node))
            case "function_definition":
                return self._function_role(node, inner), name, {name}
            case "class_definition":
                is_suite = name.startswith("Test") or "TestCase" in text(field(inner, "superclasses"))
                return "test" if is_suite and "def test" in text(inner) else "class", name, {name}
            case "type_alias_statement":
                alias = text(field(node, "left")).partition("[")[0]
                return "type", alias, {alias}
            case "expression_statement" if first and first.type == "assignment":
                return _assignment(first)
        checks = any(part.type == "assert_statement" for part in walk(node, stop_at=self.functions))
        return "assertion" if checks or _ASSERTS.match(text(node)) else "other", "", set()

    def _function_role(self, statement: Node, function: Node) -> Role:
        name = text(field(function, "name"))
        marks = " ".join(text(part) for part in children(statement) if part.type == "decorator")
        if "autouse=True" in marks or _HOOKS.fullmatch(name):
            return "hook"
        if not re.match(r"test(?:_|[A-Z\d]|$)", name) or "fixture(" in marks or marks.endswith("fixture"):
            return "function"
        # `test_prime(n)` gives an answer, and a test gives none.
        parts = (part for step in self.statements(function) for part in walk(step, stop_at=self.functions))
        answers = any(part.type == "return_statement" and children(part) for part in parts)
        return "function" if answers else "test"

    def imports(self, node: Node) -> dict[str, str]:
        module = "__future__" if node.type.startswith("future") else text(field(node, "module_name"))
        lead = f"from {module} import" if module else "import"
        parts = node.children_by_field_name("name")
        given = {
            text(field(part, "alias") or part).partition(".")[0]: f"{lead} {text(part)}" for part in parts
        }
        return given or {"*": text(node)}

    def value(self, node: Node) -> object:
        if node.type in ("keyword_argument", "list_splat"):
            raise ValueError("not a plain argument")
        return value_of(text(node))

    def asserted(self, statement: Node) -> tuple[Node, Node | str] | None:
        first = next(iter(children(statement)), None)
        sides: list[Node] = []
        if statement.type == "assert_statement" and first and first.type == "comparison_operator":
            sides = children(first) if first.children[1].type in ("==", "is") else []
        elif text(field(first, "function")) == "self.assertEqual":
            sides = children(field(first, "arguments"))[:2]
        elif raises := re.fullmatch(r"(?:pytest\.raises|self\.assertRaises)\((\w+)\)", text(first)):
            body = children(field(statement, "body"))
            return (children(body[0])[0], raises[1]) if len(body) == 1 and children(body[0]) else None
        if len(sides) != 2:
            return None
        actual, expected = sides
        is_approximate = text(field(expected, "function")) == "pytest.approx"
        inside = children(field(expected, "arguments")) if is_approximate else []
        return actual, inside[0] if inside else expected

    def sole_method(self, unit: Unit) -> str | None:
        methods = [member.name for member in self.members(unit) if member.role == "function"]
        return f"{unit.name}().{methods[0]}" if len(methods) == 1 and not methods[0].startswith("_") else None

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        code = self._without_console(code)
        units = self.units(code)
        lacking = usual_imports(
            {name for unit in units for name in unit.needs} - layout.bound(self.parse(code))
        )
        # Puzzle sites import these for everybody. Elsewhere a missing import is a bug.
        is_puzzle = any(unit.name == "Solution" for unit in units) or "typing" in " ".join(lacking.values())
        return code, tuple(lacking.values()) if is_puzzle else ()

    def _without_console(self, code: str) -> str:
        """Prompts and output go, and a notebook's commands become comments."""
        lines = code.split("\n")
        if _PROMPT.match(code) and not code.startswith("..."):
            lines = [line[prompt.end() :] for line in lines if (prompt := _PROMPT.match(line))] + [""]
        code = "\n".join(lines)
        magics = {row for row, line in enumerate(lines) if _MAGIC.match(line)} - self.quoted_rows(code)
        # A line may also start with the operator `%`.
        is_notebook = self.parse(code).has_error or any(not lines[row][0].isspace() for row in magics)
        return "\n".join(
            f"# {line}" if is_notebook and row in magics else line for row, line in enumerate(lines)
        )

    def file_name(self, entry_point: str) -> str:
        return f"{module_name(entry_point)}.py"

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        if function.type == "lambda":
            return "...", "None", "..."
        first = self.statements(function)[:1]
        documented = first and is_docstring(first[0])
        declared = "..."
        if documented:
            above = text(function)[: text(function).index(text(first[0]))].rpartition("\n")[2]
            declared = text(first[0]) + ("" if above.strip() else f"\n{above}...")
        special = text(field(function, "name")) in ("__init__", "__post_init__", "__init_subclass__")
        # Ellipsis is a sentinel that needs no definition: true, and equal to itself alone.
        return declared, "return None", "return None" if special else "return ..."

    def literals(self, values: Sequence[object], function: Node | None, *, results: bool = False) -> str:
        slots = [text(slot) for slot in children(field(function, "parameters")) if text(slot) != "self"]
        least = sum("=" not in slot and not slot.startswith(("*", "/")) for slot in slots)
        most = len(values) if any(re.match(r"\*\w", slot) for slot in slots) else len(slots)
        if function and not results and not least <= len(values) <= most:
            raise ValueError("another number of arguments")
        return ", ".join(map(source_of, values))

    def assertion(self, claim: Claim, function: Node | None) -> str:
        call, expected = claim.call, claim.expected or ""
        if text(function).startswith("async") and not call.startswith(("asyncio.", "await ")):
            call = f"await {call}"
        elif re.match(r"(\w+\.)*(Iterator|Iterable|Generator)\b", text(field(function, "return_type"))):
            call = f"list({call})" if claim.raises or expected.startswith("[") else call
        if claim.raises and hasattr(builtins, claim.raises):
            return f"with pytest.raises({claim.raises}):\n{self.indented(call, '    ')}"
        if claim.raises:  # the test cannot import a class whose module it does not know
            named = f"{claim.raises.rpartition('.')[2]!r} in [kind.__name__ for kind in caught.type.__mro__]"
            return f"with pytest.raises(Exception) as caught:\n{self.indented(call, '    ')}\nassert {named}"
        with suppress(ValueError):
            expected = source_of(value_of(expected), approx=True)
        is_call = [node.type for node in walk(self.parse(call))][2:3] in (["call"], ["await"], ["identifier"])
        return f"assert {call if is_call else f'({call})'} {'is' if expected == 'None' else '=='} {expected}"

    def test(self, title: Sequence[str], statements: str) -> str:
        nodes = walk(self.parse(statements), stop_at=self.functions)
        if any(node.type == "await" for node in nodes):
            statements = f"async def steps():\n{self.indented(statements, '    ')}\n\nasyncio.run(steps())"
        return f"def test_{'_'.join(title)}():\n{self.indented(statements or 'pass', '    ')}"

    def test_command(self, bundle: Bundle) -> str:
        return shlex.join(["python", "-m", "pytest", bundle.test_file])


def _assignment(node: Node) -> Description:
    target, value = field(node, "left"), field(node, "right")
    parts = walk(target, stop_at=("attribute", "subscript")) if target else ()
    names = {text(part) for part in parts if part.type == "identifier"}
    if names == {text(target)} and value and value.type == "lambda":
        return "function", text(target), names
    return "hook" if names == {"pytestmark"} else "other", "", names
