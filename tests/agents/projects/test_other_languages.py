"""Requests about projects in JavaScript, TypeScript and Go."""

import pytest

from tests.agents.projects.shop import applied, picks
from tests.sandbox.backends import require
from tests.scripted import ScriptedModel, fenced, reading

REQUEST = "price charges a fee on an empty order, which should cost 0"
BEFORE, BREAKS, RIGHT = "return net + fee", "return net", "return net + fee * min(net, 1)"


def node_project(ending, script="node --test"):
    number = ": number" * (ending == "ts")
    return {
        "package.json": f'{{"type": "module", "scripts": {{"test": "{script}"}}}}\n',
        f"src/fees.{ending}": "export const fee = 2;\nexport const min = Math.min;\n",
        f"src/price.{ending}": f'import {{ fee, min }} from "./fees.{ending}";\n\n'
        f"export function price(net{number}){number} {{\n  {BEFORE}\n}}\n",
        f"test/price.test.{ending}": 'import assert from "node:assert";\n'
        'import { describe, it } from "node:test";\n'
        f'import {{ price }} from "../src/price.{ending}";\n\n'
        'describe("price", () => {\n  it("adds the fee", () => assert.equal(price(5), 7));\n'
        '  it("is long broken", () => assert.equal(price(1), 9));\n});\n',
    }


# The test that the first edit breaks is in another package, stands outside that, and reads a file.
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.22\n",
    "internal/fees/fees.go": "//go:build !windows && (unix || js)\n\npackage fees\n\nconst Usual = 2\n",
    "internal/fees/fees_windows.go": "package fees\n\nconst Usual = 3\n",
    "internal/fees/make.go": "//go:build ignore\n\npackage main\n\nfunc main() {}\n",
    "till/price.go": 'package till\n\nimport "example.com/shop/internal/fees"\n\nconst fee = fees.Usual\n\n'
    f"func Price(net int) int {{\n  {BEFORE}\n}}\n",
    "till/price_test.go": 'package till\n\nimport "testing"\n\nfunc TestPrice(t *testing.T) { t.Skip() }\n',
    "web/web.go": 'package web\n\nimport "example.com/shop/till"\n\nvar Quote = till.Price\n',
    "web/testdata/seven": "1234567",
    "web/web_test.go": 'package web_test\n\nimport (\n\t"os"\n\t"testing"\n\n\t"example.com/shop/web"\n)\n\n'
    'func TestQuote(t *testing.T) {\n\tdata, _ := os.ReadFile("testdata/seven")\n'
    '\tif web.Quote(5) != len(data) {\n\t\tt.Error("no fee")\n\t}\n}\n',
    "main.go": 'package main\n\nimport "example.com/shop/web"\n\nfunc main() { println(web.Quote(1)) }\n',
}
NODE_TESTS = 'test("empty", () => {\n  assert.equal(price(0), 0);\n});'
GO_TESTS = 'func TestPrice(t *testing.T) {\n\tif Price(0) != 0 {\n\t\tt.Error("a fee")\n\t}\n}'
NEW_TESTS = {"javascript": "test/price_more.test.js", "typescript": "test/price_more.test.ts"}


def fixer(language, path, first, write=()):
    def edit(old, new):
        return fenced(f"<<<<<<< SEARCH\n  {old}\n=======\n  {new}\n>>>>>>> REPLACE", f"{language} {path}")

    return ScriptedModel(
        find=[picks((path,))],
        read=[reading("fix", language=language)],
        write=write or [edit(BEFORE, first)],
        repair=[edit(first, RIGHT)],
        design=[fenced(GO_TESTS if language == "go" else NODE_TESTS, language)],
    )


@pytest.mark.parametrize(
    ("language", "texts", "path"),
    [
        ("javascript", node_project("js"), "src/price.js"),
        ("typescript", node_project("ts"), "src/price.ts"),
        ("go", GO, "till/price.go"),
    ],
)
async def test_a_fix_that_breaks_the_projects_test_is_repaired(run, sandbox, tmp_path, language, texts, path):
    await require(sandbox, language)
    model = fixer(language, path, BREAKS)
    result = await run(REQUEST, texts, model)

    assert (result.verdict, result.rounds, result.evidence.own_tests) == ("verified", 2, 1)
    after = applied(result.patch, texts, tmp_path / "after")
    assert RIGHT in after[path]
    assert after.keys() - texts.keys() == {NEW_TESTS.get(language, "till/price_more_test.go")}


@pytest.mark.parametrize(
    ("language", "texts", "path", "said"),
    [
        ("javascript", node_project("js", "jest"), "src/price.js", "need `jest`"),
        (
            "go",
            GO | {"web/web_test.go": GO["web/web_test.go"].replace('"os"', '"example.org/os"')},
            "till/price.go",
            "could not import example.org/os",
        ),
    ],
)
async def test_tests_that_the_runner_cannot_run_make_it_partial(run, sandbox, language, texts, path, said):
    await require(sandbox, language)
    result = await run(REQUEST, texts, fixer(language, path, RIGHT))

    assert result.verdict == "partial"
    assert said in result.not_run[0]


async def test_a_go_package_without_tests_must_still_compile(run, sandbox):
    await require(sandbox, "go")
    texts = {path: text for path, text in GO.items() if not path.startswith("web/web_test")}
    wider = "func Price(net int, _ ...int) int {\n  " + RIGHT + "\n}"
    texts["web/web.go"] = texts["web/web.go"].replace("var Quote", "var Quote func(int) int")
    model = fixer("go", "till/price.go", RIGHT, write=[fenced(wider, "go till/price.go")])
    result = await run(REQUEST, texts, model, rounds=1)

    assert result.verdict == "unverified"
    assert [failure.test for failure in result.failures] == ["*.go", "web/*.go"]
