"""The conversation without any implementation: what the test designer and the witnesses are told."""

import re
from collections.abc import Iterable, Mapping

from agentcoder.agents.files import is_data, sampled
from agentcoder.agents.languages import fences
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import implements, outline
from agentcoder.agents.reading.pastes import Paste, pastes_in

_SHORTEST_LINE = 8  # characters; "else:" gives nothing away


def without(message: str, pastes: Mapping[Paste, str]) -> str:
    for paste in sorted(pastes, key=lambda paste: -paste.start):
        message = message[: paste.start] + pastes[paste] + message[paste.end :]
    return message


def blind_message(message: str) -> str:
    """Each function that it holds gives way to its outline."""
    outlines = {}
    for paste in pastes_in(message):
        if paste.language and implements(
            paste.language.units(code := paste.code(paste.language)), paste.language
        ):
            outlines[paste] = f"\n{fences.fenced(outline(code, paste.language), paste.language.name)}\n"
    return without(message, outlines)


def blind_files(files: Mapping[str, str], language: Language | None) -> dict[str, str]:
    """The outline of each source file and the first lines of data. Of any other file, only its name."""
    data = sampled({path: text for path, text in files.items() if is_data(path)})
    return {
        path: outline(text, language) if language and language.is_source(path) else data.get(path, "")
        for path, text in files.items()
    }


def logic_of(sources: Iterable[str], outlines: Iterable[str]) -> set[str]:
    """The lines that the code has and its outline lacks."""
    declared = "\n".join(outlines)
    lines = {line.strip() for code in sources for line in code.split("\n")}
    return {line for line in lines if len(line) >= _SHORTEST_LINE and line.rstrip("{ ") not in declared}


def unquoted(text: str, logic: set[str]) -> str:
    """Tracebacks and people quote single lines, behind a margin or between backticks."""
    lines = (
        line
        for line in text.split("\n")
        if re.sub(r"^[-\s>E|\d:]*", "", line).strip() not in logic and line.strip() not in logic
    )
    return re.sub(
        r"`([^`\n]+)`",
        lambda quoted: "[a line of the code]" if quoted[1].strip() in logic else quoted[0],
        "\n".join(lines),
    )
