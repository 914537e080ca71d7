import json
from pathlib import Path

import pytest

from agentcoder.agents.models.protocol import ModelError
from agentcoder.bot.cli.eval import parse_seeds
from agentcoder.bot.cli.evaluation import running
from tests.scripted import ScriptedModel, fenced

SECRET = 471_147
RIGHT = "def twice(x: int) -> int:\n    return x * 2\n"
WRONG = "def twice(x: int) -> int:\n    return x * x\n"
SUITE = ["assert twice(3) == 6", "assert twice(0) == 0"]
THIN = ["assert twice(2) == 4", "assert twice(0) == 0"]


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def tasks(*ids, reference=RIGHT):
    request = fenced('def twice(x: int) -> int:\n    """Doubles x."""')
    tests = f"assert twice({SECRET}) == {SECRET * 2}"
    return write(
        "tasks.jsonl", [{"id": i, "request": request, "tests": tests, "reference": reference} for i in ids]
    )


def script(**overrides):
    replies = {"write": [fenced(WRONG)], "repair": [fenced(RIGHT)], "design": [fenced("\n".join(SUITE))]}
    return ScriptedModel(**replies | overrides)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_cache", lambda: tmp_path / "cache")


def test_a_live_run_hides_its_tests_and_replays_exactly(agentcoder, endpoint):
    server = endpoint(script())
    command = ("eval", tasks("a"), "--strategy", "paper", "--rounds", 3, "--test-quality", "--json")
    live = agentcoder(*command, "--record", "run.jsonl")
    assert live.code == 0, live.err
    expected = {
        "tasks": 1,
        "pass_at_1": 1,
        "verified": 1,
        "false_verified": 0,
        "calls": 3,
        "test_accuracy": 1,
    }
    assert live.json | expected == live.json and live.json["tokens"] > 0
    assert (live.json["pass_at_1_by_round"], live.json["line_coverage"]) == ([0, 1, 1], 1)
    assert len(server.requests) == 3 and str(SECRET) not in json.dumps(server.requests)

    again = agentcoder(*command, "--replay", "run.jsonl")
    assert again.json | {"seconds": 0} == live.json | {"seconds": 0} and len(server.requests) == 3


def test_a_replay_compares_strategies_and_writes_its_files(agentcoder, sandbox):
    samples = [
        {"task_id": "right", "programs": [RIGHT], "suites": [SUITE]},
        {"task_id": "thin", "programs": [WRONG], "suites": [THIN]},
    ]
    options = ("--strategy", "programmer, Paper", "--seed", "0-1", "--out", "out")
    ran = agentcoder(
        "eval", tasks("right", "absent", "thin"), "--replay", write("r.jsonl", samples), *options
    )
    assert ran.code == 0, ran.err
    assert "False verified" in ran.out and "50.0% (9-91)" in ran.out
    figures = [
        (s["strategy"], s["runs"], s["verified"], s["false_verified"]) for s in lines("out/summary.jsonl")
    ]
    assert figures == [("programmer", 4, 0, 0), ("paper", 4, 1, 0.5)]
    last = lines("out/records.jsonl")[-1]
    assert (last["task_id"], last["verdict"], last["right"], last["calls"]) == ("thin", "verified", False, 2)
    assert lines("out/samples-paper.jsonl")[0] == {"task_id": "right", "solution": RIGHT}
    pytest.importorskip("matplotlib", reason="missing: the eval extra")
    assert [path.read_bytes()[1:4] for path in Path("out").glob("*.png")] == [b"PNG"] * 2


def test_a_run_stops_at_its_budget_and_goes_on_without_paying_twice(agentcoder, endpoint, home):
    server = endpoint(script(write=[ModelError("Bad request."), fenced(RIGHT)]))
    command = ("eval", tasks(*"abc"), "--strategy", "programmer", "--concurrency", 1, "--json")
    first = agentcoder(*command, "--budget", 1)
    assert first.code == 1 and "budget is spent" in first.err and "Bad request" in first.err
    assert [first.json[key] for key in ("tasks", "pass_at_1", "errors", "unfinished")] == [1, 1, 1, 1]

    second = agentcoder(*command)
    assert (second.code, second.json["tasks"], second.json["errors"]) == (0, 3, 0)
    assert len(server.requests) == 4 and not list((home / "eval").iterdir())


def test_an_endpoint_that_always_fails_ends_the_run_with_its_sentence(agentcoder, endpoint, monkeypatch):
    server = endpoint(script())
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    ran = agentcoder("eval", tasks(*map(str, range(50))), "--strategy", "programmer", "--concurrency", 2)
    assert ran.code == 3 and "refused the API key" in ran.err and len(server.requests) < 12


def test_check_lists_a_reference_that_fails(agentcoder, sandbox):
    ran = agentcoder("eval", tasks("a", reference=WRONG), "--check")
    assert ran.code == 1 and ran.out.startswith("a: the reference fails")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nothing"], "There is no data set 'nothing'"),
        (["tasks.jsonl", "--strategy", "paper,best"], "no strategy 'best'"),
        (["tasks.jsonl", "--seed", "9-1"], "--seed '9-1' is not valid"),
        (["tasks.jsonl", "--seed", "0-999999999999"], "up to 1000"),
        (["tasks.jsonl", "--fix"], "leave out --fix"),
        (["tasks.jsonl", "--replay", "gone"], "gone cannot be read"),
        (["tasks.jsonl", "--replay", "tasks.jsonl"], "is no recording"),
        (["tasks.jsonl", "--replay", "other.jsonl"], "holds no task of"),
        (["tasks.jsonl", "--record", "tasks.jsonl"], "record to another file"),
        (["tasks.jsonl", "--replay", "other.jsonl", "--record", "new"], "leave one out"),
    ],
)
def test_bad_usage_is_one_sentence_and_changes_no_file(agentcoder, arguments, words):
    before = Path(tasks("a")).read_bytes()
    write("other.jsonl", [{"task_id": "z", "programs": []}])
    ran = agentcoder("eval", *arguments)
    assert (ran.code, ran.err.count("\n"), ran.out) == (2, 1, "") and words in ran.err
    assert Path("tasks.jsonl").read_bytes() == before


def test_seeds_as_people_type_them():
    assert [parse_seeds(text) for text in ("7", " 0 – 2", "0..2")] == [range(7, 8), range(3), range(3)]
