"""The conversation without any implementation: what the test designer and the witnesses are told."""

import re
from collections.abc import Iterable, Mapping

from agentcoder.agents import languages
from agentcoder.agents.files import DATA, ending, sampled
from agentcoder.agents.languages import fences
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import completed, implements, outline
from agentcoder.agents.languages.syntax import DEFINITIONS, words
from agentcoder.agents.languages.text import straighten
from agentcoder.agents.reading import tracebacks
from agentcoder.agents.reading.pastes import Paste
from agentcoder.agents.spec import Interface

LEFT_OUT = "[code left out]"
_SHORTEST_LINE = 8  # characters; "else:" gives nothing away
_LONG_LINE = 24  # a shorter one may stand in a sentence by chance
_MARGIN = re.compile(r"(?:E |[-+\s>|\d:.#/])*")
_BACKTICKS = re.compile(r"`([^`\n]+)`")


def is_stub(code: str, language: Language) -> bool:
    """Whether it declares functions, and neither they nor anything beside them does a thing."""
    units = language.units(completed(code, language))
    declares = any(language.outermost(unit.node) for unit in units)
    is_idle = all(unit.role in (*DEFINITIONS, "import", "type") for unit in units)
    return declares and is_idle and not implements(units, language)


def outlined(code: str, language: Language) -> str:
    """A stub hides nothing, so all of its comments stay."""
    whole = completed(code, language)
    is_harmless = is_stub(code, language) and not language.parse(whole).has_error
    return whole.replace("\r\n", "\n").strip() if is_harmless else outline(code, language)


def blind_files(files: Mapping[str, str]) -> dict[str, str]:
    """The outline of each source file and the first lines of data. Of any other file, only its name."""
    seen = dict.fromkeys(files, "") | sampled({path: files[path] for path in files if ending(path) in DATA})
    for path, text in files.items():
        if (language := languages.of_path(path)) and language.is_source(path):
            seen[path] = outlined(text, language)
    return seen


def gives_away(paste: Paste, interface: Interface, *, describes: bool) -> bool:
    """Whether it could be a part of an implementation. Where it `describes` new code, only bodies are."""
    if paste.language and implements(paste.units, paste.language):
        return True
    is_use = paste.parses and (paste.defined or words(paste.text) & set(interface.names))
    return not (describes or is_use)


def stand_in(paste: Paste, label: str = "") -> str:
    """The label or else an outline, and any error that the paste reports."""
    if not label and paste.language and paste.parses and (shown := outline(paste.code, paste.language)):
        label = f"\n{fences.fenced(shown, paste.language.name)}\n"
    return "\n".join([label or LEFT_OUT, *tracebacks.error_lines(paste.text)])


class Logic:
    """The lines that some code has and its outline lacks, which tracebacks and people quote."""

    def __init__(self, sources: Iterable[tuple[str, Language | None]], interface: Interface) -> None:
        self._lines = {line for code, language in sources for line in _hidden(code, language, interface)}
        self._long = {line[:_LONG_LINE]: line for line in sorted(self._lines) if len(line) >= _LONG_LINE}

    def removed_from(self, text: str) -> str:
        lines = tracebacks.without_frames(text).split("\n")
        return "\n".join(self.unquoted(line) for line in lines if not self.holds(line))

    def holds(self, line: str) -> bool:
        """Whether the line is one of them, behind any margin."""
        line = straighten(line).strip()
        return line in self._lines or _MARGIN.sub("", line, count=1) in self._lines

    def unquoted(self, text: str) -> str:
        """Without those that stand within a sentence."""
        quoted = (self._long.get(text[at : at + _LONG_LINE]) for at in range(len(text)))
        for code in dict.fromkeys(filter(None, quoted)):
            text = text.replace(code, LEFT_OUT)
        return _BACKTICKS.sub(lambda found: LEFT_OUT if self.holds(found[1]) else found[0], text)


def _hidden(code: str, language: Language | None, interface: Interface) -> set[str]:
    shown = []
    if language:
        calls = (unit for unit in language.units(code) if unit.role not in DEFINITIONS)
        uses = [unit.text for unit in calls if "\n" not in unit.text and unit.needs & set(interface.names)]
        shown = [*outlined(code, language).split("\n"), *uses]
    declared = {line.strip().rstrip("{}; ") for line in shown}
    lines = {line.strip() for line in code.split("\n") if not line.lstrip().startswith(("# ", "// "))}
    return {line for line in lines if len(line) >= _SHORTEST_LINE and line.rstrip("{}; ") not in declared}
