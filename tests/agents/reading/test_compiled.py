"""Pastes in C, C++, Java and Rust, beside what their compilers and runtimes said."""

import pytest

from agentcoder.agents.reading import tracebacks
from agentcoder.agents.reading.pastes import pastes_in
from tests.agents.reading.helpers import read, request
from tests.scripted import fenced

REPORTS = {
    "gcc": "a.c: In function 'main':\na.c:4:5: error: expected ';'\n    4 |   secret()\n      |           ^",
    "javac": "A.java:3: error: cannot find symbol\n    secret(x);\n           ^\n  symbol:   variable x",
    "jvm": 'Exception in thread "main" java.lang.ArithmeticException: / by zero\n\tat A.secret(A.java:3)',
    "rustc": "error[E0308]: mismatched types\n --> a.rs:2:5\n  |\n2 |     secret()\n  |     ^^^^^^^^ here",
    "panic": "thread 'main' panicked at a.rs:2:5:\nindex out of bounds\nnote: run with `secret`",
    "asan": "==7==ERROR: AddressSanitizer: SEGV on unknown address\n    #0 0x4011 in secret a.c:4",
}


@pytest.mark.parametrize("report", REPORTS.values(), ids=REPORTS)
def test_of_a_report_only_the_error_reaches_the_designer(report):
    assert tracebacks.removed(f"before\n{report}\nafter").split() == ["before", "after"]
    assert tracebacks.error_lines(report)
    assert "secret" not in tracebacks.without_frames(report)


def test_an_uncaught_exception_is_the_reported_error():
    assert tracebacks.reported_error(REPORTS["jvm"]) == "ArithmeticException"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("c", '#include <stdio.h>\nint main()\n{\n  printf("a")\n}'),
        ("c", "int f(int n) {\n  return n;\n}"),
        ("cpp", "#include <iostream>\nusing namespace std;\nint main() {\n  cout << 1;\n}"),
        ("cpp", "class Solution {\npublic:\n  int f(vector<int>& a) { return 1; }\n};"),
        (
            "java",
            "public class A {\n  public static void main(String[] a) {\n    System.out.println(1)\n  }\n}",
        ),
        ("java", "public static int f(int n) {\n  return n;\n}"),
        ("rust", 'fn main() {\n  let a = 1;\n  println!("{a}");\n}'),
        ("javascript", "let a = 1;\nclass A {\n  static f() { return a; }\n}"),
    ],
)
def test_a_paste_with_no_fence_shows_its_language(name, code):
    [paste] = pastes_in(f"Why does this not work?\n{code}\nThanks for any help")
    assert (paste.language.name, paste.text) == (name, code)


async def test_each_public_class_gets_its_own_file_and_the_one_with_main_is_run():
    account = "public class Account {\n  int f() { return 1; }\n}"
    bank = "public class Bank {\n  public static void main(String[] a) { new Account().f(); }\n}"
    spec = await read(request(f"{fenced(account, 'java')}\n{fenced(bank, 'java')}"), "run")
    assert (spec.given.main, set(spec.given.texts)) == ("Bank.java", {"Account.java", "Bank.java"})


async def test_a_java_method_with_no_class_meets_its_contract_in_the_same_one():
    method = "static int twice(int n) {\n  return n;\n}"
    spec = await read(f"twice(2) -> 4\n{fenced(method, 'java')}", "fix", interface="static int twice(int n);")
    assert (spec.given.main, str(spec.brief.examples[0])) == ("Solution.java", "Solution.twice(2) returns 4")


async def test_the_designer_of_go_tests_is_told_the_package():
    code = "package shop\n\nfunc Twice(n int) int {\n\treturn n\n}"
    brief = (await read(fenced(code, "go"), "fix", interface="func Twice(n int) int")).brief
    assert "package shop" in brief.text
