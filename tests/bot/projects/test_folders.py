"""What is read of a folder, and what is not."""

import os

import pytest

from agentcoder.agents.request import Origin, Request
from agentcoder.bot.jobs.run import Engine, TaskRunner
from agentcoder.bot.projects import sending
from agentcoder.bot.projects.folders import snapshot
from agentcoder.bot.projects.loading import Projects
from agentcoder.bot.projects.sending import MOST_FILE_BYTES, ProjectError
from tests.bot.jobs.models import NoSandbox
from tests.bot.projects.folders import committed, git, written
from tests.bot.store.samples import Tables
from tests.scripted import ScriptedModel

CODE = {"app/main.py": "print(1)\n", "app/secrets.py": "import os\n", ".gitignore": "local_*\nbuild/\n"}
IGNORED = {"app/local_settings.py": "PASSWORD = 'hunter2'\n", "build/out.py": "x = 1\n"}
NEVER = dict.fromkeys(
    [".env", "app/.env.production", "prod.ENV", "id_rsa", "tls/server.key", ".npmrc", ".aws/config"],
    "hunter2",
) | {
    "node_modules/a/index.js": "",
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0",
    "big.sql": "x" * (MOST_FILE_BYTES + 1),
}


@pytest.mark.parametrize("made", [written, committed])
def test_ignored_files_keys_and_binary_or_huge_files_are_held_back(made, tmp_path):
    assert snapshot(made(tmp_path, CODE | IGNORED | NEVER)).texts == CODE


def test_a_subfolder_is_held_to_the_ignore_rules_above_it(tmp_path):
    committed(tmp_path, CODE | IGNORED)
    written(tmp_path, {".git/info/exclude": "notes.txt\n", "app/notes.txt": "hunter2"})
    project = snapshot(tmp_path / "app")

    assert (project.name, list(project.texts)) == ("app", ["main.py", "secrets.py"])
    assert project.commit == git(tmp_path, "rev-parse", "HEAD")
    with pytest.raises(ProjectError, match="Git ignores all of"):
        snapshot(tmp_path / "build")


def test_a_repository_inside_is_read_by_its_own_rules(tmp_path):
    committed(tmp_path, {"top.py": ""})
    committed(tmp_path / "lib", CODE | IGNORED)
    assert snapshot(tmp_path).texts.keys() == {"top.py", *(f"lib/{path}" for path in CODE)}


@pytest.mark.parametrize("made", [written, committed])
def test_a_link_gives_only_what_is_sent_anyway(made, tmp_path):
    outside = written(tmp_path / "outside", {"private.py": "hunter2"})
    folder = made(tmp_path / "shop", CODE | IGNORED | {".env": "hunter2", "moved/private.py": ""})
    (folder / "moved/private.py").unlink()
    (folder / "moved").rmdir()
    links = {"out.py": "../outside/private.py", "moved": outside, "env.py": ".env", "loop.py": "loop.py"}
    for name, target in (links | {"ignored.py": "build/out.py", "alias.py": "app/main.py"}).items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.py")

    assert snapshot(folder).texts == CODE | {"alias.py": CODE["app/main.py"]}


def test_no_command_from_the_repository_runs(tmp_path):
    folder = committed(tmp_path / "shop", CODE | {".gitattributes": "* filter=spy diff=spy\n"})
    spy = f"#!/bin/sh\necho $0 >> {tmp_path}/ran\n"
    hooks = {f".git/hooks/{name}": spy for name in ("post-index-change", "reference-transaction", "spy")}
    written(folder, hooks | {"app/main.py": "print(2)\n"})
    for hook in hooks:
        (folder / hook).chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "filter.spy.clean", "filter.spy.smudge", "diff.spy.textconv"):
        git(folder, "config", key, str(folder / ".git/hooks/spy"))

    assert snapshot(folder).texts["app/main.py"] == "print(2)\n"
    assert not (tmp_path / "ran").exists()
    git(folder, "status")
    assert (tmp_path / "ran").exists()


def test_secrets_in_files_are_masked(tmp_path):
    text = f"TOKEN = 'ghp_{'a1' * 18}'\nKEY = 'our-own-api-key'\n"
    project = snapshot(written(tmp_path, {"settings.py": text}), ["our-own-api-key"])
    assert project.texts == {"settings.py": "TOKEN = 'MASKED_SECRET'\nKEY = 'MASKED_SECRET'\n"}


@pytest.mark.parametrize(
    ("change", "is_commit"),
    [
        ({"notes.txt": "", "build/new.py": ""}, True),
        ({"app/main.py": "print(1)\r\n"}, True),
        ({"app/main.py": "print(2)\n"}, False),
        ({"app/new.py": ""}, False),
    ],
)
def test_a_commit_is_named_only_while_the_files_are_its_own(change, is_commit, tmp_path):
    written(committed(tmp_path, CODE), change)
    assert snapshot(tmp_path).commit == (git(tmp_path, "rev-parse", "HEAD") if is_commit else None)


def test_a_repository_without_a_commit_is_read(tmp_path):
    git(written(tmp_path, CODE | IGNORED), "init")
    assert (snapshot(tmp_path).texts, snapshot(tmp_path).commit) == (CODE, None)


@pytest.mark.parametrize(("limit", "said"), [("MOST_FILES", "over 2 files"), ("MOST_BYTES", "MB of text")])
def test_a_folder_past_a_limit_is_refused(limit, said, tmp_path, monkeypatch):
    monkeypatch.setattr(sending, limit, 2)
    with pytest.raises(ProjectError, match=said):
        snapshot(written(tmp_path, CODE))


async def test_an_archive_is_held_to_the_same_rule():
    origin = Origin(kind="archive", name="shop.zip", files=CODE | {".env": "hunter2", "../up.py": ""})
    assert (await Projects().load(origin)).texts == CODE


async def test_a_server_opens_no_folder_whatever_a_task_says(sqlite_store, tmp_path):
    tables, model = Tables(sqlite_store), ScriptedModel()
    origin = Origin(kind="folder", name=str(written(tmp_path / "shop", CODE)))
    task = await tables.submit(Request(text="show main.py", origin=origin))
    result = await TaskRunner(sqlite_store, Engine(model, NoSandbox())).run(task.id)

    assert (result.verdict, model.prompts) == ("error", [])
    assert result.message.startswith("I cannot open a folder")
