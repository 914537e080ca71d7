"""Plain examples such as `f(2) -> 4`, for those that the reader missed or was not asked for.

An example outranks every generated test, so a misread one costs more than a missed one.
"""

import re
from collections.abc import Iterator
from itertools import islice

from agentcoder.agents.languages.calls import arguments, call_of, callee
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import declared
from agentcoder.agents.languages.python.values import typed_values
from agentcoder.agents.languages.text import STRING, bracket_end, straighten
from agentcoder.agents.spec import Claim, Interface

_MOST_MENTIONS = 300
_SIGN = r"={1,3}>|-{1,2}>|[➞→⇒⟶]|={1,3}|(?:should|must) (?:return|give|be)"
_WANTED = re.compile(rf"[`)]*;?[ \t]*(?:#|//)?[ \t]*(?:{_SIGN})[ \t]*`?")
_STATED = re.compile(r"[`)]*;?[ \t]*(?:(?:#|//)[ \t]*(?:returns?\b)?|returns?\b)[ \t]*`?|[ \t]*\n[ \t]*")
_RAISES = re.compile(
    r"`?[ \t]*(?:->|should|must)?[ \t]*(?:raise|throw)s? (?:an? )?`?((?:[A-Z]\w*)?(?:Error|Exception)|error)\b"
)
_ATOM = re.compile(rf"{STRING}|[-+]?(?:\d\w*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z]+")
_OPENS = re.compile(r"(?:(?:\[\]|map\[\w+\])+\w+(?=\{))?[(\[{]")
_ENDS = re.compile(
    r"`?[ \t]*(?:$|#|//|\"\"\"|'''|\*/|[;)]|\([a-z]+ |\.(?![\w.])|,? ?(?:and )?`?[\w.]+\(|,$)", re.M
)
_TABLE = re.compile(
    r"(?:\bInput ?:|\b[Ff]or (?=\w+ ?=))((?:(?!Input).){1,400}?)[,\s]*"
    r"(?:Output ?:|the (?:output|result) should be)\s*",
    re.DOTALL,
)


def examples_in(text: str, interface: Interface, language: Language, *, stated: bool) -> tuple[Claim, ...]:
    """`stated` also takes "f(2) returns 3", which beside faulty code tells what happens, not what should."""
    text = "\n".join(straighten(line) for line in text.replace("\r\n", "\n").split("\n"))
    text = re.sub(r"(?m)^[ \t]*(?://+|\*(?!\*)|#)(?= |$)", "", text)
    claims = (
        _claim(name, typed, rest, interface, language)
        for name, typed, rest in _mentions(text, interface, language, stated=stated)
    )
    return tuple(dict.fromkeys(filter(None, claims)))


def _mentions(
    text: str, interface: Interface, language: Language, *, stated: bool
) -> Iterator[tuple[str, str, str]]:
    """Each function, its arguments as they were typed, and the text from its result on."""
    entry = callee(interface, language)
    names = {name: name for name in interface.names if interface.shape == "function"}
    names[entry.rpartition(".")[2]] = entry
    # Beside "f(n) = f(n - 1) + 2", "f(1) = 3" defines a term, which need not be what the code returns.
    equations = re.search(rf"\b{re.escape(interface.name)}\([a-z]\) ?= ", text)
    for mention in islice(
        re.finditer(rf"(?<![\w$])({'|'.join(map(re.escape, names))}) ?\(", text), _MOST_MENTIONS
    ):
        before = text[max(0, mention.start() - 100) : mention.start()].rpartition("\n")[2]
        end = bracket_end(text, mention.end() - 1)
        if end is None or re.search(
            r"(?:\bnot|\bif|\breturn|[\w)\]] ?[-+*/=]|(?<!print)(?<!log)\() *$", before
        ):
            continue
        after = text[end : end + 6000]
        link = _WANTED.match(after) or (_STATED.match(after) if stated else None)
        if link and ("\n" not in link[0] or ">" in before) and not (equations and link[0].strip() == "="):
            yield names[mention[1]], text[mention.end() : end - 1], after[link.end() :]
        elif _RAISES.match(after) and (stated or re.match(r"\W*(?:should|must|>)", after)):
            yield names[mention[1]], text[mention.end() : end - 1], after
    for row in islice(_TABLE.finditer(text), _MOST_MENTIONS) if stated else ():
        typed = re.sub(r"(?:^|,?\s+(?:and )?|,)\w+ ?[=:] ?", ",", row[1].strip()).lstrip(",")
        yield entry, typed, text[row.end() : row.end() + 6000]


def _claim(name: str, typed: str, rest: str, interface: Interface, language: Language) -> Claim | None:
    given = _values(typed, language)
    call = None if given is None else call_of(name, given, interface, language)
    if call is None:
        return None
    if raises := _RAISES.match(rest):
        return Claim(call=call, raises="Exception" if raises[1] == "error" else raises[1])
    opens, atom = _OPENS.match(rest), _ATOM.match(rest)
    end = (bracket_end(rest, opens.end() - 1) if opens else atom and atom.end()) or 0
    result = _values(rest[:end], language)
    # ("a") may be a tuple that lacks its comma.
    if not result or not _ENDS.match(rest, end) or rest.startswith("(") != isinstance(result[0], tuple):
        return None
    try:
        return Claim(
            call=call, expected=language.literals(result, declared(interface, name, language), results=True)
        )
    except ValueError:
        return None


def _values(typed: str, language: Language) -> list[object] | None:
    """People use the notation of Python and JSON for any language."""
    values = typed_values(typed)
    return arguments(f"f({typed})", language) if values is None else values
