"""Takes source with braces apart, as far as its brackets tell. C, C++, Java and Rust are alike in this."""

import re
from dataclasses import dataclass
from itertools import pairwise

STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"""|\bR"(\w*)\(.*?\)\1"|\bb?r(\#*)".*?"\2|"(?:\\.|[^"\\])*"
    |'(?:\\.[^'\n]{0,8}|[^'\\\n])'|//[^\n]*|/\*.*?\*/''',
    re.DOTALL | re.VERBOSE,
)
BRACKET = re.compile(r"[(\[{}\])]")
STATEMENT_END = re.compile(r";|\}(?=\s*(?!(?:else|as|instanceof)\b)\w|[ \t\r]*\n\s*[(\[])")
IMPORT = re.compile(r"^[ \t]*(?:#\s*include\s*<.*|import [\w.* ]+;)", re.MULTILINE)
NAME = re.compile(r"[A-Za-z_]\w*")


def masked(source: str) -> str:
    """The same length and lines, with blanks for comments and zeros for strings."""
    return STRING_OR_COMMENT.sub(lambda it: re.sub(".", " " if it[0][0] == "/" else "0", it[0]), source)


def outline(source: str) -> str:
    """Masked, and with zeros between brackets."""
    depth, kept = 0, []
    for character in masked(source):
        depth -= character in ")]}"
        kept.append("0" if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)


def bodies(source: str, heading: re.Pattern[str]) -> list[tuple[str, int, int]]:
    """For each heading, which ends in a brace, its first group and the start and end of what is inside."""
    text, opened, closing = masked(source), [], {}
    for bracket in BRACKET.finditer(text):
        if bracket[0] == "{":
            opened.append(bracket.end())
        elif bracket[0] == "}" and opened:
            closing[opened.pop()] = bracket.start()
    return [(it[1], it.end(), closing[it.end()]) for it in heading.finditer(text) if it.end() in closing]


def outermost(source: str, heading: re.Pattern[str]) -> list[tuple[str, int, int]]:
    """The bodies that are inside no other."""
    shape = outline(source)
    return [body for body in bodies(source, heading) if shape[body[1] - 1] == "{"]


def is_whole(source: str) -> bool:
    """Whether it closes all that it opens, so that it cannot swallow the text after it."""
    text, opened = masked(source), []
    for bracket in BRACKET.findall(text):
        if bracket in "([{":
            opened.append(bracket)
        elif not opened or opened.pop() + bracket not in ("()", "[]", "{}"):
            return False
    return not opened and '"' not in text and "/*" not in text


@dataclass(frozen=True)
class Call:
    statements: str
    expression: str
    function: str  # with `arguments`, the parts of an expression such as `f(a, b)`
    arguments: list[str]

    @classmethod
    def parse(cls, text: str) -> "Call":
        text = STRING_OR_COMMENT.sub(lambda it: " " if it[0][0] == "/" else it[0], IMPORT.sub("", text))
        shape = outline(text).rstrip("; \t\r\n")
        start = max((end.end() for end in STATEMENT_END.finditer(shape)), default=0)
        statements, expression = text[:start], text[start : len(shape)].strip()
        at = outline(expression).rfind("(")
        if at <= 0 or not expression.endswith(")"):
            return cls(statements, expression, "", [])
        inside = expression[at + 1 : -1]
        commas = [-1, *(comma.start() for comma in re.finditer(",", outline(inside))), len(inside)]
        arguments = [inside[a + 1 : b].strip() for a, b in pairwise(commas)]
        return cls(statements, expression, expression[:at], arguments if inside.strip() else [])
