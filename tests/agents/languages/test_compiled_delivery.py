"""The files of C, C++, Java and Rust in the sandbox: tested, hollowed, called, and run as users would."""

import pytest

from agentcoder.agents.files import Files
from agentcoder.agents.languages import mutation
from agentcoder.sandbox.protocol import Bundle
from tests.agents.languages.test_delivery import Shape
from tests.sandbox.backends import require

C_HEADER = """\
#ifndef LIST_H
#define LIST_H
#include <stdbool.h>
typedef struct Node { int value; struct Node *next; } Node;
struct Point { double x, y; };
int twice(int n);
#endif
"""
C_CODE = """\
#define NDEBUG
#include <stdlib.h>
#include <string.h>
#include "list.h"

static int calls;
static bool is_even(int n) { return n % 2 == 0; }
int twice(int n) { return is_even(n) ? plus(n, n) : 2 * n; }
int count(void) { return ++calls; }
struct Point origin(void) { return (struct Point){0.5, 0}; }
char *shout(char *text) { text[0] = '!'; return strdup(text); }
Node *push(Node *head, int value) {
    Node *node = malloc(sizeof *node);
    *node = (Node){value, head};
    return node;
}
int main(void) { return twice(1); }
""".replace('"list.h"\n', '"list.h"\nint plus(int a, int b);\n')
C_TESTS = """\
#include <assert.h>
#include "list.h"
typedef struct Node { int value; struct Node *next; } Node;
int twice(int n) { return 0; }
#define CLOSE(a, b) (fabs((a) - (b)) < TOLERANCE)
#define TOLERANCE 1e-9

// basic
static void test_point(void) { assert(CLOSE(origin().x, 0.5)); }
void test_push(void) {
    Node *list = push(push(NULL, 1), 2);
    assert(list->next->value == 1);
}
void test_counts_from_one(void) { assert(count() == 1); }
void test_counts_from_one_again(void) { assert(count() + count() == 3); }
int main(void) { test_point(); return 0; }
"""
C_SCRIPT = """\
#include <stdio.h>
#define size 9
void pause(int seconds) {}
void main(int argc, char *argv[]) {
    int n;
    scanf("%d", &n);
    printf("%d%s", 2 * n, argc > 1 ? argv[1] : "");
}
"""
CPP_CODE = """\
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {
std::vector<double> twice(const std::vector<int> &values, std::string unit = "") {
    if (values.empty()) throw std::invalid_argument("empty");
    std::vector<double> result;
    for (int value : values) result.push_back(value * 0.2);
    return result;
}

template <typename T>
class Stack {
public:
    explicit Stack(int room) : room_(room) {}
    void push(T item) { items_.push_back(item); }
    const T &top() const;
    std::vector<T> all() const { return items_; }

private:
    int room_;
    std::vector<T> items_;
};

template <typename T>
const T &Stack<T>::top() const { return items_.back(); }
}  // namespace shop
"""
CPP_TESTS = """\
using namespace std;
void test_stack() {
    shop::Stack<int> stack(2);
    stack.push(1);
    stack.push(2);
    assert(stack.top() == 2);
    assert(stack.all() == vector<int>{1, 2});
}
"""
CPP_SCRIPT = """\
#include <iostream>
using namespace std;
int total = 0;
int main() {
    for (int n; cin >> n;) total += n;
    cout << total << endl;
}
"""
JAVA_CLASS = """\
package shop.money;

import java.util.*;

public class Account {
    enum Kind { PLAIN, GOLD; int rate() { return ordinal(); } }
    private final List<Long> entries;
    private final Comparator<Long> order = (a, b) -> Long.compare(a, b);

    public Account(long first) {
        if (first < 0) throw new IllegalArgumentException("negative");
        entries = new ArrayList<>(List.of(first));
    }

    public void add(long amount) { entries.add(amount); }
    public long twice() { return 2 * entries.stream().mapToLong(x -> x).sum(); }
}
"""
JAVA_TESTS = """\
package other;

import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import shop.money.Account;

public class AccountTest {
    private Account account;

    @BeforeEach
    void setUp() { account = new Account(1); }

    // basic
    @Test
    @DisplayName("adds up")
    void addsUp() {
        account.add(2);
        assertEquals(6, account.twice());
    }

    @Nested
    class Refusals {
        @Test void negative() { assertThrows(IllegalArgumentException.class, () -> new Account(-1)); }
    }
}
"""
JAVA_METHOD = """\
private static int[] twice(List<Integer> values, long unused) {
    return values.stream().mapToInt(n -> 2 * n).toArray();
}
"""
JAVA_SCRIPT = """\
import java.util.Scanner;

public class Test {
    static Scanner in = new Scanner(System.in);
    static int total;

    public static void main(String[] args) {
        while (in.hasNextInt()) total += in.nextInt();
        System.out.print(total + String.join("", args));
    }
}
"""
JAVA_RUNS = """\
@Test
void sums() {
    assertEquals("3", runScript("1 2").out());
    assertEquals("5!", runScript("5", "!").out());
}
"""
RUST_CODE = """\
use std::collections::HashMap;
use std::fmt;

/// Counts words.
#[derive(Debug, Default)]
struct Tally { seen: HashMap<String, usize> }

impl Tally {
    fn new() -> Self { Self { seen: HashMap::new() } }
    fn add(&mut self, word: &str) -> Result<usize, String> {
        *self.seen.entry(word.into()).or_default() += 1;
        Ok(self.seen[word])
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "{}", self.seen.len()) }
}

fn twice(words: &[&str], part: Option<f64>) -> Vec<(String, f64)> {
    words.iter().map(|word| (word.repeat(2), part.unwrap() + 0.2)).collect()
}

fn main() { println!("{}", Tally::new()); }

#[cfg(test)]
mod tests {
    #[test]
    fn counts() {}
}
"""
RUST_TESTS = """\
#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::{HashMap, HashSet};
    use std::fmt::Write;

    #[test]
    fn counts() {
        let (mut tally, mut shown) = (Tally::new(), String::new());
        assert_eq!(tally.add("a"), Ok(1));
        write!(shown, "{tally}").unwrap();
        assert_eq!(HashSet::from([shown]), HashSet::from(["1".to_string()]));
    }

    #[test]
    // no part
    #[should_panic]
    fn needs_a_part() { twice(&["a"], None); }
}
"""
RUST_SCRIPT = """\
//! Doubles a number.
fn main() -> Result<(), std::num::ParseIntError> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    print!("{}{}", 2 * line.trim().parse::<i32>()?, std::env::args().nth(1).unwrap_or_default());
    Ok(())
}
"""
RUST_RUNS = """\
#[test]
fn doubles() {
    assert_eq!(run_script("2", &["!"]).out, "4!");
    assert_eq!(run_script("x", &[]).status, 1);
}
"""

SHAPES = {
    "c files": Shape(
        "c",
        {"list.c": C_CODE, "list.h": C_HEADER, "plus.c": "int plus(int a, int b) { return a + b; }\n"},
        (C_TESTS,),
        6,
        'twice(2) -> 4\nshout("ab") -> "!b"',
        "twice(2)",
    ),
    "c script": Shape(
        "c",
        {"my twice.c": C_SCRIPT},
        ('assert(strcmp(run_script("2", "!").out, "4!") == 0);',),
        1,
        call='atoi(run_script("2").out)',
        script=True,
    ),
    "cpp namespace": Shape(
        "cpp",
        {"shop.cpp": CPP_CODE},
        (CPP_TESTS,),
        3,
        'twice([1, 3], "") -> [0.2, 0.6]\ntwice([], "") throws an error',
        "twice({1, 2, 3, 4}).size()",
    ),
    "cpp script": Shape(
        "cpp",
        {"sum.cpp": CPP_SCRIPT},
        ('void test_sum() { auto ran = run_script("1 2", "-"); assert(ran.out == "3\\n" && !ran.status); }',),
        1,
        call='std::stoi(run_script("1 3").out)',
        script=True,
    ),
    "java class": Shape(
        "java", {"Account.java": JAVA_CLASS}, (JAVA_TESTS,), 2, call="new Account(2).twice()"
    ),
    "java method": Shape(
        "java",
        {"Solution.java": JAVA_METHOD},
        (),
        1,
        "twice([1, 2], 5) -> [2, 4]",
        "Solution.twice(List.of(2), 1L)[0]",
    ),
    "java script": Shape(
        "java",
        {"Test.java": JAVA_SCRIPT},
        (JAVA_RUNS,),
        1,
        call='runScript("1000").out().length()',
        script=True,
    ),
    "java script that exits": Shape(
        "java",
        {
            "main/SumTest.java": JAVA_SCRIPT.replace("Test", "SumTest").replace(
                "args));", "args));System.exit(4);"
            )
        },
        (JAVA_RUNS,),
        1,
        call='runScript("").status()',
        script=True,
    ),
    "rust": Shape(
        "rust",
        {"src/tally.rs": RUST_CODE},
        (RUST_TESTS,),
        3,
        'twice(["a"], 0.1) -> [["aa", 0.3]]',
        'twice(&["ab"], Some(1.0))[0].0.len()',
    ),
    "rust script": Shape(
        "rust",
        {"twice.rs": RUST_SCRIPT},
        (RUST_RUNS,),
        1,
        call='run_script("500", &[]).out.len()',
        script=True,
    ),
}


@pytest.fixture(params=SHAPES)
async def shape(request, sandbox):
    await require(sandbox, SHAPES[request.param].name)
    return SHAPES[request.param]


async def test_tests_and_calls_reach_the_code_as_it_is(sandbox, shape):
    bundle, names = shape.bundle()
    assert bundle.files.items() >= shape.files.texts.items()
    async with sandbox.session(shape.name) as session:
        report = await session.test(bundle, names, apart=True)
        assert report.load_error is None
        assert [(one.status, one.message) for one in report.outcomes] == [("passed", "")] * shape.count
        seen = await session.call(shape.language.bundle(shape.files, shape.interface, None), [shape.call] * 2)
    assert [one.value or one.shown for one in seen] == [4, 4]


async def test_hollow_code_loads_and_passes_nothing(sandbox, shape):
    sources, passing = shape.language.sources(shape.files), set(shape.bundle()[1])
    async with sandbox.session(shape.name) as session:
        for variant in range(2):
            emptied = {
                path: mutation.hollows(code, shape.language)[variant] for path, code in sources.items()
            }
            report = await session.test(*shape.bundle(Files(main=shape.files.main, texts=emptied)))
            assert report.load_error is None
            passing &= {one.name for one in report.outcomes if one.status == "passed"}
    assert not passing


# The images have no shell, so their Python lays out the files and runs each part of the command.
AS_A_USER = """\
import os, pathlib, shlex, subprocess
os.makedirs("own/lib")
os.chdir("own")
os.symlink("/usr/local/java/runner.jar", "lib/junit.jar")
for path, text in {files!r}.items():
    pathlib.Path(path).parent.mkdir(exist_ok=True)
    pathlib.Path(path).write_text(text)
for part in {command!r}.split(" && "):
    subprocess.run(shlex.split(part, comments=True), check=True)
"""
FORKS = """\
#include <sys/wait.h>
#include <unistd.h>
int start(void) {
    int status;
    if (!fork()) execlp("python3", "python3", "user.py", (char *)0);
    return wait(&status), status;
}
"""
STARTERS = {
    "c": FORKS,
    "cpp": FORKS,
    "java": "class Start { static int start() throws Exception {"
    'return new ProcessBuilder("python3", "user.py").inheritIO().start().waitFor(); } }',
    "rust": "fn start() -> Option<i32> {"
    'std::process::Command::new("python3").arg("user.py").status().unwrap().code() }',
}


async def test_the_delivered_files_pass_under_their_command(sandbox, shape):
    bundle, names = shape.bundle()
    script = AS_A_USER.format(files=bundle.files, command=shape.language.test_command(bundle))
    starter = shape.language.file_name("start")
    beside = Bundle(files={starter: STARTERS[shape.name], "user.py": script}, code_file=starter, test_file="")
    async with sandbox.session(shape.name) as session:
        [seen] = await session.call(beside, ["start()"], cpu_seconds=40)
    said = {"java": f" {len(names)} tests successful", "rust": f"{names[0]} ... ok"}
    assert seen.value == 0, seen.printed
    assert said.get(shape.name, "All tests passed.") in seen.printed
