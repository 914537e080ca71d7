import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from agentcoder.bot.core.errors import UsageError
from agentcoder.bot.core.settings import FIELDS, Settings, load_settings, parse_settings

CLEAN = "# Zoë's bot\nOPENAI_API_KEY=sk-abc\nAGENTCODER_ALLOW_USERS=U1,U2\nAGENTCODER_ROUNDS=3\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in FIELDS.keys() & os.environ.keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("AGENTCODER_HOME", str(tmp_path / "data"))
    (tmp_path / "data").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_flags_win_over_the_environment_then_this_folder_then_the_home(folder, monkeypatch):
    names = ["AGENTCODER_MODEL", "AGENTCODER_TESTER_MODEL", "AGENTCODER_LOCAL_MODEL"]
    (folder / "data/.env").write_text("".join(f"{n}=home\n" for n in [*names, "AGENTCODER_PROGRAMMER_MODEL"]))
    (folder / ".env").write_text("".join(f"{name}=here\n" for name in names))
    for name in names[:2]:
        monkeypatch.setenv(name, "environment")
    monkeypatch.setenv("AGENTCODER_LOCAL_MODEL", "")
    models = load_settings(model="flag", tester_model=None).models
    found = (models.model, models.tester_model, models.local_model, models.programmer_model)
    assert found == ("flag", "environment", "here", "home")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.partition("\n")[2].encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("=", " = ").replace("\n", " \t\n\n").encode(),
        CLEAN.replace("sk-abc", "“sk-abc”").replace("U1,U2", '"U1, U2"  # the team').encode(),
        CLEAN.replace("sk-abc", "sk-abc\u200b\u00a0").encode(),
        CLEAN.replace("OPENAI_API_KEY", "export openai_api_key").encode(),
        f"another program's line\nOTHER='\n{CLEAN.replace(chr(39), '')}".encode(),
    ],
)
def test_an_env_file_is_read_as_people_save_it(folder, saved):
    (folder / ".env").write_bytes(saved)
    found = load_settings()
    assert (found.openai_api_key.get_secret_value(), found.allow_users, found.rounds) == (
        "sk-abc",
        {"U1", "U2"},
        3,
    )


@pytest.mark.parametrize(
    "line",
    ["OPENAI_API_KEY: sk-abc", 'OPENAI_API_KEY="sk-abc', "set OPENAI_API_KEY=sk-abc", "OPENAI_API_KEY"],
)
def test_a_bad_line_is_named_and_not_quoted(folder, line):
    (folder / ".env").write_text(f'A=1\n\n{line}\nB="2"\n')
    with pytest.raises(
        UsageError, match=r"^Line 3 of \.env cannot be read: write it as OPENAI_API_KEY=value\.$"
    ):
        load_settings()


def test_a_virtual_environment_called_env_is_passed_over(folder):
    (folder / ".env").mkdir()
    assert load_settings().rounds == 5


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("AGENTCODER_ROUNDS", "many", "valid integer"),
        ("AGENTCODER_ROUNDS", "0", "greater than 0"),
        ("AGENTCODER_SANDBOX", "none", "'auto', 'docker' or 'bubblewrap'"),
        ("OPENAI_BASE_URL", "localhost:11434", "whole address"),
        ("OPENAI_BASE_URL", "http://localhost:hunter2", "whole address"),
        ("OPENAI_API_KEY", "hunter2…", "copy it again"),
        ("AGENTCODER_DATABASE_URL", "mysql://me:hunter2@host/db", "postgresql://"),
        ("AGENTCODER_DATABASE_URL", "sqlite://", "postgresql://"),
        ("AGENTCODER_HEALTH_LISTEN", "99999", "host and a port"),
        ("AGENTCODER_ALLOW_USER", "U1", "did you mean AGENTCODER_ALLOW_USERS"),
    ],
)
def test_a_bad_value_names_its_setting_and_the_fix(name, value, words):
    with pytest.raises(UsageError) as error:
        parse_settings({name: value})
    assert name in str(error.value) and words in str(error.value) and "hunter2" not in str(error.value)


@hypothesis_settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(sorted(FIELDS)), st.text(min_size=1) | st.from_regex(r"\A[a-z]+://[\[\]:@/a1%]*\Z"))
def test_any_value_is_taken_or_refused_plainly(name, value):
    try:
        assert all(parse_settings({name: value}).secrets)
    except UsageError as error:
        assert name in str(error) and "\n" not in str(error)


def test_requirements_are_split_between_packages_only():
    found = parse_settings({"AGENTCODER_SANDBOX_PACKAGES": "data, numpy>=2,<3 a[b,c],d"})
    assert found.sandbox_config.packages == ("data", "numpy>=2,<3", "a[b,c]", "d")


def test_secrets_are_listed_for_masking_and_never_shown():
    found = Settings(discord_token="token-of-discord", database_url="postgresql://me:p%40ssword@host/db")
    assert {"token-of-discord", "p@ssword", "p%40ssword"} <= set(found.secrets)
    assert "token-of-discord" not in repr(found) and "ssword" not in repr(found)


def test_the_example_file_shows_every_setting_with_its_default():
    example = (Path(__file__).parents[2] / ".env.example").read_text()
    shown = dict(re.findall(r"^#? ?([A-Z_]+)=(.*)$", example, re.MULTILINE))
    assert shown.keys() == FIELDS.keys()
    defaults = parse_settings({name: value for name, value in shown.items() if value})
    assert defaults.model_dump() == Settings().model_dump()
