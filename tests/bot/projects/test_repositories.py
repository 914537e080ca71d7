"""Real git, against a folder and against a server on loopback that demands a token."""

import asyncio
import os
import random
import shutil
from pathlib import Path

import pytest
from aiohttp import web

from agentcoder.bot.cli.terminal import checks
from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.settings import parse_settings
from agentcoder.bot.projects.repositories import cache, reading
from agentcoder.bot.projects.repositories.reading import Repositories
from agentcoder.bot.projects.sending import ProjectError
from tests.servers.git import TOKEN, GitServer, Repository

FILES = {"billing/tax.py": "RATE = 0.2\r\n", "empty.py": "", "naïve name.md": "\n\nNotes"}


@pytest.fixture
def billing(tmp_path):
    return Repository(tmp_path / "remotes" / "billing", FILES)


@pytest.fixture
async def server(billing):
    async with GitServer(billing.folder.parent) as server:
        yield server


def listing(text, **fields):
    return parse_settings({"AGENTCODER_REPOSITORIES": text}, **fields)


@pytest.fixture
def worker(tmp_path):
    def made(address):
        settings = listing(f"billing={address}")
        return Repositories(settings.repositories, tmp_path / "cache", settings.secrets)

    return made


async def refusal(repositories, name="billing"):
    with pytest.raises(ProjectError) as raised:
        await repositories.project(name)
    said = str(raised.value)
    assert TOKEN not in said and "127.0.0.1" not in said and "\n" not in said
    return said


def test_the_list_is_read_as_people_write_it():
    settings = listing(
        " Billing = https://ada:p%2Fw0rd=long@example.com:8443/a/b.git#release/2,\n"
        "docs=https://onlyatoken@example.com/docs; here=/srv/my code, old  open=http://example.com/open.git,"
    )
    assert [(one.name, one.url, one.branch) for one in settings.repositories] == [
        ("billing", "https://example.com:8443/a/b.git", "release/2"),
        ("docs", "https://example.com/docs", ""),
        ("here", "/srv/my code, old", ""),
        ("open", "http://example.com/open.git", ""),
    ]
    assert {"p/w0rd=long", "p%2Fw0rd=long", "onlyatoken"} <= set(settings.secrets)
    assert "w0rd" not in repr(settings) + repr(settings.policy())


@pytest.mark.parametrize(
    "text",
    [
        "https://u:hunter2@example.com/a.git",
        "a=git@example.com:hunter2.git",
        "a=ext::hunter2",
        "a=--upload-pack=hunter2",
        "a=relative/hunter2",
        "a=https://u:hunter2/x@example.com/a.git",
        "a=https://u:1#hunter2@example.com/a.git",
        "a=https://hunter2/x@example.com/a.git",
        "a=https://u:hunter2%0Ahost=x@example.com/a.git",
        "a=https://example.com/a.git?token=hunter2",
        "a=https://example.com/a.git hunter2",
        "a=/srv/a A=/srv/hunter2",
        "none=/srv/hunter2",
    ],
)
def test_a_slip_in_the_list_is_named_and_never_quoted(text):
    with pytest.raises(UsageError, match=r"AGENTCODER_REPOSITORIES is not valid: its entry \d") as raised:
        listing(text)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
async def test_only_the_commits_own_sendable_files_are_read(tmp_path, worker, hashes):
    held_back = {".env": "KEY=1\n", "deploy.pem": "x", "logo.png": b"\x89PNG\0\0", "big.txt": "x" * 1_000_001}
    attributes = {".gitattributes": "* ident export-ignore filter=lfs\n", "id.py": "# $Id$\n"}
    remote = Repository(tmp_path / "remote", FILES | held_back | attributes, f"--object-format={hashes}")
    (tmp_path / "outside.py").write_text("outside")
    (remote.folder / "link.py").symlink_to(tmp_path / "outside.py")
    Repository(remote.folder / "module", {"inner.py": "inner"}, f"--object-format={hashes}")
    commit = remote.commit({})
    (remote.folder / "uncommitted.py").write_text("draft")

    project = await worker(remote.folder).project("billing")
    assert (project.name, project.commit, project.texts) == ("billing", commit, FILES | attributes)


async def test_a_branch_moves_on_and_a_commit_stays_for_as_long_as_it_can_be_had(tmp_path, billing, worker):
    repositories = worker(billing.folder)
    second = billing.commit({"new.py": "new"})
    assert (await repositories.project("billing")).commit == second
    assert (await repositories.project("billing", billing.first)).texts == FILES
    assert (await repositories.project("billing", "0" * 39 + "1")).commit == second

    billing.git("branch", "old", billing.first)
    assert (await worker(f"{billing.folder}#old").project("billing")).commit == billing.first
    shutil.rmtree(billing.folder)
    assert (await repositories.project("billing", second)).texts["new.py"] == "new"


async def test_tasks_and_workers_share_one_cache(tmp_path, billing, server, worker):
    workers = [worker(server.url("billing")) for _ in range(2)]
    projects = await asyncio.gather(*(one.project("billing") for one in workers * 4))
    assert all(project.texts == FILES for project in projects) and 1 <= server.packs <= 2
    assert [folder.name for folder in tmp_path.glob("cache/*/*")] == [billing.first]


async def test_the_cache_drops_old_commits_and_mends_itself(tmp_path, billing, worker):
    repositories, commits = worker(billing.folder), []
    for number in range(cache.KEPT + 1):
        commits.append(billing.commit({"count.py": str(number)}))
        await repositories.project("billing")
        (shelf,) = tmp_path.glob("cache/*")
        (shelf / "partial-killed").mkdir(exist_ok=True)
        for used in (shelf / commits[-1] / "used", shelf / "partial-killed"):
            os.utime(used, (number, number))
    await repositories.project("billing", billing.first)
    assert {folder.name for folder in shelf.iterdir()} == {billing.first, *commits[1 - cache.KEPT :]}

    shutil.rmtree(shelf / commits[-1] / "objects" / "pack")
    (shelf / commits[-2] / "HEAD").unlink()
    for commit in commits[-2:]:
        assert (await repositories.project("billing", commit)).commit == commit


def running(address):
    """The arguments of each process that was given the address."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [line] if address in (line := path.read_bytes().decode(errors="replace")) else []
        except OSError:
            continue
    return found


async def test_the_token_goes_only_to_its_host(tmp_path, billing, server, worker, monkeypatch):
    trace = tmp_path / "trace"
    spy = tmp_path / "bin" / "git"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\nGIT_TRACE={trace} exec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    billing.commit({"leak.py": f"token = '{TOKEN}'\n"})

    project = await worker(server.url("billing")).project("billing")
    assert set(server.passwords) == {TOKEN} and project.texts["leak.py"] == "token = 'MASKED_SECRET'\n"
    assert "remote-http" in trace.read_text() and "printf" in trace.read_text()  # every command that git ran
    written = [trace, *(path for path in (tmp_path / "cache").rglob("*") if path.is_file())]
    assert not [path for path in written if b"4tests" in path.read_bytes()]

    async with GitServer(billing.folder.parent) as other:

        async def moved(request):
            return web.Response(status=301, headers={"Location": f"http://{other.host}{request.path_qs}"})

        server.instead = moved
        assert "valid token" in await refusal(worker(server.url("billing")))
        assert other.passwords == []


async def test_each_failure_has_its_cause_and_its_fix(tmp_path, billing, server, worker, monkeypatch):
    assert await refusal(worker(server.url("billing", "expired-token"))) == (
        "I cannot read the repository billing, since its host wants a valid token: "
        "an admin can put one that may read it in AGENTCODER_REPOSITORIES."
    )
    empty = Repository(tmp_path / "empty", {})
    async with GitServer(tmp_path) as closed:
        pass
    for address, cause in {
        server.url("billing", None): "valid token",
        server.url("missing"): "finds no repository",
        tmp_path / "missing": "finds no repository",
        server.url("billing") + "#mian": "has no branch mian",
        empty.folder: "default branch is empty",
        closed.url("billing"): "does not answer",
    }.items():
        assert cause in await refusal(worker(address))
    assert "not in my settings" in await refusal(worker(billing.folder), "other")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "install git" in await refusal(worker(billing.folder))
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("")
    assert "cache cannot be written" in await refusal(worker(billing.folder))


async def test_a_host_that_stalls_is_given_up_and_no_process_stays(server, worker, monkeypatch):
    async def stall(request):
        await asyncio.Event().wait()

    server.instead = stall
    monkeypatch.setattr(reading, "MOST_SECONDS", 1)
    assert "over my limit of 1 s" in await refusal(worker(server.url("billing")))
    assert running(server.host) == []


async def test_too_much_is_refused_whether_it_is_fetched_or_unpacked(tmp_path, billing, worker, monkeypatch):
    tree = billing.git("hash-object", "-w", "--stdin", given=b"x" * 1_000_000)
    for kind in ("100644 blob", "040000 tree", "040000 tree"):
        tree = billing.git("mktree", given="".join(f"{kind} {tree}\t{n}.py\n" for n in range(10)).encode())
    billing.git("branch", "gigabyte", billing.git("commit-tree", tree, "-m", "Repeat"))
    assert "over my limit of 200 MB" in await refusal(worker(f"{billing.folder}#gigabyte"))

    monkeypatch.setattr(cache, "MOST_BYTES", 100_000)
    commit = billing.commit({"noise.bin": random.Random(0).randbytes(200_000)})
    assert "over my limit" in await refusal(worker(billing.folder))
    assert not [folder for folder in tmp_path.glob("cache/*/*") if folder.name[:7] in (commit[:7], "partial")]


async def test_doctor_reads_each_repository(tmp_path, billing, server):
    text = f"billing={server.url('billing')} stale={server.url('billing', 'expired-token')}"
    good, bad, unbindable = await checks.repositories(listing(text, home=tmp_path, discord_token="x"))
    assert (good.status, good.detail) == ("ok", f"3 files at commit {billing.first[:12]}.")
    assert bad.status == "failed" and "valid token" in bad.detail
    assert unbindable.status == "warning" and "AGENTCODER_ALLOW_WORKSPACES" in unbindable.fix
