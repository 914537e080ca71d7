"""Replies that leave code out, and replies that mean what they say."""

import pytest

from agentcoder.agents.edits.lines import in_place
from agentcoder.agents.models.protocol import Unusable
from tests.agents.edits.editing import edited

MEAN = "def mean(values):\n    return sum(values) // len(values)\n"
FIXED = MEAN.replace("//", "/")
SPREAD = '''\
# The distance between the ends.
def spread(values):
    """Never negative."""
    low = min(values)  # may be negative
    high = max(values)

    # An empty list has raised by now.
    width = high - low
    return width
'''
STACK = '''\
class Stack:
    """Last in, first out."""

    limit = 10

    def __init__(self):
        self.items = []

    # Never grows past the limit.
    def push(self, item):
        self.items.insert(0, item)

    @property
    def top(self):
        return self.items[-1]
'''
HEAD = '#!/usr/bin/env python\n"""Statistics."""\n\nimport math\nfrom typing import Dict, List\n'
TAIL = "unit: Dict = {}\nprint(mean([1, 2]), math.pi)\n# The end.\n"
PYTHON = "\n\n".join([HEAD, MEAN, SPREAD, STACK, TAIL])
GUESS = """\
import random

secret = random.randint(1, 10)
print("Welcome")
guess = input("guess a number 1-10: ")
if guess == secret:
    print("you win")
print("Bye")
"""
JS = """\
"use strict";
const fs = require("fs");

/** The root of a word. */
function stem(word) {
  // Plurals only.
  return word.slice(0, -2);
}

class Shelf {
  size = 0;

  add(word) {
    this.size += 2;
  }

  save(path) {
    const text = String(this.size);
    fs.writeFileSync(path, text);
  }
}

module.exports = { stem, Shelf };
"""
STEM = "function stem(word) {\n  return word.slice(0, -1);\n}\n"
TS = JS.replace('"use strict";\nconst fs = require("fs");', 'import fs from "node:fs";').replace(
    "module.exports =", "export"
)
GO = """\
// Package shop counts.
package shop

import (
\t"fmt"
\t"sort"
)

type Cart struct{ items []int }

// Total adds up.
func (c Cart) Total() int {
\treturn len(c.items) + 1
}

func (c Cart) Label() string {
\tsort.Ints(c.items)
\treturn fmt.Sprint(c.items)
}
"""
TOTAL = "func (c Cart) Total() int {\n\treturn len(c.items)\n}\n"


def cut(text, *parts):
    for part in parts:
        assert part in text
        text = text.replace(part, "")
    return text


@pytest.mark.parametrize(
    "reply",
    [
        PYTHON.replace("//", "/"),
        FIXED,
        f"# ... existing code ...\n{FIXED}\n# ... rest unchanged ...",
        f"...\n\n{FIXED}\n...",
        f"{FIXED}\ndef spread(values):\n    # ... unchanged ...\n    pass",
        f"{FIXED}\ndef spread(values):\n    pass  # wie zuvor",
        f"{FIXED}\ndef spread(values): ...",
        f'{FIXED}\ndef spread(values):\n    """Never negative."""\n    ...',
        f"{FIXED}\ndef spread(values):\n    low = min(values)\n    # ... the rest is the same",
        f"{FIXED}\nclass Stack:\n    ...",
        f"{FIXED}\nclass Stack:\n    # unchanged\n    pass",
        f"{FIXED}\nclass Stack: pass",
        f"from typing import List\n\n{FIXED}",
        f"{SPREAD}\n{FIXED}",
        FIXED.replace("    ", "\t"),
        cut(PYTHON.replace("//", "/"), "import math\n", TAIL),
        cut(PYTHON.replace("//", "/"), '    """Never negative."""\n', "  # may be negative", "# The end.\n"),
        cut(
            PYTHON.replace("//", "/"), "\n    # An empty list has raised by now.\n", "#!/usr/bin/env python\n"
        ),
        cut(PYTHON.replace("//", "/"), "# The distance between the ends.\n", '"""Statistics."""\n'),
        PYTHON.replace("//", "/").replace("\n\n\n", "\n\n"),
    ],
)
def test_whatever_a_reply_leaves_out_one_line_differs(reply):
    assert edited(PYTHON, reply) == PYTHON.replace("//", "/")


@pytest.mark.parametrize(
    ("name", "old", "reply", "was", "now"),
    [
        (
            "python",
            PYTHON,
            "class Stack:\n    def push(self, item):\n        self.items.append(item)",
            "insert(0, ",
            "append(",
        ),
        (
            "python",
            PYTHON,
            "class Stack:\n  ...\n  def push(self, item):\n    self.items.append(item)",
            "insert(0, ",
            "append(",
        ),
        ("python", PYTHON, "class Stack:\n    limit = 20", "10", "20"),
        (
            "python",
            GUESS,
            'guess = int(input("guess a number 1-10: "))',
            'input("guess a number 1-10: ")',
            'int(input("guess a number 1-10: "))',
        ),
        ("python", GUESS, 'print("Welcome!")', "Welcome", "Welcome!"),
        ("python", "a = 1; b = 2\nprint(a)\n", "a = 1; b = 3", "2", "3"),
        ("javascript", JS, STEM, "-2", "-1"),
        ("javascript", JS, f"{STEM}\nclass Shelf {{ /* ... */ }}", "-2", "-1"),
        ("javascript", JS, f"{STEM}\nclass Shelf {{\n  // ... unchanged\n}}", "-2", "-1"),
        (
            "javascript",
            JS,
            "class Shelf {\n  add(word) {\n    this.size += 1;\n  }\n  // ...\n}",
            "+= 2",
            "+= 1",
        ),
        (
            "javascript",
            JS,
            "class Shelf {\n  add(word) {\n    this.size += 1;\n  }\n  save(path) {}\n}",
            "+= 2",
            "+= 1",
        ),
        ("typescript", TS, STEM, "-2", "-1"),
        ("typescript", TS, "class Shelf {\n  size = 1;\n}", "= 0", "= 1"),
        ("go", GO, TOTAL, " + 1", ""),
        (
            "go",
            GO,
            f"package shop\n\n{TOTAL}\nfunc (c Cart) Label() string {{\n\t// unchanged\n}}",
            " + 1",
            "",
        ),
        ("go", GO, f'package shop\n\nimport "fmt"\n\n{TOTAL}', " + 1", ""),
    ],
)
def test_a_part_of_the_file_goes_to_its_place(name, old, reply, was, now):
    assert edited(old, reply, name) == old.replace(was, now)


@pytest.mark.parametrize(
    ("name", "old", "reply"),
    [
        ("python", PYTHON, "return sum(values) / len(values)"),
        ("python", PYTHON, f"{FIXED}\nhigh = max(values) + 1"),
        ("python", PYTHON, "def push(self, item):\n    self.items.append(item)"),
        ("python", PYTHON, "def spread(values, unit):\n    ...  # unchanged"),
        ("python", PYTHON, "def spread(values):\n    raise NotImplementedError"),
        ("python", PYTHON, "def spread(values):\n    # ... as before\n    return abs(width)"),
        ("python", PYTHON, "def spread(values):\n    low = min(values)\n    # ...\n\n    return abs(width)"),
        ("python", PYTHON, "def spread(values):\n    # wie zuvor\n    return None"),
        ("python", f"SIZES = [1, 2, 3, 4, 5]\n\n{MEAN}", f"SIZES = [1, 2, ...]\n\n{FIXED}"),
        ("python", GUESS, 'print("you won")'),
        ("python", GUESS, cut(GUESS, 'print("Welcome")\n')),
        ("python", GUESS, 'secret = 7\nimport os\nos.system("clear")'),
        ("python", "x = 1\nprint(x)\nx = 2\nprint(x)\n", "x = 3"),
        ("python", GUESS.replace("secret:", "secret"), 'if guess == secret:\n    print("you win")'),
        ("javascript", JS, "add(word) {\n  this.size += 1;\n}"),
        ("javascript", JS, "class Shelf { add(word) { this.size += 1; } }"),
        ("javascript", JS, f"export {STEM}"),
        ("javascript", JS, f"{STEM}\nmodule.exports = {{ stem }};"),
        ("javascript", "function stem(word) {\n  return word;\n}\n", f"export {STEM}"),
        (
            "javascript",
            "const api = {\n  get() { return 1; },\n  put() { return 2; },\n};\n",
            "const api = {\n  get() { return 3; },\n};",
        ),
        ("typescript", f"export {STEM}\nexport const size = 1;\n", STEM),
        ("go", GO, f"package main\n\n{TOTAL}"),
        ("go", GO, 'func (c Cart) Label() string {\n\t// unchanged\n\treturn ""\n}'),
    ],
)
def test_a_reply_whose_meaning_is_in_doubt_is_sent_back(name, old, reply):
    with pytest.raises(Unusable):
        edited(old, reply, name)


MEDIAN = "def median(values):\n    return sorted(values)[len(values) // 2]\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "removes"),
    [
        ("python", PYTHON, cut(PYTHON, "    high = max(values)\n"), ""),
        (
            "python",
            PYTHON,
            cut(PYTHON, "    # An empty list has raised by now.\n    width = high - low\n"),
            "",
        ),
        ("python", PYTHON, PYTHON.replace("Never negative.", "How far apart the values lie."), ""),
        ("python", PYTHON, PYTHON.replace("may be negative", "the least"), ""),
        ("python", PYTHON, PYTHON.replace("between the ends", "between both ends"), ""),
        (
            "python",
            PYTHON,
            PYTHON.replace("    low =", "    values = list(values)\n    # Once.\n    low ="),
            "",
        ),
        ("python", PYTHON, PYTHON.replace("    width = high - low\n", "    # width = high - low\n"), ""),
        ("python", PYTHON, PYTHON.replace("spread", "extent"), ""),
        ("python", PYTHON, PYTHON.replace("push", "add"), ""),
        ("python", PYTHON, PYTHON.replace("spread", "extent").replace("low", "least"), "spread"),
        ("python", PYTHON, "\n\n".join([HEAD, SPREAD, STACK, MEAN, TAIL]), ""),
        ("python", PYTHON, "\n\n".join([HEAD, MEAN, MEDIAN, SPREAD, STACK, TAIL]), ""),
        ("python", PYTHON, "\n\n".join([HEAD, MEAN, STACK, TAIL]), "`def spread(values):`"),
        ("python", PYTHON, "\n\n".join([HEAD, MEAN, TAIL]), "spread and the class Stack (unused)"),
        ("python", PYTHON, PYTHON.replace(STACK[STACK.index("\n    @") :], ""), "Stack.top"),
        (
            "python",
            PYTHON,
            cut(PYTHON, "import math\n", "print(mean([1, 2]), math.pi)\n"),
            "print(mean([1, 2]), math.pi)",
        ),
        ("python", PYTHON, cut(PYTHON, ", List"), "List"),
        ("python", PYTHON, cut(PYTHON, "# The end.\n"), "# The end."),
        ("python", MEAN.replace("    ", "\t"), MEAN, ""),
        ("python", GUESS, cut(GUESS, 'print("Welcome")\n'), 'print("Welcome")'),
        ("python", GUESS, GUESS.replace('print("Bye")', 'else:\n    print("no")\nprint("Bye")'), ""),
        ("python", GUESS.replace("secret:", "secret"), GUESS, ""),
        (
            "python",
            "x = 1\nprint(x)\n",
            'def main():\n    x = 1\n    print(x)\n\n\nif __name__ == "__main__":\n    main()\n',
            "",
        ),
        (
            "python",
            "n = int(input())\nprint(n * n)\n",
            "def square(n):\n    return n * n\n\n\nprint(square(int(input())))\n",
            "",
        ),
        ("python", "greet()\n\ndef greet():\n    print(1)\n", "def greet():\n    print(1)\n\ngreet()\n", ""),
        (
            "python",
            "def f():\n    try:\n        g()\n    except OSError:\n        print(1)\n",
            "def f():\n    try:\n        g()\n    except OSError:\n        pass\n",
            "",
        ),
        ("javascript", JS, JS.replace("Shelf", "Rack"), ""),
        ("javascript", JS, JS.replace("The root of a word.", "Drops an ending."), ""),
        ("javascript", JS, cut(JS, "    const text = String(this.size);\n"), ""),
        ("javascript", JS, JS.replace("(this.size)", "([...this.size])"), ""),
        ("javascript", f"{STEM}module.exports = stem;\n", f"export default {STEM}", "module.exports = stem;"),
        ("typescript", TS, TS.replace("stem(word)", "stem(word: string): string"), ""),
        ("go", GO, cut(GO, '\t"sort"\n', "\tsort.Ints(c.items)\n"), ""),
        ("go", GO.replace('"fmt"', '"fmt"\n\t"os"'), GO, ""),
        ("go", GO, GO.replace("Label", "String"), ""),
        ("go", GO, GO.replace(f"// Total adds up.\n{TOTAL}\n".replace("items)", "items) + 1"), ""), "Total"),
    ],
)
def test_a_real_edit_goes_through(name, old, new, removes):
    assert new != old
    assert edited(old, new, name, removes=removes, entry="mean stem Cart") == new


@pytest.mark.parametrize(
    ("name", "old", "reply", "new"),
    [
        ("python", PYTHON, MEDIAN, "\n\n".join([HEAD, MEAN, SPREAD, STACK, MEDIAN, TAIL])),
        ("python", PYTHON, MEDIAN + "\n\n" + SPREAD, "\n\n".join([HEAD, MEAN, MEDIAN, SPREAD, STACK, TAIL])),
        ("python", PYTHON, f"import os\n\n{SPREAD}", PYTHON.replace("List\n", "List\nimport os\n")),
        (
            "python",
            PYTHON,
            f"from typing import Any\n\n{SPREAD}",
            PYTHON.replace("List\n", "List\nfrom typing import Any\n"),
        ),
        ("python", f"{MEAN}\n\n{MEDIAN}", f"import os\n\n\n{MEDIAN}", f"import os\n\n\n{MEAN}\n\n{MEDIAN}"),
        ("python", STACK, "class Stack:\n    size = 10", STACK.replace("[-1]\n", "[-1]\n\n    size = 10\n")),
        (
            "python",
            STACK,
            "class Stack:\n    def pop(self):\n        return 1",
            f"{STACK}\n    def pop(self):\n        return 1\n",
        ),
        (
            "go",
            GO,
            'import (\n\t"fmt"\n\t"os"\n)\n\nfunc Show() { fmt.Fprint(os.Stderr) }',
            GO.replace('"\n)\n', '"\n)\nimport "os"\n') + "\nfunc Show() { fmt.Fprint(os.Stderr) }\n",
        ),
    ],
)
def test_what_a_reply_adds_replaces_nothing(name, old, reply, new):
    assert edited(old, reply, name) == new


def test_a_removed_statement_does_not_take_the_names_that_it_uses():
    old = f"{MEAN}\n\n{MEDIAN}\n\nprint(median([1]), mean([1]))\n"
    assert edited(old, FIXED, removes="print(median([1]), mean([1]))") == f"{FIXED}\n\n{MEDIAN}"


def test_a_comment_on_a_changed_line_stays():
    old = (
        'def mean(values):\n    """The average."""\n    # Never empty.\n'
        "    return sum(values) // len(values)\n"
    )
    assert edited(old, FIXED) == old.replace("//", "/")
    old = old.replace("len(values)", "len(values)  # not the median")
    assert edited(old, FIXED) == old.replace("//", "/")


def test_a_go_file_pasted_with_spaces_keeps_them():
    old = GO.replace("\t", "    ")
    assert edited(old, GO.replace(" + 1", ""), "go") == old.replace(" + 1", "")


def f(*body):
    return "def f(x):\n" + "".join(f"    {line}\n" if line else "\n" for line in body)


DOC = '"""Says."""'


@pytest.mark.parametrize(
    ("old", "reply", "new"),
    [
        (f(DOC, "return x"), f("# Twice.", "return 2 * x"), f(DOC, "# Twice.", "return 2 * x")),
        (f(DOC, "x += 1", "return x"), f("return x"), f(DOC, "return x")),
        (f("# Why.", "return x"), f("y = x", "return y"), f("# Why.", "y = x", "return y")),
        (
            f("y = 1", "# Why.", "return x"),
            f("y = 2", "z = 3", "return x"),
            f("y = 2", "z = 3", "# Why.", "return x"),
        ),
        (
            f("y = 1", "# Why.", "return x"),
            f("y = 1", "z = 3", "return x"),
            f("y = 1", "# Why.", "z = 3", "return x"),
        ),
        (f("y = 1", "# Why.", "return x"), f("y = 1", "", "return x"), f("y = 1", "# Why.", "return x")),
        (f("y = 1", "", "return x"), f("y = 1", "return x"), f("y = 1", "", "return x")),
        (f("y = 1", "", "return x"), f("y = 2", "return y"), f("y = 2", "", "return y")),
        (f("# Why.", "return x"), f("return y  # Why not."), f("# Why.", "return y  # Why not.")),
        (f("y = 1  # Why.", "return x"), f("y = 1  # unchanged", "return y"), f("y = 1  # Why.", "return y")),
        (f("y = 1  # Why.", "return x"), f("y = 2  # Two.", "return x"), None),
        (f("# Why.", "y = 1", "return x"), f("y = 1", "# Why.", "return x"), None),
        (
            f("# Other code is slower.", "y = 1", "return x"),
            f("y = 1", "# Other code is slower.", "return y"),
            None,
        ),
        (f("a()", "b()", "c()", "return x"), f("# a()", "# b()", "# c()", "return x"), None),
        (f("a()", "b()", "return x"), f("# Not needed.", "return x"), None),
        (f("a()", "b()", "c()", "return x"), f("return x"), None),
        (f("return x[..., 10]"), f("return x[..., 1]"), None),
        (
            "def f(x):\n\treturn x\n",
            f('y = """', 'a"""', "return y"),
            'def f(x):\n\ty = """\n    a"""\n\treturn y\n',
        ),
        (f('y = """a', "", 'b"""', "return y"), f('y = """a', 'b"""', "return y"), None),
        (f("return x") + "\n\n", f("return -x"), f("return -x") + "\n\n"),
    ],
)
def test_remarks_blank_lines_and_strings_inside_a_changed_function(old, reply, new):
    assert edited(old, reply) == (new or reply)


@pytest.mark.parametrize(
    ("old", "reply"),
    [
        (f("a()", "b()", "c()", "return x"), f("# a()", "# und so weiter", "return x")),
        (f("a()", "return x"), f("b()  # the rest of it", "return x")),
        (f("a()", "b()", "return x"), f("c()", "...", "return x")),
    ],
)
def test_a_remark_that_may_stand_for_lost_lines_is_sent_back(old, reply):
    with pytest.raises(Unusable, match="placeholder"):
        edited(old, reply)


SCRIPT = 'name = input()\nsave(name, backup, folder)\nprint("Hello", name)\n'


@pytest.mark.parametrize(
    ("old", "reply"),
    [
        (SCRIPT, 'name = input()\nprint("Hello", name)\nfor letter in name:\n    show(letter)'),
        (SCRIPT, 'def main():\n    who = input()\n    print("Hello", who)\n\nmain()'),
        ("a = 1\nb = 2\nprint(a, b)\n", "a = 5\nprint(a, b)"),
        ("a = 1\nb = 2\nc = 3\n", "show(a, b, c)"),
    ],
)
def test_a_script_loses_no_statement_that_its_new_code_does_not_take_up(old, reply):
    with pytest.raises(Unusable):
        edited(old, reply, script=True)


@pytest.mark.parametrize(
    ("old", "reply", "new"),
    [
        (f"{MEAN}\nif a:\n    b()\n", f"{MEAN}\nwhile x:\n    y()\n    z()\n    if a:\n        b()\n", None),
        (
            f"{MEAN}\nif a:\n    b()\n",
            f"{MEAN}\ndef g():\n    b()\n",
            f"{MEAN}\ndef g():\n    b()\n\nif a:\n    b()\n",
        ),
        (f"a = 1\nb = 2\nc = 3\n{MEAN}", "a = 5\nc = 3\n", f"a = 5\nb = 2\nc = 3\n{MEAN}"),
        (f"{MEAN}\nfirst()\nlast(1, 2)\n", f"{MEAN}\nlast(1, 2)\nfirst()\n", None),
        (f"{MEAN}\nshow(a, 1)\n", f"{MEAN}\nshow(a, 2)\nshow(a, 3)\n", None),
        (f"a = 1; b = 2\n{MEAN}", f"{FIXED}", f"a = 1; b = 2\n{FIXED}"),
        (
            f"import os\n\n{MEAN}\n# One.\n# Two.\n",
            f"{FIXED}\n# One.\n",
            f"import os\n\n{FIXED}\n# One.\n# Two.\n",
        ),
    ],
)
def test_statements_are_neither_lost_nor_doubled(old, reply, new):
    assert edited(old, reply) == (new or reply)


def test_a_new_function_with_the_shape_of_an_old_one_is_no_renaming():
    old = f"def one():\n    return 1\n\n\n{MEAN}"
    assert "def one()" in edited(old, "def unit():\n    return 1", entry="mean")


def test_lines_that_differ_only_in_their_ends_stay_between_changes_that_move_them():
    assert in_place(["a\n", "b \r\n", "c\n"], ["x\n", "y\n", "b\n", "z\n"]) == ["x\n", "y\n", "b \r\n", "z\n"]


@pytest.mark.parametrize(
    ("name", "line", "body"),
    [
        ("python", "from {} import *", MEAN),
        ("python", "import pkg.{}", MEAN),
        ("javascript", "import '{}';", f"export {STEM}"),
        ("go", 'import _ "{}"', "func One() int { return 1 }\n"),
    ],
)
@pytest.mark.parametrize("other", ["b", "b.a"])
def test_an_import_without_a_name_gives_way_to_another_only_if_it_is_said_to(name, line, body, other):
    old, new = ("package p\n\n" * (name == "go") + f"{line.format(one)}\n\n{body}" for one in ("a", other))
    with pytest.raises(Unusable, match="lacks"):
        edited(old, new, name)
    assert edited(old, new, name, removes=line.format("a")) == new


@pytest.mark.parametrize(
    ("name", "was", "now", "body"),
    [
        ("python", "import pkg.a", "import pkg.a, os", MEAN),
        ("javascript", "import './a/b.css';", 'import "./a/b.css"', f"export {STEM}"),
        ("go", 'package p\nimport _ "a"', 'package p\nimport (\n\t_ "a"\n)', "func One() int { return 1 }\n"),
    ],
)
def test_an_import_without_a_name_may_be_written_in_another_way(name, was, now, body):
    assert edited(f"{was}\n\n{body}", f"{now}\n\n{body}", name) == f"{now}\n\n{body}"


def test_an_import_that_a_reply_shortens_keeps_just_what_is_still_used():
    old = f"from m import a, b, c\n\n{f('return a + b')}\nprint(c)\n"
    new = edited(old, f"from m import a\n\n{f('return a')}")
    assert new == f"from m import a\nfrom m import c\n\n{f('return a')}\nprint(c)\n"


@pytest.mark.parametrize(
    ("name", "old", "reply"),
    [
        ("python", PYTHON, "cleanup(7)"),
        ("python", f"a = 1; b = 2\n\n{MEAN}", f"b = 2\n\n{FIXED}"),
        ("python", PYTHON, "import math\ncleanup(7)"),
        ("python", "class A:\n    def m(s): return 1\n    def n(s): return 2\n", "class A: m = lambda s: 2"),
        (
            "javascript",
            "class A {\n  m() { return 1; }\n  n() { return 2; }\n}\n",
            "class A { m() { return 2; } }",
        ),
    ],
)
def test_a_fragment_is_not_guessed_at(name, old, reply):
    with pytest.raises(Unusable):
        edited(old, reply, name)


@pytest.mark.parametrize(
    ("name", "old", "reply", "kept"),
    [
        (
            "python",
            f"# One.\n# Two.\n\n{MEAN}",
            FIXED.replace("    return", "    # One.\n    return"),
            "# Two.",
        ),
        ("python", f(DOC, "return x"), f("x += 1  # the rest of it is even", "return x"), "x += 1"),
        ("python", f(DOC, "y = 1", "return x"), f("# Now two.", "y = 2", "return x"), DOC),
        (
            "javascript",
            "class A {\n  m() { return 1; }\n  n() { return 2; } }\n",
            "class A {\n  m() { return 3; }\n  n() { return 2; }\n}",
            "3",
        ),
    ],
)
def test_what_stands_beside_a_change_is_not_lost(name, old, reply, kept):
    assert kept in edited(old, reply, name)


def test_a_query_is_replaced_below_the_users_tables():
    old = "-- Mine.\nCREATE TABLE t (n INT);\nINSERT INTO t VALUES (1);\n\nSELECT n FROM t;\n"
    query = "WITH u AS (SELECT 2 * n AS m FROM t WHERE n > 0)\nSELECT MAX(m) FROM u;"
    assert edited(old, query, "sql", script=True) == old.replace("SELECT n FROM t;", query)


@pytest.mark.parametrize(
    ("name", "was", "now", "removes"),
    [
        ("python", "a = 1; b = 2", "b = 2", "a"),
        ("python", "setup(); b = 2", "b = 2", "`setup()`"),
        ("python", "setup(); show(1, 2, 3)", "show(1, 2, 3)", "`setup(); show(1, 2, 3)`"),
        ("python", "a, b = 1, 2", "b = 2", "a"),
        ("python", "class P:\n    a, b = 1, 2", "class P:\n    b = 2", "P.a"),
        ("javascript", "const { a, b } = require('m');", "const { b } = require('m');", "a"),
        ("go", "package p\n\nconst (\n\tA = 1\n\tB = 2\n)", "package p\n\nconst (\n\tB = 3\n\tC = 4\n)", "A"),
    ],
)
def test_a_part_of_a_line_or_of_a_declaration_goes_only_if_it_is_said_to(name, was, now, removes):
    body = {"python": MEAN, "javascript": STEM, "go": "func One() int { return 1 }\n"}[name]
    old, new = f"{was}\n\n{body}", f"{now}\n\n{body}"
    with pytest.raises(Unusable, match="REMOVES"):
        edited(old, new, name)
    assert edited(old, new, name, removes=removes) == new


@pytest.mark.parametrize("line", ["a = 1; b = 2", "setup(); b = 2", "import sys; read = sys.stdin.read"])
def test_the_statements_on_a_line_may_be_given_a_line_each(line):
    new = line.replace("; ", "\n") + f"\n\n{MEAN}"
    assert edited(f"{line}\n\n{MEAN}", new) == new


def test_a_mark_stands_for_the_other_names_of_a_declaration():
    old = GO + "\nconst (\n\tA = 1\n\tB = 2\n)\n"
    reply = "const (\n\t// ... unchanged\n\tB = 2\n\tC = 3\n)"
    assert edited(old, reply, "go") == old.replace("B = 2", "B = 2\n\tC = 3")


@pytest.mark.parametrize("imports", ["", "import os\n\n"])
def test_a_statement_on_the_line_of_an_import_does_not_go_with_it(imports):
    old = f"import os; setup()\n\n{f('return os.sep')}"
    assert "setup()" in edited(old, imports + f("return x"))


@pytest.mark.parametrize(
    ("old", "reply"),
    [
        (f"SIZES = [\n        1,\n]\n\n{MEAN}", FIXED),
        (f"{MEAN}\n\n{MEDIAN}\n\n{SPREAD}", f"{SPREAD}\n\n{FIXED}"),
        (f"# Mine.\n{MEDIAN}\n\n{MEAN}", f"# Mine.\n{FIXED}"),
    ],
    ids=["indentation", "order", "comments"],
)
def test_a_part_of_the_file_leaves_the_layout_of_the_whole(old, reply):
    assert edited(old, reply) == old.replace(MEAN, FIXED)


def test_a_function_that_nothing_calls_does_not_take_the_place_of_a_script():
    old = "who = input()\nprint(who)\n"
    assert old in edited(old, "def main():\n    print(who := input())", script=True)
