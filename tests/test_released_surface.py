"""The product against the public surface of each release: things may be added, never removed or changed."""

import inspect
import json
from importlib.metadata import version

import pytest

from agentcoder.bot import solve
from agentcoder.bot.cli.exits import Exit
from agentcoder.bot.core.card import Action
from agentcoder.bot.core.settings import goal_named, language_named, parse_settings
from tests.surfaces import (
    PRINTED,
    SURFACES,
    command_named,
    defaults,
    described,
    keys_of,
    parameters_of,
    setting,
    signature_of,
    tools,
)

RELEASES = {path.stem: json.loads(path.read_bytes()) for path in sorted(SURFACES.glob("*.json"))}


@pytest.fixture(params=RELEASES)
def released(request):
    return RELEASES[request.param]


def each(part):
    return [
        pytest.param(name, was, id=f"{release} {name}")
        for release, surface in RELEASES.items()
        for name, was in surface.get(part, {}).items()
    ]


def test_this_release_has_its_surface():
    assert version("agentcoder") in RELEASES


@pytest.mark.parametrize(("name", "released"), each("commands"))
def test_a_command_keeps_its_arguments_and_flags(name, released):
    command = command_named(name)
    today = {key: described(one) for key, one in parameters_of(command).items()}
    for key, was in released.items():
        assert today[key] | {"accepts": was["accepts"]} == was, key
    assert [key for key in today.keys() - released.keys() if today[key]["required"]] == []

    needed = {key: was["accepts"][:1] for key, was in released.items() if was["required"]}
    for key, was in released.items():
        for value in was["accepts"]:
            typed = needed | {key: [key, value] if key.startswith("-") else [value]}
            assert command.make_context(name, [word for words in typed.values() for word in words]).args == []


def test_every_language_keeps_its_names(released):
    assert {name: language_named(name) for name in released["--language"]} == released["--language"]


def test_every_strategy_can_be_chosen(released):
    chosen = [parse_settings({}, strategy=name).options().strategy for name in released["--strategy"]]
    assert chosen == released["--strategy"]


def test_every_setting_keeps_its_default(released):
    assert defaults(released["settings"]) == released["settings"]


def test_every_setting_keeps_its_choices(released):
    for variable, choices in released["setting choices"].items():
        assert [setting(variable, {variable: choice}) for choice in choices] == choices


def test_the_exit_codes_keep_their_meanings(released):
    """`tests/bot/store/test_full_release.py` checks which of them `ask` gives for each verdict."""
    assert {name: Exit[name] for name in released["exit codes"]} == released["exit codes"]


@pytest.mark.parametrize(("name", "released"), each("json"))
def test_printed_json_keeps_its_keys_and_their_types(name, released):
    today = keys_of(PRINTED[name])
    for key, was in released.items():
        assert today[key]["types"] == was["types"], key
        assert set(was.get("values", ())) <= set(today[key].get("values", ())), key


def test_solve_keeps_its_signature(released):
    released, today = released["solve"], signature_of(solve)
    assert inspect.iscoroutinefunction(solve)
    assert next(iter(today)) == next(iter(released))
    assert {name: today[name] for name in released} == released
    assert [name for name in today.keys() - released.keys() if "default" not in today[name]] == []


@pytest.mark.parametrize(("name", "released"), each("mcp"))
async def test_a_tool_keeps_its_arguments_and_needs_no_more(name, released):
    today = (await tools())[name]
    assert released.keys() <= today.keys()
    assert [key for key, required in today.items() if required and not released.get(key)] == []


def test_every_goal_can_be_chosen_and_every_posted_button_is_known():
    goals, buttons = (
        [name for one in RELEASES.values() for name in one.get(part, ())] for part in ("--goal", "buttons")
    )
    assert goals and list(map(goal_named, goals)) == goals
    assert buttons and set(buttons) <= set(Action)
