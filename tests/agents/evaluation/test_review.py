"""`eval --goal review`, from the command line."""

from pathlib import Path

import pytest

from tests.bot.cli.conftest import agentcoder, endpoint  # noqa: F401
from tests.bot.cli.test_eval import RIGHT, SUITE, WRONG, empty_cache, lines, tasks, write  # noqa: F401
from tests.scripted import ScriptedModel, fenced

# ruff: noqa: F811 - the fixtures are imported


def test_a_replay_tells_how_many_right_and_wrong_programs_were_verified(agentcoder, sandbox):
    subtle = RIGHT.replace("x * 2", "int(str(x * 2)[:5])")
    reviewed = {"right": [RIGHT], "none": [], "caught": [WRONG], "missed": [subtle]}
    programs = [{"task_id": name, "programs": some} for name, some in reviewed.items()]
    samples = [{"task_id": name, "programs": [RIGHT] * 2, "suites": [SUITE]} for name in reviewed]
    files = ("--programs", write("p.jsonl", programs), "--replay", write("r.jsonl", samples), "--out", "out")
    ran = agentcoder("eval", tasks(*reviewed), "--goal", "review", *files)

    assert ran.code == 0 and "Verified, of wrong" in ran.out, ran.err
    [summary] = lines("out/summary.jsonl")
    keys = ("tasks", "pass_at_1", "verified", "false_verified", "right_verified", "wrong_verified")
    assert [summary[key] for key in keys] == [3, 1 / 3, 2 / 3, 1 / 2, 1, 1 / 2]
    pytest.importorskip("matplotlib", reason="missing: the eval extra")
    assert Path("out/verified.png").read_bytes()[1:4] == b"PNG"


def test_a_live_review_is_recorded_and_replays(agentcoder, endpoint):
    endpoint(ScriptedModel(write=[fenced(RIGHT)], design=[fenced("\n".join(SUITE))]))
    programs = write("p.jsonl", [{"task_id": "a", "programs": [RIGHT]}])
    command = ("eval", tasks("a"), "--goal", "review", "--programs", programs, "--json")
    live, again = (agentcoder(*command, flag, "run.jsonl").json for flag in ("--record", "--replay"))
    assert live["right_verified"] == 1 and again | {"seconds": 0} == live | {"seconds": 0}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--goal review", "go together"),
        ("--programs other.jsonl", "go together"),
        ("--goal review --fix", "leave one out"),
        ("--goal fix", "has no buggy_solution"),
        ("--goal review --programs tasks.jsonl", "holds no programs to review"),
        ("--goal review --programs other.jsonl", "holds no program for these tasks"),
    ],
)
def test_bad_usage_is_one_sentence(agentcoder, arguments, words):
    write("other.jsonl", [{"task_id": "z", "programs": [RIGHT]}])
    ran = agentcoder("eval", tasks("a"), *arguments.split())
    assert (ran.code, ran.err.count("\n"), ran.out) == (2, 1, "") and words in ran.err
