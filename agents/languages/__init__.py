"""What differs between programming languages, and what their grammars let us do alike."""

from agentcoder.agents.languages.c import C, Cpp
from agentcoder.agents.languages.go import Go
from agentcoder.agents.languages.java import Java
from agentcoder.agents.languages.javascript import JavaScript, TypeScript
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.python import Python
from agentcoder.agents.languages.rust import Rust
from agentcoder.agents.languages.shell import Shell
from agentcoder.agents.languages.sql import Sql

_ALL = (Python(), JavaScript(), TypeScript(), Go(), C(), Cpp(), Java(), Rust(), Shell(), Sql())
LANGUAGES: dict[str, Language] = {language.name: language for language in _ALL}


def named(name: str | None) -> Language | None:
    """By its name, or by the tag of a fence."""
    wanted = (name or "").strip().lower()
    return next((one for one in LANGUAGES.values() if wanted in (one.name, *one.aliases)), None)


def of_path(path: str) -> Language | None:
    """A header goes to C++, whose grammar reads that of C too."""
    return next((one for one in reversed(LANGUAGES.values()) if path.lower().endswith(one.extensions)), None)
