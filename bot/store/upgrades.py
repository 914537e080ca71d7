"""The steps between stored JSON and the engine's types, which are free to move.

Each step takes the plain data of one format to that of the next. A released step never changes.
"""

from collections.abc import Callable
from typing import Any

Data = dict[str, Any]


def upgraded(kind: str, data: Any, format: int) -> Any:
    """`kind` names the type of the data. Types that a format left alone have no step."""
    for steps in _STEPS[format - 1 :]:
        data = steps[kind](data) if kind in steps else data
    return data


def _request(old: Data) -> Data:
    known = [one | {"result": _result(one["result"])} for one in old["known"]]
    return old | {"goal": old["kind"], "parent": old["parent"] and _result(old["parent"]), "known": known}


def _result(old: Data) -> Data:
    if old["work"] is None:
        return old | {"goal": {"answer": "answer", "declined": "decline"}.get(old["verdict"])}
    requirement, code = old["work"]["requirement"], old["code"] or ""
    path = next((name for name, text in old["files"].items() if text == code), "")
    brief = _brief(requirement["brief"]) | {"path": path, "not_run": requirement["not_run"]}
    goal = "change" if requirement["kind"] == "write" and old["diff"] is not None else requirement["kind"]
    spec = {
        "goal": goal,
        "brief": brief,
        "said": [requirement["brief"]["intent"], *requirement["brief"]["decisions"]],
        "given": {"main": path, "texts": {path: requirement["code"]} if requirement["code"] else {}},
    }
    work = {
        "spec": spec,
        "files": {"main": path, "texts": {path: code}},
        "cases": [_case(case) for case in old["work"]["cases"]],
        "reasoning": old["work"]["reasoning"],
    }
    return old | {"goal": goal, "work": work}


def _brief(old: Data) -> Data:
    return old | {"intent": "\n".join([old["intent"], *old["decisions"]])}


def _case(old: Data) -> Data:
    return old | {"claim": old["example"]}


def _event(old: Data) -> Data:
    if old["type"] == "understood":
        return old | {"goal": old["kind"], "brief": _brief(old["brief"])}
    return old | {"cases": [_case(case) for case in old["cases"]]} if old["type"] == "designed" else old


def _draft(old: Data) -> Data:
    return old | {"request": _request(old["request"])}


def _saved(old: Data) -> Data:
    return old | {"result": _result(old["result"])}


_STEPS: tuple[dict[str, Callable[[Data], Data]], ...] = (
    {"Request": _request, "Result": _result, "Event": _event, "Saved": _saved, "Draft": _draft},
)
FORMAT = len(_STEPS) + 1
