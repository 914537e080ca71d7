"""A person's message, taken apart into prose, code and traceback."""

import ast
import re
from collections.abc import Iterator

from agentcoder.agents.languages import fences
from agentcoder.agents.languages.protocol import Parts
from agentcoder.agents.languages.python.outline import RESULT
from agentcoder.agents.languages.python.syntax import TAGS, line_end, parse
from agentcoder.agents.languages.splitting import EXAMPLE_LINE, split_message
from agentcoder.agents.languages.text import bracket_end

_DEFINITION = r"(?:async )?def \w+ ?\("
_PLAINLY_PYTHON = re.compile(
    rf"\b{_DEFINITION}|^[ \t]*(?:class \w+(?:\([\w., =\[\]]*\))?:[ \t]*(?:$|#|pass)|from [\w.]+ import [\w*(]"
    r"|import [\w.]+(?: as \w+)?(?:, [\w.]+)*[ \t]*$"
    r"|for [\w, ()]+ in [^\n]+:[ \t]*$(?=\n[ \t]+\S)|elif .*:"
    r"|\w+ = (?:lambda\b|(?:\w+\()?input\()|Traceback \(most recent call last\))",
    re.M,
)
_STATEMENT = re.compile(
    r"(?:if|elif|for|while|with|except|class|match|case)\b.*:[ \t]*(?:#.*)?$|(?:else|try|finally|except) ?:"
    r"|(?:return|yield|raise|pass|break|continue)\b(?! (?:the|an?|it|all) \w)|print ?[(\"']"
    r"|[@#)\]}]|\"\"\"|'''"
    r"|[\w.\[\], ]{1,80} ?(?:[-+*/%|&^]|//)?=(?![=>])|[\w.]+\(.*\)[ \t;]*(?:#.*)?$"
)
_WITHIN_A_SENTENCE = re.compile(
    rf"`(?P<quoted>(?:{_DEFINITION}|\w+ = lambda\b)[^`]*)`"
    rf"|(?<=[\w:?.,]) +(?<!async )(?P<bare>{_DEFINITION}.*)"
)
_TRACEBACK = re.compile(
    r"^[ \t]*(?:Traceback \(most recent call last\):|File \"[^\n]*\", line \d+[^\n]*)\n"
    r"(?:(?:[^\n]*\n){0,200}?[ \t]*[\w.]*(?:Error|Exception|Interrupt|Exit|Iteration)(?::[^\n]*)?$"
    r"|(?:[ \t][^\n]*\n?)*)",
    re.M,
)


def resembles(text: str) -> bool:
    if re.search(r"(?m)^end[ \t]*$", text):
        return False  # Ruby and Elixir have `def` too
    return any(block.tag in TAGS for block in fences.blocks(text)) or bool(
        _PLAINLY_PYTHON.search(text.replace("```", "\n").replace("\r", "").replace("\u00a0", " "))
    )


def split(message: str) -> Parts:
    return split_message(message, _TRACEBACK, _looks_like_code, _unfenced)


def _looks_like_code(text: str) -> bool:
    if _PLAINLY_PYTHON.search(text):
        return True
    lines = [] if text.startswith(">>>") else text.split("\n")
    return any(_acts(line) or re.search(r"\) ?\{$|\);$", line) for line in lines)


def _acts(line: str) -> bool:
    """Whether a line does something, unlike one that shows a value."""
    line = line.strip()
    if EXAMPLE_LINE.match(line) or not _STATEMENT.match(line):
        return False
    tree = parse(line) or parse(line + " pass")
    if tree is None or not tree.body:
        return line.startswith("print")
    match tree.body[0]:
        case ast.Assign(value=value):
            return any(isinstance(node, ast.Call | ast.Name) for node in ast.walk(value))
        case ast.Expr():
            return line.startswith("print")
    return True


def _unfenced(text: str) -> Iterator[tuple[bool, str]]:
    """Runs of prose and of code, in order."""
    text = re.sub(r"(?m)^[ \t\u00a0]+", lambda margin: margin[0].replace("\u00a0", " "), text)
    text = _WITHIN_A_SENTENCE.sub(_on_its_own_line, text) + "\n"
    run: list[str] = []
    position = 0
    while position < len(text):
        end = text.index("\n", position) + 1
        line = text[position:end]
        inside = any(map(_opens, run[:1] + run[-40:])) if run else False
        continues = bool(run) and (
            not line.strip() or (line[0] in " \t" and (inside or _has_definition(run)))
        )
        if continues or _opens(line) or _STATEMENT.match(line.strip()) or _is_simple_statement(line):
            end = min(line_end(text, position), _paragraph_end(text, position, end))
            line, words = _without_trailing_words(text[position:end])
            run.append(line)
        else:
            words = line
        if words:
            yield from _judged(run)
            yield False, words
            run = []
        position = end
    yield from _judged(run)


def _paragraph_end(text: str, start: int, end: int) -> int:
    """An unclosed bracket takes no more than its paragraph. A long string takes all that it holds."""
    if re.search(r"\"\"\"|'''", text[start:end]):
        return len(text)
    blank = re.compile(r"\n\n(?=\S)").search(text, start, start + 5000)
    return blank.start() + 1 if blank else len(text)


def _opens(line: str) -> bool:
    return bool(re.match(rf"\s*(?:{_DEFINITION}|class \w+.*:)", line)) or (
        bool(_PLAINLY_PYTHON.match(line)) or (line.rstrip().endswith(":") and _acts(line))
    )


def _has_definition(run: list[str]) -> bool:
    return any(line.lstrip().startswith(("def ", "class ", "async ")) for line in run)


def _is_simple_statement(line: str) -> bool:
    return line.lstrip().startswith(
        ("if ", "for ", "while ", "with ", "assert ", "del ", "global ")
    ) and bool(parse(line.strip()))


def _judged(run: list[str]) -> Iterator[tuple[bool, str]]:
    if run:
        yield any(map(_opens, run)) or sum(map(_acts, run)) >= 2, "".join(run)


def _after_signature(line: str) -> str | None:
    """What follows the signature that the line starts with."""
    opening = re.match(rf"\s*{_DEFINITION}", line)
    end = opening and bracket_end(line, opening.end() - 1)
    if not end:
        return None
    result = RESULT.match(line, end)
    return line[result.end() if result else end :]


def _is_words(rest: str) -> bool:
    """Whether a sentence goes on after a signature, where its body might."""
    if not rest.lstrip().startswith(":"):
        return bool(re.match(r"[`.,?]| +[A-Za-z]", rest))
    body = rest.lstrip(": ").strip()
    return bool(re.match(r"(?:\.\.\.|pass)?`|(?!return\b)(?:[A-Za-z']+,? +){2}[A-Za-z]", body)) and not parse(
        body
    )


def _on_its_own_line(found: re.Match[str]) -> str:
    """Code that starts within a sentence. A bare signature stays part of the sentence."""
    code = found["quoted"] or found["bare"]
    rest = _after_signature(code)
    if rest is not None and _is_words(rest + ("`" if found["quoted"] else "")):
        return found[0]
    return f"\n{code}\n" if found["quoted"] else f"\n{code}"


def _without_trailing_words(line: str) -> tuple[str, str]:
    """People go on with their request after a signature, on the same line."""
    rest = _after_signature(line)
    if not rest or not _is_words(rest):
        return line, ""
    return f"{line[: -len(rest)].rstrip('. ')}:\n", rest.lstrip(":., ")
