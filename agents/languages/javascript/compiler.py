"""What TypeScript's compiler is wanted for: checking types, and the syntax that Node.js cannot strip."""

import json
import re
from collections.abc import Mapping
from importlib.resources import files as resources

from agentcoder.agents.files import Files
from agentcoder.agents.languages.checker import Checker
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.naming import free_path
from agentcoder.agents.languages.syntax import field, text, walk
from agentcoder.sandbox.protocol import Bundle

HOOK = "compile-typescript.mjs"  # the sandbox's runner imports a file of this name first
_ENDINGS = (".ts", ".mts")
_UNSTRIPPABLE = (
    "enum_declaration",
    "internal_module",
    "module",
    "import_alias",
    "type_assertion",
    "decorator",
)
_PROPERTY = ("accessibility_modifier", "readonly", "override_modifier")


def source(name: str) -> str:
    return resources(__package__).joinpath(name).read_text()


def is_needed(language: Language, texts: Mapping[str, str]) -> bool:
    """Whether Node.js alone would refuse some of these files."""
    codes = [code for path, code in texts.items() if path.endswith(_ENDINGS)]
    types = {unit.name for code in codes for unit in language.units(code) if unit.role == "type"}
    for node in (
        node for code in codes for node in walk(language.parse(code), stop_at=("ambient_declaration",))
    ):
        if node.is_named and node.type in _UNSTRIPPABLE:
            return True
        if node.type in _PROPERTY and node.parent and node.parent.type.endswith("_parameter"):
            return True
        path = text(field(node, "source"))[1:-1]
        if path.startswith(".") and not re.match(r"(?:import|export) type\b", text(node)):
            names = {text(field(one, "name")) for one in walk(node) if not text(one).startswith("type ")}
            if names & types or not any(f"/{known}".endswith(path.lstrip(".")) for known in texts):
                return True
    return False


def _for_check(files: Files) -> Bundle:
    paths = [one for one in files.texts if one.endswith(_ENDINGS)]
    path = free_path("check-types", ".mjs", files.texts)
    driver = f"{source('check-types.mjs')}\nexport const paths = {json.dumps(paths)};\n"
    return Bundle(files=files.texts | {path: driver}, code_file=path, test_file=path)


CHECKER = Checker(
    "TypeScript's compiler",
    _for_check,
    call="check(paths, {skipped}, {count})",
    codes=re.compile(r"(?i)\bts ?\(?(\d{4,5})\b"),
    silencer=re.compile(r"@ts-(?:ignore|nocheck|expect-error)"),
    absent="The types were not checked, since the sandbox has no TypeScript compiler.",
)
