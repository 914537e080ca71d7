"""The delivered files in the sandbox: under its runner, under the language's own, and ready for calls."""

import ast
import json
import shlex
from dataclasses import dataclass

import pytest

from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, mutation, suites
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.outline import interface_of, script_interface
from tests.sandbox.backends import require


@dataclass
class Shape:
    name: str
    texts: dict  # the main file first
    suites: tuple
    count: int
    examples: str = ""
    call: str = ""  # which gives 4
    script: bool = False

    def __post_init__(self):
        self.language = language = LANGUAGES[self.name]
        main = next(iter(self.texts))
        code, ambient = language.pasted(self.texts[main])
        self.files = Files(main=main, texts=self.texts | {main: code})
        found = script_interface(main, "", language) if self.script else interface_of(code, language, "twice")
        self.interface = found.model_copy(update={"ambient": ambient})

    @property
    def cases(self):
        about = self.interface, self.language
        shown = [suites.example_case(one, *about) for one in examples_in(self.examples, *about, stated=True)]
        return shown + [case for suite in self.suites for case in suites.cases_in(suite, *about)]

    def bundle(self, files=None):
        return suites.bundle(files or self.files, self.interface, self.cases, self.language)


TWICE = "def twice(n):\n    return n * 2\n"
USES = "{}\n\n\ndef twice(n):\n    return {}(n, n)\n"
ADD = "def add(a, b):\n    return a + b\n"
JS_TWICE = "function twice(n) {\n  return n * 2;\n}\n"
TS_TWICE = JS_TWICE.replace("(n)", "(n: number): number")
GO_TWICE = "func twice(n int) int {\n\treturn n * 2\n}\n"
GO_TEST = (
    "func TestTwice(t *testing.T) {\n\tif twice(testTwo) != 4 {\n\t\tt.Fail()\n\t}\n}\n\nconst testTwo = 2\n"
)


def loading(name, texts):
    return Shape(name, texts, (), 1, "twice(2) -> 4", "twice(2)")


PYTEST = """\
import unittest.mock
import pytest
from solution import test_ratio

def test_ratio(a, b):
    return None

random.seed(1)

@pytest.fixture
def one():
    return 1

# edge
@pytest.mark.parametrize("n", range(1, 4))
def test_same(n, one):
    assert test_ratio(n, n) == [(one, "x")] != unittest.mock.sentinel

def run_all():
    test_same(1, 1)

run_all()
"""
UNITTEST = """\
import unittest

class TestStack(unittest.TestCase):
    # basic
    def test_pop(self):
        self.fill()
        self.assertEqual(self.stack.pop(), 2)

    def setUp(self):
        self.stack = Stack()

    # edge
    def test_empty(self):
        with self.assertRaises(IndexError):
            self.stack.pop()

    def fill(self):
        self.stack.push(2)

if __name__ == "__main__":
    unittest.main()
"""
STACK = """\
import functools

def logged(f):
    return functools.wraps(f)(lambda *given: f(*given))

class Stack:
    def __init__(self):
        self.items = []

    @logged
    def push(self, x):
        self.items.append(x)

    def pop(self):
        return self.items.pop()

SPARE = Stack()
SPARE.push(1)
TOP = SPARE.items[0]
"""
NODE_TEST = """\
const test = require("node:test");
const assert = require("node:assert/strict");
const { ratio } = require("./solution");

let top;
test.beforeEach(() => { top = 4; });

test("it's async", async (t) => {
  t.mock.method(Date, "now", () => 2);
  assert.equal((await ratio(top, Date.now()))[0].r, 2);
});

describe("left out", () => { it("a", () => expect(ratio(1, 1)).toBe(1)); });
"""
GO_RATIOS = """\
package main

import (
\t"errors"
\t"fmt"
)

var limit = bound()

func bound() int { return 0 }

func matches(n int) bool { return n == limit }

func Ratios(tops []int, n int) (all []float64, err error) {
\tif matches(n) {
\t\treturn nil, errors.New(fmt.Sprint(n))
\t}
\tfor _, top := range tops {
\t\tall = append(all, float64(top)/float64(n))
\t}
\treturn
}
"""
GO_TABLE = """\
package other

import "sort"

func Ratios(tops []int, n int) ([]float64, error) { return nil, nil }

type testRow struct{ in []int }

func (r testRow) size() int { return len(r.in) }

func TestSizes(t *testing.T) {
\tfor _, row := range []testRow{{[]int{1}}, {[]int{1, 2}}} {
\t\tt.Run(fmt.Sprint(row), func(t *testing.T) {
\t\t\tif got, _ := Ratios(row.in, 1); len(got) != row.size() {
\t\t\t\tt.Fatal(got)
\t\t\t}
\t\t})
\t}
}
"""
GO_ECHO = "var word string\nfmt.Scan(&word)\nfmt.Println(word, os.Args[1])\nos.Exit(3)\n"
SHAPES = {
    "pytest": Shape(
        "python",
        {"ratio.py": "def test_ratio(a, b):\n    return [(a / b, 'x')]\n"},
        (PYTEST, PYTEST.replace("(1, 4)", "(4, 6)"), "want = 2\nassert test_ratio(4, 2)[0][0] == want"),
        5,
        "test_ratio(1, 10) -> [(0.10000001, 'x')]\ntest_ratio(1, 0) raises ZeroDivisionError",
    ),
    "unittest": Shape(
        "python",
        {"stack.py": STACK},
        (
            UNITTEST,
            UNITTEST.replace("2", "3"),
            "s = Stack()\ns.push(1)\ns.push(2)\nassert s.pop() == 2\nassert s.pop() == 1",
        ),
        6,
        call="s = Stack()\ns.push(4)\ns.pop()",
    ),
    "coroutine": Shape(
        "python",
        {"a.py": f"async {TWICE}"},
        ("assert await twice(3) == 6",),
        2,
        "twice(2) == 4",
        "await twice(2)",
    ),
    "python script": Shape(
        "python",
        {
            "bin/my-script.py": "import b\nprint(open('data/in.csv').read() + b.add(input(), '!'))\n",
            "bin/b.py": ADD,
            "data/in.csv": "a,",
        },
        ("def test_echo():\n    assert run_script(stdin='é\\n').stdout == 'a,é!\\n'",),
        1,
        call="len(run_script(stdin='').stderr[:4])",
        script=True,
    ),
    "no module's name": loading(
        "python", {"my-script.py": USES.format("from b import add", "add"), "b.py": ADD}
    ),
    "a standard module's name": loading("python", {"statistics.py": TWICE}),
    "a package": loading("python", {"pkg/a.py": USES.format("from .b import add", "add"), "pkg/b.py": ADD}),
    "neighbours": loading("python", {"pkg/a.py": USES.format("import b", "b.add"), "pkg/b.py": ADD}),
    "a source folder": loading(
        "python", {"src/pkg/a.py": USES.format("from pkg.b import add", "add"), "src/pkg/b.py": ADD}
    ),
    "a puzzle": Shape(
        "python",
        {
            "a.py": (
                "class Solution:\n    def twice(self, n: List[int]) -> int:\n"
                "        return math.prod([2, *n])\n"
            )
        },
        (),
        1,
        "Input: n = [2]\nOutput: 4",
        "Solution().twice([2])",
    ),
    "node:test": Shape(
        "javascript",
        {
            "ratio.js": (
                "exports.ratio = async (a, b) => {\n  if (!b) throw new RangeError('b');\n"
                "  return [{ r: a / b }];\n};\n"
            )
        },
        (
            NODE_TEST,
            "test('it\\'s async', async () => assert.equal((await ratio(1, 1))[0].r, 1));",
            "for (const n of [1, 2]) assert.equal((await ratio(n, n))[0].r, 1);",
        ),
        5,
        "ratio(1, 10) -> [{r: 0.10000001}]\nratio(1, 0) throws RangeError",
    ),
    "javascript script": Shape(
        "javascript",
        {
            "up.js": (
                "const fs = require('fs');\n"
                "console.log(fs.readFileSync(process.argv[2] ?? 0, 'utf8').toUpperCase());\n"
            ),
            "data/b.txt": "b",
        },
        (
            (
                "const { beforeEach } = require('node:test');\nbeforeEach(() => {});\n"
                "assert.equal(runScript([], 'a').stdout, 'A\\n');\n"
                "assert.match(runScript(['data/b.txt']).stdout, /B/);"
            ),
        ),
        2,
        call="runScript([], 'abc').stdout.length",
        script=True,
    ),
    "named export": loading("javascript", {"a.js": f"export {JS_TWICE}function helper() {{ return 1; }}\n"}),
    "default export": loading("javascript", {"lib/my a.mjs": f"{JS_TWICE}export default twice;\n"}),
    "renamed export": loading("javascript", {"a.js": f"{JS_TWICE}export {{ twice as double }};\n"}),
    "module without exports": loading(
        "javascript", {"a.js": f'import "./b.js";\n{JS_TWICE}', "b.js": "export {};\n"}
    ),
    "exports one function": loading("javascript", {"a.js": f"{JS_TWICE}module.exports = twice;\n"}),
    "exports an object": loading(
        "javascript", {"a.cjs": "module.exports = {\n  twice(n) { return n * 2; },\n};\n"}
    ),
    "exports nothing": loading(
        "javascript",
        {"lib/a.js": f'#!/usr/bin/env node\nconst b = require("./b");\n{JS_TWICE}// end', "lib/b.js": ""},
    ),
    "typescript": loading("typescript", {"a.ts": f"export type N = number;\nexport {TS_TWICE}"}),
    "typescript without exports": loading("typescript", {"a.ts": TS_TWICE}),
    "go table": Shape(
        "go",
        {"main.go": GO_RATIOS},
        (GO_TABLE,),
        3,
        "Ratios([1], 10) -> [0.10000001]\nRatios([1], 0) should raise an error",
    ),
    "go beside the user's tests": Shape(
        "go",
        {
            "shop/a.go": f"package shop\n\n{GO_TWICE}",
            "shop/a_test.go": f'package shop\n\nimport "testing"\n\n{GO_TEST}',
        },
        (GO_TEST,),
        1,
        call="twice(2)",
    ),
    "go fragment": Shape(
        "go",
        {"echo.go": GO_ECHO},
        (
            (
                "func TestEcho(t *testing.T) {\n"
                '\tif out, status := runScript("a", "-b"); out != "a -b\\n" || status != 3 {\n'
                "\t\tt.Fatal(out)\n\t}\n}"
            ),
        ),
        1,
        script=True,
    ),
}
HOLLOWED = ["a puzzle", "default export", "exports an object", "typescript"]  # beside those with suites
# A call that starts the language's own runner, still inside the sandbox.
PLAIN_PYTEST = """\
import subprocess, sys
ran = subprocess.run([sys.executable, *%s], capture_output=True)
[ran.returncode, ran.stdout.decode()[-900:]]"""
PLAIN_NODE = """\
const ran = require("node:child_process").spawnSync(process.execPath, %s, { env: {} });
[ran.status, String(ran.stdout).slice(-900)]"""


@pytest.fixture
async def shape(request, sandbox):
    await require(sandbox, SHAPES[request.param].name)
    return SHAPES[request.param]


@pytest.mark.parametrize("shape", SHAPES, indirect=True)
async def test_tests_and_calls_reach_the_code_as_it_is(sandbox, shape):
    bundle, names = shape.bundle()
    assert bundle.files.items() >= shape.files.texts.items()
    async with sandbox.session(shape.name) as session:
        report = await session.test(bundle, names, apart=True)
        assert report.load_error is None
        assert [(one.status, one.message) for one in report.outcomes] == [("passed", "")] * shape.count
        if shape.call:
            seen = await session.call(
                shape.language.bundle(shape.files, shape.interface, None), [shape.call] * 2
            )
            assert [one.value or one.shown for one in seen] == [4, 4]


@pytest.mark.parametrize("shape", [key for key in SHAPES if SHAPES[key].suites] + HOLLOWED, indirect=True)
async def test_hollow_code_loads_and_passes_nothing(sandbox, shape):
    sources, passing = shape.language.sources(shape.files), set(shape.bundle()[1])
    async with sandbox.session(shape.name) as session:
        for variant in range(2):
            emptied = {
                path: mutation.hollows(code, shape.language)[variant] for path, code in sources.items()
            }
            report = await session.test(
                *shape.bundle(Files(main=shape.files.main, texts=shape.files.texts | emptied))
            )
            assert report.load_error is None
            passing &= {one.name for one in report.outcomes if one.status == "passed"}
    assert not passing


@pytest.mark.parametrize("shape", [key for key, one in SHAPES.items() if one.name != "go"], indirect=True)
async def test_the_delivered_files_pass_under_their_command(sandbox, shape):
    bundle, _ = shape.bundle()
    command = shlex.split(shape.language.test_command(bundle))
    starter, call = ("start.py", PLAIN_PYTEST) if shape.name == "python" else ("start.mjs", PLAIN_NODE)
    beside = bundle.model_copy(update={"files": bundle.files | {starter: ""}, "code_file": starter})
    async with sandbox.session(shape.name) as session:
        [seen] = await session.call(beside, [call % json.dumps(command[1:])], cpu_seconds=20)
    assert seen.value and seen.value[0] == 0, seen


@pytest.mark.parametrize("key", [key for key, one in SHAPES.items() if one.name == "python"])
def test_a_python_test_file_imports_nothing_that_it_does_not_use(key):
    bundle, _ = SHAPES[key].bundle()
    nodes = list(ast.walk(ast.parse(bundle.files[bundle.test_file])))
    imported = {(node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    assert imported <= {node.id for node in nodes if isinstance(node, ast.Name)}


@pytest.mark.parametrize(
    ("name", "code", "test"),
    [
        ("javascript", JS_TWICE, "test('a', () => { expect(twice(1)).toBe(2); });"),
        ("javascript", JS_TWICE, "test('a', (t) => { t.is(twice(1), 2); });"),
        ("javascript", JS_TWICE, "test('a', () => { require('./absent').twice(1); });"),
        ("python", TWICE, "def test_a(mocker):\n    assert twice(1) == 2"),
        ("python", TWICE, "def test_a():\n    assert twice(absent) == 2"),
        ("python", TWICE, "@pytest.mark.asyncio\nasync def test_a():\n    assert twice(1) == 2"),
    ],
)
async def test_a_test_for_another_framework_fails_as_the_designers_slip(sandbox, name, code, test):
    await require(sandbox, name)
    shape = Shape(name, {"a" + LANGUAGES[name].extensions[0]: code}, (test,), 1)
    async with sandbox.session(name) as session:
        [outcome] = (await session.test(*shape.bundle())).outcomes
    assert outcome.status != "passed"
    assert shape.language.slips.match(outcome.message), outcome
