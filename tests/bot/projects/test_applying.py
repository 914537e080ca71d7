"""A change reaches the real files exactly, or not at all."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.agents.files import Files
from agentcoder.agents.projects.visit import ProjectWork
from agentcoder.agents.result import Result, Work
from agentcoder.agents.spec import Spec
from agentcoder.bot.core.masking import MASK, mask
from agentcoder.bot.projects.applying import apply, unmasked
from agentcoder.bot.projects.folders import snapshot
from agentcoder.bot.projects.sending import ProjectError
from tests.bot.projects.folders import committed, written

TOKEN = "ghp_" + "a1" * 18
KEY = "KEY = '''-----BEGIN PRIVATE KEY-----\n" + ("Qk1x" * 16 + "\n") * 3 + "-----END PRIVATE KEY-----'''\n"
CODE = "# café\nrate = 1\n\nname = 'é'\n"


def result_of(folder, new=None, change=("rate = 1", "rate = 2")):
    """Of a task that changes a.py, and adds the `new` files."""
    project = snapshot(folder)
    seen = project.texts["a.py"]
    files = Files(main="a.py", texts={"a.py": seen.replace(*change)} | (new or {}))
    work = Work.model_construct(spec=Spec.model_construct(theirs={"a.py": seen}), files=files)
    return ProjectWork(project).delivered(
        Result.model_construct(verdict="verified", files=files.texts, work=work)
    )


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


SAVED = {
    "plain": (CODE, "utf-8"),
    "crlf": (CODE.replace("\n", "\r\n"), "utf-8"),
    "marked": (CODE.rstrip(), "utf-8-sig"),
    "cp1252": (CODE, "cp1252"),
    "token": (f"a = '{TOKEN}'\nrate = 1\n\nb = '{TOKEN[:-1]}z'\n", "utf-8"),
    "key": (f"{KEY}rate = 1\n\n{KEY}", "utf-8"),
}


@pytest.mark.parametrize("by", ["git", "agentcoder"])
@pytest.mark.parametrize("saved", SAVED)
def test_only_the_changed_line_changes(saved, by, tmp_path):
    text, encoding = SAVED[saved]
    folder = committed(tmp_path, {"part/a.py": text.encode(encoding)}) / "part"
    (folder / "a.py").chmod(0o750)
    result = result_of(folder, {"tests/test_a.py": "import a\n"})
    if by == "git":
        subprocess.run(["git", "apply"], input=result.patch.encode(), cwd=folder, check=True)
    else:
        assert apply(folder, result) == ["a.py", "tests/test_a.py"]
        assert (folder / "a.py").stat().st_mode & 0o777 == 0o750

    assert (folder / "a.py").read_bytes() == text.replace("rate = 1", "rate = 2").encode(encoding)
    assert (folder / "tests/test_a.py").read_text() == "import a\n"
    assert "ghp_" not in result.patch and MASK not in result.patch and not result.assumptions
    assert apply(folder, result) == []


@pytest.mark.parametrize(
    ("text", "encoding", "why"), [(f"rate = 1\na = '{TOKEN}'\n", "utf-8", MASK), (CODE, "utf-16", "utf-16")]
)
def test_what_a_patch_cannot_carry_is_said_and_still_applied(text, encoding, why, tmp_path):
    result = result_of(written(tmp_path, {"a.py": text.encode(encoding)}))
    apply(tmp_path, result)

    assert "`git apply` will not" in result.assumptions[0] and why in result.assumptions[0]
    assert (tmp_path / "a.py").read_bytes() == text.replace("rate = 1", "rate = 2").encode(encoding)


def swapped_for_a_link(folder):
    (folder / "a.py").rename(folder / "../outside/a.py")
    (folder / "a.py").symlink_to("../outside/a.py")


@pytest.mark.parametrize(
    ("new", "meanwhile", "said"),
    [
        ("b.py", lambda folder: written(folder, {"a.py": CODE + "\n"}), "a.py has changed"),
        ("b.py", lambda folder: (folder / "a.py").unlink(), "a.py has changed"),
        ("b.py", lambda folder: written(folder, {"b.py": "mine"}), "b.py exists now"),
        ("b.py", swapped_for_a_link, "a.py is a link"),
        ("b.py", lambda folder: (folder / "b.py").symlink_to("../outside/b.py"), "b.py is a link"),
        ("tests/b.py", lambda folder: (folder / "tests").symlink_to("../outside"), "tests is a link"),
        ("new/tests/b.py", lambda folder: written(folder, {"new": ""}), "cannot be written to"),
        ("../outside/b.py", str, "no place"),
        (".git/hooks/pre-commit", str, "no place"),
    ],
)
def test_a_refusal_changes_nothing(new, meanwhile, said, tmp_path):
    (tmp_path / "outside").mkdir()
    folder = written(tmp_path / "shop", {"a.py": CODE})
    result = result_of(folder, {new: "x = 1\n"})
    meanwhile(folder)
    before = everything_in(tmp_path)

    with pytest.raises(ProjectError, match=said):
        apply(folder, result)
    assert everything_in(tmp_path) == before


@pytest.mark.parametrize(
    ("data", "new", "said"),
    [
        (f"rate = 1; a = '{TOKEN}'\n".encode(), "rate = 2", "holds a secret"),
        (CODE.encode("cp1252"), "# →", "→"),
    ],
)
def test_an_edit_that_would_spoil_the_file_is_refused(data, new, said, tmp_path):
    result = result_of(written(tmp_path, {"a.py": data}), change=("rate = 1", new))
    with pytest.raises(ProjectError, match=said):
        apply(tmp_path, result)
    assert (tmp_path / "a.py").read_bytes() == data


def test_a_hard_link_does_not_carry_the_change_out(tmp_path):
    folder = written(tmp_path / "shop", {"a.py": CODE})
    os.link(folder / "a.py", tmp_path / "a.py")
    apply(folder, result_of(folder))
    assert (tmp_path / "a.py").read_text() == CODE != (folder / "a.py").read_text()


LINES = st.lists(st.sampled_from(["\n", "a = 1\n", "b = 2\r\n", f"t = '{TOKEN}'\n", KEY]), max_size=8)


@settings(derandomize=True, deadline=None)
@given(LINES, LINES)
def test_an_edit_beside_secrets_keeps_every_one(above, below):
    real = "".join([*above, "old\n", *below])
    seen = mask(real)
    assert unmasked(seen.replace("old\n", "new\nlines\n"), seen, real) == real.replace(
        "old\n", "new\nlines\n"
    )


def test_edits_that_move_lines_each_land_in_their_place():
    real = f"a\nt = '{TOKEN}'\nb\n{KEY}c\n"

    def edit(text):
        return ("new\n" + text).replace("\nb\n", "\n").replace("\nc\n", "\nd\ne\n")

    assert unmasked(edit(mask(real)), mask(real), real) == edit(real)


@pytest.mark.parametrize(
    ("real", "change"),
    [
        (f"a\n{KEY}b\n", lambda seen: "new\na\nb\n"),
        (f"a\nt = '{TOKEN}'\n", lambda seen: seen.replace("t = ", "new\nu = ")),
    ],
    ids=["a key is cut", "a mask among other new lines"],
)
def test_no_secret_is_cut_or_replaced_by_its_mask(real, change):
    assert unmasked(change(mask(real)), mask(real), real) is None


def test_a_file_that_the_edit_left_alone_is_not_held_to_what_was_read(tmp_path):
    result = result_of(written(tmp_path, {"a.py": CODE}), {"new/deep/b.py": "x = 1\n"}, change=("", ""))
    result = result.model_copy(update={"files": result.files | {"a.py": CODE}})
    written(tmp_path, {"a.py": "mine\n"})

    assert apply(tmp_path, result) == ["new/deep/b.py"]
    assert (tmp_path / "a.py").read_text() == "mine\n"


def test_a_result_without_a_patch_writes_nothing(tmp_path):
    result = result_of(written(tmp_path, {"a.py": CODE})).model_copy(update={"patch": None})
    assert (apply(tmp_path, result), (tmp_path / "a.py").read_text()) == ([], CODE)


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    result = result_of(written(tmp_path, {"a.py": CODE}))
    monkeypatch.setattr(os, "access", lambda *_: False)  # no mode stops root
    with pytest.raises(ProjectError, match="read-only"):
        apply(tmp_path, result)
    assert (tmp_path / "a.py").read_text() == CODE


def test_a_failed_write_leaves_no_new_folder(tmp_path):
    folder = written(tmp_path / "shop", {"a.py": CODE})
    result = result_of(folder, {"fresh/b.py": "x = 1\n", "taken/c.py": "x = 1\n"})
    before = everything_in(written(folder, {"taken": ""}))
    with pytest.raises(ProjectError, match="cannot be written to"):
        apply(folder, result)
    assert everything_in(folder) == before


def test_hidden_lines_for_which_no_mask_stands_are_not_guessed_at():
    assert unmasked("new\nb\nc\n", "a\nb\nc\n", "a\nb\nhidden\nc\n") is None


def test_a_folder_that_is_gone_is_not_made_again(tmp_path):
    result = result_of(written(tmp_path, {"a.py": CODE}))
    with pytest.raises(ProjectError, match="is gone"):
        apply(tmp_path / "moved", result)
