"""Long files for a prompt: the definitions that matter whole, and the rest as an outline, within a size."""

from collections.abc import Collection, Iterator, Mapping

from agentcoder.agents import languages
from agentcoder.agents.files import lines_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.parts import SET_UP, Owner, Part, parts_of
from agentcoder.agents.languages.syntax import field, replaced, rows, words

CHARACTERS_PER_TOKEN = 4
_NOTICE = (
    "An excerpt. Bodies that are empty here, and other definitions, are in the file and stay as they are."
)
_FOR_HELPERS = 0.75  # of the room; the rest is kept for the outline


def parts_in(path: str, text: str) -> list[Part]:
    language = languages.of_path(path)
    return parts_of(text, language) if language else []


def definitions(path: str, text: str) -> list[str]:
    """Such as `total` and `Cart.add`."""
    parts = (part for part in parts_in(path, text) if part.is_definition)
    return list(dict.fromkeys(name for part in parts for name in sorted(part.names)))


def defined_at(path: str, text: str, lines: Collection[int]) -> set[str]:
    """The names of the parts that hold these lines, which count from 1."""
    parts = (part for part in parts_in(path, text) if any(row + 1 in lines for row in part.rows))
    return {name for part in parts for name in part.names}


def excerpts(texts: Mapping[str, str], wanted: Mapping[str, Collection[str]], tokens: int) -> dict[str, str]:
    """Each file gets room for its wanted definitions, and a share of the rest. One that fits is whole."""
    room = tokens * CHARACTERS_PER_TOKEN
    needs = {
        path: sum(len(part.text) for part in parts_in(path, text) if part.is_among(wanted.get(path, ())))
        for path, text in texts.items()
    }
    scale = min(1.0, _FOR_HELPERS * room / (sum(needs.values()) or 1))
    needs = {path: int(need * scale) for path, need in needs.items()}
    spare, shown = room - sum(needs.values()), {}
    for done, path in enumerate(sorted(texts, key=lambda path: len(texts[path]) - needs[path])):
        shown[path] = excerpt(
            path, texts[path], wanted.get(path, ()), needs[path] + spare // (len(texts) - done)
        )
        spare -= len(shown[path]) - needs[path]
    return {path: shown[path] for path in texts}


def excerpt(path: str, text: str, wanted: Collection[str], room: int) -> str:
    """Of code it is code that parses. `room` is in characters."""
    language = languages.of_path(path)
    if len(text) <= room:
        return text
    if language is None:
        return f"{text[: max(room - 2, 0)]}\n…"
    notice = f"{language.comment} {_NOTICE}\n"
    return notice + _Excerpt(parts_of(text, language), language, room - len(notice)).of(wanted)


def only(path: str, text: str, wanted: Collection[str]) -> str:
    """Those definitions alone, with methods in their classes."""
    parts = [part for part in parts_in(path, text) if part.is_definition and part.is_among(wanted)]
    return "".join(_joined({part: part.text for part in parts}))


def around(code: str, lines: Collection[int], language: Language) -> str:
    """The parts that hold these lines, with the imports that they use."""
    parts = parts_of(code, language)
    held = {part for part in parts if any(row + 1 in lines for row in part.rows)}
    used = words("".join(part.text for part in held))
    imports = {part for part in parts if part.unit.role == "import" and part.unit.binds & used}
    return "".join(_joined({part: part.text for part in parts if part in held or part in imports}))


class _Excerpt:
    def __init__(self, parts: list[Part], language: Language, room: int) -> None:
        self._parts, self._language, self._room = parts, language, room
        self._shown: dict[Part, str] = {}
        self._owners: set[Owner | None] = {None}
        self._size = 0

    def of(self, wanted: Collection[str]) -> str:
        chosen = [part for part in self._parts if part.unit.role != "import" and part.is_among(wanted)]
        chosen.sort(key=lambda part: part.names.isdisjoint(wanted))
        for part in chosen:
            self._show(part, part.text)
        if chosen and not self._shown:
            self._show(chosen[0], self._start_of(chosen[0]))
        used, owners = words("".join(self._shown.values())), {part.owner for part in chosen} - {None}
        near = [part.rows.start for part in chosen[:10]] or [0]
        rest = sorted(self._parts, key=lambda part: min(abs(part.rows.start - row) for row in near))

        def belongs(part: Part) -> bool:
            sets_up = not part.is_definition or part.unit.name in SET_UP
            return part.unit.role == "import" or (part.owner in owners and sets_up)

        helpers = [one for one in rest if one.unit.names & used and one.owner in {None, *owners}]
        for part in [*filter(belongs, rest), *helpers, *([] if chosen else rest)]:
            self._show(part, part.text, _FOR_HELPERS)
        for part in sorted(rest, key=lambda part: (not part.unit.names & used, part.owner not in owners)):
            if part.is_definition:
                self._show(part, self._header(part))
        return "".join(_joined({part: self._shown[part] for part in self._parts if part in self._shown}))

    def _show(self, part: Part, text: str, share: float = 1.0) -> None:
        around = (
            len(part.owner.head + part.owner.foot) if part.owner and part.owner not in self._owners else 0
        )
        if part not in self._shown and (size := self._size + around + len(text) + 1) <= share * self._room:
            self._shown[part], self._size = text, size
            self._owners.add(part.owner)

    def _header(self, part: Part) -> str:
        node, language = part.unit.node, self._language
        bodies = (body for one in language.outermost(node) if (body := field(one, "body")))
        header = replaced(node, [(body, "..." if language.comment == "#" else "{}") for body in bodies])
        line = "".join(lines_of(part.text)[max(rows(node).start - part.rows.start, 0) :][:1])
        return f"{line[: len(line) - len(line.lstrip())]}{header}\n"

    def _start_of(self, part: Part) -> str:
        """Of a function that is longer than all the room, the statements that fit."""
        lines, functions = lines_of(part.text), self._language.outermost(part.unit.node)
        steps = self._language.statements(functions[0]) if functions else []
        fitting = len(lines_of(part.text[: int(_FOR_HELPERS * self._room)])) - 1
        ends = [end for step in steps if (end := rows(step).stop - part.rows.start) <= fitting]
        if not ends:
            return self._header(part)
        closing = lines[rows(steps[-1]).stop - part.rows.start :]
        return "".join([*lines[: ends[-1]], f"{self._language.comment} It goes on.\n", *closing])


def _joined(shown: Mapping[Part, str]) -> Iterator[str]:
    owner = None
    for part, text in shown.items():
        if part.owner is not owner:
            yield (owner.foot if owner else "") + (part.owner.head if part.owner else "")
            owner = part.owner
        yield text if text.endswith("\n") or not text else f"{text}\n"
    yield owner.foot if owner else ""
