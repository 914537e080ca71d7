"""Shell's quoting and its test file, held against bash itself."""

import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.files import Files
from agentcoder.agents.languages import LANGUAGES, effects, mutation, suites
from agentcoder.agents.languages.outline import script_interface
from agentcoder.agents.spec import Claim
from agentcoder.sandbox.protocol import Bundle
from tests.sandbox.backends import require

SHELL = LANGUAGES["shell"]
SCRIPT = script_interface("script", "", SHELL)
SIGNS = [*"ab -\n\t'\"$`\\*?#;&|()<>{}!~é", "$(touch x)", "EOF", "NAMES", "OURS"]
texts = st.lists(st.sampled_from(SIGNS), max_size=6).map("".join)


@pytest.fixture
async def session(sandbox):
    await require(sandbox, "shell")
    async with sandbox.session("shell") as session:
        yield session


def script(code, main="a.sh", **others):
    return Files(main=main, texts={main: code} | others)


def drawn(strategy, count):
    """Seeded examples, so that one run in the sandbox serves them all."""
    found = []
    settings(max_examples=count)(given(strategy)(lambda one: found.append(one)))()
    return list(dict.fromkeys(found))


async def outcomes(session, files, tests):
    return await session.test(*suites.bundle(files, SCRIPT, suites.cases_in(tests, SCRIPT, SHELL), SHELL))


async def test_what_a_call_gave_becomes_a_test_that_only_that_passes(session):
    files, samples = script('printf %s "$1"'), drawn(texts, 60)
    calls = [f"word={shlex.quote(text)}\nrun_script {shlex.quote(text)}" for text in samples]
    calls += [
        "cat > f <<'EOF'\n  a $b\nEOF\nrun_script \"$(< f)\" # why",
        "(run_script a) | cat <<EOF\nb\nEOF",
    ]
    seen = await session.call(SHELL.bundle(files, SCRIPT, None), calls)
    assert [one.value for one in seen] == [*samples, "  a $b", "b\n"]
    claims = (Claim(call=call, expected=one.shown) for call, one in zip(calls, seen, strict=True))
    cases = [suites.case_of(claim, "recorded", SCRIPT, SHELL) for claim in claims]
    for code, status in ((files.code, "passed"), ('printf x%s "$1"', "failed")):
        report = await session.test(*suites.bundle(script(code), SCRIPT, cases[:-1], SHELL))
        assert {one.status for one in report.outcomes} == {status}, report


async def test_the_delivered_files_pass_under_their_command_whatever_their_names(session):
    names = {text.replace("\n", "").replace("\t", "").replace("\\", "") for text in drawn(texts, 14)}
    for name in {*names, "-n", "a b/c", "NAMES"}:
        files = script(f"cat {shlex.quote(f'./{name}.csv')}", f"{name}.sh", **{f"{name}.csv": "1,2\n"})
        cases = suites.cases_in('assert_equal "$(run_script)" 1,2', SCRIPT, SHELL)
        bundle, _ = suites.bundle(files, SCRIPT, cases, SHELL)
        start = Bundle(
            files=bundle.files | {"start": 'cd "${BASH_SOURCE%/*}"'}, code_file="start", test_file=""
        )
        [seen] = await session.call(start, [f"env -i {SHELL.test_command(bundle)}"])
        assert seen.value == f"ok - {cases[0].name}\n", (name, seen)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("run_script\n[[ -f absent ]]\ntrue", "`[[ -f absent ]]` gave status 1"),
        ("run_script 3\ntrue", "`run_script 3` gave status 3"),
        ("! run_script", "its last command gave status 1"),
        ("run_script | while read -r a; do assert_equal $a b; done || true", "got a, expected b"),
        ("assert_fails run_script", "run_script gave status 0, and should have failed"),
        ("assert_status 2 run_script 3", "run_script 3 gave status 3, expected 2"),
        ("run_script\nexit 0", "it exited with status 0 before its end"),
        ('assert_equal "$(run_script 3)" a\nassert_fails run_script 3\nassert_status 3 run_script 3', ""),
    ],
)
async def test_each_command_of_a_test_counts(session, steps, message):
    [outcome] = (await outcomes(session, script('echo a; exit "${1:-0}"'), SHELL.test(["a"], steps))).outcomes
    assert (outcome.status, outcome.message) == ("failed" if message else "passed", message)


@pytest.mark.parametrize(
    ("code", "missing"),
    [
        ("docker ps &> /dev/null || echo none", "docker"),
        ("command -v git > /dev/null || exit 1", "git"),
        ("echo a | xargs curl", "curl"),
        ("find . -exec convert {} +", "convert"),
        ("/usr/bin/systemctl stop a", "systemctl"),
        ("source ./config.sh", "config.sh"),
        ("#!/bin/sh\nssh a", "ssh"),
        ("#!/usr/bin/env zsh\necho a", "zsh"),
        *((slip, None) for slip in ("ehco a", "n = 1", "a= b2", "[1 -eq 1]", "f\nf() { :; }", "a=b; $a")),
    ],
)
async def test_a_missing_command_is_told_from_a_slip(session, code, missing):
    report = await outcomes(session, script(code), 'assert_equal "$(run_script)" a')
    assert report.missing_package == missing


async def test_a_call_shows_status_and_files(session):
    calls = ["mkdir d; echo a > f; chmod +x f; ln -s f l", "run_script", "echo a; false", "if", "ls"]
    seen = await session.call(SHELL.bundle(script("echo no >&2; exit 2"), SCRIPT, None), calls)
    assert seen[0].files == {"d": "<empty folder>", "f": "a\n", "f/mode": "<-rwxr-xr-x>", "l": "<link to f>"}
    assert [(one.status, one.raised, one.value) for one in seen[1:]] == [
        ("raised", "exit 2", None),
        ("returned", None, ["a\n", 1]),
        ("not_run", None, None),
        ("returned", None, ""),
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("sort -rn | head -n 3", {"sort -rn | cat", "sort -n | head -n 3", "sort -rn | head -n 4"}),
        ('[ -f "$a" ] && rm "$a"', {'[ -d "$a" ] && rm "$a"', '[ -f "$a" ] && rm $a'}),
        ("awk '$2 >= 5'", {"awk '$3 >= 5'", "awk '$2 > 5'"}),
    ],
)
def test_mutants_are_mistakes_that_still_run(code, expected):
    found = {mutant for _, mutant in mutation.mutants(code, SHELL, [1], 20)}
    assert found >= expected
    assert not any(SHELL.parse(mutant).has_error for mutant in found)


def test_effects_are_told_by_commands():
    assert effects.effects("find . -print0 | xargs -0 rm; echo curl", SHELL) == (effects.DELETES,)
