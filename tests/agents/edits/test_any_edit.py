"""For any file and any edit, every byte outside the edit survives, and Git applies the patch."""

import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.edits.lines import BOM
from agentcoder.agents.files import Files, diff, patch
from agentcoder.agents.models.protocol import Unusable
from tests.agents.edits.editing import edited, replacement

# The start of a file, a function's header, a statement in it, its end, and a statement outside.
BRACES = (["// head"], "function f{0}(x) {{", "  x += {0};", ["}"], "const v{0} = 'é';")
C = (["#include <a.h>"], "void f{0}(int x) {{", "    x += {0};", ["}"], 'char v{0}[] = "é";')
SHAPES = {
    "python": (["import os"], "def f{0}(x):", "    x += {0}", [], "v{0} = 'é'"),
    "javascript": BRACES,
    "typescript": BRACES,
    "c": C,
    "cpp": C,
    "rust": (["use a::b;"], "fn f{0}(x: i32) {{", "    x += {0};", ["}"], 'const V{0}: &str = "é";'),
    "go": (["package p"], "func f{0}(x int) {{", "\tx += {0}", ["}"], 'var v{0} = "é"'),
}
ENDS = st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n", " \n", "\t\r\n"]])


@st.composite
def edits(draw, name):
    """A file's lines without their ends, the rows of one function, and a row in it to change."""
    head, header, step, end, outside = SHAPES[name]
    comment, lines, functions = "#" if name == "python" else "//", [*head], []
    for number in range(draw(st.integers(1, 4))):
        lines += draw(st.lists(st.sampled_from(["", f"{comment} note", outside.format(number)]), max_size=3))
        start, steps = len(lines), []
        lines.append(header.format(number))
        for count in range(draw(st.integers(1, 4))):
            lines += draw(st.sampled_from([[], [], [""], [f"{step.partition('x')[0]}{comment} why"]]))
            steps.append(len(lines))
            lines.append(step.format(100 * number + count + 10))
        lines += end
        functions.append((range(start, len(lines)), steps))
    lines += draw(st.lists(st.sampled_from(["", f"{comment} last", outside.format(9)]), max_size=2))
    rows, steps = draw(st.sampled_from(functions))
    return lines, rows, draw(st.sampled_from(steps))


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("name", SHAPES)
@settings(max_examples=40)
@given(data=st.data())
def test_every_byte_outside_the_edit_survives(name, data):
    lines, rows, row = data.draw(edits(name))
    ends = st.sampled_from(data.draw(ENDS))
    old = [line + data.draw(ends) for line in lines]
    old[0] = data.draw(st.sampled_from(["", BOM])) + old[0]
    if lines[-1] and data.draw(st.booleans()):
        old[-1] = old[-1].rstrip("\r\n")
    changed = lines[row].replace("+=", "-=")
    new = [*lines[:row], changed, *lines[row + 1 :]]
    bare = [line for line in new if line and not line.strip().startswith(("#", "//"))]
    above, below = "".join(old[:row]), "".join(old[row + 1 :])
    usual = {end for end in ("\r\n", "\n") if any(line.endswith(end) for line in old)}
    if not any(line.endswith("\n") and not line.endswith("\r\n") for line in old):
        usual = {"\r\n"}
    expected = {above + changed + end + below for end in (usual if old[row].endswith("\n") else {""})}
    for reply in (new, bare, new[rows.start : rows.stop]):
        assert edited("".join(old), text_of(reply), name) in expected
    assert edited("".join(old), replacement(f"{lines[row]}\n", f"{changed}\n"), name) in expected


@pytest.mark.parametrize("name", SHAPES)
@settings(max_examples=40)
@given(data=st.data())
def test_a_mark_in_place_of_any_lines_loses_none(name, data):
    lines, rows, row = data.draw(edits(name))
    start = data.draw(st.integers(0, rows.stop - 1))
    stop = data.draw(st.integers(start + 1, rows.stop))
    start = start if start >= rows.start else 0  # a mark does not join two functions
    margin = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
    new = [*lines[:row], lines[row].replace("+=", "-="), *lines[row + 1 :]]
    new[start:stop] = [f"{margin}{'#' if name == 'python' else '//'} ... unchanged ..."]
    with suppress(Unusable):
        merged = iter(edited(text_of(lines), text_of(new), name).replace("-=", "+=").split("\n"))
        assert all(line in merged for line in lines if line)


TEXTS = st.lists(
    st.sampled_from(["a\n", "a\n", "b\r\n", "\n", "é", "-- x\n", "\\ y\n", BOM, "\r", "\f", " \n"]),
    max_size=14,
).map("".join)
PATHS = ["a.py", "pkg/deep/b.js", "my file.py", 'q"uo\\te.go', "größe.ts", "tab\there.py", "-dash.py"]


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from(PATHS), st.tuples(st.none() | TEXTS, TEXTS), min_size=1, max_size=4))
def test_git_applies_the_patch_and_gives_the_new_bytes(versions):
    before = Files(main="a.py", texts={path: old for path, (old, _) in versions.items() if old is not None})
    after = Files(main="a.py", texts={path: new for path, (_, new) in versions.items()})
    with tempfile.TemporaryDirectory() as folder:
        for path, text in before.texts.items():
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(text.encode())
        if change := patch(before, after):
            command = ["git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"]
            subprocess.run(command, input=change.encode(), cwd=folder, check=True)
        assert {path: Path(folder, path).read_bytes().decode() for path in after.texts} == after.texts


def test_the_diff_for_people_has_no_line_ends():
    before = Files(main="a.py", texts={"a.py": "a\r\nb"})
    assert (
        diff(before, before.having("a.py", "a\r\nc")) == "--- before\n+++ after\n@@ -1,2 +1,2 @@\n a\n-b\n+c"
    )
