"""The product against the public surface of its last release: things may be added, never removed or changed.

`released_surface.json` was taken from release 0.1.0. It grows at a release, and nothing in it is edited.
"""

import inspect
import json
from pathlib import Path

import pytest
import typer
from pydantic import TypeAdapter

from agentcoder.agents.evaluation.record import Record
from agentcoder.agents.evaluation.summary import Summary
from agentcoder.agents.result import Evidence
from agentcoder.bot import solve
from agentcoder.bot.cli.app import app
from agentcoder.bot.cli.exits import Exit
from agentcoder.bot.core.settings import FIELDS, language_named, parse_settings
from agentcoder.bot.local.solution import Solution

RELEASED = json.loads(Path(__file__).with_name("released_surface.json").read_text(encoding="utf-8"))
PRINTED = {"result": Solution, "evidence": Evidence, "eval": Summary, "eval record": Record}


def command_named(name):
    command = typer.main.get_command(app)
    for word in name.split():
        command = command.commands[word]
    return command


def parameters_of(command):
    """Options go by their flags. Arguments go by their places, since nobody types their names."""
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    options = [one for one in command.params if one.param_type_name == "option"]
    return {f"argument {place}": one for place, one in enumerate(arguments, 1)} | {
        flag: one for one in options for flag in one.opts
    }


def described(parameter):
    return {
        "required": parameter.required,
        "repeats": parameter.multiple or parameter.nargs == -1,
        "takes_value": not getattr(parameter, "is_flag", False),
        "default": parameter.default,
    }


def setting(variable, variables):
    value = getattr(parse_settings(variables), FIELDS[variable])
    return TypeAdapter(type(value)).dump_python(value, mode="json")


def keys_of(model):
    """Every key at every depth, as in `failures[].test`, with its JSON types and its fixed values."""
    schema, found = model.model_json_schema(mode="serialization"), {}

    def walk(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for choice in node.get("anyOf", ()):
            walk(choice, path)
        if path and "type" in node:
            key = found.setdefault(path, {"types": []})
            key["types"] = sorted({*key["types"], node["type"]})
            if "enum" in node:
                key["values"] = node["enum"]
        for name, inner in node.get("properties", {}).items():
            walk(inner, f"{path}.{name}".lstrip("."))
        for part, mark in (("items", "[]"), ("additionalProperties", ".*")):
            if isinstance(node.get(part), dict):
                walk(node[part], path + mark)

    walk(schema, "")
    return found


def signature_of(function):
    return {
        name: {"kind": one.kind.name} | ({} if one.default is one.empty else {"default": one.default})
        for name, one in inspect.signature(function).parameters.items()
    }


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_keeps_its_arguments_and_flags(name):
    released, command = RELEASED["commands"][name], command_named(name)
    today = {key: described(one) for key, one in parameters_of(command).items()}
    for key, was in released.items():
        assert today[key] | {"accepts": was["accepts"]} == was, key
    assert [key for key in today.keys() - released.keys() if today[key]["required"]] == []

    needed = {key: was["accepts"][:1] for key, was in released.items() if was["required"]}
    for key, was in released.items():
        for value in was["accepts"]:
            typed = needed | {key: [key, value] if key.startswith("-") else [value]}
            assert command.make_context(name, [word for words in typed.values() for word in words]).args == []


def test_every_language_keeps_its_names():
    assert {name: language_named(name) for name in RELEASED["--language"]} == RELEASED["--language"]


def test_every_strategy_can_be_chosen():
    chosen = [parse_settings({}, strategy=name).options().strategy for name in RELEASED["--strategy"]]
    assert chosen == RELEASED["--strategy"]


def test_every_setting_keeps_its_default():
    released = RELEASED["settings"]
    today = {variable: setting(variable, {}) for variable in released}
    today["AGENTCODER_HOME"] = Path(today["AGENTCODER_HOME"]).name  # the rest differs between machines
    assert today == released


def test_every_setting_keeps_its_choices():
    for variable, choices in RELEASED["setting choices"].items():
        assert [setting(variable, {variable: choice}) for choice in choices] == choices


def test_the_exit_codes_keep_their_meanings():
    """`tests/bot/store/test_full_release.py` checks which of them `ask` gives for each verdict."""
    assert {name: Exit[name] for name in RELEASED["exit codes"]} == RELEASED["exit codes"]


@pytest.mark.parametrize("name", RELEASED["json"])
def test_printed_json_keeps_its_keys_and_their_types(name):
    today = keys_of(PRINTED[name])
    for key, was in RELEASED["json"][name].items():
        assert today[key]["types"] == was["types"], key
        assert set(was.get("values", ())) <= set(today[key].get("values", ())), key


def test_solve_keeps_its_signature():
    released, today = RELEASED["solve"], signature_of(solve)
    assert inspect.iscoroutinefunction(solve)
    assert next(iter(today)) == next(iter(released))
    assert {name: today[name] for name in released} == released
    assert [name for name in today.keys() - released.keys() if "default" not in today[name]] == []
