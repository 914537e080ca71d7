"""TypeScript's types, from the request to the delivered files."""

import pytest

from agentcoder.agents.engine import solve
from agentcoder.agents.request import Attachment, Options, Request
from agentcoder.sandbox import factory
from agentcoder.sandbox.images import node
from agentcoder.sandbox.protocol import Bundle
from tests.agents.engine.stories import generator
from tests.sandbox.backends import opened, require
from tests.scripted import ScriptedModel, fenced, reading


@pytest.fixture(autouse=True)
async def compiler(sandbox):
    await require(sandbox, "typescript")
    if not node._compiler():
        pytest.skip("missing: TypeScript's compiler")


def ts(code):
    return fenced(code, "typescript")


def read(goal, interface):
    return [reading(goal, language="typescript", interface=interface)]


UNTYPED = "function double(n) { return n * 2; }\n"
TYPED = "function double(n: number) { return n * 2; }\n"
DOUBLE = "function double(n: number): number"
DOUBLES = ts("assert.equal(double(2), 4);\nassert.equal(double(-3), -6);")
NUMBERS = generator("return f'double({rng.randint(-99, 99)})'")


def doubling(goal, *programs, **script):
    script = {"write": [*map(ts, programs)], "design": [DOUBLES], "inputs": [NUMBERS]} | script
    return ScriptedModel(read=read(goal, DOUBLE), **script)


async def test_a_reported_compiler_error_is_reproduced_and_gone(run):
    result = await run(f"TS7006, it won't compile\n{ts(UNTYPED)}", doubling("fix", TYPED))
    assert (result.verdict, result.code) == ("verified", TYPED)
    assert "double.ts:1: TS7006: Parameter 'n'" in result.evidence.reproduced.message


@pytest.mark.parametrize(
    "edit",
    [UNTYPED.replace("* 2", "+ n"), f"// @ts-nocheck\n{UNTYPED}", f"{TYPED}module.exports = {{ double }};"],
)
async def test_an_edit_that_leaves_or_hides_the_error_or_adds_an_export_goes_back(run, edit):
    model = doubling(
        "fix", edit, TYPED, repair=[ts(TYPED + "// The type is given.\n") + "\nREMOVES: // @ts-nocheck"]
    )
    result = await run(f"TS7006, it won't compile\n{ts(UNTYPED)}", model)
    assert result.verdict == "verified"
    assert result.code.startswith(TYPED)
    assert "exports" not in result.code


async def test_code_that_is_not_strict_has_no_bug_for_that(run):
    result = await run(f"This is broken\n{ts(UNTYPED)}", doubling("fix", TYPED), rounds=1)
    assert (result.verdict, result.evidence.reproduced) == ("unverified", None)
    wrong = UNTYPED.replace("* 2", "+ 2")
    result = await run(f"This is broken\n{ts(wrong)}", doubling("fix", UNTYPED), rounds=1)
    assert (result.verdict, result.code) == ("verified", UNTYPED)


ILL_TYPED = "export function double(n: number): string { return n * 2; }"
WITNESS = "export function double(n: number): number { return n + n; }"


async def test_a_type_error_in_new_code_goes_back(run):
    model = doubling("write", ILL_TYPED, WITNESS, repair=[ts(f"export {TYPED}")])
    result = await run("Double a number in TypeScript", model)
    assert (result.verdict, result.code) == ("verified", f"export {TYPED}")
    assert "double.ts:1: TS2322" in model.asked("repair")[0]
    result = await run("Double a number in TypeScript", doubling("write", ILL_TYPED, WITNESS), rounds=1)
    assert result.verdict == "unverified"
    assert "TS2322" in result.message


async def test_a_slip_in_a_test_and_missing_declarations_are_not_the_users(run):
    code = """import { inspect } from "node:util";
export function double(n: number): number {
  return n * 2;
}
const log = () => process.argv.forEach((one) => console.log(inspect(one), __dirname));
"""
    tests = ts('test("twice", () => { const n: string = 3; assert.equal(double(n), 6); });')
    result = await run(f"Is this right?\n{ts(code)}", doubling("review", WITNESS, design=[tests]))
    assert (result.verdict, result.assumptions) == ("verified", ())


LEVEL = """EXPORT enum Level { Low, High }
namespace Limits {
  export const high = 10;
}
class Gauge {
  constructor(private readonly n: number) {}
  get level() { return this.n >= Limits.high ? Level.High : Level.Low; }
}
EXPORT function levelOf(n: number): Level {
  if (n < 0) {
    throw new RangeError("negative");
  }
  return new Gauge(n).level;
}
"""
LEVEL_OF = "export enum Level { Low, High }\nexport function levelOf(n: number): Level"
LEVELS = ts("""
assert.equal(levelOf(0), Level.Low);
assert.equal(levelOf(10), Level.High);
""")


async def test_enums_namespaces_and_parameter_properties_run(run):
    witness = f"{LEVEL_OF} {{ return n > 9 ? Level.High : Level.Low; }}"
    model = ScriptedModel(
        read=read("write", LEVEL_OF),
        write=[ts(LEVEL.replace("EXPORT", "export")), ts(witness)],
        design=[LEVELS],
        inputs=[generator("return f'levelOf({rng.randint(0, 60)}) === Level.High'")],
    )
    result = await run("The level is high from 10 on", model)
    assert (result.verdict, result.rounds) == ("verified", 1)
    assert result.evidence.agreement.inputs > 30


@pytest.mark.parametrize("export", ["", "export "])
async def test_lines_keep_their_numbers_through_the_compiler(run, export):
    code = LEVEL.replace("EXPORT ", export)
    model = ScriptedModel(
        read=read("refactor", LEVEL_OF),
        write=[ts(code.replace("n < 0", "0 > n"))],
        design=[LEVELS],
        inputs=[generator("return f'levelOf({rng.randint(0, 60)})'")],
    )
    result = await run(
        Request(text="Tidy", attachments=(Attachment(name="a.ts", text=code),)), model, rounds=1
    )
    assert result.not_run == ("line 11 of your code, which no input reached",)
    assert result.code == code.replace("n < 0", "0 > n")


PROJECTS = {
    "an enum in a plain file": {"a.ts": "enum By { Two = 2 }\n" + TYPED.replace("2", "By.Two")},
    "imports as TypeScript takes them": {
        "a.ts": f'import {{ N, two }} from "./b";\nexport {TYPED.replace("number", "N").replace("2", "two")}',
        "b.ts": "export type N = number;\nexport const two = 2;\n",
    },
    "nothing to compile": {"a.ts": f"declare enum Elsewhere {{ A }}\n{TYPED}"},
}


@pytest.mark.parametrize("project", PROJECTS)
async def test_the_delivered_files_pass_under_the_command_that_is_named(run, sandbox, project):
    sent = PROJECTS[project]
    attached = tuple(Attachment(name=name, text=text) for name, text in sent.items())
    result = await run(
        Request(text="Write tests", attachments=attached), doubling("test", TYPED, inputs=[""])
    )
    assert result.verdict == "verified"
    assert result.files.items() >= sent.items()
    install, _, command = result.command.rpartition(" && ")
    assert bool(install) == (project != "nothing to compile")
    beside = Bundle(files=result.files | {"start.mjs": ""}, code_file="start.mjs", test_file="")
    call = f"String(require('child_process').execSync({command!r}, {{ env: {{ PATH: process.env.PATH }} }}))"
    async with sandbox.session("typescript") as session:
        [seen] = await session.call(beside, [call], cpu_seconds=20)
    assert "pass 2" in (seen.value or ""), seen


async def test_with_no_compiler_the_code_still_runs_and_the_user_is_told(monkeypatch):
    async def ask(text, model):
        async def emit(event):
            pass

        return await solve(Request(text=text), Options(rounds=1), model=model, sandbox=sandbox, emit=emit)

    monkeypatch.setattr(node, "_compiler", lambda: None)
    monkeypatch.setattr(factory, "_recipe", factory._recipe.__wrapped__)  # which would remember the other
    async with opened("bubblewrap") as sandbox:
        result = await ask("Double a number", doubling("write", f"export {TYPED}", WITNESS))
        assert result.verdict == "verified"
        assert "types were not checked" in result.assumptions[0]
        result = await ask(f"TS7006\n{ts(UNTYPED)}", doubling("fix", TYPED))
        assert result.verdict == "unverified"
        code = PROJECTS["an enum in a plain file"]["a.ts"]
        result = await ask(f"Write tests\n{ts(code)}", doubling("test", TYPED))
        assert result.was_not_run
        assert "typescript" in result.message


async def test_a_type_error_binds_the_papers_strategy_too(run):
    result = await run("Double a number in TypeScript", doubling("write", ILL_TYPED), strategy="paper")
    assert result.verdict == "unverified" and "TS2322" in result.message


async def test_code_with_a_type_error_does_not_pass_a_review(run):
    result = await run(f"Is this right?\n{ts(ILL_TYPED)}", doubling("review", WITNESS), rounds=1)
    assert result.verdict == "unverified" and "TS2322" in result.message


async def test_a_fix_of_code_that_only_fails_to_compile_must_compile(run):
    model = doubling("fix", ILL_TYPED.replace("* 2", "+ n"))
    result = await run(f"This is broken\n{ts(ILL_TYPED)}", model, rounds=1)
    assert result.verdict == "unverified" and "TS2322" in result.message


async def test_a_fix_is_partial_where_the_reported_code_was_never_seen(run):
    result = await run(f"I get TS2345\n{ts(TYPED.replace('* 2', '+ 2'))}", doubling("fix", TYPED), rounds=1)
    assert (result.verdict, result.not_run) == ("partial", ("the error that you reported",))
