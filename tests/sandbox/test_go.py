"""What the Go runner reports."""

import pytest

from tests.sandbox.backends import opened, require, statuses, tree
from tests.sandbox.programs.go import files

COUNTER = "var n int\nfunc next() int { n++; return n }"
TESTS = """import (
	"strings"
	"testing"
)
func TestFirst(t *testing.T) {
	t.Parallel()
	if next() != 1 { t.Fail() }
}
func TestSecond(t *testing.T) {
	if got := next(); got != 1 {
		t.Errorf("got %#v, want %#v", got, 1)
	}
}
func TestPanic(t *testing.T) { _ = []int{}[next()] }
func TestInner(t *testing.T) { t.Run("a", func(t *testing.T) { t.Parallel(); panic("inner") }) }
func TestTypes(t *testing.T) {
	strings.ToUpper(next())
}
func TestVet(t *testing.T) { t.Logf("%d", "text") }
func TestSkip(t *testing.T) { t.Skip("later") }
"""


@pytest.fixture(scope="module")
async def session():
    async with opened("docker") as sandbox, sandbox.session("go") as session:
        await require(sandbox, "go")
        yield session


async def test_each_failure_is_explained_and_costs_only_its_test(session):
    names = [
        f"Test{name}" for name in ("First", "Second", "Panic", "Inner", "Types", "Vet", "Absent", "Skip")
    ]
    report = await session.test(files(COUNTER, TESTS), names)
    assert statuses(report) == ["passed", *["failed"] * 6, "skipped"], report
    second, panic, inner, types, vet = report.outcomes[1:6]
    assert (second.actual, second.expected, second.detail) == ("2", "1", "subject_test.go:12: got 2, want 1")
    assert (panic.raised, "subject_test.go:15" in panic.detail) == ("panic", True)
    assert "inner" in inner.message
    assert "cannot use next()" in types.message
    assert "format %d" in vet.message


async def test_apart_keeps_state_from_the_next_test(session):
    report = await session.test(files(COUNTER, TESTS), ["TestFirst", "TestSecond"], apart=True)
    assert statuses(report) == ["passed", "passed"]


@pytest.mark.parametrize(
    ("code", "told", "package"),
    [
        ('func next() int { return "" }', "subject.go:2", None),
        (f'import "os"\n{COUNTER}', "not used", None),
        (f'import _ "example.com/lib"\n{COUNTER}', "could not import", "example.com/lib"),
        (f'import "os"\nfunc init() {{ os.Exit(0) }}\n{COUNTER}', "status 0", None),
    ],
)
async def test_code_that_does_not_load_passes_nothing(session, code, told, package):
    report = await session.test(files(code, TESTS), ["TestFirst"])
    assert told in report.load_error
    assert (statuses(report), report.missing_package) == (["failed"], package)


async def test_calls_come_back_in_the_neutral_form(session):
    code = """import ("errors"; "sort")
        type point struct{ X float64; next *point }
        func order(items []int) { sort.Ints(items) }
        func same[T any](value T) T { return value }
        func half(n int) (int, error) {
            if n%2 == 1 { return 0, errors.New("odd") }
            return n / 2, nil
        }
        func both(n float64) (float64, []string) { return n, nil }
        """
    expected = {
        "half(4)": 2,
        "both(math.Inf(1))": [{"float": "inf"}, []],
        'same(map[string]int{"b": 1, "a": 2})': {"map": [["a", 2], ["b", 1]]},
        "&point{X: 1.5}": {"object": {"X": 1.5, "next": None}},
    }
    calls = [*expected, "order([]int{2, 1})", "half(3)", 'half("x")']
    *seen, changed, failed, mistyped = await session.call(files(code), calls)
    assert [one.value for one in seen] == list(expected.values())
    assert (changed.status, changed.arguments) == ("returned", [[1, 2]])
    assert (failed.status, failed.raised, failed.shown) == ("raised", "error", "odd")
    assert (mistyped.status, "cannot use" in mistyped.shown) == ("not_run", True)


async def test_a_call_may_have_statements_and_name_any_package(session):
    code = """import "time"
        type Stack struct{ items []int }
        func (s *Stack) Take(items []int) int { items[0] = 0; return len(items) }
        type event struct{ at time.Time }
        var path = struct{ Base int }{7}
        """
    expected = {
        'n, _ := strconv.Atoi("2") // two\nfor range 2 {\n\tn++\n}\nn': 4,
        'import "slices"\nslices.Max([]int{\n1,\n2,\n}) +\n1': 3,
        'list := path; fmt.Sprint(list.Base, "os.(")': "7os.(",
        'event{time.Unix(0, 5e8).In(time.FixedZone("", 3600))}': {
            "object": {"at": {"datetime": "1970-01-01T00:00:00.5Z"}}
        },
        "[]any{&Stack{}, func() {}}": [{"opaque": "Stack"}, {"opaque": "func()"}],
        "big.NewInt(5)": {"object": "5"},
    }
    calls = [
        "s := &Stack{}\ns.Take([]int{1})",
        'os.WriteFile("a", []byte("b"), 0o644)',
        "if {\n1",
        "x := y\nx",
    ]
    changed, wrote, broken, undefined, *seen = await session.call(files(code), [*calls, *expected])
    assert [one.value for one in seen] == list(expected.values())
    assert (changed.arguments, wrote.files, seen[0].files) == ([[0]], {"a": "b"}, {})
    assert (broken.status, undefined.status, undefined.shown) == ("not_run", "not_run", "undefined: y")
    assert await session.reach(files(code), ["1"]) == {}


async def test_a_package_may_be_in_a_folder(session):
    tests = 'package a\r\nimport "testing"\r\n'
    tests += "func TestA(t *testing.T) { f(0) }\r\nfunc TestB(t *testing.T) { f(1) }\r\n"
    code = "\ufeffpackage a\r\nfunc f(n int) int { return 1 / n }\r\n"
    bundle = tree({"my dir/é.go": code, "main.go": "package main", "my dir/a_test.go": tests})
    report = await session.test(bundle, ["TestA", "TestB"])
    assert statuses(report) == ["failed", "passed"]
    assert "my dir/é.go:2" in report.outcomes[0].detail
