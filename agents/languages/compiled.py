"""What C, C++, Java and Rust share: every parameter has a type, and a literal must fit it."""

import math
import re
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from tree_sitter import Node

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.literals import quoted, typed_values, unquoted, value_of
from agentcoder.agents.languages.syntax import children, field, parameters, text
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Observation

_NUMBERS = re.compile(r"(?:number|integer|float|floating_point)_literal$|(?:unary|binary)_expression")
_SUFFIX = re.compile(r"(?<=[\d.])_?(?:[iuf](?:\d+|size)|[uUlLfFdD]{1,3})\b")
_NO_PLAIN_NUMBER = re.compile(r"0[xX]|[^\d\s.eE_+*()-]")
_BYTE_ESCAPE = re.compile(r"\\[0-7axs]")  # each language reads these in its own way
_WORDS = {"true": True, "false": False, "null": None, "NULL": None, "nullptr": None, "None": None}
_LONGEST_NUMBER = 400


class Notation(NamedTuple):
    """How the values of a type are written."""

    pattern: str  # of the type; its group is the type of the items
    holds: range | Literal["float", "bool", "char", "text", "items", "fields", "option"]
    template: str = "$"  # `$` stands for the value or its items, and `@` for the type


def signed(bits: int) -> range:
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1))


class Compiled(Language):
    comment = "//"
    no_statement = ";"
    is_compiled = True
    keeps_imports = True
    trusts_margins = False
    forms: Sequence[Notation]

    @abstractmethod
    def type_of(self, declaration: Node | None) -> str:
        """A parameter's type, or a function's result, as `forms` spells it. Empty where there is none."""

    @abstractmethod
    def composite(self, node: Node) -> object:
        """A literal that holds others. Raises ValueError for anything else."""

    def value(self, node: Node) -> object:
        source = text(node)
        if source in _WORDS:
            return _WORDS[source]
        if _NUMBERS.search(node.type) and len(source) <= _LONGEST_NUMBER:
            if not _NO_PLAIN_NUMBER.search(number := _SUFFIX.sub("", source)):
                return value_of(number)
        elif re.fullmatch(r"(?:string|char|character)_literal", node.type):
            if re.match('\'|"(?!"")', source) and not _BYTE_ESCAPE.search(source.replace("\\\\", "")):
                return unquoted(source)
        elif node.type == "parenthesized_expression" and children(node):
            return self.value(children(node)[0])
        return self.composite(node)

    def items(self, node: Node | None) -> list[object]:
        return [self.value(part) for part in children(node)]

    def literals(self, values: Sequence[object], function: Node | None, *, results: bool = False) -> str:
        slots = [function] if results else parameters(function)
        kinds = [self.type_of(slot) for slot in slots if slot is None or slot.type != "self_parameter"]
        return ", ".join(self._source_of(*pair) for pair in zip(values, kinds, strict=True))

    def spelled(self, seen: Observation, function: Node | None) -> str:
        with suppress(ValueError):
            return self.literals([seen.value], function, results=True)
        return quoted(seen.value) if isinstance(seen.value, str) else seen.shown

    def expected(self, claim: Claim, function: Node | None) -> str:
        """A result is often given in the notation of JSON, or without what its type needs."""
        with suppress(ValueError):
            return self.literals(typed_values(claim.expected or "") or (), function, results=True)
        return claim.expected or ""

    def has_fraction(self, source: str) -> bool:
        nodes = self.expanded(self.parse(f"f({source});"))
        return any(_NUMBERS.search(node.type) and re.fullmatch(r"-?\d*\.\S*", text(node)) for node in nodes)

    def _source_of(self, value: object, kind: str) -> str:
        for form in self.forms:
            if found := re.fullmatch(form.pattern, kind):
                if form.holds == "option" and value is None:
                    return "None"
                inner = self._inner(value, form, found[1] if found.groups() else "")
                return form.template.replace("@", self.in_full(kind)).replace("$", inner)
        raise ValueError(f"{kind} has no literal")

    def in_full(self, kind: str) -> str:
        return kind

    def _inner(self, value: object, form: Notation, kind: str) -> str:
        match form.holds, value:
            case "option", _:
                return self._source_of(value, kind)
            case "bool", bool():
                return str(value).lower()
            case _, bool():
                pass
            case range() as allowed, int() if value in allowed:
                return str(value)
            case "float", int() | float() if abs(value) < 1e38 and math.isfinite(value):
                return repr(float(value))
            case "char", str() if len(value) == 1 and " " <= value <= "~":
                return "'\\''" if value == "'" else repr(value)
            case "text", str() if re.sub("[\n\r\t]", "", value).isprintable():
                return quoted(value)
            case "items", list() | tuple():
                return ", ".join(self._source_of(item, kind) for item in value)
            case "fields", list() | tuple():
                return ", ".join(self._source_of(*pair) for pair in zip(value, kind.split(","), strict=True))
        raise ValueError("the value does not fit its type")


def compact(kind: str, noise: str) -> str:
    """A type without the words that make no difference to its literals, and without needless spaces."""
    return re.sub(r" ?([^\w ]) ?", r"\1", " ".join(re.sub(noise, " ", kind).split()))


def compared(condition: Node | None) -> tuple[Node, Node] | None:
    """The two sides of `==`."""
    while condition and condition.type == "parenthesized_expression":
        condition = next(iter(children(condition)), None)
    left, right = field(condition, "left"), field(condition, "right")
    return (left, right) if left and right and text(field(condition, "operator")) == "==" else None
