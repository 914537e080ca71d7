"""Programs that are wrong on purpose, and what else is told from the code alone."""

import pytest

from agentcoder.agents.languages import LANGUAGES, effects
from agentcoder.agents.languages.mutation import fingerprint, hollows, mutants, renamed

PYTHON = LANGUAGES["python"]


@pytest.mark.parametrize(
    ("name", "frame", "line", "changed"),
    [
        (
            "python",
            "def f(a: Literal[1]):\n  {}\n  raise E(1)",
            "return a not in b or -a",
            "return a in b or -a|return a not in b and -a|return a not in b or a",
        ),
        ("python", "if __name__ == '__main__':\n  {}", "a.sort()", "pass"),
        (
            "python",
            "def f(a):\n  {}",
            "return max(a) is not None",
            "return min(a) is not None|return max(a) is None",
        ),
        (
            "javascript",
            "function f(a) {{\n  {}\n}}",
            "return !a && '1 < 2';",
            "return a && '1 < 2';|return !a || '1 < 2';",
        ),
        ("typescript", "function f(a: Array<1>) {{\n  {}\n}}", "a += 1;", "a -= 1;|a += 2;"),
        ("go", "func f(a [2]int) {{\n  {}\n}}", "for i < n { i++ }", "for i <= n { i++ }|for i < n { i-- }"),
        ("c", "int f(int a[2]) {{\n  {}\n}}", "a *= 2;", "a += 2;|a *= 3;"),
        ("cpp", "void f() {{\n  {}\n}}", "cout << a + b;", "cout << a - b;"),
        ("java", "void f() {{\n  {}\n}}", 'a.add("b" + Math.min(c));', ';|a.add("b" + Math.max(c));'),
        (
            "rust",
            "fn f() {{\n  {}\n}}",
            "for i in a..b { g(); }",
            "for i in a..=b { g(); }|for i in a..b { ; }",
        ),
    ],
)
def test_a_mutant_has_one_small_fault_in_the_logic(name, frame, line, changed):
    found = mutants(frame.format(line), LANGUAGES[name], range(9), 9)
    lines = changed.replace("||", "OR").split("|")
    assert sorted(found) == sorted((2, frame.format(one.replace("OR", "||"))) for one in lines)


def test_each_line_that_is_asked_for_gets_a_mutant_before_any_gets_two():
    found = mutants("a = 1 + 2\n" * 5, PYTHON, {1, 2, 4}, 3)
    assert sorted(line for line, _ in found) == [1, 2, 4]


def test_hollow_code_keeps_what_it_needs_to_load():
    code = "try:\n  import a\nexcept E:\n  a = 1\ndef f():\n  return a\nT = f()\nU = T[0]\nprint(U)\n"
    assert hollows(code, PYTHON)[0] == code.replace("return a", "return None").replace(
        "f()\nU = T[0]\nprint(U)", "None\nU = None\n"
    )


@pytest.mark.parametrize(
    ("name", "code", "same", "other"),
    [
        (
            "python",
            "def f():\n  return 'a'",
            'def f( ):\n    """Doc."""\n    return "a"  # A',
            "def f():\n  return 'a '",
        ),
        ("python", "if a:\n  b\n  c", "if a:\n\tb\n\n\tc", "if a:\n  b\nc"),
        ("javascript", "f('a', 1)", '/* A */ f("a", 1,);', "f('a', 2)"),
        ("go", 'func f() { g("a") }', '// F.\nfunc f() {\n\tg("a")\n}', 'func f() { g("b") }'),
    ],
)
def test_a_fingerprint_ignores_only_layout_and_remarks(name, code, same, other):
    first, second, third = (fingerprint(one, LANGUAGES[name]) for one in (code, same, other))
    assert first == second != third


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("python", "class A:\n  def f(self): ...\ndef @(n):\n  return @(a.f, 'f', f=1)"),
        ("javascript", "const @ = (a) => a.f({ f: '.f' }, @);\nexport { @ };"),
        ("go", "func @(a T) { a.f(@) }"),
    ],
)
def test_a_new_name_spares_members_and_strings(name, code):
    assert renamed(code.replace("@", "f"), "f", "g", LANGUAGES[name]) == code.replace("@", "g")


@pytest.mark.parametrize(
    ("name", "code", "found"),
    [
        ("python", "def f():\n  import os, requests\n  os.remove(a)", (effects.NETWORK, effects.DELETES)),
        ("python", "open(a, 'w')", (effects.WRITES,)),
        ("python", "# eval(a)\nopen(a); b.remove(1); print('import socket')", ()),
        ("javascript", "require('node:child_process'); await fetch(a);", (effects.NETWORK, effects.PROGRAMS)),
        ("typescript", "import fs from 'fs'; fs.writeFileSync(a, b);", (effects.WRITES,)),
        (
            "go",
            'import (\n"os"\n"os/exec"\n)\nfunc f() { os.RemoveAll(a) }',
            (effects.PROGRAMS, effects.DELETES),
        ),
    ],
)
def test_effects(name, code, found):
    assert effects.effects(code, LANGUAGES[name]) == found


def test_stand_ins_are_what_tests_fake_but_for_input():
    tests = ['patch("requests.get"); patch("builtins.input")', 't.mock.method(globalThis, "fetch")']
    assert effects.stand_ins(tests) == ("requests.get", "fetch")
