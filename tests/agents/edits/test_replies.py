"""Which block is which file."""

import pytest

from agentcoder.agents.languages.fences import fenced
from agentcoder.agents.models.protocol import Unusable
from tests.agents.edits.editing import edited, replacement, replied

MEAN = "def mean(values):\n    return sum(values) // len(values)\n"
FIXED = MEAN.replace("//", "/")
TOP = "def top(values):\n    return min(values)\n"
STUB = (
    "from typing import List\n\n\ndef half(n):\n    return n / 2\n\n\n"
    'def mean(values: List):\n    """Doc."""\n'
)


def blocks(*codes):
    return "\nAnd:\n".join(code if "```" in code else fenced(code, "python") for code in codes)


@pytest.mark.parametrize(
    "reply",
    [
        FIXED,
        fenced(FIXED),
        blocks(MEAN, FIXED),
        blocks(FIXED, MEAN),
        blocks(FIXED, "print(mean([1, 2]))", fenced("1.5", "text")),
        blocks(FIXED, "from code import mean\n\ndef test_mean():\n    assert mean([1]) == 1"),
        blocks(fenced(FIXED, "python code.py"), fenced("def test_a(): pass", "python test_code.py")),
        blocks(fenced(FIXED, "python solution.py")),
        f"`Stats.mean`:\n{blocks(FIXED)}",
        blocks(
            replacement("    return sum(values) // len(values)\n", "    return sum(values) / len(values)\n")
        ),
    ],
)
def test_the_block_that_is_meant(reply):
    assert replied(MEAN, reply).texts == {"code.py": FIXED}


def test_an_edit_in_several_blocks_is_applied_whole():
    reply = blocks("import os", FIXED.replace("sum", "os.sum"), TOP.replace("min", "max"))
    new = replied(f"{MEAN}\n\n{TOP}", reply).code
    assert new == f"import os\n\n{FIXED.replace('sum', 'os.sum')}\n\n{TOP.replace('min', 'max')}"


def test_each_block_goes_to_the_file_that_it_belongs_to():
    others = {"pkg/top.py": TOP, "data.csv": "a\n"}
    reply = blocks(
        TOP.replace("min", "max"), fenced("b", "csv data.csv"), fenced("X = 1", "python pkg/new.py")
    )
    assert replied(MEAN, reply, others=others).texts == others | {
        "code.py": MEAN,
        "pkg/top.py": TOP.replace("min", "max"),
        "pkg/new.py": "X = 1\n",
    }


@pytest.mark.parametrize("path", ["../up.py", "/etc/up.py"])
def test_no_new_file_lies_outside_the_folder(path):
    assert replied(MEAN, blocks(FIXED, fenced("X = 1", f"python {path}"))).texts == {"code.py": FIXED}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Use true division.", "no fenced block"),
        ("Sorry", "no fenced block"),
        (blocks(replacement("absent\n", "x\n")), "stands 0 times"),
        (blocks(replacement("\n", "x\n")), "stands 2 times"),
        (blocks("<<<<<<< SEARCH\ndef top(values):\n=======\n"), "REPLACE"),
        (blocks(replacement(TOP, "def top(values):\n    # ... as before\n    pass\n")), "placeholder"),
        (blocks(replacement(MEAN, "")), "does not define `mean`"),
        (blocks("def mean(values):\n    return (1"), "syntax error"),
        (blocks(replacement("    return min(values)\n", "    return min(values\n")), "syntax error"),
    ],
)
def test_an_unusable_reply_is_told_why(reply, reason):
    with pytest.raises(Unusable, match=reason):
        replied(f"{MEAN}\n\n{TOP}", reply)


def test_a_replacement_is_exact_even_in_comments_and_blank_lines():
    edits = replacement("# Old.\n\n", "") + replacement("", "# New.\n")
    assert edited(f"# Old.\n\n{MEAN}", edits) == f"{MEAN}# New.\n"


@pytest.mark.parametrize(
    "code",
    [
        (
            'def mean(values):\n\ttext = """a\n  \nb"""  \n\treturn text\n'
            "def half(n): return n\nprint(mean([]))\n"
        ),
        "import statistics\n\n# ... and so on\nmean = statistics.mean\n\n\n\nhalf = lambda n: n / 2\n",
    ],
)
@pytest.mark.parametrize("stub", ["def mean(values): ...\n", "def mean(values) -> float\n"])
def test_new_code_is_taken_as_written(stub, code):
    assert edited(stub, code, edit=False) == code


def test_new_code_keeps_what_it_needs_of_the_stub():
    code = "def mean(values: List):\n    return half(sum(values))\n"
    assert edited(STUB, code, edit=False) == STUB[: STUB.index("def mean")] + code


def test_a_stub_that_comes_back_is_no_program():
    with pytest.raises(Unusable, match="no body"):
        edited(STUB, STUB, edit=False)


def test_go_without_a_package_clause_gets_one():
    code = "func twice(n int) int {\n\treturn n + n\n}\n"
    assert edited("", code, "go", edit=False) == f"package solution\n\n{code}"


def test_a_replacement_of_several_lines_lands_where_all_of_them_stand():
    old = f"{MEAN}a = 1\nb = 2\na = 1\nc = 3\nd = 4\ne = 5\n"
    edit = replacement("a = 1\nc = 3\nd = 4\ne = 5\n", "a = 1\nc = 0\nx = 0\nd = 4\ne = 0\n")
    assert edited(old, edit) == f"{MEAN}a = 1\nb = 2\na = 1\nc = 0\nx = 0\nd = 4\ne = 0\n"


def test_a_replacement_leaves_the_lack_of_a_final_newline():
    assert edited(MEAN.rstrip(), replacement("", "x = 1\n")) == f"{MEAN}x = 1"


@pytest.mark.parametrize("end", ["b\n", "b\n=======\nc\n>>>>>>> REPLACE\n"], ids=["cut off", "two dividers"])
def test_a_malformed_replacement_changes_nothing(end):
    with pytest.raises(Unusable, match="Each SEARCH"):
        edited(f"{MEAN}a\n", f"<<<<<<< SEARCH\na\n=======\n{end}")


@pytest.mark.parametrize(
    "block",
    [
        fenced(replacement("X = 1\n", "X = 2\n"), "diff"),
        *(fenced("X = 2", f"python {path}") for path in ("pkg/limits.py", "limits.py", "src/pkg/limits.py")),
    ],
)
def test_an_edit_of_another_file_goes_to_that_file_alone(block):
    others = {"pkg/limits.py": "X = 1\n"}
    assert replied(MEAN, block, others=others).texts == {"code.py": MEAN, "pkg/limits.py": "X = 2\n"}


def test_a_path_names_its_own_file_before_a_namesake():
    others = {"pkg/code.py": "X = 1\n"}
    reply = fenced("X = 2", "python pkg/code.py")
    assert replied(MEAN, reply, others=others).texts == {"code.py": MEAN, "pkg/code.py": "X = 2\n"}


@pytest.mark.parametrize(
    "reply",
    [
        blocks(FIXED.replace("sum", "max"), FIXED),
        blocks(FIXED, FIXED.replace("len(values)", "len(values")),
        blocks(fenced(FIXED, "python code.py"), FIXED.replace("sum", "max")),
        blocks(FIXED, fenced(FIXED.replace("sum", "max"), "text")),
        blocks(FIXED, "values = [1, 2]\nprint(mean(values))"),
    ],
    ids=["a plan", "broken", "not named", "no code", "a use"],
)
def test_another_block_does_not_reach_the_users_file(reply):
    assert replied(MEAN, reply).texts == {"code.py": FIXED}


@pytest.mark.parametrize(
    "other",
    [
        fenced("print(3, 'is what the script used to print before this edit was made')"),
        fenced("def test_it():\n    assert run_script().stdout.strip() == '2'", "python"),
    ],
    ids=["untagged", "a test"],
)
def test_a_longer_block_does_not_displace_a_script(other):
    assert replied("print(1)\n", blocks("print(2)", other), script=True).code == "print(2)\n"


def test_new_code_that_uses_a_constant_of_the_stub_keeps_it():
    code = "def mean(values):\n    return sum(values) / SIZE\n\nprint(mean([10]))\n"
    assert "SIZE = 10" in edited("SIZE = 10\n\ndef mean(values): ...\n", code, edit=False)
