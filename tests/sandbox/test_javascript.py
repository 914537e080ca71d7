"""What the runner for JavaScript and TypeScript reports."""

import pytest

from agentcoder.sandbox.protocol import Reach
from tests.sandbox.backends import opened, require, statuses, tree
from tests.sandbox.programs.javascript import files


@pytest.fixture(scope="module")
async def session():
    async with opened("docker") as sandbox, sandbox.session("javascript") as session:
        await require(sandbox, "javascript")
        yield session


async def test_the_features_of_node_test_work(session):
    tests = """
        let prepared = 0;
        test.beforeEach(() => { prepared = 1; });
        test("hooks", (t) => { assert.equal(t.mock.fn(() => prepared)(), 1); });
        test("callback", (t, done) => { setTimeout(done, 1); });
        test("unequal", () => { console.log("here"); assert.deepEqual(subject.f(), [1]); });
        test("throws", () => { subject.f().x.y; });
        test("subtest", async (t) => { await t.test("inner", () => assert.equal(1, 2)); });
        test("late", () => new Promise(() => setTimeout(() => { throw new Error("late"); })));
        test("skip", (t) => { t.skip(); });
        test.todo("todo", () => {});
        """
    names = ["hooks", "callback", "unequal", "throws", "subtest", "late", "absent", "skip", "todo", "hooks"]
    report = await session.test(files("export const f = () => [2];", tests), names, coverage=True)
    assert statuses(report) == ["passed"] * 2 + ["failed"] * 5 + ["skipped"] * 2 + ["passed"]
    unequal, throws, subtest = report.outcomes[2:5]
    assert (unequal.actual, unequal.expected, unequal.raised) == ("[ 2 ]", "[ 1 ]", None)
    assert "subject.test.js:9" in unequal.detail
    assert "here" in unequal.detail
    assert (throws.raised, subtest.actual, report.coverage) == ("TypeError", "1", None)


@pytest.mark.parametrize(
    "code",
    [
        "let n = 0; export const f = () => ++n;",
        "export const f = () => (globalThis.n = ++globalThis.n || 1);",
    ],
    ids=["module", "process"],
)
async def test_apart_keeps_state_from_the_next_test(session, code):
    bundle = files(code, "".join(f'test("{name}", () => assert.equal(subject.f(), 1));' for name in "ab"))
    assert statuses(await session.test(bundle, ["a", "b"])) == ["passed", "failed"]
    assert statuses(await session.test(bundle, ["a", "b"], apart=True)) == ["passed", "passed"]


@pytest.mark.parametrize(
    ("code", "extension", "told", "package"),
    [
        ("\nconst = 1;", "js", "subject.js:2", None),
        ("\nconst x: = 1;", "ts", "subject.ts:2", None),
        ("import 'lodash/fp';", "js", "lodash", "lodash"),
        ("process.exit(0);", "js", "status 0", None),
        ("import assert from 'node:assert/strict'; assert.equal = () => {};", "js", "replaced", None),
    ],
)
async def test_code_that_does_not_load_passes_nothing(session, code, extension, told, package):
    report = await session.test(files(code, 'test("a", () => {});', extension), ["a"])
    assert told in report.load_error
    assert (statuses(report), report.missing_package) == (["failed"], package)


async def test_calls_come_back_in_the_neutral_form(session):
    code = """
        let count = 0;
        export const next = () => ++count;
        export const sort = (items) => { items.sort(); };
        export function* pair() { yield 1; yield 2n ** 70n; }
        export class Point { x = 1; }
        """
    expected = {
        "next()": 1,
        "[next(), NaN, undefined]": [1, {"float": "nan"}, None],
        "Promise.resolve(new Set([10, 9]))": {"set": [9, 10]},
        "({b: 1, a: new Map([[1, 2]])})": {"map": [["a", {"map": [[1, 2]]}], ["b", 1]]},
        "pair()": [1, 2**70],
        "new Point()": {"object": {"x": 1}},
        "[new Date(0), new Date(500)]": [{"datetime": f"1970-01-01T00:00:00{end}"} for end in ("Z", ".5Z")],
        "[next, pair(), new (class A {})()]": [{"opaque": name} for name in ("function", "Generator", "A")],
        "/a/g": {"object": "/a/g"},
    }
    *seen, changed, raised = await session.call(files(code), [*expected, "sort([2, 1])", "sort(null)"])
    assert [one.value for one in seen] == list(expected.values())
    assert (changed.arguments, raised.status, raised.raised) == ([[1, 2]], "raised", "TypeError")


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.js", "const state = require('./lib/state.cjs');\r\nmodule.exports = { f };"),
        ("a.cjs", "const state = require('./lib/state.cjs');\r\nexports.f = f;"),
        ("a.cjs", "const { state } = require('./lib/state.mjs');\r\nexports.f = f;"),
        ("my dir/é [1]#.mjs", "import state from '../lib/state.cjs';\r\nexport { f };"),
        ("my dir/a.ts", "import { state } from '../lib/state.mjs';\r\nexport { f };"),
    ],
)
async def test_every_kind_of_module_loads_and_starts_fresh(session, path, code):
    tests = f"""import test from "node:test"; import assert from "node:assert";
        import {{ f }} from "./{path.replace("#", "%23")}";
        test("a", () => assert.equal(f([]), 1)); test("b", () => f());"""
    texts = {
        path: f"\ufeff{code}\r\nfunction f(items) {{ return items.length + ++state.n; }}",
        "lib/state.cjs": "module.exports = { n: 0 };",
        "lib/state.mjs": "export const state = { n: 0 };",
    }
    bundle = tree(texts | {"a.test.js": tests})
    report = await session.test(bundle, ["a", "a", "a", "b"], apart=True, coverage=True)
    assert statuses(report) == ["passed"] * 3 + ["failed"], report
    assert f"({path}:3" in report.outcomes[3].detail
    assert report.reach[path] == Reach(ran=(1, 2, 3), missed=())
    assert [one.value for one in await session.call(bundle, ["f([])"] * 3)] == [1, 1, 1]


async def test_commonjs_tests_and_exports_that_node_cannot_name(session):
    tests = "const { test } = require('node:test');\ntest('a', () => require('./a.js').f());"
    bundle = tree({"a.js": "let n = 0; module.exports = { ['f']: () => ++n };", "a.test.js": tests})
    assert statuses(await session.test(bundle, ["a"])) == ["passed"]
    seen = await session.call(bundle, ["f()", "f()\nrequire('./a.js').f()", "require('./a.js').f()"])
    assert [one.value for one in seen] == [1, 2, 1]


@pytest.mark.parametrize(("extension", "typed"), [("js", ""), ("ts", ": number")])
async def test_a_call_may_have_statements(session, extension, typed):
    code = "export class Box { take(items) { return items.pop(); } }"
    expected = {
        f"const n{typed} = await Promise.resolve(2)\n[n]": [2],
        "typeof n": "undefined",
        "const n = 1; n + 1;": 2,
        "[1, 2]\n  .map((n) => n * 2)": [2, 4],
        "{a: 1, b: 2}": {"map": [["a", 1], ["b", 2]]},
        "require('fs').existsSync('out')": False,
    }
    calls = [
        "const box = new Box();\nbox.take([1, ')'])",
        "require('fs').writeFileSync('out', 'é')",
        "let = ;\n1",
    ]
    changed, wrote, broken, *seen = await session.call(files(code, "", extension), [*calls, *expected])
    assert [one.value for one in seen] == list(expected.values())
    assert (changed.arguments, wrote.files) == ([[1]], {"out": "é"})
    assert (broken.status, "SyntaxError" in broken.shown) == ("not_run", True)


@pytest.mark.parametrize("path", ["a.cjs", "a.mjs", "a.ts"])
async def test_reach_joins_the_lines_of_all_calls(session, path):
    code = """function f(n) {
          // a comment
          if (n < 0) throw new Error("//");
          if (n > 9) {
            return 9;
          }
          while (n);
          return n ? 1 : 0;
        }
        """
    code += "exports.f = f;" if path == "a.cjs" else "export { f };"
    bundle = tree({path: f"\ufeff{code}", "idle.js": "f();", "a.test.js": ""})
    assert await session.reach(bundle, ["f(-1)", "f(1)", "f(0)"], cpu_seconds=0.1) == {
        path: Reach(ran=(1, 3, 4, 7, 8, 10), missed=(5,), untaken=(4, 8)),
        "idle.js": Reach(ran=(), missed=(1,)),
    }
