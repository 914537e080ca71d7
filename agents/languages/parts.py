"""A file as its statements, with each member of a class as one of them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from agentcoder.agents.files import lines_of
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.syntax import DEFINITIONS, Unit, rows

SET_UP = ("__init__", "__new__", "__post_init__", "constructor")


@dataclass(frozen=True, eq=False)
class Part:
    """A statement of a file or of a class, with the comments and blank lines above it."""

    unit: Unit
    rows: range
    text: str
    owner: "Owner | None" = None

    @cached_property
    def names(self) -> set[str]:
        return {f"{self.owner.name}.{name}" if self.owner else name for name in self.unit.names}

    @property
    def is_definition(self) -> bool:
        return self.unit.role in (*DEFINITIONS, "type", "test")

    def is_among(self, names: Collection[str]) -> bool:
        """By its full name or its own. A class stands for its members."""
        return any(one in names for name in self.names for one in (name, *name.split(".")))


@dataclass(frozen=True)
class Owner:
    """A class, as the lines before and after its members."""

    name: str
    head: str
    foot: str


def parts_of(code: str, language: Language) -> list[Part]:
    lines, parts, start = lines_of(code), [], 0

    def add(unit: Unit, start: int, owner: Owner | None = None) -> int:
        stop = max(start, rows(unit.node).stop)
        parts.append(Part(unit, range(start, stop), "".join(lines[start:stop]), owner))
        return stop

    for unit in language.units(code):
        members, own = language.members(unit), rows(unit.node)
        if members and (first := rows(members[0].node).start) > own.start:
            head, foot = lines[start:first], lines[rows(members[-1].node).stop : own.stop]
            owner = Owner(unit.name, "".join(head), "".join(foot))
            for member in members:
                first = add(member, first, owner)
            start = own.stop
        else:
            start = add(unit, start)
    return parts
