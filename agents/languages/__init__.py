"""What differs between programming languages, and what their grammars let us do alike."""

from agentcoder.agents.languages.go import Go
from agentcoder.agents.languages.javascript import JavaScript, TypeScript
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.python import Python
from agentcoder.agents.languages.shell import Shell
from agentcoder.agents.languages.sql import Sql

LANGUAGES: dict[str, Language] = {
    language.name: language for language in (Python(), JavaScript(), TypeScript(), Go(), Shell(), Sql())
}


def named(name: str | None) -> Language | None:
    """By its name, or by the tag of a fence."""
    wanted = (name or "").strip().lower()
    return next((one for one in LANGUAGES.values() if wanted in (one.name, *one.aliases)), None)


def of_path(path: str) -> Language | None:
    return next((one for one in LANGUAGES.values() if path.lower().endswith(one.extensions)), None)
