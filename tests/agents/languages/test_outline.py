"""The outline is all that the test designer sees of the code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.outline import interface_of, outline, script_interface, waits_for_input

JS = (
    ["function f(a) {\n@\n}", "const g = (a) => {\n@\n};", "class A {\n  m(a) {\n  @\n  }\n}"],
    [
        *("a = secret(a);", "const T = secret;", "// secret", "return `secret\nsecret`;"),
        *("if (secret) {\n  secret();\n}", "function secret() { return 1; }", "const secret = () => 1;"),
    ],
)
C_STEPS = [
    *("a = secret(a);", "int T = secret;", "// secret", "/* secret */", 'puts("secret");'),
    *("if (secret) {\n  secret();\n}", "secret(a);", "int secret(int);", "return secret;"),
]
# Definitions with @ for a body, and statements for a body. Each line of those holds the word "secret".
PARTS = {
    "python": (
        ["def f(a: T):\n@", 'async def g(a):\n  """Doc."""\n@', "class A:\n  def m(self, a):\n  @"],
        [
            *("a = secret(a)", "T = secret", "# secret", "return 'secret' + a", "secret: int = 1"),
            *("if secret:\n  secret()", "def secret(): return 1", "class secret: x = 1"),
        ],
    ),
    "javascript": JS,
    "typescript": ([*JS[0], "export function h(a: T): T {\n@\n}"], [*JS[1], "type secret = 1;"]),
    "shell": (
        ["f() {\n@\n}", "function g {\n@\n}"],
        [
            'echo "$secret" | secret',
            "local a=secret",
            "# secret",
            "if secret; then\n  secret\nfi",
            "secret() { :; }",
        ],
    ),
    "c": (["int f(T a) {\n@\n}", "static char *g(void)\n{\n@\n}"], [*C_STEPS, "struct secret { int a; };"]),
    "cpp": (
        [
            "int f(T a) {\n@\n}",
            "class A {\npublic:\n  A(int a) : b(a) {\n  @\n  }\n};",
            "void A::m() {\n@\n}",
        ],
        [*C_STEPS, "auto secret = [] { return 1; };"],
    ),
    "java": (
        ["class A {\n  static int m(T a) {\n  @\n  }\n}", "class B {\n  static {\n  @\n  }\n}"],
        [*C_STEPS[:-2], "class secret { int a; }"],
    ),
    "rust": (
        ["fn f(a: T) -> i32 {\n@\n}", "impl A {\n  pub fn m(&self) {\n  @\n  }\n}"],
        [
            "a = secret(a);",
            "const T: i32 = secret;",
            "// secret",
            "if secret {\n  secret()\n}",
            "fn secret() {}",
        ],
    ),
    "go": (
        ["func f(a T) int {\n@\n}", "func (s *S) M(a int) {\n@\n}"],
        ["a = secret(a)", "var T = secret", "// secret", "if secret {\n  secret()\n}", "const secret = 1"],
    ),
}


@st.composite
def programs(draw, name):
    headers, steps = PARTS[name]
    code = ""
    for header in draw(st.lists(st.sampled_from(headers), min_size=1, max_size=3)):
        body = "\n".join([*draw(st.lists(st.sampled_from(steps), max_size=3)), steps[0]])
        margin = "    " if "  @" in header else "  "
        lines = "\n".join(margin + line for line in body.split("\n"))
        code += header.replace("  @", "@").replace("@", lines) + "\n\n"
    return code


@pytest.mark.parametrize("name", PARTS)
@settings(max_examples=200)
@given(data=st.data())
def test_no_line_of_a_body_is_in_the_outline(name, data):
    code = data.draw(programs(name))
    assert outline(code, LANGUAGES[name])
    for _ in range(data.draw(st.integers(0, 2))):
        at = data.draw(st.sampled_from([at for at, sign in enumerate(code) if sign in "(){}:;'`\""]))
        code = code[:at] + data.draw(st.sampled_from(["", "", *"(){}'\""])) + code[at + 1 :]
    assert "secret" not in outline(code, LANGUAGES[name])


@pytest.mark.parametrize(
    ("name", "code", "shown"),
    [
        (
            "python",
            (
                "import os\nfrom a import T\nxs = [1]\n# def old(xs):\n#     pass\n# Sums.\n"
                'def f(xs: T):\n\t"""Doc."""\n\treturn 1\n'
            ),
            'from a import T\n# Sums.\ndef f(xs: T):\n\t"""Doc."""\n\t...',
        ),
        ("go", "func f(a T) int\n  var T = secret\n", "func f(a T) int"),
        ("typescript", "class A {\n  m(a)\n    a = secret(a);\n}\n", "class A {\n  m(a)\n    ;;\n}"),
        ("python", "def f(a):\nb = a + 1\na = b * 2\nreturn a\n", "def f(a):"),
        ("python", "class A:\n  x: int = 0\n  for i in y:\n    x += i\n", "class A:\n  x: int = 0\n  pass"),
        (
            "javascript",
            "/* const a = 1; */\n/**\n * Doc.\n */\nexport const f = (a) => a + 1;\n",
            "/**\n * Doc.\n */\nexport const f = (a) => {};",
        ),
        (
            "go",
            'package a\nimport "time"\ntype S struct{ at time.Time }\n// F waits.\nfunc F(s S) { wait(s) }\n',
            'package a\nimport "time"\ntype S struct{ at time.Time }\n\n// F waits.\nfunc F(s S) {}',
        ),
        (
            "c",
            "#include <a.h>\n#define MAX 9\n#define SQ(x) x * x\n"
            "struct P { int x; };\nint f(int a) { return a; }\n",
            "#include <a.h>\n#define MAX 9\n\nstruct P { int x; };\n\nint f(int a) {}",
        ),
        (
            "cpp",
            "namespace n {\nclass A {\npublic:\n  A() : b(7) { go(); }\n  int b;\n};\n}\n",
            "namespace n {\n\nclass A {\npublic:\n  A()  {}\n  int b;\n};\n\n}",
        ),
        (
            "java",
            "package a;\nclass A {\n/** Doc. */\nint f() { return 1; }\n  int g() { return 2; }\n}\n",
            "package a;\nclass A {\n/** Doc. */\nint f() {}\n  int g() {}\n}",
        ),
        (
            "rust",
            "/// Doc.\n#[derive(Eq)]\nstruct A;\nimpl A {\n  /// One.\n  fn f() -> u8 { 1 }\n}\n"
            "#[cfg(test)]\nmod tests { #[test] fn t() {} }\n",
            "/// Doc.\n#[derive(Eq)]\nstruct A;\n\nimpl A {\n  /// One.\n  fn f() -> u8 {}\n}",
        ),
    ],
)
def test_signatures_types_and_documentation_stay(name, code, shown):
    assert outline(code, LANGUAGES[name]) == shown


@pytest.mark.parametrize(
    ("name", "code", "signature", "names"),
    [
        (
            "python",
            "def a():\n  return _c()\ndef b(\n  x,\n) -> int:\n  return a()\ndef _c(): return 1",
            "b(x) -> int",
            "a b",
        ),
        ("python", "def a(): return 1\nasync def b(x)", "async b(x)", "a b"),
        ("python", "def test_prime(n):\n  if n:\n    return True", "test_prime(n)", "test_prime"),
        ("javascript", "function a() { go(); }\nconst b = x => 1;\nmodule.exports = b;", "b(x)", "b"),
        (
            "javascript",
            "function S() { go(); }\nS.prototype.pop = function () { go(); };",
            "type S: pop",
            "S",
        ),
        ("typescript", "export function f<T>(a: T[]): T { ... }", "f<T>(a: T[]): T", "f"),
        (
            "go",
            'func main() { F(1) }\nfunc F(a int) (int, error) { panic("todo") }',
            "F(a int) (int, error)",
            "F",
        ),
        ("c", "int g(void);\nchar *f(int a) { return g(); }\nint main() { f(1); }", "char *f(int a)", "g f"),
        ("cpp", "class S { int top(); };\nint S::top() { return 1; }", "class S: top", "S"),
        (
            "java",
            "class Main { void main() { A.f(); } }\nclass A { int f() { return 1; } }",
            "class A: f",
            "A",
        ),
        ("rust", "fn main() {}\npub fn f(a: &str) -> u8 { 1 }", "f(a: &str) -> u8", "f"),
    ],
)
def test_the_entry_point_and_the_names_that_tests_may_use(name, code, signature, names):
    interface = interface_of(code, LANGUAGES[name])
    assert (interface.signature, interface.names) == (signature, tuple(names.split()))


@pytest.mark.parametrize(("last", "waits"), [("ask()", True), ("if __name__ == '__main__':\n  ask()", False)])
def test_a_file_that_reads_input_as_it_loads_is_a_script(last, waits):
    assert waits_for_input(f"def ask():\n  return input()\n{last}\n", LANGUAGES["python"]) == waits


@pytest.mark.parametrize(
    ("name", "paste", "file"),
    [
        ("python", ">>> def f():\n...     return 1\n>>> f()\n2\n", "def f():\n    return 1\nf()\n"),
        ("python", "%matplotlib inline\nx = (1\n     )\n", "# %matplotlib inline\nx = (1\n     )\n"),
        ("python", "x = (a\n  %b)\n", "x = (a\n  %b)\n"),
        ("go", '// A.\npackage a\nimport "os"\n', '// A.\npackage a\nimport "os"\n'),
        (
            "go",
            "// Up.\n\nfunc F() { fmt.Print() }\n",
            'package solution\n\nimport "fmt"\n\n// Up.\n\nfunc F() { fmt.Print() }\n',
        ),
        ("c", 'int main() { puts("a"); }\n', 'int main() { puts("a"); }\n'),
        ("c", 'puts("a");\n', '#include <stdio.h>\n\nint main(void) {\n    puts("a");\n    return 0;\n}\n'),
        ("cpp", "int f(string a);\n", "#include <string>\nusing namespace std;\n\nint f(string a);\n"),
        ("java", "class A { List<A> a; }\n", "class A { List<A> a; }\n"),
        (
            "java",
            "int f(Set a) {}\n",
            "import java.util.*;\n\npublic class Solution {\n    int f(Set a) {}\n}\n",
        ),
        ("rust", "let a = 1;\n", "fn main() {\n    let a = 1;\n}\n"),
    ],
)
def test_a_paste_becomes_a_file(name, paste, file):
    assert LANGUAGES[name].pasted(paste)[0] == file


def test_a_script_s_contract_keeps_its_quotes():
    interface = script_interface(
        "check", '"""Prints one line."""\n# When shut: "Port closed"', LANGUAGES["python"]
    )
    assert 'When shut: "Port closed"' in interface.declaration and '"""' not in interface.declaration
