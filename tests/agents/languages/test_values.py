"""Literals, to source and back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.languages.calls import arguments, call_of, callee, constants
from agentcoder.agents.languages.outline import interface_of

TEXT, INTEGERS = st.text(max_size=8), st.integers(-(2**53), 2**53)
FLOATS = st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300)
JSON = st.recursive(
    st.none() | st.booleans() | INTEGERS | FLOATS | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)
GO_TYPES = {
    "string": TEXT,
    "[]float64": st.lists(FLOATS, max_size=3),
    "[][]int": st.lists(st.lists(INTEGERS, max_size=2), max_size=3),
    "map[string][]bool": st.dictionaries(TEXT, st.lists(st.booleans(), max_size=2), max_size=3),
}
WORDS, SMALL = st.text("a\"'\\\n$@é", max_size=4), st.integers(-(2**31), 2**31 - 1)
FRACTIONS = st.floats(-1e30, 1e30)
TYPED = [
    ("c", "int f(char *x);", WORDS),
    ("c", "int f(char x);", st.sampled_from("a'\\\" ")),
    ("cpp", "int f(const std::vector<std::vector<string>> &x);", st.lists(st.lists(WORDS, max_size=2))),
    ("cpp", "int f(vector<unsigned> x);", st.lists(st.integers(0, 99), max_size=3)),
    ("java", "int f(long[][] x) {}", st.lists(st.lists(INTEGERS, max_size=2), max_size=3)),
    ("java", "int f(List<Float> x) {}", st.lists(FRACTIONS, max_size=3)),
    ("rust", "fn f<'a>(x: &'a [Option<String>]) {}", st.lists(st.none() | WORDS, max_size=3)),
    ("rust", "fn f(x: Vec<(i32, bool)>) {}", st.lists(st.tuples(SMALL, st.booleans()), max_size=3)),
]


def there_and_back(name, stub, value):
    language = LANGUAGES[name]
    interface = interface_of(language.housed(stub), language)
    call = call_of(callee(interface, language), [value], interface, language)
    return call and arguments(call, language)


@given(JSON | st.tuples(JSON) | st.sets(INTEGERS, max_size=3) | st.binary(max_size=4))
def test_python(value):
    assert there_and_back("python", "def f(x): ...", value) == [value]


@pytest.mark.parametrize("name", ["javascript", "typescript"])
@given(JSON | st.sets(TEXT, max_size=3))
def test_javascript(name, value):
    assert there_and_back(name, "function f(x) {}", value) == [value]


@given(st.data(), st.sampled_from(list(GO_TYPES)))
def test_go(data, kind):
    value = data.draw(GO_TYPES[kind])
    assert there_and_back("go", f"func f(x {kind}) {{}}", value) == [value]


@pytest.mark.parametrize(("name", "stub", "values"), TYPED, ids=[stub for _, stub, _ in TYPED])
@settings(max_examples=30)
@given(data=st.data())
def test_compiled_languages(name, stub, values, data):
    value = data.draw(values)
    assert there_and_back(name, stub, value) == [value]


@pytest.mark.parametrize(
    ("name", "stub", "value"),
    [
        ("python", "def f(x, y): ...", 1),
        ("javascript", "function f(x) {}", 2**53 + 1),
        ("go", "func f(x uint8) {}", 256),
        ("go", "func f(x int) {}", True),
        ("go", "func f(x [2]int) {}", [1]),
        ("c", "int f(int *x);", [1]),
        ("cpp", "int f(vector<int> &x);", [1]),
        ("java", "int f(int x) {}", 2**31),
        ("rust", "fn f(x: usize) {}", -1),
    ],
)
def test_a_value_that_does_not_fit_gives_no_call(name, stub, value):
    assert there_and_back(name, stub, value) is None


@pytest.mark.parametrize("call", ["f(x)", "f(1) + 1", "f(*[1])", "f(a=1)", "f([1, ...])", "f(9 ** 9 ** 9)"])
def test_only_literals_are_arguments(call):
    assert arguments(call, LANGUAGES["python"]) is None


def test_constants_are_found_whole_and_in_parts():
    assert constants("if x == [1, 'a']: y = z", LANGUAGES["python"]) == [[1, "a"], 1, "a"]
