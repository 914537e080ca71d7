"""How two texts of one file differ, in functions."""

from collections.abc import Callable, Iterable
from functools import cached_property

from agentcoder.agents.languages.functions import Function, functions_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.parts import parts_of
from agentcoder.agents.languages.syntax import Unit, is_docstring, words


class Version:
    """Comments that document nothing, blank lines and the order of functions are no part of it."""

    def __init__(self, code: str, language: Language) -> None:
        self._code, self._language = code, language
        self.functions = functions_in(code, language)
        inside = {unit.node for function in self.functions for unit in function.units}
        units = [part.unit for part in parts_of(code, language) if not is_docstring(part.unit.node)]
        self._imports = [unit for unit in units if unit.role == "import"]
        self._steps = [unit for unit in units if unit.role != "import" and unit.node not in inside]

    @cached_property
    def pieces(self) -> set[str]:
        """What a file keeps when it is moved."""
        return {*map(_essence, self.functions), *(unit.text for unit in self._steps)}

    def edited_since(self, old: "Version") -> list[Function]:
        return [one for one in self.functions if _essence(one) not in old.pieces]

    def removed_since(self, old: "Version") -> list[Function]:
        names = {one.name for one in self.functions}
        return [one for one in old.functions if one.name not in names]

    def reached_since(self, old: "Version", is_checked: Callable[[Function], bool]) -> list[Function]:
        """The unedited functions through which a change shows that cannot be checked by itself."""
        everything: list[Function | Unit] = [*self.functions, *self._steps]
        users: dict[str, list[Function | Unit]] = {}
        for user in everything:
            for name in words(user.text):
                users.setdefault(name, []).append(user)
        names = [one.own_name for one in self.edited_since(old) if not is_checked(one)]
        names += [one.own_name for one in self.removed_since(old)]
        names += _bound(unit for unit in self._steps if unit.text not in old.pieces)
        reached = set()
        for name in names:
            for user in users.pop(name.lstrip("#"), ()):
                if isinstance(user, Unit):
                    names += _bound([user])
                elif is_checked(user):
                    reached.add(user.name)
                else:
                    names.append(user.own_name)
        return [one for one in self.functions if one.name in reached and _essence(one) in old.pieces]

    def differs_outside_functions(self, old: "Version") -> bool:
        """In constants, types, a script's steps, a class's head or an import. More imports change nothing."""
        imported = words(" ".join(unit.text for unit in self._imports))
        return (
            self._rest != old._rest
            or any(head != old._heads.get(name, head) for name, head in self._heads.items())
            or any(not words(unit.text) <= imported for unit in old._imports)
        )

    @property
    def _rest(self) -> list[str]:
        """A file that is too long to parse is all one step."""
        is_parsed = self._language.parse(self._code).children or not self._code.strip()
        return [unit.text for unit in self._steps] if is_parsed else [self._code]

    @cached_property
    def _heads(self) -> dict[str, list[bytes]]:
        """Each class's decorators and bases."""
        heads: dict[str, list[bytes]] = {}
        for unit in self._language.units(self._code):
            if body := self._language.class_body(unit):
                head = (unit.node.text or b"")[: body.start_byte - unit.node.start_byte]
                heads.setdefault(unit.name, []).append(unit.before.encode() + head.strip())
        return heads


def _essence(function: Function) -> str:
    """Its documentation is a part of it: new words may promise what old code does not do."""
    return f"{function.name}\n{function.text}"


def _bound(units: Iterable[Unit]) -> list[str]:
    return [name.rpartition(".")[2] for unit in units for name in unit.names]
