"""Turns a row of any supported data set into a Problem. The row's fields tell which one it is from."""

import re
import textwrap
from dataclasses import replace

from agentcoder.agents.evaluation import hidden
from agentcoder.agents.evaluation.files import Row
from agentcoder.agents.evaluation.pack import PORTS
from agentcoder.agents.evaluation.problem import EvaluationError, HiddenTests, Problem
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.request import MAX_REQUEST_BYTES, Request
from agentcoder.agents.spec import GoalName

PLUS_SECONDS = 120.0  # EvalPlus's minute for the program, and one for the reference beside it


def problem_from(row: Row, number: int, *, fix: bool) -> Problem:
    """An EvaluationError from here continues the words "Task N of FILE"."""
    if fix and "buggy_solution" not in row:
        raise EvaluationError("has no buggy_solution: leave out --fix, or use HumanEvalPack.")
    try:
        if "request" in row or "prompt" not in row:
            return _own(row, number)
        if "buggy_solution" in row:
            return _pack(row, fix)
        if "test_list" in row:
            return _mbpp(row)
        if "ori_task_id" in row:
            return _mbpp_et(row)
        return _mbpp_plus(row) if "assertion" in row else _humaneval(row)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError):
        raise EvaluationError('is in no known format: give each task a "request" and its "tests".') from None


def _own(row: Row, number: int) -> Problem:
    text, tests = row["request"], row["tests"]
    tests = "\n".join(tests) if isinstance(tests, list) else tests
    name = (row.get("language") or "python").strip().lower()
    language = next((one for one in LANGUAGES.values() if name in (one.name, *one.aliases)), None)
    if language is None:
        raise EvaluationError(f"is in {name!r}: use one of {', '.join(LANGUAGES)}.")
    if not text.strip() or not tests.strip():
        raise EvaluationError('has an empty "request" or no "tests": fill in both.')
    if len(text.encode()) > MAX_REQUEST_BYTES:
        raise EvaluationError(f"has a request of over {MAX_REQUEST_BYTES // 1000} kB: shorten it.")
    return Problem(
        id=str(row.get("id", row.get("task_id", number))),
        language=language.name,
        request=Request(text=text, language=language.name),
        hidden=hidden.written(language, tests),
        reference=row.get("reference"),
    )


def _humaneval(row: Row) -> Problem:
    name, reference = row["entry_point"], row["prompt"] + row["canonical_solution"]
    if "plus_input" in row:
        return _plus(row, row["prompt"], reference)
    extended = "\n".join(row.get("test_case_list", ()))
    tests = hidden.assertions(name, reference, extended or f"{row['test']}\ncheck({name})")
    return _to_write(row["task_id"], row["prompt"], tests, reference)


def _mbpp(row: Row) -> Problem:
    reference, tests = row["code"], "\n".join([*row["test_imports"], *row["test_list"]])
    defined = re.findall(r"^def (\w+)", reference, re.MULTILINE)
    name, *_ = (called for called in re.findall(r"(\w+)\s*\(", row["test_list"][0]) if called in defined)
    stub = _stub(_signature(name, reference), row["prompt"])
    return _to_write(f"Mbpp/{row['task_id']}", stub, hidden.assertions(name, reference, tests), reference)


def _mbpp_plus(row: Row) -> Problem:
    reference = row["canonical_solution"]
    # The published prompt ends with one of the grading assertions.
    text = re.split(r"^assert\b", row["prompt"].strip().strip('"'), flags=re.MULTILINE)[0]
    return _plus(row, _stub(_signature(row["entry_point"], reference), text), reference)


def _plus(row: Row, stub: str, reference: str) -> Problem:
    problem = _to_write(row["task_id"], stub, hidden.differential(row, reference), reference)
    return replace(problem, cpu_seconds=PLUS_SECONDS)


def _mbpp_et(row: Row) -> Problem:
    text, signature = row["prompt"].split("The function signature is:")
    name = row["entry_point"].strip()
    # The tests define `check`, which is also the name of one task's function.
    tests = f"import math, sys\nunder_test = {name}\n{row['test']}\ncheck(under_test)"
    stub = _stub(f"def {signature.strip()}:", text)
    return _to_write(f"Mbpp/{row['ori_task_id']}", stub, hidden.assertions(name, "", tests), None)


def _pack(row: Row, fix: bool) -> Problem:
    port, prompt = PORTS[row["task_id"].partition("/")[0]], row["prompt"]
    name = re.findall(port.definition, prompt, re.MULTILINE)[-1]  # `entry_point` is sometimes misspelt
    stub, reference, buggy = (
        port.module(prompt + body, name)
        for body in (port.empty_body, row["canonical_solution"], row["buggy_solution"])
    )
    if fix:
        request = _request(f"Fix the bug in `{name}`.", buggy, port.language, GoalName.FIX)
    else:
        request = _request(f"Complete `{name}`.", stub, port.language, GoalName.WRITE)
    tests = port.tests(name, prompt + row["canonical_solution"], row["test"])
    return Problem(row["task_id"], port.language, request, tests, reference, buggy)


def _signature(name: str, code: str) -> str:
    return str(re.findall(rf"^def {name}\s*\(.*?\)[^:\n]*:", code, re.MULTILINE | re.DOTALL)[-1])


def _stub(signature: str, text: str) -> str:
    documentation = text.strip().replace("\\", "\\\\").replace('"""', "'''")
    return signature + textwrap.indent(f'\n"""{documentation}\n"""\n', "    ")


def _to_write(id_: str, stub: str, tests: HiddenTests, reference: str | None) -> Problem:
    return Problem(
        id_, "python", _request("Complete this function.", stub, "python", GoalName.WRITE), tests, reference
    )


def _request(text: str, code: str, language: str, goal: GoalName) -> Request:
    return Request(text=f"{text}\n\n```{language}\n{code.strip()}\n```", language=language, goal=goal)
