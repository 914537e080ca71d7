"""Strings and numbers, which JavaScript and Go spell alike."""

import json
import re

_ESCAPE = re.compile(r"\\(?:u\{([\da-fA-F]+)\}|u([\da-fA-F]{4})|U([\da-fA-F]{8})|x([\da-fA-F]{2})|([\s\S]))")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


def unquoted(literal: str) -> str:
    """Raises ValueError for half a surrogate pair."""

    def character(escape: re.Match[str]) -> str:
        return (
            _LETTERS.get(escape[5], escape[5]) if escape[5] else chr(int(escape[escape.lastindex or 1], 16))
        )

    return _ESCAPE.sub(character, literal[1:-1]).encode("utf-16-le", "surrogatepass").decode("utf-16-le")


def quoted(value: str) -> str:
    """Raises ValueError for half a surrogate pair."""
    plain = json.dumps(value.encode().decode(), ensure_ascii=False)
    return "".join(c if c.isprintable() or ord(c) > 0xFFFF else f"\\u{ord(c):04x}" for c in plain)


def number(literal: str) -> int | float:
    digits = literal.replace("_", "")
    if len(digits) > 400 or re.fullmatch(r"0\d+", digits):
        raise ValueError("too long, or octal")
    return int(digits, 0) if re.fullmatch(r"\d+|0[xXoObB]\w+", digits) else float(digits)


def negative(value: object) -> int | float:
    if not isinstance(value, int | float):
        raise ValueError("not a literal")
    return -value


def arithmetic(left: object, sign: str, right: object) -> int | float:
    """People write `10 ** 9 + 7` where they mean a literal."""
    if (
        isinstance(left, int | float)
        and isinstance(right, int | float)
        and max(abs(left), abs(right)) < 2**63
    ):
        match sign:
            case "+":
                return left + right
            case "-":
                return left - right
            case "*":
                return left * right
            case "**" if isinstance(right, int) and 0 <= right < 64:
                return left**right
    raise ValueError("not a literal")
