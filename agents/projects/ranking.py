"""The likeliest files for a request, by plain text search: the time is linear, and nothing is parsed."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from agentcoder.agents.projects.tree import Texts, is_code, meant

MOST_TERMS = 24  # each costs one pass over the project
_MOST_PLACES = 30
_LOOKED_AT = 200  # files, for their definitions
_PLACE = re.compile(r"(?<![\w./\\-])([\w./\\-]{1,300}\.[A-Za-z]{1,4})\b(?:(?:\", line |:)(\d{1,6}))?")
_LOOKS_LIKE_CODE = re.compile(r"\w_|_\w|[a-z][A-Z]")
_DEFINITION = re.compile(r"\b(?:def|class|function|func(?: \([^)\n]{0,80}\))?|type|const|interface) (\w+)")


def places(said: str, texts: Texts) -> dict[str, set[int]]:
    """The files that a message or its traceback names, with their lines. The last one named comes first."""
    lines: dict[str, set[int]] = {}
    for name, line in reversed(_PLACE.findall(said)):
        if name in lines or len(lines) < _MOST_PLACES:
            lines.setdefault(name, set()).update([int(line)] if line else ())
    found: dict[str, set[int]] = {}
    for name in lines:
        if path := meant(name, texts):
            found.setdefault(path, set()).update(lines[name])
    return found


def terms(said: str) -> list[str]:
    """In lower case. Names that are called or quoted come before words, and long words before short."""
    marked = {*re.findall(r"(?<!\w)(\w+)[(`]", said), *re.findall(r"[.`](\w+)", said)}
    found = dict.fromkeys(re.findall(r"[^\W\d]\w{2,79}", said))
    best = sorted(found, key=lambda one: (not (one in marked or _LOOKS_LIKE_CODE.search(one)), -len(one)))
    return list(dict.fromkeys(term.lower() for term in best))[:MOST_TERMS]


def ranked(said: str, texts: Texts) -> list[str]:
    """All the paths. A rare term counts for more than a common one, and most in a name or a definition."""
    wanted, named = terms(said), list(places(said, texts))
    held = {path: _held(wanted, f"{path}\n{text}".lower()) for path, text in texts.items()}
    counts = Counter(term for found in held.values() for term in found)
    weight = {term: math.log(1 + len(texts) / count) for term, count in counts.items()}
    score = {
        path: sum(weight[term] * (3 if term in path.lower() else 1) for term in found)
        for path, found in held.items()
    }
    worth = {path: 1.0 if is_code(path) else 0.3 for path in texts}

    def in_order() -> list[str]:
        return sorted(texts, key=lambda path: (-score[path] * worth[path], -worth[path], path))

    for path in in_order()[:_LOOKED_AT]:
        defined = {name.lower() for name in _DEFINITION.findall(texts[path])} if held[path] else set()
        score[path] += sum(4 * weight[term] for term in held[path] if term in defined)
    return list(dict.fromkeys([*named, *in_order()]))


def _held(wanted: list[str], text: str) -> list[str]:
    return [term for term in wanted if term in text]


def search(wanted: str, paths: list[str], texts: Texts) -> Iterator[str]:
    """Lines as `grep -n` gives them, a few from each file."""
    for path in paths:
        if wanted in path:
            yield path
        if wanted in texts[path]:
            lines = enumerate(texts[path].split("\n"), 1)
            yield from [f"{path}:{n}: {line.strip()[:160]}" for n, line in lines if wanted in line][:8]
