import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcoder.agents.languages.fences import blocks, fenced, prose
from agentcoder.agents.languages.text import straighten

INNER = 'DOC = """\n```sh\nls\n```\n"""'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"```python\n{INNER}\n```", [("python", INNER)]),
        ("```Python\na = 1\n```\nand\n```sh\nls\n```", [("python", "a = 1"), ("sh", "ls")]),
        ("Here: ```py\na = 1", [("py", "a = 1")]),
        ("```python\na = 1\n```python\nb = 2\n```", [("python", "a = 1"), ("python", "b = 2")]),
        ("fix ```if n < 2: print(n)``` please", [("", "if n < 2: print(n)")]),
        ("```def f():\n    return 1```", [("", "def f():\n    return 1")]),
        ("```python def f(): pass```", [("python", "def f(): pass")]),
        ("1. Step\n   ```js\n   if (a)\n     b()\n   ```", [("js", "if (a)\n  b()")]),
        ("````md\n```js\na\n```\n````", [("md", "```js\na\n```")]),
        ("~~~go\nvar a int\n~~~", [("go", "var a int")]),
        ('```\nx = "```"\n# strip ``` here\n```', [("", 'x = "```"\n# strip ``` here')]),
        ("```js\ns.split(/```/);\n```", [("js", "s.split(/```/);")]),
        ('```py\n"""open\n```\nso\n```py\n"""b"""\n```', [("py", '"""open'), ("py", '"""b"""')]),
    ],
)
def test_blocks(text, expected):
    assert [(block.tag, block.code) for block in blocks(text)] == expected


@pytest.mark.parametrize(
    ("opening", "path"),
    [
        ("```python pkg/a.py", "pkg/a.py"),
        ("```python:a.py", "a.py"),
        ('```python title="a b.py"', "a b.py"),
        ("```python my file (1).py", "my file (1).py"),
        ("**File: `a.py`**\n\n```python", "a.py"),
        ("I changed a.py\n```python", ""),
    ],
)
def test_a_block_may_name_its_file(opening, path):
    assert [(block.path, block.code) for block in blocks(f"{opening}\na = 1\n```")] == [(path, "a = 1")]


def test_prose_is_what_stands_outside():
    assert prose(f"Before.\n```python\n{INNER}\n```\nAfter.") == "Before.\n\nAfter."


CODE = st.lists(st.sampled_from([*"a`~\n #'\"\\", "```", '"""', "```py\n", "\n  \n"])).map("".join)


@given(st.lists(CODE.map(lambda code: f"x{code}".rstrip()), min_size=1, max_size=4))
def test_any_code_comes_back_out_of_its_fence(codes):
    text = "\nand\n".join(fenced(code, "python") for code in codes)
    assert [block.code for block in blocks(text)] == codes


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("print(‘a < b’, “c”)", "print('a < b', \"c\")"),
        ('say("it’s “fine”")', 'say("it’s “fine”")'),
        ("x\u00a0=\u00a0−1  # don’t", "x = -1  # don’t"),
        ("“““Doc “a”.”””", '"""Doc “a”."""'),
        ("\ufeffa = f“{b}”\r\n", 'a = f"{b}"\n'),
    ],
)
def test_only_delimiters_are_straightened(typed, meant):
    assert straighten(typed) == meant
