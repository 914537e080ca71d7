"""The user's files come back as they were, but for the edit."""

import subprocess
from pathlib import Path

import pytest

from tests.bot.scenarios.test_kinds import BUGGY, CAUSE, LARGEST
from tests.scripted import ScriptedModel, fenced, reading

ON_WINDOWS = f"# café\n{BUGGY}".rstrip().replace("\n", "\r\n")
MENDED = ON_WINDOWS.replace("= 0", "= numbers[0]")
FIX = ("ask", "It should give the largest number.", "--goal", "fix")


def git_apply(patch):
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=patch.encode(), check=True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_git_applies_the_patch_of_a_file_with_windows_line_ends(agentcoder, endpoint, encoding):
    endpoint(ScriptedModel(**LARGEST))
    Path("largest.py").write_bytes(ON_WINDOWS.encode(encoding))
    result = agentcoder(*FIX, "--file", "largest.py", "--json").json
    assert [result[key] for key in ("verdict", "goal", "cause", "output")] == ["verified", "fix", CAUSE, None]
    git_apply(result["patch"])
    assert Path("largest.py").read_bytes() == result["code"].encode() == MENDED.encode(encoding)
    shown = agentcoder("ask", "--continue", result["id"]).out
    assert "numbers[0]" in shown and not any(mark in shown for mark in ("\r", "\\r", "\ufeff"))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_out_writes_a_file_in_its_own_encoding_also_after_a_follow_up(agentcoder, endpoint, encoding):
    endpoint(ScriptedModel(**LARGEST))
    Path("largest.py").write_bytes(ON_WINDOWS.encode(encoding))
    first = agentcoder(*FIX, "--file", "largest.py", "--json", "--out", "first").json
    agentcoder("ask", "largest([2, 9]) -> 9", "--continue", first["id"], "--out", "second")
    for folder in ("first", "second"):
        assert Path(folder, "largest.py").read_bytes() == MENDED.encode(encoding)


def test_files_in_different_folders_import_each_other_and_keep_their_paths(agentcoder, endpoint):
    own = {
        "invoice.py": "from pkg.money import cents\n\n\ndef total(n: int) -> int:\n    return cents(n)\n",
        "pkg/__init__.py": "",
        "pkg/money.py": "def cents(euros):\n    return euros * 10\n",
    }
    Path("pkg").mkdir()
    for name, text in own.items():
        Path(name).write_text(text)
    mended = own["pkg/money.py"].replace("10", "100")
    endpoint(
        ScriptedModel(
            read=[reading("fix", interface="def total(n: int) -> int: ...")],
            write=[fenced(mended, "python pkg/money.py")],
            design=[fenced("assert total(3) == 300\nassert total(0) == 0")],
        )
    )
    attached = [word for name in own for word in ("--file", name)]
    result = agentcoder("ask", "total(2) -> 200", *attached, "--json", "--out", "out").json
    assert result["verdict"] == "verified"
    git_apply(result["patch"])
    for folder in (".", "out"):
        assert {name: Path(folder, name).read_text() for name in own} == own | {"pkg/money.py": mended}


def test_a_run_gives_what_was_really_printed(agentcoder, endpoint):
    endpoint(ScriptedModel(read=[reading("run")], answer=["It sorts in place."]))
    Path("sorting.py").write_text("print([2, 1].sort())\n")
    ran = agentcoder("ask", "--goal", "run", "--file", "sorting.py", "--json")
    assert (ran.code, ran.json["verdict"], ran.json["goal"]) == (1, "answer", "run")
    assert (ran.json["output"].strip(), ran.json["message"]) == ("None", "It sorts in place.")
