"""What `./run` says on machines that lack something. Each machine is a PATH of small stand-in programs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
WORKS, FAILS = "exit 0", "exit 1"
# It passes the checks, and fails at the first step of installing.
PYTHON = 'case $1 in -c) exit 0 ;; *) echo "python $*" >&2; exit 1 ;; esac'
DENIED = 'echo "permission denied while trying to connect to the Docker daemon socket" >&2; exit 1'

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="./run is a POSIX script")


@pytest.fixture
def run_on(tmp_path):
    clone, tools = tmp_path / "a clone", tmp_path / "bin"
    for folder in (clone, tools):
        folder.mkdir()
    for name in ("run", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, clone)
    for name in ("cat", "cksum", "cp", "dirname", "grep"):
        (tools / name).symlink_to(shutil.which(name))

    def run(**programs):
        for name, script in (
            {"python3": PYTHON, "uname": "echo Linux", "id": "echo 1000"} | programs
        ).items():
            path = tools / name.replace("_", "-")
            path.write_text(f"#!/bin/sh\n{script}\n")
            path.chmod(0o755)
        ran = subprocess.run(
            [clone / "run", "ask", "x"], env={"PATH": str(tools)}, capture_output=True, text=True
        )
        assert (ran.returncode, ran.stdout) == (3, "")
        return ran.stderr

    return run


@pytest.mark.parametrize(
    ("programs", "cause", "fix"),
    [
        ({"python3": '[ "$1" = -V ] && echo Python 3.9.2'}, "found Python 3.9.2", "set PYTHON"),
        ({"python3": "case $2 in *ensurepip*) exit 1 ;; esac"}, "no venv module", "install python3-venv"),
        ({"docker": DENIED}, "Docker's socket, which denies you", "usermod -aG docker"),
        ({"docker": FAILS}, "no sandbox", "apt-get install bubblewrap"),
        ({"docker": FAILS, "bwrap": FAILS}, "blocks the user namespaces", "sysctl"),
    ],
)
def test_what_is_missing_is_named_with_its_fix_before_any_download(run_on, programs, cause, fix):
    [sentence] = run_on(**programs).splitlines()
    assert cause in sentence
    assert fix in sentence


@pytest.mark.parametrize(
    "programs",
    [{"docker": WORKS}, {"docker": DENIED, "bwrap": WORKS}, {"docker": FAILS, "uname": "echo Darwin"}],
)
def test_one_sandbox_is_enough_to_go_on(run_on, programs):
    assert "python -m venv" in run_on(**programs)


def test_a_user_s_own_environment_is_not_cleared(run_on, tmp_path):
    (tmp_path / "a clone/.venv").mkdir()
    said = run_on(docker=WORKS, rm='echo "rm $*" >&2')
    assert said.splitlines()[1] == f"python -m venv {tmp_path}/a clone/.venv"


def test_root_gets_bubblewrap_installed(run_on):
    said = run_on(
        docker=FAILS,
        id="echo 0",
        works=WORKS,
        apt_get='[ "$1" != install ] || cp "$PATH/works" "$PATH/bwrap"',
    )
    assert "bubblewrap is being installed" in said
    assert "python -m venv" in said


@pytest.mark.parametrize(
    ("settings", "extras"), [({"OPENAI_API_KEY": "k"}, ["postgres"]), ({}, ["postgres", "local"])]
)
def test_the_embedded_models_packages_are_installed_once_and_only_for_who_needs_them(
    run_on, tmp_path, settings, extras
):
    run_on(docker=WORKS)
    clone = tmp_path / "a clone"
    (clone / ".venv/bin").mkdir(parents=True)
    python = f'if [ "$2" = pip ]; then echo "$*" >>"$0.log"; else exec {sys.executable} "$@"; fi'
    for name, script in {"python": python, "pip": WORKS, "agentcoder": WORKS}.items():
        (clone / ".venv/bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (clone / ".venv/bin" / name).chmod(0o755)
    for _ in range(2):
        subprocess.run(
            [clone / "run", "doctor"], env=os.environ | settings | {"PATH": str(tmp_path / "bin")}, check=True
        )
    assert re.findall(r"\.\[(.*)\]", (clone / ".venv/bin/python.log").read_text()) == extras
