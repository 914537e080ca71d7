"""Python values in the language-neutral form that `Observation` describes."""

import dataclasses
import decimal
import enum
import math
from collections.abc import Iterable, Iterator, Mapping, Set
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction
from pathlib import PurePath
from types import ModuleType
from typing import Any
from uuid import UUID

from agentcoder.sandbox.runners.forms import deep_recursion, small_integers
from agentcoder.sandbox.runners.python.errors import ADDRESS

AS_IS = frozenset({type(None), bool, int, str})
EXACT = decimal.Context(prec=decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


def neutral(value: object) -> Any:
    try:
        with deep_recursion():
            return _convert(value, {})
    except Exception:
        return _opaque(value)


def _convert(value: Any, path: dict[int, int]) -> Any:
    """`path` gives the depth of each value that this one is inside."""
    if type(value) in AS_IS or isinstance(value, int | str):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else {"float": repr(float(value))}
    if id(value) in path:
        return {"object": f"cycle of {len(path) - path[id(value)]}"}
    path[id(value)] = len(path)
    form = _structure(value, path)
    del path[id(value)]
    return form


def _structure(value: Any, path: dict[int, int]) -> Any:
    if isinstance(value, list | tuple):
        return list(value) if small_integers(value) else [_convert(item, path) for item in value]
    if isinstance(value, Mapping):
        return {"map": [[_convert(key, path), _convert(item, path)] for key, item in value.items()]}
    if isinstance(value, Set):
        return {"set": [_convert(item, path) for item in value]}
    return _pandas(value, path) or _scalar(value) or _instance(value, path)


def _pandas(value: Any, path: dict[int, int]) -> Any:
    """Lists, because labels may repeat and their order matters."""
    kinds = {kind.__name__ for kind in type(value).__mro__ if kind.__module__.startswith("pandas")}
    if "DataFrame" in kinds:
        rows = list(value.itertuples(index=False, name=None))
        labels = {"columns": _convert(value.columns, path), "index": _convert(value.index, path)}
        return {"table": labels | {"rows": _convert(rows, path)}}
    if "Series" in kinds:
        return {"series": {"index": _convert(value.index, path), "values": _convert(value.tolist(), path)}}
    if kinds & {"NaTType", "NAType"}:
        return {"missing": type(value).__name__.removesuffix("Type")}
    return None


def _scalar(value: object) -> Any:
    match value:
        case enum.Enum():
            return {"enum": value.name or repr(value.value)}
        case datetime():
            zone = "" if value.utcoffset() is None else "Z"
            text = (value.astimezone(UTC) if zone else value).replace(tzinfo=None).isoformat()
            return {"datetime": (text.rstrip("0") if "." in text else text) + zone}
        case date():
            return {"date": value.isoformat()}
        case time():
            return {"time": value.isoformat()}
        case timedelta():  # pandas' subclass has another text
            return {"timedelta": str(timedelta(value.days, value.seconds, value.microseconds))}
        case decimal.Decimal():
            number = EXACT.plus(value).normalize(EXACT) if value.is_finite() else value
            return {"decimal": format(number, "f" if abs(number.adjusted()) < 100 else "e")}
        case Fraction():
            return {"fraction": str(value)}
        case complex():
            return {"complex": _convert([value.real, value.imag], {})}
        case bytes() | bytearray():
            return {"bytes": value.hex()}
        case PurePath():
            return {"path": str(value)}
        case UUID():
            return {"uuid": str(value)}
    return None


def _instance(value: Any, path: dict[int, int]) -> Any:
    drawn = any(kind.__module__.startswith("matplotlib") for kind in type(value).__mro__)
    if drawn or callable(value) or isinstance(value, Iterator | ModuleType):
        return _opaque(value)
    if hasattr(value, "tolist"):
        return _convert(value.tolist(), path)
    if isinstance(value, Iterable) and hasattr(value, "__len__"):
        return [_convert(item, path) for item in value]
    if fields := _fields(value):
        return {"object": {name: _convert(field, path) for name, field in fields.items()}}
    text = repr(value)
    return _opaque(value) if ADDRESS.search(text) else {"object": text}


def _opaque(value: object) -> Any:
    return {"opaque": type(value).__name__}


def _fields(value: Any) -> dict[str, object]:
    """Public fields only: two right programs may keep different private ones."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = [*getattr(value, "__dict__", ()), *getattr(type(value), "__slots__", ())]
    return {name: getattr(value, name) for name in names if name[:1] != "_" and hasattr(value, name)}
