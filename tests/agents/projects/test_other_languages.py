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


GO = {
    "go.mod": "module example.com/shop\n\ngo 1.22\n",
    "till/fees.go": "package till\n\nconst fee = 2\n",
    "till/price.go": f"package till\n\nfunc Price(net int) int {{\n  {BEFORE}\n}}\n",
    "till/price_test.go": 'package till\n\nimport "testing"\n\n'
    'func TestPrice(t *testing.T) {\n\tif Price(5) != 7 {\n\t\tt.Error("no fee")\n\t}\n}\n',
}
NODE_TESTS = 'test("empty", () => {\n  assert.equal(price(0), 0);\n});'
GO_TESTS = 'func TestPrice(t *testing.T) {\n\tif Price(0) != 0 {\n\t\tt.Error("a fee")\n\t}\n}'
NEW_TESTS = {"javascript": "test/price_more.test.js", "typescript": "test/price_more.test.ts"}


def fixer(language, path, first):
    def edit(old, new):
        return fenced(f"<<<<<<< SEARCH\n  {old}\n=======\n  {new}\n>>>>>>> REPLACE", f"{language} {path}")

    return ScriptedModel(
        find=[picks((path,))],
        read=[reading("fix", language=language)],
        write=[edit(BEFORE, first)],
        repair=[edit(first, RIGHT)],
        design=[fenced(GO_TESTS if language == "go" else NODE_TESTS, language)],
    )


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "texts", "path", "said"),
    [
        ("javascript", node_project("js", "jest"), "src/price.js", "need `jest`"),
        (
            "go",
            GO | {"web/web_test.go": 'package web\n\nimport _ "example.com/shop/till"\n'},
            "till/price.go",
            "in other packages",
        ),
    ],
)
async def test_tests_that_the_runner_cannot_run_make_it_partial(run, sandbox, language, texts, path, said):
    await require(sandbox, language)
    result = await run(REQUEST, texts, fixer(language, path, RIGHT))

    assert result.verdict == "partial"
    assert said in result.not_run[0]
