"""Requests in C, C++, Java and Rust, from the message to the verdict."""

from dataclasses import dataclass

import pytest

from tests.agents.engine.stories import generator
from tests.agents.reading.helpers import request
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading


@dataclass
class Dialect:
    """How one small function, the sum of the numbers up to `n`, is written and tested."""

    name: str
    frame: str  # with @ for the body
    call: str
    test: str  # with a name and two sides
    loop: str = "long sum = 0;\n    for (int i = 1; i <= n; i++) sum += i;\n    return sum;"
    result: str = "return {};"
    wide: str = "(long) n"

    def program(self, body):
        return fenced(self.frame.replace("@", body), self.name)

    def returning(self, value):
        return self.program(self.result.format(value.replace("N", self.wide)))

    def suite(self, *pairs):
        sides = [[self.call.format(one) if one in (1, 4, 9) else one for one in pair] for pair in pairs]
        return fenced("\n".join(self.test % (n, *pair) for n, pair in enumerate(sides)), self.name)

    def model(self, goal, **script):
        read = reading(goal, language=self.name, interface=self.frame.replace("@", ""))
        inputs = generator(f"return {self.call!r}.format(rng.randint(0, 9 * size))")
        tests = self.suite((1, "1"), (4, "10"), (9, "45"))
        return ScriptedModel(**{"read": [read], "design": [tests], "inputs": [inputs]} | script)


C = ("long sum_to(int n) {\n    @\n}", "sum_to({})", "void test_%d(void) { assert(%s == %s); }")
DIALECTS = {
    "c": Dialect("c", *C),
    "cpp": Dialect("cpp", *C),
    "java": Dialect(
        "java",
        "class Sums {\n  static long sumTo(int n) {\n    @\n  }\n}",
        "Sums.sumTo({})",
        "@Test void test%d() { long got = %s; assertEquals(%s, got); }",
    ),
    "rust": Dialect(
        "rust",
        "fn sum_to(n: u32) -> u64 {\n    @\n}",
        "sum_to({})",
        "#[test]\nfn test_%d() { assert_eq!(%s, %s); }",
        "let mut sum = 0;\n    for i in 1..=n { sum += i as u64; }\n    sum",
        "{}",
        "(n as u64)",
    ),
}
FORMULA, WRONG_LATER = "N * (N + 1) / 2", "N * (N + 1) / 2 + N / 20"
WRITE = "Write a function that adds up the numbers from 1 to n."


@pytest.fixture(params=DIALECTS)
async def dialect(request, sandbox):
    await require(sandbox, request.param)
    return DIALECTS[request.param]


async def test_new_code_is_verified_by_tests_a_witness_and_mutants(run, dialect):
    model = dialect.model("write", write=[dialect.returning(FORMULA), dialect.program(dialect.loop)])
    result = await run(WRITE, model, measure=True)
    assert (result.verdict, result.rounds, result.evidence.coverage) == ("verified", 1, None)
    assert result.evidence.agreement.inputs > 30 and result.evidence.mutants.caught >= 3


@pytest.mark.parametrize("dialect", ["c"], indirect=True)
async def test_code_that_passes_the_tests_and_differs_from_its_witness_is_not_verified(run, dialect):
    model = dialect.model("write", write=[dialect.returning(WRONG_LATER), dialect.program(dialect.loop)])
    assert (await run(WRITE, model, rounds=1)).verdict in ("unverified", "question")


async def test_tests_that_cannot_fail_or_bring_their_own_solution_prove_nothing(run, dialect):
    suite = dialect.program(dialect.loop) + "\n" + dialect.suite((1, 1), (4, 4))
    model = dialect.model("write", write=[dialect.returning("N"), dialect.returning("N + 0")], design=[suite])
    result = await run(WRITE, model, rounds=1)
    assert (result.verdict, result.evidence.passed) == ("unverified", {})


@pytest.mark.parametrize("dialect", ["rust"], indirect=True)
async def test_tests_that_catch_no_mutant_are_too_weak_though_no_reach_is_known(run, dialect):
    guarded = dialect.program(f"if (n > 99) {{ return 7; }}\n    {dialect.result.format(dialect.wide)}")
    model = dialect.model("test", design=[dialect.suite((1, "1"), (4, "4"))], inputs=[""])
    result = await run(guarded, model, rounds=1)
    assert result.verdict == "unverified" and "only 0 of 3" in result.message


async def test_a_fix_goes_to_the_source_and_not_to_its_header(run, sandbox):
    await require(sandbox, "c")
    c = DIALECTS["c"]
    files = {
        "sum.h": "long sum_to(int n);\n",
        "sum.c": '#include "sum.h"\n\n' + c.frame.replace("@", "return n;"),
    }
    result = await run(request("sum_to(3) should be 6", files), c.model("fix", write=[c.returning(FORMULA)]))
    assert (result.verdict, result.files["sum.h"]) == ("verified", files["sum.h"])
    assert result.evidence.reproduced.message == "sum_to(3) gave 3, expected 6"


async def test_new_code_for_an_attached_header_gets_a_file_of_its_own(run, sandbox):
    await require(sandbox, "c")
    c, header = DIALECTS["c"], {"sum.h": "long sum_to(int n);\n"}
    model = c.model("write", write=[c.returning(FORMULA), c.program(c.loop)])
    result = await run(request(WRITE, header), model)
    assert (result.verdict, result.files["sum.h"]) == ("verified", header["sum.h"])
    assert result.files["sum_to.c"] == result.code


@pytest.mark.parametrize(
    ("dialect", "goal"),
    [
        *(("rust", goal) for goal in ("refactor", "optimise", "test")),
        *[("c", "review"), ("cpp", "change"), ("java", "translate")],
    ],
    indirect=["dialect"],
)
async def test_the_other_goals(run, dialect, goal):
    old, new = dialect.program(dialect.loop), dialect.returning(FORMULA)
    if goal == "change":
        old = dialect.returning("N")
    if goal == "translate":
        old = fenced("def sum_to(n):\n    return sum(range(n + 1))")
    model = dialect.model(goal, write=[new])
    result = await run(f"This adds up the numbers from 1 to n.\n{old}", model)
    assert (result.verdict, result.goal) == ("verified", goal)


@dataclass
class Broken:
    name: str
    code: str
    fault: str
    mended: str
    report: str  # as its author pastes it
    seen: str  # in the failure that is reproduced
    test: str


C_SUM = """\
#include <stdio.h>  

int main()
{
  int n, total = 0; // so far
  printf("How many? ");
  scanf("%d", &n);
  for (int i = 1; i <= n; i++)
      total += i;
  printf("Total: %d\\n", total);
}
"""  # noqa: W291
CPP_SUM = """\
#include <iostream>
#include <vector>
using namespace std;

int main() {
    int n, total = 0;
    cin >> n;
    vector<int> numbers(n + 1);
    for (int i = 1; i <= n; i++) numbers[i] = i;
    for (int number : numbers) total += number;
    cout << "Total: " << total << endl;
}
"""
JAVA_SUM = """\
import java.util.Scanner;

public class SumTest {
    static Scanner in = new Scanner(System.in);

    public static void main(String[] args) {
        int n = in.nextInt(), total = 0;
        int[] numbers = new int[n + 1];
        for (int i = 1; i <= n; i++) total += numbers[i] = i;
        System.out.println("Total: " + total);
    }
}
"""
RUST_SUM = """\
use std::io;

fn main() {
    let mut line = String::new();
    io::stdin().read_line(&mut line).unwrap();
    let numbers: Vec<u32> = (1..=line.trim().parse().unwrap()).collect();
    let mut total = 0;
    for number in &numbers {
        total += number;
    }
    println!("Total: {} of {}", total, numbers[numbers.len() - 1]);
}
"""
C_TEST = 'void test_total(void) { assert(strstr(run_script("4").out, "10")); }'
CPP_TEST = 'void test_total() { assert(run_script("4").out.find("10") != std::string::npos); }'
JAVA_TEST = 'class T { @Test void total() { assertTrue(runScript("4").out().contains("10")); } }'
RUST_TEST = '#[test]\nfn total() { assert!(run_script("4", &[]).out.contains("10")); }'
GCC = """\
sum.c: In function 'main':
sum.c:9:17: error: expected ';' before 'printf'
    9 |       total += i
      |                 ^
"""
JVM = """\
Exception in thread "main" java.lang.ArrayIndexOutOfBoundsException: Index 4 out of bounds for length 4
\tat SumTest.main(SumTest.java:9)
"""
JAVAC = """\
SumTest.java:9: error: ';' expected
        for (int i = 1; i <= n; i++) total += numbers[i] = i
                                                            ^
1 error
"""
RUSTC = """\
error[E0382]: borrow of moved value: `numbers`
  --> src/main.rs:11:40
   |
8  |     for number in numbers {
   |                   ------- `numbers` moved due to this implicit call to `.into_iter()`
   |
help: consider iterating over a slice
   |
8  |     for number in &numbers {
   |                   +
"""
BROKEN = {
    "c segfault": Broken("c", C_SUM, ", n)", ", &n)", "Segmentation fault", ".c:7", C_TEST),
    "c syntax": Broken("c", C_SUM, "+= i", "+= i;", GCC, "expected", C_TEST),
    "cpp bounds": Broken("cpp", CPP_SUM, "numbers(n)", "numbers(n + 1)", "", ".cpp:9", CPP_TEST),
    "cpp header": Broken(
        "cpp", CPP_SUM, "<iostream>\n", "<iostream>\n#include <vector>\n", "", "vector", CPP_TEST
    ),
    "java exception": Broken("java", JAVA_SUM, "[n]", "[n + 1]", JVM, "SumTest.java:9", JAVA_TEST),
    "java syntax": Broken("java", JAVA_SUM, "] = i", "] = i;", JAVAC, "';' expected", JAVA_TEST),
    "rust borrow": Broken("rust", RUST_SUM, "in numbers", "in &numbers", RUSTC, "E0382", RUST_TEST),
    "rust panic": Broken("rust", RUST_SUM, "len()]", "len() - 1]", "", ".rs:11", RUST_TEST),
}


@pytest.fixture(params=BROKEN)
async def broken(request, sandbox):
    await require(sandbox, BROKEN[request.param].name)
    return BROKEN[request.param]


async def test_a_beginners_fault_is_reproduced_and_gone(run, broken):
    usage = "// Reads n, and prints the sum of the numbers up to it."
    model = ScriptedModel(
        read=[reading("fix", language=broken.name, interface=usage, name="sum")],
        write=[fenced(broken.code, broken.name)],
        design=[fenced(broken.test, broken.name)],
    )
    code = broken.code.replace(broken.mended, broken.fault)
    result = await run(f"why does this not work\n{code}\n{broken.report}", model)

    assert (result.verdict, result.code) == ("verified", broken.code)
    assert broken.seen in result.evidence.reproduced.message
    assert not any(line in model.asked("design")[0] for line in ("i <= n", "number in", "total +="))


CRASHES = {
    "c": '#include <stdio.h>\nint main() {\n  int *p = 0;\n  puts("so far");\n  return *p;\n}',
    "cpp": '#include <iostream>\nint main() {\n  int a[1], i = 1;\n  std::cout << "so far";\n  a[i] = 1;\n}',
    "java": "public class A {\npublic static void main(String[] a) {\n"
    'System.out.print("so far");\n\na[0] = "";}}',
    "rust": 'fn main() {\n  let v = vec![1];\n  println!("so far");\n\n  v[1];\n}',
}


async def test_a_run_shows_what_was_printed_and_the_line_of_the_crash(run, dialect):
    model = ScriptedModel(read=[reading("run")], answer=["It crashes."])
    output = (await run(fenced(CRASHES[dialect.name], dialect.name), model)).output
    assert output.startswith("so far") and ":5: " in output
