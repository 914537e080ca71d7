"""What a reader should know before running a program, in the same words for every language."""

import re
from collections.abc import Iterable

from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import field, text, walk

NETWORK = "uses the network"
WINDOW = "opens a window"
PROGRAMS = "runs other programs"
DELETES = "deletes files"
WRITES = "writes files"
EVALUATES = "runs text as code"

_REPLACED = re.compile(
    r"""(?:patch|setattr)\(\s*['"]([\w.]+)['"]|(?:patch\.object|setattr|mock\.method)\(\s*([\w.]+),\s*['"](\w+)['"]"""
    r"|\b(global(?:This)?)\.(\w+) = |\bstand_in ([\w.-]+)"
)
_IMPORTS = (
    "import_statement",
    "import_from_statement",
    "import_declaration",
    "preproc_include",
    "use_declaration",
)
_ONLY_INPUT = re.compile(r"\b(?:input|print|std(?:in|out|err)|argv|console\.\w+)$")


def effects(code: str, language: Language) -> tuple[str, ...]:
    """Told by what the code imports and calls."""
    nodes = list(walk(language.parse(code)))
    reached = {line for node in nodes if node.type in _IMPORTS for line in language.imports(node).values()}
    reached |= {text(node)[:200] for node in nodes if field(node, "arguments") or node.type == "command"}
    patterns = language.effects.items()
    return tuple(effect for effect, pattern in patterns if any(re.match(pattern, one) for one in reached))


def stand_ins(tests: Iterable[str]) -> tuple[str, ...]:
    """The names that tests replace with fakes. Feeding a program its input fakes nothing."""
    names = (".".join(filter(None, parts)) for test in tests for parts in _REPLACED.findall(test))
    plain = (re.sub(r"^global(?:This)?\.", "", name) for name in names)
    return tuple(dict.fromkeys(name for name in plain if not _ONLY_INPUT.search(name)))
