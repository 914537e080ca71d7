"""The kinds of hidden tests, each as files for the sandbox."""

import json
from functools import cache
from importlib.resources import files

from agentcoder.agents.evaluation.files import Row
from agentcoder.agents.evaluation.problem import HiddenTests
from agentcoder.agents.files import Files
from agentcoder.agents.languages import suites
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import interface_of
from agentcoder.sandbox.protocol import Bundle

# Where many results are right, a condition on the result takes the reference's place.
_ORACLES = {"HumanEval/32": "abs(poly(*arguments, result)) <= atol"}


def assertions(name: str, reference: str, source: str) -> HiddenTests:
    """Python statements that call `name`, and perhaps the reference's helpers."""
    return _python("assertions.py", {"name": name, "reference": reference, "source": source})


def differential(row: Row, reference: str) -> HiddenTests:
    """EvalPlus's inputs, on which a program must give what the reference gives."""
    task = {
        "name": row["entry_point"],
        "reference": reference,
        "inputs": [*row["base_input"], *row["plus_input"]],
        "atol": row["atol"],
        "assertions": row.get("assertion", ""),
        "oracle": _ORACLES.get(row["task_id"]),
    }
    return _python("differential.py", task)


def written(language: Language, source: str) -> HiddenTests:
    """A team's tests, in any form that a test designer might write."""

    def beside(code: str) -> tuple[Bundle, list[str]] | None:
        if (interface := interface_of(code, language, source)) is None:
            return None
        path = language.file_name(interface.name)
        cases = suites.cases_in(source, interface, language)
        return (
            suites.bundle(Files(main=path, texts={path: code}), interface, cases, language) if cases else None
        )

    return beside


@cache
def harness(name: str) -> str:
    return (files(__package__) / "harness" / name).read_text(encoding="utf-8")


def _python(test_file: str, task: Row) -> HiddenTests:
    def beside(code: str) -> tuple[Bundle, list[str]]:
        contents = {
            "solution.py": code,
            "test_solution.py": harness(test_file),
            "task.json": json.dumps(task),
        }
        return Bundle(files=contents, code_file="solution.py", test_file="test_solution.py"), ["test_hidden"]

    return beside
