"""`agentcoder verify`, on real files and real Git repositories."""

import os
import subprocess
from pathlib import Path

import pytest

from agentcoder.bot.core.settings import load_settings
from agentcoder.bot.verifying.changes import find_changes
from tests.scripted import ScriptedModel, fenced, reading, rulings

DOUBLE = 'def double(n):\n    """Twice the number."""\n    return n * FACTOR\n'
HALF = 'def half(n):\n    """Half of the number, exactly."""\n    return n / FACTOR\n'
CLASS = 'class Box:\n    def size(self):\n        """Always one."""\n        return 1\n'
NUMBERS = f"from .constants import FACTOR\n\n\n{DOUBLE}\n\n{HALF}\n\n{CLASS}"
PROJECT = {
    "sums/__init__.py": "from .numbers import Box, double, half\n",
    "sums/constants.py": "FACTOR = 2\n",
    "sums/numbers.py": NUMBERS,
    ".gitignore": "build/\n",
}
EDITED = NUMBERS.replace("n * FACTOR", "FACTOR * n").replace("n / FACTOR", "n // FACTOR")
UNSAID, OUTSIDE = "nothing says what it should do", "a change outside any function"


def git(*arguments):
    identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def save(files):
    for path, text in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(text.encode())


def commit(files=None):
    save(files or {})
    git("add", "-A")
    git("commit", "-m", "Work")


@pytest.fixture
def repository(tmp_path, monkeypatch):
    (folder := tmp_path / "sums").mkdir()
    monkeypatch.chdir(folder)
    git("init", "-b", "main")
    commit(PROJECT)
    return folder


def found(since="HEAD", *, spec="", limit=20, within=()):
    changes = find_changes(load_settings(), Path(), since, spec=spec, limit=limit, within=within)
    return [one.name for one in changes.targets], {
        one.name or one.path: one.reason for one in changes.skipped
    }


def judge():
    """Knows `double` and `half`, and tells by the contract which one it is asked about."""

    def either(double, half):
        return [lambda prompt: half if "Check `half`" in prompt or "def double" not in prompt else double]

    def inputs(name):
        return fenced(f"def case(rng, size):\n    return f'{name}({{rng.randint(10, 999)}})'")

    return ScriptedModel(
        read=either(*(reading("review", interface=f"def {name}(n): ...") for name in ("double", "half"))),
        write=either(fenced("def double(n):\n    return n + n"), fenced("def half(n):\n    return n * 0.5")),
        design=either(
            fenced("assert double(3) == 6\nassert double(-1) == -2"),
            fenced("assert half(101) == 50.5\nassert half(1) == 0.5\nassert half(4) == 2"),
        ),
        inputs=either(inputs("double"), inputs("half")),
        review=[
            rulings(
                {
                    "half(1)": {"result": "0.5", "grounds": "exactly", "working": "One is odd."},
                    "half(101)": {"result": "50.5", "grounds": "Half"},
                }
            )
        ],
    )


def test_a_file_is_refused_with_its_smallest_failure_and_left_as_it_was(agentcoder, endpoint):
    endpoint(judge())
    save({"half.py": (code := "def half(n):\r\n    return n // 2\r\n")})
    ran = agentcoder("verify", "half.py", "--spec", "-", "--json", stdin="Half of a number, exactly.")

    assert (ran.code, ran.json["goal"], ran.json["patch"]) == (1, "review", None)
    assert ran.json["failures"][0]["message"] == "half(1) gave 0, expected 0.5"
    assert ran.json["cause"] == 'It fails on half(1). The test follows from "exactly". One is odd.'
    assert Path("half.py").read_bytes() == code.encode()


def test_each_changed_function_is_checked_inside_its_project(agentcoder, endpoint, repository):
    endpoint(judge())
    save({"sums/numbers.py": EDITED + "\n\ndef bare(n):\n    return n\n"})
    before = git("status", "--porcelain", "--ignored")
    ran = agentcoder("verify", "--since", "HEAD")

    assert ran.code == 1 and "1 verified · 1 bug found · 1 skipped" in ran.out
    assert "✓ sums/numbers.py: double verified" in ran.out and "bare skipped: nothing says" in ran.out
    assert "half(1) gave 0, expected 0.5" in ran.out and 'follows from "exactly"' in ran.out
    assert git("status", "--porcelain", "--ignored") == before
    assert agentcoder("ask", "--continue", ran.err.split("--continue ")[1].split()[0]).code == 1


def test_the_limit_fails_the_run_and_names_what_it_left(agentcoder, endpoint, repository):
    endpoint(judge())
    save({"sums/numbers.py": EDITED})
    ran = agentcoder("verify", "--since", "HEAD", "--limit", "1", "--json")
    assert (ran.code, ran.json["passed"], ran.json["checked"][0]["verdict"]) == (1, False, "verified")
    assert [one["name"] for one in ran.json["skipped"]] == ["half"]

    save({"sums/numbers.py": NUMBERS.replace("n * FACTOR", "FACTOR * n")})
    assert agentcoder("verify", "--since", "HEAD").code == 0


def test_a_file_in_a_project_has_its_imports(agentcoder, endpoint, repository):
    endpoint(judge())
    ran = agentcoder("verify", "sums/numbers.py", "--project", ".", "--spec", "double doubles", "--json")
    assert (ran.code, ran.json["name"]) == (0, "double")


def test_what_cannot_be_checked_needs_no_model_and_fails_only_if_strict(agentcoder, repository):
    assert "no function has changed" in agentcoder("verify", "--since", "HEAD", "--strict").out
    save({"sums/constants.py": "FACTOR = 3\n"})
    lax, strict = agentcoder("verify", "--since", "HEAD"), agentcoder("verify", "--since", "HEAD", "--strict")
    assert (lax.code, strict.code) == (0, 1) and "verified" not in lax.out
    assert "sums/constants.py skipped: a change outside any function" in lax.out


def test_a_sandbox_that_cannot_start_is_an_error_for_ci(agentcoder, repository, monkeypatch):
    monkeypatch.setenv("AGENTCODER_SANDBOX", "bubblewrap")
    monkeypatch.setenv("AGENTCODER_SANDBOX_RUNTIME", "runsc")
    save({"sums/numbers.py": EDITED})
    ran = agentcoder("verify", "--since", "HEAD", "--json")
    assert (ran.code, ran.json["passed"]) == (3, False) and "needs Docker" in ran.json["checked"][0][
        "message"
    ]


def test_committed_staged_and_new_work_counts_and_the_other_branchs_does_not(repository):
    git("switch", "-c", "work")
    git("switch", "main")
    commit({"sums/numbers.py": NUMBERS.replace("n / FACTOR", "n * 0.5")})
    git("switch", "work")
    commit({"sums/numbers.py": NUMBERS.replace("return 1", "return +1")})
    save({"a b.go": "package a\n// M gives one.\nfunc (t T) M() int { return 1 }\n"})
    git("add", "-A")
    save({"-ü.ts": "/** Gives one. */\nexport const one = () => 1;\n"})
    save(dict.fromkeys(["tests/helpers.py", "sums/test_more.py", "build/copy.py", "NOTES.md"], DOUBLE))
    assert found("main") == (["one", "T.M", "Box.size"], {})
    assert found("main", within=[Path("sums")]) == (["Box.size"], {})


def test_moves_line_ends_and_links_are_no_change_but_new_documentation_is(repository):
    git("mv", "sums/numbers.py", "sums/moved.py")
    save(
        {
            "sums/constants.py": "\ufeff# Two.\r\nFACTOR = 2\r\n",
            "../outside.py": DOUBLE.replace("double", "f"),
        }
    )
    Path("link.py").symlink_to("../outside.py")
    assert found() == ([], {})
    save({"sums/moved.py": NUMBERS.replace("Twice", "Thrice").replace("\n", "\r\n")})
    assert found() == (["double"], {})


def test_each_change_that_is_left_out_is_named(repository):
    functions = 'def bare(n):\n    return n\n\n\ndef told(n):\n    return n\n\n\ndef soon():\n    "Later."\n'
    save(
        {"more.py": functions, "a.rb": "def f; end\n", "huge.py": "x = 1\n" * 200_000, "q.sql": "select 1;\n"}
    )
    save({"long.py": DOUBLE + "#" * 500_000})
    assert found(spec="`told` gives its argument back.") == (
        ["told"],
        {
            "a.rb": "not in a language that runs here",
            "huge.py": "too large, or not readable as text",
            "long.py": OUTSIDE,
            "bare": UNSAID,
            "soon": "has no body",
            "q.sql": OUTSIDE,
        },
    )


def test_a_folder_of_a_repository_is_a_project_too(repository, monkeypatch):
    save({"sums/numbers.py": EDITED, "other.py": DOUBLE})
    monkeypatch.chdir("sums")
    assert found() == (["double", "half"], {})


def test_nothing_of_the_project_runs_on_the_host(repository):
    script = repository.parent / "script"
    script.write_text(f"#!/bin/sh\ntouch {repository.parent}/ran\ncat\n")
    script.chmod(0o755)
    commit({".gitattributes": "*.py filter=own diff=own\n"})
    for name in "filter.own.clean filter.own.smudge diff.own.textconv diff.external core.fsmonitor".split():  # noqa: SIM905
        git("config", name, str(script))
    save({"sums/numbers.py": EDITED})
    assert found()[0] == ["double", "half"] and not (repository.parent / "ran").exists()


@pytest.mark.parametrize(
    "revision", ["--output=made", "--all", "-h", "", "HEAD:sums", "^HEAD", "HEAD..HEAD", "nope"]
)
def test_a_revision_stays_text(agentcoder, repository, revision):
    ran = agentcoder("verify", f"--since={revision}")
    assert ran.code == 2 and f"There is no commit {revision!r}" in ran.err and not os.path.lexists("made")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "nothing to verify"),
        (["gone.py"], "gone.py cannot be read"),
        (["a.py", "--strict"], "add --since"),
        (["a.py", "--spec", "a.py"], "--spec - < a.py"),
        (["--since", "HEAD"], "finds no repository"),
    ],
)
def test_bad_usage_names_its_fix(agentcoder, arguments, cause):
    save({"a.py": DOUBLE})
    ran = agentcoder("verify", *arguments)
    assert (ran.code, ran.out) == (2, "") and cause in ran.err


def test_a_change_that_cannot_be_checked_is_reached_through_what_uses_it(repository):
    code = (
        "import math\n\nRATE = 2\nTWICE = RATE * 2\n\n\ndef _inner(n):\n    return n\n\n\n"
        "def _outer(n):\n    return _inner(n)\n\n\n"
        'def by_helper(n):\n    "N."\n    return _outer(n)\n\n\n'
        'def by_constant():\n    "Four."\n    return TWICE\n\n\n'
        'def apart():\n    "Pi."\n    return math.pi\n'
    )
    method = "class A {\n  #one() { return 1; }\n  /** One. */\n  get() { return this.#one(); }\n}\n"
    commit({"a.py": code, "a.js": method})
    save({"a.py": code.replace("return n", "return -n"), "a.js": method.replace("1", "2")})
    assert found() == (["A.get", "by_helper"], dict.fromkeys(["A.#one", "_inner"], UNSAID))
    save({"a.py": code.replace("RATE = 2", "RATE = 3"), "a.js": method})
    assert found() == (["by_constant"], {"a.py": OUTSIDE})


@pytest.mark.parametrize(
    ("old", "new", "skipped"),
    [
        (HALF, "", {"half": "removed"}),
        ("import FACTOR", "import FACTOR, MORE", {}),
        (".constants", ".others", {"sums/numbers.py": OUTSIDE}),
        ("class Box:", "class Box(dict):", {"sums/numbers.py": OUTSIDE}),
        ("class Box:", "@frozen\nclass Box:", {"sums/numbers.py": OUTSIDE}),
        ("class Box:", "def test_link(): return 1\nclass Box:", {"test_link": UNSAID}),
    ],
)
def test_no_other_edit_goes_unnamed(repository, old, new, skipped):
    save({"sums/numbers.py": NUMBERS.replace(old, new)})
    assert found() == ([], skipped)


def test_a_file_that_is_removed_or_made_a_link_is_named(repository):
    Path("sums/constants.py").unlink()
    Path("sums/numbers.py").unlink()
    Path("sums/numbers.py").symlink_to("__init__.py")
    assert found() == ([], dict.fromkeys(["sums/constants.py", "sums/numbers.py"], "removed"))


def test_settings_that_came_with_the_code_are_not_read(agentcoder, repository):
    save({".env": "AGENTCODER_ROUNDS=many\n"})
    assert "AGENTCODER_ROUNDS" in agentcoder("verify", "--since", "HEAD").err
    commit()
    assert agentcoder("verify", "--since", "HEAD").code == 0
    assert "request is empty" in agentcoder("ask", "--project", ".").err
