"""The branches of which a measure of lines says nothing. A trap in each shows whether an input takes it."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

from tree_sitter import Node

from agentcoder.agents.files import Files
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import children, edited, field, text, walk
from agentcoder.agents.roles.executor import Executor

MOST_TRAPS = 16  # in a file; each costs a run
_IFS = ("if_statement", "elif_clause", "if_expression")
_TERNARIES = ("conditional_expression", "ternary_expression")


async def never_taken(
    executor: Executor,
    files: Files,
    path: str,
    lines: Container[int],
    calls: Sequence[str],
    *,
    is_measured: bool,
) -> list[int]:
    """Those of the lines with a branch that no call takes. Where lines are measured, only a branch in one."""

    async def endings(version: Files) -> list[tuple[object, ...]]:
        seen = await executor.observe(version, calls)
        return [(one.status, one.raised, one.shown, one.printed) for one in map(seen.__getitem__, calls)]

    traps = _traps(files.texts[path], executor.language, lines, is_measured=is_measured)
    untouched, found = await endings(files), set[int]()
    for line, code in islice(traps, MOST_TRAPS):
        if line not in found and await endings(files.having(path, code)) == untouched:
            found.add(line)
    return sorted(found)


def _traps(
    code: str, language: Language, lines: Container[int], *, is_measured: bool
) -> Iterator[tuple[int, str]]:
    """A condition's line, and the code that fails as soon as that condition goes one way."""
    for node in walk(language.parse(code)) if language.trap else ():
        if node.type in _TERNARIES or (node.type in _IFS and (not is_measured or _is_in_one_line(node))):
            condition = field(node, "condition") or children(node)[1]  # Python's stands between its results
            ways = 2 if node.type in _TERNARIES or field(node, "alternative") else 1
            if (line := condition.start_point[0] + 1) in lines:
                for connective in language.connectives[:ways]:
                    trapped = f"(({text(condition)}) {connective} {language.trap})"
                    yield line, edited(code, [(condition, trapped)])


def _is_in_one_line(branch: Node) -> bool:
    condition, body = field(branch, "condition"), field(branch, "consequence")
    first = next(iter(children(body)), body)
    return bool(condition and first and first.start_point[0] == condition.end_point[0])
