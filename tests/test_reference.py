"""docs/reference.md against the product, in both directions."""

import inspect
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.result import Evidence, Verdict
from agentcoder.agents.spec import GoalName
from agentcoder.agents.strategies import STRATEGIES
from agentcoder.bot import solve
from agentcoder.bot.cli.app import app
from agentcoder.bot.core.settings import FIELDS, Settings
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.verifying.summary import ChangesSummary, Checked, Skipped
from tests.surfaces import commands, parameters_of, tools

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


def section(title):
    return re.search(rf"^#+ {title}\n(.*?)(?=^#+ |\Z)", REFERENCE, re.MULTILINE | re.DOTALL)[1]


def rows(title):
    return [line.split("|")[1:-1] for line in section(title).splitlines() if line.startswith("| `")]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def test_every_command_and_option_is_listed():
    listed = {
        re.match(r"[a-z ]+", quoted(row[0])[0])[0].strip(): set(quoted(row[1])) for row in rows("Commands")
    }
    assert listed == {
        name: {flag for flag in parameters_of(command) if flag.startswith("--")}
        for name, command in commands()
    }


def test_every_setting_is_listed_with_its_default():
    assert {name for row in rows("Settings") for name in quoted(row[0])} == set(FIELDS)
    for names, default, _ in rows("Settings"):
        if quoted(default):
            field = FIELDS[quoted(names)[0]]
            assert getattr(Settings(**{field: quoted(default)[0]}), field) == getattr(Settings(), field)


def test_every_key_of_the_json_is_listed():
    assert [quoted(row[0])[0] for row in rows("The result")] == list(Solution.model_fields)
    assert [quoted(row[0])[0] for row in rows("Evidence")] == list(Evidence.model_fields)


def test_every_choice_is_listed():
    assert {*LANGUAGES, *STRATEGIES} <= set(quoted(section("`ask`")))
    assert set(GoalName) - {"decline"} <= set(quoted(section("`ask`")))
    assert set(Verdict) <= set(quoted(section("The result")))
    assert set(inspect.signature(solve).parameters) - {"text"} <= set(
        quoted(section("Python").split("```")[2])
    )


def test_every_key_of_a_summary_of_changes_is_listed():
    listed = {quoted(key)[0]: value for key, value in rows("`verify`")}
    assert list(listed) == list(ChangesSummary.model_fields)
    assert re.findall(r"\w+", quoted(listed["checked"])[0]) == list(Checked.model_fields)
    assert re.findall(r"\w+", quoted(listed["skipped"])[0]) == list(Skipped.model_fields)


async def test_every_tool_is_listed_with_its_arguments():
    page = (ROOT / "docs" / "mcp.md").read_text(encoding="utf-8")
    listed = {
        name: set(quoted(arguments)) - {"HEAD"}
        for name, arguments in re.findall(r"(?m)^\| `(\w+)` \|(.*?)\|", page)
    }
    assert listed == {name: set(arguments) for name, arguments in (await tools()).items()}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_the_pages_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
            target = page.parent / (path or page.name)
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"


@pytest.mark.parametrize("group", [[], ["snippets"], ["setup"], ["sandbox"], ["data"]])
def test_no_summary_of_a_command_is_cut_short(group):
    listing = CliRunner().invoke(app, [*group, "--help"], terminal_width=78).output.partition("Commands:")[2]
    assert listing and "..." not in listing
