"""C, C++, Java and Rust: what a failure says, and what comes back from a call."""

import pytest

from tests.sandbox.backends import require, statuses, tree
from tests.sandbox.programs import c, cpp, java, rust


@pytest.fixture
def session(sandbox):
    async def of(language):
        await require(sandbox, language)
        async with sandbox.session(language) as kept:
            return kept

    return of


async def run_tests(session, language, bundle, names, **options):
    report = await (await session(language)).test(bundle, list(names), **options)
    assert report.load_error is None
    return {outcome.name: outcome for outcome in report.outcomes}


def said(outcomes):
    return {name: (it.status, it.raised, it.message) for name, it in outcomes.items()}


async def observe(session, language, bundle, expected):
    """Each call is given with the fields that it must have. It has returned unless they say otherwise."""
    seen = await (await session(language)).call(bundle, list(expected))
    for (call, fields), observation in zip(expected.items(), seen, strict=True):
        fields = {"status": "raised" if "raised" in fields else "returned", "arguments": None} | fields
        assert observation.model_dump(include=set(fields)) == fields, (call, observation)


C_CODE = """#include <stdio.h>
#include <stdlib.h>
int add(int a, int b) { return a + b; }
int at(int i) { return ((int *)calloc(2, sizeof(int)))[i]; }
void swap(int *a) { int t = a[0]; a[0] = a[1]; a[1] = t; }
int count(void) { static int calls; return ++calls; }
struct point { int x; } origin(void) { return (struct point){0}; }
int main(void) { printf("Name: "); *(char *)"text" = 0; }
"""
C_TESTS = """#include <sys/wait.h>
#include <unistd.h>
static void test_first(void) { assert(count() == 1); }
void test_second() { assert(count() == 1); }
void test_wrong(void) { puts("seen"); assert(add(1, 2) == 4); }
void test_beyond(void) { at(2); }
void test_overflow(void) { add(2147483647, 1); }
void test_child(void) { if (!fork()) at(3), exit(0); wait(NULL); }
void test_expected_abort(void) { if (!fork()) abort(); wait(NULL); }
void test_broken(void) { absent x; }
void test_unlinked(void) { absent(); }
void test_through_broken(void) { test_broken(); }
void test_with(int a) {}
"""


async def test_c_names_the_line_of_each_fault(session):
    beyond = ("failed", "heap-buffer-overflow", "subject.c:4: heap-buffer-overflow (READ of size 4)")
    overflow = "signed integer overflow: 2147483647 + 1 cannot be represented in type 'int'"
    expected = {
        "test_first": ("passed", None, ""),
        "test_second": ("passed", None, ""),
        "test_wrong": ("failed", None, "test_subject.c:9: assertion failed: add(1, 2) == 4"),
        "test_beyond": beyond,
        "test_overflow": ("failed", "undefined-behavior", f"subject.c:3: undefined behavior: {overflow}"),
        "test_child": beyond,
        "test_expected_abort": ("passed", None, ""),
        "test_absent": ("failed", None, "There is no test of that name."),
        "main": ("passed", None, ""),
    }
    broken = ["test_broken", "test_unlinked", "test_through_broken"]
    outcomes = await run_tests(session, "c", c.files(C_CODE, C_TESTS), [*expected, *broken])
    assert [(it.status, it.loaded) for it in map(outcomes.pop, broken)] == [
        ("failed", False),
        ("failed", False),
        ("failed", True),
    ]
    assert said(outcomes) == expected
    assert outcomes["test_wrong"].detail.endswith("Printed:\nseen\n")
    assert "allocated by thread T0 here:\n  at subject.c:4 in at" in outcomes["test_beyond"].detail


async def test_c_calls(session):
    expected = {
        "add(1, 2) // three": {"value": 3},
        "count()": {"value": 1},
        "count();": {"value": 1},
        "int a[] = {1, 2}; swap(a)": {"value": None, "arguments": [[2, 1]]},
        "swap((int[]){3, 4})": {"arguments": [[4, 3]]},
        'char *s = strdup("ab"); strcpy(s, "c")': {"value": "c", "arguments": ["c", None]},
        "char *s = malloc(1); free(s)": {"arguments": [None]},
        'char rows[2][3] = {"ab", "c"}; rows': {"value": ["ab", "c"]},
        r'"é\"\n"': {"value": 'é"\n'},
        "0.1f": {"value": 0.1},
        "-1ul": {"value": 2**64 - 1},
        "(bool)2": {"value": True},
        "NAN": {"value": {"float": "nan"}},
        "origin()": {"value": {"opaque": "struct"}},
        "malloc(1)": {"value": {"opaque": "pointer"}},
        "main()": {"raised": "segmentation fault", "printed": "Name: "},
        "at(2)": {
            "raised": "heap-buffer-overflow",
            "shown": "subject.c:4: heap-buffer-overflow (READ of size 4)",
        },
        "exit(3)": {"raised": "exit", "shown": "The program exited with status 3."},
        **{
            call: {"status": "not_run"}
            for call in ("absent(1)", "add(1", "add(1,,)", "swap(1)", '"', "} {", "")
        },
        "add(2, 2)": {"value": 4},
    }
    await observe(session, "c", c.files(C_CODE, "not C"), expected)


async def test_the_codes_own_function_is_called_and_never_the_standard_one(session):
    code = "int abs(int n) { return 7; }\nint isdigit(int c) { return 7; }"
    await observe(session, "c", c.files(code), {"abs(-1)": {"value": 7}, "isdigit('1')": {"value": 7}})
    await observe(session, "c", c.files("int y1 = 7; int pow(void) { return y1; }"), {"pow()": {"value": 7}})
    code = "#define int long long\nint gcd(int a, int b) { return 7; }"
    await observe(session, "cpp", cpp.files(code), {"gcd(4, 6)": {"value": 7}})


async def test_other_sources_are_linked_whatever_their_names(session):
    others = {
        "-a b/@x.c": "int other(void) { return 2; }\r\n",
        "inc/other.h": "\ufeffint other(void);",
        "main.c": "int main(void) { return 1; }",
        "old_test.c": '#include "subject.c"',
    }
    code = '#include "other.h"\nint f(void) { return other(); }'
    bundle = c.files(code, "void test_f(void) { assert(f() == 2); }", **others)
    assert said(await run_tests(session, "c", bundle, ["test_f"])) == {"test_f": ("passed", None, "")}


async def test_gcov_says_which_lines_ran(session):
    code = "int f(int n) {\n if (n > 0)\n  return 1;\n if (n < 0)\n  return *(int *)0;\n return 0;\n}"
    bundle, box = c.files(code, "void test_f(void) { f(1); }"), await session("c")
    reach = (await box.test(bundle, ["test_f"], coverage=True)).reach
    assert {name: (it.ran, it.missed, it.untaken) for name, it in reach.items()} == {
        "subject.c": ((1, 2, 3), (4, 5, 6), (2,))
    }
    assert (await box.reach(bundle, ["f(1)", "f(0)", "f("]))["subject.c"].missed == (5,)


async def test_the_clean_up_after_an_exception_is_no_line_of_the_code(session):
    code = "#include <vector>\nstd::vector<int> f() {\n std::vector<int> v;\n v.push_back(1);\n return v;\n}"
    reach = await (await session("cpp")).reach(cpp.files(code, ""), ["f()"])
    assert [(it.ran, it.missed) for it in reach.values()] == [((2, 3, 4, 5), ())]


async def test_a_job_is_compiled_once_and_no_run_can_change_the_program(session):
    code = """#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>
        void when(void) { puts(__TIME__); sleep(1); system("rm -rf /tmp/.runner/out"); abort(); }"""
    bundle = c.files(code, "void test_a(void) { when(); }\nvoid test_b(void) { when(); }")
    box = await session("c")
    [first], [second] = [(await box.test(bundle, [name])).outcomes for name in ("test_a", "test_b")]
    assert first.detail.partition("Printed:")[2] == second.detail.partition("Printed:")[2] != ""


CPP_CODE = """#include <iostream>
#include <vector>
struct Point { int x; };
int at(std::vector<int> v, int i) { return v[i]; }
int checked(std::vector<int> v) { return v.at(0); }
void push(std::vector<int> &v) { v.push_back(1); }
template <class T> T twice(T x) { return x * 2; }
int main() { std::ios::sync_with_stdio(false); std::cout << "hi"; }
"""


async def test_cpp_names_the_line_of_each_fault(session):
    tests = """void test_right() { assert(twice(1) == 2); }
        void test_beyond() { at({1}, 1); }
        void test_throws() { checked({}); }
        void test_template() { twice(Point{}); }"""
    names = ["test_right", "test_beyond", "test_throws", "test_template"]
    right, beyond, throws, template = (
        await run_tests(session, "cpp", cpp.files(CPP_CODE, tests), names)
    ).values()
    assert right.status == "passed"
    assert beyond.message == "subject.cpp:4: the standard library requires __n < this->size()"
    assert throws.raised == "std::out_of_range"
    assert throws.message.startswith("subject.cpp:5: uncaught std::out_of_range: vector")
    assert (template.status, template.loaded) == ("failed", False)


async def test_cpp_calls(session):
    expected = {
        "at({1, 2}, 1)": {"value": 2},
        "vector<int> v{3}; push(v)": {"value": None, "arguments": [[3, 1]]},
        'map<string, pair<int, double>>{{"a", {1, 2.5}}}': {"value": {"map": [["a", [1, 2.5]]]}},
        "unordered_set<char>{'b', 'a'}": {"value": {"set": ["a", "b"]}},
        'make_tuple(optional<int>{}, "a", vector<bool>{true})': {"value": [None, "a", [True]]},
        "stack<int> s; for (int n : {1, 2}) { s.push(n); } s": {"value": [1, 2]},
        "vector<Point>(1)": {"value": [{"opaque": "Point"}]},
        "main()": {"value": 0, "printed": "hi"},
        "checked({})": {"raised": "std::out_of_range"},
        "twice(Point{})": {"status": "not_run"},
    }
    await observe(session, "cpp", cpp.files(CPP_CODE), expected)


JAVA_CODE = """
static final int TWO = 2; static int calls;
record Pair(int a, String b) {}
static class Node { Node next = this; }
int at(int[] v, int i) { return v[i]; }
static void push(List<Integer> v) { v.add(1); }
public static void main(String[] a) { System.out.print("é"); new Scanner(System.in).nextInt(); }
"""
JAVA_TESTS = """
@Test void first() { assertEquals(1, ++Subject.calls); }
@Test void second() { assertEquals(1, ++Subject.calls); }
@Test void wrong() { assertEquals("a", "b"); }
@Test void beyond() { new Subject().at(new int[0], 0); }
@Test void keyword() { assert false; }
@Test void broken() { absent(); }
@Test @Disabled("later") void off() {}
void helper() {}
@RepeatedTest(2) void repeated(RepetitionInfo it) { assertTrue(it.getCurrentRepetition() < 2, "again"); }
@Nested class Inner { @Test void inner() {} }
@Test void child() throws Exception {
    var jvm = new ProcessBuilder("java", "-cp", System.getProperty("java.class.path"), "a.b.Subject").start();
    jvm.outputWriter().append("1").close();
    assertEquals("é", jvm.inputReader().readLine());
}
"""


async def test_java_runs_junit(session):
    passed = ("passed", None, "")
    beyond = "ArrayIndexOutOfBoundsException"
    expected = {
        **dict.fromkeys(("first", "second", "inner", "child"), passed),
        "wrong": ("failed", None, "SubjectTest.java:4: expected: <a> but was: <b>"),
        "beyond": ("failed", beyond, f"Subject.java:5: {beyond}: Index 0 out of bounds for length 0"),
        "keyword": ("failed", None, "SubjectTest.java:6: assertion failed"),
        "broken": ("failed", None, "SubjectTest.java:7: error: cannot find symbol: method absent()"),
        "off": ("skipped", None, "later"),
        "helper": ("failed", None, "There is no test of that name."),
        "repeated": ("failed", None, "SubjectTest.java:10: again ==> expected: <true> but was: <false>"),
    }
    bundle = java.files(JAVA_CODE, JAVA_TESTS, "package a.b;")
    outcomes = await run_tests(session, "java", bundle, expected, apart=True)
    assert said(outcomes) == expected
    assert (outcomes["wrong"].actual, outcomes["wrong"].expected) == ('"b"', '"a"')
    assert statuses(await (await session("java")).test(bundle, ["first", "second"])) == ["passed", "failed"]


async def test_java_calls(session):
    expected = {
        "at(new int[] {5, 6, 7}, TWO)": {"value": 7},
        "var v = new ArrayList<Integer>(); push(v)": {"value": None, "arguments": [[1]]},
        "Subject.push(new ArrayList<>(List.of(2)))": {"arguments": [[2, 1]]},
        "int i = 0; i++; Math.abs(i)": {"value": 1},
        "++Subject.calls": {"value": 1},
        "++Subject.calls;": {"value": 1},
        'new Pair(1, "é")': {"value": {"object": {"a": 1, "b": "é"}}, "shown": "Pair[a=1, b=é]"},
        "new Node()": {"value": {"object": {"next": {"object": "cycle of 1"}}}},
        "new Subject()": {"value": {"opaque": "Subject"}},
        "Map.of('a', Set.of(0.1f, Double.NaN))": {
            "value": {"map": [["a", {"set": [0.1, {"float": "nan"}]}]]}
        },
        "Stream.of(Optional.empty(), DayOfWeek.MONDAY)": {"value": [None, {"enum": "MONDAY"}]},
        "main(null)": {"raised": "NoSuchElementException", "printed": "é"},
        "System.exit(2)": {"raised": "exit"},
        "absent()": {"status": "not_run", "shown": "error: cannot find symbol: method absent()"},
        "TWO": {"value": 2},
    }
    await observe(session, "java", java.files(JAVA_CODE), expected)


RUST_CODE = """fn add(a: i32, b: i32) -> i32 { a + b }
fn push(v: &mut Vec<i32>) { v.push(1) }
#[derive(Debug)] struct Point { x: i32 }
#[derive(Debug)] enum Shape { Dot, Circle { r: f64 }, Square { r: f64 } }
struct Plain;
fn main() { print!("hi"); None::<i32>.unwrap(); }
#[cfg(test)] mod tests { #[test] fn own() {} #[test] fn wrong() {} }
"""


async def test_rust_runs_its_own_harness(session):
    tests = """#[test] fn wrong() { assert_eq!(add(1, 2), 4); }
        #[test] fn overflow() { add(i32::MAX, 1); }
        #[test] fn broken() { add("a", 1); }
        #[test] #[should_panic] fn panics() { main() }
        #[test] fn errs() -> Result<(), u8> { Err(7) }
        #[test] #[ignore] fn off() {}
        #[test] fn again() {
            let mut own = std::process::Command::new(std::env::current_exe().unwrap());
            assert!(own.args(["--exact", "panics"]).status().unwrap().success());
        }"""
    expected = {
        **dict.fromkeys(("own", "tests::wrong", "panics", "again"), ("passed", None, "")),
        "wrong": ("failed", None, "subject_test.rs:2: assertion `left == right` failed: 3, 4"),
        "overflow": ("failed", "panic", "subject.rs:1: attempt to add with overflow"),
        "broken": ("failed", None, "subject_test.rs:4: error[E0308]: mismatched types"),
        "errs": ("failed", None, "Error: 7"),
        "off": ("skipped", None, "The test is ignored."),
        "absent": ("failed", None, "There is no test of that name."),
    }
    outcomes = await run_tests(session, "rust", rust.files(RUST_CODE, tests), expected)
    assert said(outcomes) == expected
    assert (outcomes["wrong"].actual, outcomes["wrong"].expected) == ("3", "4")


async def test_rust_calls(session):
    expected = {
        "let mut v = vec![3]; push(&mut v)": {"value": None, "arguments": [[3, 1]]},
        "push(&mut vec![2])": {"arguments": [[2, 1]]},
        "HashMap::from([('a', (Some(1), None::<u8>))])": {"value": {"map": [["a", [1, None]]]}},
        "HashSet::<u8>::new()": {"value": {"set": []}},
        "Point { x: 1 }": {"value": {"object": {"x": 1}}, "shown": "Point { x: 1 }"},
        "Shape::Circle { r: 1e-9 }": {"value": {"object": {"Circle": {"object": {"r": 1e-9}}}}},
        "if true { Shape::Dot } else { Shape::Dot }": {"value": {"enum": "Dot"}},
        "Plain": {"value": {"opaque": "Plain"}},
        '"1".parse::<u8>()': {"value": 1},
        '"x".parse::<u8>()': {"raised": "Err"},
        "main()": {"raised": "panic", "printed": "hi"},
        "let v = vec![1]; drop(v); v": {"status": "not_run"},
        "rand::random()": {"status": "not_run"},
        "add(1, 2)": {"value": 3},
    }
    strict = "//! A crate.\n#![forbid(unsafe_code)]\n"
    await observe(session, "rust", rust.files(strict + RUST_CODE), expected)


C_TEST, RUST_TEST = "void test_f(void) {}", "#[test] fn test_f() {}"
JAVA_TEST = "@Test void test_f() {}"


@pytest.mark.parametrize(
    ("language", "bundle", "headline", "package"),
    [
        ("c", c.files("\nint f(void) { return x; }", C_TEST), "subject.c:2:22: error: ", None),
        ("c", c.files("int f(void) {", C_TEST), "subject.c:1:", None),
        (
            "c",
            c.files("int g(void);\nint f(void) { g(); }", C_TEST),
            "subject.c:2: undefined reference",
            None,
        ),
        ("cpp", cpp.files("#include <boost/any.hpp>", C_TEST), "subject.cpp:1:10: fatal", "boost/any.hpp"),
        ("java", java.files("", JAVA_TEST, "import a.b.C;"), "Subject.java:1: error: package", "a.b"),
        ("java", java.files("{ system.out.println(); }", JAVA_TEST), "Subject.java:1: error: package", None),
        ("rust", rust.files("use rand::Rng;", RUST_TEST), "subject.rs:1: error[E0432]", "rand"),
        ("rust", rust.files("fn f() { io::stdin(); }", RUST_TEST), "subject.rs:1: error[E0433]", None),
        ("rust", rust.files("fn f(v: String) { (v, &v); }", RUST_TEST), "subject.rs:1: error[E0382]", None),
    ],
)
async def test_code_that_does_not_compile_is_a_load_error(session, language, bundle, headline, package):
    box = await session(language)
    report = await box.test(bundle, ["test_f"])
    assert report.load_error.startswith(headline)
    assert (report.missing_package, statuses(report)) == (package, ["failed"])
    [seen] = await box.call(bundle, ["1"])
    assert (seen.status, seen.shown[: len(headline)]) == ("not_run", headline)


async def test_a_crash_before_main_is_a_load_error_with_its_line(session):
    bundle = tree({"a.cpp": "int *p;\nint n = *p;", "t.cpp": f'#include "a.cpp"\n{C_TEST}'})
    report = await (await session("cpp")).test(bundle, ["test_f"])
    assert report.load_error.startswith("While loading: a.cpp:2: undefined behavior: load of null pointer")
