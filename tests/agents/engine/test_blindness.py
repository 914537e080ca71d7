"""Whoever works out expected values never sees a line of an implementation."""

import json

import pytest

from agentcoder.agents.result import Result
from tests.agents.engine.stories import asserts, function
from tests.agents.reading.helpers import pointing_at, read, request, result_of
from tests.scripted import ScriptedModel, fenced, reading, text_of

# Every line of logic, whoever wrote it, holds the word "secret".
CODE = "def twice(n):\n    secret = n + n  # secret remark\n    return int(secret) + 0 * secret\n"
CONTRACT = "def twice(n: int) -> int: ..."
JAVA = "static int twice(int n) {\n    int secret = n + n;\n    return secret;\n}"
SCRIPT = "secret = int(input())\nif secret > 0:\n    print(secret * 2)\n"
OLDER = "    return secret_of_old(n)"
PYTHON = f'Traceback (most recent call last):\n  File "a.py", line 3, in twice\n{OLDER}\nTypeError: no'
IPYTHON = "TypeError Traceback (most recent call last)\n----> 3     return int(secret) + 0 * secret"
PYTEST = f"    def twice(n):\n>   {OLDER}\nE       TypeError: no\n\na.py:3: TypeError"
NODE = "/app/a.js:2\n  return secret.size;\n         ^\n\nTypeError: no\n    at twice (/app/a.js:2:10)"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": CODE, "outputs": [{"text": PYTHON}]}]})


def blind_prompts(model, goal):
    purposes = ("design", "review", "write") if goal == "review" else ("design", "review")
    return [text_of(prompt) for prompt in model.prompts if prompt.key.purpose in purposes]


def model_for(goal):
    """Its reader copies the code, and one of its tests is wrong, so that the designer is asked again."""
    return ScriptedModel(
        read=[reading(goal, language="python", interface=CODE)],
        write=[function("twice(n)", "return 2 * n  # secret too")],
        design=[asserts("twice(1) == 2", "twice(2) == 4", "twice(3) == 7")],
    )


@pytest.mark.parametrize(
    "goal", ["write", "fix", "change", "refactor", "optimise", "translate", "test", "review"]
)
async def test_no_goal_shows_the_designer_any_code(run, goal):
    code = fenced(JAVA, "java") if goal == "translate" else fenced(CODE)
    model = model_for(goal)
    result = await run(f"It doubles.\n{code}\n{PYTHON}", model, rounds=1)
    assert (result.goal, bool(model.asked("design"))) == (goal, True)
    assert all("It doubles." in prompt and "secret" not in prompt for prompt in blind_prompts(model, goal))


async def test_a_follow_up_shows_neither_the_last_result_nor_the_code_before_it(run):
    parent = await run(f"It doubles.\n{CODE}{PYTHON}", model_for("fix"), rounds=1)
    model = model_for("review")
    await run("Is `return 2 * n  # secret too` right?", model, parent=parent, rounds=1)
    assert all(model.asked(purpose) for purpose in ("design", "review", "write"))
    assert all(
        "It doubles." in prompt and "secret" not in prompt for prompt in blind_prompts(model, "review")
    )


def answer(text):
    return Result(verdict="answer", message=f"Try this:\n{text}")


PLACES = {
    "unfenced": request(CODE),
    "attached": request("", {"a.py": CODE, "b.java": JAVA, "test_a.py": CODE}),
    "notebook": request("", {"a.ipynb": NOTEBOOK}),
    "note": request("", {"message.txt": CODE}),
    "log": request("", {"a.py": CODE, "errors.log": PYTHON}),
    "earlier": request("that", context=(CODE, "Which?")),
    "two versions": request(f"{fenced('def twice(n):' + chr(10) + OLDER)}\n{fenced(CODE)}"),
    "script": request(SCRIPT),
    "console": request(fenced(">>> def twice(n):\n...     return secret(n)\n>>> twice(1)\n3")),
    "syntax error": request(CODE.replace("(n):", "(n")),
    "line numbers": request("".join(f"{n} {line}\n" for n, line in enumerate(CODE.splitlines(), 1))),
    "in a sentence": request(f"{fenced(CODE)}\nI think return int(secret) + 0 * secret is odd"),
    "in backticks": request(f"{fenced(CODE)}\nOr use `def twice(n): return secret(n)` instead"),
    "fragment": request(f"{fenced(CODE)}\nOr use\n{fenced(OLDER)}"),
    "answer": request("that", {"a.py": CODE}, parent=answer(fenced(SCRIPT) + fenced(JAVA, "java"))),
    "traceback in the block": request(fenced(CODE + PYTHON)),
    "ipython": request(f"{fenced(CODE)}\n{IPYTHON}\nTypeError: no"),
    "pytest": request(f"{fenced(CODE)}\n{fenced(PYTEST, '')}"),
    "node": request(f"{fenced(CODE)}\n{NODE}"),
}


@pytest.mark.parametrize("place", PLACES)
async def test_code_from_anywhere_reaches_the_programmer_and_not_the_brief(place):
    for goal in ("fix", "review"):
        spec = await read(PLACES[place], goal)
        later = await read(request("and for zero?", parent=result_of(spec)), "change")
        assert "secret" in spec.given.code
        assert "secret" not in spec.brief.model_dump_json() + later.brief.model_dump_json()


@pytest.mark.parametrize("code", [fenced(CODE), fenced(SCRIPT), fenced(JAVA, "java"), JAVA])
async def test_the_code_of_an_earlier_answer_stays_out_of_the_brief_for_new_code(code):
    spec = await read(request("write that properly", parent=answer(code)), "write", interface=CONTRACT)
    assert "secret" in spec.said[0]
    assert "secret" not in spec.brief.model_dump_json()


@pytest.mark.parametrize("points", [False, True])
@pytest.mark.parametrize("code", [JAVA, "twice :: Int -> Int\ntwice secret = secret + secret"])
async def test_a_language_that_does_not_run_is_hidden_too(code, points):
    keys = {"language": "python", "interface": CONTRACT, "code": pointing_at(code, "a.other") * points}
    spec = await read(f"In Python please\n{fenced(code, '')}", "translate", **keys)
    assert spec.given.code == code + "\n"
    assert "secret" not in spec.brief.model_dump_json()


async def test_what_the_reader_copies_from_the_code_is_left_out():
    line = "return int(secret) + 0 * secret"
    keys = {"interface": f'def twice(n):\n    """Does {line}."""', "assumptions": [f"It does `{line}`."]}
    assert "secret" not in (await read(CODE, "review", **keys)).brief.model_dump_json()
    script = await read(SCRIPT, "review", interface="# Doubles.\n# if secret > 0:\nprint(secret * 2)")
    assert script.brief.interface.declaration == "# Doubles.\n"
