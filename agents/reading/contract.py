"""The interface that the reader proposed, held against the user's code."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from agentcoder.agents.languages import fences
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.mutation import renamed
from agentcoder.agents.languages.outline import (
    completed,
    has_main,
    interface_of,
    is_empty,
    script_interface,
    waits_for_input,
)
from agentcoder.agents.languages.syntax import edited, field, words
from agentcoder.agents.reading.blinding import outlined
from agentcoder.agents.reading.pastes import Paste
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.spec import Interface

_SIGNATURE = re.compile(
    r"(?<![\w.])[A-Za-z_]\w+\([A-Za-z_][\w\s,:=\[\]|.*]*\)(?: ?-> ?[\w.]+(?:\[[\w\s,\[\].|]*\])?)?"
)
_CALLED = re.compile(r"(?<![\w.])([A-Za-z_]\w*)\(")


def proposed(reading: Reading, prose: str, language: Language) -> Interface | None:
    """The reader's contract as it wrote it, but for any body. Without definitions, it describes a script."""
    blocks = fences.blocks(reading.interface) if reading.interface.startswith("```") else []
    code = completed((blocks[0].code if blocks else reading.interface).strip("\n") + "\n", language)
    interface = interface_of(code := _without_bodies(language.housed(code), language), language)
    if interface is None:
        return script_interface(reading.name, code, language) if code.strip() else None
    if not language.parse(code).has_error:
        interface = interface.model_copy(update={"declaration": code})
    is_free = reading.goal == "write" and not reading.examples
    return _named_as_in_examples(interface, prose, language) if is_free else interface


def in_stub(pastes: Sequence[Paste], prose: str, language: Language) -> Interface | None:
    """That of the last stub among the pastes."""
    stubs = [paste for paste in pastes if paste.language is language and paste.unfinished]
    return interface_of(stubs[-1].code, language, prose) if stubs else None


def in_prose(text: str, language: Language) -> Interface | None:
    """A signature such as `slugify(title)`, for a request that has neither a reading nor a stub."""
    for signature in _SIGNATURE.findall(text)[:20]:
        for keyword in ("def", "function", "func"):
            code = completed(f"{keyword} {signature}\n", language)
            if not language.parse(code).has_error and (interface := interface_of(code, language)):
                return interface
    return None


def main_file(sources: dict[str, str], wish: Interface | None, prose: str, language: Language) -> str:
    """The one with the entry point, else one that the prose speaks of, else one that no other imports."""
    units = {path: language.units(code) for path, code in sources.items()}
    imported = words(" ".join(unit.text for own in units.values() for unit in own if unit.role == "import"))
    wanted = {wish.name} if wish else words(prose)

    def rank(path: str) -> tuple[bool, ...]:
        defines = wish is None or wish.shape != "script"
        names = {unit.name for unit in units[path]} if defines else {PurePosixPath(path).stem}
        acts = not defines and _acts(sources[path], language)
        return bool(wanted & names), acts, PurePosixPath(path).stem not in imported

    return max(sources, key=rank)


def shown_by(path: str, code: str, wish: Interface | None, prose: str, language: Language) -> Interface:
    """The interface of a file. The reader may say that one with definitions is meant as a script."""
    own = interface_of(code, language, wish.name if wish else prose)
    script = wish if wish and wish.shape == "script" else None
    if waits_for_input(code, language) or (script and (own is None or _acts(code, language))):
        return script or script_interface(PurePosixPath(path).name, "", language)
    if wish and not script and language.parse(code).has_error and wish.name in words(code):
        return wish
    if own is None:
        return script_interface(PurePosixPath(path).name, "", language)
    return own.model_copy(update={"declaration": outlined(code, language) + "\n"})


def undefined(interface: Interface, sources: dict[str, str], language: Language) -> list[str]:
    """The interface's names that the files lack. In a file that does not parse, any word may be one."""
    defined: set[str] = set()
    for code in sources.values():
        bound = (name for unit in language.units(completed(code, language)) for name in unit.binds)
        defined.update(words(code) if language.parse(code).has_error else bound)
    return [name for name in interface.names if name not in defined]


def functions_of(interface: Interface, language: Language) -> set[str]:
    """Its other names are types, which the reader may have made up to describe the data."""
    units = language.units(interface.declaration)
    return {interface.name, *(unit.name for unit in units if language.outermost(unit.node))}


def _acts(code: str, language: Language) -> bool:
    """Whether running the file does more than define things."""
    acts = any(unit.role == "other" and not unit.binds for unit in language.units(code))
    return acts or has_main(code, language)


def _without_bodies(code: str, language: Language) -> str:
    functions = [one for one in language.outermost(language.parse(code)) if not is_empty(one, language)]
    return edited(
        code, [(body, language.bodies_for(one)[0]) for one in functions if (body := field(one, "body"))]
    )


def _named_as_in_examples(interface: Interface, text: str, language: Language) -> Interface:
    """Under any other name than the one that the examples use, they would go unread."""
    if interface.shape != "function" or examples_in(text, interface, language, stated=True):
        return interface
    for name in list(dict.fromkeys(_CALLED.findall(text)))[:5]:
        other = interface_of(renamed(interface.declaration, interface.name, name, language), language, name)
        if other and name not in interface.names and examples_in(text, other, language, stated=True):
            return other
    return interface
