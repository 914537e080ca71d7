"""The public surface as data. `tests.release` writes a file here for each release, which never changes."""

import inspect
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
from pydantic import TypeAdapter

from agentcoder.agents.evaluation.record import Record
from agentcoder.agents.evaluation.summary import Summary
from agentcoder.agents.languages import LANGUAGES
from agentcoder.agents.result import Evidence
from agentcoder.agents.spec import GoalName
from agentcoder.agents.strategies import STRATEGIES
from agentcoder.bot import solve
from agentcoder.bot.cli.app import app
from agentcoder.bot.cli.exits import Exit
from agentcoder.bot.cli.terminal.shelf import patron_of
from agentcoder.bot.core.card import Action
from agentcoder.bot.core.settings import FIELDS, Settings, parse_settings
from agentcoder.bot.local.solution import Solution
from agentcoder.bot.platforms.mcp.engine import WarmEngine
from agentcoder.bot.platforms.mcp.library import Matches, Whole
from agentcoder.bot.platforms.mcp.server import server_on
from agentcoder.bot.verifying.summary import ChangesSummary

SURFACES = Path(__file__).parent
PRINTED = {
    "result": Solution,
    "evidence": Evidence,
    "eval": Summary,
    "eval record": Record,
    "verify --since": ChangesSummary,
    "search_snippets": Matches,
    "get_snippet": Whole,
}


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


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def defaults(variables):
    values = {variable: setting(variable, {}) for variable in variables}
    values["AGENTCODER_HOME"] = Path(values["AGENTCODER_HOME"]).name  # the rest differs between machines
    return {name: sorted(value) if isinstance(value, list) else value for name, value in values.items()}


async def tools():
    """For each of MCP's, its arguments, and whether each is required."""
    schemas = {
        one.name: one.input_schema for one in await server_on(WarmEngine(), patron_of(None)).list_tools()
    }
    return {
        name: {key: key in schema.get("required", ()) for key in schema["properties"]}
        for name, schema in schemas.items()
    }


async def surface_today():
    def frozen(parameter):
        facts = described(parameter)
        return facts | {
            "accepts": ["fix" if "--goal" in parameter.opts else "1"] if facts["takes_value"] else []
        }

    kinds = {variable: Settings.model_fields[field].annotation for variable, field in FIELDS.items()}
    return {
        "commands": {
            name: {key: frozen(one) for key, one in parameters_of(command).items()}
            for name, command in commands()
        },
        "--language": {tag: one.name for one in LANGUAGES.values() for tag in (one.name, *one.aliases)},
        "--strategy": list(STRATEGIES),
        "--goal": [goal for goal in GoalName if goal is not GoalName.DECLINE],
        "settings": defaults(FIELDS),
        "setting choices": {
            name: get_args(kind) for name, kind in kinds.items() if get_origin(kind) is Literal
        },
        "exit codes": {code.name: code.value for code in Exit},
        "json": {name: keys_of(model) for name, model in PRINTED.items()},
        "solve": signature_of(solve),
        "mcp": await tools(),
        "buttons": list(Action),
    }
