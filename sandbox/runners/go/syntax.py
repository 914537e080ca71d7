"""Takes a call apart, as far as its brackets tell."""

import re

STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|//.*|/\*(?s:.*?)\*/""")
IMPORT = re.compile(r'\A(?:\s*import\s*(?:"[^"]*"|\([^)]*\));?)+')
# Go ends a statement at a line's end only after one of these.
STATEMENT_END = re.compile(r"""(?:[\w)\]}]|\+\+|--)[ \t\r]*\n|;""")


def bodies(call: str) -> list[str]:
    """Function bodies to try in turn. A spy sees the arguments, but cannot wrap a generic function."""
    call = IMPORT.sub("", call)  # what is used is imported anyway
    outline = _outline(call).rstrip("; \t\r\n")
    start = max((end.end() for end in STATEMENT_END.finditer(outline)), default=0)
    statements, expression = call[:start], call[start : len(outline)]
    forms = [expression]
    if outline.endswith(")") and call[start : (at := max(outline.rfind("("), start))].strip():
        forms.insert(0, f"runner_.Spy({call[start:at]}){call[at : len(outline)]}")
    endings = ("return runner_.Values({})", "{}; return nil")
    return [f"{statements}\nrunner_.Ready(); {end.format(form)}" for form in forms for end in endings]


def _outline(source: str) -> str:
    """The same length, without comments, and with no text in strings or between brackets."""
    masked = STRING_OR_COMMENT.sub(lambda found: (" " if found[0][0] == "/" else "_") * len(found[0]), source)
    depth, kept = 0, []
    for character in masked:
        depth -= character in ")]}"
        kept.append("_" if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)
