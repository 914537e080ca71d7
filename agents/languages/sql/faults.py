"""Queries that are wrong on purpose. Each change leaves valid SQL, so that only a result can betray it."""

import re
from collections.abc import Iterator
from itertools import islice

from agentcoder.agents.languages.sql.query_runner import masked, parts

_MOST = 200
_NO_ROWS, _ONE_ROW = "SELECT NULL WHERE 1 = 0", "SELECT NULL"
# Signs and words that only look like those below.
_NOT_THOSE = re.compile(
    r"->>?|<=>|<<|>>|=>|:=|\(\+\)|\* +except\b|\b(?:insert|create|update) +or\b|\bdistinct +(?:on|from)\b"
    r"|(?:\bset|,) +[\w.]+ *=|\b(?:natural|cross) +join\b|\bbetween\b.{1,200}?\band\b|\bif +not\b",
    re.I,
)
_FUNCTIONS = {
    "min": "MAX", "max|sum|avg": "MIN", "lag": "LEAD", "lead": "LAG", "rank": "ROW_NUMBER",
    "dense_rank|row_number": "RANK", "lower": "UPPER", "upper": "LOWER",
}  # fmt: skip
_WORDS = {
    "desc": "ASC", "asc": "DESC", "and": "OR", "or": "AND", "except": "INTERSECT", "intersect": "EXCEPT",
    "distinct": "", "not(?= +(?:null|in|exists|like))": "", "union +all": "UNION",
    "union(?! +(?:all|distinct))": "UNION ALL", "is +null": "IS NOT NULL",
    "(?:left|right|full)(?: +outer)? +join": "JOIN", "inner +join": "LEFT JOIN",
    "(?<!left )(?<!right )(?<!full )(?<!outer )(?<!inner )join": "LEFT JOIN",
    r"where(?= +(?:[\w.]+ +(?:in|like)|exists)\b)": "WHERE NOT",
}  # fmt: skip
_SIGNS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "=": "<>", "<>|!=": "=", r"\+": "-", "-": "+", "/": "*"}
_CHANGES = {
    **{rf"\b(?:{names})(?= *\()": new for names, new in _FUNCTIONS.items()},
    **{rf"\b(?:{words})\b": new for words, new in _WORDS.items()},
    **{rf"(?<![<>!=])(?:{sign})(?![<>=])": new for sign, new in _SIGNS.items()},
    r"\bcount *\( *[\w.]+ *\)": "COUNT(*)",
}
# Not the position of a column, or the size of a type.
_NUMBER = re.compile(
    r"(?:[-+*/<>=]|\b(?:limit|offset|top|first|then|else|between|and)"
    r"|\b(?:coalesce|ifnull|isnull|nvl|round) *\((?:[^()]|\([^()]{0,200}\)){1,200},) *(\d{1,15})\b",
    re.I,
)


def hollows(code: str) -> tuple[str, str]:
    """Beside the file's own tables: no rows and a blank row, or for a change of tables no change."""
    set_up, work = parts(code)
    kept = "".join(f"{one.text};\n" for one in set_up)
    return (kept + _NO_ROWS, kept + _ONE_ROW) if work and work[-1].gives_rows else (kept, kept)


def mutants(code: str) -> list[tuple[int, str]]:
    """Each with its line. A query that offers nothing to change can still be made to do nothing."""
    changed = [
        (start, code[:start] + new + code[end:]) for (start, end), new in islice(_changes(code), _MOST)
    ]
    changed = changed or [(one.start, hollows(code)[0]) for one in parts(code)[1][-1:]]
    return [(code.count("\n", 0, start) + 1, mutant) for start, mutant in changed]


def _changes(code: str) -> Iterator[tuple[tuple[int, int], str]]:
    plain = re.sub(r"\s", " ", masked(code))
    safe = _NOT_THOSE.sub(lambda found: "~" * len(found[0]), plain)
    for statement in parts(code)[1]:
        span = statement.start, statement.end
        for pattern, new in _CHANGES.items():
            yield from ((found.span(), new) for found in re.compile(pattern, re.I).finditer(safe, *span))
        yield from ((found.span(1), str(int(found[1]) + 1)) for found in _NUMBER.finditer(plain, *span))
