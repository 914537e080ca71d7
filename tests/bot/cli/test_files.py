from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcoder.bot.cli.terminal.env_file import update_env_file
from agentcoder.bot.cli.terminal.files import placed, write_files
from agentcoder.bot.core.environment import read_env_file
from agentcoder.bot.core.incoming import Upload

FILES = {"f.py": "é = 1\r\n", "test_f.py": "tests\n"}


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*.py")}


def test_files_are_written_byte_for_byte_and_again_without_a_copy(tmp_path):
    for _ in range(2):
        write_files(tmp_path / "new", FILES, replacing={}, spare="id", encodings={})
    assert tree(tmp_path / "new") == FILES


def test_a_differing_file_is_kept_and_the_pair_stays_together(tmp_path):
    (tmp_path / "f.py").write_text("mine")
    said = write_files(tmp_path, FILES, replacing={"f.py": "the earlier result"}, spare="id", encodings={})
    assert tree(tmp_path) == {"f.py": "mine", "id/f.py": FILES["f.py"], "id/test_f.py": FILES["test_f.py"]}
    assert said.startswith(f"Kept your own {tmp_path / 'f.py'}.")


def test_an_edit_in_the_spare_folder_is_kept_too(tmp_path):
    (tmp_path / "id").mkdir()
    for name in ("f.py", "id/f.py"):
        (tmp_path / name).write_text("mine")
    write_files(tmp_path, FILES, replacing={}, spare="id", encodings={})
    assert tree(tmp_path).items() >= {"f.py": "mine", "id/f.py": "mine", "id-new/f.py": FILES["f.py"]}.items()


def test_an_untouched_earlier_result_is_replaced(tmp_path):
    (tmp_path / "f.py").write_text("earlier")
    write_files(tmp_path, FILES, replacing={"f.py": "earlier"}, spare="id", encodings={})
    assert tree(tmp_path) == FILES


def test_nothing_is_written_outside_the_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/f.py").symlink_to(tmp_path / "elsewhere")
    write_files(tmp_path / "out", FILES, replacing={}, spare="id", encodings={})
    with pytest.raises(OSError, match="outside its folder"):
        write_files(tmp_path / "out", {"../elsewhere": ""}, replacing={}, spare="id", encodings={})
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("name", ["/tmp/f.py", "a/../../f.py", "a//f.py", "..\\f.py", "C:f.py", ""])
def test_a_path_that_could_lead_elsewhere_is_refused(tmp_path, name):
    with pytest.raises(OSError, match="outside its folder"):
        write_files(tmp_path, {name: ""}, replacing={}, spare="id", encodings={})


@pytest.mark.parametrize("obstacle", [Path.touch, lambda path: path.symlink_to(path.parents[1] / "other")])
def test_folders_are_kept_and_no_file_or_link_is_taken_for_one(tmp_path, obstacle):
    for name in ("out", "other"):
        (tmp_path / name).mkdir()
    obstacle(tmp_path / "out/pkg")
    write_files(tmp_path / "out", {"pkg/sub/f.py": "x"}, replacing={}, spare="id", encodings={})
    assert tree(tmp_path) == {"out/id/pkg/sub/f.py": "x"}


def test_a_file_whose_encoding_lacks_a_character_is_written_in_utf_8(tmp_path):
    texts = {"a.py": "é", "b.py": "é→"}
    said = write_files(tmp_path, texts, replacing={}, spare="id", encodings=dict.fromkeys(texts, "cp1252"))
    assert [(tmp_path / name).read_bytes() for name in texts] == [b"\xe9", "é→".encode()]
    assert "b.py is now in UTF-8" in said and "a.py is now" not in said


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        (["pkg/a.py"], ["a.py"]),
        (["pkg/a.py", "./pkg/b.py"], ["a.py", "b.py"]),
        (["main.py", "pkg/../pkg/a.py"], ["main.py", "pkg/a.py"]),
        (["../other/b.py", "pkg/a.py"], ["b.py", "pkg/a.py"]),
    ],
)
def test_only_files_from_different_folders_keep_their_paths(typed, names):
    uploads = {Path(path): Upload(name=Path(path).name) for path in typed}
    assert [file.name for file in placed(uploads)] == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_env_file_keeps_its_other_lines_and_becomes_private(tmp_path, encoding):
    path = tmp_path / ".env"
    path.write_bytes(
        "# mine\r\nexport DISCORD_TOKEN=old\r\nSLACK_APP_TOKEN=x\r\nOTHER='a b'".encode(encoding)
    )
    update_env_file(path, {"DISCORD_TOKEN": "new", "SLACK_APP_TOKEN": ""})
    assert path.read_text() == "# mine\nOTHER='a b'\nDISCORD_TOKEN=new\n"
    assert path.stat().st_mode & 0o077 == 0


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text("a1 #$={}'\"\\:/", max_size=10))
def test_any_value_is_read_back_from_the_env_file(tmp_path_factory, middle):
    path = tmp_path_factory.getbasetemp() / "round-trip.env"
    update_env_file(path, {"OPENAI_API_KEY": f"k{middle}k"})
    assert read_env_file(path) == {"OPENAI_API_KEY": f"k{middle}k"}
