"""The interface that the reader proposed, held against the user's code."""

import re

from agentcoder.agents.languages import fences
from agentcoder.agents.languages.examples import examples_in
from agentcoder.agents.languages.language import Language
from agentcoder.agents.languages.mutation import renamed
from agentcoder.agents.languages.outline import (
    completed,
    interface_of,
    is_empty,
    script_interface,
    waits_for_input,
)
from agentcoder.agents.languages.syntax import edited, field, words
from agentcoder.agents.reading.conversation import Conversation
from agentcoder.agents.reading.reading import Reading
from agentcoder.agents.spec import Interface

_SIGNATURE = re.compile(
    r"(?<![\w.])[A-Za-z_]\w+\([A-Za-z_][\w\s,:=\[\]|.*]*\)(?: ?-> ?[\w.]+(?:\[[\w\s,\[\].|]*\])?)?"
)


def proposed(reading: Reading, conversation: Conversation, language: Language) -> Interface | None:
    """The reader's contract as it wrote it, but for any body. Without definitions, it describes a script."""
    code = (
        next((block.code for block in fences.blocks(reading.interface)), "")
        if reading.interface.startswith("```")
        else reading.interface
    )
    code = completed(code.strip("\n") + "\n", language)
    functions = [one for one in language.outermost(language.parse(code)) if not is_empty(one, language)]
    code = edited(
        code, [(body, language.bodies_for(one)[0]) for one in functions if (body := field(one, "body"))]
    )
    interface = interface_of(code, language)
    if interface is None:
        return script_interface(reading.name, code, language) if code.strip() else None
    if not language.parse(code).has_error:
        interface = interface.model_copy(update={"declaration": language.pasted(code)[0]})
    return (
        _named_as_in_examples(interface, conversation.messages[-1], language)
        if reading.goal == "write" and not reading.examples
        else interface
    )


def in_prose(text: str, language: Language) -> Interface | None:
    """A signature such as `slugify(title)`, for a request that has neither a reading nor a stub."""
    headers = (
        f"{word} {found}" for found in _SIGNATURE.findall(text)[:20] for word in ("def", "function", "func")
    )
    whole = (
        code for header in headers if not language.parse(code := completed(header + "\n", language)).has_error
    )
    return next(filter(None, (interface_of(code, language) for code in whole)), None)


def of_code(
    sources: dict[str, str], wish: Interface | None, prose: str, language: Language
) -> tuple[str, Interface]:
    """The main file, and the interface that it shows."""
    shown = {
        path: interface_of(code, language, f"{wish.name if wish else prose}")
        for path, code in sources.items()
    }
    imported = words(
        " ".join(
            unit.text for code in sources.values() for unit in language.units(code) if unit.role == "import"
        )
    )

    def rank(path: str) -> tuple[bool, ...]:
        names, stem = (
            set(found.names if (found := shown[path]) else ()),
            path.rpartition("/")[2].partition(".")[0],
        )
        return (
            bool(wish and wish.name in names),
            bool(not wish and names & words(prose)),
            stem not in imported,
        )

    main = max(sources, key=rank)
    own = shown[main]
    runs = language.reads_input.search(sources[main]) or any(
        unit.name == "main" for unit in language.units(sources[main])
    )
    is_script = (
        wish is not None
        and wish.shape == "script"
        and (runs or own is None or "print" in sources[main] or "console." in sources[main])
    )
    broken = language.parse(sources[main]).has_error and wish and wish.name in words(sources[main])
    if wish and broken and not waits_for_input(sources[main], language):
        return main, wish
    if own is None or is_script or waits_for_input(sources[main], language):
        return main, wish if wish and wish.shape == "script" else script_interface(
            main.rpartition("/")[2], "", language
        )
    return main, own


def undefined(interface: Interface, sources: dict[str, str], language: Language) -> list[str]:
    """The interface's names that the files lack."""
    defined = {
        name
        for code in sources.values()
        for unit in language.units(completed(code, language))
        for name in unit.binds
    }
    broken = words(" ".join(code for code in sources.values() if language.parse(code).has_error))
    return [name for name in interface.names if name not in defined | broken]


def _named_as_in_examples(interface: Interface, text: str, language: Language) -> Interface:
    """Under any other name than the one that the examples use, they would go unread."""
    if interface.shape != "function" or examples_in(text, interface, language, stated=True):
        return interface
    for name in list(dict.fromkeys(re.findall(r"(?<![\w.])([A-Za-z_]\w*)\(", text)))[:5]:
        other = interface_of(renamed(interface.declaration, interface.name, name, language), language, name)
        if other and name not in interface.names and examples_in(text, other, language, stated=True):
            return other
    return interface
