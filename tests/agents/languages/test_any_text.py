"""What holds for every language, whatever the text."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.edits.replies import files_in
from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, calls, effects, fences, mutation, outline, suites
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.text import one_line, plain_spaces, straighten
from agentcoder.agents.models.protocol import Unusable
from agentcoder.agents.spec import Claim, Example

PROGRAMS = {
    "python": "def f(x):\n    return x\n",
    "javascript": "function f(x) {\n  return x;\n}\n",
    "typescript": "function f(x: number): number {\n  return x;\n}\n",
    "shell": 'f() {\n  echo "$1"\n}\n',
    "c": "int f(int x) {\n  return x;\n}\n",
    "cpp": "int f(int x) {\n  return x;\n}\n",
    "java": "class A {\n  static int f(int x) {\n    return x;\n  }\n}\n",
    "rust": "fn f(x: i32) -> i32 {\n  x\n}\n",
    "go": "package a\n\nfunc f(x int) int {\n\treturn x\n}\n",
}
FRAGMENTS = [
    *("def f(x):", "class A:", "class TestA:", "def test_a(self):", "assert f(1) == 2", "import a", "@a"),
    *("function f(x) {", "const f = (x) =>", "test('a', () => {", "assert.equal(f(1), 2)", "export ", "})"),
    *("func f(x int) int {", "func TestA(t *testing.T) {", "package a", "x := ", "return ", "f(1)", ">>> "),
    *(
        "int f(int x) {",
        "void test_a(void) {",
        "assert(f(1) == 2);",
        "#ifdef A\n",
        "#endif\n",
        "namespace a {",
    ),
    *("@Test void a() {", "assertEquals(2, A.f(1));", "struct A {", "template <class T>", "int A::f();"),
    *("fn f(x: i32) -> i32 {", "#[test]", "assert_eq!(f(1), 2);", "impl A {", "mod a {", "use a::{b, c};"),
    *("```", "```python\n", "'''", '"""', "/*", "*/", "//", "\n", "\n", "\n    ", "\r", "\0", "\ud800", "\f"),
    *("pass", "...", "module.exports = ", "class A {", "\r\n", "\ufeff", " -> 2", "#!"),
    *"()[]{}'\"`#=,:;\\é“” x1",
]
HOSTILE = {
    "brackets": "f(" * 3000,
    "nested": "assert f(" + "[" * 1500 + "]" * 1500 + ") == 1",
    "chain": "def f(x):\n    return " + "x+" * 2000 + "x",
    "blocks": "function f(x) " + "{" * 2000 + "}" * 2000,
    "fences": "```\n" * 1000,
    "quotes": "'\"“" * 1000,
    "spaces": " " * 50_000 + "x",
    "blank lines": "x\n" + "\n" * 5000 + "x",
    "word": "a" * 50_000,
    "comment": "// " + "a " * 10_000 + "\n# " + "a " * 10_000,
    "headers": "def f(x\n" * 500,
    "types": "def f(" + "a: b " * 2000,
    "statements": "x = f(1)\nassert f(x)\n" * 300,
    "digits": "assert f(0x" + "f" * 9000 + ") == " + "9" * 9000,
}


def read_in_every_way(language, text):
    """Gives the names of the tests that the text yields, and how many they are."""
    program = PROGRAMS[language.name]
    interface, main = outline.interface_of(program, language), "a" + language.extensions[0]
    files = Files(main=main, texts={main: text})
    for old, new, edit in (
        (program, text, True),
        (text, program, True),
        (text, text, True),
        (text, text, False),
    ):
        with suppress(Unusable):
            start = files.having(main, old)
            files_in(fences.fenced(new), start, interface, language, edit=edit, removes=new[:300])
    shown = [*examples_in(text, interface, language, stated=True)[:3], Example(quote="f", test=text)]
    cases = [*suites.cases_in(text, interface, language)[:5]]
    cases += filter(None, (suites.example_case(one, interface, language) for one in shown))
    cases.append(suites.case_of(Claim(call=text, expected=text), "edge", interface, language))
    _, names = suites.bundle(files, outline.interface_of(text, language) or interface, cases, language)
    assert text not in dict(mutation.mutants(text, language, range(99), 5)).values()
    for read in (mutation.fingerprint, mutation.hollows, effects.effects, outline.waits_for_input):
        read(text, language)
    for read in (fences.prose, straighten, plain_spaces, one_line, language.pasted, language.typed.match):
        read(text)
    calls.constants(text, language), calls.arguments(text, language), effects.stand_ins([text])
    mutation.renamed(text, "f", "g", language), outline.script_interface(text, text, language)
    return names, len(cases)


@pytest.mark.parametrize("name", PROGRAMS)
@settings(max_examples=80)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_scraps_of_code_never_raise(name, text):
    names, count = read_in_every_way(LANGUAGES[name], text)
    assert len(set(names)) == count


@pytest.mark.slow
@pytest.mark.parametrize("name", ["python", "typescript", "go", "cpp", "java", "rust"])
@pytest.mark.parametrize("text", HOSTILE.values(), ids=HOSTILE)
def test_huge_and_deep_text_is_read(name, text):
    names, count = read_in_every_way(LANGUAGES[name], text)
    assert len(set(names)) == count
