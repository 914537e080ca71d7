"""Whatever release 0.1.0 stored can still be shown, followed up, saved, rechecked, reused and imported.

These tests use only the bot's outer interfaces, so that they hold whatever becomes of the engine's types.
"""

import asyncio
import json
from pathlib import Path

import pytest
from sqlmodel import select

from agentcoder.agents.evaluation.record import Record
from agentcoder.bot import solve
from agentcoder.bot.cli.evaluation import running
from agentcoder.bot.core.settings import load_settings
from agentcoder.bot.delivery.details import details_card
from agentcoder.bot.delivery.progress import progress_card
from agentcoder.bot.delivery.results import result_card
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.store import erase, tasks, transfer
from agentcoder.bot.store.database import open_store
from tests.bot.running import running_bot
from tests.bot.store import full_release
from tests.bot.store.full_release import EXPORT, FOLDER, RESULTS, TABLES, lines_of, raw_rows
from tests.sandbox.backends import require
from tests.scripted import ALSO_RIGHT, RIGHT, TESTS, ScriptedModel, fenced, reading, rulings
from tests.servers.slack import SlackServer

# Every scripted reply is between here and the next comment. Only this part knows the model's formats.

TWICE = {
    "python": "def twice(n: int) -> int:\n    return %s",
    "javascript": "export function twice(n) {\n  return %s;\n}",
    "typescript": "export function twice(n: number): number {\n  return %s;\n}",
    "go": "func twice(n int) int {\n\treturn %s\n}",
}
NODE_TEST = 'test("basic_%(n)s", () => { assert.equal(twice(%(given)s), %(wanted)s); });'
TWICE_TEST = {
    "python": "def test_basic_%(n)s():\n    assert twice(%(given)s) == %(wanted)s",
    "javascript": NODE_TEST,
    "typescript": NODE_TEST,
    "go": "func TestBasic%(n)s(t *testing.T) {\n\tif got := twice(%(given)s); got != %(wanted)s {\n"
    '\t\tt.Fatalf("got %%#v, want %%#v", got, %(wanted)s)\n\t}\n}',
}
ANSWER = "It goes through its input once."


def twice_model(goal, language, bodies, cases):
    tests = [TWICE_TEST[language] % {"n": n, "given": a, "wanted": b} for n, (a, b) in enumerate(cases, 7)]
    return ScriptedModel(
        read=[reading(goal, language=language, interface=TWICE[language] % "0")],
        write=[fenced(TWICE[language] % body, language) for body in bodies],
        design=[fenced("\n\n".join(tests), language)],
    )


def changing_twice(language):
    """Makes `twice` give 0 for a negative number."""
    larger = "Math.max" if language.endswith("script") else "max"
    return twice_model(
        "change", language, (f"2 * {larger}(n, 0)", f"{larger}(n + n, 0)"), ((-1, 0), (-9, 0), (4, 8))
    )


def asking_for_twice(language):
    """A new request for what the library has. Its programs differ from the saved one."""
    return twice_model("write", language, ("n * 2", "n << 1"), ((5, 10), (8, 16), (1, 2)))


def answering():
    return ScriptedModel(read=[reading("answer", answer=ANSWER)])


def finishing_batches():
    """Writes `batches` rightly, and answers the question of why it uses `range`."""
    return ScriptedModel(
        read=[
            lambda text: (
                reading("answer", answer=ANSWER)
                if "why does it" in text
                else reading("write", interface=RIGHT)
            )
        ],
        write=[RIGHT, ALSO_RIGHT],
        repair=[RIGHT],
        design=[TESTS],
        review=[rulings({"batches([], 3)": {"result": "[]"}})],
    )


# The tests

LANGUAGES = ("python", "javascript", "typescript", "go")
PLATFORMS = {row["id"]: row["platform"] for row in raw_rows("task")}
IN_TERMINAL = {label: result for label, result in RESULTS.items() if PLATFORMS[result["id"]] == "terminal"}
HEADLINES = {
    "verified": "Verified",
    "partial": "Partly verified",
    "question": "question",
    "answer": "Answer",
    "declined": "Declined",
    "stopped": "Stopped",
    "error": "Error",
}
every_way = pytest.mark.parametrize("database", ["sqlite", "postgresql", "copied"], indirect=True)
# Running code is slow, and a language reads the same from both databases.
PAIRS = [*(("sqlite", language) for language in LANGUAGES), ("postgresql", "python")]
each_language = pytest.mark.parametrize(("database", "language"), PAIRS, indirect=True)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, home, monkeypatch, agentcoder):
    """The release's database, which the settings point at. `copied` is PostgreSQL after `data copy`."""
    url = None if request.param == "sqlite" else request.getfixturevalue("postgres").emptied()
    if request.param == "postgresql":
        full_release.fill_postgres(url)
    else:
        full_release.unpack_database(home)
    if request.param == "copied":
        assert agentcoder("data", "copy", url).code == 0
    if url:
        monkeypatch.setenv("AGENTCODER_DATABASE_URL", url)
    return load_settings().database


@pytest.fixture
async def language(request, sandbox):
    await require(sandbox, request.param)
    return request.param


def released_part(today, released):
    """Without the keys that were added since, at any depth. A file's name is no key."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {
            key: today[key] if key == "files" else released_part(today[key], released[key])
            for key in released.keys() & today.keys()
        }
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(released_part, today, released))
    return today


def every_row(session):
    return {table.name: session.execute(select(table)).all() for table in transfer.tables().sorted_tables}


def words_on(card):
    return "\n".join([card.headline, *(str(value) for block in card.blocks for _, value in block)])


def test_the_release_left_some_of_everything():
    def stored(table, column):
        return [json.loads(row[column])["data"] for row in raw_rows(table) if row[column]]

    needs = [result["work"]["requirement"] for result in stored("task", "result") if result["work"]]
    assert [table for table in TABLES if not raw_rows(table)] == []
    assert set(PLATFORMS.values()) == {"slack", "discord", "terminal"}
    assert {result["verdict"] for result in RESULTS.values()} == {*HEADLINES, "unverified"}
    assert len({key for result in RESULTS.values() for key in result["evidence"]}) == 8
    assert len({event["type"] for event in stored("task_event", "event")}) == 8
    assert {need["kind"] for need in needs} == {"write", "fix", "test", "optimise", "translate"}
    assert {need["brief"]["interface"]["shape"] for need in needs} == {"function", "class", "script"}
    assert {need["brief"]["language"] for need in needs} == set(LANGUAGES)
    for part in ("attachments", "kind", "rules", "parent", "known", "recheck"):
        assert any(request[part] for request in stored("task", "request")), part


@every_way
async def test_every_row_loads(database, request):
    async with open_store(database) as store:
        rows = await store.read(every_row)
    counts = {table: len(raw_rows(table)) for table in TABLES}
    if request.node.callspec.params["database"] == "copied":
        counts["worker"] = 0  # heartbeats are not copied
    assert {table: len(rows[table]) for table in TABLES} == counts


@every_way
async def test_every_task_shows_and_gives_the_same_json(database):
    async with open_store(database) as store:
        stored = {task_id: await store.read(tasks.progress, task_id) for task_id in PLATFORMS}
    assert all(progress_card(progress).headline for progress in stored.values())
    for label, released in RESULTS.items():
        progress = stored[released["id"]]
        assert released_part(Solution.of(progress.task).model_dump(mode="json"), released) == released, label
        card, details = result_card(progress.task, reveal=True), details_card(progress.task, progress.events)
        assert HEADLINES.get(released["verdict"], "") in card.headline, label
        assert (card.tone == "good") == (released["verdict"] == "verified"), label
        assert released["files"].items() <= card.files.items(), label
        assert details.blocks, label
        for aside in released["set_aside"][:1]:
            assert aside["test"] in words_on(details), label
    hint = result_card(stored[RESULTS["slack: hint from a message action"]["id"]].task)
    assert hint.blocks and not hint.files


def test_ask_shows_each_result_again_with_its_exit_code(database, agentcoder):
    for label, released in IN_TERMINAL.items():
        code = {"verified": 0, "error": 3}.get(released["verdict"], 1)
        printed = agentcoder("ask", "--continue", released["id"], "--json")
        assert (printed.code, released_part(printed.json, released)) == (code, released), label
        shown = agentcoder("ask", "--continue", released["id"])
        assert shown.code == code and (released["name"] or released["message"][:20]) in shown.out + shown.err


def test_every_snippet_shows_with_its_versions(database, agentcoder):
    for row in raw_rows("snippet"):
        team = (
            () if row["platform"] == "terminal" else ("--workspace", "{platform}:{workspace}".format(**row))
        )
        shown, found = (agentcoder("snippets", verb, row["name"], *team) for verb in ("show", "search"))
        if row["audience"]:
            assert (shown.code, found.code) == (2, 1)  # it is still private
            continue
        assert (shown.code, found.code) == (0, 0) and row["name"] in found.out
        assert (row["dispute"] or "")[:20] in shown.out
        assert row["version"] == 1 or "version 2" in shown.out.lower()


async def test_a_question_about_any_result_is_asked_with_its_code(database, endpoint):
    server = endpoint(None)
    for label, released in IN_TERMINAL.items():
        if released["code"] and not released["question"]:
            server.model = model = answering()
            result = await solve("Why does it work that way?", parent_id=released["id"])
            assert (result.verdict, result.message, result.parent_id) == ("answer", ANSWER, released["id"])
            assert released["code"].strip() in model.asked("read")[0], label


@each_language
def test_a_result_is_changed_and_keeps_its_example(database, language, agentcoder, endpoint):
    released = RESULTS[f"write in {language}"]
    endpoint(model := changing_twice(language))
    ran = agentcoder("ask", "make it give 0 for a negative number", "--continue", released["id"], "--json")
    assert (ran.code, ran.json["language"], ran.json["parent_id"]) == (0, language, released["id"]), ran
    assert "twice(21)" in ran.json["tests"] and ran.json["evidence"]["passed"]["example"] == 1
    assert [line for line in ran.json["diff"].splitlines() if line.startswith("-") and "n + n" in line]
    assert model.asked("design") and "n + n" not in "".join(model.asked("design"))


@each_language
def test_every_verified_result_is_saved_and_passes_its_recheck(database, language, agentcoder):
    verified = {
        f"again {number}": result
        for number, result in enumerate(IN_TERMINAL.values())
        if (result["verdict"], result["language"]) == ("verified", language)
    }
    for name, result in verified.items():
        saved = agentcoder("snippets", "save", result["id"], "--name", name)
        assert saved.code == 0, saved
    ran = agentcoder("snippets", "recheck", f"twice in {language}", *verified)
    assert (ran.code, ran.out.count("its tests pass")) == (0, len(verified) + 1), ran


@each_language
async def test_a_snippet_is_reused(database, language, sandbox, home):
    async with open_store(database) as store:  # or the unfinished task would take the scripted replies
        await store.write(erase.stop_tasks_of, "slack", "U0U2")
    model = asking_for_twice(language)
    async with (
        SlackServer() as chat,
        running_bot(model, sandbox, chat, home=home, database_url=database, retention_days=0),
    ):
        asked = await chat.mention(f"I need a function that doubles a whole number, in {language}", user="u4")
        card = await chat.card(under=asked, files=True)
    assert "Verified" in card.text and f"twice in {language}" in card.text
    assert RESULTS[f"slack: write in {language}"]["code"].encode() in card.files.values()
    assert not model.asked("write", "repair")


def test_the_open_question_is_answered_by_its_number(database, agentcoder, endpoint):
    released = RESULTS["open question"]
    question = released["question"]
    endpoint(finishing_batches())
    ran = agentcoder("ask", question["options"].index("[]") + 1, "--continue", released["id"], "--json")
    assert (ran.code, ran.json["question"]) == (0, None), ran
    assert f"{question['input']} == []" in ran.json["tests"]


@every_way
async def test_the_unfinished_task_resumes_and_then_its_follow_up(database, sandbox, home):
    unfinished = {row["state"]: row["id"] for row in raw_rows("task") if row["result"] is None}
    settings = {"home": home, "database_url": database, "retention_days": 0}
    async with running_bot(finishing_batches(), sandbox, **settings) as bot, asyncio.timeout(120):
        resumed, waited = [Solution.of(await bot.jobs.ended(unfinished[s])) for s in ("running", "waiting")]
    assert (resumed.verdict, resumed.name) == ("verified", "batches")
    assert (waited.message, waited.parent_id) == (ANSWER, resumed.id)


@pytest.mark.parametrize(("database_url", "language"), PAIRS, indirect=True)
def test_the_export_imports_verifies_and_exports_again(database_url, language, agentcoder, monkeypatch):
    monkeypatch.setenv("AGENTCODER_DATABASE_URL", database_url)
    full_release.unpack_export(Path("export"))
    manifests = {Path(path).parent: json.loads(EXPORT[path]) for path in EXPORT if "snippet.json" in path}
    ours = {k: v for k, v in manifests.items() if v["versions"][-1]["result"]["language"] == language}
    for folder in manifests.keys() - ours.keys():
        ("export" / folder).rename(folder)
    ran = agentcoder("snippets", "import", "export")
    assert (ran.code, ran.out.count("verified, and imported")) == (0, len(ours)), ran

    assert agentcoder("snippets", "export", "again").code == 0
    for folder, manifest in ours.items():
        for name, text in manifest["versions"][-1]["result"]["files"].items():
            assert ("again" / folder / name).read_bytes() == text.encode()
        again = json.loads(("again" / folder / "snippet.json").read_bytes())
        assert len(again["versions"]) == len(manifest["versions"])


@pytest.mark.parametrize("released", lines_of("summary.jsonl"), ids=lambda summary: summary["strategy"])
def test_the_recording_replays_to_the_same_figures(released, agentcoder, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_cache", lambda: tmp_path / "cache")
    options = ("--replay", FOLDER / "recording.jsonl", "--strategy", released["strategy"], "--json")
    ran = agentcoder("eval", FOLDER / "tasks.jsonl", *options)
    figures = ("tasks", "errors", "pass_at_1", "verified", "false_verified")
    assert [ran.json[key] for key in figures] == [released[key] for key in figures]


def test_the_records_of_an_evaluation_load():
    """An interrupted `eval` goes on from such lines."""
    released = lines_of("records.jsonl")
    today = [Record.model_validate(line).model_dump(mode="json") for line in released]
    assert released and released_part(today, released) == released
