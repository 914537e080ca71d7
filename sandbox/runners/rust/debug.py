"""Reads the text that `{:?}` gives, as the forms that `Observation` describes."""

import re
from typing import Any

TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\[^']+|\\'|.)'|-?[\w.]+(?:(?<=\de)-\d+)?|\S""", re.DOTALL)
ESCAPE = re.compile(r"\\(?:u\{(\w+)\}|(.))")
ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}
WORDS = {"true": True, "false": False, "None": None} | {
    word: {"float": word.lower()} for word in ("NaN", "inf", "-inf")
}
# Their text is of their workings, or leaves something out.
UNTELLING_TYPE = re.compile(r"::iter::|\w*Iter\b|\{\{closure|\*(?:const|mut) |\bfn\(")
UNTELLING_TOKEN = re.compile(r"\.\.|0x[0-9a-f]{6,}")


def form_of(kind: str, text: str | None, structs: frozenset[str] = frozenset()) -> Any:
    """A name that is not among the `structs` is a variant's, and so is part of the value."""
    tokens = TOKEN.findall(text or "")
    if text is None or UNTELLING_TYPE.search(kind) or any(map(UNTELLING_TOKEN.fullmatch, tokens)):
        return {"opaque": re.sub(r"\w+::", "", kind)}
    reader = _Reader(tokens[::-1], structs, "set" if "Set<" in kind and "Map<" not in kind else "map")
    try:
        form = reader.value()
    except (ValueError, IndexError):
        return {"object": text}
    return {"object": text} if reader.tokens else form


class _Reader:
    def __init__(self, tokens: list[str], structs: frozenset[str], empty_braces: str) -> None:
        self.tokens = tokens
        self._structs = structs
        self._empty_braces = empty_braces

    def value(self) -> Any:
        token = self.tokens.pop()
        if token[0] in "\"'" and len(token) > 1:
            return ESCAPE.sub(
                lambda it: chr(int(it[1], 16)) if it[1] else ESCAPED.get(it[2], it[2]), token[1:-1]
            )
        if token == "[":
            return self._items("]")
        if token == "(":
            return self._items(")") or None
        if token == "{":
            items = self._items("}")
            kind = self._empty_braces if not items else "map" if isinstance(items[0], tuple) else "set"
            return {kind: [list(item) if isinstance(item, tuple) else item for item in items]}
        if token in WORDS:
            return WORDS[token]
        if token.isidentifier():
            return self._named(token)
        return int(token) if token.lstrip("-").isdigit() else float(token)

    def _named(self, name: str) -> Any:
        if self._take("("):
            items = self._items(")")
            if name in ("Some", "Ok") and (items != [None] or name == "Ok"):
                return items[0]
            return {"object": {name: items}}
        if not self._take("{"):
            return {"enum": name}
        fields = {}
        while not self._take("}"):
            field = self.tokens.pop()
            self._expect(":")
            fields[field] = self.value()
            self._take(",")
        return {"object": fields if name in self._structs else {name: {"object": fields}}}

    def _items(self, end: str) -> list[Any]:
        items = []
        while not self._take(end):
            item = self.value()
            items.append((item, self.value()) if end == "}" and self._take(":") else item)
            if self.tokens[-1] != end:
                self._expect(",")
        return items

    def _take(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._take(token):
            raise ValueError(token)
