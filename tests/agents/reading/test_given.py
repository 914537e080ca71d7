"""Which code a task starts from, and that none of it is lost."""

import json

import pytest

from agentcoder.agents.reading import Answer
from agentcoder.agents.reading.subject import NO_CODE
from tests.agents.reading.helpers import KOTLIN, MEAN, pointing_at, read, request, result_of
from tests.scripted import fenced

MODULE = f'''#!/usr/bin/env python3
"""Small statistics.

Only for lists that are not empty.
"""

import math
from os import path

LABELS = [
"the first of all",
]

# the average
{MEAN}
if math.pi is not None:
    print(mean([1, 2]))
raise SystemExit(mean([0]))
'''
NO_COLON = 'age = int(input())\nif age >= 18\n    print("adult")\nelse:\n    print("minor")\n'
DOCTEST = '''def mean(values):
    """
    >>> mean([])
    Traceback (most recent call last):
    ValueError: empty
    """
    return sum(values) // len(values)
'''
KOTLINSCRIPT = (
    "// sums\nexport async function total(items) {\n  let sum = 0;\n  return sum;\n}\nawait total([]);\n"
)
GO = 'package main\n\nimport "fmt"\n\nfunc main() {\n\tfmt.Println(7 / 2)\n}\n'
TRACEBACK = """Traceback (most recent call last):
  File "a.py", line 2, in mean
    return sum(values) // len(values)
           ~~~~~~~~~~~~^^~~~~~~~~~~~~
ZeroDivisionError: integer division or modulo by zero"""
ASKS, ADDS = "Please look at this for me", "if the list is empty return []\nmean([1]) -> (1, 2)\nthanks"
PLACES = {
    "fenced": lambda code: request(f"{ASKS}\n{fenced(code, '')}\n{ADDS}"),
    "unfenced": lambda code: request(f"{ASKS}\n{code}{ADDS}"),
    "windows": lambda code: request(f"\ufeff{ASKS}\n{code}{ADDS}".replace("\n", "\r\n")),
    "note": lambda code: request(ADDS, {"message.txt": f"{ASKS}\n{code}"}),
    "earlier": lambda code: request(ADDS, context=(ASKS, code, "No idea, ask the bot")),
}


@pytest.mark.parametrize("points", [False, True])
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("code", [MODULE, NO_COLON, DOCTEST, KOTLINSCRIPT, GO], ids=range(5))
async def test_no_line_of_the_code_or_of_the_words_is_lost(code, place, points):
    spec = await read(PLACES[place](code), "fix", code=pointing_at(code) if points else [])
    assert (list(spec.given.texts.values()), spec.error) == ([code], None)
    assert all(words in text for words in (ASKS, ADDS) for text in ("\n".join(spec.said), spec.brief.intent))


@pytest.mark.parametrize(
    "text",
    [
        f"Fix this: {MEAN}",
        f"fix\n```{MEAN}```",
        f"fix\n```python\n{MEAN}",
        "fix\n" + MEAN.replace(" ", "\u00a0"),
        "fix\n1 def mean(values):\n2     return sum(values) // len(values)",
        "fix\n" + fenced("1 | def mean(values):\n2 |     return sum(values) // len(values)"),
        "fix\n    def mean(values):\n        return sum(values) // len(values)",
        "fix\n>>> def mean(values):\n...     return sum(values) // len(values)",
        f"It was\n{fenced('def mean(values): return 0')}\nand is now\n{fenced(MEAN)}",
        f"{fenced(MEAN)}\nI call it so:\n{fenced('values = [1, 2]' + chr(10) + 'print(mean(values))')}",
        f"{fenced(MEAN)}\n```\n{MEAN.replace('    ', '>   ')}E   ZeroDivisionError: by zero\n```",
    ],
)
async def test_code_reads_the_same_however_it_was_pasted(text):
    assert (await read(text, "fix")).given.texts == {"mean.py": MEAN}


async def test_curled_quotes_are_straightened_only_around_strings():
    assert (await read(fenced("print(“it’s”)"), "run")).given.code == 'print("it’s")\n'


@pytest.mark.parametrize("points", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        f"{MEAN}{TRACEBACK}",
        f"{TRACEBACK}\n{MEAN}",
        fenced(MEAN + TRACEBACK),
        f"{fenced(MEAN)}\n{fenced(TRACEBACK)}",
    ],
)
async def test_a_traceback_stays_whole_in_the_words_and_out_of_the_code(text, points):
    spec = await read(text, "fix", code=pointing_at(MEAN) if points else [])
    assert (spec.given.code, spec.error) == (MEAN, "ZeroDivisionError")
    assert TRACEBACK in spec.said[-1]
    assert "by zero" in spec.brief.intent


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("What does `print(0.1 + 0.2)` show?", "print(0.1 + 0.2)\n"),
        ("What does this show?\nprint(0.1 + 0.2)", "print(0.1 + 0.2)\n"),
        ("why is `def f(x): return x / 0` bad", "def f(x): return x / 0\n"),
    ],
)
async def test_one_line_is_enough_where_the_request_is_about_code(text, code):
    assert (await read(text, "run")).given.code == code


async def test_a_pointer_that_stops_short_loses_nothing():
    assert (await read(f"{ASKS}\n{MODULE}", "fix", code=pointing_at(MEAN))).given.code == MODULE


async def test_a_pointer_finds_code_in_the_middle_of_a_sentence():
    spec = await read("is print(2 ** -1) a half or not", "run", code=pointing_at("print(2 ** -1)"))
    assert (spec.given.code, spec.said) == ("print(2 ** -1)\n", ("is [the code of script.py] a half or not",))


async def test_a_block_of_imports_joins_the_code_that_needs_it():
    head, body = "import math\nUNIT = 2", "def side(area):\n    return math.sqrt(area) * UNIT"
    spec = await read(f"On top:\n{fenced(head)}\nand below:\n{fenced(body)}", "fix")
    assert spec.given.code == f"{head}\n\n\n{body}\n"


@pytest.mark.parametrize("apart", [False, True])
async def test_named_pastes_become_files_that_import_each_other(apart):
    rates, price = "TAX = 0.2\n", "from rates import TAX\n\ndef price(net):\n    return net * TAX\n"
    first, second = f"rates.py:\n{fenced(rates)}", f"price.py:\n{fenced(price)}"
    spec = await read(request(second, context=(first,)) if apart else f"{first}\n{second}", "fix")
    assert (spec.given.main, spec.given.texts) == ("price.py", {"rates.py": rates, "price.py": price})


async def test_a_later_call_does_not_replace_the_code_that_it_calls():
    asked = request("It crashes on\n" + fenced("n = []\nprint(mean(n))"), context=(fenced(MEAN),))
    assert (await read(asked, "fix")).given.code == MEAN


@pytest.mark.parametrize("quoted", [MEAN, "def unused(x):\n    return x\ndef mean(values):\n    pass"])
async def test_beside_a_file_a_paste_only_quotes_or_describes_it(quoted):
    spec = await read(request(fenced(quoted), {"stats.py": MODULE}), "review")
    assert spec.given.texts == {"stats.py": MODULE}


async def test_long_code_in_a_text_file_is_not_shortened():
    code = "".join(f"def add_{n}(x):\n    return x + {n}\n" for n in range(800))
    assert (await read(request("fix add_400", {"code.txt": code}), "fix")).given.code == code


async def test_lone_carriage_returns_end_the_lines_of_code():
    spec = await read(request("fix it", {"stats.py": MEAN.replace("\n", "\r")}), "fix")
    assert spec.given.texts == {"stats.py": MEAN}


async def test_a_notebook_stands_as_its_code_cells():
    cells = [("markdown", ["# Notes"]), ("code", ["%matplotlib inline\n", "import math"]), ("code", MEAN)]
    notebook = {"cells": [{"cell_type": kind, "source": source, "outputs": ["7"]} for kind, source in cells]}
    spec = await read(request("test it", {"stats.ipynb": json.dumps(notebook)}), "test")
    assert spec.given.texts == {"stats.py": f"# # Notes\n\n\n# %matplotlib inline\nimport math\n\n\n{MEAN}"}


@pytest.mark.parametrize(
    ("name", "path"),
    [("src/a.py", "src/a.py"), ("../a.py", "a.py"), ("/x/a.py", "a.py"), ("C:\\a.py", "a.py")],
)
async def test_no_path_leads_out_of_the_folder(name, path):
    assert (await read(request("fix", {name: MEAN}), "fix")).given.main == path
    assert (await read(fenced(MEAN), "fix", code=pointing_at(MEAN, name))).given.main == path


@pytest.mark.parametrize(
    "asked",
    [
        request(f"this:\n{KOTLIN}"),
        request(fenced(KOTLIN, "")),
        request(fenced(KOTLIN, "kotlin")),
        request("", {"A.kt": KOTLIN}),
    ],
)
async def test_a_language_that_does_not_run_is_answered_or_translated(asked):
    assert await read(asked, "fix", language="Kotlin") == Answer(language="kotlin")
    spec = await read(asked, "translate", language="Python 3.12", interface="def twice(n: int) -> int: ...")
    assert (spec.goal, spec.given.code, spec.brief.path) == ("translate", KOTLIN, "twice.py")
    assert not spec.given.main.endswith((".js", ".ts", ".go", ".py"))


async def test_the_codes_own_language_outranks_the_default():
    assert (await read(KOTLINSCRIPT, "fix")).brief.language == "javascript"
    assert (await read(fenced("func f(n int) int {\n}", "go"), "write")).brief.language == "go"


@pytest.mark.parametrize(
    "paste",
    [
        fenced("<a href='x'>y</a>", "html"),
        fenced("ls -l", "bash"),
        fenced("def parse(text):\n    '''Its words.'''"),
        "`function parse(text)`",
    ],
)
async def test_what_describes_new_code_stays_in_the_request(paste):
    spec = await read(f"Parse\n{paste}", "write", language="js", interface="function parse(text) {}")
    assert (spec.given.texts, spec.brief.intent) == ({}, f"Parse\n{paste}")


async def test_a_stub_keeps_its_helpers_and_is_completed():
    spec = await read(fenced(f"{MEAN}\ndef spread(values: list) -> float"), "write")
    assert spec.given.code == f"{MEAN}\ndef spread(values: list) -> float:\n"
    assert spec.brief.interface.name == "spread"


async def test_a_request_about_code_that_has_none_says_so():
    assert await read("Fix my sorting", "fix") == Answer(NO_CODE)


async def test_a_new_version_of_one_function_leaves_the_others():
    other = "def twice(n):\n    return n + n\n"
    parent = result_of(await read(fenced(f"{other}\n\n{MEAN}"), "fix"))
    new = MEAN.replace("//", "/")
    spec = await read(request(f"I changed it:\n{fenced(new)}", parent=parent), "fix")
    assert spec.given.texts == {parent.work.files.main: f"{other}\n\n{new}"}


async def test_a_new_version_that_cannot_be_merged_still_leaves_the_others():
    other = "def twice(n):\n    return n + n\n"
    parent = result_of(await read(fenced(f"{other}\n\n{MEAN}\nprint(1)\nprint(2)\n"), "fix"))
    new = MEAN.replace("//", "/") + "\nprint(3)\n"
    spec = await read(request(f"I changed it:\n{fenced(new)}", parent=parent), "fix")
    assert spec.given.code == f"{other}\n\n{new}"


async def test_a_new_version_of_a_script_replaces_it_and_a_line_does_not():
    parent, new = result_of(await read(NO_COLON, "fix")), NO_COLON.replace("18", "21:")
    assert (await read(request(fenced(new), parent=parent), "fix")).given.texts == {"script.py": new}
    assert (await read(request(fenced("age = 3"), parent=parent), "change")).given.code == NO_COLON
