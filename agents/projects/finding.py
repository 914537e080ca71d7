"""Which of a project's files and definitions a request is about. The model picks, and code checks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from pydantic import BaseModel

from agentcoder.agents import prompts
from agentcoder.agents.languages.syntax import words
from agentcoder.agents.models.protocol import CallKey, Reply, Unusable
from agentcoder.agents.projects import ranking
from agentcoder.agents.projects.excerpts import (
    CHARACTERS_PER_TOKEN,
    defined_at,
    definitions,
    excerpts,
    parts_in,
)
from agentcoder.agents.projects.tree import Texts, folders_of, is_code, meant, subject_of
from agentcoder.agents.roles.asking import Asker, decision, schema_of

MAP_TOKENS = 3000
LOOK_TOKENS = 5000  # for all that the model has asked to see
MOST_LOOKS = 3
MOST_PICKED = 8
_MAPPED = 25  # files that are parsed for the map
_FALLBACK = 3
_NEW_PATH = re.compile(r"(?:\w[\w.-]*/)*\w[\w.-]*")


class _Pick(BaseModel):
    path: str
    definitions: list[str] = []
    new: bool = False


class _Choice(BaseModel):
    files: list[_Pick] = []
    show: list[_Pick] = []
    search: list[str] = []
    must_pass: list[str] = []
    unrelated: bool = False


class Unrelated(Exception):
    """The request needs nothing of a project that was only at hand."""


@dataclass(frozen=True)
class Found:
    wanted: dict[str, set[str]]  # by path, the definitions that matter; the main file first
    must_pass: tuple[str, ...] = ()  # the project's tests that the user wants mended


@dataclass
class Finder:
    asker: Asker
    texts: Texts
    said: str
    earlier: Iterable[str] = ()  # the files that the last result was about
    at_hand: bool = False  # the user did not choose the project for this request
    apart: Iterable[str] = ()  # the names of the conversation's files that are not the project's
    _shown: list[_Pick] = field(default_factory=list)
    _searched: list[str] = field(default_factory=list)

    async def find(self) -> Found:
        choice = None
        for look in range(MOST_LOOKS + 1):
            key = CallKey(role="reader", purpose="find", round=look)
            prompt = prompts.prompt(key, self._values(MOST_LOOKS - look), json_schema=schema_of(_Choice))
            choice = await self.asker.ask(prompt, self._checked, attempts=2)
            if choice is None or not (choice.show or choice.search):
                break
            self._shown, self._searched = choice.show or self._shown, choice.search
        picks = (choice and choice.files) or self._shown
        if self.at_hand and not (choice and choice.files) and self._is_unrelated(choice):
            raise Unrelated
        must_pass = tuple(choice.must_pass) if choice else ()
        return Found(self._wanted(picks) if picks else self._likeliest(), must_pass)

    def named_in(self, paths: Iterable[str]) -> Found:
        """For files that the user chose: the definitions in them that the request names."""
        return Found(self._wanted(_Pick(path=path) for path in paths))

    def _is_unrelated(self, choice: _Choice | None) -> bool:
        """Where the model does not say, the request must point into the project or follow up work in it."""
        if choice:
            return choice.unrelated
        code = islice(filter(is_code, self._ranked), _FALLBACK)
        named = (path for path in code if subject_of(path) in self._words or self._named(path))
        return not (self.earlier or self._places or any(named))

    def _likeliest(self) -> dict[str, set[str]]:
        """The best file, and those next to it that the request points into."""
        code = list(islice(filter(is_code, self._ranked), _FALLBACK))
        chosen = [path for path in code if path == code[0] or path in self._places or self._named(path)]
        return self.named_in(chosen).wanted

    def _wanted(self, picks: Iterable[_Pick]) -> dict[str, set[str]]:
        wanted: dict[str, set[str]] = {}
        for pick in islice(picks, MOST_PICKED):
            names = pick.definitions or self._named(pick.path) or self._mentioning(pick.path)
            wanted.setdefault(pick.path, set()).update(names)
        return wanted

    def _named(self, path: str) -> set[str]:
        """The definitions that the traceback passes through, or else those that the request names."""
        text = self.texts.get(path, "")
        named = {name for name in definitions(path, text) if name.rpartition(".")[2] in self._words}
        exact = {name for name in named if "." not in name or name in self.said}
        return defined_at(path, text, self._places.get(path, ())) or exact or named

    def _mentioning(self, path: str) -> set[str]:
        wanted = ranking.terms(self.said)
        parts = [part for part in parts_in(path, self.texts.get(path, "")) if part.is_definition]
        parts.sort(key=lambda part: -sum(map(part.text.lower().__contains__, wanted)))
        return {name for part in parts[:_FALLBACK] for name in part.names}

    def _checked(self, reply: Reply) -> _Choice | None:
        if not reply.text:
            return None
        choice = decision(reply, _Choice)
        files, show = ([*filter(None, map(self._placed, picks))] for picks in (choice.files, choice.show))
        checked = choice.model_copy(update={"files": files, "show": [one for one in show if not one.new]})
        if lost := [pick.path for pick in (*choice.files, *choice.show) if not self._placed(pick)]:
            raise Unusable(f"The project has no file {lost[0][:200]}.", checked)
        return checked

    def _placed(self, pick: _Pick) -> _Pick | None:
        if pick.new and pick.path not in self.texts:
            is_free = self.texts.keys().isdisjoint(folders_of(pick.path))
            return pick if is_free and _NEW_PATH.fullmatch(pick.path) and is_code(pick.path) else None
        path = meant(pick.path, self.texts)
        return _Pick(path=path, definitions=pick.definitions) if path else None

    def _values(self, looks: int) -> dict[str, object]:
        hits = (
            islice(ranking.search(one, self._ranked, self.texts), 30) for one in self._searched[:5] if one
        )
        found = _within((line for lines in hits for line in lines), LOOK_TOKENS // 3)
        wanted, room = self._wanted(self._shown), LOOK_TOKENS - len(found) // CHARACTERS_PER_TOKEN
        return {
            "said": self.said,
            "count": len(self.texts),
            "map": self._map,
            "earlier": list(self.earlier),
            "searched": self._searched[:5],
            "found": found,
            "shown": excerpts({path: self.texts[path] for path in wanted}, wanted, room),
            "at_hand": self.at_hand,
            "apart": list(self.apart),
            "looks": looks,
            "most": MOST_PICKED,
        }

    @cached_property
    def _map(self) -> str:
        """The likeliest files with their definitions, then bare paths."""
        mapped = _within(map(self._entry, self._ranked[:_MAPPED]), MAP_TOKENS * 4 // 5)
        rest = self._ranked[mapped.count("\n") :]
        return mapped + _within(rest, MAP_TOKENS - len(mapped) // CHARACTERS_PER_TOKEN)

    def _entry(self, path: str) -> str:
        """Names that share a term with the request come first. Of a test file, they are all that is shown."""
        wanted, names = ranking.terms(self.said), definitions(path, self.texts[path])
        likely = [name for name in names if any(term in name.lower() for term in wanted)]
        likely.sort(key=lambda name: name.rpartition(".")[2] not in self._words)
        listed = dict.fromkeys([*likely, *names]) if is_code(path) else likely[:5]
        line = _within(listed, MAP_TOKENS // (4 if path == self._ranked[0] else 10)).split()
        more = [f"and {len(names) - len(line)} more"] if len(names) > len(line) else []
        return f"{path}: {', '.join([*line, *more])}" if line else path

    @cached_property
    def _ranked(self) -> list[str]:
        return ranking.ranked(self.said, self.texts)

    @cached_property
    def _places(self) -> dict[str, set[int]]:
        return ranking.places(self.said, self.texts)

    @cached_property
    def _words(self) -> set[str]:
        return words(self.said)


def _within(lines: Iterable[str], tokens: int) -> str:
    def fitting(room: int) -> Iterator[str]:
        for line in lines:
            if (room := room - len(line) - 1) < 0:
                return
            yield f"{line}\n"

    return "".join(fitting(tokens * CHARACTERS_PER_TOKEN))
