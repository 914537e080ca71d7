import json

import pytest

from agentcoder.agents.result import Verdict
from agentcoder.bot.library import folders, moving
from agentcoder.bot.library.patron import LibraryError, Patron
from agentcoder.bot.store.database import open_store
from agentcoder.sandbox.protocol import Bundle
from tests.bot.conversation.office import ADA, DIRECT, GENERAL
from tests.bot.library.samples import result, save

TEAM = Patron(GENERAL, ADA, in_company=True)
NAMES = ["../x", "con", "json", "JSON", "build", ".", "C:\\aux.txt", "名前", "test_x"]
# Runs pytest on the exported tree. It is itself a test in the sandbox, since snippets are generated code.
PLAIN_PYTEST = """
import pathlib, subprocess, sys
from tree import FILES

def test_tree(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    ran = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0 and f"{COUNT} passed" in ran.stdout, ran.stdout + ran.stderr
"""


async def export(office, folder):
    entries = await office.store.read(moving.entries, TEAM)
    folders.write(folder, entries)
    return entries


@pytest.fixture
async def manifest(office, tmp_path):
    await save(office)
    await export(office, tmp_path / "out")
    return tmp_path / "out" / "slugify" / "snippet.json"


async def test_any_names_export_safely_and_pass_plain_pytest(office, sandbox, tmp_path):
    for number, name in enumerate(NAMES):  # one module name, and other code each time
        await save(office, result("json", body=str(number), gives=str(number)), name=name)
    for number in range(2):  # and one package
        await save(office, result(path="pkg/slug.py", body=str(number), gives=str(number)), name=f"p{number}")
    await save(office, at=DIRECT, name="private")
    out = tmp_path / "repo" / "out"
    await export(office, out)

    made = sorted(path.name for path in out.iterdir())
    assert list(out.parent.iterdir()) == [out] and len(made) == len(NAMES) + 3
    assert {"x", "my_con", "json", "json_2", "build_2"} < set(made)
    tree = {str(path.relative_to(out)): path.read_text() for path in out.rglob("*.py")}
    files = {"tree.py": f"FILES = {tree!r}", "test_tree.py": f"COUNT = {len(NAMES) + 2}\n{PLAIN_PYTEST}"}
    async with sandbox.session("python") as session:
        bundle = Bundle(files=files, code_file="tree.py", test_file="test_tree.py")
        [outcome] = (await session.test(bundle, ["test_tree"], cpu_seconds=30)).outcomes
    assert outcome.status == "passed", outcome.detail


async def test_export_and_import_lose_nothing(any_office, sandbox, tmp_path):
    await save(any_office, name="../x")
    await save(any_office, result(body="text.lower().strip()"), name="../x")
    [exported] = await export(any_office, tmp_path / "out")
    [manifest] = folders.find(tmp_path / "out")
    entry = await moving.verify(folders.read(manifest), sandbox)
    async with open_store(f"sqlite:///{tmp_path / 'empty.db'}") as store:
        assert "imported as version 2" in await store.write(moving.admit, TEAM, entry)
        assert "already here" in await store.write(moving.admit, TEAM, entry)
        [imported] = await store.read(moving.entries, TEAM)
    assert imported.checked_at > exported.checked_at
    assert imported.model_copy(update={"checked_at": exported.checked_at}) == exported


async def test_files_in_folders_keep_their_paths_and_bytes_and_each_is_checked(office, sandbox, tmp_path):
    beside = {"pkg/case.py": "\ufeffdef down(text):\r\n    return text.lower()", "pkg/__init__.py": ""}
    saved = result(body="__import__('pkg.case').case.down(text)", beside=beside)
    await save(office, saved)
    await export(office, tmp_path / "out")
    [manifest] = folders.find(tmp_path / "out")
    assert {name: (manifest.parent / name).read_bytes().decode() for name in saved.files} == saved.files
    assert (await moving.verify(folders.read(manifest), sandbox)).result.files == saved.files

    (manifest.parent / "pkg/case.py").write_text("def down(text):\n    return text\n")
    with pytest.raises(LibraryError, match="expected 'a'"):
        await moving.verify(folders.read(manifest), sandbox)
    manifest.with_name("pkg").symlink_to(manifest.with_name("pkg").rename(tmp_path / "elsewhere"))
    with pytest.raises(LibraryError, match="behind a link"):
        folders.read(manifest)


async def test_import_believes_the_sandbox_and_not_the_folder(manifest, sandbox):
    code, tests = manifest.with_name("slugify.py"), manifest.with_name("test_slugify.py")
    code.write_text("def slugify(text):\n    return text\n")
    with pytest.raises(LibraryError, match="expected 'a'"):
        await moving.verify(folders.read(manifest), sandbox)

    tests.write_text("from slugify import slugify\n\ndef test_it():\n    assert slugify or True\n")
    with pytest.raises(LibraryError, match="No generated test"):
        await moving.verify(folders.read(manifest), sandbox)

    tests.write_text("from slugify import slugify\n\ndef test_it():\n    assert slugify('A') == 'A'\n")
    edited = (await moving.verify(folders.read(manifest), sandbox)).result
    assert (edited.verdict, edited.code, edited.evidence.agreement) == (
        Verdict.VERIFIED,
        code.read_text(),
        None,
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_saved_on_windows_is_the_same_folder(manifest, encoding):
    clean = folders.read(manifest)
    for path in manifest.parent.iterdir():
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert folders.read(manifest) == clean


def test_a_damaged_folder_is_named(manifest):
    whole = json.loads(manifest.read_text())
    for text, said in (
        ("", "damaged"),
        ("[]", "damaged"),
        ("[" * 100_000, "damaged"),
        (json.dumps(whole | {"versions": []}), "damaged"),
        (json.dumps(whole | {"format": folders.FORMAT + 1}), "later release"),
        (json.dumps(whole | {"format": 1}), "damaged"),
        (json.dumps(whole).replace('"test_slugify.py"', '"../x.py"'), "outside its folder"),
        (json.dumps(whole).replace('"python"', '"cobol"'), "no code that I can run"),
    ):
        manifest.write_text(text)
        with pytest.raises(LibraryError, match=said):
            folders.read(manifest)
    manifest.write_text(json.dumps(whole))
    manifest.with_name("slugify.py").unlink()
    manifest.with_name("slugify.py").symlink_to(manifest)
    with pytest.raises(LibraryError, match="a link"):
        folders.read(manifest)


async def test_export_replaces_nothing(office, manifest):
    with pytest.raises(LibraryError, match="not empty"):
        await export(office, manifest.parents[1])
