import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.scripted import REQUEST, WRONG, ScriptedModel, first_wrong, reading, right_at_once


def test_a_wrong_first_program_is_repaired_shown_and_written_later(agentcoder, endpoint, monkeypatch):
    monkeypatch.delenv("AGENTCODER_SANDBOX")
    server = endpoint(first_wrong())
    ran = agentcoder("ask", REQUEST)
    assert ran.code == 0
    assert ran.out.startswith("✓ Verified · batches\nIt steps") and "\n\ndef batches(" in ran.out
    assert re.search(r"✗ Round 1 .*batches\(\[\], 3\) gave \[\[\]\], expected \[\]", ran.err)
    assert "Round" not in ran.out

    calls, task_id = len(server.requests), re.search(r"--continue (\w+)", ran.err)[1]
    assert "✗ Round 1" in agentcoder("ask", "--continue", task_id).out
    again = agentcoder("ask", "--continue", task_id, "--out", "new/folder", "--json")
    assert (again.code, again.json["id"], len(server.requests)) == (0, task_id, calls)
    assert {path.name: path.read_text() for path in Path("new/folder").iterdir()} == again.json["files"]


def test_a_follow_up_replaces_its_parent_s_files(agentcoder, endpoint):
    endpoint(right_at_once())
    first = agentcoder("ask", "-", "--json", "--out", ".", "--language", "PY", stdin=REQUEST).json
    ran = agentcoder(
        "ask", "batches([7, 8], 7) -> [[7, 8]]", "--continue", first["id"], "--json", "--out", "."
    )
    assert (ran.code, ran.json["verdict"], ran.json["parent_id"]) == (0, "verified", first["id"])
    assert "batches([7, 8], 7)" in Path("test_batches.py").read_text()


def test_code_that_still_fails_exits_with_1(agentcoder, endpoint):
    endpoint(first_wrong(write=[WRONG], repair=[WRONG]))
    ran = agentcoder("ask", REQUEST, "--strategy", "paper", "--rounds", 2, "--json")
    assert (ran.code, ran.json["verdict"], ran.json["strategy"], ran.json["rounds"]) == (
        1,
        "unverified",
        "paper",
        2,
    )


def test_a_pasted_secret_never_reaches_the_model(agentcoder, endpoint):
    server, token = (
        endpoint(ScriptedModel(read=[reading("answer", answer="It is a \x1b[2Jtoken")])),
        "ghp_" + "a1" * 18,
    )
    ran = agentcoder("ask", "what", "is", token)
    assert (ran.code, ran.out.splitlines()[:2]) == (1, ["Answer", "It is a \\x1b[2Jtoken"])
    assert "secret" in ran.err
    assert server.requests
    assert token not in str(server.requests)


@pytest.mark.parametrize(
    ("arguments", "stdin", "says"),
    [
        ([], "", "The request is empty"),
        ([" \n"], "", "The request is empty"),
        (["-"], "\ufeff\r\n", "The request is empty"),
        (["-"], "x " * 50_001, "100 kB"),
        (["-"], "é" * 900_000, "100 kB"),
        (["-", "--file", "half.py"], "x" * 60_000, "100 kB"),
        (["fix", "--file", "absent.py"], "", "absent.py cannot be read"),
        (["fix", "--file", "."], "", "is a folder"),
        (["fix", "--file", "shot.png"], "", "binary file"),
        (["fix", "--file", "empty.py"], "", "empty.py is empty"),
        (["x", "--out", "half.py/in"], "", "half.py is not a folder"),
        (["x", "--language", "cobol"], "", "choose from python"),
        (["x", "--goal", "decline"], "", "choose from write, fix"),
        (["x", "--strategy", "quick"], "", "choose from careful"),
        (["x", "--rounds", "0"], "", "rounds is not valid"),
        (["x", "--continue", "nothing"], "", "no result 'nothing'"),
        (["x", "--continue", ""], "", "no result ''"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_sentence_and_exit_2(agentcoder, arguments, stdin, says):
    for name, data in {
        "half.py": b"#" * 60_000,
        "shot.png": b"\0\1\2",
        "empty.py": b"",
    }.items():
        Path(name).write_bytes(data)
    ran = agentcoder("ask", *arguments, stdin=stdin)
    [sentence] = ran.err.splitlines()
    assert (ran.code, ran.out) == (2, "")
    assert says in sentence


@pytest.mark.parametrize(
    ("fault", "fix"),
    [("OPENAI_API_KEY", "OPENAI_API_KEY"), ("AGENTCODER_MODEL", "AGENTCODER_MODEL"), ("quota", "add credit")],
)
def test_a_model_that_fails_gets_one_sentence_and_exit_3(agentcoder, endpoint, monkeypatch, fault, fix):
    server = endpoint(right_at_once())
    if fault == "quota":
        server.fail(fault, times=99)
    else:
        monkeypatch.setenv(fault, "mistyped-0123456789")
    ran = agentcoder("ask", REQUEST, "--json")
    assert (ran.code, ran.json["verdict"]) == (3, "error")
    assert ran.err.splitlines()[-1] == ran.json["message"]
    assert fix in ran.json["message"]


def test_no_endpoint_gets_one_sentence_and_exit_3(agentcoder, endpoint, monkeypatch):
    endpoint(ScriptedModel())
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        ran = agentcoder("ask", REQUEST)
    assert (ran.code, ran.out) == (3, "")
    assert "OPENAI_BASE_URL" in ran.err.splitlines()[-1]


def test_no_sandbox_is_told_before_the_model_is_fetched(agentcoder, monkeypatch, tmp_path):
    monkeypatch.delenv("AGENTCODER_SANDBOX")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    monkeypatch.setenv("PATH", str(tmp_path))
    ran = agentcoder("ask", REQUEST, "--json")
    assert (ran.code, ran.json["verdict"], ran.json["id"]) == (3, "error", None)
    assert ran.err.splitlines() == [ran.json["message"]]
    assert "Docker" in ran.err


def test_an_answer_can_be_continued_and_the_reader_gets_the_conversation(agentcoder, endpoint):
    endpoint(model := ScriptedModel(read=[reading("answer", answer="Use a set.")]))
    ran = agentcoder("ask", "How do I drop repeats?")
    assert "--out" not in ran.err
    agentcoder("ask", "and keep the order?", "--continue", re.search(r"--continue (\w+)", ran.err)[1])
    assert re.search(r"(?s)drop repeats.*The bot answered: Use a set.*keep the order", model.asked("read")[1])


def test_ctrl_c_exits_with_130(endpoint, monkeypatch, quick_backend):
    monkeypatch.setenv("AGENTCODER_SANDBOX", quick_backend)
    server = endpoint(right_at_once(delay=600))
    command = [sys.executable, "-c", "from agentcoder.bot.cli.app import main; main()", "ask", REQUEST]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not server.requests and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors
