import io
import json
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from agentcoder.bot.cli.app import main
from tests.servers.model import ModelServer


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def agentcoder(monkeypatch, capsys, quick_backend):
    """Runs the command in this process, since a new one costs seconds of imports."""
    monkeypatch.setenv("AGENTCODER_SANDBOX", quick_backend)

    def run(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        monkeypatch.setattr(sys, "argv", ["agentcoder", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Ran(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def endpoint(monkeypatch, sandbox):
    """Serves a model over HTTP, and points the settings at it."""
    with ExitStack() as servers:

        def serve(model):
            server = servers.enter_context(ModelServer(model))
            for name, value in server.env.items():
                monkeypatch.setenv(name, value)
            return server

        yield serve
