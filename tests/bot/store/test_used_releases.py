"""What `tests.release` froze of a release in use can still be shown, followed up, imported and replayed."""

import gzip
import json
from pathlib import Path

import pytest

from agentcoder.agents.evaluation.record import Record
from agentcoder.bot import solve
from agentcoder.bot.cli.evaluation import running
from agentcoder.bot.core.settings import load_settings
from agentcoder.bot.delivery.details import details_card
from agentcoder.bot.delivery.progress import progress_card
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.store import tasks
from agentcoder.bot.store.database import open_store
from tests.bot.store.make_release import RELEASES
from tests.bot.store.test_full_release import ANSWER, answering, every_row, released_part


@pytest.fixture(params=sorted(RELEASES.glob("*-used")), ids=lambda folder: folder.name)
def release(request, home):
    home.mkdir()
    (home / "agentcoder.db").write_bytes(gzip.decompress((request.param / "agentcoder.db.gz").read_bytes()))
    return request.param


def results_of(release):
    return json.loads((release / "results.json").read_bytes())


async def test_every_task_shows_and_gives_the_same_json(release):
    async with open_store(load_settings().database) as store:
        assert len((await store.read(every_row))["task"]) == len(results_of(release))
        for released in results_of(release):
            progress = await store.read(tasks.progress, released["id"])
            assert released_part(Solution.of(progress.task).model_dump(mode="json"), released) == released
            assert (result_card(progress.task).tone == "good") == (released["verdict"] == "verified")
            assert progress_card(progress).headline and details_card(progress.task, progress.events).headline


async def test_a_result_of_the_terminal_is_followed_up_with_its_code(release, endpoint, agentcoder):
    async with open_store(load_settings().database) as store:
        own = {row.id for row in (await store.read(every_row))["task"] if row.platform == tasks.TERMINAL}
    parents = [one for one in results_of(release) if one["id"] in own and one["code"] and not one["project"]]
    assert parents
    for released in parents:
        endpoint(model := answering())
        result = await solve("Why does it work that way?", parent_id=released["id"])
        assert result.message == ANSWER and released["code"].strip() in model.asked("read")[0]


def test_the_snippets_pass_their_recheck_and_their_export_imports(release, agentcoder, monkeypatch):
    export = json.loads((release / "export.json").read_bytes())
    snippets = sum(name.endswith("snippet.json") for name in export)
    assert snippets and agentcoder("snippets", "recheck").out.count("its tests pass") == snippets
    for name, text in export.items():
        Path("export", name).parent.mkdir(parents=True, exist_ok=True)
        Path("export", name).write_bytes(text.encode())
    monkeypatch.setenv("AGENTCODER_HOME", "another")
    assert agentcoder("snippets", "import", "export").out.count("verified, and imported") == snippets


def test_the_recording_replays_and_the_records_load(release, agentcoder, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_cache", lambda: tmp_path / "cache")
    summary, record = (
        json.loads((release / f"{name}.jsonl").read_bytes()) for name in ("summary", "records")
    )
    ran = agentcoder("eval", release / "tasks.jsonl", "--replay", release / "recording.jsonl", "--json")
    figures = ("tasks", "errors", "pass_at_1", "verified", "false_verified")
    assert [ran.json[key] for key in figures] == [summary[key] for key in figures]
    assert released_part(Record.model_validate(record).model_dump(mode="json"), record) == record
