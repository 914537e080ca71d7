"""Plain examples such as `f(2) -> 4`, for those that the reader missed or was not asked for.

An example outranks every generated test, so a misread one costs more than a missed one.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agentcoder.agents.languages.calls import arguments, call_of, callee
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.literals import typed_values
from agentcoder.agents.languages.outline import declared
from agentcoder.agents.languages.syntax import identifiers, name_in, parameters
from agentcoder.agents.languages.syntax import text as text_of
from agentcoder.agents.languages.text import STRING, bracket_end, straighten
from agentcoder.agents.spec import Claim, Interface

_MOST_MENTIONS = 300
_LONGEST_RESULT = 6000
_SIGN = r"={1,3}>|-{1,2}>|[➞→⇒⟶]|={1,3}|(?:should|must) (?:return|give|be)"
_WANTED = re.compile(rf"[`)]*;?[ \t]*(?:#|//)?[ \t]*(?:{_SIGN})[ \t]*`?")
_STATED = re.compile(r"[`)]*;?[ \t]*(?:(?:#|//)[ \t]*(?:returns?\b)?|returns?\b)[ \t]*`?|[ \t]*\n[ \t]*")
_RAISES = re.compile(
    r"`?[ \t]*(?:->|should|must)?[ \t]*(?:raise|throw)s? (?:an? )?`?"
    r"((?:[A-Z]\w*)?(?:Error|Exception)|error)\b"
)
_ATOM = re.compile(rf"{STRING}|[-+]?(?:\d\w*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z]+")
_OPENS = re.compile(r"(?:(?:\[\]|map\[\w+\])+\w+(?=\{))?[(\[{]")
_ENDS = re.compile(
    r"`?[ \t]*(?:$|#|//|\"\"\"|'''|\*/|[;)]|\([a-z]+ |\.(?![\w.])|,? ?(?:and )?`?[\w.]+\(|,$"
    r"|,? but (?:I g[eo]t|it (?:gives|returns))\b)",
    re.M,
)
_TAKEN_BACK = re.compile(
    r"[`.;]? *(?:\(|#|//).{0,80}?\b(?:wrong|should|expected|instead|bug)\b"
    r"|[ \t]*\n[ \t]*(?:Expected\b|[Ff]alse$|-?[\d.]+$)",
    re.M,
)
_IN_AN_EXPRESSION = re.compile(r"(?:\bnot|\bif|\breturn|[\w)\]] ?[-+*/=]|(?<!print)(?<!log)\() *$")
_LABEL = re.compile(rf"{STRING}|(?:^|,?\s+(?:and )?|,)(?P<name>[A-Za-z_]\w*) ?[=:] ?")
_TABLE = re.compile(
    r"(?:\bInput ?:|\b[Ff]or (?=\w+ ?=))((?:(?!Input).){1,400}?)[,\s]*"
    r"(?:Output ?:|the (?:output|result) should be)\s*",
    re.DOTALL,
)


class _Mention(NamedTuple):
    function: str
    arguments: str  # as they were typed
    rest: str  # the text from the result on


def examples_in(text: str, interface: Interface, language: Language, *, stated: bool) -> tuple[Claim, ...]:
    """`stated` also takes "f(2) returns 3", which beside faulty code tells what happens, not what should."""
    text = "\n".join(straighten(line) for line in text.replace("\r\n", "\n").split("\n"))
    text = re.sub(r"(?m)^[ \t]*(?://+|\*(?!\*)|#)(?= |$)", "", text)
    found = [
        *_calls(text, interface, language, stated=stated),
        *(_rows(text, interface, language) if stated else ()),
    ]
    return tuple(dict.fromkeys(filter(None, (_claim(mention, interface, language) for mention in found))))


def _calls(text: str, interface: Interface, language: Language, *, stated: bool) -> Iterator[_Mention]:
    entry = callee(interface, language)
    names = {name: name for name in interface.names if interface.shape == "function"}
    names[method := re.split(r"\.|::", entry)[-1]] = entry
    start = r"(?<![\w$])" if method != entry else r"(?<![\w$])(?<![\w)]\.)"
    calls = re.finditer(rf"{start}({'|'.join(map(re.escape, names))}) ?\(", text)
    # Beside "f(n) = f(n - 1) + 2", "f(1) = 3" defines a term, which need not be what the code returns.
    equations = re.search(rf"\b{re.escape(interface.name)}\([a-z]\) ?= ", text)
    for call in islice(calls, _MOST_MENTIONS):
        before = text[max(0, call.start() - 100) : call.start()].rpartition("\n")[2]
        end = bracket_end(text, call.end() - 1)
        if end is None or _IN_AN_EXPRESSION.search(before):
            continue
        name, typed, after = names[call[1]], text[call.end() : end - 1], text[end : end + _LONGEST_RESULT]
        link = _WANTED.match(after) or (_STATED.match(after) if stated else None)
        if link and ("\n" not in link[0] or ">" in before) and not (equations and link[0].strip() == "="):
            yield _Mention(name, typed, after[link.end() :])
        elif _RAISES.match(after) and (stated or re.match(r"\W*(?:should|must|>)", after)):
            yield _Mention(name, typed, after)


def _rows(text: str, interface: Interface, language: Language) -> Iterator[_Mention]:
    """Those in the form "Input: a = 1, b = 2" and "Output: 3"."""
    entry = callee(interface, language)
    slots = parameters(declared(interface, entry, language))
    order = [text_of(name_in(slot) or next(identifiers(slot), None)) for slot in slots]
    for row in islice(_TABLE.finditer(text), _MOST_MENTIONS):
        yield _Mention(
            entry, _unlabelled(row[1].strip(), order), text[row.end() : row.end() + _LONGEST_RESULT]
        )


def _unlabelled(typed: str, order: list[str]) -> str:
    """Values with names, in the order of the parameters where those are their names."""
    labels = [label for label in _LABEL.finditer(typed) if label["name"]]
    if not labels or labels[0].start():
        return typed
    ends = [*(label.start() for label in labels[1:]), len(typed)]
    values = [(label["name"], typed[label.end() : end]) for label, end in zip(labels, ends, strict=True)]
    if all(name in order for name, _ in values):
        values.sort(key=lambda value: order.index(value[0]))
    return ", ".join(value for _, value in values)


def _claim(mention: _Mention, interface: Interface, language: Language) -> Claim | None:
    name, typed, rest = mention
    given = _values(typed, language)
    call = None if given is None else call_of(name, given, interface, language)
    if call is None:
        return None
    if raises := _RAISES.match(rest):
        return Claim(call=call, raises="Exception" if raises[1] == "error" else raises[1])
    opens, atom = _OPENS.match(rest), _ATOM.match(rest)
    end = (bracket_end(rest, opens.end() - 1) if opens else atom and atom.end()) or 0
    result = _values(rest[:end], language)
    if not result or not _ENDS.match(rest, end) or _TAKEN_BACK.match(rest, end):
        return None
    if rest.startswith("(") != isinstance(result[0], tuple):  # ("a") may be a tuple that lacks its comma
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
