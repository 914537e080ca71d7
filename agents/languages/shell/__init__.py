"""Shell scripts and one-liners, tested by bash functions."""

import re
import shlex
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from agentcoder.agents.languages import effects
from agentcoder.agents.languages.checker import Checker
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import file_stem
from agentcoder.agents.languages.shell import faults, layout
from agentcoder.agents.languages.syntax import Description, children, field, rows, text, walk
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle, Reach

_SIMPLE = ("command", "variable_assignment", "declaration_command", "test_command", "unset_command")
_QUOTED = ("string", "raw_string", "ansi_c_string")
_TYPED = re.compile(r"^(?:[\w.-]+@[\w.-]+:[^$\n]*)?\$ ((?:.*\\\n)*.+)", re.MULTILINE)  # after a prompt
_COMMAND = r"(?:sudo +|(?:xargs|find) .* )?(?:{})(?: |$)"


class Shell(Language):
    name = "shell"
    title = "Bash"
    aliases = ("bash", "sh")
    extensions = (".sh", ".bash")
    comment = "#"
    grammar = "tree_sitter_bash:language"
    functions = frozenset({"function_definition"})
    starts = re.compile(
        r"#!\s?/.*sh\b|(?:function )?[\w-]+ ?\(\) ?\{|(?:if|elif|while|until) (?:! )?(?:\[|\(\()"
        r"|(?:for|while|until|if) .*; *(?:do|then)\b|case \S+ in$|(?:fi|done|esac|do|then)$|set -[euxo]"
        r"|(?:local |export )?\w+=(?:\"?\$|\(\))|echo [\"'$-]"
    )
    # A function's `$1` is its own.
    reads_input = re.compile(r"(?s)\A(?!function |[\w-]+ ?\(\)).*(?:\$\{?[1-9@*#]|\b(?:read|getopts|exit)\b)")
    typed = re.compile(r"(?!)")
    test_files = re.compile(r"(?:^|/)test_[^/]*\.(?:ba)?sh$|[._-]test\.(?:ba)?sh$")
    slips = re.compile(
        r".*: line \d+: .*(?:command not found|unbound variable|syntax error|bad substitution|Read-only file)"
        r"|`(?:touch|mkdir|ln|chmod|printf|echo|seq) [^|&;]*` gave status"
    )
    script_runner = "run_script"
    script_call = 'run_script 2>&1 || echo "[It ended with status $?.]"'
    no_statement = ":"
    effects = {  # noqa: RUF012
        effects.NETWORK: _COMMAND.format("curl|wget|ssh|scp|sftp|nc|ping|dig"),
        effects.DELETES: _COMMAND.format("rm|rmdir|shred|unlink") + r"|find .* -delete\b",
        effects.WRITES: _COMMAND.format(
            r"mv|cp|tee|touch|mkdir|ln|chmod|chown|dd|truncate|sed (?:.* )?-i\S*"
        ),
        effects.EVALUATES: _COMMAND.format("eval"),
    }
    checker = Checker(
        "ShellCheck",
        layout.for_shellcheck,
        call="found=$(check) && tail -n +$(({skipped} + 1)) <<< $found | head -n {count}",
        codes=re.compile(r"\bSC(\d{4})\b"),
        silencer=re.compile(r"(?!)"),  # its own manual advises that, where it is mistaken
    )
    bundle = layout.bundle

    def describe(self, node: Node) -> Description:
        name = text(field(node, "name"))
        if node.type == "function_definition":
            return "test" if name.startswith("test_") else "function", name, {name}
        if node.type == "command" and name in ("source", "."):
            return "import", "", set()
        if node.type in ("variable_assignment", "declaration_command"):
            parts = (part for part in (node, *children(node)) if part.type == "variable_assignment")
            return "other", "", {sign + text(field(part, "name")) for part in parts for sign in ("", "$")}
        return "assertion" if text(node).startswith("assert_") else "other", "", set()

    def imports(self, node: Node) -> dict[str, str]:
        return {}

    def value(self, node: Node) -> object:
        raise ValueError("a command takes words, and no values")

    def pasted(self, code: str) -> tuple[str, tuple[str, ...]]:
        """Of a copy of a terminal, only what was typed."""
        typed = _TYPED.findall(code) if _TYPED.match(code) else ()
        return "".join(f"{line}\n" for line in typed) or code, ()

    def module_system(self, code: str) -> str:
        lines = code.replace("\\\n", "").strip().splitlines()
        return "a one-liner" if len(lines) == 1 and not self.outermost(self.parse(code)) else "a script"

    def statements(self, function: Node) -> list[Node]:
        return [step for step in children(field(function, "body")) if text(step) != self.no_statement]

    def quoted_rows(self, code: str) -> set[int]:
        nodes = walk(self.parse(code))
        return {row for one in nodes if one.type in (*_QUOTED, "heredoc_redirect") for row in rows(one)[1:]}

    def faults(self, node: Node) -> Iterable[tuple[Node, str]]:
        return faults.faults(node)

    def hollows(self, code: str) -> tuple[str, str]:
        names = [unit.name for unit in self.units(code) if unit.node.type in self.functions]
        succeeds, fails = ("".join(f"{name}() {{ return {n}; }}\n" for name in names) for n in (0, 1))
        return succeeds, fails

    def whole_reach(self, code: str, reach: Reach) -> Reach:
        """Bash gives a command of several lines the number of any one of them."""
        traced, ran, every = set(reach.ran), set(), set()
        for node in walk(
            self.parse(code), stop_at=(*_SIMPLE, "command_substitution", "c_style_for_statement")
        ):
            if node.type in _SIMPLE:
                whole = node
                while whole.parent and whole.parent.type in ("pipeline", "redirected_statement"):
                    whole = whole.parent
                every.add(line := rows(node).start + 1)
                ran |= {line} if any(row + 1 in traced for row in rows(whole)) else set()
        return Reach(ran=tuple(sorted(ran)), missed=tuple(sorted(every - ran)))

    def file_name(self, entry_point: str) -> str:
        return f"{file_stem(entry_point)}.sh"

    def bodies_for(self, function: Node) -> tuple[str, ...]:
        return "{ :; }", "{ return 0; }", "{ return 1; }"

    def literals(self, values: Sequence[object], function: Node | None, *, results: bool = False) -> str:
        raise ValueError("a command takes words, and no values")

    def assertion(self, claim: Claim, function: Node | None) -> str:
        if claim.raises:
            return f"assert_fails eval {shlex.quote(claim.call)}"
        end = "\n" * ("\n" in claim.call or "#" in claim.call)  # or the bracket would be part of its text
        return f'assert_equal "$( {claim.call}{end})" {self._word(claim.expected or "")}'.replace(
            "$( ", "$(", not claim.call.startswith("(")
        )

    def _word(self, result: str) -> str:
        """A model may give a result in quotes, or bare."""
        root = self.parse(f": {result}")
        given = [part for command in children(root) for part in children(command)][1:]
        is_quoted = len(given) == 1 and text(given[0]) == result and result[0] in "'\"$"
        return result if is_quoted and not root.has_error and result[-1] in "'\"" else shlex.quote(result)

    def test(self, title: Sequence[str], statements: str) -> str:
        return f"test_{'_'.join(title)}() {{\n{self.indented(statements, '  ')}\n}}"

    def test_command(self, bundle: Bundle) -> str:
        return shlex.join(["bash", bundle.test_file])
