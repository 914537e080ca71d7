import subprocess
import sys

import pytest

from agentcoder.bot import solve
from agentcoder.bot.core.settings import Settings
from agentcoder.bot.local.calling import make_request
from tests.scripted import REQUEST, ScriptedModel, right_at_once
from tests.servers.model import ModelServer

PROMISED = """id parent_id verdict strategy language name code tests files rounds failures not_run assumptions
    set_aside question message evidence usage goal cause patch output"""


@pytest.mark.usefixtures("sandbox")
async def test_a_request_its_follow_up_and_an_error(monkeypatch, quick_backend):
    monkeypatch.setenv("AGENTCODER_SANDBOX", quick_backend)
    async with ModelServer(right_at_once()) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        result = await solve(REQUEST, strategy="paper")
        assert (result.verdict, result.strategy, result.name) == ("verified", "paper", "batches")
        assert result.files == {"batches.py": result.code, "test_batches.py": result.tests}
        assert set(PROMISED.split()) <= result.model_dump().keys()

        server.model = ScriptedModel()
        server.fail("quota", times=10)
        failed = await solve("Why is that right?", parent_id=result.id)
    assert (failed.verdict, failed.parent_id, failed.code) == ("error", result.id, None)
    assert "quota" in failed.message and "def batches" in str(server.requests[-1])


def test_a_goal_is_taken_in_either_spelling_and_files_as_they_are():
    request = make_request(Settings(), "a\r\nb", {"pkg/a.py": "\ufeffa\r\nb"}, None, " Optimize")
    [file] = request.attachments
    assert (request.goal, request.text, file.name, file.text) == (
        "optimise",
        "a\nb",
        "pkg/a.py",
        "\ufeffa\r\nb",
    )


async def test_a_database_that_cannot_be_reached_is_an_error_result(monkeypatch, tmp_path):
    pytest.importorskip("psycopg", reason="missing: the postgres extra")
    monkeypatch.setenv("AGENTCODER_DATABASE_URL", f"postgresql://me:hunter2hunter2@/db?host={tmp_path}")
    result = await solve(REQUEST)
    assert (result.verdict, result.id) == ("error", None)
    assert "AGENTCODER_DATABASE_URL" in result.message and "hunter2" not in result.message


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (" \n", {}, "empty"),
        ("x", {"files": {"a.py": "x" * 100_000}}, "over 100 kB"),
        ("sort", {"language": "cobol"}, "choose from python"),
        ("sort", {"goal": "mend"}, "choose from write, fix"),
        ("sort", {"strategy": "luck"}, "careful"),
        ("sort", {"rounds": 0}, "greater than 0"),
        ("sort", {"parent_id": "nosuchid"}, "no result"),
    ],
)
async def test_bad_input_is_refused_before_anything_starts(text, options, words):
    with pytest.raises(ValueError, match=words):
        await solve(text, **options)


def test_importing_it_loads_no_library():
    script = "import sys; from agentcoder.bot import solve; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
