"""Where code stands in a message, fenced or not. Nothing is taken out of the message here."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from agentcoder.agents import languages
from agentcoder.agents.files import DATA, NOTES
from agentcoder.agents.languages import LANGUAGES, fences
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.outline import completed
from agentcoder.agents.languages.syntax import DEFINITIONS
from agentcoder.agents.languages.text import straighten

_UNTAGGED = ("", "text", "txt", "plaintext", "output", "console", "log")
_TRACEBACK = re.compile(
    r"^[ \t]*(?:Traceback \(most recent call last\):|File \".*\", line \d+.*)\n(?:[ \t].*\n)*.*"
    r"|^[ \t]*(?:Uncaught )?\w*Error\b.*(?:\n[ \t]+at .*)+"
    r"|^(?:panic|fatal error): .*(?:\n+(?:goroutine |\t|\[signal|exit |[\w./*()]+\(.*\)$).*)*",
    re.M,
)
_ERROR = re.compile(r"^[ \t]*(?:Uncaught )?(?:[\w.]+\.)?(\w*(?:Error|Exception)(?=:|$)|panic(?=:))", re.M)
_DEFINITION = r"(?:async )?(?:def|function|func) [\w$]+ ?\("
_IN_A_SENTENCE = re.compile(rf"`({_DEFINITION}[^`]*)`|(?<=[:?.] )(?={_DEFINITION})")
_SENTENCE = re.compile(
    r"\W{0,2}[^\W\d]+(?:[ ,'’]+[^\W\d]+){2}|.*\?$|[^\x00-\x7f]|[^\W\d][^\W\d ]*(?: [^\W\d]+)*[:.!]$"
)
_LINE_NUMBER = re.compile(r"(?m)^ {0,4}\d{1,4}[.:|]?(?:[ \t]|$)")
_NAMED_FILE = re.compile(r"(?:#|//) *(?:file: *)?([\w/-]+\.[a-z]{1,3}) *\n", re.I)


@dataclass(frozen=True)
class Paste:
    start: int  # in the message, with any fences
    end: int
    text: str
    language: Language | None  # None where it is tagged as one that does not run here
    tag: str = ""
    path: str = ""

    def code(self, language: Language) -> str:
        """As a file: without a console's prompts and output, and with the quotes that a chat has curled."""
        code = self.text if self.text.startswith(">>>") else _TRACEBACK.sub("", self.text)
        code = language.pasted(textwrap.dedent(code).strip("\n").rstrip() + "\n")[0]
        mended = (code, straighten(code), textwrap.dedent(_LINE_NUMBER.sub("", code)))
        return next((one for one in mended if not language.parse(one).has_error), straighten(code))

    def defined(self, language: Language) -> set[str]:
        return {
            unit.name
            for unit in language.units(completed(self.code(language), language))
            if unit.role in DEFINITIONS
        }


def reported_error(message: str) -> str | None:
    """The type of the last error that the message quotes. After a doctest's prompt, it is an example."""
    found = _ERROR.findall(re.sub(r"(?m)^[ \t]*>>> .*\n[ \t]*Traceback.*\n(?:.+\n?){1,4}", "", message))
    return found[-1] if found else None


def pastes_in(message: str) -> list[Paste]:
    found, position = list[Paste](), 0
    for block in fences.blocks(message):
        found += _unfenced(message, position, block.start)
        position = block.end
        named = _NAMED_FILE.match(block.code)
        path = block.path or (named[1] if named else "")
        language = languages.named(block.tag) or (_guessed(block.code) if block.tag in _UNTAGGED else None)
        if (language or block.tag not in (*_UNTAGGED, *DATA, *NOTES)) and _TRACEBACK.sub(
            "", block.code
        ).strip():
            found.append(Paste(block.start, block.end, block.code, language, block.tag, path))
    return [*found, *_unfenced(message, position, len(message))]


def pointed_at(message: str, first: str, last: str, path: str) -> Paste | None:
    """The code between two lines that the reader quoted. Of a fenced block, nothing is left behind."""
    bare = _TRACEBACK.sub(lambda found: " " * len(found[0]), message)
    start = bare.find(first := first.strip())
    end = bare.rfind(last := last.strip(), max(start, 0)) + len(last)
    if not first or start < 0 or end < start + len(first):
        return None
    for block in fences.blocks(message):
        if block.start <= start < block.end:
            language = languages.of_path(path) or languages.named(block.tag)
            return Paste(
                block.start,
                block.end,
                block.code,
                language or (None if path else _guessed(block.code)),
                block.tag,
                path,
            )
    line = message.rfind("\n", 0, start) + 1
    start = start if message[line:start].strip() else line
    text = message[start:end]
    return Paste(start, end, text, languages.of_path(path) if path else _guessed(text), path=path)


def _guessed(code: str) -> Language | None:
    """The language whose statements start most of the lines, and then one that parses them."""
    code = code if code.startswith(">>>") else _TRACEBACK.sub("", code)
    lines = [line.strip()[:300] for line in _LINE_NUMBER.sub("", straighten(code)).split("\n")[:300]]

    def fit(language: Language) -> tuple[bool, int, bool]:
        starts = sum(bool(language.starts.match(line)) for line in lines)
        parses = not language.parse(completed(straighten(code), language)).has_error
        defines = any(unit.role in DEFINITIONS for unit in language.units(completed(code, language)))
        return bool(starts) and parses and defines, starts, parses

    best = max(LANGUAGES.values(), key=fit)
    return best if fit(best)[1] else None


def _unfenced(message: str, start: int, end: int) -> Iterator[Paste]:
    text = _TRACEBACK.sub(lambda found: "?" * len(found[0]), message[start:end])
    run: list[re.Match[str]] = []
    quoted = False  # inside a long string or comment

    def ended() -> Iterator[Paste]:
        while run and not (_starts(run[-1][0]) or (run[-1][0][:1].isspace() and run[-1][0].strip())):
            run.pop()
        code = text[run[0].start() : run[-1].end()] if run else ""
        language = _guessed(code) if code else None
        if language:
            paste = Paste(start + run[0].start(), start + run[-1].end(), code, language)
            if paste.defined(language) or sum(_starts(line[0]) for line in run) > 1:
                yield paste
        run.clear()

    for line in re.finditer(r"(?m)^.*$", text):
        said = line[0]
        if (
            quoted
            or _starts(said)
            or (run and (not said[:1].strip() or said[0] in "#/" or not _SENTENCE.match(said[:300])))
        ):
            run.append(line)
            quoted ^= len(re.findall(r'"""|\'\'\'|/\*\*|^\s*\*/', said)) % 2 == 1
            continue
        yield from ended()
        for inline in _IN_A_SENTENCE.finditer(text, line.start(), line.end()):
            if inline[1] and (language := _guessed(inline[1])):
                yield Paste(start + inline.start(), start + inline.end(), inline[1], language)
            elif not inline[1] and (rest := re.compile(".*").match(text, inline.start())):
                run.append(rest)
                break
    yield from ended()


def _starts(line: str) -> bool:
    line = straighten(line.strip()[:300])
    return any(language.starts.match(line) for language in LANGUAGES.values())
