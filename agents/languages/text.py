"""Source text as it arrives from chat programs and word processors, before any parser sees it."""

import re

# Before Python 3.11.5, a possessive repeat of a group can match wrongly. An atomic group does not.
STRING = r""""(?>(?:\\.|[^"\\\n])*)"|'(?>(?:\\.|[^'\\\n])*)'"""
LONG_STRING = r'''"""(?:\\[\s\S]|[^\\])*?"""|\'\'\'(?:\\[\s\S]|[^\\])*?\'\'\''''

_TYPOGRAPHY = re.compile(
    rf"{LONG_STRING}|{STRING}|(?:#|(?<!\S)// (?=[A-Za-z]+ [A-Za-z]))[^\n]*"
    r"|(?P<long>[“”]{3}[^“”]*+(?>(?:[“”]{1,2}[^“”]++)*)[“”]{3}"
    r"|[‘’]{3}[^‘’]*+(?>(?:[‘’]{1,2}[^‘’]++)*)[‘’]{3})"
    r"|(?P<double>[“”„][^“”\"\n]{0,500}[“”\"])"
    r"|(?P<single>(?:(?<!\w)|(?<=\b[rbf]))[‘’](?:[^‘’'\n]|(?<=\w)’(?=\w)){0,500}[‘’'])"
    r"|(?P<other>[\u00a0\u2000-\u200d\u202f\u2060\u3000\ufeff−\0])"
)
_INVISIBLE = re.compile(
    rf"{LONG_STRING}|(?:(?<!\w)|(?<=\b[rbf]))(?:{STRING})|“[^“”\n]{{0,500}}”"
    r"|(?P<odd>[\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff])"
)
_PLAIN = {"−": "-"} | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\0", "")
_BRACKETS = re.compile(rf"{STRING}|[()\[\]{{}}]")
_LONGEST_VALUE = 5000
_DEEPEST_VALUE = 50


def straighten(code: str) -> str:
    """Undo curly quotes that delimit strings, and odd spaces. What is inside a string stays."""

    def plain(found: re.Match[str]) -> str:
        text = found[0]
        match found.lastgroup:
            case "long":
                return f'"""{text[3:-3]}"""'
            case "double":
                return f'"{text[1:-1]}"'
            case "single":
                return f"'{text[1:-1]}'"
            case "other":
                return _PLAIN.get(text, " ")
        return text

    return _TYPOGRAPHY.sub(plain, re.sub(r"\r\n?", "\n", code))


def plain_spaces(message: str) -> str:
    """Undo what the author cannot see: byte order marks, odd spaces and line endings. Strings stay."""
    return _INVISIBLE.sub(
        lambda found: _PLAIN.get(found[0], " ") if found["odd"] else found[0], re.sub(r"\r\n?", "\n", message)
    )


def bracket_end(text: str, start: int) -> int | None:
    """The position after the bracket that closes the one at `start`."""
    depth = 0
    for found in _BRACKETS.finditer(text, start, start + _LONGEST_VALUE):
        depth += (found[0] in ("(", "[", "{")) - (found[0] in (")", "]", "}"))
        if depth == 0:
            return found.end()
        if depth > _DEEPEST_VALUE:
            break
    return None


def one_line(text: str, width: int = 200) -> str:
    line = re.sub(r"[ \t]*\n\s*", " ", text.strip()[: width * 20])
    return line if len(line) <= width else line[: width - 1] + "…"
