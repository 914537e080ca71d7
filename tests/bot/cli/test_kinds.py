"""Each kind of request, from `ask` to a folder that passes under the language's own test command."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.bot.scenarios.test_kinds import BUGGY, FIXED, GO_TESTS, LARGEST, TO_JAVASCRIPT, node_tests
from tests.scripted import ScriptedModel, fenced, reading

PYTEST = [sys.executable, "-m", "pytest", "-q"]


@pytest.fixture
def ask(agentcoder, endpoint, monkeypatch):
    """Gives what was printed. The test designer must never see `unseen`."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def ask(*arguments, unseen, **script):
        endpoint(model := ScriptedModel(**script))
        ran = agentcoder("ask", *arguments, "--out", "out")
        assert model.asked("design"), ran
        assert not any(unseen in prompt for prompt in model.asked("design", "review"))
        return ran

    return ask


def run_delivered(command):
    """Outside the sandbox, which is safe only because these programs are written here and not by a model."""
    return subprocess.run(command, cwd="out", capture_output=True, text=True)


def needs(program, *probe):
    if not shutil.which(program) or subprocess.run([program, *probe], capture_output=True).returncode:
        pytest.skip(f"missing: a current {program}")


def test_a_fix_is_shown_and_the_user_s_file_stays(ask):
    Path("out").mkdir()
    Path("out/largest.py").write_text(BUGGY)
    ran = ask(
        "Fix this. It should give the largest number.",
        "--file",
        "out/largest.py",
        read=[reading("fix")],
        unseen="best_so_far",
        **LARGEST,
    )
    assert (ran.code, ran.out.splitlines()[0]) == (0, "✓ Verified · largest · fixed")
    assert FIXED in ran.out
    assert "Kept your own out/largest.py" in ran.err
    assert [path.read_text() for path in Path("out").rglob("largest.py")] == [BUGGY, FIXED]
    assert run_delivered(PYTEST).returncode == 0


def test_tests_for_buggy_code_report_the_bug(ask):
    ran = ask(
        f"Write tests for this. It gives the largest number.\n{fenced(BUGGY)}",
        read=[reading("test")],
        unseen="best_so_far",
        **LARGEST,
    )
    assert (ran.code, ran.out.splitlines()[0]) == (1, "✗ Bug found · largest · 1 test fails")
    assert Path("out/largest.py").read_text().strip() == BUGGY.strip()
    assert "1 failed, 2 passed" in run_delivered(PYTEST).stdout


def test_faster_code_agrees_with_the_original(ask):
    slow = fenced(
        "def last(n: int) -> int:\n    return max((step for step in range(n) for _ in range(n)), default=-1)"
    )
    ran = ask(
        f"Make this faster. It gives the last index of n items.\n{slow}",
        unseen="step for step",
        read=[reading("optimise")],
        inputs=[fenced("def case(rng, size):\n    return f'last({rng.randint(size, 10 * size)})'")],
        write=[fenced("def last(n: int) -> int:\n    return max(n, 0) - 1")],
        design=[fenced("assert last(3) == 2\nassert last(0) == -1")],
    )
    assert ran.out.splitlines()[0].endswith("× faster")
    assert "agrees with your original" in ran.out
    assert (ran.code, run_delivered(PYTEST).returncode) == (0, 0)


def test_a_script_is_delivered_runnable(ask):
    ran = ask(
        "A script that shouts the line on standard input",
        unseen="upper()",
        read=[
            reading(
                "write",
                name="shout",
                interface="# Reads a line from standard input and prints it in capitals.",
            )
        ],
        write=[fenced("print(input().upper())"), fenced("line = input()\nprint(line.upper())")],
        design=[fenced('def test_basic():\n    assert run_script(stdin="hi\\n").stdout == "HI\\n"')],
    )
    assert (ran.code, run_delivered(PYTEST).returncode) == (0, 0)
    assert subprocess.check_output([sys.executable, "out/shout.py"], input="a\n", text=True) == "A\n"


def test_a_class_with_a_part_that_cannot_run_is_partly_verified(ask):
    def clicks(start, press):
        methods = f"    def __init__(self):\n        {start}\n\n    def press(self):\n        {press}"
        return fenced(f"class Clicks:\n{methods}")

    ran = ask(
        "Write a class Clicks that counts the presses of a button in a window",
        unseen="self._",
        read=[reading("write", interface=clicks("...", "..."), not_run=["the window"])],
        write=[
            clicks("self._count = 0", "self._count += 1\n        return self._count"),
            clicks("self._seen = []", "self._seen.append(1)\n        return len(self._seen)"),
        ],
        design=[fenced("def test_basic():\n    c = Clicks()\n    assert [c.press(), c.press()] == [1, 2]")],
    )
    assert (ran.code, ran.out.splitlines()[0]) == (1, "? Partly verified · Clicks · never ran: the window")
    assert run_delivered(PYTEST).returncode == 0


def test_a_translation_to_javascript(ask):
    needs("node", "-e", "process.exit(+!process.features.typescript)")
    original = fenced("def twice(n: int) -> int:\n    return sum([n, n])")
    ran = ask(
        f"Translate this to JavaScript. It doubles a number.\n{original}",
        unseen="sum([n, n])",
        **TO_JAVASCRIPT,
    )
    assert "agrees with your original" in ran.out
    assert (ran.code, run_delivered(["node", "--test"]).returncode) == (0, 0)


@pytest.mark.parametrize(
    ("language", "signature", "tests", "probe", "command"),
    [
        (
            "typescript",
            "export function twice(n: number): number",
            node_tests("ts"),
            ["-e", "process.exit(+!process.features.typescript)"],
            ["node", "--test"],
        ),
        ("go", "func twice(n int) int", fenced(GO_TESTS, "go"), ["version"], ["go", "test"]),
    ],
    ids=["typescript", "go"],
)
def test_another_language_by_its_flag(ask, language, signature, tests, probe, command):
    needs(command[0], *probe)
    programs = [fenced(f"{signature} {{\n\treturn {body}\n}}", language) for body in ("n + n", "2 * n")]
    ran = ask("Double a number", "--language", language, unseen="n + n", write=programs, design=[tests])
    assert (ran.code, ran.out.splitlines()[0]) == (0, "✓ Verified · twice")
    assert run_delivered(command).returncode == 0
