"""Plain values as Python's literals."""

import math


def source_of(value: object, *, approx: bool = False) -> str:
    """Like `repr`, but the same in every process, and readable again. Raises ValueError for other objects.

    With `approx` each float is wrapped on its own, because `pytest.approx` refuses nested values.
    """

    def inner(item: object) -> str:
        return source_of(item, approx=approx)

    match value:
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case float() if approx:
            # The default tolerance would let a large result be off by whole units.
            tolerance = ", rel=1e-12" if abs(value) > 1000 else ", abs=0" if 0 < abs(value) < 1e-6 else ""
            return f"pytest.approx({value!r}{tolerance})"
        case None | int() | float() | complex() | str() | bytes():
            return repr(value)
        case list():
            return f"[{', '.join(map(inner, value))}]"
        case tuple():
            return f"({', '.join(map(inner, value))}{',' * (len(value) == 1)})"
        case set() | frozenset():
            return f"{{{', '.join(sorted(map(source_of, value)))}}}" if value else "set()"
        case dict():
            return f"{{{', '.join(f'{source_of(k)}: {inner(v)}' for k, v in value.items())}}}"
    raise ValueError(f"{type(value).__name__} has no literal")
