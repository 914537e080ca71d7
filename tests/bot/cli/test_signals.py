import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.scripted import REQUEST, right_at_once


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("ask", signal.SIGHUP),
        ("ask", signal.SIGTERM),
        ("ask", signal.SIGKILL),
        ("chat", signal.SIGTERM),
    ],
)
def test_a_command_that_is_ended_leaves_no_task_running(agentcoder, endpoint, home, command, ending):
    def stored(column):
        with closing(sqlite3.connect(home / "agentcoder.db")) as database:
            return database.execute(f"SELECT {column} FROM task").fetchone()[0]

    server = endpoint(right_at_once(delay=600))
    arguments = [command, REQUEST] if command == "ask" else [command]
    with subprocess.Popen(
        [sys.executable, "-c", "from agentcoder.bot.cli.app import main; main()", *arguments],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        print(REQUEST, file=process.stdin, flush=True)
        while not server.requests and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(ending)
        assert process.wait(60) == -ending
        assert "Traceback" not in process.stderr.read()
    if ending is signal.SIGKILL:
        assert "Stopped" in agentcoder("ask", "--continue", stored("id")).out
    assert stored("verdict") == "stopped"
    assert not list(home.glob("*.lock*"))
