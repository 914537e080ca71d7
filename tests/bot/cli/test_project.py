"""`ask --project`, from a real folder through the real sandbox and back."""

import asyncio

import pytest

from agentcoder.bot import solve
from tests.agents.projects.shop import CART, MENDED, REQUEST, SHOP, UNROUNDED, fixer, picks, total
from tests.bot.projects.folders import committed, git, written
from tests.bot.projects.zips import zipped
from tests.scripted import ScriptedModel, reading, text_of

SECRETS = {".gitignore": "local.py\n", "src/shop/local.py": "PASSWORD = 'hunter2'\n", ".env": "A=hunter2\n"}
FIXED = CART.replace("DISCOUNTS[code]", "DISCOUNTS.get(code, 0)")


def id_in(ran):
    return ran.err.partition("--continue ")[2].split()[0]


def test_a_fix_is_shown_as_a_patch_and_written_only_when_asked(agentcoder, endpoint, tmp_path):
    folder = committed(tmp_path / "shop", {path: text.replace("\n", "\r\n") for path, text in SHOP.items()})
    written(folder, SECRETS | {"../outside.txt": "hunter2"})
    (folder / "notes.txt").symlink_to("../outside.txt")
    before = git(folder, "status", "--short")
    endpoint(model := fixer(write=[f"Cause: An unknown code is looked up.\n{total(MENDED)}"]))
    ran = agentcoder("ask", "--project", folder, f"{REQUEST}\nSee .env, local.py and notes.txt.")

    assert (ran.code, git(folder, "status", "--short")) == (0, before)
    assert not any("hunter2" in text_of(prompt) for prompt in model.prompts)
    for said in ("An unknown code is looked up.", f"+        return {MENDED}", "4 tests that passed before"):
        assert said in ran.out
    assert f"applies to shop at commit `{git(folder, 'rev-parse', 'HEAD')[:12]}`" in ran.out

    agentcoder("ask", "--continue", id_in(ran), "--out", tmp_path / "out")
    git(folder, "apply", "--check", tmp_path / "out/fix.patch")
    written(folder, {"src/shop/cart.py": CART})
    refused = agentcoder("ask", "--continue", id_in(ran), "--apply")
    assert (refused.code, "cart.py has changed" in refused.err) == (2, True)

    git(folder, "checkout", "src")
    applied = agentcoder("ask", "--continue", id_in(ran), "--apply", "--json")
    assert (applied.code, applied.json["project"]) == (0, "shop")
    assert (folder / "src/shop/cart.py").read_bytes().decode() == FIXED.replace("\n", "\r\n")
    assert all((folder / path).read_bytes().decode() == text for path, text in applied.json["files"].items())


def test_a_fix_that_breaks_a_test_of_the_projects_is_neither_verified_nor_applied(
    agentcoder, endpoint, tmp_path
):
    """That test has an odd byte and a binary fixture, and its conftest.py is written for an older pytest."""
    cents = "from pathlib import Path\nfrom shop import Cart\n\n# \x0e\ndef test_cents():\n"
    cents += "    assert Cart([0.333]).total() == Path('tests/cents.bin').read_bytes()[-1] / 100\n"
    old_hook = "def pytest_ignore_collect(path):\n    return path.basename == 'test_cart.py'\n"
    own = {"tests/test_odd.py": cents, "tests/cents.bin": b"\xff\0\0\x21", "tests/conftest.py": old_hook}
    folder = committed(tmp_path / "shop", SHOP | own)
    endpoint(fixer(write=[total(UNROUNDED)]))
    ran = agentcoder("ask", "--project", folder, "--apply", "--rounds", 1, REQUEST)

    assert (ran.code, git(folder, "status", "--short")) == (1, "")
    assert "Not verified" in ran.out and "tests/test_odd.py::test_cents" in ran.out
    assert "test_cart.py::" not in ran.out
    assert "Nothing was applied, since the result is not verified." in ran.err

    assert agentcoder("ask", "--continue", id_in(ran), "--apply").code == 1
    assert UNROUNDED in (folder / "src/shop/cart.py").read_text()


def test_a_follow_up_stays_in_the_project_and_sees_it_as_it_is_now(agentcoder, endpoint, tmp_path):
    folder = written(tmp_path / "shop", SHOP)
    model = ScriptedModel(find=[picks(("src/shop/cart.py",))], read=[reading("answer", answer="In cart.py.")])
    endpoint(model)
    first = asyncio.run(solve("Where are totals made?", project=folder))
    written(folder, {"src/shop/cart.py": FIXED})
    second = agentcoder("ask", "--continue", first.id, "--json", "And now?").json

    assert (first.project, second["project"], second["commit"]) == ("shop", "shop", None)
    assert MENDED in text_of(model.prompts[-1])


def test_a_zip_is_the_project_until_another_is_sent(agentcoder, endpoint, tmp_path):
    model = ScriptedModel(find=[picks(("src/shop/cart.py",))], read=[reading("answer", answer="In cart.py.")])
    endpoint(model)
    first = asyncio.run(solve("Where are totals made?", files={"old.zip": zipped(SHOP)}))
    (tmp_path / "new.zip").write_bytes(zipped(SHOP | {"src/shop/cart.py": FIXED}))
    second = agentcoder("ask", "--continue", first.id, "--json", "--file", "new.zip", "And here?").json
    third = agentcoder("ask", "--continue", second["id"], "--json", "Why?").json

    assert (first.project, second["project"], third["project"]) == ("old.zip", "new.zip", "new.zip")
    assert MENDED in text_of(model.prompts[-1])
    refused = agentcoder("ask", "--continue", third["id"], "--apply")
    assert (refused.code, "name its folder with --project" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--project", "nowhere"], "is not there"),
        (["--project", "shop/README.md"], "is a file"),
        (["--project", "empty"], "has no file"),
        (["--apply"], "name its folder with --project"),
        (["--file", "up.zip"], "leaves its folder"),
        (["--file", "up.zip", "--project", "shop"], "and not both"),
    ],
)
def test_a_project_that_is_none_is_bad_usage(arguments, said, agentcoder, tmp_path, monkeypatch):
    written(tmp_path / "shop", SHOP)
    (tmp_path / "empty").mkdir()
    (tmp_path / "up.zip").write_bytes(zipped({"../up.py": "x = 1"}))
    monkeypatch.chdir(tmp_path)
    ran = agentcoder("ask", "fix it", *arguments)
    assert (ran.code, said in ran.err) == (2, True)
